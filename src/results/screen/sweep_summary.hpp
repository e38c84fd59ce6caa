#pragma once

#include "results/screen/comparisons.hpp"

namespace guidesweep::results {

/// One row per setting of a sweep: its options, and what they achieved.
Table sweep_summary(const ResultsFile& results, const Comparisons& comparisons);

}  // namespace guidesweep::results
