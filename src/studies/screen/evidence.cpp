#include "guidesweep/studies/screen/evidence.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "guidesweep/numerics/association.hpp"
#include "guidesweep/numerics/products.hpp"
#include "guidesweep/numerics/statistics.hpp"
#include "guidesweep/studies/screen/lesson.hpp"
#include "guidesweep/studies/screen/modules.hpp"

namespace guidesweep::studies::screen {
namespace {

using numerics::AssociationTest;
using numerics::Matrix;

/// How well a network tells targeted cells from controls: standard normal, or less, if it cannot.
///
/// The folds of a cross-validation train on each other, so their scores are dependent in a way that has no
/// known tail. Here each fold is judged by a network that saw only the folds before it. Given those, its own
/// labels are still random, so the folds' z-scores are independent, whatever the network has learned.
double sequential_z_score(const Adjusted& data, const numerics::Random& random) {
  constexpr std::uint32_t fold_count = 4;
  // The same network in every protocol, so that no setting can be tuned for a p-value.
  const ssae::Options network = default_setting(Protocol::calibrated).training.network;
  // Under the null this keeps about an eighth of the genes. Sparser effects are the other tests' to find.
  const float eta = std::max(20.0F, 0.08F * static_cast<float>(data.x.cols()));

  const Cohort& cohort = data.cohort;
  const Folds folds(cohort, data.confounders.all.stratum, cohort.all_rows(), fold_count,
                    random.branch("folds"));
  double with_depth = 0, without_depth = 0, variance = 0;
  for (std::uint32_t fold = 1; fold < fold_count; ++fold) {
    const Split split = folds.after_earlier(fold);
    const Lesson lesson(data.x, split.training, cohort.targeted.cast<float>(), Selection::soft);
    const auto layer = ssae::first_descent(lesson.training_set(), network, random.branch(fold));
    ssae::Encoder encoder =
        ssae::second_descent(lesson.training_set(), layer, eta, network, random.branch(fold));

    Matrix inputs = data.x(split.held_out, encoder.genes);
    const Matrix slopes = data.slopes(Eigen::all, encoder.genes);
    encoder.genes = first_rows(encoder.genes.size());
    const auto judge = [&](const numerics::Covariates& covariates) {
      const AssociationTest test(covariates.subset(split.held_out), cohort.targeted(split.held_out));
      return test.z_score(margins(ssae::encode(encoder, inputs, first_rows(inputs.rows()))).cast<double>());
    };
    // A network that saw more cells has more to say.
    const double weight = std::sqrt(fold);
    variance += weight * weight;
    with_depth += weight * judge(data.confounders.all);
    numerics::multiply(data.basis(split.held_out, Eigen::all), slopes, inputs, numerics::Into::add);
    without_depth += weight * judge(data.confounders.without_depth);
  }
  return std::min(with_depth, without_depth) / std::sqrt(variance);
}

/// Every gene, up or down, seeds a module without a look at the labels, so all cells can test it and
/// Bonferroni's correction pays for the choice. Only the likeliest seeds are worth growing.
double module_p_value(const Adjusted& data, std::span<const double> gene_z) {
  constexpr std::size_t grown = 16;
  const auto seeds = numerics::by_magnitude(gene_z);
  Matrix weights = Matrix::Zero(static_cast<Eigen::Index>(std::min(grown, seeds.size())), data.x.cols());
  for (Eigen::Index i = 0; i < weights.rows(); ++i) weights(i, seeds[i]) = gene_z[seeds[i]] < 0 ? -1 : 1;
  grow_modules(data.x, weights);

  Matrix scores(data.x.rows(), weights.rows()), slopes(data.slopes.rows(), weights.rows());
  numerics::multiply_a_bt(data.x, weights, scores);
  numerics::multiply_a_bt(data.slopes, weights, slopes);
  numerics::multiply(data.basis, slopes, scores, numerics::Into::add);
  const double z = std::ranges::max(gene_z_scores(scores, data.cohort, data.confounders));
  return 2 * static_cast<double>(seeds.size()) * numerics::normal_tail(z);
}

}  // namespace

std::vector<double> gene_z_scores(const numerics::ConstMatrixView& residuals, const Cohort& cohort,
                                  const Confounders& confounders) {
  std::vector<double> z = AssociationTest(confounders.all, cohort.targeted).z_scores(residuals);
  const AssociationTest without_depth(confounders.without_depth, cohort.targeted);
  for (Eigen::Index gene = 0; gene < residuals.cols(); ++gene) {
    if (std::abs(z[gene]) < AssociationTest::notable_z) continue;
    const double other = without_depth.z_score(residuals.col(gene).cast<double>());
    z[gene] = std::clamp(other, std::min(0.0, z[gene]), std::max(0.0, z[gene]));
  }
  return z;
}

Evidence weigh_evidence(const Adjusted& data, std::span<const double> gene_z,
                        const numerics::Random& random) {
  std::vector<double> gene_p(gene_z.size());
  std::ranges::transform(gene_z, gene_p.begin(), two_sided_p_value);
  Evidence evidence{.gene_q = numerics::q_values(gene_p)};

  // The mean over two sequences depends less on the luck of the deal, and varies less under the null.
  const double network_z =
      (sequential_z_score(data, random.branch("first")) + sequential_z_score(data, random.branch("second"))) /
      2;
  // The smallest q-value is Simes' test of all genes. Šidák's correction pays for taking the best test.
  const std::array tests{std::ranges::min(evidence.gene_q), numerics::normal_tail(network_z),
                         module_p_value(data, gene_z)};
  const double p_value = -std::expm1(tests.size() * std::log1p(-std::ranges::min(tests)));
  evidence.p_value = std::max(p_value, std::numeric_limits<double>::min());
  // No gene is more significant than its comparison.
  for (double& q : evidence.gene_q) q = std::max(q, evidence.p_value);
  return evidence;
}

double two_sided_p_value(double z) {
  return 2 * numerics::normal_tail(std::abs(z));
}

}  // namespace guidesweep::studies::screen
