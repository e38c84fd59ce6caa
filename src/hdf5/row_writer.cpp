#include "row_writer.hpp"

#include <isa-l/igzip_lib.h>
#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <memory>

namespace guidesweep::hdf5 {
namespace {

using Chunk = std::vector<std::uint8_t>;

/// As HDF5's filter does: the first bytes of all values, then all the second bytes, and so on.
template <std::size_t Width>
void shuffle_bytes(const std::uint8_t* __restrict values, std::size_t count,
                   std::uint8_t* __restrict planes) {
  for (std::size_t value = 0; value < count; ++value) {
#pragma GCC unroll 8
    for (std::size_t byte = 0; byte < Width; ++byte)
      planes[byte * count + value] = values[value * Width + byte];
  }
}

Chunk deflated(std::span<std::uint8_t> plain) {
  const auto stream = std::make_unique<isal_zstream>();  // Zeroed, or the bytes would differ from run to run.
  const auto tables = std::make_unique<std::uint8_t[]>(ISAL_DEF_LVL2_DEFAULT);
  Chunk packed(plain.size() + plain.size() / 1000 + 1024);
  isal_deflate_stateless_init(stream.get());
  stream->level = 2;
  stream->level_buf = tables.get();
  stream->level_buf_size = ISAL_DEF_LVL2_DEFAULT;
  stream->gzip_flag = IGZIP_ZLIB;
  stream->next_in = plain.data();
  stream->avail_in = plain.size();
  stream->next_out = packed.data();
  stream->avail_out = packed.size();
  if (isal_deflate_stateless(stream.get()) != COMP_OK) throw std::runtime_error("cannot compress a chunk");
  packed.resize(stream->total_out);
  return packed;
}

}  // namespace

RowWriter::RowWriter(const Output& parent, const std::string& name, hid_t type,
                     const std::vector<hsize_t>& shape, Storage storage)
    : dataset_(parent.dataset(name, type, shape, storage)),
      type_(type),
      storage_(std::move(storage)),
      value_bytes_(H5Tget_size(type)),
      row_bytes_(value_bytes_ * (shape.size() > 1 ? shape[1] : 1)) {}

void RowWriter::append(const void* values, hsize_t rows) {
  if (storage_.gzip != 1) {
    dataset_.write_rows(written_, rows, type_, values);
    written_ += rows;
    return;
  }
  const auto* bytes = static_cast<const std::uint8_t*>(values);
  waiting_.insert(waiting_.end(), bytes, bytes + rows * row_bytes_);
  constexpr std::size_t chunks_at_once = 8;  // Fixed, so that threads have no say in the file's layout.
  const std::size_t batch = chunks_at_once * storage_.chunk[0] * row_bytes_;
  if (waiting_.size() >= batch) write_chunks(waiting_.size() - waiting_.size() % batch);
}

void RowWriter::write_chunks(std::size_t bytes) {
  const std::size_t chunk_bytes = storage_.chunk[0] * row_bytes_;
  std::vector<Chunk> chunks((bytes + chunk_bytes - 1) / chunk_bytes);
  const std::size_t left = waiting_.size() - bytes;
  waiting_.resize(chunks.size() * chunk_bytes + left);  // The last chunk is stored whole.
  tbb::parallel_for(std::size_t{0}, chunks.size(), [&](std::size_t i) {
    const std::span values(&waiting_[i * chunk_bytes], chunk_bytes);
    Chunk planes(storage_.shuffle ? chunk_bytes : 0);
    (value_bytes_ == 4 ? shuffle_bytes<4> : shuffle_bytes<8>)(values.data(), planes.size() / value_bytes_,
                                                              planes.data());
    chunks[i] = deflated(storage_.shuffle ? planes : values);
  });
  const hsize_t end = written_ + bytes / row_bytes_;
  for (const Chunk& chunk : chunks) {
    const hsize_t rows = std::min(storage_.chunk[0], end - written_);
    dataset_.write_chunk(written_, rows, chunk);
    written_ += rows;
  }
  waiting_.erase(waiting_.begin(), waiting_.end() - static_cast<std::ptrdiff_t>(left));
}

void RowWriter::close() {
  if (!waiting_.empty()) write_chunks(waiting_.size());
  dataset_.close();
}

}  // namespace guidesweep::hdf5
