#pragma once

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "engine/run_study.hpp"
#include "engine/study.hpp"
#include "guidesweep/base/bytes.hpp"

namespace guidesweep::engine {

/// Where a pool gets its work. Every call is made under the pool's lock.
class JobSource {
 public:
  /// A job runs outside the lock, and returns what is to be done under it afterwards.
  using Completion = std::function<void()>;
  using Job = std::function<Completion()>;

  virtual ~JobSource() = default;

  /// Empty if there is none at present.
  virtual Job next_job() = 0;

  /// Called once the slots have taken what they can. Returns whether the main thread has something to do.
  virtual bool hand_on_rest() = 0;
};

/// A rank's compute threads, as slots that each run one job at a time in a TBB arena of their own. A slot
/// takes its next job itself, so the main thread, which only communicates, never holds it up.
class WorkerPool {
 public:
  WorkerPool(JobSource& source, int threads, int slots);
  ~WorkerPool();
  WorkerPool(const WorkerPool&) = delete;
  WorkerPool& operator=(const WorkerPool&) = delete;

  /// Runs `change` on the source under the lock, then puts idle slots to work.
  void update(const std::function<void()>& change);

  /// Sleeps until the source has something for the main thread, or for `pause`. Returns which it was.
  bool wait_for_news(std::chrono::microseconds pause);

  /// No more jobs start.
  void halt();
  void wait_until_idle();

  bool has_idle_slot() const;

  /// The first exception of any job, packed; it also halts the pool. Empty if there was none.
  Bytes failure() const;

 private:
  JobSource::Job take_job();
  void dispatch();
  void work(int slot, JobSource::Job job);

  JobSource& source_;
  tbb::global_control parallelism_;
  tbb::task_arena across_slots_;
  std::vector<std::unique_ptr<tbb::task_arena>> within_slot_;
  tbb::task_arena all_threads_;  ///< For a job that runs alone.

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::vector<int> idle_slots_;
  bool halted_ = false;
  bool news_ = false;
  Bytes failure_;
};

inline std::uint64_t memory_for_units(const Resources& resources) {
  return resources.memory / 3;
}

/// How many of this study's tasks a rank should run at once. They divide its threads among them.
int choose_slots(const Study& study, const Resources& resources, int ranks);

}  // namespace guidesweep::engine
