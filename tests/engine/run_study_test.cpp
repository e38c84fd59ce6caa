// CTest runs these on one rank, on three, and on two over TCP. They use CHECK, since a rank that left a test
// early would leave the others waiting.
#include "engine/run_study.hpp"
#include "base/hash.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <catch2/catch.hpp>
#include <ctime>
#include <random>
#include <thread>

#include "cluster/mpi_world.hpp"
#include "engine/estimate.hpp"
#include "engine/toy_study.hpp"
#include "guidesweep/base/error.hpp"
#include "support/workspace.hpp"

namespace guidesweep::engine {
namespace {

namespace fs = std::filesystem;
using testing::ToyShape;
using testing::ToyStudy;

// MPI can be initialised only once in a process.
const World& test_world() {
  static const auto world = cluster::join_ranks();
  return *world;
}

void pause_for(int milliseconds) {
  std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
}

/// Waits for what another thread or rank is bound to bring about.
bool eventually(const std::function<bool()>& condition) {
  for (int tries = 0; tries < 20000 && !condition(); ++tries) pause_for(1);
  return condition();
}

struct Sweeper {
  const World& world = test_world();
  testing::Workspace workspace;
  fs::path folder = world.broadcast(workspace.path());
  RunOptions options{.journal = folder / "journal", .resources = {}};

  ~Sweeper() { world.barrier(); }

  void sweep_and_check(const ToyStudy& study) const {
    const auto results = run_study(world, study, options);
    std::size_t right = 0;
    for (std::size_t unit = 0; unit < study.units(); ++unit) {
      const Bytes whole = study.expected(unit), end = whole.substr(whole.size() / 2);
      right += results->read(unit) == whole &&
               results->read(unit, {whole.size() / 2, end.size(), hash_bytes(end)}) == end;
    }
    CHECK(right == study.units());
    CHECK(study.loaded == 0);
    world.barrier();
  }

  int sum(int count) const {
    int total = 0;
    for (const Bytes& part : world.all_gather(std::to_string(count))) total += std::stoi(part);
    return total;
  }

