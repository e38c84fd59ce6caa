#pragma once

#include <cstdint>
#include <string>

#include "guidesweep/sweep/world.hpp"

namespace guidesweep::sweep {

/// This rank's share of its node.
struct Resources {
  int threads = 1;
  std::string threads_source;                      ///< What set that number, in words.
  std::uint64_t memory = std::uint64_t{4} << 30U;  ///< Bytes.
  std::uint64_t cache = 0;                         ///< Bytes of last-level cache; 0 if unknown.
  int cache_sharers = 1;                           ///< CPUs that share that cache.
  int nodes = 1;                                   ///< In the whole run.
};

/// Finds what was really granted, and frees a rank that mpirun bound, unasked, to less than its share.
/// `threads` overrides the count unless it is 0. Collective; call it before any use of TBB.
Resources claim_resources(const World& world, int threads);

/// Whether standard error ends on a terminal, directly or through mpirun.
bool writes_to_terminal();

}  // namespace guidesweep::sweep
