#include "hdf5/handle.hpp"

#include <fmt/core.h>

#include <string>

extern "C" {
#include <lzf.h>
}

namespace guidesweep::hdf5 {
namespace {

std::string innermost_cause() {
  std::string cause = "no reason given";
  const auto keep_first = [](unsigned depth, const H5E_error2_t* error, void* out) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(out) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &cause);
  return cause;
}

// The third parameter is the size of a chunk in bytes. Returning 0 is failure, or leaves a chunk unpacked.
std::size_t apply_lzf(unsigned flags, std::size_t parameter_count, const unsigned* parameters,
                      std::size_t given_size, std::size_t* capacity, void** buffer) {
  const auto code = (flags & H5Z_FLAG_REVERSE) != 0 ? lzf_decompress : lzf_compress;
  constexpr std::size_t best_ratio = 88;  // Three bytes can stand for 264.
  std::size_t room = given_size * best_ratio;
  if (parameter_count >= 3 && parameters[2] != 0) room = parameters[2];
  for (const std::size_t attempt : {room, given_size * best_ratio}) {
    // Chunks of variable-length text are larger on disk than the parameter says.
    void* coded = H5allocate_memory(attempt, false);
    if (coded == nullptr) return 0;
    if (const std::size_t size = code(*buffer, given_size, coded, attempt)) {
      H5free_memory(std::exchange(*buffer, coded));
      *capacity = attempt;
      return size;
    }
    H5free_memory(coded);
  }
  return 0;
}

}  // namespace

Error::Error(std::string_view action)
    : std::runtime_error(fmt::format("cannot {}: {}", action, innermost_cause())) {}

void provide_lzf() {
  const H5Z_class2_t lzf{H5Z_CLASS_T_VERS, lzf_filter, 1, 1, "lzf", nullptr, nullptr, apply_lzf};
  if (H5Zfilter_avail(lzf_filter) <= 0) check(H5Zregister(&lzf), "register the lzf filter");
}

void check(std::int64_t status, std::string_view action) {
  if (status < 0) throw Error(action);
}

Handle::Handle(hid_t id, std::string_view action) : id_(id) {
  check(id, action);
}

Handle::Handle(const Handle& other) : id_(other.id_) {
  if (id_ >= 0) H5Iinc_ref(id_);
}

Handle::~Handle() {
  // MPI_Finalize shuts HDF5 down, and every identifier with it.
  if (id_ >= 0 && H5Iis_valid(id_) > 0) H5Idec_ref(id_);
}

void Handle::close(std::string_view action) {
  if (id_ >= 0) check(H5Idec_ref(std::exchange(id_, H5I_INVALID_HID)), action);
}

Handle narrow_type(hid_t wide) {
  constexpr std::string_view action = "describe a narrow number";
  const std::size_t bits = 4 * H5Tget_size(wide), exponent = bits == 16 ? 5 : 11,
                    fraction = bits - 1 - exponent;
  Handle type(H5Tcopy(wide), action);
  check(H5Tset_fields(type, bits - 1, fraction, exponent, 0, fraction), action);
  check(H5Tset_size(type, bits / 8), action);
  check(H5Tset_ebias(type, (1U << (exponent - 1)) - 1), action);
  return type;
}

Handle text_type(std::size_t width) {
  constexpr std::string_view action = "make a text type";
  Handle type(H5Tcopy(H5T_C_S1), action);
  check(H5Tset_size(type, width), action);
  check(H5Tset_cset(type, H5T_CSET_UTF8), action);
  if (width != H5T_VARIABLE) check(H5Tset_strpad(type, H5T_STR_NULLPAD), action);
  return type;
}

}  // namespace guidesweep::hdf5
