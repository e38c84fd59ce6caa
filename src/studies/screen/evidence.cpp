#include "guidesweep/studies/screen/evidence.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "guidesweep/numerics/association.hpp"
#include "guidesweep/numerics/statistics.hpp"
#include "guidesweep/studies/screen/lesson.hpp"

namespace guidesweep::studies::screen {

double sequential_z_score(const numerics::ConstMatrixView& x, const Cohort& cohort,
                          const numerics::Covariates& covariates, numerics::Random random) {
  constexpr std::uint32_t fold_count = 4;
  // Keeps about an eighth of the genes under the null. Sparser effects are the gene tests' to find.
  const float eta = std::max(5.0F, 0.08F * static_cast<float>(x.cols()));
  // The same network in every protocol, so that no setting can be tuned for a p-value.
  const ssae::Options network = default_setting(Protocol::calibrated).training.network;

  const Folds folds(cohort, covariates.stratum, cohort.all_rows(), fold_count, random.branch("folds"));
  double sum = 0, variance = 0;
  for (std::uint32_t fold = 1; fold < fold_count; ++fold) {
    const Split split = folds.after_earlier(fold);
    const Lesson lesson(x, split.training, cohort.targeted.cast<float>(), Selection::soft);
    const auto layer = ssae::first_descent(lesson.training_set(), network, random.branch(fold));
    const auto encoder =
        ssae::second_descent(lesson.training_set(), layer, eta, network, random.branch(fold));

    const numerics::AssociationTest test(covariates.subset(split.held_out), cohort.targeted(split.held_out));
    // A network that saw more cells has more to say.
    const double weight = std::sqrt(fold);
    sum += weight * test.z_score(margins(ssae::encode(encoder, x, split.held_out)).cast<double>());
    variance += weight * weight;
  }
  return sum / std::sqrt(variance);
}

Evidence weigh_evidence(std::span<const double> gene_z, double network_z) {
  std::vector<double> gene_p(gene_z.size());
  std::ranges::transform(gene_z, gene_p.begin(), two_sided_p_value);
  Evidence evidence{.gene_q = numerics::q_values(gene_p)};

  // The smallest q-value is Simes' test of all genes; Šidák's correction pays for taking the better test.
  const double better = std::min(std::ranges::min(evidence.gene_q), numerics::normal_tail(network_z));
  evidence.p_value = std::max(better * (2 - better), std::numeric_limits<double>::min());
  // No gene is more significant than its comparison.
  for (double& q : evidence.gene_q) q = std::max(q, evidence.p_value);
  return evidence;
}

double two_sided_p_value(double z) {
  return 2 * numerics::normal_tail(std::abs(z));
}

}  // namespace guidesweep::studies::screen
