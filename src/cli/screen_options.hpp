#pragma once

#include <vector>

#include "guidesweep/cli/options.hpp"
#include "guidesweep/studies/screen/settings.hpp"

namespace guidesweep::cli {

/// The options that a sweep may vary.
void declare_setting_options(Options& options, studies::screen::Setting& setting);

/// Every combination of the axes' values, starting with the first of each. Just `base` if there are no axes.
std::vector<studies::screen::Setting> expand_sweep(const studies::screen::Setting& base,
                                                   const std::vector<SweepAxis>& axes);

}  // namespace guidesweep::cli
