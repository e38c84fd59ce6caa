#pragma once

#include "resolve/design_cells.hpp"

// Where library sizes come from. An empty name stands for the matrix's own totals.
namespace guidesweep::resolve {

/// The column that the options name, unless that is "none".
std::string named_size_column(const DesignOptions& options);

/// The same, or, if the options leave it open, a column of totals that are nowhere less than the matrix's own
/// and well above them: the matrix is a subset. A screen takes it unasked.
std::string find_size_column(const Annotations& input, const DesignOptions& options,
                             const MatrixSummary& summary, std::vector<std::string>& notes);

}  // namespace guidesweep::resolve
