#pragma once

#include <oneapi/tbb/parallel_for.h>

#include "base/serialise.hpp"
#include "engine/world.hpp"

namespace guidesweep::engine {

/// `work(i)` for every i below `count`, on every rank. Each rank does only its share, on its threads.
/// Collective.
template <class Work>
auto share_out(const World& world, std::size_t count, Work work) {
  using Values = std::vector<decltype(work(0))>;
  Values own, all(count);
  world.together([&] {
    own.resize((count + world.size() - 1 - world.rank()) / world.size());
    tbb::parallel_for(std::size_t{0}, own.size(),
                      [&](std::size_t i) { own[i] = work(world.rank() + i * world.size()); });
  });
  const std::vector<Bytes> shares = world.all_gather(to_bytes(own));
  for (std::size_t rank = 0; rank < shares.size(); ++rank) {
    auto share = from_bytes<Values>(shares[rank]);
    for (std::size_t i = 0; i < share.size(); ++i) all[rank + i * shares.size()] = std::move(share[i]);
  }
  return all;
}

}  // namespace guidesweep::engine
