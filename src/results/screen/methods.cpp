#include "results/screen/methods.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "guidesweep/base/version.hpp"

namespace guidesweep::results {

std::string option_value(const Record& options, std::string_view name) {
  const auto found = std::ranges::find(options, name, &Record::value_type::first);
  return found == options.end() ? "" : found->second;
}

std::string screen_methods(const Record& options, const studies::screen::Findings& /*findings*/) {
  return fmt::format("The screen was analysed with guidesweep {} ({} protocol).", version(),
                     option_value(options, "protocol"));
}

}  // namespace guidesweep::results
