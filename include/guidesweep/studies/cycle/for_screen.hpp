#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "guidesweep/data/annotations.hpp"
#include "guidesweep/data/cell_design.hpp"
#include "guidesweep/data/matrix_summary.hpp"
#include "guidesweep/staging/cell_store.hpp"
#include "guidesweep/sweep/study.hpp"

namespace guidesweep::studies::cycle {

struct ScreenAngles {
  /// Per cell of the input. NaN for dropped cells, and throughout a condition in which no cycle was found:
  /// a ring through anything else could be a perturbation's own effect.
  std::vector<float> angles;
  std::vector<std::string> notes;  ///< The verdict on each condition.
};

/// Runs a study to its end on all ranks.
using Sweeper = std::function<std::unique_ptr<sweep::UnitResults>(const sweep::Study&)>;

/// A quick GPLVM per condition, on a sample that is drawn without a look at targets or guides. Collective.
ScreenAngles place_screen_on_cycle(const Sweeper& sweeper, const data::Annotations& names,
                                   const data::CellDesign& design, const data::MatrixSummary& summary,
                                   const staging::CellStore& store, std::uint64_t seed);

}  // namespace guidesweep::studies::cycle
