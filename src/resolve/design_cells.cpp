#include "resolve/design_cells.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "batches.hpp"
#include "cell_targets.hpp"
#include "conditions.hpp"
#include "data/text.hpp"
#include "guidesweep/base/error.hpp"
#include "resolve/library_sizes.hpp"
#include "target_genes.hpp"

namespace guidesweep::resolve {
namespace {

Labels one_level(const Annotations& input, const char* level) {
  return {{level}, std::vector<std::int32_t>(input.cells.size(), 0)};
}

/// Gives `reason` to the cells for which `fails` holds, unless they are dropped already.
template <class Test>
void drop_if(Labels& dropped, const std::string& reason, Test fails) {
  const auto code = static_cast<std::int32_t>(dropped.levels.size());
  dropped.levels.push_back(reason);
  for (std::size_t cell = 0; cell < dropped.codes.size(); ++cell) {
    if (dropped.codes[cell] == Labels::missing && fails(cell)) dropped.codes[cell] = code;
  }
}

void drop_failures(Labels& dropped, const Labels& failures) {
  for (std::int32_t reason = 0; reason < std::ssize(failures.levels); ++reason) {
    drop_if(dropped, failures.levels[reason],
            [&](std::size_t cell) { return failures.codes[cell] == reason; });
  }
}

void apply_filters(CellDesign& design, const DesignOptions& options, const MatrixSummary& summary) {
  const CellFilters& filters = options.filters;
  // Only log values, whose sums may be anything, do without one.
  const bool needs_size = summary.holds_counts || options.is_screen || !named_size_column(options).empty();
  Labels& dropped = design.dropped;
  const auto& umis = design.library_size;
  drop_if(dropped, "no counts", [&](auto cell) { return summary.genes_detected[cell] == 0; });
  drop_if(dropped, "no library size",
          [&](auto cell) { return !std::isfinite(umis[cell]) || (needs_size && umis[cell] <= 0); });
  drop_if(dropped, "too few UMIs",
          [&](auto cell) { return filters.min_umis > 0 && umis[cell] < filters.min_umis; });
  drop_if(dropped, "too many UMIs",
          [&](auto cell) { return filters.max_umis > 0 && umis[cell] > filters.max_umis; });
  drop_if(dropped, "too few genes",
          [&](auto cell) { return std::cmp_less(summary.genes_detected[cell], filters.min_genes); });
  drop_if(dropped, "high mitochondrial share", [&, most = filters.max_mitochondrial_share](auto cell) {
    return most < 1 && summary.mitochondrial_total[cell] / summary.total[cell] > most;
  });
}

/// Hashtags that only their names suggest must prove themselves: most of the cells left must carry one.
void assign_hashtags(const Annotations& input, const DesignOptions& options, const MatrixSummary& summary,
                     CellDesign& design) {
  Assignment found = conditions_from_hashtags(input, options, summary);
  Labels dropped = design.dropped;
  drop_failures(dropped, found.failures);
  const auto kept = [](const Labels& reasons) { return std::ranges::count(reasons.codes, Labels::missing); };
  if (input.hashtags_are_guessed && options.condition_column.empty() &&
      2 * kept(dropped) < kept(design.dropped)) {
    design.condition = one_level(input, "all");
    design.notes.push_back(
        fmt::format("Most cells carry not just one of {}, so those are not taken for hashtags. "
                    "--condition-column hashtag overrides.",
                    quote_some(input.hashtags, 3)));
    return;
  }
  design.dropped = std::move(dropped);
  design.condition = std::move(found.labels);
  design.notes.push_back(fmt::format(
      "Conditions are assigned from the counts of {} hashtags. --condition-column none pools them.",
      input.hashtags.size()));
}

Labels cell_types(const Annotations& input, const std::string& column) {
  if (column.empty()) return one_level(input, "all");
  Labels types = input.cell_table.labels(column);
  if (2 * types.levels.size() > input.cells.size()) {
    throw InputError(
        "--type-column: {} of {} has {} values for {} cells, such as {}. Name a column of cell types.",
        quote(column), input.name, types.levels.size(), input.cells.size(), quote_some(types.levels, 3));
  }
  std::ranges::replace(types.codes, Labels::missing, static_cast<std::int32_t>(types.levels.size()));
  types.levels.emplace_back();
  std::ranges::replace_if(types.levels, is_missing, "NA");
  return tidy(std::move(types));
}

void clear_dropped(Labels& labels, const Labels& dropped) {
  for (std::size_t cell = 0; cell < labels.codes.size(); ++cell) {
    if (dropped.codes[cell] != Labels::missing) labels.codes[cell] = Labels::missing;
  }
}

void keep_cells(Labels& labels, const Labels& dropped) {
  clear_dropped(labels, dropped);
  labels = tidy(std::move(labels));
}

void require_cells(const CellDesign& design, const Annotations& input, bool is_screen) {
  const std::size_t kept = std::ranges::count(design.dropped.codes, Labels::missing);
  const std::size_t controls =
      std::ranges::count_if(design.carried, [&](const auto& one) { return design.is_control[one.target]; });
  const std::size_t others = is_screen ? design.carried.size() - controls : kept;
  if (others > 0 && (controls > 0 || !is_screen || design.compares_with_others)) return;

  std::string reasons;
  const auto counts = count_levels(design.dropped);
  for (std::size_t reason = 0; reason < counts.size(); ++reason) {
    reasons += fmt::format("{} {} ({})", reason == 0 ? " Dropped:" : ",", counts[reason],
                           design.dropped.levels[reason]);
  }
  const char* lacking = controls > 0 ? "targeted " : others > 0 ? "control " : "";
  throw InputError("{}: no {}cells are left of {}.{}{} Check the columns, --control and the filters.",
                   input.name, lacking, input.cells.size(), reasons, reasons.empty() ? "" : ".");
}

void check_filters(const Annotations& input, const CellFilters& filters) {
  if (filters.max_mitochondrial_share < 1 && std::ranges::count(mitochondrial_genes(input), true) == 0) {
    throw InputError("{} has no gene named MT-... or mt-..., so --max-mito cannot apply. Leave it out.",
                     input.name);
  }
}

}  // namespace

std::vector<std::string> columns_in_use(const Annotations& input, const DesignOptions& options) {
  std::vector<std::string> used;
  for (const auto& column :
       {condition_source(input, options).column, input.cell_table.find(named_size_column(options)),
        input.cell_table.find(options.type_column), find_target_column(input, options),
        find_guide_column(input, options)}) {
    if (column) used.push_back(*column);
  }
  return used;
}

std::vector<std::string> check_design(const Annotations& input, const DesignOptions& options) {
  check_filters(input, options.filters);
  cell_types(input, options.type_column);
  CellDesign design;
  find_batches(input, options, columns_in_use(input, options), design);
  if (const std::string column = named_size_column(options); !column.empty())
    input.cell_table.numbers(column);
  if (options.is_screen) {
    find_targets(input, options, nullptr, design);
    if (!options.pairs.empty() || !options.gtf.empty()) find_pairs(input, GeneFinder(input), options, design);
  }
  return design.target.levels;
}

CellDesign design_cells(const Annotations& input, const DesignOptions& options,
                        const MatrixSummary& summary) {
  check_filters(input, options.filters);
  CellDesign design;
  design.dropped.codes.assign(input.cells.size(), Labels::missing);

  const std::string size_column = named_size_column(options);
  const auto sizes = size_column.empty() ? summary.total : input.cell_table.numbers(size_column);
  design.library_size.assign(sizes.begin(), sizes.end());
  apply_filters(design, options, summary);

  if (options.is_screen) drop_failures(design.dropped, find_targets(input, options, &summary, design));

  if (const auto source = condition_source(input, options); source.hashtags) {
    assign_hashtags(input, options, summary, design);
  } else if (source.column) {
    Assignment found =
        read_calls(input.cell_table.labels(*source.column), {}, {"no condition", "several hashtags"});
    drop_failures(design.dropped, found.failures);
    design.condition = std::move(found.labels);
  } else {
    design.condition = one_level(input, "all");
  }
  design.type = cell_types(input, options.type_column);
  const auto used = find_batches(input, options, columns_in_use(input, options), design);
  drop_if(design.dropped, "no batch", [&](auto cell) { return design.batch.codes[cell] == Labels::missing; });
  drop_if(design.dropped, "no covariate", [&](auto cell) {
    return std::ranges::any_of(design.batch_factors,
                               [&](const Labels& factor) { return factor.codes[cell] == Labels::missing; }) ||
           std::ranges::any_of(design.covariates, [&](const Covariate& covariate) {
             return !std::isfinite(covariate.values[cell]);
           });
  });

  if (2 * std::ranges::count(summary.genes_detected, 0) > std::ssize(input.cells) &&
      options.filters.min_umis == 0) {
    design.notes.emplace_back(
        "Most barcodes have no counts. If the matrix is unfiltered, set --min-umis to drop empty droplets.");
  }
  design.dropped = tidy(std::move(design.dropped));
  std::erase_if(design.carried,
                [&](const CarriedTarget& one) { return design.dropped.codes[one.cell] != Labels::missing; });
  require_cells(design, input, options.is_screen);
  // A target keeps its level when it loses all its cells, so that it still gets a status.
  clear_dropped(design.target, design.dropped);
  clear_dropped(design.guide, design.dropped);
  for (Labels* labels : {&design.condition, &design.batch, &design.type}) keep_cells(*labels, design.dropped);
  for (Labels& factor : design.batch_factors) keep_cells(factor, design.dropped);
  if (!options.is_screen) return design;
  order_conditions(input, options, design.condition);
  add_donors_and_types(input, used, design);
  const GeneFinder finder(input);
  match_own_genes(input, finder, design);
  design.pairs = find_pairs(input, finder, options, design);
  note_confounders(input, used, design);
  return design;
}

}  // namespace guidesweep::resolve
