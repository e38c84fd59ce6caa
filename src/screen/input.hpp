#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "carried_guides.hpp"
#include "guidesweep/cycle/results.hpp"
#include "guidesweep/data/cell_design.hpp"
#include "stage/cell_store.hpp"

namespace guidesweep::screen {

/// Indices of the input's genes.
using Genes = std::vector<std::uint32_t>;

/// A view of the input. What it refers to must outlive the study.
struct Screen {
  const stage::CellStore& counts;
  const data::CellDesign& design;
  std::span<const guidesweep::cycle::CellRow> cycle;  ///< Per cell; empty without --cycle.
  CarriedGuides carried{design};

  /// NaN for a cell that is not on the cycle.
  float angle_of(std::uint32_t cell) const { return cycle.empty() ? NAN : cycle[cell].angle; }
};

}  // namespace guidesweep::screen
