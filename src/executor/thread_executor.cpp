#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <mutex>

#include "engine/run_unit.hpp"
#include "guidesweep/executor.hpp"
#include "stage/stage.hpp"

namespace guidesweep {
namespace {

struct ResultsInMemory final : engine::UnitResults {
  Bytes read(std::size_t unit) const override { return results.at(unit); }
  Bytes read(std::size_t unit, const engine::Slice& slice) const override {
    return results.at(unit).substr(slice.offset, slice.size);
  }
  std::vector<Bytes> results;
};

class ThreadExecutor final : public Executor {
 public:
  explicit ThreadExecutor(ThreadOptions options)
      : options_(std::move(options)),
        world_([stop = options_.stop] { return stop.stop_requested(); }),
        arena_(options_.threads > 0 ? options_.threads : tbb::task_arena::automatic) {}

  const engine::World& world() const override { return world_; }

  void note(const std::string& text) override {
    if (options_.note) options_.note(text);
  }

  std::shared_ptr<const stage::Staged> stage(const io::Dataset& dataset, stage::Accept accept) override {
    for (const std::string& text : dataset.notes) note(text);
    return arena_.execute(
        [&] { return std::make_shared<stage::Staged>(stage::stage_in_memory(world_, dataset, accept)); });
  }

  std::shared_ptr<const engine::UnitResults> run(const Phase& phase, const engine::Study& study) override {
    auto done = std::make_shared<ResultsInMemory>();
    done->results.resize(study.units());
    std::mutex mutex;
    double finished = 0;
    const auto run_one = [&](std::size_t unit) {
      done->results[unit] =
          engine::run_unit(*study.load(unit), [&](bool) { world_.throw_if_stop_requested(); });
      const std::scoped_lock lock(mutex);
      if (options_.progress) options_.progress(phase, ++finished / study.units());
    };
    arena_.execute(
        [&] { tbb::parallel_for(std::size_t{0}, study.units(), run_one, tbb::simple_partitioner()); });
    return done;
  }

 private:
  ThreadOptions options_;
  engine::World world_;
  tbb::task_arena arena_;
};

}  // namespace

std::unique_ptr<Executor> thread_executor(ThreadOptions options) {
  return std::make_unique<ThreadExecutor>(std::move(options));
}

}  // namespace guidesweep
