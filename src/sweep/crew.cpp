#include "sweep/crew.hpp"

#include <utility>

#include "sweep/failure.hpp"

namespace guidesweep::sweep {

// TBB counts the main thread, which takes no part here.
Crew::Crew(JobSource& source, int threads, int lanes)
    : source_(source),
      parallelism_(tbb::global_control::max_allowed_parallelism, threads + 1),
      across_lanes_(lanes, 0) {
  for (int lane = 0; lane < lanes; ++lane) {
    within_lane_.push_back(std::make_unique<tbb::task_arena>((threads + lane) / lanes));
    idle_lanes_.push_back(lane);
  }
}

Crew::~Crew() {
  halt();
  wait_until_idle();
}

JobSource::Job Crew::take_job() {
  return halted_ ? nullptr : source_.next_job();
}

void Crew::dispatch() {
  while (!idle_lanes_.empty()) {
    JobSource::Job job = take_job();
    if (!job) break;
    const int lane = idle_lanes_.back();
    idle_lanes_.pop_back();
    across_lanes_.enqueue([this, lane, first = std::make_shared<JobSource::Job>(std::move(job))] {
      work(lane, std::exchange(*first, nullptr));
    });
  }
  if (!source_.hand_on_rest()) return;
  news_ = true;
  changed_.notify_one();
}

void Crew::work(int lane, JobSource::Job job) {
  std::unique_lock lock(mutex_, std::defer_lock);
  try {
    while (job) {
      if (lock) lock.unlock();
      const JobSource::Completion complete = within_lane_[lane]->execute(job);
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
  idle_lanes_.push_back(lane);
  if (halted_) changed_.notify_one();
}

void Crew::update(const std::function<void()>& change) {
  const std::scoped_lock lock(mutex_);
  change();
  dispatch();
}

bool Crew::wait_for_news(std::chrono::microseconds pause) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, pause, [&] { return news_; });
  return std::exchange(news_, false);
}

void Crew::halt() {
  const std::scoped_lock lock(mutex_);
  halted_ = true;
}

void Crew::wait_until_idle() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return idle_lanes_.size() == within_lane_.size(); });
}

bool Crew::has_idle_lane() const {
  const std::scoped_lock lock(mutex_);
  return !idle_lanes_.empty();
}

Bytes Crew::failure() const {
  const std::scoped_lock lock(mutex_);
  return failure_;
}

}  // namespace guidesweep::sweep
