#include "watchdog.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "launcher.hpp"

namespace guidesweep::cluster {
namespace {

// Silence is counted in ticks and not by the clock, so a job that was suspended as a whole goes on.
constexpr int ticks_per_second = 4;
constexpr std::chrono::milliseconds tick{1000 / ticks_per_second};
constexpr int resumable_status = 75;

}  // namespace

Watchdog::Watchdog(MPI_Comm ring, const std::vector<std::string>& names)
    : ring_(ring), size_(static_cast<int>(names.size())) {
  int rank = 0;
  MPI_Comm_rank(ring_, &rank);
  next_ = (rank + 1) % size_;
  previous_ = (rank + size_ - 1) % size_;
  thread_ = std::async(std::launch::async, &Watchdog::watch, this, finish_.get_future(), names[previous_]);
}

Watchdog::~Watchdog() {
  finish_.set_value();
  thread_.wait();
  send(next_, farewell);
  for (MPI_Status last{}; last.MPI_TAG != farewell;)
    MPI_Recv(nullptr, 0, MPI_BYTE, previous_, MPI_ANY_TAG, ring_, &last);
}

void Watchdog::send(int to, Tag tag) const {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Isend(nullptr, 0, MPI_BYTE, to, tag, ring_, &request);
  MPI_Request_free(&request);
}

void Watchdog::watch(const std::future<void>& finished, const std::string& name_of_previous) const {
  const int patience = std::max(environment_number("GUIDESWEEP_PATIENCE").value_or(60), 2);
  const auto take = [&](Tag tag) {
    int count = 0;
    // A probe that finds nothing also polls the network, where a new connection takes several steps.
    for (int probes = 0, found = 0; probes < 16; ++probes, count += found) {
      MPI_Iprobe(MPI_ANY_SOURCE, tag, ring_, &found, MPI_STATUS_IGNORE);
      if (found != 0) MPI_Recv(nullptr, 0, MPI_BYTE, MPI_ANY_SOURCE, tag, ring_, MPI_STATUS_IGNORE);
    }
    return count > 0;
  };
  for (int silent = 0, alarmed = 0; finished.wait_for(tick) == std::future_status::timeout;) {
    send(next_, heartbeat);
    silent = take(heartbeat) ? 0 : silent + 1;
    // Two seconds let the alarm reach everyone. MPI_Abort would lose the exit status under srun.
    if ((take(alarm) || alarmed > 0) && ++alarmed > 2 * ticks_per_second) std::_Exit(resumable_status);
    if (alarmed > 0 || silent != patience * ticks_per_second) continue;
    std::cerr << fmt::format(
        "guidesweep: {} has been silent for {} s. If the launcher waits for it, end that too. Run the same "
        "command again to resume.\n",
        name_of_previous, patience);
    for (int rank = 0; rank < size_; ++rank) send(rank, alarm);
  }
}

}  // namespace guidesweep::cluster
