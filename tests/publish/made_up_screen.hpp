#pragma once

#include <fmt/core.h>

#include <cmath>

#include "guidesweep/numerics/random.hpp"
#include "numerics/narrow.hpp"
#include "publish/publish.hpp"

namespace guidesweep::testing {

struct ScreenShape {
  std::uint32_t targets = 6;
  std::uint32_t conditions = 2;
  std::uint32_t settings = 1;
  std::uint32_t fakes = 4;
  std::uint32_t genes = 50;
  std::uint32_t listed_genes = 25;
  std::uint32_t cells = 30;  ///< Per comparison.
  std::uint32_t controls = 40;
  bool has_cycle = false;
  std::uint32_t layer_weights = 96;
};

/// The findings of a screen that was never run, to publish at any size. Every third target is a hit, the last
/// is skipped, and the input ends with three dropped cells.
class MadeUpScreen {
 public:
  publish::RunDescription run{"guidesweep screen in.h5ad", {{"fdr", "0.05"}, {"by", "target"}}, 0xabc};
  io::Dataset dataset;
  screen::Results findings;
  data::CellDesign& design = findings.design;

  explicit MadeUpScreen(const ScreenShape& shape) : shape_(shape) {
    describe_input();
    findings.options.settings.resize(shape.settings, findings.options.settings.front());
    for (std::uint32_t setting = 0; setting < shape.settings; ++setting) {
      if (shape.settings > 1)
        findings.options.settings[setting].varied = {{"hidden", std::to_string(8 << setting)}};
      findings.methods.push_back(fmt::format("Setting {}.", setting));
      for (std::uint32_t group = 0; group < groups(); ++group) add_comparison(setting, group);
    }
    if (shape.has_cycle) findings.options.cycle = screen::CycleUse::test;
    findings.sensitivities = {std::vector<float>(shape.genes, 0.5F)};
    findings.sensitivities[0][0] = 0.1F;
    findings.read = [this](std::size_t comparison) { return result(comparison); };
  }
  MadeUpScreen(const MadeUpScreen&) = delete;

  /// Relates each tested comparison to the next 20 of its condition, and clusters the hits by tens.
  void relate() {
    numerics::Random random(1);
    const auto draw = [&] { return static_cast<float>(2 * random.uniform() - 1); };
    screen::Relations& found = findings.relations;
    const std::uint32_t tested = real_groups() - shape_.conditions;
    for (std::uint32_t one = 0; one < tested; ++one) {
      for (std::uint32_t step = 1; step <= 20 && one + step * shape_.conditions < tested; ++step)
        found.similarities.push_back({one, one + step * shape_.conditions, draw(), 1e-3, random.uniform()});
      if (findings.verdicts[one].q_value >= 0.05) continue;
      found.map.push_back({one, draw(), draw()});
      if (one % shape_.conditions != 0) continue;
      if (found.clusters.empty() || found.clusters.back().members.size() == 10) found.clusters.emplace_back();
      found.clusters.back().members.push_back(one);
    }
  }

  void publish(const engine::World& world, const std::filesystem::path& folder) const {
    publish::write_results(world, folder, run, dataset, findings, 0.05);
    publish::write_views(world, folder, folder);
  }

 private:
  std::uint32_t real_groups() const { return shape_.targets * shape_.conditions; }
  std::uint32_t groups() const { return real_groups() + shape_.fakes; }
  std::uint32_t first_control() const { return real_groups() * shape_.cells; }

  void describe_input() {
    dataset.name = "in.h5ad";
    for (std::uint32_t gene = 0; gene < shape_.genes; ++gene)
      dataset.genes.push_back(fmt::format("GENE{}", gene));
    dataset.gene_symbols = dataset.genes;
    for (std::uint32_t gene = 0; gene < shape_.genes; ++gene) findings.genes.push_back(gene);
    for (std::uint32_t c = 0; c < shape_.conditions; ++c)
      design.condition.levels.push_back(fmt::format("day{}", c));
    for (std::uint32_t target = 0; target <= shape_.targets; ++target) {
      design.is_control.push_back(target == shape_.targets);
      design.target.levels.push_back(design.is_control.back() ? "control" : fmt::format("T{}", target));
      for (const int guide : {1, 2})
        design.guide.levels.push_back(fmt::format("{}_g{}", design.target.levels.back(), guide));
    }
    design.notes = {"A note."};
    design.batch.levels = {"all"};
    design.dropped.levels = {"no guide", "doublet"};
    for (std::uint32_t cell = 0; cell < first_control() + shape_.controls + 3; ++cell) {
      const std::uint32_t group = cell / shape_.cells;
      dataset.cells.push_back(fmt::format("CELL{:012}-1", cell));
      design.target.codes.push_back(std::min(group / shape_.conditions, shape_.targets));
      design.guide.codes.push_back(2 * design.target.codes.back() + cell % 2);
      design.condition.codes.push_back(group % shape_.conditions);
      design.batch.codes.push_back(0);
      design.library_size.push_back(1000);
      design.dropped.codes.push_back(cell < first_control() + shape_.controls ? data::Labels::missing : 0);
    }
    design.dropped.codes.back() = 1;
  }

