#pragma once

#include <array>
#include <csignal>
#include <stdexcept>

namespace guidesweep::sweep {

/// The run was asked to stop, and can be resumed (exit status 75).
class Stopped : public std::runtime_error {
 public:
  Stopped() : std::runtime_error("stopped by a signal; run the same command again to resume") {}
};

/// While it lives, USR1, TERM and INT request a stop instead of ending the process. A second INT ends it.
class StopSignals {
 public:
  StopSignals();
  ~StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;

 private:
  static constexpr std::array signals{SIGUSR1, SIGTERM, SIGINT};
  std::array<struct sigaction, signals.size()> previous_{};
};

/// Whether this process has been signalled. Cheap, and safe on any thread.
bool stop_requested();

/// Call it every so often in long work, inside World::together(): a signal may reach only some ranks.
inline void throw_if_stop_requested() {
  if (stop_requested()) throw Stopped();
}

}  // namespace guidesweep::sweep
