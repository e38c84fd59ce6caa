#include "guidesweep/studies/screen/evidence.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "guidesweep/numerics/association.hpp"
#include "guidesweep/numerics/statistics.hpp"
#include "guidesweep/studies/screen/lesson.hpp"

namespace guidesweep::studies::screen {

namespace {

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

}  // namespace

std::vector<double> sequential_z_scores(const numerics::ConstMatrixView& x, const Cohort& cohort,
                                        const numerics::Covariates& covariates, numerics::Random random) {
  const Folds folds(cohort, covariates.stratum, cohort.all_rows(), fold_count, random.branch("folds"));
  std::vector<double> z(2);
  double variance = 0;
  for (std::uint32_t fold = 1; fold < fold_count; ++fold) {
    const Split split = folds.after_earlier(fold);
    const auto detectors = train_detectors(x, cohort, split.training, random.branch(fold));
    const numerics::AssociationTest test(covariates.subset(split.held_out), cohort.targeted(split.held_out));
    // A network that saw more cells has more to say.
    const double weight = std::sqrt(fold);
    for (std::size_t i = 0; i < z.size(); ++i) {
      z[i] += weight * test.z_score(margins(ssae::encode(detectors[i], x, split.held_out)).cast<double>());
    }
    variance += weight * weight;
  }
  for (double& sum : z) sum /= std::sqrt(variance);
  return z;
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
