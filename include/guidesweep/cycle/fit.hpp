#pragma once

#include <cstdint>
#include <vector>

#include "guidesweep/cycle/training.hpp"

// One fit of one model: scaled expression in, a ring out.
namespace guidesweep::cycle {

enum class Method : std::uint8_t { gplvm, cyclum, residual };

enum class Start : std::uint8_t {
  components,  ///< The angle in a plane of the principal components: a random one near the guide.
  umap,        ///< A UMAP embedding onto the circle. The GPLVM also takes it as its prior.
  times,       ///< The known times. The GPLVM also takes them as its prior.
};

struct GplvmOptions {
  int harmonics = 5;         ///< Where the periodic kernel's Fourier series is cut.
  int iterations = 60;       ///< At most; a fit ends when its angles stop moving.
  float prior_strength = 2;  ///< The concentration of the von Mises prior around a UMAP angle or a time.
};

struct NetworkOptions {
  int epochs = 80;
  int batch_size = 32;
  float learning_rate = 3e-3F;
  float weight_penalty = 1e-4F;  ///< On the sum of squared weights.
  float dropout = 0.1F;          ///< Cyclum only.

  /// The share of the epochs in which the angle is held near its start. Cyclum has none with
  /// Start::components, and begins from its random weights as published.
  float warm_up = 0.3F;
};

struct FitOptions {
  Method method = Method::gplvm;
  Start start = Start::components;
  GplvmOptions gplvm;
  NetworkOptions network;
};

/// A fitted model. Its zero and direction are arbitrary.
struct Ring {
  Method method = Method::gplvm;
  std::uint32_t linear_dimensions = 0;
  std::uint32_t harmonics = 1;
  std::vector<float> parameters;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(method, linear_dimensions, harmonics, parameters);
  }
};

struct Fit {
  Ring ring;
  double objective = 0;  ///< Higher is better, among fits with as many linear dimensions. NaN if it diverged.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(ring, objective);
  }
};

/// The linear dimensions are factors beside the ring, for variation that is not cyclic.
Fit fit_ring(const Training& training, const FitOptions& options, Index linear_dimensions,
             const numerics::Random& random);

/// Per cell, a von Mises prior as concentration × e^i·mean; or empty, for none.
using Prior = Eigen::ArrayXcf;

/// Cells whose angle is NaN get a flat prior.
Prior prior_around(const Angles& angles, float concentration);

/// Places each row of `values` on its own. Only the GPLVM has an uncertainty, and uses a prior.
Positions place(const Ring& ring, const ConstMatrixView& values, const Prior& prior = {});

}  // namespace guidesweep::cycle
