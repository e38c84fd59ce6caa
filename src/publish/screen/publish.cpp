#include "publish/publish.hpp"

#include <algorithm>
#include <cmath>

#include "engine/share_out.hpp"
#include "screen/level.hpp"
#include "screen/relations.hpp"
#include "store/contents.hpp"

namespace guidesweep::publish {
namespace {

/// Exit from the cell cycle, and each phase's share.
Table phase_table(const screen::Results& results) {
  using screen::Summary;
  Table table = TableBuilder("", results.summaries)
                    .add("cycle_exit", &Summary::cycle_exit)
                    .add("cycle_exit_p_value", &Summary::cycle_exit_p_value)
                    .done();
  table.join(TableBuilder("", results.verdicts)
                 .add("cycle_exit_q_value", &screen::Verdict::cycle_exit_q_value)
                 .done());
  constexpr std::array names{"g1_share", "s_share", "g2m_share", "g0_share"};
  TableBuilder shares("", results.summaries);
  for (std::size_t k = 0; k < names.size(); ++k) {
    shares.add(names[k], [&](const Summary& one) { return one.phase_shares[k]; })
        .add(std::string("control_") + names[k],
             [&](const Summary& one) { return one.control_phase_shares[k]; });
  }
  return table.join(shares.add("s_start", &Summary::s_start).add("g2m_start", &Summary::g2m_start).done());
}

/// The columns up to `eta` are fixed, in this order, for targets.tsv. A Level fills in the hits and their
/// genes.
Table comparison_table(const screen::Results& results) {
  using screen::Comparison, screen::Summary, screen::Verdict;
  const auto names = [&] { return TableBuilder("comparisons", results.comparisons); };
  const auto summaries = [&] { return TableBuilder("", results.summaries); };
  const auto verdicts = [&] { return TableBuilder("", results.verdicts); };

  Table table = names().add("target", &Comparison::target).add("condition", &Comparison::condition).done();
  table.join(summaries()
                 .add("status", &Summary::status)
                 .add("cells", &Summary::cells)
                 .add("control_cells", &Summary::control_cells)
                 .add("auc", &Summary::auc)
                 .add("accuracy", &Summary::accuracy)
                 .add("p_value", &Summary::p_value)
                 .done());
  table.join(
      verdicts().add("q_value", &Verdict::q_value).add("hit", [](const Verdict&) { return false; }).done());
  table.join(
      summaries().add("perturbed_fraction", &Summary::perturbed_fraction).add("eta", &Summary::eta).done());
  if (results.options.cycle != screen::CycleUse::off) {
    table.join(summaries()
                   .add("cycle_shift", &Summary::cycle_shift)
                   .add("cycle_p_value", &Summary::cycle_p_value)
                   .done());
    table.join(verdicts().add("cycle_q_value", &Verdict::cycle_q_value).done());
  }
  table.join(summaries()
                 .key("significant_genes", 0)
                 .add("target_log2fc", &Summary::target_log2fc)
                 .add("target_p_value", &Summary::target_p_value)
                 .add("precision", &Summary::precision)
                 .add("recall", &Summary::recall)
                 .add("f1", &Summary::f1)
                 .add("control_accuracy", &Summary::control_accuracy)
                 .add("genes_kept", &Summary::genes_kept)
                 .add("rounds", &Summary::rounds)
                 .done());
  table.columns.push_back({"cluster", cluster_numbers(results)});
  if (results.options.cycle != screen::CycleUse::off) table.join(phase_table(results));
  table.join(names()
                 .add("setting", &Comparison::setting)
                 .add("calibration", &Comparison::calibration)
                 .add("effects", &Comparison::effects)
                 .add("background", &Comparison::background)
                 .done());
  return with_if_hit(std::move(table), {"perturbed_fraction", "cluster"});
}

/// One column per option that the sweep varies.
Table setting_table(const std::vector<screen::Setting>& settings) {
  Table table{"settings", {{"setting", row_range(0, settings.size())}}};
  for (std::size_t s = 0; s < settings.size(); ++s) {
    for (const auto& [option, value] : settings[s].varied) {
      if (!table.has(option)) table.columns.push_back({option, Texts(settings.size())});
      std::get<Texts>(std::ranges::find(table.columns, option, &Column::name)->values)[s] = value;
    }
  }
  return table;
}

Table pair_table(const screen::Results& results) {
  using screen::PairEffect;
  std::vector<PairEffect> effects;
  Texts targets, conditions, genes;
  RowList settings;
  for (std::int32_t setting = 0; setting < std::ssize(results.pairs); ++setting) {
    std::ranges::copy(results.pairs[setting], std::back_inserter(effects));
    settings.resize(effects.size(), setting);
    for (const data::ListedPair& pair : results.design.pairs) {
      std::ranges::copy(results.design.condition.levels, std::back_inserter(conditions));
      targets.resize(conditions.size(), pair.target);
      genes.resize(conditions.size(), pair.gene);
    }
  }
  Table table{"pairs",
              {{"setting", settings}, {"target", targets}, {"condition", conditions}, {"gene", genes}}};
  return table.join(TableBuilder("", effects)
                        .add("log2fc", &PairEffect::log2fc)
                        .add("log2fc_se", &PairEffect::log2fc_se)
                        .add("p_value", &PairEffect::p_value)
                        .add("q_value", &PairEffect::q_value)
                        .done());
}

Roles screen_roles(const data::CellDesign& design, const screen::Results& results) {
  std::int64_t analysed = 0;
  std::int64_t skipped = 0;
  for (std::size_t c = 0; c < results.comparisons.size(); ++c) {
    if (results.comparisons[c].setting != 0 || results.comparisons[c].calibration) continue;
    (!std::isnan(results.summaries[c].p_value) ? analysed : skipped) += results.summaries[c].cells;
  }
  if (design.compares_with_others)
    return {{"compared", std::ranges::count(design.dropped.codes, data::Labels::missing)}};
  std::int64_t controls = 0;
  for (std::size_t cell = 0; cell < design.target.codes.size(); ++cell) {
    const bool is_kept = design.dropped.codes[cell] == data::Labels::missing;
    if (is_kept && design.is_control[design.target.codes[cell]]) ++controls;
  }
  return {{"targeted", analysed}, {"control", controls}, {"in skipped comparisons", skipped}};
}

/// Turns a comparison's result into its rows of the long tables.
struct ComparisonRows {
  std::size_t genes;
  bool has_cycle;

