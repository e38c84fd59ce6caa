#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "engine/study.hpp"
#include "engine/world.hpp"

namespace guidesweep::engine {

/// Runs a unit to its result on the caller's TBB arena, with no journal. `before_step` may throw to end it;
/// it is told whether the step is the first of a task.
Bytes run_unit(const Unit& unit, const std::function<void(bool starts_task)>& before_step);

/// A unit that needs no tasks: its result is that of one call.
std::unique_ptr<Unit> make_job(std::function<Bytes()> work);

/// A study whose units come from one function of their index.
class UnitList : public Study {
 public:
  UnitList(std::vector<UnitPlan> plans, std::function<std::unique_ptr<Unit>(std::size_t)> make)
      : plans_(std::move(plans)), make_(std::move(make)) {}

  std::size_t units() const override { return plans_.size(); }
  UnitPlan plan(std::size_t unit) const override { return plans_[unit]; }
  std::unique_ptr<Unit> load(std::size_t unit) const override { return make_(unit); }

 private:
  std::vector<UnitPlan> plans_;
  std::function<std::unique_ptr<Unit>(std::size_t)> make_;
};

/// The same, where each unit is a job.
struct JobList final : UnitList {
  JobList(std::vector<UnitPlan> plans, std::function<Bytes(std::size_t)> job)
      : UnitList(std::move(plans), [job = std::move(job)](std::size_t unit) {
          return make_job(std::bind_front(std::cref(job), unit));
        }) {}
};

}  // namespace guidesweep::engine
