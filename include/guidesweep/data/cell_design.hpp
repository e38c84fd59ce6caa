#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "guidesweep/data/labels.hpp"

namespace guidesweep::data {

/// What a study needs to know about each cell of the input, in the input's order.
/// Levels are sorted by name, so that no result depends on the file format.
struct CellDesign {
  /// Why a cell is left out; `missing` for the cells that go on. Those have all the labels below.
  Labels dropped;
  Labels condition;  ///< The one level "all" if the input has no conditions.
  Labels batch;      ///< One level if there are no batches.
  std::vector<float> library_size;

  // Screens only.
  Labels target;
  Labels guide;                  ///< No levels, and every code `missing`, if guides are unknown.
  std::vector<bool> is_control;  ///< Per level of `target`.

  std::vector<std::string> notes;  ///< Choices made on the user's behalf, to print.
};

}  // namespace guidesweep::data
