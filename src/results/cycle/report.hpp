#pragma once

#include <filesystem>

#include "results/store/results_file.hpp"

namespace guidesweep::results {

void write_cycle_report(const ResultsFile& results, const std::filesystem::path& path);

}  // namespace guidesweep::results
