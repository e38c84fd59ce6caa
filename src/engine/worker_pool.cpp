#include "worker_pool.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "engine/world.hpp"

namespace guidesweep::engine {
namespace {

// A task with less data than this per thread spends its time synchronising.
constexpr std::uint64_t least_bytes_per_thread = 1U << 20U;

// Separate tasks ran at full speed with half as much data again as the cache holds.
constexpr std::uint64_t cache_overfill = 2;

}  // namespace

// TBB counts the main thread, which takes no part here.
WorkerPool::WorkerPool(JobSource& source, int threads, int slots)
    : source_(source),
      parallelism_(tbb::global_control::max_allowed_parallelism, threads + 1),
      across_slots_(slots, 0),
      all_threads_(threads) {
  for (int slot = 0; slot < slots; ++slot) {
    within_slot_.push_back(std::make_unique<tbb::task_arena>((threads + slot) / slots));
    idle_slots_.push_back(slot);
  }
}

WorkerPool::~WorkerPool() {
  halt();
  wait_until_idle();
}

JobSource::Job WorkerPool::take_job() {
  return halted_ ? nullptr : source_.next_job();
}

void WorkerPool::dispatch() {
  while (!idle_slots_.empty()) {
    JobSource::Job job = take_job();
    if (!job) break;
    const int slot = idle_slots_.back();
    idle_slots_.pop_back();
    across_slots_.enqueue([this, slot, first = std::make_shared<JobSource::Job>(std::move(job))] {
      work(slot, std::exchange(*first, nullptr));
    });
  }
  if (!source_.hand_on_rest()) return;
  news_ = true;
  changed_.notify_one();
}

void WorkerPool::work(int slot, JobSource::Job job) {
  std::unique_lock lock(mutex_);
  try {
    while (job) {
      const bool is_alone = within_slot_.size() > 1 && idle_slots_.size() + 1 == within_slot_.size();
      lock.unlock();
      const JobSource::Completion complete = (is_alone ? all_threads_ : *within_slot_[slot]).execute(job);
      lock.lock();
      complete();
      job = take_job();
      dispatch();
    }
  } catch (const std::exception&) {
    if (!lock) lock.lock();
    if (failure_.empty()) failure_ = pack_current_exception();
    job = nullptr;
    halted_ = news_ = true;
  }
  idle_slots_.push_back(slot);
  if (halted_) changed_.notify_one();
}

void WorkerPool::update(const std::function<void()>& change) {
  const std::scoped_lock lock(mutex_);
  change();
  dispatch();
}

bool WorkerPool::wait_for_news(std::chrono::microseconds pause) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, pause, [&] { return news_; });
  return std::exchange(news_, false);
}

void WorkerPool::halt() {
  const std::scoped_lock lock(mutex_);
  halted_ = true;
}

void WorkerPool::wait_until_idle() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return idle_slots_.size() == within_slot_.size(); });
}

bool WorkerPool::has_idle_slot() const {
  const std::scoped_lock lock(mutex_);
  return !idle_slots_.empty();
}

Bytes WorkerPool::failure() const {
  const std::scoped_lock lock(mutex_);
  return failure_;
}

int choose_slots(const Study& study, const Resources& resources, int ranks) {
  std::uint64_t tasks = 0;
  std::uint64_t largest = 1;
  double seconds = 0;
  double byte_seconds = 0;
  double undivided = 0;
  for (std::size_t unit = 0; unit < study.units(); ++unit) {
    const UnitPlan plan = study.plan(unit);
    tasks += plan.tasks;
    largest = std::max(largest, plan.task_memory + plan.task_cold_memory);
    seconds += plan.seconds;
    undivided = std::max(undivided, plan.undivided_seconds);
    byte_seconds += plan.seconds * plan.task_memory;
  }
  const auto typical = static_cast<std::uint64_t>(seconds > 0 ? byte_seconds / seconds : 0);
  const std::uint64_t threads = resources.threads;

  // Threads share a task when there are too few tasks to go round,
  std::uint64_t width = threads * ranks / std::max<std::uint64_t>(tasks, 1);

  // and when a task per CPU would crowd the cache, unless even one overflows it.
  const std::uint64_t tasks_in_cache = typical > 0 ? cache_overfill * resources.cache / typical : 0;
  if (tasks_in_cache > 0) width = std::max(width, resources.cache_sharers / tasks_in_cache);
  width = std::max<std::uint64_t>(1, std::min(width, typical / least_bytes_per_thread));

  // They also share when one unit would outlast all the rest.
  if (undivided > 0) {
    const double fair_share = seconds / static_cast<double>(threads * ranks);
    width = std::max<std::uint64_t>(width, std::llround(undivided / fair_share));
  }

  const std::uint64_t tasks_in_memory = resources.memory / 4 / largest;
  return static_cast<int>(std::max<std::uint64_t>(1, std::min(threads / width, tasks_in_memory)));
}

}  // namespace guidesweep::engine
