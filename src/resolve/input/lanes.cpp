#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "input/steps.hpp"

namespace guidesweep::resolve {
namespace {

using NameList = std::vector<std::string> Annotations::*;

/// The names in `list` that at least `least` lanes have, in order of appearance.
std::vector<std::string> common_names(const std::vector<Lane>& lanes, NameList list, std::size_t least) {
  std::map<std::string_view, std::size_t> lanes_with;
  std::vector<std::string> names;
  for (const auto& lane : lanes) {
    for (const auto& name : lane.*list) {
      if (++lanes_with[name] == 1) names.push_back(name);
    }
  }
  std::erase_if(names, [&](const std::string& name) { return lanes_with[name] < least; });
  return names;
}

/// Places a lane's features of one kind, and carries over the `others` names of each.
void place_features(const Lane& lane, NameList list, std::initializer_list<NameList> others,
                    std::size_t first, Lane& merged, std::vector<std::int64_t>& places) {
  const auto found = match_names(lane.*list, merged.*list);
  for (const NameList other : others) (merged.*other).resize((merged.*list).size());
  for (std::size_t i = 0; i < found.size(); ++i) {
    places.push_back(found[i] < 0 ? -1 : found[i] + static_cast<std::int64_t>(first));
    if (found[i] < 0) continue;
    for (const NameList other : others) (merged.*other)[found[i]] = (lane.*other)[i];
  }
}

Table merge_cell_tables(const std::vector<Lane>& lanes) {
  auto parts = std::make_shared<std::vector<std::pair<Table, std::size_t>>>();
  Table merged;
  for (const auto& lane : lanes) {
    parts->emplace_back(lane.cell_table, lane.cells.size());
    for (const auto& name : lane.cell_table.names()) {
      merged.set(name, [parts, name] {
        std::vector<Column> columns;
        for (const auto& [table, cells] : *parts) {
          columns.push_back(table.find(name) ? table.column(name) : std::vector<double>(cells, NAN));
        }
        return concatenate(std::move(columns));
      });
    }
  }
  return merged;
}

bool share_a_cell_name(const std::vector<Lane>& lanes) {
  std::unordered_set<std::string_view> seen;
  return std::ranges::any_of(lanes, [&](const Lane& lane) {
    return std::ranges::any_of(lane.cells,
                               [&](const std::string& cell) { return !seen.insert(cell).second; });
  });
}

void merge_provenance(Lane lane, Lane& merged) {
  merged.files.insert(merged.files.end(), lane.files.begin(), lane.files.end());
  merged.hashtags_are_guessed = merged.hashtags_are_guessed || lane.hashtags_are_guessed;
  for (const auto& note : lane.notes) {
    if (std::ranges::count(merged.notes, note) == 0) merged.notes.push_back(note);
  }
  merge_guides(std::move(lane), merged);
}

}  // namespace

Lane merge_lanes(std::vector<Lane> lanes, const std::vector<std::string>& names, KeepGenes keep) {
  Lane merged;
  static_cast<Provenance&>(merged) = lanes.front();
  merged.files.clear();
  merged.values = lanes.front().values;
  merged.name = fmt::format("{} (and {} more)", lanes.front().name, lanes.size() - 1);
  merged.genes = common_names(lanes, &Lane::genes, 1);
  if (const std::size_t all = merged.genes.size(); keep == KeepGenes::of_all_lanes) {
    merged.genes = common_names(lanes, &Lane::genes, lanes.size());
    if (merged.genes.empty())
      throw InputError("{}: no gene is in all the inputs. Name the genes alike in each.", merged.name);
    if (merged.genes.size() < all) {
      merged.notes.push_back(
          fmt::format("{} genes are not in every input, and are left out.", all - merged.genes.size()));
    }
  }
  merged.guides = common_names(lanes, &Lane::guides, 1);
  merged.hashtags = common_names(lanes, &Lane::hashtags, 1);
  merged.gene_table.join(lanes.front().gene_table, match_names(merged.genes, lanes.front().genes));
  merged.cell_table = merge_cell_tables(lanes);

  const bool collide = share_a_cell_name(lanes);
  for (Lane& lane : lanes) {
    const std::size_t number = &lane - lanes.data();
    std::vector<std::int64_t> places;
    place_features(lane, &Lane::genes, {&Lane::gene_symbols, &Lane::gene_ids}, 0, merged, places);
    place_features(lane, &Lane::guides, {&Lane::guide_ids}, merged.genes.size(), merged, places);
    place_features(lane, &Lane::hashtags, {}, merged.genes.size() + merged.guides.size(), merged, places);
    for (Placement& placed : lane.placements) {
      move_places(placed.cells, consecutive(lane.cells.size(), merged.cells.size()));
      move_places(placed.features, places);
      merged.placements.push_back(std::move(placed));
    }
    for (const auto& cell : lane.cells) merged.cells.push_back(collide ? names[number] + '_' + cell : cell);
    merged.lane.codes.resize(merged.cells.size(), static_cast<std::int32_t>(number));
    merge_provenance(std::move(lane), merged);
  }
  check_size(merged.name, merged.cells.size(), merged.features());
  if (collide) {
    make_unique(merged.cells);
    merged.notes.push_back(fmt::format("Cell names recur across inputs, so each starts with its input's: {}.",
                                       quote(merged.cells.front())));
  }
  merged.lane = tidy({names, std::move(merged.lane.codes)});
  return merged;
}

}  // namespace guidesweep::resolve
