#pragma once

#include <mpi.h>

#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "guidesweep/base/bytes.hpp"

namespace guidesweep::sweep {

/// The ranks of this run, for the thread that made it. Every wait sleeps instead of spinning.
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

  /// For parallel HDF5. Absent with one rank, where no MPI function may be called.
  std::optional<MPI_Comm> communicator() const;

  // Collective.

  void barrier() const;

  /// The reducer's bytes, on every rank.
  Bytes broadcast(Bytes bytes) const;

  /// Every rank's bytes in rank order, on every rank.
  std::vector<Bytes> all_gather(const Bytes& bytes) const;

  /// Runs `work`, which holds no collective call, on every rank. If it throws on any, every rank throws the
  /// lowest such rank's error (an InputError or a Stopped stays one), so that none is left waiting.
  void together(const std::function<void()>& work) const;

  /// As together(), but only the reducer runs `work`. Every rank gets what it returns.
  Bytes on_reducer(const std::function<Bytes()>& work) const;

  // Point to point. Messages between two ranks arrive in order.

  struct Letter {
    int from = 0;
    Bytes bytes;
  };

  /// Returns at once; the message moves during later calls of receive().
  void send(int to, Bytes bytes) const;

  /// A message that has arrived whole, if there is one.
  std::optional<Letter> receive() const;

  /// Whether a message is part of the way in or out, so that receive() should be called again soon.
  bool in_transit() const;

  /// Collective. Drops every message that is still on its way; no rank may send meanwhile.
  void discard_letters() const;

  /// For an error that reached main(): prints `message` once, whether every rank has failed or only this one.
  /// In the second case it ends all ranks with `status`, and does not return.
  void report_failure(std::string_view message, int status) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace guidesweep::sweep
