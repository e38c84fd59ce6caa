#include <oneapi/tbb/parallel_for_each.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <array>
#include <bit>

#include "guidesweep/base/error.hpp"
#include "hdf5/node.hpp"
#include "storage/codecs.hpp"
#include "storage/element.hpp"

namespace guidesweep::io {
namespace {

/// The shuffle filter stores the first bytes of all values, then all the second bytes, and so on.
template <std::size_t Width>
void unshuffle(const std::byte* __restrict planes, std::size_t count, std::byte* __restrict out) {
  for (std::size_t value = 0; value < count; ++value) {
#pragma GCC unroll 8
    for (std::size_t byte = 0; byte < Width; ++byte) out[value * Width + byte] = planes[byte * count + value];
  }
}

/// Undoes gzip, lzf and shuffle outside HDF5, whose own pipeline takes twice as long.
class Hdf5Array : public StoredArray {
 public:
  Hdf5Array(hdf5::Node array, std::size_t dimensions) : array_(std::move(array)), dimensions_(dimensions) {
    const hdf5::Shape shape = array_.shape();
    if (shape.size() != dimensions || !array_.holds_numbers()) {
      throw InputError("{} should be an array of numbers with {} dimensions.", array_.where(), dimensions);
    }
    array_.stored_size();
    layout_.whole = first_box(shape);
    const bool is_usual = find_type();
    find_chunks();
    can_decode_ = can_decode_ && is_usual;
  }

  Layout layout() const override { return layout_; }

  /// HDF5 must read a chunk under other filters, and one of a matrix that was never written.
  bool decode(std::size_t row, std::size_t column, std::byte* out) override {
    if (!can_decode_) return false;
    if (column < first_ahead_ || column >= first_ahead_ + ahead_.size() * layout_.chunk.columns)
      read_ahead(column);
    if (!ahead_.empty()) {
      std::ranges::copy(ahead_[(column - first_ahead_) / layout_.chunk.columns].plain, out);
      return true;
    }
    if (!fetch(in_file(row, column), out, one_)) return false;
    if (!filters_.empty()) expand(one_, out);
    return true;
  }

  void read(const Box& box, std::byte* out) override {
    array_.read(in_file(box.row, box.column), in_file(box.rows, box.columns), memory_type_, out);
  }

 private:
  Box first_box(const hdf5::Shape& size) const { return {0, 0, dimensions_ == 1 ? 1 : size[0], size.back()}; }

  hdf5::Shape in_file(std::size_t row, std::size_t column) const {
    return dimensions_ == 1 ? hdf5::Shape{column} : hdf5::Shape{row, column};
  }

  /// False for an unusual type, which HDF5 then converts to the last one tried.
  bool find_type() {
    const hdf5::Handle stored = array_.type();
    const hdf5::Handle half = hdf5::narrow_type(H5T_NATIVE_FLOAT);
    const auto is_among = [&](char kind, std::initializer_list<hid_t> types) {
      return std::ranges::any_of(types, [&](hid_t type) {
        memory_type_ = array_.adopt(H5Tcopy(type));
        layout_.kind = kind;
        layout_.value_bytes = H5Tget_size(type);
        return H5Tequal(stored, type) > 0;
      });
    };
    return is_among('i', {H5T_NATIVE_INT32, H5T_NATIVE_INT64, H5T_NATIVE_INT16, H5T_NATIVE_INT8}) ||
           is_among('u', {H5T_NATIVE_UINT32, H5T_NATIVE_UINT64, H5T_NATIVE_UINT16, H5T_NATIVE_UINT8}) ||
           is_among('f', {H5T_NATIVE_FLOAT, half, H5T_NATIVE_DOUBLE});
  }

