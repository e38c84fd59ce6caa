#include "carried_guides.hpp"

#include <algorithm>
#include <numeric>

namespace guidesweep::screen {

CarriedGuides::CarriedGuides(const data::CellDesign& design)
    : design_(design), first_(design.dropped.codes.size() + 1) {
  for (const data::CarriedTarget& one : design.carried) ++first_[one.cell + 1];
  std::partial_sum(first_.begin(), first_.end(), first_.begin());
}

std::vector<std::int32_t> CarriedGuides::guides_of(std::span<const std::uint32_t> cells,
                                                   std::int32_t target) const {
  std::vector<std::int32_t> guides;
  guides.reserve(cells.size());
  for (const auto cell : cells) {
    const auto carried = of(cell);
    const auto found = std::ranges::find(carried, target, &data::CarriedTarget::target);
    guides.push_back(found != carried.end() ? found->guide : design_.guide.codes[cell]);
  }
  return guides;
}

}  // namespace guidesweep::screen
