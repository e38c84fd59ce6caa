#include "cell_targets.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/closest.hpp"
#include "data/text.hpp"
#include "guide_names.hpp"
#include "guidesweep/base/error.hpp"
#include "multiplicity.hpp"

namespace guidesweep::resolve {
namespace {

using Names = std::vector<std::string>;
using GuideTargets = std::map<std::string, std::string>;

const Names& named_controls(const Annotations& input, const DesignOptions& options) {
  return options.controls.empty() ? input.controls : options.controls;
}

/// The controls among `targets`, sorted. `origin` says where the targets came from.
Names find_controls(const Names& targets, Names named, const Names& genes, const std::string& origin) {
  for (const auto& control : named) {
    if (std::ranges::count(targets, control) > 0) continue;
    throw InputError("the control {} is not among the labels of {}. The closest are {}.", quote(control),
                     origin, quote_some(closest_names(control, targets)));
  }
  if (named.empty()) {
    std::ranges::copy_if(targets, std::back_inserter(named), is_control_name);
    // Beside another control, it is the gene for chymotrypsin-like protease, as this species spells it.
    const auto is_capitalised = [](const std::string& gene) {
      return gene.size() > 1 && std::islower(static_cast<unsigned char>(gene[1])) != 0;
    };
    const bool is_mouse = std::ranges::count(genes, "Ctrl") > 0 ||
                          2 * std::ranges::count_if(genes, is_capitalised) > std::ssize(genes);
    if (named.size() > 1) std::erase(named, "CTRL");
    if (named.size() > 1 && is_mouse) std::erase(named, "Ctrl");
  }
  std::ranges::sort(named);
  named.erase(std::unique(named.begin(), named.end()), named.end());
  return named;
}

/// A column of targets or guides, without the words that pipelines write for "none".
Assignment called_labels(const Table& table, const std::string& column, const Names& controls,
                         const FailureNames& failures) {
  Labels labels = table.labels(column);
  for (auto& level : labels.levels) {
    const bool is_no_call = is_one_of(level, {"none", "noguide"});
    if (is_no_call && std::ranges::count(controls, level) == 0) level.clear();
  }
  return read_calls(std::move(labels), controls, failures);
}

/// Per cell, the reason in `first`, or else the one in `second`.
Labels either_failure(const Labels& first, Labels second) {
  const auto shift = static_cast<std::int32_t>(second.levels.size());
  second.levels.insert(second.levels.end(), first.levels.begin(), first.levels.end());
  for (std::size_t cell = 0; cell < first.codes.size(); ++cell) {
    if (first.codes[cell] != Labels::missing) second.codes[cell] = first.codes[cell] + shift;
  }
  return tidy(std::move(second));
}

GuideTargets known_targets(const Annotations& input) {
  GuideTargets targets = input.guide_targets;
  for (std::size_t guide = 0; guide < input.guide_ids.size(); ++guide) {
    const auto& name = input.guides[guide];
    const auto& id = input.guide_ids[guide];
    if (targets.contains(id)) targets.emplace(name, targets.at(id));
    if (targets.contains(name)) targets.emplace(id, targets.at(name));
  }
  return targets;
}

GuideTargets targets_of(const Names& guides, const Annotations& input, const GuideTargets& known,
                        const Names& controls, Names& notes) {
  if (known.empty()) {
    auto targets = targets_from_names(guides, controls, input.gene_symbols);
    if (!targets.empty()) {
      notes.push_back(
          fmt::format("Targets are read from guide names: {} targets {}. --guide-table overrides.",
                      quote(targets.begin()->first), quote(targets.begin()->second)));
    }
    return targets;
  }
  GuideTargets targets;
  Names unknown;
  for (const auto& guide : guides) {
    if (known.contains(guide)) {
      targets[guide] = known.at(guide);
    } else if (is_control_name(guide)) {
      targets[guide] = "non-targeting";
    } else {
      unknown.push_back(guide);
    }
  }
  const std::string& table = input.guide_table.empty() ? input.name : input.guide_table;
  if (unknown.size() > guides.size() / 2) {
    throw InputError(
        "{} gives no target for the guides {}; it lists guides such as {}. Give a --guide-table that lists "
        "them.",
        table, quote_some(unknown, 3), quote(known.begin()->first));
  }
  if (!unknown.empty()) {
    notes.push_back(
        fmt::format("{} gives no target for {}; their cells are dropped.", table, quote_some(unknown)));
  }
  return targets;
}

/// What each tag stands for. Returns the controls.
Names find_meanings(TaggedCells& cells, const GuideTargets& targets, const Names& named, const Names& genes,
                    const std::string& origin) {
  Names parts, named_parts;
  for (const auto& entry : targets) std::ranges::copy(split_pair(entry.second), std::back_inserter(parts));
  for (const auto& control : named) std::ranges::copy(split_pair(control), std::back_inserter(named_parts));
  Names controls = find_controls(make_labels(parts).levels, named_parts, genes, origin);
  cells.meanings.clear();
  for (const std::string& tag : cells.tags.names) {
    TagMeaning& meaning = cells.meanings.emplace_back();
    if (!targets.contains(tag)) continue;
    meaning = {targets.at(tag), make_labels(split_pair(targets.at(tag))).levels};
    const std::string first = meaning.targets.front();
    std::erase_if(meaning.targets,
                  [&](const auto& part) { return std::ranges::binary_search(controls, part); });
    meaning.is_ignored =
        std::erase_if(meaning.targets, [](const auto& part) { return is_one_of(part, {"ignore"}); }) > 0 &&
        meaning.targets.empty();
    if (meaning.targets.empty()) meaning.label = first;
  }
  return controls;
}

/// Tags the cells by their guides instead of their targets, if each guide's cells share just one target.
void use_guides(TagSets guides, TaggedCells& cells) {
  std::vector<std::optional<TagSets::Set>> shared(guides.names.size());
  for (std::size_t cell = 0; cell < guides.set_of_cell.size(); ++cell) {
    const TagSets::Set& targets = cells.tags.sets[cells.tags.set_of_cell[cell]];
    for (const auto guide : guides.sets[guides.set_of_cell[cell]]) {
      if (!shared[guide]) shared[guide] = targets;
      std::erase_if(*shared[guide],
                    [&](auto target) { return !std::ranges::binary_search(targets, target); });
    }
  }
  std::vector<TagMeaning> meanings;
  for (auto& targets : shared) {
    if (targets->size() > 1)
      std::erase_if(*targets, [&](auto target) { return cells.meanings[target].is_control(); });
    if (targets->size() != 1) return;
    meanings.push_back(cells.meanings[targets->front()]);
  }
  if (!meanings.empty()) cells = {std::move(guides), std::move(meanings)};
}

Covariate count_guides(const TagSets& tags) {
  Covariate counted{"the guides called", {}};
  for (const auto set : tags.set_of_cell) counted.values.push_back(static_cast<float>(tags.sets[set].size()));
  return counted;
}

/// Each cell's number of guides in the whole library, if a column gives it and the input has only a small
/// part.
std::optional<Covariate> guides_in_library(const Annotations& input, const Covariate& counted) {
  const auto column = input.cell_table.find_any(
      {"guides_detected", "n_guides", "num_guides", "n_grnas", "grna_n_nonzero", "grna_count", "moi"});
  if (!column) return std::nullopt;
  const Column listed = input.cell_table.column(*column);
  const auto* numbers = std::get_if<std::vector<double>>(&listed);
  if (numbers == nullptr || !std::ranges::all_of(*numbers, [](double number) { return number >= 0; }))
    return std::nullopt;
  // Such a column may count ambient guides too, a few to a cell.
  constexpr double ambient_guides = 10;
  const double more = std::reduce(numbers->begin(), numbers->end()) -
                      std::reduce(counted.values.begin(), counted.values.end(), 0.0);
  const bool most_have_none = 2 * std::ranges::count(counted.values, 0) > std::ssize(*numbers);
  if (!most_have_none || more < ambient_guides * static_cast<double>(numbers->size())) return std::nullopt;
  return Covariate{"the column " + quote(*column), {numbers->begin(), numbers->end()}};
}

/// Adds the number of guides as a covariate, since it rises with a cell's depth.
void adjust_for_guides(Covariate guides, CellDesign& design) {
  const double mean = std::reduce(guides.values.begin(), guides.values.end(), 0.0) /
                      static_cast<double>(guides.values.size());
  design.notes.push_back(
      fmt::format("Design: many guides per cell ({:.1f} on average, by {}). Each target is compared with all "
                  "other cells.",
                  mean, guides.name));
  if (std::ranges::min(guides.values) == std::ranges::max(guides.values)) return;
  for (float& value : guides.values) value = std::log1p(value);
  design.adjusted_for.push_back("the number of guides, by " + guides.name);
  design.covariates.push_back(std::move(guides));
}

void note_design(const Labels& failures, CellDesign& design) {
  const bool has_pairs =
      std::ranges::any_of(design.target_parts, [](const auto& parts) { return parts.size() > 1; });
  std::string note =
      has_pairs ? "Design: single targets and designed pairs." : "Design: one target per cell.";
  const auto reason = std::ranges::find(failures.levels, several_targets) - failures.levels.begin();
  if (const auto left_out = std::ranges::count(failures.codes, reason); left_out > 0) {
    note += fmt::format(
        " {} cells with guides for several targets are left out; --compare-with others uses them.", left_out);
  }
  design.notes.push_back(note);
}

[[noreturn]] void refuse_missing_targets(const Annotations& input) {
  const Names likely = likely_target_columns(input.cell_table);
  throw InputError("{} has no column 'target' or 'guide', and no guide counts. Its columns: {}. {}",
                   input.name, quote_some(input.cell_table.names(), 12),
                   likely.empty() ? "Give --target-column NAME, or add the targets with --cell-table FILE."
                                  : fmt::format("Try --target-column {}.", quote(likely.front())));
}

void note_case_twins(const Names& targets, Names& notes) {
  std::map<std::string, std::string> seen;
  for (const auto& target : targets) {
    const auto [twin, is_new] = seen.emplace(fold(target), target);
    if (is_new || is_control_name(target)) continue;
    notes.push_back(fmt::format("{} and {} are kept as two targets.", quote(twin->second), quote(target)));
    return;
  }
}

}  // namespace

std::optional<std::string> find_guide_column(const Annotations& input, const DesignOptions& options) {
  if (!options.guide_column.empty()) return input.cell_table.require(options.guide_column);
  return input.has_guide_counts_apart ? std::nullopt : input.cell_table.find_any({"guide", "feature_call"});
}

std::optional<std::string> find_target_column(const Annotations& input, const DesignOptions& options) {
  if (!options.target_column.empty()) return input.cell_table.require(options.target_column);
  const bool has_guides = find_guide_column(input, options) || !input.guides.empty();
  const bool guides_decide = input.has_guide_counts_apart || (has_guides && !input.guide_table.empty());
  return guides_decide ? std::nullopt : input.cell_table.find("target");
}

Labels find_targets(const Annotations& input, const DesignOptions& options, const MatrixSummary* summary,
                    CellDesign& design) {
  const Table& table = input.cell_table;
  const Names& named = named_controls(input, options);
  const auto guide_column = find_guide_column(input, options);
  const auto target_column = find_target_column(input, options);
  if (!target_column && !guide_column && input.guides.empty()) refuse_missing_targets(input);

  const FailureNames failures{target_column ? "no target" : "no guide", several_targets};
  const GuideTargets known = known_targets(input);
  Assignment calls;
  design.guide.codes.assign(input.cells.size(), Labels::missing);
  if (guide_column) {
    calls = called_labels(table, *guide_column, named, failures);
    design.guide = normalise_separators(std::move(calls.labels), known);
  }

  TaggedCells cells;
  GuideTargets targets;
  std::string origin = "the guides' targets";
  const auto call_guides = [&](bool own_tags_dominate) {
    cells.tags =
        tags_from_counts(*summary, input.guides,
                         {.min_umis = double(options.min_tag_umis), .own_tags_dominate = own_tags_dominate});
  };
  const bool has_counts = !target_column && !guide_column;
  if (target_column) {
    origin = fmt::format("the column {} of {}", quote(*target_column), input.name);
    calls = called_labels(table, *target_column, named, failures);
    cells = {tags_from_labels(calls.labels, {}), {}, false};
    for (const auto& target : cells.tags.names) targets[target] = target;
  } else if (guide_column) {
    cells.tags = tags_from_labels(design.guide, known);
    targets = targets_of(cells.tags.names, input, known, named, design.notes);
  } else {
    targets = targets_of(input.guides, input, known, named, design.notes);
    if (summary != nullptr) call_guides(true);
    design.notes.push_back(
        fmt::format("Guides are assigned from the counts of {} guides.", input.guides.size()));
  }
  const Names& controls = design.controls = find_meanings(cells, targets, named, input.gene_symbols, origin);
  if (has_counts && summary == nullptr) return {};

  const Multiplicity multiplicity = recognise_multiplicity(cells);
  const auto in_library = guides_in_library(input, count_guides(cells.tags));
  const bool seems_many = multiplicity == Multiplicity::many || in_library;
  if (options.controls.empty() && !controls.empty())
    design.notes.push_back(fmt::format("Controls: {}.", quote_some(controls)));
  if (options.compare_with == Reference::others ||
      (options.compare_with == Reference::automatic && seems_many)) {
    // Nothing further can fail, and only a table of pairs may name guides.
    if (summary == nullptr && options.pairs.empty()) {
      list_all_targets(cells, design);
      return {};
    }
    if (has_counts) call_guides(false);
    if (target_column && guide_column) use_guides(tags_from_labels(design.guide, known), cells);
    assign_all_targets(cells, design);
    adjust_for_guides(in_library.value_or(count_guides(cells.tags)), design);
    // A cell without a guide is one of the others.
    std::ranges::replace(calls.failures.levels, std::string(failures.none), std::string());
    return tidy(std::move(calls.failures));
  }

  if (controls.empty()) {
    Names labels;
    for (const TagMeaning& meaning : cells.meanings) labels.push_back(meaning.label);
    throw InputError("no label of {} looks like a control. Name it with --control; the likeliest are {}.",
                     origin, quote_some(closest_names("non-targeting", make_labels(labels).levels)));
  }
  Labels failed =
      either_failure(calls.failures, assign_one_target(cells, multiplicity == Multiplicity::pair, design));
  note_design(failed, design);
  note_case_twins(design.target.levels, design.notes);
  return failed;
}

}  // namespace guidesweep::resolve
