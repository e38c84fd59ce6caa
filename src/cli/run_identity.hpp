#pragma once

#include "cli/run.hpp"
#include "guidesweep/sweep/run_folder.hpp"

// What makes two runs the same run. It goes by content, so an input may be copied or moved between attempts.
namespace guidesweep::cli {

/// All that is known before the matrix is read.
sweep::Manifest describe_run(const RunRequest& request, const io::Dataset& dataset);

void add_matrix(sweep::Manifest& manifest, const data::MatrixSummary& summary);

/// One line, with both values, for each part of `now`'s identity that differs from `before`'s.
std::vector<std::string> differences(const sweep::Manifest& before, const sweep::Manifest& now);

}  // namespace guidesweep::cli
