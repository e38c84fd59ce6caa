#pragma once

#include <cstddef>
#include <vector>

#include "guidesweep/io/hdf5_node.hpp"

namespace guidesweep::io {

/// Undoes gzip, lzf and shuffle outside HDF5, whose own pipeline takes two to three times as long.
class ChunkDecoder {
 public:
  explicit ChunkDecoder(hdf5::Node array);

  /// Empty if the array is not stored in chunks.
  const hdf5::Shape& chunk_shape() const { return chunk_shape_; }
  bool is_filtered() const { return !filters_.empty(); }

  /// The values of the chunk that starts at `corner`, as stored, or null where HDF5 must read them: under
  /// other filters, and in chunks that were never written. The last chunk is kept.
  const std::byte* decode(const hdf5::Shape& corner);

 private:
  void undo(H5Z_filter_t filter);

  hdf5::Node array_;
  hdf5::Shape chunk_shape_;
  std::vector<H5Z_filter_t> filters_;
  bool knows_filters_ = false;
  std::size_t value_bytes_ = 0;
  std::size_t chunk_bytes_ = 0;

  hdf5::Shape decoded_corner_;
  std::vector<std::byte> bytes_;
  std::size_t size_ = 0;  ///< How much of `bytes_` is in use.
  std::vector<std::byte> spare_;
};

}  // namespace guidesweep::io
