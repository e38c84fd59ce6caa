#include "test/effects.hpp"

#include <algorithm>
#include <cmath>

#include "numerics/products.hpp"

namespace guidesweep::screen {
namespace {

/// Added to both sides of a ratio of counts, it nearly removes the bias of the log (Anscombe, 1956).
constexpr float half_count = 0.5F;

PerGene log_ratio(const PerGene& observed, const PerGene& expected) {
  return ((observed + half_count) / (expected + half_count)).log();
}

std::pair<PerGene, PerGene> unclipped(const Background& background, const Contrast& contrast) {
  const auto genes = background.model.genes();
  return {(contrast.observed + contrast.clipped).tail(genes),
          (contrast.expected + contrast.information * background.reference.clipped).tail(genes)};
}

}  // namespace

PerGene component_z(const Background& background, const Contrast& contrast) {
  const auto count = background.components();
  return normal_quantiles((contrast.observed - contrast.expected).head(count),
                          contrast.variance().head(count), contrast.third_moment.head(count));
}

GivenBack give_back(const Background& background, const Contrast& contrast, float prior_odds) {
  const auto count = background.components();
  const PerGene real =
      (component_z(background, contrast).square() / 2 + std::log(prior_odds)).min(30).logistic();
  const PerGene unit = std::sqrt(Scores::component_information) / contrast.information.head(count);
  const PerGene shift = real * (contrast.observed - contrast.expected).head(count) * unit;
  const PerGene doubt = real * contrast.variance().head(count) * unit.square();
  const auto slopes = background.model.slopes.topRows(count);
  return {numerics::product(shift.matrix(), slopes), numerics::product(doubt.matrix(), slopes.cwiseAbs2())};
}

GivenBack give_all_back(const Background& background, const Contrast& contrast,
                        const std::pair<PerGene, PerGene>& plain) {
  return {std::apply(log_ratio, plain) - std::apply(log_ratio, unclipped(background, contrast)),
          give_back(background, contrast, INFINITY).variance};
}

Effects::Effects(const Background& background, const Contrast& contrast, const GivenBack& given)
    : background_(background), contrast_(contrast), correction_(given.log_fold.min(10).max(-10).exp()) {
  const auto abundant = background.abundant() - background.components();
  const PerGene expected = (genes(contrast.expected) / correction_).head(abundant);
  const SizeFactor size = size_factor(
      genes(contrast.observed).head(abundant), expected,
      genes(contrast.variance()).head(abundant) + given.variance.head(abundant) * expected.square());
  size_ = size.factor;
  correction_ /= size_;
  correction_variance_ = given.variance + size.variance;
}

PerGene Effects::z() const {
  const PerGene scale = correction_.inverse(), expected = genes(contrast_.expected) * scale;
  const auto saturation = genes(background_.reference.saturation);
  const PerGene own = genes(contrast_.own) * scale * (1 + saturation * (scale - 1));
  const PerGene variance = genes(contrast_.pooled_ratio) * (own + genes(contrast_.shared) * scale.square()) +
                           (genes(contrast_.drift) + correction_variance_) * expected.square();
  return normal_quantiles(genes(contrast_.observed) - expected, variance,
                          genes(contrast_.third_moment) * scale);
}

PerGene Effects::log_fold() const {
  const auto [observed, expected] = unclipped(background_, contrast_);
  return log_ratio(observed, expected / correction_);
}

PerGene Effects::own_variance() const {
  const PerGene observed = genes(contrast_.observed + contrast_.clipped) + half_count;
  const PerGene fold = observed / (genes(contrast_.expected.max(contrast_.information / 4)) + half_count);
  const auto saturation = genes(background_.reference.saturation);
  const PerGene own = genes(background_.reference.variance_ratio * (contrast_.own + half_count));
  const float own_guides = 1 - background_.reference.guide_concentration / contrast_.guide_concentration;
  // Where only some cells changed, the mean square of their fold changes exceeds the square of the mean.
  const PerGene ratio = genes(background_.reference.variance_ratio),
                uniform = fold * (1 + saturation * (fold - 1));
  const PerGene excess =
      (genes(contrast_.own_ratio) - ratio * uniform) / (genes(contrast_.information) / contrast_.weight);
  const PerGene spread = (excess - (genes(contrast_.observed / contrast_.information) - 1).square())
                             .max(0)
                             .min((fold - 1).square());
  return own * (uniform + saturation * spread) / observed.square() + correction_variance_ +
         own_guides * genes(contrast_.drift);
}

PerGene Effects::shared_variance() const {
  const float control_guides = background_.reference.guide_concentration / contrast_.guide_concentration;
  return genes(background_.reference.variance_ratio * contrast_.shared /
                   (contrast_.expected + half_count).square() +
               control_guides * contrast_.drift);
}

}  // namespace guidesweep::screen
