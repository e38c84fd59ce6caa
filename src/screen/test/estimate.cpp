#include "test/estimate.hpp"

#include <algorithm>

#include "numerics/linear_algebra.hpp"
#include "test/subsets.hpp"

namespace guidesweep::screen {
namespace {

/// Per gene, the variance of one control's damped count about its rate, over the square of their mean.
PerGene squared_variation(const Reference& reference) {
  const auto totals = reference.counts.row(TermRows::depth_terms).array();
  const PerGene sum = totals.head(totals.size() - 1), rate = sum / totals[totals.size() - 1];
  const PerGene squares = reference.squared_counts -
                          reference.cells * rate * (2 * reference.mean_count - rate * reference.mean_size);
  return reference.cells * squares.max(0) / (sum + 1).square();
}

/// By the spread of the damped `counts` themselves, whose weighted `sums` are given.
PerGene variance_of_log_rate(const numerics::Matrix& counts, const Eigen::ArrayXf& weights,
                             const PerGene& sums) {
  const Eigen::Index genes = sums.size();
  const Eigen::ArrayXf library = counts.col(genes), squared = weights.square();
  const ColumnSums moments = sum_columns(counts, counts, squared * library, squared);
  const PerGene rate = sums / (weights * library).sum();
  return (moments.qrr.head(genes) - rate * (2 * moments.ar.head(genes) - rate * moments.qrr[genes])).max(0) /
         (sums + 1).square();
}

}  // namespace

Effects Estimator::effects(const Eigen::ArrayXf& weights, const Contrast& contrast) const {
  const auto plain = data_.comparer->plain_counts(counts_, weights, contrast.followed);
  return {*data_.background, contrast, give_all_back(*data_.background, contrast, plain)};
}

Estimate Estimator::of(const Rows& rows) const {
  return of(rows, data_.comparer->contrast(weights_of(data_, rows)));
}

Estimate Estimator::of(const Rows& rows, const Contrast& contrast) const {
  const ComparisonData& data = data_;
  const Background& background = *data.background;
  const auto genes = Eigen::lastN(background.model.genes());
  const Eigen::ArrayXf weights = weights_of(data, rows);
  const auto plain = data.comparer->plain_counts(counts_, weights, contrast.followed);
  const Effects all(background, contrast, give_all_back(background, contrast, plain));
  Estimate out{all.log_fold(), all.own_variance(), all.shared_variance(),
               ControlShare(background, data.scores.terms, weights), static_cast<float>(rows.size())};

  // The model's variances miss the genes that a few cells dominate, and a sample may have such cells or lack
  // them.
  const PerGene of_control = squared_variation(background.reference);
  const PerGene by_chance = of_control * (contrast.squared_weight / (contrast.weight * contrast.weight));
  out.own = out.own.max(by_chance / out.log_fold.max(0).exp())
                .max(variance_of_log_rate(counts_, weights, plain.first));
  out.shared = out.shared.max(of_control * (contrast.shared / contrast.information)(genes) / contrast.weight);

  out.variance_along = [&data, weights, own = out.own, shared = out.shared](const Genes& some,
                                                                            const PerGene& by) {
    const auto spread = [&](const numerics::Matrix& values) {
      return numerics::product_a_bt(values, by.matrix()).squaredNorm();
    };
    const numerics::Matrix of_controls =
        influences(*data.background, *data.controls, Eigen::ArrayXf::Ones(data.controls->score.rows()), some);
    const float if_independent =
        (numerics::column_sums_of_squares(of_controls).transpose() * by.square()).sum();
    return Estimate::Variance{
        std::max(spread(influences(*data.background, data.scores, weights, some)),
                 (own(some) * by.square()).sum()),
        std::max(spread(of_controls) / (if_independent + 1e-20F), 1.0F) * (shared(some) * by.square()).sum()};
  };
  return out;
}

}  // namespace guidesweep::screen
