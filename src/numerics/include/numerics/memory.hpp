#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

#include "guidesweep/numerics/matrix.hpp"

// Large arrays ask for huge pages, which fault in several times faster, fill the caches evenly and let the
// prefetcher run on past every 4 KiB.
namespace guidesweep::numerics {

struct FreeFloats {
  void* block = nullptr;  ///< In which the values lie.
  void operator()(float* /*values*/) const { std::free(block); }
};
using AlignedFloats = std::unique_ptr<float[], FreeFloats>;

/// Uninitialised, and starting on a cache line.
AlignedFloats allocate_floats(std::size_t count);

/// Uninitialised.
Matrix large_matrix(std::size_t rows, std::size_t columns);

}  // namespace guidesweep::numerics
