#pragma once

#include <string_view>

namespace guidesweep::results {

inline constexpr std::string_view results_name = "results.h5";
inline constexpr std::string_view format_name = "guidesweep-results";

/// Raised whenever a reader of the layout in docs/outputs.md could misread a new file.
inline constexpr int format_version = 1;

}  // namespace guidesweep::results
