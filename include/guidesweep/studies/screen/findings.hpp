#pragma once

#include <functional>
#include <span>
#include <vector>

#include "guidesweep/base/record.hpp"
#include "guidesweep/studies/screen/result.hpp"

namespace guidesweep::studies::screen {

/// A finished screen, ready to publish. The rows stay on disk until a rank asks for them.
struct Findings {
  /// Per setting, the options that the sweep varies. One empty record if there is no sweep.
  std::vector<Record> settings;
  bool has_cycle = false;

  // Per comparison.
  std::vector<Comparison> comparisons;
  std::vector<Summary> summaries;
  std::vector<Verdict> verdicts;

  /// A comparison's rows, with its verdict applied to the cell calls. Any rank may call it.
  std::function<ComparisonResult(std::size_t comparison)> read;
};

}  // namespace guidesweep::studies::screen
