#include <bit>

#include "base/hash.hpp"
#include "input/steps.hpp"

namespace guidesweep::resolve {
namespace {

constexpr const char* shared_control_label = "control";

/// Depends on the names and values of the control cells, and on no order.
std::uint64_t fingerprint_controls(const Lane& file, const std::vector<std::string>& targets) {
  std::uint64_t sum = 0;
  const auto add = [&](std::size_t cell, std::size_t gene, float value) {
    if (targets[cell] != shared_control_label || gene >= file.genes.size()) return;
    sum += hash_bytes(file.genes[gene], hash_bytes(file.cells[cell], std::bit_cast<std::uint32_t>(value)));
  };
  const auto matrix = combine(file.placements);
  for (std::size_t part = 0; part < matrix->parts(); ++part)
    matrix->read(part, [&](const Block& block) { block.for_each(add); });
  return sum;
}

/// Each cell's target, named after the file.
std::vector<std::string> name_targets(const Lane& file, const std::string& name) {
  const Labels labels = file.cell_table.labels("target");
  auto targets = as_texts(labels);
  for (auto& target : targets) {
    if (target == file.controls.front()) {
      target = shared_control_label;
    } else if (!target.empty()) {
      target = labels.levels.size() == 2 ? name : fmt::format("{}_{}", name, target);
    }
  }
  return targets;
}

void remove_controls(Lane& file, const std::vector<std::string>& targets) {
  std::vector<std::int64_t> places;
  std::vector<std::int64_t> kept;
  std::vector<std::string> cells;
  for (std::int64_t cell = 0; cell < std::ssize(targets); ++cell) {
    const bool is_control = targets[cell] == shared_control_label;
    places.push_back(is_control ? -1 : std::ssize(kept));
    if (is_control) continue;
    kept.push_back(cell);
    cells.push_back(file.cells[cell]);
  }
  for (Placement& placed : file.placements) move_places(placed.cells, places);
  file.cells = std::move(cells);
  file.cell_table.join(Table(file.cell_table), kept);
}

}  // namespace

Lane merge_ssae_files(std::vector<Lane> files, const std::vector<std::string>& names) {
  std::map<std::uint64_t, std::string> condition_of_controls;
  std::vector<std::string> conditions;
  for (std::size_t number = 0; number < files.size(); ++number) {
    Lane& file = files[number];
    const auto targets = name_targets(file, names[number]);
    file.cell_table.set("target", make_labels(targets));
    const auto [condition, is_new] =
        condition_of_controls.emplace(fingerprint_controls(file, targets), names[number]);
    if (!is_new) remove_controls(file, targets);
    conditions.insert(conditions.end(), file.cells.size(), condition->second);
  }
  Lane merged = merge_lanes(std::move(files), names, KeepGenes::of_any_lane);
  merged.lane = {};  // As batches, the files would separate targets from their controls.
  merged.controls = {shared_control_label};
  merged.notes.emplace_back("Each file is a target, named after the file.");
  if (condition_of_controls.size() > 1) {
    merged.cell_table.set("condition", make_labels(conditions));
    merged.notes.emplace_back("The files' controls differ, so each set of controls is a condition.");
  }
  return merged;
}

}  // namespace guidesweep::resolve
