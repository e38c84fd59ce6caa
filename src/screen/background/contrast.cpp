#include "background/contrast.hpp"

#include <algorithm>
#include <cmath>

#include "numerics/products.hpp"
#include "numerics/statistics.hpp"

namespace guidesweep::screen {
namespace {

using Eigen::ArrayXf;
using Eigen::Index;
using numerics::Matrix;

/// Welsch's weights: a gene 2 standard deviations out keeps 60% of its say, and one 6 out has none.
PerGene outlier_weights(const PerGene& squared_z) {
  constexpr float median_of_chi_squared = 0.455F;
  const bool has_small_median = 2 * (squared_z > median_of_chi_squared).count() < squared_z.size();
  const float spread =
      has_small_median
          ? 1
          : std::max(1.0F, numerics::median({squared_z.begin(), squared_z.end()}) / median_of_chi_squared);
  return (squared_z / (-8 * spread)).max(-30).exp();
}

/// How far, from 0 to 1, the columns followed the `trend` that their cells' depth predicts. Small cells
/// follow it, but cells that merely lost reads do not, and the wrong guess would invent an effect. `noise` is
/// the variance of the trend's own estimate.
float share_of_trend(PerGene change, PerGene trend, const PerGene& noise, const PerGene& precision,
                     Index components) {
  constexpr float prior_variance = 1.0F / 12,
                  evident = 4;  // Of a uniform share; two standard errors, squared.
  float share = 0.5F;
  PerGene weights = precision;
  for (int step = 0; step < 3; ++step) {
    // A change that all genes share is the library size's.
    const auto of_genes = weights.tail(weights.size() - components);
    for (PerGene* values : {&change, &trend}) {
      auto genes = values->tail(of_genes.size());
      genes -= (genes * of_genes).sum() / of_genes.sum();
    }
    // A gene is no outlier if another share would explain it.
    weights = precision * outlier_weights((change - share * trend).square() /
                                          (precision.inverse() + prior_variance * trend.square()));
    // Noise in the trend would make the share seem smaller. So only clear trends have a say, and Stein's
    // lemma gives what noise adds to theirs.
    const PerGene faint = evident * noise / (trend.square() + 1e-20F);
    const PerGene say = weights * trend * (1 - faint).max(0);
    const float signal = (say * trend - (faint < 1).select(weights * noise * (1 + faint), 0)).sum();
    const float chance = 3 * std::sqrt((say.square() * noise).sum());
    share = std::clamp((say * change).sum() / (std::max(signal, chance) + 1e-12F), 0.0F, 1.0F);
  }
  return share;
}

}  // namespace

/// Sums over the controls, under the least weights that give them the cells' sums of terms.
struct Comparer::Match {
  PerGene score, information, squares;
  float leverage =
      0;  ///< The sum of the squares of those weights, and the doubt about terms with few controls.
};

Comparer::Comparer(const Background& background, const Scores& scores, std::vector<std::uint32_t> guides,
                   bool among_controls, Drift drift)
    : background_(background),
      scores_(scores),
      among_controls_(among_controls),
      drift_(drift),
      on_batches_(among_controls ? background.on_batches.without(scores.terms) : background.on_batches),
      on_depth_(among_controls ? background.on_depth.without(scores.terms) : background.on_depth),
      guides_(std::move(guides)),
      weights_(ArrayXf::Ones(scores.score.rows())) {
  const auto& levels = scores.terms.levels;
  std::vector<float> own(scores.terms.level_count);
  for (const auto level : levels.reshaped()) ++own[level];
  for (Index cell = 0; cell < levels.rows(); ++cell) {
    for (const auto level : levels.row(cell)) {
      const float controls = static_cast<float>(background.reference.cells_of_level[level]) +
                             TermRegression::prior_cells - (among_controls ? own[level] : 0);
      weights_[cell] = std::min(weights_[cell], controls / (controls + own[level]));
    }
  }
  weights_ /= weights_.mean();
}

Matrix Comparer::profile_of(const ArrayXf& weights) const {
  Matrix profile = Matrix::Zero(scores_.terms.columns(), 1);
  scores_.terms.add_sums(Matrix(weights.matrix()), profile);
  return profile;
}

std::pair<PerGene, PerGene> Comparer::plain_counts(const Matrix& counts, const ArrayXf& weights,
                                                   float followed) const {
  const Index genes = counts.cols() - 1;
  const Matrix profile = profile_of(weights);
  const auto rates = [&](const TermRegression& regression, float least_library) {
    const Matrix coefficients = regression.solve(profile);
    Matrix sums = numerics::product_at_b(coefficients, background_.reference.counts);
    if (among_controls_) sums -= numerics::product_at_b(scores_.terms.times(coefficients), counts);
    return PerGene(sums.leftCols(genes) / std::max(sums(0, genes), least_library));
  };
  const PerGene own = numerics::product_at_b(Matrix(weights.matrix()), counts);
  const PerGene matched =
      (1 - followed) * rates(on_batches_, own[genes] / 100) + followed * rates(on_depth_, own[genes] / 4);
  return {own.head(genes).max(0), (own[genes] * matched).max(0)};
}

Comparer::Match Comparer::match(const TermRegression& regression, const Matrix& profile,
                                bool with_squares) const {
  const Index columns = background_.columns();
  const Matrix coefficients = regression.solve(profile);
  const auto sum = [&](Index part) -> PerGene {
    return numerics::product_at_b(coefficients,
                                  background_.reference.sums.middleCols(part * columns, columns));
  };
  Match matched{sum(0), sum(1), with_squares ? sum(2) : PerGene(), coefficients.cwiseProduct(profile).sum()};
  if (!among_controls_) return matched;
  const Matrix as_controls = scores_.terms.times(coefficients).transpose();
  if (with_squares) {
    const ColumnSums own = sum_columns_in_turn(scores_.score, scores_.information, as_controls, as_controls);
    return {matched.score - own.ar, matched.information - own.aw, matched.squares - own.qrr,
            matched.leverage};
  }
  matched.score -= numerics::product(as_controls, scores_.score).array();
  matched.information -= numerics::product(as_controls, scores_.information).array();
  return matched;
}

Contrast Comparer::contrast(const ArrayXf& weights, const ColumnSums& sums, float lost) const {
  const Reference& reference = background_.reference;
  const Index components = background_.components(), abundant = background_.abundant();
  Contrast out;
  out.weight = weights.sum();
  out.squared_weight = weights.square().sum();
  out.information = sums.aw;
  out.observed = (sums.ar + sums.aw).max(0);
  out.observed.head(components) = (sums.ar + sums.aw).head(components);
  out.own = sums.qw;
  out.clipped = PerGene::Zero(sums.aw.size());
  for (const Excess& excess : scores_.clipped)
    out.clipped[excess.column] += weights[excess.row] * excess.score;

  const Matrix profile = profile_of(weights);
  Match flat = match(on_batches_, profile, true);
  const Match deep = match(on_depth_, profile, false);
  // Some controls weigh less than 0 where the cells lie outside their range. That must not empty a sum.
  flat.information = flat.information.max(reference.information * (out.weight / 100));
  const PerGene flat_rate = flat.score / flat.information;
  const auto score_beyond_flat = [&](const Match& other) -> PerGene {
    return other.score - other.information * flat_rate;
  };
  const PerGene at_depth = deep.information.max(flat.information / 3);
  const PerGene trend = score_beyond_flat(deep) / at_depth;
  const PerGene precision = (sums.aw.square() / (sums.qw * reference.variance_ratio)).head(abundant);
  const auto share_of = [&](const PerGene& direction, const PerGene& rate, const PerGene& noise) {
    return share_of_trend((sums.ar / sums.aw - rate).head(abundant), direction.head(abundant),
                          (noise * reference.variance_ratio).head(abundant) / out.weight, precision,
                          components);
  };
  out.followed = share_of(trend, flat_rate, std::max(deep.leverage - flat.leverage, 0.0F) / at_depth);
  float leverage = std::lerp(flat.leverage, deep.leverage, out.followed);
  PerGene rate = flat_rate + out.followed * trend;
  if (lost > 0) {
    Matrix deeper = Matrix::Zero(profile.rows(), 1);
    // Beyond a standard deviation of depth, the controls say too little of the trend.
    deeper(0, 0) = std::min(lost * scores_.terms.depth_scale, 1.0F) * out.weight;
    const Match gained = match(on_depth_, deeper, false);
    const PerGene further = score_beyond_flat(gained) / flat.information;
    const float share = share_of(further, rate, gained.leverage / flat.information);
    rate += share * further;
    leverage += share * share * gained.leverage;
  }
  out.expected = sums.aw * (1 + rate);
  out.expected.tail(background_.model.genes()) = out.expected.tail(background_.model.genes()).max(0);
  out.shared = sums.aw.square() * (leverage / out.weight) /
               (flat.information + out.followed * (at_depth - flat.information));

  // A gene with next to no counts shows no variance, which is not to say that it has none.
  constexpr float least_ratio = 0.05F;
  const float cells = out.weight * out.weight / out.squared_weight,
              controls = out.weight * out.weight / leverage;
  out.own_ratio = sums.qrr / sums.qw;
  out.control_ratio = (flat.squares / flat.information).max(0);
  out.pooled_ratio =
      ((cells * out.own_ratio + controls * out.control_ratio) / (cells + controls)).max(least_ratio);
  // A component's information does not fall with depth, so shallow cells must show their own spread.
  const PerGene spread =
      (out.own_ratio - (sums.ar / sums.aw).square() * Scores::component_information).head(components);
  out.pooled_ratio.head(components) = out.pooled_ratio.head(components).max(spread);

  const float per_cell = out.weight / out.squared_weight, own_share = among_controls_ ? 0 : per_cell;
  const PerGene squares = reference.sums.row(TermRows::depth_terms).tail(sums.aw.size());
  const PerGene skew = (reference.cubes + own_share * sums.qrrr) / (squares + own_share * sums.qrr + 1e-20F);
  out.third_moment = skew * out.pooled_ratio *
                     (out.own * (weights.cube().sum() / out.squared_weight) - out.shared.square() / sums.aw);

  out.guide_concentration = guide_concentration(guides_, weights) + reference.guide_concentration;
  out.drift = PerGene::Constant(sums.aw.size(), drift_.of_genes * out.guide_concentration);
  // The genes' drift alone moves a component by this much.
  const PerGene passed_on =
      background_.model.loadings.rowwise().squaredNorm() * (drift_.of_genes / Scores::component_information);
  out.drift.head(components) = passed_on.max(drift_.of_components) * out.guide_concentration;
  // No one share suits all genes: their curves bend in different places.
  constexpr float doubt_of_share = 0.2F;
  out.drift += (doubt_of_share * trend).square();
  const auto genes = Eigen::seq(components, abundant - 1);
  out.size = size_factor(out.observed(genes), out.expected(genes), out.variance()(genes)).factor;
  return out;
}

SizeFactor size_factor(const PerGene& observed, const PerGene& expected, const PerGene& variance) {
  constexpr Index fewest_genes = 8;  // Among fewer, the genes that changed need not be a minority.
  constexpr float least = 1e-3F, cost_of_robustness = 1.2F;
  if (observed.size() < fewest_genes) return {};
  const PerGene ratios = (observed + 0.5F) / (expected + 0.5F), precision = expected / variance;
  float factor = numerics::median({ratios.begin(), ratios.end()});
  for (int step = 0; step < 2; ++step) {
    const PerGene weights =
        precision * outlier_weights((observed - factor * expected).square() / (factor * variance));
    factor = ((weights * observed).sum() + least) / ((weights * expected).sum() + least);
  }
  return {std::max(factor, least), cost_of_robustness / ((precision * expected).sum() + 1)};
}

Diffuse diffuse_change(const Contrast& contrast, const PerGene& weights, const PairMoments& pairs) {
  const auto genes = Eigen::lastN(weights.size());
  const PerGene expected = contrast.size * contrast.expected(genes);
  const PerGene own = contrast.own_ratio(genes) * contrast.own(genes);
  const PerGene rest = contrast.size * contrast.size * (contrast.control_ratio * contrast.shared)(genes) +
                       contrast.drift(genes) * expected.square();
  const PerGene scaled =
      weights / (contrast.variance()(genes) * std::max(1.0F, contrast.size * contrast.size));
  const double cells = contrast.weight * contrast.weight / contrast.squared_weight;
  return {.sum = (scaled * ((contrast.observed(genes) - expected).square() - own - rest)).sum(),
          .variance = 2 * pairs.square,
          .third_moment = 8 * pairs.triangle + 4 * pairs.cube / cells,
          .per_drift = contrast.guide_concentration * (scaled * expected.square()).sum()};
}

}  // namespace guidesweep::screen
