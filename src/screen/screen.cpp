#include "guidesweep/screen/screen.hpp"

#include <algorithm>

#include "compare/compare.hpp"
#include "cycle/for_screen.hpp"
#include "guidesweep/base/error.hpp"
#include "listed_pairs.hpp"
#include "methods.hpp"
#include "resolve/design_cells.hpp"
#include "resolve/library_sizes.hpp"
#include "stage/stage.hpp"
#include "study.hpp"

namespace guidesweep::screen {
namespace {

void check_setting(const Setting& setting) {
  const EtaChoice& eta = setting.training.eta;
  if (eta.low >= eta.high)
    throw InputError("--eta-min {} must be less than --eta-max {}.", eta.low, eta.high);
  const Preparation& p = setting.preparation;
  const Training& t = setting.training;
  for (const auto& [name, value, least] : {std::tuple("min-cells", p.min_cells, 8U),
                                           {"folds", t.folds, 2U},
                                           {"seeds", t.seeds, 1U},
                                           {"rounds", t.rounds, 1U},
                                           {"hidden", t.network.hidden, 1U}}) {
    if (value < least) throw InputError("--{} {} must be at least {}.", name, value, least);
  }
  for (const auto& [name, limit] :
       {std::pair("max-cells", p.max_cells), std::pair("max-controls", p.max_controls)}) {
    if (limit > 0 && limit < p.min_cells) {
      throw InputError("--{} {} would skip every comparison. Raise it, or lower --min-cells {}.", name, limit,
                       p.min_cells);
    }
  }
}

void check_own_genes(const data::CellDesign& design, const Options& options) {
  const auto excludes = [](const Setting& setting) { return setting.preparation.exclude_target_gene; };
  if (std::ranges::any_of(options.settings, excludes) &&
      std::ranges::all_of(design.own_genes, &Genes::empty)) {
    throw InputError(
        "--exclude-target-gene: no target has its own gene in the matrix. Name each one in a column 'gene' "
        "of --guide-table.");
  }
}

}  // namespace

void check(const io::Dataset& dataset, const Options& options) {
  if (options.settings.empty()) throw InputError("a screen needs at least one setting.");
  std::ranges::for_each(options.settings, check_setting);
  // Where the targets come from guide counts, a mistyped one shows only once the matrix is read.
  const std::vector<std::string> targets = resolve::check_design(dataset, options.design);
  if (!targets.empty() && options.by == By::target) check_targets(targets, options);
}

Results run(const io::Dataset& dataset, const Options& options, Executor& executor) {
  const engine::World& world = executor.world();
  std::vector<resolve::GeneSet> gene_sets;
  world.together([&] {
    check(dataset, options);
    gene_sets = resolve::find_gene_sets(dataset, options.gene_sets);
  });
  const bool has_counts = dataset.values == io::Values::counts;
  auto staged = executor.stage(dataset, stage::Accept::non_negative);
  if (has_counts) staged = stage::as_counts(world, dataset, staged);

  Results results;
  results.options = options;
  data::CellDesign& design = results.design;
  ComparisonPlan plan;
  world.together([&] {
    std::vector<std::string> notes;
    results.options.design.library_size_column =
        resolve::find_size_column(dataset, options.design, staged->summary, notes);
    design = resolve::design_cells(dataset, results.options.design, staged->summary);
    if (!gene_sets.empty())
      notes.push_back(
          fmt::format("{} gene sets have three genes of the input, and can be tested.", gene_sets.size()));
    design.notes.insert(design.notes.end(), notes.begin(), notes.end());
    check_own_genes(design, options);
    // In the SSAE authors' files, each file is one target in a condition of its own.
    plan = plan_comparisons(design, options, has_counts);
    reference_condition(design.condition.levels, options);
  });
  if (!staged->note.empty()) design.notes.push_back(staged->note);
  for (const std::string& note : design.notes) executor.note(note);

  std::vector<cycle::CellRow> on_cycle;
  if (options.cycle != CycleUse::off)
    on_cycle = cycle::place_screen_on_cycle(executor, dataset, *staged, options.seed, design);
  const Screen screen{*staged->cells, design, on_cycle};

  const Backgrounds backgrounds(executor, screen, plan, options);
  const ScreenStudy study(screen, plan, backgrounds, options);
  const ReadResult read =
      study.collect(world, executor.run({"fitting", "comparisons", true}, study), results);
  collect_pairs(world, plan, results);
  results.relations = compare(executor, {screen, plan, backgrounds, results, read}, gene_sets);
  for (std::size_t setting = 0; setting < options.settings.size(); ++setting)
    results.methods.push_back(describe_methods(results, setting));
  return results;
}

}  // namespace guidesweep::screen
