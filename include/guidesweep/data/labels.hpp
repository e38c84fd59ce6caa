#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace guidesweep::data {

/// One label per item, such as each cell's target.
struct Labels {
  static constexpr std::int32_t missing = -1;

  std::vector<std::string> levels;
  std::vector<std::int32_t> codes;  ///< An index into `levels`, or `missing`.
};

}  // namespace guidesweep::data
