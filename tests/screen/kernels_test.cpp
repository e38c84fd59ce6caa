#include <catch2/catch.hpp>

#include "numerics/linear_algebra.hpp"
#include "support/instruction_sets.hpp"
#include "test/kernels.hpp"

// Each kernel against its formula in doubles, on lengths that end within a vector.
namespace guidesweep::screen {
namespace {

using numerics::Matrix;

constexpr Eigen::Index kernel_genes = 77;

PerGene log_normal(float spread, std::uint64_t seed) {
  return (spread * numerics::normal_matrix(1, kernel_genes, numerics::Random(seed)).array()).exp();
}

}  // namespace

TEST_CASE("scores, informations and departures are the negative binomial's, and give their counts back") {
  const PerGene rate = log_normal(3, 1), dispersion = 0.2F * log_normal(1, 2),
                effect = log_normal(0.3F, 3).log();
  const PerGene counts = (rate * log_normal(1.5F, 4)).round();
  constexpr float size = 1.5F, clip = 3;
  testing::for_each_instruction_set([&] {
    PerGene scores(kernel_genes), informations = rate.log() - effect, recovered(kernel_genes);
    std::vector<Excess> clipped;
    const std::array effects{effect.data()};
    score_cell({counts.data(), std::log(size), effects, scores.data(), informations.data()}, kernel_genes,
               {dispersion.data(), clip}, &clipped);
    const Marginals marginals{rate.data(), &size, {dispersion.data(), clip}};
    const Matrix departures = relative_departures(counts.matrix(), marginals);
    const ColumnSums sums = sum_marginals(counts.matrix(), marginals);
    for (Eigen::Index gene = 0; gene < kernel_genes; ++gene) {
      const double mean = size * rate[gene], one_count = 1 / (1 + dispersion[gene] * mean),
                   information = mean * one_count;
      const double score =
          std::min((counts[gene] - mean) * one_count, clip * std::sqrt(information) + one_count);
      CHECK(informations[gene] == Approx(information).epsilon(1e-5));
      CHECK(scores[gene] == Approx(score).epsilon(5e-4).margin(1e-4));
      CHECK(departures(0, gene) == Approx(score / information).epsilon(5e-4).margin(1e-4));
      CHECK(sums.qww[gene] == Approx(information * information).epsilon(1e-5));
      CHECK(sums.qrr[gene] == Approx(score * score).epsilon(1e-3).margin(1e-4));
    }
    REQUIRE_FALSE(clipped.empty());
    for (const Excess& excess : clipped) scores[excess.column] += excess.score;
    recover_counts(scores.data(), informations.data(), dispersion.data(), 2,
                   {recovered.data(), kernel_genes});
    CHECK(((recovered - 2 * counts).abs() < 1e-3F * (1 + counts)).all());
  });
}

TEST_CASE("columns are summed under weights that they take in turn") {
  const int turns = GENERATE(1, 2, 4), rows = GENERATE(1, 19);
  const numerics::Random random(rows);
  const Matrix r = numerics::normal_matrix(rows, kernel_genes, random.branch(1));
  const Matrix w = numerics::normal_matrix(rows, kernel_genes, random.branch(2));
  const Matrix a = numerics::normal_matrix(turns, rows, random.branch(3)).cwiseMax(0), q = a.cwiseAbs2();
  testing::for_each_instruction_set([&] {
    const ColumnSums sums = sum_columns_in_turn(r, w, a, q);
    for (Eigen::Index gene = 0; gene < kernel_genes; ++gene) {
      std::array<double, 6> expected{};
      for (int row = 0; row < rows; ++row) {
        const double by_a = a(gene % turns, row), by_q = q(gene % turns, row), score = r(row, gene),
                     information = w(row, gene);
        const std::array terms{by_a * score,         by_a * information,
                               by_q * information,   by_q * information * information,
                               by_q * score * score, by_q * score * score * score};
        std::ranges::transform(expected, terms, expected.begin(), std::plus());
      }
      for (std::size_t i = 0;
           const PerGene* sum : {&sums.ar, &sums.aw, &sums.qw, &sums.qww, &sums.qrr, &sums.qrrr})
        CHECK((*sum)[gene] == Approx(expected[i++]).margin(1e-4));
    }
  });
}

TEST_CASE("a signature's odds are a likelihood ratio, and its influence is the derivative of its shrinkage") {
  const PerGene ones = PerGene::Ones(kernel_genes), informations = 40 * log_normal(1, 5);
  const NonResponders unchanged{ones, ones, ones, ones, 0 * ones, 0 * ones, 0.3F * ones, ones, ones};
  PerGene scores = log_normal(1.5F, 6).log() * informations.sqrt();
  scores[kernel_genes - 1] = 2 * informations[kernel_genes - 1];
  testing::for_each_instruction_set([&] {
    const auto fit = [&](const PerGene& sums) {
      Matrix out(7, kernel_genes);
      fit_signature(unchanged, {kernel_genes, 10, sums.data(), informations.data(), nullptr, 1, 1, &out(0, 0),
                                &out(1, 0), &out(2, 0), &out(3, 0), &out(4, 0), &out(5, 0), &out(6, 0)});
      return out;
    };
    PerGene step = 0.02F * informations.sqrt();
    step.head(10).setZero();  // The prior stays as it is.
    const Matrix out = fit(scores), above = fit(scores + step), below = fit(scores - step);
    for (Eigen::Index gene = 10; gene < kernel_genes; ++gene) {
      CHECK(out(0, gene) == Approx(scores[gene] / informations[gene]));
      CHECK(out(6, gene) == Approx((above(2, gene) - below(2, gene)) / (above(0, gene) - below(0, gene)))
                                .epsilon(0.01)
                                .margin(0.003));
      // A mean of 1, and the dispersion at which φw is 0.3.
      const double dispersion = 0.3 / 0.7, fold = 1 + std::max(out(2, gene), -0.8F), count = 3;
      const double ratio = count * std::log(fold) -
                           (count + 1 / dispersion) * std::log((1 + dispersion * fold) / (1 + dispersion));
      CHECK((count - 1) * 0.7 * out(3, gene) - 0.7 * out(4, gene) == Approx(ratio).margin(1e-4));
    }
  });
}

}  // namespace guidesweep::screen
