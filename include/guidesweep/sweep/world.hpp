#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "guidesweep/base/bytes.hpp"

namespace guidesweep::sweep {

/// The ranks of this run. All but rank(), size() and is_reducer() are collective, and wait without spinning.
/// Started without a launcher it is one rank, and MPI is never initialised.
class World {
 public:
  World();
  ~World();
  World(const World&) = delete;
  World& operator=(const World&) = delete;

  int rank() const;
  int size() const;
  bool is_reducer() const { return rank() == 0; }

  void barrier() const;

  /// The reducer's bytes, on every rank.
  Bytes broadcast(Bytes bytes) const;

  /// Every rank's bytes in rank order, on every rank.
  std::vector<Bytes> all_gather(const Bytes& bytes) const;

  /// Runs `work`, which holds no collective call, on every rank. If it throws on any, every rank throws the
  /// lowest such rank's error (an InputError stays one), so that none is left waiting.
  void together(const std::function<void()>& work) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace guidesweep::sweep
