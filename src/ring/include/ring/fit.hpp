#pragma once

#include <cstdint>
#include <vector>

#include "guidesweep/ring/options.hpp"
#include "ring/training.hpp"

// One fit of one model: scaled expression in, a ring out.
namespace guidesweep::ring {

/// A fitted model. Its zero and direction are arbitrary.
struct Ring {
  Method method = Method::gplvm;
  std::uint32_t linear_dimensions = 0;
  std::uint32_t harmonics = 1;
  std::vector<float> parameters;

  void serialize(auto& archive) { archive(method, linear_dimensions, harmonics, parameters); }
};

struct Fit {
  Ring ring;
  double objective = 0;  ///< Higher is better, among fits with as many linear dimensions. NaN if it diverged.

  void serialize(auto& archive) { archive(ring, objective); }
};

/// The linear dimensions are factors beside the ring, for variation that is not cyclic. `start` numbers
/// a GPLVM's first angles; `random` serves UMAP and the networks.
Fit fit_ring(const Training& training, const FitOptions& options, Index linear_dimensions, Index start,
             const Random& random);

/// Per cell, a von Mises prior as concentration × e^i·mean; or empty, for none.
using Prior = Eigen::ArrayXcf;

/// Cells whose angle is NaN get a flat prior.
Prior prior_around(const Angles& angles, float concentration);

/// Places each row of `values` on its own. Only the GPLVM has an uncertainty, and uses a prior.
Positions place(const Ring& ring, const ConstMatrixView& values, const Prior& prior = {});

}  // namespace guidesweep::ring
