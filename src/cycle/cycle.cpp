#include "guidesweep/cycle/cycle.hpp"

#include "guidesweep/base/error.hpp"
#include "resolve/design_cells.hpp"
#include "resolve/library_sizes.hpp"
#include "stage/stage.hpp"
#include "study.hpp"

namespace guidesweep::cycle {
namespace {

SideInformation read_side_information(const io::Dataset& dataset, const Options& options) {
  resolve::check_design(dataset, options.design);
  SideInformation known = options.uses_markers ? built_in_markers(dataset) : SideInformation();
  if (!options.marker_file.empty()) known.markers = read_markers(options.marker_file, dataset);
  if (!options.gene_types.empty())
    known.allowed_genes = genes_of_type(dataset, options.gene_type_column, options.gene_types);
  if (!options.time_column.empty())
    known.times = times_as_angles(dataset, options.time_column, options.period);
  if (!options.model.empty()) known.model = unpack_model(options.model);
  return known;
}

/// Fills in `design`, to which the result refers.
Input resolve_input(const io::Dataset& dataset, const Options& options, const stage::Staged& staged,
                    SideInformation known, data::CellDesign& design) {
  design = resolve::design_cells(dataset, options.design, staged.summary);
  if (options.middle_half_of_cells) drop_outside_quartiles(design);

  Normalisation normalisation =
      choose_normalisation(*staged.cells, design, staged.summary, options.values, options.scale_to);
  const bool sizes_are_totals = resolve::named_size_column(options.design).empty();
  if (options.middle_half_of_cells && sizes_are_totals && normalisation.values == Values::log) {
    throw InputError(
        "--umi-quartiles: {} holds log values, whose sums are not UMIs. Name each cell's total with "
        "--library-size-column.",
        dataset.name);
  }
  if (known.model) {
    SavedModel adopted = adopt_model(*known.model, dataset, design, normalisation.values, design.notes);
    normalisation.library_size = known.model->normalisation.library_size;
    if (sizes_are_totals)
      match_library_sizes(*known.model, dataset, {*staged.cells, design, normalisation}, design);
    known.model = std::move(adopted);
  }
  design.notes.push_back("the matrix holds " + normalisation.describe());
  return {std::move(known), dataset, design, {*staged.cells, design, normalisation}};
}

}  // namespace

void check(const io::Dataset& dataset, const Options& options) {
  read_side_information(dataset, options);
}

Results run(const io::Dataset& dataset, const Options& options, Executor& executor) {
  const engine::World& world = executor.world();
  SideInformation known;
  world.together([&] { known = read_side_information(dataset, options); });
  const auto staged = executor.stage(dataset, stage::Accept::finite);

  Results results;
  std::optional<CycleStudy> study;
  world.together([&] {
    study.emplace(resolve_input(dataset, options, *staged, std::move(known), results.design), options);
    study->check_size();
  });
  for (const std::string& note : results.design.notes) executor.note(note);

  const auto finished = executor.run({"fitting", "conditions", true}, *study);
  world.together([&] {
    study->collect(*finished, results);
    if (options.corrected.empty()) return;
    for (ConditionResult& condition : results.conditions) {
      if (condition.summary.status == "ok" && !can_correct(condition)) {
        condition.summary.verdict += " Nothing was taken out of these cells for --corrected.";
      }
    }
    if (world.is_reducer()) write_corrected(options.corrected, study->input(), results);
  });
  return results;
}

}  // namespace guidesweep::cycle
