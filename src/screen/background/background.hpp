#pragma once

#include <memory>

#include "background/model.hpp"

namespace guidesweep::screen {

/// Sums over all of a condition's controls, made once. Any weighted mean of the controls that is linear in
/// the terms follows from them, so no comparison reads the controls again.
struct Reference {
  /// Terms × the scores, then the informations, then the squared scores: Xᵀ times each.
  numerics::Matrix sums;
  numerics::Matrix counts;  ///< Xᵀ times their damped_counts().

  // Per column of the scores.
  PerGene rate;            ///< Counts over expected counts.
  PerGene information;     ///< Of a typical control.
  PerGene variance_ratio;  ///< The scores' variance over their information.
  PerGene saturation;      ///< The share of that variance that more depth would not lessen.
  PerGene cubes;           ///< The sum of the cubed scores.
  PerGene clipped;         ///< What clipping took, per unit of information.

  PerGene mean_count;      ///< Per gene, as is the next.
  PerGene squared_counts;  ///< The sum of the squares of their damped_counts().

  float cells = 0;
  float mean_size = 0;  ///< Of the libraries, in the units of TermRows::log_size.
  float mean_library = 0;
  float guide_concentration = 0;  ///< The sum of the squares of the guides' shares of the cells.
  std::vector<std::uint32_t> cells_of_level;

  void serialize(auto& archive) {
    archive(sums, counts, rate, information, variance_ratio, saturation, cubes, clipped, mean_count,
            squared_counts, cells, mean_size, mean_library, guide_concentration, cells_of_level);
  }
};

/// Moments of the product k of two controls' standardised scores, summed over genes by their sensitivity.
/// They hold all that the test for a diffuse change needs to know of the genes' correlations.
struct PairMoments {
  double square = 0, cube = 0;
  double triangle = 0;  ///< The mean of k(a, b) k(b, c) k(c, a).

  void serialize(auto& archive) { archive(square, cube, triangle); }
};

/// How far one control guide lies from the others, in its genes and along the components.
struct GuideDrift {
  std::int32_t guide = 0;
  std::array<double, 2> variance{};   ///< Of its log changes, beyond what sampling explains.
  std::array<double, 2> precision{};  ///< Of that estimate, if guides do not drift.

  void serialize(auto& archive) { archive(guide, variance, precision); }
};

/// All that is learned about a condition before any comparison.
struct BackgroundFit {
  Model model;
  Reference reference;
  PairMoments pairs;
  std::vector<GuideDrift> drifts;

  void serialize(auto& archive) { archive(model, reference, pairs, drifts); }
};

/// Where a background's cells come from. It refers to its arguments.
struct Condition {
  const Screen& screen;
  const Genes& genes;  ///< The input's genes that are analysed, best expressed first.
  const Cells& everyone;
  const Cells& controls;
  bool removes_cycle = false;
  numerics::Random random;
};

/// What the comparisons of a condition share.
struct Background : BackgroundFit {
  /// The controls that stand for all where single cells are needed. They fix a score's spread to within 4%.
  static constexpr std::size_t sampled_controls = 400;

  Background(const Condition& source, BackgroundFit fit);

  Condition condition;
  Terms terms;
  TermRegression on_batches;  ///< Over the controls, on every term but depth.
  TermRegression on_depth;    ///< The same, on every term.

  /// Per gene, 0 to 1: how much of a change in it one cell can show. Tests weigh the genes by it.
  PerGene sensitivity;

  /// The columns up to here hold most of the information, and suffice to find the cells that responded.
  Eigen::Index leading = 0;

  /// The columns up to here fix what all genes share, such as a size factor, to well within any gene's error.
  Eigen::Index abundant() const { return std::min(leading, components() + 1024); }

  Eigen::Index components() const { return model.components(); }
  Eigen::Index columns() const { return model.components() + model.genes(); }

  /// The genes at the places `hidden` count as a control's in the components.
  Scores score(const Cells& cells, const Genes& hidden = {},
               const Eigen::ArrayXf& library_factors = {}) const;
  Scores score_sampled_controls() const;
};

/// The cells' guides, numbered from 0. Cells with no known guide share one.
std::vector<std::uint32_t> number_guides(std::span<const std::int32_t> guides);

/// The sum of the squares of the guides' shares of `weights`.
float guide_concentration(std::span<const std::uint32_t> guides, const Eigen::ArrayXf& weights);

}  // namespace guidesweep::screen
