#pragma once

#include "background/contrast.hpp"
#include "test/kernels.hpp"

// From a contrast, which is conditional on the components, to each gene's whole effect.
namespace guidesweep::screen {

/// Standard normal if the cells lie where their controls do.
PerGene component_z(const Background& background, const Contrast& contrast);

/// Per gene, the part of the effect that runs along the components, and which the model took for noise.
struct GivenBack {
  PerGene log_fold;
  PerGene variance;

  /// For cells among which responders are this much more common.
  GivenBack enriched(float factor) const { return {factor * log_fold, factor * factor * variance}; }
};

/// A shift along a component may be chance, and is then better left out. `prior_odds` are those that it is
/// real.
GivenBack give_back(const Background& background, const Contrast& contrast, float prior_odds);

/// Where nothing is known to have changed. A shift is then as likely real as not at 3 standard errors.
inline constexpr float sceptical_odds = 0.01F;

/// Where something has changed. The same is then so at 2.
inline constexpr float odds_in_a_hit = 0.1F;

/// Any effect moves the components a little, and a fold change is unbiased only if all of that is given back.
/// This gives what leads to the ratio of Comparer::plain_counts(), which is exact also for large shifts.
GivenBack give_all_back(const Background& background, const Contrast& contrast,
                        const std::pair<PerGene, PerGene>& plain);

/// Each gene's effect, with what the components took given back and the library sizes' error taken out.
class Effects {
 public:
  /// It refers to its arguments.
  Effects(const Background& background, const Contrast& contrast, const GivenBack& given);

  /// Standard normal if the gene did not change.
  PerGene z() const;

  /// The natural log of the ratio of the cells' mean to the controls'.
  PerGene log_fold() const;

  // The two parts of its variance. All comparisons of a condition share the controls' error.
  PerGene own_variance() const;
  PerGene shared_variance() const;

  /// The factor that was taken out of every gene.
  float size() const { return size_; }

  /// What the conditional fold change is multiplied by.
  const PerGene& correction() const { return correction_; }

 private:
  auto genes(const PerGene& columns) const { return columns.tail(correction_.size()); }

  const Background& background_;
  const Contrast& contrast_;
  PerGene correction_, correction_variance_;
  float size_ = 1;
};

}  // namespace guidesweep::screen
