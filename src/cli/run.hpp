#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/analysis.hpp"
#include "guidesweep/cli/command.hpp"

namespace guidesweep::cli {

/// How and where to run. None of it affects the results.
struct RunOptions {
  std::filesystem::path out;
  std::filesystem::path scratch;  ///< Empty: inside `out`.
  int threads = 0;                ///< Per rank; 0 takes what was granted.
  bool overwrite = false;
  bool dry_run = false;
};

/// Adds the options above, in a group of their own, and --job.
void declare_run_options(Options& options, RunOptions& run);

struct RunRequest {
  std::string command;                 ///< "screen" or "cycle".
  std::vector<std::string> arguments;  ///< What followed the command, as typed.
  std::vector<std::string> inputs;
  RunOptions run;

  /// Every option that affects the results, with the value in force, by its name without the dashes. No
  /// paths.
  Record options;

  Record all_options;  ///< The incidental ones too, for the results to record.

  /// Files that options name, other than the Dataset's. Their content is part of the run's identity.
  std::vector<std::filesystem::path> side_files;

  bool needs_counts = true;
  std::string units = "comparisons";  ///< What progress reports call the study's units.
};

/// The request that `call` has just read into `options`.
RunRequest make_request(const Call& call, const Options& options, const RunOptions& run);

/// Opens, stages, sweeps and publishes, or resumes doing so. Collective; an error is thrown on every rank.
void run_analysis(const sweep::World& world, const RunRequest& request, Analysis& analysis);

}  // namespace guidesweep::cli
