#include "linked_targets.hpp"

#include <algorithm>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <map>
#include <span>

#include "carried_guides.hpp"
#include "guidesweep/numerics/random.hpp"

namespace guidesweep::screen {
namespace {

/// Which cells carry what. A member of a group is an index into CellDesign::carried.
class Carriers {
 public:
  using Members = std::vector<std::uint32_t>;

  explicit Carriers(const data::CellDesign& design)
      : design_(design), carried_(design), in_stratum_(design.is_control.size()) {
    for (const auto [cell, target, guide] : design.carried) {
      ++in_stratum_[target][stratum_of(cell)];
      ++all_in_stratum_[stratum_of(cell)];
    }
  }

  std::span<const data::CarriedTarget> beside(std::uint32_t member) const {
    return carried_.of(design_.carried[member].cell);
  }

  /// The targets that are too common among the members, each with the share of them that should carry it.
  std::vector<std::pair<std::int32_t, double>> linked_to(const Members& members) const {
    const std::int32_t own = design_.carried[members.front()].target;
    std::vector<std::uint32_t> together(in_stratum_.size());
    std::map<std::int64_t, double> further_guides;
    for (const auto member : members) {
      for (const auto& other : beside(member)) ++together[other.target];
      further_guides[stratum_of(design_.carried[member].cell)] +=
          static_cast<double>(beside(member).size() - 1);
    }
    std::vector<std::pair<std::int32_t, double>> linked;
    for (std::int32_t other = 0; other < std::ssize(together); ++other) {
      constexpr std::uint32_t fewest = 3;
      if (other == own || design_.is_control[other] || together[other] < fewest) continue;
      double expected = 0;
      for (const auto& [stratum, count] : in_stratum_[other]) {
        if (!further_guides.contains(stratum)) continue;
        expected +=
            further_guides.at(stratum) * count / (all_in_stratum_.at(stratum) - in_stratum_[own].at(stratum));
      }
      // Poisson's tail, at a level that one group in a hundred reaches by chance: never within 2 deviations.
      if (together[other] > expected + 2 * std::sqrt(expected) &&
          boost::math::gamma_p(together[other], expected) < 0.01 / static_cast<double>(together.size())) {
        linked.emplace_back(other, expected / static_cast<double>(members.size()));
      }
    }
    return linked;
  }

 private:
  std::int64_t stratum_of(std::uint32_t cell) const {
    return design_.condition.codes[cell] * std::ssize(design_.batch.levels) + design_.batch.codes[cell];
  }

  const data::CellDesign& design_;
  CarriedGuides carried_;
  std::vector<std::map<std::int64_t, double>> in_stratum_;  ///< Per target.
  std::map<std::int64_t, double> all_in_stratum_;
};

}  // namespace

std::vector<data::CarriedTarget> without_linked_targets(const data::CellDesign& design, std::uint64_t seed) {
  if (!design.compares_with_others) return design.carried;
  // A control guide is a group of its own, as in the calibration check.
  std::map<std::pair<std::int32_t, std::int32_t>, Carriers::Members> groups;
  for (std::uint32_t index = 0; index < design.carried.size(); ++index) {
    const auto [cell, target, guide] = design.carried[index];
    groups[{target, design.is_control[target] ? guide : 0}].push_back(index);
  }

  const Carriers carriers(design);
  std::vector<bool> is_kept(design.carried.size());
  for (auto& [key, members] : groups) {
    numerics::Random random = numerics::Random(seed).branch("linked").branch(design.target.levels[key.first]);
    for (const auto& [partner, share] : carriers.linked_to(members)) {
      const auto lacks_it = [&, target = partner](auto member) {
        return std::ranges::count(carriers.beside(member), target, &data::CarriedTarget::target) == 0;
      };
      const auto with_it = std::stable_partition(members.begin(), members.end(), lacks_it);
      random.shuffle(std::span(with_it, members.end()));
      const auto without = static_cast<double>(with_it - members.begin());
      members.resize(std::min<double>(members.size(), std::round(without / (1 - share))));
    }
    for (const auto member : members) is_kept[member] = true;
  }
  std::vector<data::CarriedTarget> kept;
  for (std::size_t index = 0; index < is_kept.size(); ++index) {
    if (is_kept[index]) kept.push_back(design.carried[index]);
  }
  return kept;
}

}  // namespace guidesweep::screen
