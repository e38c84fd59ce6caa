#pragma once

#include "guidesweep/cli/options.hpp"
#include "guidesweep/data/design_cells.hpp"
#include "guidesweep/io/dataset.hpp"

namespace guidesweep::cli {

/// Declares the inputs, how to read them, the cells' columns and the filters. Targets, guides and controls
/// are left out unless `design.is_screen`.
void declare_input_options(Options& options, io::ReadOptions& read, data::DesignOptions& design);

}  // namespace guidesweep::cli
