#pragma once

#include <cstdint>
#include <vector>

#include "guidesweep/cycle/fit.hpp"

namespace guidesweep::studies::cycle {

/// The area that fits one ring, whose name this namespace hides.
namespace rings = guidesweep::cycle;

inline constexpr int automatic = -1;

struct Options {
  std::vector<rings::Method> methods{rings::Method::gplvm};  ///< Several enter one consensus.
  rings::FitOptions fit;                                     ///< Its method is not used.

  // One fit is made per method, seed, restart and number of linear dimensions.
  std::uint64_t seed = 1;
  int seeds = 4;
  int restarts = automatic;           ///< 4, or 1 for the slow residual autoencoder.
  int linear_dimensions = automatic;  ///< Every number up to 8 for the GPLVM, and up to 4 for the others.

  int sample_cells = 2000;  ///< Per condition. Cells beyond these are placed, but not fitted.
  int genes = 500;          ///< At most this many enter a fit.
  bool drop_sparser_half = false;
  bool describe_genes = true;  ///< Without it, a result has only its cells.
};

}  // namespace guidesweep::studies::cycle
