#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace guidesweep::ssae {

/// Projection onto an ℓ1 ball takes the same amount off every magnitude, stopping at zero. This finds that
/// amount in linear time, by the method of Condat (Mathematical Programming 158, 2016).
class L1Ball {
 public:
  /// The threshold t ≥ 0 with Σ max(magnitude − t, 0) = radius, or 0 if the magnitudes already fit.
  double threshold(std::span<const float> magnitudes, double radius);

  /// How many magnitudes the last call left above a positive threshold.
  std::size_t survivors() const { return survivors_; }

 private:
  std::vector<float> candidates_;
  std::size_t survivors_ = 0;
};

}  // namespace guidesweep::ssae
