#pragma once

#include <vector>

#include "guidesweep/cli/options.hpp"
#include "guidesweep/studies/screen/settings.hpp"

namespace guidesweep::cli {

/// What the options of `screen` are bound to.
struct ScreenChoices {
  studies::screen::Protocol protocol = studies::screen::Protocol::calibrated;
  studies::screen::Options study;
  studies::screen::Setting setting = studies::screen::default_setting(protocol);
  std::vector<SweepAxis> axes;
};

void declare_screen_options(Options& options, ScreenChoices& choices);

/// The study's options, with a setting for every combination of the axes' values.
studies::screen::Options resolve(const ScreenChoices& choices);

}  // namespace guidesweep::cli
