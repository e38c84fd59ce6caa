#pragma once

#include <string>

#include "guidesweep/base/record.hpp"
#include "guidesweep/studies/screen/findings.hpp"

namespace guidesweep::results {

/// The option's value, or "" if the run has no such option.
std::string option_value(const Record& options, std::string_view name);

/// A paragraph for a paper's methods section, from the options that were in force.
std::string screen_methods(const Record& options, const studies::screen::Findings& findings);

}  // namespace guidesweep::results
