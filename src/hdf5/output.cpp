#include "hdf5/output.hpp"

#include <algorithm>
#include <array>

namespace guidesweep::hdf5 {
namespace {

std::vector<const char*> c_strings(std::span<const std::string> values) {
  std::vector<const char*> pointers;
  pointers.reserve(values.size());
  for (const std::string& value : values) pointers.push_back(value.c_str());
  return pointers;
}

/// HDF5 buries the system's reason among addresses and offsets.
std::runtime_error plainly(const Error& error, const std::string& file) {
  constexpr std::string_view marker = "error message = '";
  const std::string message = error.what();
  const std::size_t found = message.rfind(marker);
  if (found == std::string::npos) return std::runtime_error(message);
  const std::size_t start = found + marker.size();
  return std::runtime_error("cannot write " + file + ": " +
                            message.substr(start, message.find('\'', start) - start));
}

}  // namespace

void Output::require(std::int64_t status) const {
  if (status < 0) throw plainly(Error("write " + file_), file_);
}

Handle Output::adopt(hid_t id) const {
  require(id);
  return {id, "write"};
}

Output Output::member(hid_t id) const {
  Output made(file_);
  made.handle_ = adopt(id);
  return made;
}

Handle Output::space(const std::vector<hsize_t>& shape, const hsize_t* limits) const {
  return adopt(shape.empty() ? H5Screate(H5S_SCALAR) : H5Screate_simple(shape.size(), shape.data(), limits));
}

Handle Output::creation_list(hid_t kind) const {
  Handle list = adopt(H5Pcreate(kind));
  require(H5Pset_obj_track_times(list, false));
  if (kind != H5P_DATASET_CREATE) {
    require(H5Pset_link_creation_order(list, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED));
  }
  return list;
}

Handle Output::access_list() const {
  Handle list = adopt(H5Pcreate(H5P_FILE_ACCESS));
  // Without this buffer a write fails at once, and not when a destructor closes the dataset.
  require(H5Pset_sieve_buf_size(list, 0));
#if H5_VERSION_GE(1, 10, 7)
  require(H5Pset_file_locking(list, false, true));  // Cluster file systems often have no locks.
#endif
  return list;
}

Output Output::create(const std::filesystem::path& file, const std::filesystem::path& shown_as) {
  const Output none(shown_as.string());
  const Handle access = none.access_list();
  return none.member(H5Fcreate(file.c_str(), H5F_ACC_TRUNC, none.creation_list(H5P_FILE_CREATE), access));
}

Output Output::reopen(const std::filesystem::path& file, const std::filesystem::path& shown_as,
                      const std::function<void(hid_t)>& adjust) {
  const Output none(shown_as.string());
  const Handle access = none.access_list();
  adjust(access);
  return none.member(H5Fopen(file.c_str(), H5F_ACC_RDWR, access));
}

Output Output::group(const std::string& name) const {
  const htri_t exists = H5Lexists(handle_, name.c_str(), H5P_DEFAULT);
  require(exists);
  if (exists > 0) return at(name);
  return member(H5Gcreate2(handle_, name.c_str(), H5P_DEFAULT, creation_list(H5P_GROUP_CREATE), H5P_DEFAULT));
}

Output Output::at(const std::string& path) const {
  return member(H5Oopen(handle_, path.c_str(), H5P_DEFAULT));
}

void Output::link(const std::string& existing, const std::string& name) const {
  require(H5Lcreate_hard(handle_, existing.c_str(), handle_, name.c_str(), H5P_DEFAULT, H5P_DEFAULT));
}

Output Output::dataset(const std::string& name, hid_t type, const std::vector<hsize_t>& shape,
                       const Storage& storage) const {
  const Handle creation = creation_list(H5P_DATASET_CREATE);
  std::vector<hsize_t> limits = shape;
  if (storage.chunk.empty()) {
    require(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
  } else {
    limits.front() = H5S_UNLIMITED;
    require(H5Pset_chunk(creation, storage.chunk.size(), storage.chunk.data()));
    if (storage.shuffle) require(H5Pset_shuffle(creation));
    if (storage.gzip > 0) require(H5Pset_deflate(creation, storage.gzip));
  }
  return member(H5Dcreate2(handle_, name.c_str(), type, space(shape, limits.data()), H5P_DEFAULT, creation,
                           H5P_DEFAULT));
}

Output Output::texts(const std::string& name, std::span<const std::string> values) const {
  const Handle type = text_type(H5T_VARIABLE);
  Output made = dataset(name, type, {values.size()});
  made.write_rows(0, values.size(), type, c_strings(values).data());
  return made;
}

Output Output::text(const std::string& name, const std::string& value) const {
  const Handle type = text_type(H5T_VARIABLE);
  Output made = dataset(name, type, {});
  const char* pointer = value.c_str();
  require(H5Dwrite(made.handle_, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, &pointer));
  return made;
}

Output Output::packed_texts(const std::string& name, std::span<const std::string> values) const {
  constexpr std::size_t variable_overhead = 32;  // A reference and a heap entry's header.
  std::size_t width = 1;
  std::size_t variable_bytes = 0;
  for (const std::string& value : values) {
    width = std::max(width, value.size());
    variable_bytes += value.size() + variable_overhead;
  }
  if (width * values.size() > 2 * variable_bytes) return texts(name, values);

  std::string padded(width * values.size(), '\0');
  for (std::size_t i = 0; i < values.size(); ++i) values[i].copy(&padded[i * width], width);
  const Handle type = text_type(width);
  Output made = dataset(name, type, {values.size()});
  made.write_rows(0, values.size(), type, padded.data());
  return made;
}

/// Returns the dataset's shape.
std::vector<hsize_t> Output::grow_to(hsize_t rows) const {
  std::array<hsize_t, H5S_MAX_RANK> extents{};
  const int rank = H5Sget_simple_extent_dims(adopt(H5Dget_space(handle_)), extents.data(), nullptr);
  require(rank);
  if (rows > extents[0]) {
    extents[0] = rows;
    require(H5Dset_extent(handle_, extents.data()));
  }
  return {extents.begin(), extents.begin() + rank};
}

void Output::write_chunk(hsize_t first_row, hsize_t rows, std::span<const std::uint8_t> stored) const {
  std::vector<hsize_t> corner(grow_to(first_row + rows).size());
  corner[0] = first_row;
  require(H5Dwrite_chunk(handle_, H5P_DEFAULT, 0, corner.data(), stored.size(), stored.data()));
}

void Output::write_rows(hsize_t first_row, hsize_t rows, hid_t type, const void* values) const {
  if (rows == 0) return;
  std::vector<hsize_t> count = grow_to(first_row + rows), start(count.size());
  start[0] = first_row;
  count[0] = rows;
  const Handle in_file = adopt(H5Dget_space(handle_));
  require(H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start.data(), nullptr, count.data(), nullptr));
  require(H5Dwrite(handle_, type, space(count), in_file, H5P_DEFAULT, values));
}

void Output::attribute(const std::string& name, const std::string& value) const {
  const char* pointer = value.c_str();
  attribute(name, text_type(H5T_VARIABLE), {}, &pointer);
}

void Output::attribute(const std::string& name, std::span<const std::string> values) const {
  attribute(name, text_type(H5T_VARIABLE), {values.size()}, c_strings(values).data());
}

void Output::attribute(const std::string& name, hid_t type, const std::vector<hsize_t>& shape,
                       const void* values) const {
  if (H5Aexists(handle_, name.c_str()) > 0) require(H5Adelete(handle_, name.c_str()));
  const Handle made = adopt(H5Acreate2(handle_, name.c_str(), type, space(shape), H5P_DEFAULT, H5P_DEFAULT));
  if (std::ranges::count(shape, 0) == 0) require(H5Awrite(made, type, values));
}

void Output::close() {
  try {
    handle_.close("write " + file_);
  } catch (const Error& error) {
    throw plainly(error, file_);
  }
}

}  // namespace guidesweep::hdf5
