#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/analysis.hpp"

namespace guidesweep::cli {

/// How and where to run. None of it affects the results.
struct RunOptions {
  std::filesystem::path out;
  std::filesystem::path scratch;  ///< Empty: inside `out`.
  int threads = 0;                ///< Per rank; 0 takes what was granted.
  bool overwrite = false;
  bool dry_run = false;
};

struct RunRequest {
  std::string command;                 ///< "screen" or "cycle".
  std::vector<std::string> arguments;  ///< What followed the command, as typed.
  RunOptions run;

  /// Every option that affects the results, with the value in force, by its name without the dashes. No
  /// paths.
  Record options;

  /// Files that options name, such as a cell table. Their content is part of the run's identity.
  std::vector<std::filesystem::path> side_files;
};

/// Opens, stages, sweeps and publishes, or resumes doing so. Collective; an error is thrown on every rank.
void run_analysis(const sweep::World& world, const RunRequest& request, Analysis& analysis);

}  // namespace guidesweep::cli
