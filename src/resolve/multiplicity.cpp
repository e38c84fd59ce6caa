#include "multiplicity.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <utility>

namespace guidesweep::resolve {
namespace {

using TargetList = std::vector<std::string>;

/// The distinct perturbations in a set. A tag for A+B is one. Three stand for any more.
std::set<TargetList> perturbations_in(const TagSets::Set& set, const TaggedCells& cells) {
  std::set<TargetList> found;
  for (const auto tag : set) {
    if (!cells.meanings[tag].targets.empty()) found.insert(cells.meanings[tag].targets);
    if (found.size() == 3) break;
  }
  return found;
}

/// Numbers targets by name, whether or not any cell keeps them.
class TargetLevels {
 public:
  void add(const std::string& name, TargetList parts) { parts_.emplace(name, std::move(parts)); }

  void store(CellDesign& design) const {
    for (const auto& [name, parts] : parts_) {
      design.target.levels.push_back(name);
      design.is_control.push_back(parts.empty());
      design.target_parts.push_back(parts);
    }
  }

 private:
  std::map<std::string, TargetList> parts_;
};

std::int32_t level_of(const Labels& labels, const std::string& name) {
  return name.empty() ? Labels::missing
                      : std::ranges::lower_bound(labels.levels, name) - labels.levels.begin();
}

}  // namespace

std::vector<std::string> split_pair(const std::string& label) {
  std::vector<std::string> parts;
  for (std::size_t start = 0, end = 0; start <= label.size(); start = end + 1) {
    end = std::min(label.find('+', start), label.size());
    const std::size_t first = label.find_first_not_of(' ', start),
                      last = label.find_last_not_of(' ', end - 1);
    // Not so CD4+, or the strand in STAT1_+_191878.
    if (first >= end || label[last] == '_') return {label};
    parts.push_back(label.substr(first, last + 1 - first));
  }
  return parts;
}

Multiplicity recognise_multiplicity(const TaggedCells& cells) {
  std::vector<std::size_t> cells_with(cells.tags.sets.size());
  for (const auto set : cells.tags.set_of_cell) ++cells_with[set];
  std::size_t tagged = 0, with_two_tags = 0, with_several = 0;
  std::map<std::set<TargetList>, std::size_t> pairs;
  for (std::size_t index = 0; index < cells_with.size(); ++index) {
    const TagSets::Set& set = cells.tags.sets[index];
    auto found = perturbations_in(set, cells);
    tagged += set.empty() ? 0 : cells_with[index];
    with_two_tags += set.size() == 2 ? cells_with[index] : 0;
    with_several += found.size() > 1 ? cells_with[index] : 0;
    if (found.size() == 2) pairs[std::move(found)] += cells_with[index];
  }
  constexpr std::size_t cells_of_a_designed_pair = 10;  // Fewer could not be analysed.
  std::size_t in_recurring_pairs = 0;
  for (const auto& entry : pairs)
    in_recurring_pairs += entry.second >= cells_of_a_designed_pair ? entry.second : 0;

  // Guides that enter cells at random give two to under a third of those that have any. And doublets, beside
  // vectors with two guides for one target, stay below a fifth.
  if (2 * with_two_tags > tagged && 5 * in_recurring_pairs > tagged && 2 * in_recurring_pairs > with_several)
    return Multiplicity::pair;
  return 2 * with_several > tagged ? Multiplicity::many : Multiplicity::one;
}

Labels assign_one_target(const TaggedCells& cells, bool pairs, CellDesign& design) {
  // A pair keeps the input's order, if that has one.
  std::map<TargetList, std::string> spellings;
  for (const TagMeaning& meaning : cells.meanings) {
    if (meaning.targets.size() > 1 && split_pair(meaning.label).size() == meaning.targets.size())
      spellings.emplace(meaning.targets, meaning.label);
  }
  const auto name_of = [&](const TargetList& parts) {
    return spellings.contains(parts) ? spellings.at(parts) : fmt::format("{}", fmt::join(parts, "+"));
  };

  TargetLevels levels;
  std::vector<std::string> names;
  std::set<std::string> in_pairs;
  Labels failures{{}, cells.tags.set_of_cell};
  for (const TagSets::Set& set : cells.tags.sets) {
    const auto found = perturbations_in(set, cells);
    const bool has_unknown =
        std::ranges::any_of(set, [&](auto tag) { return cells.meanings[tag].label.empty(); });
    const bool is_ignored =
        found.empty() && std::ranges::any_of(set, [&](auto tag) { return cells.meanings[tag].is_ignored; });
    const std::string failure = set.empty()   ? cells.tags_are_guides ? "no guide" : "no target"
                                : has_unknown ? "guide with no known target"
                                : is_ignored  ? "guide marked Ignore"
                                : found.size() > (pairs ? 2 : 1) ? several_targets
                                                                 : "";
    failures.levels.push_back(failure);
    names.emplace_back();
    if (!failure.empty()) continue;
    std::set<std::string> parts;
    for (const TargetList& targets : found) parts.insert(targets.begin(), targets.end());
    const auto label_of = [&](auto tag) { return cells.meanings[tag].label; };
    names.back() =
        parts.empty() ? label_of(std::ranges::min(set, {}, label_of)) : name_of({parts.begin(), parts.end()});
    levels.add(names.back(), {parts.begin(), parts.end()});
    if (parts.size() > 1) in_pairs.merge(parts);
  }
  for (const TagMeaning& meaning : cells.meanings) {
    if (!meaning.targets.empty() && !in_pairs.contains(meaning.targets.front()))
      levels.add(name_of(meaning.targets), meaning.targets);
  }
  levels.store(design);

  if (cells.tags_are_guides) {
    design.guide = {{}, cells.tags.set_of_cell};
    for (std::size_t set = 0; set < names.size(); ++set)
      design.guide.levels.push_back(names[set].empty() ? "" : cells.tags.joined(cells.tags.sets[set]));
    design.guide = tidy(std::move(design.guide));
  }
  for (std::uint32_t cell = 0; cell < cells.tags.set_of_cell.size(); ++cell) {
    const std::int32_t target =
        design.target.codes.emplace_back(level_of(design.target, names[cells.tags.set_of_cell[cell]]));
    if (target != Labels::missing) design.carried.push_back({cell, target, design.guide.codes[cell]});
  }
  return tidy(std::move(failures));
}

void list_all_targets(const TaggedCells& cells, CellDesign& design) {
  TargetLevels levels;
  for (const TagMeaning& meaning : cells.meanings) {
    if (meaning.is_control()) levels.add(meaning.label, {});
    for (const std::string& target : meaning.targets) levels.add(target, {target});
  }
  levels.store(design);
}

void assign_all_targets(const TaggedCells& cells, CellDesign& design) {
  list_all_targets(cells, design);
  std::vector<std::vector<std::int32_t>> targets_of_tag;
  for (const TagMeaning& meaning : cells.meanings) {
    auto& targets = targets_of_tag.emplace_back();
    for (const std::string& target : meaning.is_control() ? TargetList{meaning.label} : meaning.targets)
      targets.push_back(level_of(design.target, target));
  }

  const std::vector<std::int32_t> none(cells.tags.set_of_cell.size(), Labels::missing);
  design.target.codes = none;
  design.guide = {cells.tags_are_guides ? cells.tags.names : TargetList(), none};
  std::vector<std::int64_t> last_cell(design.target.levels.size(), -1);
  for (std::uint32_t cell = 0; cell < none.size(); ++cell) {
    for (const std::int32_t tag : cells.tags.sets[cells.tags.set_of_cell[cell]]) {
      for (const std::int32_t target : targets_of_tag[tag]) {
        // Of two guides for one target, the first stands for the cell.
        if (std::exchange(last_cell[target], cell) == cell && !design.is_control[target]) continue;
        design.carried.push_back({cell, target, cells.tags_are_guides ? tag : Labels::missing});
      }
    }
  }
  design.compares_with_others = true;
}

}  // namespace guidesweep::resolve
