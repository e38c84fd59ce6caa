#pragma once

#include <span>
#include <vector>

#include "guidesweep/data/cell_design.hpp"

namespace guidesweep::screen {

/// Finds a cell's rows of CellDesign::carried. It refers to `design`.
class CarriedGuides {
 public:
  explicit CarriedGuides(const data::CellDesign& design);

  std::span<const data::CarriedTarget> of(std::uint32_t cell) const {
    return std::span(design_.carried).subspan(first_[cell], first_[cell + 1] - first_[cell]);
  }

  /// The guide by which each cell carries `target`. For a `missing` one, its only guide.
  std::vector<std::int32_t> guides_of(std::span<const std::uint32_t> cells,
                                      std::int32_t target = data::Labels::missing) const;

 private:
  const data::CellDesign& design_;
  std::vector<std::size_t> first_;
};

}  // namespace guidesweep::screen
