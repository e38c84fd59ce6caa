#pragma once

#include <string>
#include <vector>

#include "guidesweep/data/annotations.hpp"
#include "guidesweep/data/cell_design.hpp"
#include "guidesweep/data/matrix_summary.hpp"

namespace guidesweep::data {

/// The defaults drop only the cells with no counts.
struct CellFilters {
  double min_umis = 0;
  double max_umis = 0;  ///< 0 for no limit.
  int min_genes = 0;
  double max_mitochondrial_share = 1;
};

/// An empty column name means the default.
struct DesignOptions {
  /// False for a study without targets. It gets no target, no guide, and no condition by default.
  bool is_screen = true;

  std::string target_column;          ///< `target` where present; otherwise targets come from the guides.
  std::string guide_column;           ///< `guide` where present; otherwise guides come from their counts.
  std::string condition_column;       ///< `condition` where present; otherwise hashtags. "none" for neither.
  std::string batch_column;           ///< None. Each input of several is a batch in any case.
  std::string library_size_column;    ///< Each cell's total count.
  std::vector<std::string> controls;  ///< All the usual spellings of "non-targeting".
  int min_tag_umis = 3;               ///< The least count at which a cell carries a guide or a hashtag.
  CellFilters filters;
};

/// The column that a screen takes its targets from, or nothing if they come from the guides.
std::optional<std::string> find_target_column(const Annotations& input, const DesignOptions& options);

/// The columns of a cell table that look as if they name targets, likeliest first.
std::vector<std::string> likely_target_columns(const Table& cell_table);

/// Throws the InputError that design_cells() would, as far as that is known before the matrix is read.
void check_design(const Annotations& input, const DesignOptions& options);

/// Labels each cell, or says why it is dropped. Throws an InputError if nothing is left to analyse.
CellDesign design_cells(const Annotations& input, const DesignOptions& options, const MatrixSummary& summary);

}  // namespace guidesweep::data
