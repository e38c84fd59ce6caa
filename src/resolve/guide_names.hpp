#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "resolve/design_cells.hpp"

namespace guidesweep::resolve {

/// Whether a column or a file is named for guides.
bool names_guides(const std::string& name);

/// Whether `label` is one of the usual spellings of "non-targeting", numbered or not.
bool is_control_name(std::string_view label);

/// Each guide's target, where one naming pattern fits all the guides but the controls: STAT1g2, STAT1_sg_2,
/// sgSTAT1-2, STAT1_2, STAT1_+_191878.23-P1P2, or a gene between underscores. `controls` are the user's
/// labels, if any. `genes` are the input's symbols, which tell the gene NKX2-1 from guide 1 of NKX2. Throws
/// an InputError that asks for a guide table otherwise.
std::map<std::string, std::string> targets_from_names(std::span<const std::string> guides,
                                                      std::span<const std::string> controls,
                                                      std::span<const std::string> genes);

}  // namespace guidesweep::resolve
