#include "guidesweep/studies/cycle/for_screen.hpp"

#include <fmt/core.h>

#include "guidesweep/studies/cycle/study.hpp"

namespace guidesweep::studies::cycle {

ScreenAngles place_screen_on_cycle(const Sweeper& sweeper, const data::Annotations& names,
                                   const data::CellDesign& design, const data::MatrixSummary& summary,
                                   const staging::CellStore& store, std::uint64_t seed) {
  Options options;
  options.seed = seed;
  options.seeds = 2;
  options.restarts = 1;
  options.fit.gplvm.iterations = 30;
  options.describe_genes = false;

  // A screen's values are never logarithms, so nothing has to be read to tell.
  const Values values = summary.holds_counts ? Values::counts : Values::linear;
  const CycleStudy study({names,
                          design,
                          {store, design, choose_normalisation(store, design, summary, values)},
                          {},
                          rings::find_markers(rings::tirosh_markers(), names.gene_symbols),
                          {},
                          {}},
                         options);

  ScreenAngles placed{std::vector<float>(names.cells.size(), not_available), {}};
  for (const ConditionResult& result : study.findings(*sweeper(study)).conditions) {
    const Summary& found = result.summary;
    const char* outcome = !found.has_cycle ? "not found, so it is neither tested nor removed"
                          : std::isnan(found.s_start)
                              ? "found from the shape of the data, without marker genes"
                              : "found, and oriented by its marker genes";
    placed.notes.push_back(fmt::format("the cell cycle in condition {}: {}", found.condition, outcome));
    if (!found.has_cycle) continue;
    for (const CellRow& row : result.cells) placed.angles[row.cell] = row.angle;
  }
  return placed;
}

}  // namespace guidesweep::studies::cycle
