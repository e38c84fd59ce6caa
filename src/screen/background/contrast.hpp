#pragma once

#include <optional>

#include "background/drift.hpp"

namespace guidesweep::screen {

/// Some weighted cells against controls that are weighted to match them in every term. All is per column of
/// the scores, in units of weighted counts, and conditional on the cells' places along the components.
struct Contrast {
  PerGene information;  ///< What the model expects of the cells.
  PerGene observed;     ///< With the clipping.
  PerGene expected;     ///< What the controls make of the model's figure.
  PerGene clipped;      ///< What clipping took from the cells.

  // The variances of `observed` and of `expected`, if a score's variance were its information.
  PerGene own, shared;

  // The scores' variance over their information.
  PerGene own_ratio, control_ratio;
  PerGene pooled_ratio;  ///< Over both groups, as a permutation of the labels would have it.

  PerGene third_moment;  ///< Of observed − expected, if nothing changed.
  PerGene drift;  ///< What the guides' drift, and doubt about the trend, add to the log change's variance.

  float followed = 0;  ///< How much of the controls' trend with depth the cells followed.
  float size = 1;      ///< The factor by which the bulk of the genes changed: an error of the library sizes.
  float weight = 0, squared_weight = 0;  ///< Sums over the cells.
  float guide_concentration = 0;         ///< The cells' plus the controls'.

  /// Of observed − expected, if nothing changed.
  PerGene variance() const { return pooled_ratio * (own + shared) + drift * expected.square(); }
};

/// Sets the cells of `scores` against the controls. It refers to its arguments.
class Comparer {
 public:
  /// `guides` are as number_guides() gives them. Cells that are `among_controls` are taken out of the
  /// controls' sums.
  Comparer(const Background& background, const Scores& scores, std::vector<std::uint32_t> guides,
           bool among_controls, Drift drift);

  /// Mantel and Haenszel's weights: a cell counts for less where its batch has few controls for each cell.
  const Eigen::ArrayXf& weights() const { return weights_; }
  const std::vector<std::uint32_t>& guides() const { return guides_; }
  const Drift& drift() const { return drift_; }

  ColumnSums sums(const Eigen::ArrayXf& weights) const {
    return sum_columns(scores_.score, scores_.information, weights, weights.square());
  }

  /// From those sums. The cells may also be larger than their depth says, by up to `lost` on the log scale.
  Contrast contrast(const Eigen::ArrayXf& weights, const ColumnSums& sums, float lost = 0) const;
  Contrast contrast(const Eigen::ArrayXf& weights) const { return contrast(weights, sums(weights)); }

  /// The weighted cells' sums of `counts`, their damped_counts(), and what the matched controls' rates make
  /// of their libraries. The model has no part in either.
  std::pair<PerGene, PerGene> plain_counts(const numerics::Matrix& counts, const Eigen::ArrayXf& weights,
                                           float followed) const;

 private:
  struct Match;
  numerics::Matrix profile_of(const Eigen::ArrayXf& weights) const;
  Match match(const TermRegression& regression, const numerics::Matrix& profile, bool with_squares) const;

  const Background& background_;
  const Scores& scores_;
  bool among_controls_;
  Drift drift_;
  TermRegression on_batches_, on_depth_;
  std::vector<std::uint32_t> guides_;
  Eigen::ArrayXf weights_;
};

/// The factor between `observed` and `expected` that most genes share, whatever a minority does.
struct SizeFactor {
  float factor = 1;
  float variance = 0;  ///< Of its log.
};

SizeFactor size_factor(const PerGene& observed, const PerGene& expected, const PerGene& variance);

/// The genes' squared z-scores, weighted and summed, less what each cell adds by itself. What is left are
/// products of different cells (Chen and Qin, 2010), whose mean is 0 whatever the cells' variances are.
struct Diffuse {
  double sum = 0;
  double variance = 0, third_moment = 0;  ///< If nothing changed.
  double per_drift = 0;                   ///< How much a unit of Drift::of_genes adds to the sum.
};

/// `weights` is per gene, and at most the sensitivity that `pairs` was measured with.
Diffuse diffuse_change(const Contrast& contrast, const PerGene& weights, const PairMoments& pairs);

}  // namespace guidesweep::screen
