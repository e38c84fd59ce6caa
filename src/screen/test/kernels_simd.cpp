#include <array>

#include "numerics/simd_targets.hpp"
#include "test/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "test/kernels_simd.cpp"
#include <hwy/foreach_target.h>
// Highway's own headers must follow foreach_target.h.
#include <hwy/contrib/math/math-inl.h>

#include "numerics/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace guidesweep::screen::HWY_NAMESPACE {

using namespace numerics::HWY_NAMESPACE;
using std::size_t;

/// Most changes are small, and a series then saves most of the work.
HWY_INLINE Vector log_1p(Vector x) {
  if (!hn::AllTrue(floats, hn::Abs(x) < all(0.125F))) return hn::Log1p(floats, x);
  const Vector square = x * x;
  const Vector high = hn::MulAdd(square, hn::MulAdd(x, all(-1 / 6.0F), all(1 / 5.0F)),
                                 hn::MulAdd(x, all(-1 / 4.0F), all(1 / 3.0F)));
  return x * hn::MulAdd(square, high, hn::MulAdd(x, all(-1 / 2.0F), all(1)));
}

HWY_FLATTEN void gamma_quantiles(const float* values, const float* variances, const float* third_moments,
                                 std::span<float> out) {
  for_each_vector(out.size(), [&](Place at) HWY_ATTR {
    const Vector variance = at(variances), z = at(values) / hn::Sqrt(variance + all(1e-20F));
    // The gamma's short tail ends, which no real one does, so it is followed only half way.
    const Vector reach = hn::Max(
        z * at(third_moments) / hn::MulAdd(all(2) * variance, hn::Sqrt(variance), all(1e-30F)), all(-0.5F));
    // Barndorff-Nielsen's r* is root − log(root / z) / root. Near the mean that needs a series.
    const Vector ratio =
        hn::IfThenElse(hn::Abs(reach) < all(0.02F), hn::MulAdd(reach, all(-1 / 3.0F), all(1)),
                       hn::Sqrt(all(2) * (reach - log_1p(reach))) / hn::Abs(reach));
    const Vector root = hn::MulAdd(hn::Abs(z), ratio, all(1e-10F));
    const Vector size =
        hn::Min(hn::Max(root - log_1p(ratio - all(1)) / root, all(0)), hn::Abs(z) * hn::Max(ratio, all(1)));
    at.store(out.data(), hn::IfThenElse(hn::IsNaN(z), z, hn::CopySign(size, z)));
  });
}

// The prior's variances: of a change of a quarter, which takes many genes to see, and of a doubling or loss.
constexpr float small_change = 0.25F * 0.25F, large_change = 1;
constexpr float least_variance = 1e-12F;

/// What a cell that did not respond has, over what the model expects.
HWY_INLINE Vector baseline_of(Vector matched_rate, Vector rate_change, Vector size) {
  return hn::Max(matched_rate + rate_change, all(NonResponders::least_rate)) * size;
}

/// Leaves the likelihoods of no change and of a small one, over a large one's, in the slopes and offsets.
HWY_FLATTEN void estimate_changes(const NonResponders& non_responders, SignatureFit fit) {
  for_each_vector(fit.columns, [&](Place at) HWY_ATTR {
    const Vector rate_change = fit.rate_changes != nullptr ? at(fit.rate_changes) : all(0);
    const Vector baseline =
        baseline_of(at(non_responders.matched_rate.data()), rate_change, at(non_responders.size.data()));
    // Cells' informations differ by little more than a factor, which saves a product for the squared chances.
    const Vector linear = at(fit.informations), per_baseline = all(1) / baseline;
    const Vector precision = all(1) / hn::MulAdd(all(fit.certainty) * baseline, linear, all(1e-12F));
    const Vector weight = baseline * linear * precision;
    const Vector common = hn::MulAdd(at(non_responders.shared.data()), per_baseline * per_baseline,
                                     at(non_responders.drift.data()));
    at.store(fit.estimate, hn::MulAdd(all(1) - baseline, linear, at(fit.scores)) * precision);
    at.store(fit.variance, hn::MulAdd(common, weight * weight,
                                      at(non_responders.variance_ratio.data()) * per_baseline * precision));
    at.store(fit.influence, weight * all(1 / fit.information));
  });
  for_each_vector(fit.columns, [&](Place at) HWY_ATTR {
    const Vector variance = hn::Max(at(fit.variance), all(least_variance));
    const Vector half_square = all(0.5F) * at(fit.estimate) * at(fit.estimate);
    const Vector widest = variance + all(large_change), of_widest = rough_inverse_root(widest);
    const auto likelihood = [&](float prior_variance) HWY_ATTR {
      const Vector own = rough_inverse_root(variance + all(prior_variance)), ratio = own * of_widest;
      const Vector exponent = half_square * all(prior_variance - large_change) * ratio * ratio;
      return widest * ratio * quick_exp(hn::Max(exponent, all(-60)));
    };
    at.store(fit.slope, likelihood(0));
    at.store(fit.offset, likelihood(small_change));
  });
}

