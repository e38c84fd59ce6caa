#pragma once

#include <string>
#include <vector>

#include "guidesweep/base/bytes.hpp"
#include "guidesweep/studies/cycle/result.hpp"

namespace guidesweep::studies::cycle {

/// A finished cell-cycle run, ready to publish. The same on every rank.
struct Findings {
  std::string methods;  ///< A paragraph that gives the run's real settings.
  std::vector<ConditionResult> conditions;

  /// The versioned model that places the cells of another file. Kept in results.h5 as it is.
  Bytes model;
};

}  // namespace guidesweep::studies::cycle