  Table cell_table(const std::string& name, std::size_t comparison,
                   const std::vector<screen::CellRow>& rows) const {
    using screen::CellRow;
    TableBuilder table(name, rows);
    table.key("comparison", comparison)
        .add("cell", &CellRow::cell, cell_names)
        .add("score", &CellRow::score)
        .add(
            "call", [](const CellRow& row) { return std::isnan(row.score) ? -1
                                                    : row.perturbed       ? 1
                                                                          : 0; },
            "levels/call")
        .add("guide", &CellRow::guide, "levels/guide");
    if (has_cycle) table.add("angle", &CellRow::angle);
    return table.add("latent_control", &CellRow::latent_control)
        .add("latent_targeted", &CellRow::latent_targeted)
        .add("probability", &CellRow::probability)
        .done();
  }

  std::vector<Table> operator()(std::size_t comparison, screen::ComparisonResult result) const {
    using screen::EtaRow, screen::GeneRow, screen::GuideRow, screen::KnockDownRow, screen::LayerWeight,
        screen::SparseLayer;
    std::vector<Table> tables;
    tables.push_back(TableBuilder("genes", result.genes)
                         .key("comparison", comparison)
                         .add("gene", &GeneRow::gene, gene_names)
                         .add("rank", &GeneRow::rank)
                         .add("mean_rank", &GeneRow::mean_rank)
                         .add("std_rank", &GeneRow::std_rank)
                         .add("weight", &GeneRow::weight)
                         .add("log2fc", &GeneRow::log2fc)
                         .add("q_value", &GeneRow::q_value)
                         .add("p_value", &GeneRow::p_value)
                         .add("log2fc_se", &GeneRow::log2fc_se)
                         .add("responder_log2fc", &GeneRow::responder_log2fc)
                         .add("mean_count", &GeneRow::mean_count)
                         .done());
    tables.push_back(with_if_hit(cell_table("cells", comparison, result.cells), {"call", "probability"}));
    tables.push_back(
        cell_table("controls", comparison, result.controls).without({"call", "guide", "probability"}));
    tables.push_back(with_if_hit(TableBuilder("guides", result.guides)
                                     .key("comparison", comparison)
                                     .add("guide", &GuideRow::guide, "levels/guide")
                                     .add("cells", &GuideRow::cells)
                                     .add("perturbed_fraction", &GuideRow::perturbed_fraction)
                                     .add("p_value", &GuideRow::p_value)
                                     .add("q_value", &GuideRow::q_value)
                                     .add("mean_score", &GuideRow::mean_score)
                                     .add("target_log2fc", &GuideRow::target_log2fc)
                                     .done(),
                                 {"perturbed_fraction"}));
    tables.push_back(TableBuilder("eta_curves", result.eta_curve)
                         .key("comparison", comparison)
                         .add("eta", &EtaRow::eta)
                         .add("accuracy", &EtaRow::accuracy)
                         .add("auc", &EtaRow::auc)
                         .add("genes_kept", &EtaRow::genes_kept)
                         .add("fits", &EtaRow::fits)
                         .done());
    tables.push_back(TableBuilder("knock_down", result.knock_down)
                         .key("comparison", comparison)
                         .add("cell", &KnockDownRow::cell, cell_names)
                         .add("is_control", &KnockDownRow::is_control)
                         .add("guide", &KnockDownRow::guide, "levels/guide")
                         .add("expression", &KnockDownRow::expression)
                         .done());
    const std::vector layers(result.first_layer.inputs > 0 ? 1 : 0, result.first_layer);
    tables.push_back(TableBuilder("layers", layers)
                         .key("comparison", comparison)
                         .add("inputs", &SparseLayer::inputs)
                         .add("units", &SparseLayer::units)
                         .add("inputs_kept", &SparseLayer::inputs_kept)
                         .add("weights_kept", &SparseLayer::weights_kept)
                         .done());
    tables.push_back(TableBuilder("layer_weights", result.first_layer.heaviest)
                         .key("comparison", comparison)
                         .add("input", &LayerWeight::input)
                         .add("gene", &LayerWeight::gene, gene_names)
                         .add("unit", &LayerWeight::unit)
                         .add("weight", &LayerWeight::weight)
                         .done());
    screen::GeneEffects& effects = result.effects;
    tables.push_back({"effects",
                      {{"comparison", row_range(comparison, effects.log2fc.empty() ? 0 : 1)},
                       {"log2fc", std::move(effects.log2fc), "", genes, true},
                       {"log2fc_se", std::move(effects.log2fc_se), "", genes, true},
                       {"control_se", std::move(effects.control_se), "", genes, true},
                       {"responder_log2fc", std::move(effects.responder_log2fc), "", genes, true},
                       {"p_value", std::move(effects.p_value), "", genes, true}}});
    return tables;
  }
};

}  // namespace

void write_results(const engine::World& world, const std::filesystem::path& folder, const RunDescription& run,
                   const io::Dataset& dataset, const screen::Results& results, double fdr) {
  const screen::Options& options = results.options;
  // The published protocol calls cells whatever the evidence.
  const auto calls_need_hit = [](const screen::Setting& s) {
    return s.training.selection == screen::Selection::soft;
  };
  Table methods = TableBuilder("methods", options.settings).add("calls_need_hit", calls_need_hit).done();
  methods.columns.push_back({"text", results.methods});
  Table comparisons = comparison_table(results);
  Level level(fdr, comparisons, methods.get<std::uint8_t>("calls_need_hit"));
  const ComparisonRows rows{std::max<std::size_t>(results.genes.size(), 1),
                            options.cycle != screen::CycleUse::off};

  level.significant_genes =
      engine::share_out(world, comparisons.rows(), [&](std::size_t comparison) -> std::int32_t {
        return std::ranges::count_if(results.read(comparison).genes,
                                     [&](const auto& gene) { return gene.q_value < fdr; });
      });
  level.apply(comparisons);
  const auto whole_tables = [&] {
    std::vector<Table> tables = run_tables(dataset, results.design, screen_roles(results.design, results),
                                           {{"call", Texts{"unperturbed", "perturbed"}}});
    tables.insert(tables.end(), {comparisons, setting_table(options.settings), methods});
    if (!results.pairs.empty()) tables.push_back(pair_table(results));
    tables.push_back(
        TableBuilder("analysed_genes", results.genes).add("gene", std::identity(), gene_names).done());
    std::vector<float> sensitivities;
    for (const auto& row : results.sensitivities)
      sensitivities.insert(sensitivities.end(), row.begin(), row.end());
    tables.push_back({"backgrounds", {{"sensitivity", sensitivities, "", rows.genes}}});
    tables.push_back(
        {"level",
         {{"fdr", std::vector{fdr}},
          {"largest_fdr", std::vector{options.largest_fdr}},
          {"top_genes", row_range(std::min<std::size_t>(options.top_genes, dataset.genes.size()), 1)}}});
    std::ranges::move(relation_tables(results), std::back_inserter(tables));
    return tables;
  };
  const auto read_part = [&](std::size_t part) {
    std::vector<Table> tables = rows(part, results.read(part));
    for (Table& table : tables) level.apply(table);
    return tables;
  };
  write_contents(
      world, folder / results_name,
      {.attributes = run_attributes("screen", run, dataset, results.methods.front() + describe_level(fdr)),
       .options = run.options,
       .whole_tables = whole_tables,
       .long_tables = rows(0, {}),
       .parts = comparisons.rows(),
       .read_part = read_part});
}

}  // namespace guidesweep::publish