  void change_on_reducer(const std::function<void()>& change) const {
    world.together([&] {
      if (world.is_reducer()) change();
    });
  }
};

TEST_CASE_METHOD(Sweeper, "studies of any shape give the serial results, and run each step once", "[ranks]") {
  std::mt19937 random(1);
  const auto below = [&](std::uint32_t limit) { return static_cast<std::uint32_t>(random() % limit); };
  for (int trial = 0; trial < 30; ++trial) {
    std::vector<ToyShape> shapes(trial % 3 == 0 ? below(40) : below(5));
    std::uint64_t steps = 0;
    for (ToyShape& shape : shapes) {
      shape = {below(4), 1 + below(8), 1 + below(3), below(8) == 0 ? 200'000U : 16U};
      steps += shape.all_steps();
    }
    ToyStudy study(shapes);
    if (shapes.size() < 5) study.on_step = [](std::size_t) { pause_for(1); };
    study.seconds_per_step = trial % 2 == 0 ? 1 : 1e-4;
    options.journal = folder / std::to_string(trial);
    options.resources.threads = 1 + (trial + world.rank()) % 3;
    options.checkpoint_seconds = 0;
    sweep_and_check(study);
    CHECK(sum(study.steps_run) == static_cast<int>(steps));
  }
}

TEST_CASE_METHOD(Sweeper, "one unit keeps every rank busy, and the reducer reduces it", "[ranks]") {
  ToyStudy study({{.waves = 2, .tasks = 12, .steps = 3, .bytes = 1 << 20}});
  study.on_step = [](std::size_t) { pause_for(15); };
  sweep_and_check(study);
  CHECK(study.steps_run > 0);
  CHECK(study.reductions == (world.is_reducer() ? 2 : 0));
}

TEST_CASE_METHOD(Sweeper, "plentiful units stay whole, and a slow last one is shared", "[ranks]") {
  std::vector<ToyShape> shapes(60, {.waves = 1, .tasks = 2});
  shapes.push_back({.waves = 1, .tasks = 40});
  ToyStudy study(shapes);
  study.seconds_per_step = 0.005;
  std::atomic<int> slow_steps = 0;
  study.on_step = [&](std::size_t unit) {
    if (unit < 60) return;
    ++slow_steps;
    pause_for(15);
  };
  sweep_and_check(study);
  CHECK(sum(study.loads) == 60 + world.size());
  CHECK(slow_steps > 0);
}

TEST_CASE_METHOD(Sweeper, "the reducer deals while its own task runs", "[ranks]") {
  if (world.size() == 1) return;
  ToyStudy study(std::vector<ToyShape>(20, {.waves = 1, .tasks = 1}));
  study.seconds_per_step = 1;
  std::atomic<std::size_t> finished = 0;
  std::atomic<bool> others_finished = true;
  options.report = [&](const Progress& progress) { finished = progress.finished; };
  study.on_step = [&](std::size_t) {
    if (world.is_reducer()) others_finished = eventually([&] { return finished == 19; });
  };
  sweep_and_check(study);
  CHECK(others_finished);
}

TEST_CASE_METHOD(Sweeper, "an error on one rank reaches all, and the sweep resumes", "[ranks]") {
  ToyStudy study(std::vector<ToyShape>(30));
  study.on_step = [](std::size_t unit) {
    if (unit == 19) throw InputError("bad unit");
  };
  CHECK_THROWS_MATCHES(run_study(world, study, options), InputError,
                       Catch::Predicate<InputError>([](const auto& error) {
                         return std::string(error.what()).starts_with("bad unit");
                       }));

  study.on_step = [](std::size_t) {};
  options.resources.threads = 2;
  sweep_and_check(study);
  CHECK(sum(study.steps_run) == 30 * 8);
}

TEST_CASE_METHOD(Sweeper, "a rank that fails between collectives ends whichever the others are in",
                 "[ranks]") {
  const ToyStudy study(std::vector<ToyShape>(4));
  const std::vector<std::function<void()>> collectives{
      [&] { world.barrier(); }, [&] { world.broadcast("a"); }, [&] { world.all_gather("a"); },
      [&] { world.together([] {}); }, [&] { run_study(world, study, options); }};
  for (const auto& collective : collectives) {
    const auto work = [&] {
      if (world.rank() == world.size() - 1) throw Stopped();
      collective();
    };
    CHECK_THROWS_AS(world.together([&] { world.together(work); }), Stopped);
    CHECK(sum(1) == world.size());
  }
}

TEST_CASE_METHOD(Sweeper, "a rank does not help with a unit that would crowd its memory", "[ranks]") {
  ToyStudy study({{.waves = 1, .tasks = 12}});
  study.unit_memory = 100;
  study.on_step = [](std::size_t) { pause_for(15); };
  options.resources.memory = world.rank() == 2 ? 200 : 199;
  sweep_and_check(study);
  CHECK(study.loads == (world.rank() == 1 ? 0 : 1));
}

TEST_CASE_METHOD(Sweeper, "a signal to one rank stops all, and keeps a unit's finished steps", "[ranks]") {
  ToyStudy study({{.waves = 3, .tasks = 6, .steps = 4}});
  {
    const cluster::StopSignals signals;
    study.on_step = [&](std::size_t) {
      if (world.rank() == world.size() - 1 && study.steps_run == 8) raise(SIGUSR1);
      pause_for(10);
    };
    CHECK_THROWS_AS(run_study(world, study, options), Stopped);
  }
  study.on_step = [](std::size_t) {};
  sweep_and_check(study);
  CHECK(sum(study.steps_run) < 3 * 6 * 4 + world.size());  // A helper's last step may be lost.
}

TEST_CASE_METHOD(Sweeper, "a slow unit is saved while it runs", "[ranks]") {
  const std::vector<ToyShape> shapes{{.waves = 1, .tasks = 1, .steps = 6}};
  ToyStudy study(shapes);
  options.checkpoint_seconds = 0;
  std::atomic<bool> saved = false;
  study.on_step = [&](std::size_t) {
    if (study.steps_run == 5)
      saved = eventually([&] { return fs::exists(options.journal / "0.checkpoint"); });
  };
  sweep_and_check(study);
  CHECK(sum(saved) == 1);
  CHECK_FALSE(fs::exists(options.journal / "0.checkpoint"));
}

TEST_CASE_METHOD(Sweeper, "a journal that cannot be written ends every rank with the reason", "[ranks]") {
  ToyStudy study(std::vector<ToyShape>(12));
  const auto last_ranks_file = options.journal / (std::to_string(world.size() - 1) + ".journal");
  study.on_step = [&](std::size_t) {
    std::error_code exists;
    fs::create_directory(last_ranks_file, exists);
  };
  CHECK_THROWS_WITH(run_study(world, study, options), Catch::Contains("journal: Is a directory"));

  change_on_reducer([&] { fs::remove(last_ranks_file); });
  study.on_step = [](std::size_t) {};
  sweep_and_check(study);
}

TEST_CASE_METHOD(Sweeper, "a journal torn or damaged at any byte costs only the units from there on",
                 "[slow]") {
  const std::vector<ToyShape> shapes(3, {.waves = 1, .tasks = 1});
  sweep_and_check(ToyStudy(shapes));
  const std::string whole = workspace.read("journal/0.journal");
  const std::size_t record_bytes = whole.size() / shapes.size();

  for (std::size_t place = 0; place < whole.size(); ++place) {
    std::string damaged = whole;
    damaged[place] ^= 1;
    for (const std::string& content : {whole.substr(0, place), damaged}) {
      fs::remove_all(options.journal);
      workspace.write("journal/0.journal", content);
      workspace.write("journal/2.checkpoint", whole.substr(0, place));
      const ToyStudy study(shapes);
      sweep_and_check(study);
      CHECK(study.steps_run == static_cast<int>(shapes.size() - place / record_bytes));
    }
  }
}

TEST_CASE_METHOD(Sweeper, "loaded units stay within a third of the rank's memory") {
  ToyStudy study(std::vector<ToyShape>(20, {.waves = 2, .tasks = 1}));
  study.unit_memory = 100;
  options.resources.threads = 8;
  options.resources.memory = 3 * 250;
  std::atomic<bool> exceeded = false;
  study.on_step = [&](std::size_t) {
    if (study.loaded > 2) exceeded = true;
    pause_for(2);
  };
  sweep_and_check(study);
  CHECK_FALSE(exceeded);
}

TEST_CASE_METHOD(Sweeper, "small tasks run side by side, and a lone task gets every thread") {
  const auto [tasks, memory] =
      GENERATE(table<std::uint32_t, std::uint64_t>({{4, 1000}, {1, 1000}, {1, 64 << 20}}));
  ToyStudy study({{.waves = 1, .tasks = tasks}});
  study.task_memory = memory;
  options.resources.threads = 4;
  std::atomic<int> arrived = 0;
  std::atomic<int> met = 0;
  study.on_step = [&](std::size_t) {
    tbb::parallel_for(0, tbb::this_task_arena::max_concurrency(), [&](int) {
      ++arrived;
      met += eventually([&] { return arrived == 4; });
    });
  };
  sweep_and_check(study);
  CHECK(met == 4);
}

TEST_CASE_METHOD(Sweeper, "progress rises to the end, and counts what was resumed") {
  const std::vector<ToyShape> shapes(40, {.waves = 1, .tasks = 1});
  sweep_and_check(ToyStudy({shapes.begin(), shapes.begin() + 10}));

  ToyStudy study(shapes);
  study.on_step = [](std::size_t) { pause_for(10); };
  std::vector<Progress> reports;
  options.report = [&](const Progress& progress) { reports.push_back(progress); };
  sweep_and_check(study);
  CHECK(reports.front().resumed == 10);
  CHECK(reports.front().fraction == Approx(0.25));
  CHECK(std::ranges::is_sorted(reports, {}, &Progress::fraction));
  CHECK(std::ranges::any_of(reports, [](const Progress& progress) { return progress.seconds_left > 0; }));
  CHECK(reports.back().finished == 40);
  CHECK(reports.back().fraction == 1);
}

TEST_CASE("an estimate scales the plans by a trial, which stops at its time limit") {
  ToyStudy study(std::vector<ToyShape>(1000, {.waves = 2, .tasks = 5}));
  study.seconds_per_step = 1e-9;
  study.on_step = [](std::size_t) {
    for (const std::clock_t start = std::clock(); std::clock() - start <= CLOCKS_PER_SEC / 500;) continue;
  };
  const Estimate estimated = estimate(World(), study, 0);
  CHECK(study.steps_run == 1);
  CHECK(estimated.tasks == 10'000);
  CHECK(estimated.core_seconds >= 20);
}

}  // namespace
}  // namespace guidesweep::engine
