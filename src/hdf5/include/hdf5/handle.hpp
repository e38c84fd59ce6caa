#pragma once

#include <hdf5.h>

#include <cstdint>
#include <stdexcept>
#include <string_view>
#include <type_traits>
#include <utility>

/// HDF5 is not thread-safe: use all of this from one thread at a time.
namespace guidesweep::hdf5 {

constexpr H5Z_filter_t lzf_filter = 32000;

/// A failed HDF5 call, with the innermost cause from the library's error stack.
class Error : public std::runtime_error {
 public:
  explicit Error(std::string_view action);
};

/// Gives HDF5 h5py's lzf filter, unless it has one.
void provide_lzf();

/// Throws Error if `status` is negative. `action` completes "cannot ...".
void check(std::int64_t status, std::string_view action);

/// Shared ownership of any HDF5 identifier.
class Handle {
 public:
  Handle() = default;
  /// Adopts the result of an HDF5 call, or throws as check() does.
  Handle(hid_t id, std::string_view action);
  Handle(const Handle& other);
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, H5I_INVALID_HID)) {}
  Handle& operator=(Handle other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle();

  operator hid_t() const { return id_; }

  /// Lets go now and, unlike the destructor, reports a failure such as a full disk.
  void close(std::string_view action);

 private:
  hid_t id_ = H5I_INVALID_HID;
};

template <class T>
hid_t native_type() {
  if constexpr (std::is_same_v<T, float>) return H5T_NATIVE_FLOAT;
  if constexpr (std::is_same_v<T, double>) return H5T_NATIVE_DOUBLE;
  static_assert(std::is_arithmetic_v<T>);
  constexpr bool is_signed = std::is_signed_v<T>;
  if constexpr (sizeof(T) == 1) return is_signed ? H5T_NATIVE_INT8 : H5T_NATIVE_UINT8;
  if constexpr (sizeof(T) == 2) return is_signed ? H5T_NATIVE_INT16 : H5T_NATIVE_UINT16;
  if constexpr (sizeof(T) == 4) return is_signed ? H5T_NATIVE_INT32 : H5T_NATIVE_UINT32;
  return is_signed ? H5T_NATIVE_INT64 : H5T_NATIVE_UINT64;
}

/// The type that numerics::narrow() gives a float or a double. HDF5 1.10 has a name for neither.
Handle narrow_type(hid_t wide);

/// UTF-8 text: null-padded to `width` bytes, or of variable length for H5T_VARIABLE.
Handle text_type(std::size_t width);

}  // namespace guidesweep::hdf5
