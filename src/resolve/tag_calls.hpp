#pragma once

#include <cstddef>
#include <vector>

#include "resolve/design_cells.hpp"

namespace guidesweep::resolve {

struct TagCallOptions {
  /// The tags are columns [first, first + count) of the counts.
  std::size_t first = 0;
  std::size_t count = 0;

  double min_umis = 3;
  /// Whether a cell's own tags are its strongest, as they are where cells have one or two. If not, each count
  /// stands alone.
  bool own_tags_dominate = true;
};

/// Decides which guides, or which hashtags, each cell carries. Each tag's counts over the cells that have
/// any tag are fitted as a mixture of ambient molecules (negative binomial) and signal (log-normal), and its
/// threshold is where signal becomes the likelier. `counts` is cells × tags, with no index twice in a row.
/// A matrix of 0 and 1 holds calls already. The result is the counts that are signal, with the tags numbered
/// from 0.
SparseRows call_tags(const SparseRows& counts, const TagCallOptions& options);

}  // namespace guidesweep::resolve
