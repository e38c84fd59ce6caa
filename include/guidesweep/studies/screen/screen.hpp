#pragma once

#include <span>
#include <string>

#include "guidesweep/data/cell_design.hpp"
#include "guidesweep/staging/cell_store.hpp"

namespace guidesweep::studies::screen {

/// A view of the input. What it refers to must outlive the study.
struct Screen {
  const staging::CellStore& counts;
  const data::CellDesign& design;
  std::span<const std::string> genes;
  std::span<const std::string> gene_symbols;
  std::span<const float> angles;  ///< Per cell, on the cell cycle; NaN where there is none. May be empty.
};

}  // namespace guidesweep::studies::screen
