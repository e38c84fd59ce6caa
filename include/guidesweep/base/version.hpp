#pragma once

#include <string_view>

namespace guidesweep {

std::string_view version();

}  // namespace guidesweep