  void find_chunks() {
    const auto creation = array_.adopt(H5Dget_create_plist(array_.id()));
    if (H5Pget_layout(creation) != H5D_CHUNKED) return;
    hdf5::Shape shape(dimensions_);
    array_.require(H5Pget_chunk(creation, shape.size(), shape.data()));
    const Box chunk = first_box(shape);
    chunk_bytes_ = chunk.rows * chunk.columns * layout_.value_bytes;
    if (chunk_bytes_ == 0) throw InputError("{} has empty chunks. The file is damaged.", array_.where());

    for (int position = 0; position < H5Pget_nfilters(creation); ++position) {
      filters_.push_back(H5Pget_filter2(creation, position, nullptr, nullptr, nullptr, 0, nullptr, nullptr));
    }
    unsigned edge_options = 0;
    array_.require(H5Pget_chunk_opts(creation, &edge_options));
    can_decode_ =
        edge_options == 0 && std::ranges::all_of(filters_, [](H5Z_filter_t filter) {
          return filter == H5Z_FILTER_DEFLATE || filter == H5Z_FILTER_SHUFFLE || filter == hdf5::lzf_filter;
        });
    // Without filters, HDF5 reads any part of a chunk that is too large for its cache directly.
    constexpr std::size_t cached_values = 1 << 18;
    if (!filters_.empty() || chunk.rows * chunk.columns <= cached_values) layout_.chunk = chunk;
  }

  /// A chunk on its way through the filters.
  struct Chunk {
    hdf5::Shape corner;
    std::uint32_t skipped = 0;  ///< A bit for each filter that its writer left out, as it would not pay.
    std::size_t size = 0;       ///< Of what `packed` holds; 0 once that proves damaged.
    std::vector<std::byte> packed, spare, plain;
  };

  void undo(H5Z_filter_t filter, Chunk& chunk, std::byte* out) const {
    constexpr std::array by_width{unshuffle<1>, unshuffle<2>, unshuffle<4>, unshuffle<8>};
    if (filter != H5Z_FILTER_SHUFFLE) {
      chunk.size = decompress(filter == H5Z_FILTER_DEFLATE ? Codec::zlib : Codec::lzf,
                              {chunk.packed.data(), chunk.size}, {out, chunk_bytes_});
    } else if (chunk.size == chunk_bytes_) {
      by_width.at(std::countr_zero(layout_.value_bytes))(chunk.packed.data(),
                                                         chunk.size / layout_.value_bytes, out);
    } else {
      chunk.size = 0;
    }
  }

  /// 0 for a chunk that HDF5 must read.
  std::size_t stored_bytes(const hdf5::Shape& corner) const {
    hsize_t stored = 0;
    H5E_BEGIN_TRY {
      if (H5Dget_chunk_storage_size(array_.id(), corner.data(), &stored) < 0) stored = 0;
    }
    H5E_END_TRY
    // A dense matrix may leave chunks of zeros unwritten. In a sparse one, a writer must have been stopped.
    if (stored == 0 && corner.size() > 1) return 0;
    const bool is_plausible = filters_.empty() ? stored == chunk_bytes_
                                               : stored <= 2 * chunk_bytes_ + 1024 &&
                                                     chunk_bytes_ <= stored * hdf5::best_compression;
    if (!is_plausible) refuse(corner);
    return stored;
  }

  [[noreturn]] void refuse(const hdf5::Shape& corner) const {
    throw InputError("{}: the chunk at position {} is damaged or missing. Copy the file again.",
                     array_.where(), corner[0]);
  }

  /// Into `chunk`, or into `unfiltered` if there are no filters. False for one that HDF5 must read.
  bool fetch(const hdf5::Shape& corner, std::byte* unfiltered, Chunk& chunk) const {
    chunk.corner = corner;
    chunk.size = stored_bytes(corner);
    if (chunk.size == 0) return false;
    if (!filters_.empty()) chunk.packed.resize(std::max({chunk.packed.size(), chunk.size, chunk_bytes_}));
    void* into = filters_.empty() ? unfiltered : chunk.packed.data();
#if H5_VERSION_GE(2, 0, 0)
    array_.require(
        H5Dread_chunk2(array_.id(), H5P_DEFAULT, corner.data(), &chunk.skipped, into, &chunk.size));
#else
    array_.require(H5Dread_chunk(array_.id(), H5P_DEFAULT, corner.data(), &chunk.skipped, into));
#endif
    return true;
  }

