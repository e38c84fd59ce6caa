#pragma once

#include <cstddef>
#include <functional>

#include "guidesweep/data/sparse_rows.hpp"

namespace guidesweep::io {

/// A run of consecutive cells, or of consecutive features, of some megabytes.
/// Indices are in range, but may be unsorted. A cell's or feature's entries may span several blocks.
struct Block {
  enum class Rows { cells, features };

  Rows rows_are = Rows::cells;
  std::size_t first_row = 0;
  data::SparseRows entries;
};

/// The streaming interface over every format: a cells × features matrix, read in independent parts.
class MatrixSource {
 public:
  virtual ~MatrixSource() = default;

  /// Parts may be read in any order and on different ranks. Their number depends on the file alone.
  virtual std::size_t parts() const = 0;

  /// Hands over each block of one part. `consume` may take the block's storage. One call at a time.
  virtual void read(std::size_t part, const std::function<void(Block&)>& consume) = 0;

  /// Frees the buffers that read() keeps between parts, which add up over hundreds of lanes.
  virtual void release_buffers() {}
};

}  // namespace guidesweep::io
