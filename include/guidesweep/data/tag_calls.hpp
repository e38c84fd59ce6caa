#pragma once

#include <cstddef>
#include <vector>

#include "guidesweep/data/sparse_rows.hpp"

namespace guidesweep::data {

struct TagCallOptions {
  /// The tags are columns [first, first + count) of the counts.
  std::size_t first = 0;
  std::size_t count = 0;

  double min_umis = 3;
  /// A tag with less than this share of the count of the cell's strongest is a contaminant.
  double min_share_of_strongest = 0.2;
};

struct TagCalls {
  std::vector<double> thresholds;  ///< Per tag, the least count that is signal; infinite if none is.
  SparseRows carried;              ///< Cells × tags, numbered from 0: the counts that are signal.
};

/// Decides which guides, or which hashtags, each cell carries. Each tag's counts over the cells that have
/// any tag are fitted as a mixture of ambient molecules (negative binomial) and signal (log-normal), and its
/// threshold is where signal becomes the likelier. `counts` is cells × tags, with no index twice in a row.
TagCalls call_tags(const SparseRows& counts, const TagCallOptions& options);

}  // namespace guidesweep::data
