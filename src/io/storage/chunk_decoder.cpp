#include "io/storage/chunk_decoder.hpp"

#include <isa-l/igzip_lib.h>

#include <algorithm>
#include <memory>

#include "guidesweep/base/error.hpp"

extern "C" {
#include <lzf.h>
}

namespace guidesweep::io {
namespace {

std::size_t inflate_chunk(std::byte* packed, std::size_t packed_size, std::byte* out, std::size_t room) {
  const auto state = std::make_unique_for_overwrite<inflate_state>();
  isal_inflate_init(state.get());
  state->crc_flag = ISAL_ZLIB;
  state->next_in = reinterpret_cast<std::uint8_t*>(packed);
  state->avail_in = packed_size;
  state->next_out = reinterpret_cast<std::uint8_t*>(out);
  state->avail_out = room;
  return isal_inflate_stateless(state.get()) == ISAL_DECOMP_OK ? state->total_out : 0;
}

/// The shuffle filter stores the first bytes of all values, then all the second bytes, and so on.
template <std::size_t Width>
void unshuffle(const std::byte* __restrict planes, std::size_t count, std::byte* __restrict out) {
  for (std::size_t value = 0; value < count; ++value) {
#pragma GCC unroll 8
    for (std::size_t byte = 0; byte < Width; ++byte) out[value * Width + byte] = planes[byte * count + value];
  }
}

}  // namespace

ChunkDecoder::ChunkDecoder(hdf5::Node array) : array_(std::move(array)) {
  const auto creation = array_.adopt(H5Dget_create_plist(array_.id()));
  if (H5Pget_layout(creation) != H5D_CHUNKED) return;
  chunk_shape_.resize(array_.shape().size());
  array_.require(H5Pget_chunk(creation, chunk_shape_.size(), chunk_shape_.data()));
  chunk_bytes_ = value_bytes_ = H5Tget_size(array_.type());
  for (const hsize_t extent : chunk_shape_) chunk_bytes_ *= extent;
  if (chunk_bytes_ == 0) throw InputError("{} has empty chunks. The file is damaged.", array_.where());

  for (int position = 0; position < H5Pget_nfilters(creation); ++position) {
    filters_.push_back(H5Pget_filter2(creation, position, nullptr, nullptr, nullptr, 0, nullptr, nullptr));
  }
  unsigned edge_options = 0;
  array_.require(H5Pget_chunk_opts(creation, &edge_options));
  knows_filters_ =
      edge_options == 0 && std::ranges::all_of(filters_, [](H5Z_filter_t filter) {
        return filter == H5Z_FILTER_DEFLATE || filter == H5Z_FILTER_SHUFFLE || filter == hdf5::lzf_filter;
      });
}

void ChunkDecoder::undo(H5Z_filter_t filter) {
  if (spare_.size() < chunk_bytes_) spare_.resize(chunk_bytes_);
  if (filter == H5Z_FILTER_DEFLATE) {
    size_ = inflate_chunk(bytes_.data(), size_, spare_.data(), chunk_bytes_);
  } else if (filter == hdf5::lzf_filter) {
    size_ = lzf_decompress(bytes_.data(), size_, spare_.data(), chunk_bytes_);
  } else if (size_ == chunk_bytes_ && value_bytes_ > 1) {
    const auto for_width = value_bytes_ == 2 ? unshuffle<2> : value_bytes_ == 4 ? unshuffle<4> : unshuffle<8>;
    for_width(bytes_.data(), size_ / value_bytes_, spare_.data());
  } else {
    return;
  }
  bytes_.swap(spare_);
}

const std::byte* ChunkDecoder::decode(const hdf5::Shape& corner) {
  if (corner == decoded_corner_) return bytes_.data();
  hsize_t stored = 0;
  if (!knows_filters_ || H5Dget_chunk_storage_size(array_.id(), corner.data(), &stored) < 0 || stored == 0) {
    return nullptr;
  }
  decoded_corner_.clear();
  size_ = 0;
  if (stored <= 2 * chunk_bytes_ + 1024 && chunk_bytes_ <= stored * hdf5::best_compression) {
    size_ = stored;
    if (bytes_.size() < size_) bytes_.resize(size_);
    std::uint32_t skipped_filters = 0;
    array_.require(H5Dread_chunk(array_.id(), H5P_DEFAULT, corner.data(), &skipped_filters, bytes_.data()));
    for (std::size_t position = filters_.size(); position-- > 0 && size_ > 0;) {
      if ((skipped_filters >> position & 1U) == 0) undo(filters_[position]);
    }
  }
  if (size_ != chunk_bytes_) {
    throw InputError("{}: the chunk at position {} is damaged. Copy the file again.", array_.where(),
                     corner[0]);
  }
  decoded_corner_ = corner;
  return bytes_.data();
}

}  // namespace guidesweep::io
