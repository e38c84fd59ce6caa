#include "guidesweep/cycle/fit.hpp"

#include "cycle/autoencoder.hpp"
#include "cycle/gplvm.hpp"
#include "guidesweep/numerics/simd.hpp"

namespace guidesweep::cycle {

Fit fit_ring(const Training& training, const FitOptions& options, Index linear_dimensions,
             const numerics::Random& random) {
  const numerics::FlushDenormals flush;
  const Beginning beginning = begin_fit(training, options, linear_dimensions, random);
  if (options.method == Method::gplvm) return fit_gplvm(training.values, beginning, options.gplvm);
  return fit_autoencoder(training.values, beginning, options, random.branch("network"));
}

Prior prior_around(const Angles& angles, float concentration) {
  return angles.isNaN().select(Prior::Zero(angles.size()), concentration * positions_of(angles));
}

Positions place(const Ring& ring, const ConstMatrixView& values, const Prior& prior) {
  const numerics::FlushDenormals flush;
  return ring.method == Method::gplvm ? place_by_gplvm(ring, values, prior)
                                      : place_by_autoencoder(ring, values);
}

}  // namespace guidesweep::cycle
