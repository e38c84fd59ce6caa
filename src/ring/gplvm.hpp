#pragma once

#include "initial_state.hpp"

// A Gaussian process with a periodic kernel is a Fourier series whose k-th pair of coefficients has a
// variance proportional to I_k(1/ℓ²). So for cell i and gene j,
//
//   x_ij = w_jᵀ h_i + noise of variance ψ_j / τ_i,   h_i = (1, cos θ_i, sin θ_i, cos 2θ_i, ..., z_i),
//
// with w_j ~ N(0, ψ_j Λ), linear factors z_i ~ N(0, I / τ_i), and τ_i ~ Gamma(5, 5) for noisy cells. The
// variational posterior is q(w) q(θ, z, τ), with θ on a grid, and z and τ integrated exactly.
namespace guidesweep::ring {

/// Harmonics × lengths: I_k(1/ℓ²), for ℓ from 4 down to 0.2 in steps of 8%.
Eigen::ArrayXXd kernel_spectra(Index harmonics);

/// The variances of the Fourier coefficients under σ² exp(-2 sin²(Δ/2) / ℓ²), at the σ and ℓ that best
/// explain coefficients with these mean squares. The scale has a closed form at each length.
Eigen::ArrayXd fit_periodic_kernel(const Eigen::ArrayXd& energy, Eigen::ArrayXXd spectra);

Fit fit_gplvm(const Matrix& values, const InitialState& initial, const GplvmOptions& options);

Positions place_by_gplvm(const Ring& ring, const ConstMatrixView& values, const Prior& prior);

// The loops that are no matrix products.

/// A grid's size is a multiple of this, which is one of every vector width.
inline constexpr std::size_t grid_multiple = 16;

/// One cell's posterior over the grid. At each point, the noise precision τ has a gamma posterior with the
/// given shape and the rate `base_rate` + max(0, (energy + bend) / 2 - match).
struct GridPosterior {
  std::span<const float> bend;
  const float* log_prior = nullptr;  ///< Null for a flat prior.
  float energy = 0;
  float shape = 0;
  float base_rate = 0;
  float* probabilities = nullptr;  ///< Holds `match` at first.
  float* weights = nullptr;        ///< Receives probability × E[τ].
};

/// Returns the log of the normalising sum.
float infer_on_grid(const GridPosterior& cell);

/// Σ weights × values²
float weighted_squares(std::span<const float> values, const float* weights);

/// sums += weight × values²
void add_squares(std::span<const float> values, float weight, float* sums);

}  // namespace guidesweep::ring
