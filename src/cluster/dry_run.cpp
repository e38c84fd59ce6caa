#include "dry_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cluster/phrases.hpp"
#include "engine/estimate.hpp"
#include "node.hpp"

namespace guidesweep::cluster {
namespace {

using Words = std::vector<std::string>;

// The suggested job aims at this much computing per core, in ranks narrow enough to fit any node.
constexpr double seconds_per_core = 900;
constexpr std::uint64_t least_cores = 4;
constexpr std::uint64_t most_cores = 512;
constexpr std::uint64_t most_cores_per_rank = 8;

// Measured on one core, which is all that each table gets.
constexpr double publishing_seconds_per_byte = 15e-9;

// What the allocator keeps for each further thread.
constexpr double bytes_per_thread = 8 << 20;

// A plan gives the most that a unit needs, which may be while it loads. The peak covers that for one of them.
ProcessMemory memory_beside_plans(const engine::Study& study) {
  if (study.units() != 1) return own_memory();
  const auto loaded = study.load(0);
  ProcessMemory memory = own_memory();
  memory.in_use -= static_cast<double>(study.plan(0).memory);
  return memory;
}

struct Forecast {
  const engine::Study& study;
  engine::Resources resources;
  double preparation_seconds = 0;
  engine::Estimate work;
  ProcessMemory memory = memory_beside_plans(study);  // After the trial, so with all that the units share.

  double memory_per_rank(std::uint64_t ranks, std::uint64_t threads) const {
    engine::Resources granted = resources;
    granted.threads = static_cast<int>(threads);
    const double working = engine::working_memory(study, granted, static_cast<int>(ranks));
    return std::max(memory.peak, memory.in_use + working + (threads - 1) * bytes_per_thread);
  }

  double wall_seconds(std::uint64_t cores) const {
    const std::uint64_t busy = std::max<std::uint64_t>(1, std::min(cores, work.tasks));
    return preparation_seconds + work.core_seconds / busy + publishing_seconds_per_byte * work.result_bytes;
  }
};

// Beside the program if it is installed, or in the source tree above its build folder.
std::string batch_script(const std::string& name) {
  std::error_code ignored;
  const auto prefix = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path().parent_path();
  for (const char* folder : {"share/guidesweep/slurm", "slurm"}) {
    if (std::filesystem::exists(prefix / folder / name, ignored)) return prefix / folder / name;
  }
  return "slurm/" + name;
}

// Removes `--name VALUE` or `--name=VALUE`, and returns the value.
std::string take_option(Words& words, const std::string& name, std::string fallback) {
  for (auto word = words.begin(); word != words.end(); ++word) {
    const bool joined = word->starts_with(name + '=');
    if (!joined && (*word != name || word + 1 == words.end())) continue;
    std::string value = joined ? word->substr(name.size() + 1) : word[1];
    words.erase(word, word + (joined ? 1 : 2));
    return value;
  }
  return fallback;
}

// The scripts take INPUT JOB OUT, then further arguments.
Words script_arguments(const RunRequest& request) {
  Words rest = request.arguments;
  std::erase(rest, "--dry-run");
  take_option(rest, "--threads", "");
  const std::string out = take_option(rest, "--out", request.run.out);
  const std::string job = take_option(rest, "--job", "-");

  const auto typed = std::ranges::find(rest, request.inputs.at(0));
  Words words{typed == rest.end() ? "-" : *typed, job, out};
  if (typed != rest.end()) rest.erase(typed);
  words.insert(words.end(), rest.begin(), rest.end());
  return words;
}

std::string sbatch_line(const RunRequest& request, const Forecast& forecast) {
  const auto wanted = static_cast<std::uint64_t>(std::ceil(forecast.work.core_seconds / seconds_per_core));
  const std::uint64_t cores =
      std::min(std::clamp(wanted, least_cores, most_cores), std::max<std::uint64_t>(forecast.work.tasks, 1));
  const std::uint64_t threads = std::min(cores, most_cores_per_rank);
  const std::uint64_t ranks = (cores + threads - 1) / threads;

  // Twice the estimates, and time for the warning that comes five minutes before the limit.
  const double mebibytes = 2 * forecast.memory_per_rank(ranks, threads) / threads / (1U << 20U);
  const double minutes = 2 * forecast.wall_seconds(ranks * threads) / 60 + 10;
  Words words{"sbatch",
              fmt::format("--ntasks={}", ranks),
              fmt::format("--cpus-per-task={}", threads),
              fmt::format("--mem-per-cpu={:.0f}M", std::ceil(mebibytes / 256) * 256),
              fmt::format("--time={:.0f}", std::ceil(minutes)),
              batch_script(request.command + ".sbatch")};
  for (std::string& word : script_arguments(request)) words.push_back(std::move(word));
  return shell_line(words);
}

}  // namespace

std::string forecast(const engine::World& world, const RunRequest& request, const Phase& phase,
                     const engine::Study& study, const engine::Resources& resources,
                     const Preparation& preparation) {
  const Forecast expected{study, resources, preparation.seconds, engine::estimate(world, study)};
  const engine::Estimate& work = expected.work;
  const std::uint64_t ranks = world.size(), threads = resources.threads;
  std::string text = fmt::format("{}: {}\ntasks: {}\n", phase.units, study.units(), work.tasks);
  text += fmt::format("core-hours: {:.3g} ({} on one core)\n", work.core_seconds / 3600,
                      duration_phrase(work.core_seconds));
  text +=
      fmt::format("time: {} with {} of {}, as now\n", duration_phrase(expected.wall_seconds(ranks * threads)),
                  count_phrase(ranks, "rank"), count_phrase(threads, "thread"));
  text += fmt::format("memory per rank: {}\n", size_phrase(expected.memory_per_rank(ranks, threads)));
  text += fmt::format("scratch space: {}\n", size_phrase(preparation.staged_bytes));
  if (work.result_bytes > 0) text += fmt::format("journal, in --out: {}\n", size_phrase(work.result_bytes));
  return text + sbatch_line(request, expected) + '\n';
}

}  // namespace guidesweep::cluster