/// The shares of small and of large changes.
HWY_FLATTEN std::array<float, 2> learn_prior(const SignatureFit& fit) {
  // Few steps from a sparse start leave the prior sparse unless the genes insist.
  constexpr int steps = 8;
  constexpr float first_share = 0.02F, prior_genes = 10;
  float small = first_share, large = first_share;
  for (int step = 0; step < steps; ++step) {
    Vector smalls = all(0), larges = all(0);
    for_each_vector(fit.leading, [&](Place at) HWY_ATTR {
      const Vector some = at(fit.offset);
      const Vector scale = rough_inverse(
          hn::MulAdd(all(1 - small - large), at(fit.slope), hn::MulAdd(all(small), some, all(large))));
      smalls += some * scale;
      larges += at.count == vector_width ? scale : hn::IfThenElseZero(hn::FirstN(floats, at.count), scale);
    });
    const float genes = static_cast<float>(fit.leading) + prior_genes;
    small = (small * sum_lanes(smalls) + prior_genes * first_share) / genes;
    large = (large * sum_lanes(larges) + prior_genes * first_share) / genes;
  }
  return {small, large};
}

HWY_FLATTEN void shrink_changes(SignatureFit fit) {
  const std::array shares = learn_prior(fit);
  for_each_vector(fit.columns, [&](Place at) HWY_ATTR {
    const Vector variance = hn::Max(at(fit.variance), all(least_variance)), estimate = at(fit.estimate);
    const Vector some = all(shares[0]) * at(fit.offset);
    const Vector scale =
        all(1) / hn::MulAdd(all(1 - shares[0] - shares[1]), at(fit.slope), some + all(shares[1]));
    const Vector of_small = all(small_change) * rough_inverse(variance + all(small_change));
    const Vector of_large = all(large_change) * rough_inverse(variance + all(large_change));
    const Vector if_small = some * scale * of_small, if_large = all(shares[1]) * scale * of_large;
    const Vector factor = if_small + if_large;
    const Vector doubt =
        hn::Max(hn::MulAdd(if_small, of_small, if_large * of_large) - factor * factor, all(0));
    at.store(fit.shrunk, factor * estimate);
    // The posterior mean's derivative by the estimate.
    at.store(fit.influence,
             at(fit.influence) * hn::MulAdd(doubt * estimate, estimate * rough_inverse(variance), factor));
  });
}

/// Under the model, the log likelihood ratio of a cell that changed is r × slope − w × offset.
HWY_FLATTEN void weigh_changes(const NonResponders& non_responders, SignatureFit fit) {
  constexpr float most_lost = 0.8F;  // So that a few counts do not rule out a response.
  for_each_vector(fit.columns, [&](Place at) HWY_ATTR {
    const Vector rate_change = fit.rate_changes != nullptr ? at(fit.rate_changes) : all(0);
    const Vector baseline =
        baseline_of(at(non_responders.matched_rate.data()), rate_change, at(non_responders.size.data()));
    const Vector saturation = hn::Clamp(at(non_responders.saturation.data()), all(0.01F), all(0.9F));
    const Vector change = hn::Max(at(fit.shrunk), all(-most_lost)), damping = log_1p(saturation * change);
    const Vector per_noise = baseline / at(non_responders.variance_ratio.data());
    const Vector slope = (log_1p(change) - damping) * (per_noise / (all(1) - saturation));
    const Vector offset = damping * (per_noise / saturation) - slope;
    const Vector own = (offset + slope) * baseline - slope;
    const Vector of_controls = hn::MulAdd(at(non_responders.depth.data()), offset, slope) *
                                   baseline_of(at(non_responders.rate.data()), rate_change, all(1)) -
                               slope;
    at.store(fit.slope, slope);
    at.store(fit.offset, own);
    at.store(fit.control_offset, hn::MulAdd(at(non_responders.is_common.data()), of_controls - own, own));
  });
}

void fit_one_signature(const NonResponders& non_responders, SignatureFit fit) {
  estimate_changes(non_responders, fit);
  shrink_changes(fit);
  weigh_changes(non_responders, fit);
}

}  // namespace guidesweep::screen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace guidesweep::screen {

HWY_EXPORT(gamma_quantiles);
HWY_EXPORT(fit_one_signature);

PerGene normal_quantiles(const PerGene& values, const PerGene& variance, const PerGene& third_moment) {
  PerGene z(values.size());
  HWY_DYNAMIC_DISPATCH(gamma_quantiles)
  (values.data(), variance.data(), third_moment.data(), {z.data(), static_cast<std::size_t>(z.size())});
  return z;
}

void fit_signature(const NonResponders& non_responders, const SignatureFit& fit) {
  HWY_DYNAMIC_DISPATCH(fit_one_signature)(non_responders, fit);
}

}  // namespace guidesweep::screen
#endif
