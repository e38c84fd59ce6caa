#include "ring/fit.hpp"

#include "autoencoder.hpp"
#include "gplvm.hpp"
#include "numerics/simd.hpp"

namespace guidesweep::ring {
namespace {

/// A plane of the leading components, tilted towards the initial plane. Starts that ignore that plane miss a
/// faint ring; starts on it would all share its faults. Random ones would leave it to the seed which optima
/// are found, so they follow a low-discrepancy sequence: the fractional parts of `start` × √prime.
Angles angles_in_plane(const Training& training, Index start) {
  constexpr Index leading = 6;
  constexpr std::array<int, 2 * leading + 1> primes{2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41};
  const auto coordinate = [&](Index k) {
    return static_cast<float>(std::fmod(static_cast<double>(start + 1) * std::sqrt(primes.at(k)), 1));
  };
  Matrix white = whitened(training.components.leftCols(std::min(leading, training.components.cols())));
  // A component's sign is arbitrary.
  for (auto component : white.colwise()) component *= std::copysign(1.0F, component.array().cube().sum());
  const Matrix axes = Matrix::NullaryExpr(
      white.cols(), 2, [&](Index row, Index column) { return coordinate(1 + 2 * row + column) - 0.5F; });
  Matrix plane = whitened(product(white, axes));
  const float spread = 1 + 2 * coordinate(0);
  if (training.initial_plane.size() > 0) plane = whitened(training.initial_plane + spread * plane);
  return angles_of(as_complex(plane));
}

InitialState initialise_fit(const Training& training, const FitOptions& options, Index linear_dimensions,
                            Index start, const Random& random) {
  InitialState initial;
  // A network ends where its random weights lead it in any case, so its seed may as well choose the start.
  if (options.method != Method::gplvm) start = static_cast<Index>(random.branch("plane").below(1 << 20));
  initial.angles = angles_in_plane(training, start);
  if (options.start == Start::umap) {
    initial.angles = umap_on_circle(training.components, initial.angles, random.branch("umap"));
    initial.prior = prior_around(initial.angles, options.gplvm.prior_strength);
  } else if (options.start == Start::times) {
    initial.angles = training.times.isNaN().select(initial.angles, training.times);
    initial.prior = prior_around(training.times, options.gplvm.prior_strength);
  }

  // The GPLVM's factors start as the variation that its angles leave; an autoencoder's take the leading
  // components, and leave the next ones to its ring.
  Matrix rest = training.components;
  if (options.method == Method::gplvm) regress_out(circle_plane(initial.angles), rest);
  initial.factors = Matrix::Zero(rest.rows(), linear_dimensions);
  const Index available = std::min(initial.factors.cols(), rest.cols());
  if (available > 0)
    initial.factors.leftCols(available) = whitened(principal_scores(rest).leftCols(available));
  return initial;
}

}  // namespace

Fit fit_ring(const Training& training, const FitOptions& options, Index linear_dimensions, Index start,
             const Random& random) {
  const numerics::FlushDenormals flush;
  const InitialState initial = initialise_fit(training, options, linear_dimensions, start, random);
  if (options.method == Method::gplvm) return fit_gplvm(training.values, initial, options.gplvm);
  return fit_autoencoder(training.values, initial, options, random.branch("network"));
}

Prior prior_around(const Angles& angles, float concentration) {
  return angles.isNaN().select(Prior::Zero(angles.size()), concentration * positions_of(angles));
}

Positions place(const Ring& ring, const ConstMatrixView& values, const Prior& prior) {
  const numerics::FlushDenormals flush;
  return ring.method == Method::gplvm ? place_by_gplvm(ring, values, prior)
                                      : place_by_autoencoder(ring, values);
}

}  // namespace guidesweep::ring
