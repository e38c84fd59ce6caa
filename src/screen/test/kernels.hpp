#pragma once

#include "background/kernels.hpp"

// The tests' work on each gene, on the best instruction set of this CPU.
namespace guidesweep::screen {

/// The normal quantiles of the tails of gamma variables with mean 0 and the given moments, by the
/// saddlepoint approximation. The normal tail itself is off by orders of magnitude for sparse genes.
PerGene normal_quantiles(const PerGene& values, const PerGene& variance, const PerGene& third_moment);

/// Per column of the scores, what is expected of a comparison's cells if they did not respond.
struct NonResponders {
  static constexpr float least_rate = 0.1F;

  PerGene rate, matched_rate;  ///< The controls' counts over the model's: of all, and matched to the cells.
  PerGene size;                ///< The cells' size factor.
  PerGene variance_ratio;
  PerGene shared, drift;  ///< The variance of a change that the controls and the guides cause.
  PerGene saturation;     ///< φw, in (0, 1): 0 is a Poisson gene, and 1 a gamma one.
  PerGene is_common;      ///< From 0 to 1: how far the controls get offsets of their own.

  /// The cells' information over the controls'. The odds of a cell that did not respond fall with its
  /// information, so the controls' offsets are scaled to match.
  PerGene depth;
};

/// One fit: sums over its cells, each weighted by its chance of having responded, and its row of Signatures.
struct SignatureFit {
  std::size_t columns;
  std::size_t leading;  ///< The prior is learned from this many columns.
  const float *scores, *informations;
  const float* rate_changes;  ///< Null for none.
  float information;          ///< The same sum of the cells' cell_information.
  float certainty;            ///< The mean chance, under those weights.

  float *estimate, *variance, *shrunk, *slope, *offset, *control_offset, *influence;
};

/// Estimates each column's relative change, and shrinks it by empirical Bayes. The prior is a mixture of no
/// change, small changes and large ones.
void fit_signature(const NonResponders& non_responders, const SignatureFit& fit);

}  // namespace guidesweep::screen