  void add_comparison(std::uint32_t setting, std::uint32_t group) {
    const bool is_fake = group >= real_groups();
    const std::uint32_t target = group / shape_.conditions;
    findings.comparisons.push_back({is_fake ? fmt::format("fake{}", group) : design.target.levels[target],
                                    design.condition.levels[group % shape_.conditions], setting, is_fake,
                                    group});
    auto& summary = findings.summaries.emplace_back();
    auto& verdict = findings.verdicts.emplace_back();
    summary.cells = shape_.cells;
    summary.control_cells = shape_.controls;
    if (!is_fake && target + 1 == shape_.targets) {
      summary.status = "too_few_cells";
      return;
    }
    numerics::Random random = numerics::Random(setting).branch(group);
    const bool hit = !is_fake && target % 3 == 0;
    summary.p_value = random.uniform() * (hit ? 1e-60 : 1);
    verdict.q_value = hit ? std::sqrt(summary.p_value) : std::max(0.06, std::sqrt(summary.p_value));
    summary.auc = 0.5F + 0.4F * hit + 0.1F * random.uniform();
    summary.accuracy = summary.precision = summary.recall = summary.f1 = summary.auc - 0.05F;
    summary.perturbed_fraction = hit ? random.uniform() : 0;
    summary.eta = 5 + 100 * random.uniform();
    summary.genes_kept = 10 * (setting + 1);
    summary.cycle_shift = random.uniform();
    verdict.cycle_q_value = summary.cycle_p_value = random.uniform();
  }

  screen::ComparisonResult result(std::size_t index) const {
    screen::ComparisonResult result;
    result.summary = findings.summaries[index];
    if (result.summary.status != "ok") return result;
    const auto& comparison = findings.comparisons[index];
    const bool hit = findings.verdicts[index].q_value < 0.05;
    numerics::Random random(index);
    const auto draw = [&] { return static_cast<float>(2 * random.uniform() - 1); };

    screen::GeneEffects effects;
    for (std::uint32_t gene = 0; gene < shape_.genes; ++gene) {
      effects.log2fc.push_back(2 * draw());
      effects.p_value.push_back((hit ? 1e-60 : 0.3) * (2 + draw()));
    }
    effects.log2fc = numerics::rounded_to_narrow(effects.log2fc);
    effects.p_value = numerics::rounded_to_narrow(effects.p_value);
    effects.log2fc_se = effects.control_se = effects.responder_log2fc = effects.log2fc;
    effects.q_value =
        screen::gene_q_values(effects.p_value, findings.sensitivities.front(), result.summary.p_value);
    for (std::uint32_t rank = 1; rank <= shape_.listed_genes; ++rank) {
      const std::uint32_t gene = (index + rank) % shape_.genes;
      result.genes.push_back({.gene = gene,
                              .rank = rank,
                              .mean_rank = rank * (2 + draw()),
                              .std_rank = rank * (1 + draw()),
                              .weight = 1.0F / rank,
                              .log2fc = effects.log2fc[gene],
                              .log2fc_se = 0.2F + draw() / 10,
                              .q_value = effects.q_value[gene]});
    }
    if (comparison.setting == 0 && !comparison.calibration) result.effects = std::move(effects);

    const std::uint32_t first = comparison.calibration ? first_control() : index % groups() * shape_.cells;
    const auto cell_row = [&](std::uint32_t cell, bool perturbed) {
      const float score = draw() + draw() + 3 * perturbed;
      return screen::CellRow{cell,           score,          1.0F * perturbed, draw() - score,
                             draw() + score, 3 + 3 * draw(), perturbed,        design.guide.codes[cell]};
    };
    for (std::uint32_t i = 0; i < shape_.cells; ++i)
      result.cells.push_back(cell_row(first + i, hit && i % 2 == 0));
    for (std::uint32_t i = 0; i < shape_.controls; ++i)
      result.controls.push_back(cell_row(first_control() + i, false));
    for (const std::uint32_t i : {0U, 1U}) {
      result.guides.push_back({static_cast<std::uint32_t>(design.guide.codes[first + i]), shape_.cells / 2,
                               1.0F * (hit && i == 0)});
    }
    for (int step = 1; step <= 12; ++step)
      result.eta_curve.push_back({4.5F * step * step, 0.7F + draw() / 9, 0.8F + draw() / 9, 9, 4});
    for (std::uint32_t i = 0; i < std::min(shape_.cells, 75U); ++i) {
      result.knock_down.push_back(
          {first + i, false, design.guide.codes[first + i], std::max(0.0F, 4 * draw())});
      result.knock_down.push_back({first_control(), true, data::Labels::missing, 5 + 5 * draw()});
    }
    result.first_layer = {33, 8, shape_.layer_weights / 4, shape_.layer_weights, {}};
    for (std::uint32_t i = 0; i < shape_.layer_weights; ++i)
      result.first_layer.heaviest.push_back(
          {i / 4, static_cast<std::int32_t>(result.genes[i / 4 % result.genes.size()].gene), i % 4 * 2,
           draw()});
    return result;
  }

  ScreenShape shape_;
};

}  // namespace guidesweep::testing
