#include "engine/run_unit.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

namespace guidesweep::engine {

Bytes run_unit(const Unit& unit, const std::function<void(bool starts_task)>& before_step) {
  Wave wave = unit.start();
  while (wave.tasks > 0) {
    std::vector<Bytes> outputs(wave.tasks);
    const auto run_task = [&](std::uint32_t task) {
      Step step{.output = {}, .finished = false};
      for (bool is_first = true; !step.finished; is_first = false) {
        before_step(is_first);
        step = unit.run(wave.state, task, step.output);
      }
      outputs[task] = std::move(step.output);
    };
    // A thread that waited here would otherwise load another unit.
    tbb::this_task_arena::isolate([&] { tbb::parallel_for(0U, wave.tasks, run_task); });
    wave = unit.reduce(wave.state, outputs);
  }
  return std::move(wave.state);
}

std::unique_ptr<Unit> make_job(std::function<Bytes()> work) {
  struct Job final : Unit {
    explicit Job(std::function<Bytes()> call) : job(std::move(call)) {}
    Wave start() const override { return {job()}; }
    Step run(const Bytes&, std::uint32_t, const Bytes&) const override { return {}; }
    Wave reduce(const Bytes&, std::span<const Bytes>) const override { return {}; }
    std::function<Bytes()> job;
  };
  return std::make_unique<Job>(std::move(work));
}

}  // namespace guidesweep::engine
