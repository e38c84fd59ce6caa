#pragma once

#include <string>

#include "cli/run.hpp"
#include "guidesweep/sweep/estimate.hpp"
#include "guidesweep/sweep/resources.hpp"

namespace guidesweep::cli {

/// What a dry run has measured.
struct Forecast {
  std::size_t units = 0;
  sweep::Estimate sweep;
  double preparation_seconds = 0;  ///< Reading, staging and planning.
  std::uint64_t staged_bytes = 0;
  std::uint64_t peak_memory = 0;  ///< Of this process, which has run one task at a time.
  int ranks = 1;
  int threads = 1;
};

std::uint64_t peak_resident_bytes();

/// The lines that --dry-run prints.
std::string describe_forecast(const RunRequest& request, const Forecast& forecast);

}  // namespace guidesweep::cli
