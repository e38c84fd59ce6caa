#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

namespace guidesweep::ssae {

struct FreeFloats {
  void operator()(float* values) const { std::free(values); }
};
using AlignedFloats = std::unique_ptr<float[], FreeFloats>;

/// Uninitialised, on a cache line. Large arrays ask for huge pages, which fill the caches evenly and let the
/// prefetcher run on past every 4 KiB.
AlignedFloats allocate_floats(std::size_t count);

}  // namespace guidesweep::ssae
