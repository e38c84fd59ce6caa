#include "numerics/statistics.hpp"

#include <algorithm>
#include <catch2/catch.hpp>
#include <cmath>

#include "guidesweep/numerics/random.hpp"
#include "numerics/association.hpp"

namespace guidesweep::numerics {
namespace {

Eigen::VectorXd normal_values(Eigen::Index size, Random& random) {
  return Eigen::VectorXd::NullaryExpr(size, [&] { return random.normal(); });
}

Covariates one_stratum(std::size_t size) {
  return {std::vector<std::uint32_t>(size), Eigen::MatrixXd(size, 0)};
}

}  // namespace

TEST_CASE("ranks and the stratified AUC equal brute-force counts, with ties") {
  Random random(GENERATE(range(0, 20)));
  std::vector<Observation> observations(1 + random.below(80));
  std::vector<float> scores;
  for (Observation& o : observations) {
    o = {static_cast<std::uint32_t>(random.below(3)), std::round(2 * static_cast<float>(random.normal())),
         random.below(2) == 1};
    scores.push_back(o.score);
  }
  const auto ranks = descending_ranks(scores);
  double wins = 0, pairs = 0;
  for (std::size_t i = 0; i < scores.size(); ++i) {
    double rank = 0.5;
    for (const Observation& other : observations) {
      const double win = scores[i] == other.score ? 0.5 : static_cast<double>(scores[i] > other.score);
      rank += 1 - win;
      if (!observations[i].positive || other.positive || other.stratum != observations[i].stratum) continue;
      wins += win;
      ++pairs;
    }
    REQUIRE(ranks[i] == rank);
  }
  CHECK(stratified_auc(observations) == Approx(pairs > 0 ? wins / pairs : 0.5));
}

TEST_CASE("q-values step up from the largest p-value and leave out what was not tested") {
  const auto q = q_values(std::vector{0.04, std::nan(""), 0.01, 0.03, 0.5});
  CHECK(q[0] == Approx(0.04 * 4 / 3));
  CHECK(std::isnan(q[1]));
  CHECK(q[2] == Approx(0.04));
  CHECK(q[3] == Approx(0.04 * 4 / 3));
  CHECK(q[4] == Approx(0.5));
}

TEST_CASE("q-values follow their definition among ties and values that differ in their last digits") {
  Random random(5);
  std::vector<double> p(300);
  for (double& value : p) value = std::pow(0.1, random.below(8) * 40.0) * (1 - 1e-9 * random.below(20));
  const auto q = q_values(p);
  for (std::size_t i = 0; i < p.size(); ++i) {
    double least = 1;
    for (const double level : p) {
      const auto found = std::ranges::count_if(p, [&](double other) { return other <= level; });
      if (level >= p[i]) least = std::min(least, level * p.size() / found);
    }
    REQUIRE(q[i] == least);
  }
}

TEST_CASE("the largest values are the first of the descending order, ties included") {
  const std::size_t count = GENERATE(1, 7, 200, 900);
  Random random(count);
  std::vector<float> values(500);
  for (float& value : values) value = static_cast<float>(random.below(40)) - 20;
  auto expected = descending_order(values);
  expected.resize(std::min(count, values.size()));
  std::ranges::sort(expected);
  CHECK(largest_of(values, count) == expected);
}

TEST_CASE("a golden-section search closes in on the maximum at the golden rate") {
  const double peak = GENERATE(-3.0, -2.2, 0.0, 1.7, 5.0);
  std::vector<double> values;
  values.reserve(20);
  for (int step = 0; step < 20; ++step)
    values.push_back(-std::abs(golden_section_point(-3, 5, values) - peak));
  CHECK(-std::ranges::max(values) < 8 * std::pow(0.6181, 19));
}

TEST_CASE("adjustment leaves nothing of the strata or the covariates, and ignores a repeated covariate") {
  Random random(3);
  Covariates covariates = one_stratum(40);
  std::fill(covariates.stratum.begin() + 15, covariates.stratum.end(), 7);
  const Eigen::VectorXd covariate = normal_values(40, random);
  covariates.continuous = covariate.replicate(1, 2);
  const Eigen::VectorXd weights = normal_values(40, random).array().exp(), values = normal_values(40, random);

  const Adjustment adjustment(covariates, weights);
  const Eigen::VectorXd residual = adjustment.residual(values);
  CHECK(residual.head(15).dot(weights.head(15)) == Approx(0).margin(1e-9));
  CHECK(residual.tail(25).dot(weights.tail(25)) == Approx(0).margin(1e-9));
  CHECK(residual.cwiseProduct(weights).dot(covariate) == Approx(0).margin(1e-9));
  CHECK(adjustment.leverage().sum() == Approx(3));

  Matrix column = values.cast<float>();
  adjustment.remove_from(column);
  CHECK((column.cast<double>() - residual).norm() < 1e-4);
}

TEST_CASE("the association test follows the exact tail where the normal one is far too small") {
  // 25 of 500 have the label, 20 have the value, and 7 have both.
  Eigen::VectorXd labels = Eigen::VectorXd::Zero(500), values = labels;
  labels.head(25).setOnes();
  values.segment(18, 20).setOnes();
  const auto log_choose = [](int n, int k) {
    return std::lgamma(n + 1) - std::lgamma(k + 1) - std::lgamma(n - k + 1);
  };
  const auto at_least = [&](int both) {
    double p = 0;
    for (int k = both; k <= 20; ++k)
      p += std::exp(log_choose(25, k) + log_choose(475, 20 - k) - log_choose(500, 20));
    return p;
  };
  const double z = AssociationTest(one_stratum(500), labels).z_score(values);
  CHECK(normal_tail(z) > at_least(8));
  CHECK(normal_tail(z) < 2 * at_least(7));
  CHECK(AssociationTest(one_stratum(500), labels).z_score(-values) == Approx(-z));
}

TEST_CASE("the association test is not fooled by a covariate or by many small strata") {
  constexpr int size = 240, trials = 1500;
  Random random(11);
  Covariates covariates = one_stratum(size);
  covariates.continuous = normal_values(size, random);
  const Eigen::VectorXd stratum_effect = normal_values(size / 8, random);
  Eigen::VectorXd cause = covariates.continuous;
  for (int i = 0; i < size; ++i) cause[i] += stratum_effect[covariates.stratum[i] = i / 8];

  int rejected = 0;
  for (int trial = 0; trial < trials; ++trial) {
    const Eigen::VectorXd labels = (cause + 2 * normal_values(size, random)).array().sign().max(0);
    const Eigen::VectorXd values = 3 * cause + normal_values(size, random).array().exp().matrix();
    rejected += normal_tail(std::abs(AssociationTest(covariates, labels).z_score(values))) < 0.025 ? 1 : 0;
  }
  CHECK(rejected > 0.025 * trials);
  CHECK(rejected < 0.065 * trials);
}

}  // namespace guidesweep::numerics
