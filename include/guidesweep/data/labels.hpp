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

/// One label per text. Levels are sorted; an empty text is missing.
Labels make_labels(const std::vector<std::string>& texts);

/// The same labels with their levels sorted, equal ones merged, and empty or unused ones removed.
Labels tidy(Labels labels);

/// How many items have each level.
std::vector<std::size_t> count_levels(const Labels& labels);

}  // namespace guidesweep::data
