#include "guidesweep/sweep/estimate.hpp"

#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <ctime>
#include <vector>

#include "guidesweep/sweep/stop.hpp"
#include "guidesweep/sweep/stopwatch.hpp"

namespace guidesweep::sweep {
namespace {

constexpr int trial_units = 8;

// A trial often runs on a crowded login node, where the wall clock would mislead.
double cpu_seconds_since(std::clock_t start) {
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

struct Trial {
  double seconds = 0;  ///< For the whole unit; extrapolated if it was cut short.
  Bytes result;        ///< Empty if it was cut short.
};

Trial try_unit(const Study& study, std::size_t index, double allowed_seconds) {
  const Stopwatch clock;
  const std::clock_t start = std::clock();
  const auto unit = study.load(index);
  Wave wave = unit->start();
  const double loading = cpu_seconds_since(start);

  std::uint64_t tasks_run = 0;
  while (wave.tasks > 0) {
    std::vector<Bytes> outputs;
    for (std::uint32_t task = 0; task < wave.tasks; ++task, ++tasks_run) {
      if (tasks_run > 0 && clock.seconds() > allowed_seconds) {
        const double per_task = (cpu_seconds_since(start) - loading) / tasks_run;
        return {loading + per_task * std::max(study.plan(index).tasks, tasks_run + wave.tasks - task), {}};
      }
      Step step{.output = {}, .finished = false};
      while (!step.finished) {
        throw_if_stop_requested();
        step = unit->run(wave.state, task, step.output);
      }
      outputs.push_back(std::move(step.output));
    }
    wave = unit->reduce(wave.state, outputs);
  }
  return {cpu_seconds_since(start), std::move(wave.state)};
}

}  // namespace

Estimate estimate(const Study& study, double trial_seconds) {
  Estimate total;
  std::vector<double> cumulative_seconds;
  for (std::size_t unit = 0; unit < study.units(); ++unit) {
    const UnitPlan plan = study.plan(unit);
    total.tasks += plan.tasks;
    total.unit_memory = std::max(total.unit_memory, plan.memory);
    total.task_memory = std::max(total.task_memory, plan.task_memory);
    cumulative_seconds.push_back(total.core_seconds += plan.seconds);
  }
  if (total.core_seconds <= 0) return total;

  // Units are tried in proportion to their planned time, in an order that covers the study evenly.
  const Stopwatch clock;
  std::vector<std::size_t> tried;
  double planned = 0;
  double measured = 0;
  std::uint64_t result_bytes = 0;
  tbb::task_arena(1).execute([&] {
    for (int draw = 0; draw < trial_units && (draw == 0 || clock.seconds() < trial_seconds); ++draw) {
      const double position = (draw * 3 + trial_units / 2) % trial_units + 0.5;
      const auto found =
          std::ranges::lower_bound(cumulative_seconds, total.core_seconds * position / trial_units);
      const std::size_t unit = found - cumulative_seconds.begin();
      if (std::ranges::count(tried, unit) > 0) continue;
      tried.push_back(unit);

      const Trial trial = try_unit(study, unit, trial_seconds - clock.seconds());
      planned += study.plan(unit).seconds;
      measured += trial.seconds;
      result_bytes = std::max<std::uint64_t>(result_bytes, trial.result.size());
    }
  });
  total.core_seconds *= measured / planned;
  total.result_bytes = result_bytes * study.units();
  return total;
}

}  // namespace guidesweep::sweep
