#pragma once

#include "hdf5/output.hpp"

namespace guidesweep::hdf5 {

/// A dataset that takes its rows in order. For gzip's level 1 it deflates its own chunks, on the caller's
/// threads: HDF5 would take several times as long, on one.
class RowWriter {
 public:
  RowWriter(const Output& parent, const std::string& name, hid_t type, const std::vector<hsize_t>& shape,
            Storage storage);

  const Output& dataset() const { return dataset_; }
  hsize_t rows() const { return written_ + waiting_.size() / row_bytes_; }

  void append(const void* values, hsize_t rows);
  void close();

 private:
  void write_chunks(std::size_t bytes);

  Output dataset_;
  hid_t type_;
  Storage storage_;
  std::size_t value_bytes_, row_bytes_;
  hsize_t written_ = 0;
  std::vector<std::uint8_t> waiting_;
};

}  // namespace guidesweep::hdf5
