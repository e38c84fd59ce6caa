#pragma once

#include "base/file_stamps.hpp"
#include "cluster/run.hpp"
#include "cluster/run_folder.hpp"
#include "data/matrix_summary.hpp"

// What makes two runs the same run. It goes by content, so an input may be copied or moved between attempts.
namespace guidesweep::cluster {

/// All that is known before the matrix is read.
Manifest describe_run(const RunRequest& request, const io::Dataset& dataset, const FileStamps& stamps);

/// Such as "guidesweep 0.1.0", if that wrote the manifest and this is another version; else empty.
std::string other_version(const Manifest& manifest);

void add_matrix(Manifest& manifest, const data::MatrixSummary& summary);

/// One line, with both values, for each part of `now`'s identity that differs from `before`'s.
std::vector<std::string> differences(const Manifest& before, const Manifest& now);

}  // namespace guidesweep::cluster
