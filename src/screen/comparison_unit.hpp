#pragma once

#include <memory>
#include <vector>

#include "background/backgrounds.hpp"
#include "engine/study.hpp"

namespace guidesweep::screen {

/// One comparison under each of `settings`, which share a Preparation, as a unit of the study. The first wave
/// tests it. Each later one is a round of training, in which a task is a seed and fold, and a step is one η
/// of its search. Its result is as stored_results.hpp has it. It refers to its arguments.
std::unique_ptr<engine::Unit> make_comparison_unit(const Screen& screen, const Backgrounds& backgrounds,
                                                   const Group& group, const Options& options,
                                                   std::span<const std::uint32_t> settings);

}  // namespace guidesweep::screen
