#pragma once

#include "background/background.hpp"
#include "engine/study.hpp"

namespace guidesweep::screen {

/// Learns a condition's background: its components, then its genes' regressions in one wave of tasks, and
/// the controls' sums in another. Its result is a serialised BackgroundFit. The condition needs a control.
std::unique_ptr<engine::Unit> make_background_unit(const Condition& condition,
                                                   const BackgroundOptions& options);

/// The genes of one task.
inline constexpr std::size_t regressed_genes = 2048;

}  // namespace guidesweep::screen
