#include "cluster/progress.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "cluster/mpi_world.hpp"
#include "cluster/phrases.hpp"

namespace guidesweep::cluster {
namespace {

constexpr int bar_cells = 20;
constexpr double bar_seconds = 0.1;
constexpr double status_seconds = 1;

// A log gets a line this often at first, and ever more rarely up to the second interval.
constexpr double first_line_seconds = 2;
constexpr double last_line_seconds = 60;

}  // namespace

std::string progress_phrase(const Status& status) {
  std::string phrase = fmt::format("{}%", static_cast<int>(100 * status.fraction));
  if (!status.detail.empty()) phrase += ", " + status.detail;
  if (status.seconds_left > 0) phrase += ", ETA " + duration_phrase(status.seconds_left);
  return phrase;
}

ProgressMeter::ProgressMeter(bool speaks) : speaks_(speaks), on_terminal_(speaks && writes_to_terminal()) {}

ProgressMeter::~ProgressMeter() {
  if (bar_length_ > 0) std::cerr << '\n';
}

void ProgressMeter::keep_status(const RunFolder& folder, std::string resources, std::string scratch) {
  if (speaks_) folder_ = folder;
  status_.resources = std::move(resources);
  status_.scratch = std::move(scratch);
}

void ProgressMeter::say(std::string_view line) {
  clear_bar();
  if (speaks_) std::cerr << fmt::format("{}\n", line);  // A log that cannot be written must not end the run.
}

void ProgressMeter::begin(std::string phase) {
  clear_bar();
  last_shown_ = clock_.seconds();
  phase_starts_.emplace_back(phase, last_shown_);
  status_.phase = std::move(phase);
  status_.detail.clear();
  status_.fraction = 0;
  status_.seconds_left = -1;
  write_status();
}

void ProgressMeter::show(double fraction) {
  const double elapsed = clock_.seconds() - phase_starts_.back().second;
  show(fraction, {}, fraction > 0 ? std::optional(elapsed * (1 - fraction) / fraction) : std::nullopt);
}

void ProgressMeter::show(double fraction, std::string detail, std::optional<double> seconds_left) {
  if (!speaks_) return;
  const bool is_first = status_.detail.empty() && !detail.empty();
  const bool is_last = !detail.empty() && fraction >= 1 && status_.fraction < 1;
  status_.fraction = std::clamp(fraction, 0.0, 1.0);
  status_.detail = std::move(detail);
  status_.seconds_left = seconds_left.value_or(-1);

  const double now = clock_.seconds();
  if (is_first || now - last_written_ > status_seconds) write_status();
  const double in_phase = now - phase_starts_.back().second;
  const double interval =
      on_terminal_ ? bar_seconds : std::clamp(in_phase / 4, first_line_seconds, last_line_seconds);
  if (!is_first && !is_last && now - last_shown_ < interval) return;
  last_shown_ = now;
  if (!on_terminal_) return say(fmt::format("{}: {}", status_.phase, progress_phrase(status_)));

  const std::string filled(static_cast<std::size_t>(status_.fraction * bar_cells), '#');
  const auto bar = fmt::format("{} [{:.<{}}] {}", status_.phase, filled, bar_cells, progress_phrase(status_));
  bar_length_ = std::max(bar_length_, bar.size());
  std::cerr << fmt::format("\r{:<{}}", bar, bar_length_);
}

void ProgressMeter::end_early(std::string reason) {
  status_.ending = std::move(reason);
  write_status();
}

std::string ProgressMeter::times() const {
  const double now = clock_.seconds();
  std::string phases;
  for (std::size_t i = 0; i < phase_starts_.size(); ++i) {
    const auto& [phase, start] = phase_starts_[i];
    const double end = i + 1 < phase_starts_.size() ? phase_starts_[i + 1].second : now;
    phases += fmt::format("{}{} {}", i > 0 ? ", " : "", phase, duration_phrase(end - start));
  }
  return fmt::format("{} ({})", duration_phrase(now), phases);
}

void ProgressMeter::clear_bar() {
  if (bar_length_ > 0) std::cerr << fmt::format("\r{:{}}\r", "", std::exchange(bar_length_, 0));
}

void ProgressMeter::write_status() {
  last_written_ = clock_.seconds();
  if (folder_) folder_->write(status_);
}

}  // namespace guidesweep::cluster