  /// The first filter is undone last, straight into `out`. It calls nothing of HDF5's.
  void expand(Chunk& chunk, std::byte* out) const {
    for (std::size_t position = filters_.size() - 1; position > 0 && chunk.size > 0; --position) {
      if ((chunk.skipped >> position & 1U) != 0) continue;
      chunk.spare.resize(chunk.packed.size());
      undo(filters_[position], chunk, chunk.spare.data());
      chunk.packed.swap(chunk.spare);
    }
    if ((chunk.skipped & 1U) == 0 && chunk.size > 0) {
      undo(filters_.front(), chunk, out);
    } else if (chunk.size == chunk_bytes_) {
      std::copy_n(chunk.packed.data(), chunk.size, out);
    }
    if (chunk.size != chunk_bytes_) refuse(chunk.corner);
  }

  /// A sparse matrix's arrays are read in order, so spare threads can inflate the chunks that come next.
  void read_ahead(std::size_t column) {
    constexpr std::size_t room = 8 << 20;
    const std::size_t threads = tbb::this_task_arena::max_concurrency(), step = layout_.chunk.columns;
    if (dimensions_ > 1 || filters_.empty() || threads == 1 || 2 * chunk_bytes_ > room) return;
    std::vector<Chunk> chunks = std::exchange(ahead_, {});
    chunks.resize(
        std::min({16 * threads, room / chunk_bytes_, (layout_.whole.columns - column + step - 1) / step}));
    for (std::size_t i = 0; i < chunks.size(); ++i) fetch({column + i * step}, nullptr, chunks[i]);
    tbb::parallel_for_each(chunks, [&](Chunk& chunk) {
      chunk.plain.resize(chunk_bytes_);
      expand(chunk, chunk.plain.data());
    });
    ahead_ = std::move(chunks);
    first_ahead_ = column;
  }

  hdf5::Node array_;
  std::size_t dimensions_;
  Layout layout_;
  hdf5::Handle memory_type_;
  std::vector<H5Z_filter_t> filters_;
  bool can_decode_ = false;
  std::size_t chunk_bytes_ = 0;
  Chunk one_;
  std::vector<Chunk> ahead_;
  std::size_t first_ahead_ = 0;  ///< The column at which those start.
};

class Hdf5Backend : public Element::Backend {
 public:
  explicit Hdf5Backend(hdf5::Node node) : node_(std::move(node)) {}

  std::string where() const override { return node_.where(); }

  Content content() const override {
    if (node_.is_group()) return Content::group;
    if (node_.holds_text()) return Content::text;
    if (!node_.holds_numbers()) return Content::other;
    const hdf5::Handle type = node_.type();
    return H5Tget_class(type) == H5T_ENUM && H5Tget_nmembers(type) == 2 ? Content::booleans
                                                                        : Content::numbers;
  }

  std::vector<std::string> members() const override { return node_.members(); }
  Element::Shared find(const std::string& path) const override { return share(node_.find(path)); }
  Element::Shared attribute(const std::string& name) const override { return share(node_.attribute(name)); }
  std::size_t size() const override { return node_.size(); }
  std::vector<std::string> texts(std::size_t first, std::size_t count) const override {
    return node_.texts(first, count);
  }
  std::vector<double> numbers() const override { return node_.numbers<double>(); }

  std::unique_ptr<StoredArray> array(std::size_t dimensions) const override {
    return std::make_unique<Hdf5Array>(node_, dimensions);
  }

 private:
  static Element::Shared share(const std::optional<hdf5::Node>& node) {
    return node ? std::make_shared<Hdf5Backend>(*node) : nullptr;
  }

  hdf5::Node node_;
};

}  // namespace

Element open_hdf5(const std::filesystem::path& file) {
  return Element([file] { return std::make_shared<Hdf5Backend>(hdf5::Node::open(file)); });
}

}  // namespace guidesweep::io
