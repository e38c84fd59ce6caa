#include <atomic>

#include "cluster/mpi_world.hpp"

namespace guidesweep::cluster {
namespace {

// A signal handler can reach nothing but a global.
std::atomic<bool> signalled{false};

void note_signal(int /*signal*/) {
  signalled = true;
}

}  // namespace

StopSignals::StopSignals() {
  for (std::size_t i = 0; i < signals.size(); ++i) {
    struct sigaction action {};
    action.sa_handler = note_signal;
    action.sa_flags = SA_RESTART | (signals[i] == SIGINT ? static_cast<int>(SA_RESETHAND) : 0);
    sigaction(signals[i], &action, &previous_[i]);
  }
}

StopSignals::~StopSignals() {
  for (std::size_t i = 0; i < signals.size(); ++i) sigaction(signals[i], &previous_[i], nullptr);
  signalled = false;
}

bool stop_requested() {
  return signalled;
}

}  // namespace guidesweep::cluster
