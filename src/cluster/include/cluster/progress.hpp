#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "cluster/run_folder.hpp"
#include "engine/timing.hpp"

namespace guidesweep::cluster {

/// "40%, 12 of 30 comparisons, ETA 3 min 5 s".
std::string progress_phrase(const Status& status);

/// Tells the user how a run is going: with a bar on a terminal or lines in a log, and in the status file.
class ProgressMeter {
 public:
  /// Says nothing unless `speaks`, so that every rank can make the same calls.
  explicit ProgressMeter(bool speaks);
  ~ProgressMeter();
  ProgressMeter(const ProgressMeter&) = delete;
  ProgressMeter& operator=(const ProgressMeter&) = delete;

  /// From now on, keeps the folder's status file up to date.
  void keep_status(const RunFolder& folder, std::string resources, std::string scratch);

  void say(std::string_view line);

  void begin(std::string phase);
  void show(double fraction, std::string detail, std::optional<double> seconds_left);
  /// For a phase that advances evenly.
  void show(double fraction);

  /// Records why the run ends early.
  void end_early(std::string reason);

  /// The time so far, in all and per phase.
  std::string times() const;

 private:
  void clear_bar();
  void write_status();

  bool speaks_;
  bool on_terminal_;
  std::size_t bar_length_ = 0;
  std::optional<RunFolder> folder_;
  Status status_;
  std::vector<std::pair<std::string, double>> phase_starts_;
  engine::Stopwatch clock_;
  double last_shown_ = 0;
  double last_written_ = 0;
};

}  // namespace guidesweep::cluster
