#include "guidesweep/studies/screen/evidence.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "guidesweep/numerics/association.hpp"
#include "guidesweep/numerics/products.hpp"
#include "guidesweep/numerics/statistics.hpp"
#include "guidesweep/studies/screen/lesson.hpp"

namespace guidesweep::studies::screen {

namespace {

using numerics::AssociationTest;

constexpr std::uint32_t fold_count = 4;

/// The `share` of the targeted `rows` with the highest margins, as a response.
Eigen::VectorXf top_scorers(const Cohort& cohort, const Rows& rows, const Eigen::VectorXf& margin,
                            double share) {
  Eigen::VectorXf response = Eigen::VectorXf::Zero(std::ssize(cohort.cells));
  auto wanted = static_cast<int>(std::ceil(share * cohort.targeted(rows).sum()));
  for (const auto i : numerics::descending_order({margin.data(), rows.size()})) {
    if (cohort.is_targeted(rows[i]) && wanted-- > 0) response[rows[i]] = 1;
  }
  return response;
}

/// Two encoders: one for a small shift of many genes in all cells, one for a large shift in a few cells.
std::array<ssae::Encoder, 2> train_detectors(const numerics::ConstMatrixView& x, const Cohort& cohort,
                                             const Rows& rows, const numerics::Random& random) {
  // The same network in every protocol, so that no setting can be tuned for a p-value.
  const ssae::Options network = default_setting(Protocol::calibrated).training.network;
  // Under the null these keep about a fiftieth and an eighth of the genes. Sparser effects are left to the
  // genes' own tests.
  const float sparse_eta = std::max(10.0F, 0.01F * static_cast<float>(x.cols()));
  const float dense_eta = std::max(20.0F, 0.08F * static_cast<float>(x.cols()));
  // Genes that move in the same few cells reinforce each other when only the best cells are taught.
  constexpr double few = 0.25;
  constexpr int refits = 3;

  const Lesson all(x, rows, cohort.targeted.cast<float>(), Selection::soft);
  const auto layer = ssae::first_descent(all.training_set(), network, random);
  auto sparse = ssae::second_descent(all.training_set(), layer, sparse_eta, network, random);
  for (int refit = 0; refit < refits; ++refit) {
    const Lesson top(x, rows, top_scorers(cohort, rows, margins(ssae::encode(sparse, x, rows)), few),
                     Selection::soft);
    sparse =
        ssae::second_descent(top.training_set(), ssae::first_descent(top.training_set(), network, random),
                             sparse_eta, network, random);
  }
  return {ssae::second_descent(all.training_set(), layer, dense_eta, network, random), std::move(sparse)};
}

/// Each detector's z-score on one random sequence of folds.
Eigen::Array2d test_in_sequence(const numerics::ConstMatrixView& x, const Trends& trends,
                                const Cohort& cohort, const Confounders& confounders,
                                numerics::Random random) {
  const Folds folds(cohort, confounders.all.stratum, cohort.all_rows(), fold_count, random.branch("folds"));
  Eigen::Array2d adjusted = Eigen::Array2d::Zero(), unadjusted = Eigen::Array2d::Zero();
  double variance = 0;
  for (std::uint32_t fold = 1; fold < fold_count; ++fold) {
    const Split split = folds.after_earlier(fold);
    const auto detectors = train_detectors(x, cohort, split.training, random.branch(fold));

    numerics::Matrix inputs = x(split.held_out, Eigen::all);
    const auto judge = [&](const numerics::Covariates& covariates) {
      const AssociationTest test(covariates.subset(split.held_out), cohort.targeted(split.held_out));
      const auto z_of = [&](const ssae::Encoder& encoder) {
        return test.z_score(margins(ssae::encode(encoder, inputs, first_rows(inputs.rows()))).cast<double>());
      };
      return Eigen::Array2d(z_of(detectors[0]), z_of(detectors[1]));
    };
    // A network that saw more cells has more to say.
    const double weight = std::sqrt(fold);
    variance += weight * weight;
    adjusted += weight * judge(confounders.all);
    if (trends.slopes.rows() > 0) {
      numerics::multiply(trends.basis(split.held_out, Eigen::all), trends.slopes, inputs,
                         numerics::Into::add);
    }
    unadjusted += weight * judge(confounders.without_depth);
  }
  return adjusted.min(unadjusted) / std::sqrt(variance);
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

std::vector<double> sequential_z_scores(const numerics::ConstMatrixView& x, const Trends& trends,
                                        const Cohort& cohort, const Confounders& confounders,
                                        numerics::Random random) {
  // The mean over two sequences depends less on the luck of the deal, and varies less under the null.
  const Eigen::Array2d z = (test_in_sequence(x, trends, cohort, confounders, random.branch("first")) +
                            test_in_sequence(x, trends, cohort, confounders, random.branch("second"))) /
                           2;
  return {z.begin(), z.end()};
}

Evidence weigh_evidence(std::span<const double> gene_z, std::span<const double> network_z) {
  std::vector<double> gene_p(gene_z.size());
  std::ranges::transform(gene_z, gene_p.begin(), two_sided_p_value);
  Evidence evidence{.gene_q = numerics::q_values(gene_p)};

  // The smallest q-value is Simes' test of all genes; Šidák's correction pays for taking the best test.
  const auto tests = static_cast<double>(1 + network_z.size());
  const double best =
      std::min(std::ranges::min(evidence.gene_q), numerics::normal_tail(std::ranges::max(network_z)));
  evidence.p_value = std::max(-std::expm1(tests * std::log1p(-best)), std::numeric_limits<double>::min());
  // No gene is more significant than its comparison.
  for (double& q : evidence.gene_q) q = std::max(q, evidence.p_value);
  return evidence;
}

double two_sided_p_value(double z) {
  return 2 * numerics::normal_tail(std::abs(z));
}

}  // namespace guidesweep::studies::screen
