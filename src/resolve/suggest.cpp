#include "resolve/suggest.hpp"

#include <algorithm>

#include "batches.hpp"
#include "cell_targets.hpp"
#include "guide_names.hpp"
#include "input/steps.hpp"
#include "resolve/library_sizes.hpp"

namespace guidesweep::resolve {
namespace {

/// Nothing if the column is unreadable, which is an error only for a run that uses it.
std::optional<Column> readable_column(const Table& table, const std::string& name) try {
  return table.column(name);
} catch (const InputError&) {
  return std::nullopt;
}

/// The levels of a column of text. None for any other.
std::vector<std::string> text_levels(const Table& table, const std::string& name) {
  auto column = readable_column(table, name);
  return column && std::holds_alternative<Labels>(*column) ? as_labels(std::move(*column)).levels
                                                           : std::vector<std::string>();
}

/// Cuts that should do nothing, and cells without one. A run does not take them for controls unasked.
bool may_be_control(const std::string& label) {
  return has_word(
      label, {"aavs1", "rosa26", "safe", "safeharbor", "safetargeting", "intergenic", "lacz", "luciferase",
              "gfp", "egfp", "unperturbed", "wt", "wildtype", "mock", "control", "nontargeting"});
}

bool is_accepted(const Annotations& input, const DesignOptions& options) try {
  check_design(input, options);
  return true;
} catch (const InputError&) {
  return false;
}

/// Leaves the options as they were unless one reading of the columns makes a design.
void suggest_targets(const Annotations& input, DesignOptions& options, std::vector<std::string>& notes) {
  if (is_accepted(input, options)) return;
  std::vector<DesignOptions> readings;
  if (options.target_column.empty() && options.guide_column.empty()) {
    for (const auto& column : likely_target_columns(input.cell_table)) {
      if (names_guides(column) && !has_word(column, {"target", "gene"}))
        readings.emplace_back(options).guide_column = column;
      if (input.guide_table.empty()) readings.emplace_back(options).target_column = column;
    }
    for (const auto& column : input.cell_table.names()) {
      if (names_guides(column) && !input.guide_table.empty())
        readings.emplace_back(options).guide_column = column;
    }
  }
  readings.push_back(options);
  for (DesignOptions& reading : readings) {
    if (!is_accepted(input, reading) && reading.controls.empty()) {
      reading.compare_with = Reference::others;  // It needs no controls, and so shows the targets.
      if (is_accepted(input, reading))
        std::ranges::copy_if(check_design(input, reading), std::back_inserter(reading.controls),
                             may_be_control);
      reading.compare_with = options.compare_with;
    }
    if (!is_accepted(input, reading)) continue;
    notes.push_back(
        fmt::format("The {} a guess. Columns with a label like a control's: {}.",
                    reading.controls == options.controls ? "column of the targets is" : "controls are",
                    quote_some(likely_target_columns(input.cell_table))));
    options = reading;
    return;
  }
}

/// A column named for guides, each of whose labels goes with one target.
void suggest_guides(const Annotations& input, DesignOptions& options) {
  const auto target_column = find_target_column(input, options);
  if (!target_column || find_guide_column(input, options)) return;
  const Labels targets = input.cell_table.labels(*target_column);
  for (const auto& name : input.cell_table.names()) {
    if (!names_guides(name) || text_levels(input.cell_table, name).size() <= targets.levels.size()) continue;
    const Labels guides = input.cell_table.labels(name);
    std::map<std::int32_t, std::int32_t> target_of;
    const auto agrees = [&](std::size_t cell) {
      return std::min(guides.codes[cell], targets.codes[cell]) == Labels::missing ||
             target_of.emplace(guides.codes[cell], targets.codes[cell]).first->second == targets.codes[cell];
    };
    if (!std::ranges::all_of(consecutive(input.cells.size()), agrees)) continue;
    options.guide_column = name;
    return;
  }
}

/// The columns that a run finds, and those with such a word in a longer name. Naming them turns the search
/// off, so they are left to it where it finds more: barcodes' endings, or cells without a value.
void suggest_batches(const Annotations& input, DesignOptions& options) {
  if (!options.batch_columns.empty()) return;
  const std::vector<std::string> taken = columns_in_use(input, options);
  CellDesign by_default;
  find_batches(input, options, taken, by_default);
  DesignOptions named = options;
  for (const auto& name : input.cell_table.names()) {
    if (std::ranges::count(taken, name) + std::ranges::count(options.covariate_columns, name) > 0) continue;
    const bool is_found = std::ranges::count(by_default.adjusted_for, "the column " + quote(name)) > 0;
    if (!is_found && !has_word(name, {"batch", "lane", "replicate", "rep", "sublibrary"})) continue;
    const Labels labels = as_labels(readable_column(input.cell_table, name).value_or(Labels()));
    constexpr std::size_t fewest_cells = 20;
    const bool is_whole = std::ranges::count(labels.codes, Labels::missing) == 0 &&
                          std::ranges::none_of(labels.levels, is_missing);
    if (is_whole && labels.levels.size() > 1 &&
        (is_found || labels.levels.size() * fewest_cells <= input.cells.size()))
      named.batch_columns.push_back(name);
  }
  CellDesign by_name;
  find_batches(input, named, taken, by_name);
  const auto is_kept = [&](const std::string& source) {
    return std::ranges::count(by_name.adjusted_for, source) > 0;
  };
  if (std::ranges::all_of(by_default.adjusted_for, is_kept)) options = named;
}

/// What is named for guides in the input's folder, and beside it.
Paths files_of_guides(const Dataset& dataset) {
  Paths files;
  std::error_code unreadable;
  const std::filesystem::path folder = dataset.files.front().parent_path();
  for (const auto& entry : std::filesystem::directory_iterator(folder.empty() ? "." : folder, unreadable)) {
    const auto file = folder / entry.path().filename();
    const std::string name = file.filename().string();
    if ((names_guides(name) || has_word(name, {"featurereference"})) &&
        std::ranges::count(dataset.files, file) == 0)
      files.push_back(file);
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace

std::vector<std::string> likely_target_columns(const Table& cell_table) {
  std::vector<std::pair<std::tuple<bool, bool, std::size_t>, std::string>> ranked;
  for (const auto& name : cell_table.names()) {
    const bool well_named = has_word(name, {"target", "perturb", "perturbed", "perturbation", "gene"});
    const auto levels = text_levels(cell_table, name);
    const bool has_control = std::ranges::any_of(levels, is_control_name);
    if (levels.size() < 2 ||
        !(has_control || ((well_named || names_guides(name)) && std::ranges::any_of(levels, may_be_control))))
      continue;
    // Guides outnumber their targets; a column of two labels only says which cells are controls.
    const bool has_two = levels.size() == 2;
    ranked.push_back({{!well_named || has_two, !has_control, has_two ? SIZE_MAX : levels.size()}, name});
  }
  std::ranges::sort(ranked);
  std::vector<std::string> names(ranked.size());
  std::ranges::transform(ranked, names.begin(), [](const auto& entry) { return entry.second; });
  return names;
}

bool suggest_files(const Dataset& dataset, const DesignOptions& design, ReadOptions& options,
                   std::vector<std::string>& notes) {
  const auto is_usable = [&](const Dataset& input) {
    DesignOptions trial = design;
    std::vector<std::string> unused;
    suggest_targets(input, trial, unused);
    return is_accepted(input, trial);
  };
  if (options.inputs.size() > 1 || is_usable(dataset)) return false;
  constexpr std::size_t most_files = 4;
  Paths files = files_of_guides(dataset);
  files.resize(std::min(files.size(), most_files));
  files.emplace_back();  // For going without.
  for (const auto& counts : dataset.guides.empty() ? files : Paths(1)) {
    for (const auto& table : options.guide_table.empty() ? files : Paths{options.guide_table}) {
      if (counts == table) continue;
      ReadOptions trial = options;
      trial.guide_table = table;
      if (!counts.empty()) trial.guide_counts = {counts};
      try {
        if (!is_usable(open_dataset(trial))) continue;
      } catch (const InputError&) {
        continue;  // That file is something else.
      }
      notes.emplace_back(
          "The input does not give the targets by itself, so the files of guides beside it are used.");
      options = trial;
      return true;
    }
  }
  return false;
}

void suggest_design(const Annotations& input, const MatrixSummary& summary, DesignOptions& options,
                    std::vector<std::string>& notes) {
  suggest_targets(input, options, notes);
  suggest_guides(input, options);
  if (options.library_size_column.empty())
    options.library_size_column = find_size_column(input, options, summary, notes);
  suggest_batches(input, options);
}

}  // namespace guidesweep::resolve
