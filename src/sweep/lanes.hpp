#pragma once

#include "guidesweep/sweep/resources.hpp"
#include "guidesweep/sweep/study.hpp"

namespace guidesweep::sweep {

/// How many of this study's tasks a rank should run at once. They divide its threads among them.
int choose_lanes(const Study& study, const Resources& resources, int ranks);

}  // namespace guidesweep::sweep
