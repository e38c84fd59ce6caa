#include "test/test.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "cohort.hpp"
#include "listed_pairs.hpp"
#include "numerics/narrow.hpp"
#include "test/evidence.hpp"
#include "test/guides.hpp"
#include "test/signatures.hpp"
#include "test/subsets.hpp"

namespace guidesweep::screen {
namespace {

using Eigen::ArrayXf;
using Eigen::Index;
using numerics::Matrix;

std::vector<float> in_log2(const PerGene& natural) {
  const PerGene values = natural / std::numbers::ln2_v<float>;
  return numerics::rounded_to_narrow(std::vector<float>(values.begin(), values.end()));
}

/// For cells that may show no effect.
Effects sceptical_effects(const ComparisonData& data, const Contrast& contrast) {
  return {*data.background, contrast, give_back(*data.background, contrast, sceptical_odds)};
}

/// The genes are dealt into this many blocks.
constexpr Index blocks = 4;

/// Per block, the sums under its row of `weights`. They hold for its own genes, and for the columns that
/// fix a contrast's size and trend. That takes little more than one pass over the cells.
std::vector<ColumnSums> sum_by_block(const Background& background, const Matrix& scores,
                                     const Matrix& informations, const Matrix& weights) {
  Matrix in_turn(blocks, weights.cols());
  for (Index block = 0; block < blocks; ++block)
    in_turn.row((block + background.components()) % blocks) = weights.row(block);
  std::vector sums(blocks, sum_columns_in_turn(scores, informations, in_turn, in_turn.cwiseAbs2()));
  const Index abundant = background.abundant();
  for (Index block = 0; block < blocks; ++block) {
    const ArrayXf own = weights.row(block);
    const ColumnSums first =
        sum_columns(scores.leftCols(abundant), informations.leftCols(abundant), own, own.square());
    for (const auto sum :
         {&ColumnSums::ar, &ColumnSums::aw, &ColumnSums::qw, &ColumnSums::qrr, &ColumnSums::qrrr})
      (sums[block].*sum).head(abundant) = first.*sum;
  }
  return sums;
}

/// Choosing cells by some genes also chooses the genes that vary with those. The sampled controls show how
/// much, under these weights, when they are chosen by the same `odds`. `share` is the cells' mean chance.
ArrayXf weights_by_choosing(const ComparisonData& data, const ArrayXf& odds, float share) {
  constexpr float negligible = 0.02F;
  ArrayXf chances = (odds + std::log(share / (1 - share))).min(30).logistic();
  chances -= chances.mean();
  // The cells that did not respond, as weighted.
  const float others = static_cast<float>(data.scores.cells.size()) * (1 - share) / share;
  const float depth = data.non_responders.depth[data.background->leading - 1];
  return (chances.abs() > negligible).select(chances, 0) * (depth * others / static_cast<float>(odds.size()));
}

/// Weighs each cell by its chance of having responded. The genes are dealt into blocks, and each is tested
/// with the chances that the other blocks give, so that no gene chooses its own cells.
PerGene z_in_responders(const ComparisonData& data, const Signatures& signatures, const Matrix& responded) {
  constexpr float negligible = 0.01F;  // Such cells are not worth reading.
  const Background& background = *data.background;
  Signatures others = signatures;
  for (Matrix* values : {&others.slope, &others.offset, &others.control_offset, &others.influence}) {
    *values = values->replicate(blocks, 1).eval();
    for (Index gene = 0; gene < background.model.genes(); ++gene)
      (*values)(gene % blocks, background.components() + gene) = 0;
  }
  const GivenBack of_all = give_back(background, data.contrast, odds_in_a_hit);
  const Matrix chances = weigh_cells(data, others, responded.replicate(blocks, 1));
  const Index leading = background.leading;
  const Matrix of_controls =
      log_odds(others.slope.leftCols(leading), others.control_offset.leftCols(leading), *data.controls);
  Matrix weights = chances, choosing = of_controls;
  for (Index block = 0; block < blocks; ++block) {
    const ArrayXf own = chances.row(block);
    weights.row(block) = (own > negligible * own.maxCoeff()).select(own * data.comparer->weights(), 0);
    weights.row(block) /= weights.row(block).mean();
    choosing.row(block) = weights_by_choosing(data, of_controls.row(block), own.mean());
  }
  const auto sums = sum_by_block(background, data.scores.score, data.scores.information, weights);
  const auto chosen = sum_by_block(background, data.controls->score, data.controls->score, choosing);

  PerGene z(background.model.genes());
  for (Index block = 0; block < std::min(blocks, z.size()); ++block) {
    const ArrayXf own = chances.row(block);
    Contrast contrast = data.comparer->contrast(weights.row(block), sums[block]);
    contrast.expected = (contrast.expected + chosen[block].ar).max(contrast.expected / 4);
    contrast.drift += chosen[block].qrr / (contrast.expected.square() + 1);
    // The shift along the components is that of all cells: chosen cells would show one by being chosen.
    const GivenBack given = of_all.enriched(own.square().mean() / (own.mean() * own.mean()));
    const auto genes = Eigen::seq(block, z.size() - 1, blocks);
    z(genes) = Effects(background, contrast, given).z()(genes);
  }
  return z;
}

/// Large cells that lost reads have an ordinary depth, and yet the profile of large cells. So a small p-value
/// must also stand if the cells lost reads.
double test_all_means(const ComparisonData& data, const PerGene& z) {
  constexpr float lost = 0.5F;  // On the log scale: 40% of the reads.
  constexpr double worth_checking = 0.2;
  const double p_value = test_means(data, data.contrast, z);
  if (p_value > worth_checking) return p_value;
  const Contrast contrast = data.comparer->contrast(data.comparer->weights(), data.sums, lost);
  return std::max(p_value, test_means(data, contrast, sceptical_effects(data, contrast).z()));
}

std::vector<KnockDownRow> sample_knock_down(const ComparisonData& data) {
  constexpr std::size_t most_targeted = 120, most_each = 60;
  const Cohort cohort = data.cohort_with(*data.controls);
  std::map<std::pair<bool, std::int32_t>, Cells> groups;  // By whether they are controls, and by guide.
  for (const auto row : cohort.all_rows()) {
    const bool is_control = !cohort.is_targeted(row);
    const std::int32_t guide = is_control ? data::Labels::missing : data.guides[cohort.source[row]];
    groups[{is_control, guide}].push_back(cohort.cells[row]);
  }
  std::vector<KnockDownRow> rows;
  for (const auto& [group, own] : groups) {
    const std::size_t most = group.first ? most_each : std::min(most_each, most_targeted / groups.size() + 1);
    std::ranges::transform(sample_of(own, most, data.random.branch("knock-down")), std::back_inserter(rows),
                           [&kind = group](std::uint32_t cell) {
                             return KnockDownRow{cell, kind.first, kind.second};
                           });
  }

  Cells cells(rows.size());
  std::ranges::transform(rows, cells.begin(), &KnockDownRow::cell);
  Matrix counts(std::ssize(cells), 1);
  gather_counts(data.screen.counts, cells, Genes{data.background->condition.genes[data.own_genes.front()]},
                counts);
  for (Index i = 0; i < counts.rows(); ++i)
    rows[i].expression = 1e4F * counts(i, 0) / data.screen.design.library_size[cells[i]];
  return rows;
}

}  // namespace

ComparisonResult test_comparison(const ComparisonData& data, CycleUse cycle) {
  constexpr double responders_below = 0.05;  // Without evidence of an effect, the chances would be noise.
  // Chance can give a target a few extra cells of a rare type, whose markers would then all seem changed.
  constexpr double chosen_cells_below = 0.005;
  const Background& background = *data.background;
  ComparisonResult result;
  Summary& summary = result.summary = data.summary;
  GeneEffects& genes = result.effects;

  const Effects sceptical(background, data.contrast, data.given_back);
  const PerGene z = sceptical.z();
  summary.p_value = test_within_types(data, test_cells(data, test_all_means(data, z)));
  const bool has_effect = summary.p_value < responders_below;
  const auto estimator = has_effect ? std::make_unique<const Estimator>(data) : nullptr;
  const Effects effects =
      has_effect ? estimator->effects(data.comparer->weights(), data.contrast) : sceptical;
  genes.log2fc = in_log2(effects.log_fold());
  const PerGene shared = effects.shared_variance();
  genes.log2fc_se = in_log2((effects.own_variance() + shared).sqrt());
  genes.control_se = in_log2(shared.sqrt());
  if (!data.own_genes.empty()) {
    summary.target_log2fc = genes.log2fc[data.own_genes.front()];
    summary.target_p_value = two_sided_p_value(z[data.own_genes.front()]);
    if (!data.group.calibration) result.knock_down = sample_knock_down(data);
  }
  result.pairs = effects_on_listed_genes(data, genes, z);
  result.guides = test_guides(data, summary, estimator.get());
  if (cycle != CycleUse::off) measure_cycle_effects(data, summary);

  std::ranges::transform(z, std::back_inserter(genes.p_value), two_sided_p_value);
  genes.responder_log2fc.assign(z.size(), not_available);
  std::vector<double> in_responders;
  if (has_effect) {
    const Matrix responded = find_responders(data, Matrix::Ones(1, data.scores.score.rows()), mixture_turns);
    const Signatures signatures = estimate_signatures(data, responded, background.columns());
    if (summary.p_value < chosen_cells_below)
      in_responders = responder_p_values(z_in_responders(data, signatures, responded), summary.p_value);
    const ArrayXf weights =
        weigh_cells(data, signatures, responded).reshaped().array() * data.comparer->weights();
    const Contrast contrast = data.comparer->contrast(weights);
    genes.responder_log2fc = in_log2(estimator->effects(weights, contrast).log_fold());
  }
  // Where a gene alone changed, no other can tell the responders. All cells are then the stronger test, and
  // by many orders of magnitude.
  constexpr double of_all = 0.1;
  for (std::size_t gene = 0; gene < in_responders.size(); ++gene)
    genes.p_value[gene] = join_tests(genes.p_value[gene], of_all, in_responders[gene]);
  for (const auto gene : data.excluded) genes.p_value[gene] = not_available;
  genes.p_value = numerics::rounded_to_narrow(genes.p_value);
  genes.q_value =
      gene_q_values(genes.p_value, {background.sensitivity.data(), genes.p_value.size()}, summary.p_value);
  return result;
}

}  // namespace guidesweep::screen
