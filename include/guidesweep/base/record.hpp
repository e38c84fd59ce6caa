#pragma once

#include <string>
#include <utility>
#include <vector>

namespace guidesweep {

/// Names with their values as text, in order: the options of a run, say.
using Record = std::vector<std::pair<std::string, std::string>>;

}  // namespace guidesweep
