#pragma once

#include <filesystem>

#include "guidesweep/studies/cycle/study.hpp"

namespace guidesweep::studies::cycle {

/// Writes the kept cells' log expression as an h5ad file, less each gene's curve about the gene's mean.
/// A condition without a cycle is written as it is.
void write_corrected(const std::filesystem::path& file, const Input& input, const Findings& findings);

}  // namespace guidesweep::studies::cycle
