#pragma once

#include "ring/fit.hpp"

namespace guidesweep::ring {

/// Where a fit begins.
struct InitialState {
  Angles angles;
  Matrix factors;  ///< Cells × linear dimensions, whitened.
  Prior prior;
};

/// UMAP (McInnes et al., 2018) with the circle as its output space, from the given first layout.
Angles umap_on_circle(const Matrix& points, Angles angles, Random random);

}  // namespace guidesweep::ring
