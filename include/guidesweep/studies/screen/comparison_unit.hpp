#pragma once

#include <memory>
#include <vector>

#include "guidesweep/studies/screen/comparison_data.hpp"
#include "guidesweep/sweep/study.hpp"

namespace guidesweep::studies::screen {

/// One comparison under each of `settings`, which share a Preparation, as a unit of the sweep: a wave is a
/// round, a task is a seed and fold, and a step is one η of its search. Its result is a serialised
/// std::vector<ComparisonResult>, one for each setting. `screen` and `options` must outlive it.
std::unique_ptr<sweep::Unit> make_comparison_unit(const Screen& screen, const Options& options,
                                                  std::vector<std::uint32_t> settings, bool calibration,
                                                  ComparisonData data, numerics::Random random);

}  // namespace guidesweep::studies::screen
