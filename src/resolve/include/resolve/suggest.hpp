#pragma once

#include "resolve/design_cells.hpp"

// What `inspect` proposes: guesses that a run would not make unasked, and its own guesses spelled out. Each
// function fills in only what the options leave open, and adds the reasons to `notes`.
namespace guidesweep::resolve {

/// The guide counts and the guide table that lie beside the input, if it is of no use without. False if there
/// are none.
bool suggest_files(const io::Dataset& dataset, const DesignOptions& design, io::ReadOptions& options,
                   std::vector<std::string>& notes);

/// The columns of targets, guides, batches and library sizes, and unusual controls.
void suggest_design(const Annotations& input, const MatrixSummary& summary, DesignOptions& options,
                    std::vector<std::string>& notes);

}  // namespace guidesweep::resolve
