#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "hdf5/handle.hpp"

namespace guidesweep::hdf5 {

/// How a new dataset is kept. By default it is one piece, whose place in the file is fixed at once.
struct Storage {
  std::vector<hsize_t> chunk{};  ///< If set, the dataset may grow along its first dimension.
  int gzip = 0;                  ///< Needs `chunk`.
  bool shuffle = false;          ///< Needs `gzip`, and values of 4 or 8 bytes.
};

/// A file, group or dataset being written. Members list in the order they were made, and carry no times.
/// Every failure is a std::runtime_error that names the file and the cause.
class Output {
 public:
  /// `shown_as` is the name for messages.
  static Output create(const std::filesystem::path& file, const std::filesystem::path& shown_as);

  /// `adjust` gets the file access list, to share the file between ranks, which must then close it together.
  static Output reopen(const std::filesystem::path& file, const std::filesystem::path& shown_as,
                       const std::function<void(hid_t)>& adjust);

  /// Opens or makes a group.
  Output group(const std::string& name) const;
  Output at(const std::string& path) const;
  void link(const std::string& existing, const std::string& name) const;

  /// A dataset of unwritten values. An empty shape is a scalar.
  Output dataset(const std::string& name, hid_t type, const std::vector<hsize_t>& shape,
                 const Storage& storage = {}) const;

  /// Variable-length text, as anndata wants it.
  Output texts(const std::string& name, std::span<const std::string> values) const;
  Output text(const std::string& name, const std::string& value) const;

  /// Fixed-width text, which is smaller and faster, unless a few long values would waste space.
  Output packed_texts(const std::string& name, std::span<const std::string> values) const;

  /// Writes whole rows of this dataset from `first_row` on, growing it if need be.
  void write_rows(hsize_t first_row, hsize_t rows, hid_t type, const void* values) const;

  /// The same for the `rows` of one chunk, which has been through the dataset's filters.
  void write_chunk(hsize_t first_row, hsize_t rows, std::span<const std::uint8_t> stored) const;

  void attribute(const std::string& name, const std::string& value) const;
  void attribute(const std::string& name, std::span<const std::string> values) const;
  void attribute(const std::string& name, hid_t type, const std::vector<hsize_t>& shape,
                 const void* values) const;

  /// Closes a file whose members have all been let go, or a dataset, and reports a late failure.
  void close();

 private:
  explicit Output(std::string file) : file_(std::move(file)) {}

  void require(std::int64_t status) const;
  Handle adopt(hid_t id) const;
  Output member(hid_t id) const;
  Handle space(const std::vector<hsize_t>& shape, const hsize_t* limits = nullptr) const;
  std::vector<hsize_t> grow_to(hsize_t rows) const;
  Handle access_list() const;
  Handle creation_list(hid_t kind) const;

  Handle handle_;
  std::string file_;
};

}  // namespace guidesweep::hdf5
