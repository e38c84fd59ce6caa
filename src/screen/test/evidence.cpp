#include "test/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "cohort.hpp"
#include "gene_weights.hpp"
#include "numerics/association.hpp"
#include "numerics/products.hpp"
#include "numerics/statistics.hpp"
#include "test/signatures.hpp"

namespace guidesweep::screen {
namespace {

using Eigen::Index;
using numerics::Matrix;

/// Šidák's correction for a test that is given this share of the error rate.
double at_share(double p_value, double share) {
  return std::max(-std::expm1(std::log1p(-std::min(p_value, 1.0)) / share),
                  std::numeric_limits<double>::min());
}

/// Simes' test of `count` p-values, of which these are the smallest.
double simes(std::vector<double> p_values, std::size_t count) {
  std::ranges::sort(p_values);
  double best = 1;
  for (std::size_t i = 0; i < p_values.size(); ++i)
    best = std::min(best, p_values[i] * static_cast<double>(count) / static_cast<double>(i + 1));
  return best;
}

double simes_of_z(const PerGene& z, const PerGene& weights) {
  constexpr float notable = 2;
  std::vector<double> p_values;
  for (Index i = 0; i < z.size(); ++i) {
    if (std::abs(z[i]) > notable && weights[i] > 0) p_values.push_back(two_sided_p_value(z[i]) / weights[i]);
  }
  return simes(std::move(p_values), z.size());
}

double diffuse_p_value(const ComparisonData& data, const Contrast& contrast) {
  const Diffuse change = diffuse_change(contrast, data.sensitivity, data.background->pairs);
  const double variance = change.variance + std::pow(change.per_drift * data.comparer->drift().doubt, 2);
  if (!(variance > 0)) return 1;
  const auto one = [](double value) { return PerGene::Constant(1, static_cast<float>(value)); };
  const PerGene z = normal_quantiles(one(change.sum), one(variance), one(change.third_moment));
  return change.sum > 0 ? numerics::normal_tail(z[0]) : 1;
}

/// Fits × cells: the scores along each signature, in each cell's own standard deviations.
Matrix standard_scores(const Signatures& signatures, const Matrix& offset, const PerGene& depth,
                       const Scores& cells) {
  const Index fits = offset.rows(), columns = offset.cols();
  // One pass over the informations gives the variances and the offsets' part.
  Matrix factors(2 * fits, columns);
  factors.topRows(fits) = signatures.slope.cwiseProduct(signatures.shrunk);
  factors.bottomRows(fits) = offset - factors.topRows(fits) * (depth.head(columns) / 2).matrix().asDiagonal();
  const Matrix sums = numerics::product_a_bt(factors, cells.information.leftCols(columns));
  return (numerics::product_a_bt(signatures.slope, cells.score.leftCols(columns)) - sums.bottomRows(fits))
             .array() *
         (sums.topRows(fits).array() + 1e-12F).rsqrt();
}

/// Each fold is scored along what the others learned, and may then have more extreme cells than the controls.
double rare_p_value(const ComparisonData& data) {
  constexpr Index folds = 4;
  // In the controls' standard deviations. The upper bound keeps one cell from having all the say.
  constexpr double extreme_from = 2, most_extreme = 3;
  const Index cells = data.scores.score.rows();
  Rows order = first_rows(cells);
  data.random.branch("rare").shuffle(order);
  Matrix members = Matrix::Ones(folds, cells);
  for (Index turn = 0; turn < cells; ++turn) members(turn % folds, order[turn]) = 0;
  const Signatures learned =
      estimate_signatures(data, find_responders(data, members, mixture_turns), data.background->leading);
  const Matrix own =
      standard_scores(learned, learned.offset, PerGene::Ones(learned.offset.cols()), data.scores);
  const Matrix others =
      standard_scores(learned, learned.control_offset, data.non_responders.depth, *data.controls);

  const data::Labels& batch = data.screen.design.batch;
  const Cohort everyone = data.cohort_with(*data.controls);
  std::vector<double> p_values;
  for (Index fold = 0; fold < folds; ++fold) {
    Cohort cohort = everyone;
    cohort.keep_if(
        [&](auto row) { return !cohort.is_targeted(row) || members(fold, cohort.source[row]) == 0; });
    if (cohort.control_count() < data.preparation.min_cells) continue;
    Eigen::ArrayXd scores(cohort.size());
    std::array<std::vector<float>, 2> by_label;
    for (Index row = 0; row < scores.size(); ++row) {
      scores[row] = (cohort.is_targeted(row) ? own : others)(fold, cohort.source[row]);
      by_label[cohort.is_targeted(row) ? 1 : 0].push_back(static_cast<float>(scores[row]));
    }
    // A shift of all the cells is for the other tests, which allow for batches, depth and drift.
    const double centre = numerics::median(by_label[0]);
    scores -= centre + cohort.targeted.array() * std::max(0.0, numerics::median(by_label[1]) - centre);
    const double spread =
        std::sqrt(((1 - cohort.targeted.array()) * scores.square()).sum() / cohort.control_count());
    const Eigen::VectorXd extremes = (scores / (spread + 1e-12) - extreme_from).max(0).min(most_extreme);
    if (extremes.dot(cohort.targeted) < most_extreme) continue;
    const auto confounders = confounders_of(data.screen, cohort.cells, strata_of(cohort, batch),
                                            data.background->condition.removes_cycle);
    p_values.push_back(
        numerics::normal_tail(numerics::AssociationTest(confounders, cohort.targeted).z_score(extremes)));
  }
  return simes(std::move(p_values), folds);
}

}  // namespace

double two_sided_p_value(double z) {
  return std::max(2 * numerics::normal_tail(std::abs(z)), std::numeric_limits<double>::min());
}

double join_tests(double first, double share_of_first, double second) {
  const double of_second = at_share(second, 1 - share_of_first);
  return first >= of_second ? of_second : std::min(at_share(first, share_of_first), of_second);
}

std::vector<double> responder_p_values(const PerGene& z, double p_value) {
  // Where chance gave the comparison its p-value, the "responders" may be a real state of the cells, whose
  // markers are all extreme. Benjamini and Yekutieli's steps are the least floors that allow for that.
  const auto genes = static_cast<double>(z.size());
  const double step = p_value * (std::log(genes) + std::numbers::egamma) / genes;
  const PerGene sizes = z.abs();
  std::vector<double> p_values(sizes.size());
  double floor = 0;
  for (const auto gene : numerics::descending_order({sizes.data(), p_values.size()}))
    p_values[gene] = std::max(two_sided_p_value(sizes[gene]), floor += step);
  return p_values;
}

double test_genes(const PerGene& z, const PerGene& sensitivity) {
  return simes_of_z(z, prior_weights(sensitivity));
}

double test_means(const ComparisonData& data, const Contrast& contrast, const PerGene& gene_z) {
  // Most effects show in single genes, and those along a component show there too.
  constexpr double of_genes = 0.55, of_diffuse = 0.3, of_components = 0.15;
  const PerGene shifts = component_z(*data.background, contrast);
  return std::min({at_share(simes_of_z(gene_z, prior_weights(data.sensitivity)), of_genes),
                   at_share(diffuse_p_value(data, contrast), of_diffuse),
                   at_share(simes_of_z(shifts, PerGene::Ones(shifts.size())), of_components)});
}

double test_cells(const ComparisonData& data, double p_value_of_means) {
  constexpr double of_rare = 0.15;
  constexpr double settled = 1e-8;  // A hit in any screen, so the costliest test is spared.
  const double of_means = at_share(p_value_of_means, 1 - of_rare);
  return of_means < settled ? of_means : join_tests(rare_p_value(data), of_rare, p_value_of_means);
}

}  // namespace guidesweep::screen
