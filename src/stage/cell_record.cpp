#include "cell_record.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

namespace guidesweep::stage {
namespace {

/// Followed by the other entries' indices and values, the small entries' indices and values, and any nibbles.
struct RecordHeader {
  enum class Array : std::uint32_t { none, nibbles, floats };

  std::uint32_t small : 30 = 0;
  Array array : 2 = Array::none;
  std::uint32_t others = 0;
};

constexpr std::size_t short_index_limit = 1 << 16;

template <class T>
void append_array(Bytes& out, const T* items, std::size_t count) {
  out.append(reinterpret_cast<const char*>(items), count * sizeof(T));
}

template <class T>
const T* take_array(const char*& cursor, std::size_t count) {
  const auto* items = reinterpret_cast<const T*>(cursor);
  cursor += count * sizeof(T);
  return items;
}

void append_dense_floats(Row row, std::size_t genes, Bytes& out) {
  const RecordHeader header{.array = RecordHeader::Array::floats};
  append_array(out, &header, 1);
  const std::size_t start = out.size();
  out.resize(start + genes * sizeof(float));
  for (std::size_t i = 0; i < row.indices.size(); ++i) {
    std::memcpy(&out[start + row.indices[i] * sizeof(float)], &row.values[i], sizeof(float));
  }
}

/// Byte i holds gene i in its low half, and gene i + this many in its high half.
std::size_t nibble_bytes(std::size_t genes) {
  return (genes + 15) / 16 * 8;
}

}  // namespace

RecordEncoder::RecordEncoder(std::size_t genes)
    : genes_(genes),
      counts_(genes),
      words_(nibble_bytes(genes) / 4),
      small_values_(genes),
      small_indices_(genes) {}

void RecordEncoder::append_nibbles(std::span<const std::uint32_t> genes, Bytes& out) {
  std::ranges::fill(words_, 0);
  auto* const bytes = reinterpret_cast<std::uint8_t*>(words_.data());
  const std::uint8_t* count = counts_.data();
#pragma GCC unroll 4
  for (const std::uint32_t gene : genes) bytes[gene] = *count++;
  const std::size_t half = words_.size() / 2;
  for (std::size_t i = 0; i < half; ++i) words_[i] |= words_[half + i] << 4;
  append_array(out, words_.data(), half);
}

void RecordEncoder::encode(Row row, Bytes& out) {
  other_indices_.clear();
  other_values_.clear();
  const std::size_t entries = row.indices.size();
  if (entries == 0) return;

  const bool dense = 6 * entries >= genes_;
  const std::size_t indexed = std::ranges::lower_bound(row.indices, short_index_limit) - row.indices.begin();
  std::uint8_t* const counts = counts_.data();
  narrow_counts(row.values, dense ? 15 : 255, counts);
  if (!dense) std::fill(counts + indexed, counts + entries, 0);
  std::size_t small = 0;
  for (std::size_t at = 0; at < entries; ++at) {
    const std::size_t end =
        std::min(entries, std::string_view(reinterpret_cast<char*>(counts), entries).find('\0', at));
    if (!dense) {
      std::copy(row.indices.data() + at, row.indices.data() + end, small_indices_.data() + small);
      std::copy(counts + at, counts + end, small_values_.data() + small);
      small += end - at;
    }
    if (at = end; at == entries) break;
    if (const std::uint8_t count = as_byte(row.values[at], 255); count > 0 && at < indexed) {
      small_indices_[small] = static_cast<std::uint16_t>(row.indices[at]);
      small_values_[small++] = count;
    } else {
      other_indices_.push_back(row.indices[at]);
      other_values_.push_back(row.values[at]);
    }
  }

  const std::size_t others = other_indices_.size();
  if ((dense ? nibble_bytes(genes_) : 0) + 3 * small + 8 * others > 4 * genes_)
    return append_dense_floats(row, genes_, out);
  const RecordHeader header{static_cast<std::uint32_t>(small),
                            dense ? RecordHeader::Array::nibbles : RecordHeader::Array::none,
                            static_cast<std::uint32_t>(others)};
  append_array(out, &header, 1);
  append_array(out, other_indices_.data(), others);
  append_array(out, other_values_.data(), others);
  append_array(out, small_indices_.data(), small);
  append_array(out, small_values_.data(), small);
  if (dense) append_nibbles(row.indices, out);
  out.resize((out.size() + 3) / 4 * 4);
}

void decode_record(std::string_view record, std::span<float> genes) {
  const char* cursor = record.data();
  const RecordHeader header = record.empty() ? RecordHeader() : *take_array<RecordHeader>(cursor, 1);
  const auto* other_indices = take_array<std::uint32_t>(cursor, header.others);
  const auto* other_values = take_array<float>(cursor, header.others);
  const auto* small_indices = take_array<std::uint16_t>(cursor, header.small);
  const auto* small_values = take_array<std::uint8_t>(cursor, header.small);
  if (header.array == RecordHeader::Array::floats) {
    std::memcpy(genes.data(), cursor, genes.size_bytes());
  } else if (header.array == RecordHeader::Array::nibbles) {
    const std::size_t low = std::min(genes.size(), nibble_bytes(genes.size()));
    const auto* bytes = take_array<std::uint8_t>(cursor, low);
    widen_nibbles(bytes, 0, genes.first(low));
    widen_nibbles(bytes, 4, genes.subspan(low));
  } else {
    std::memset(genes.data(), 0, genes.size_bytes());
  }
  for (std::size_t i = 0; i < header.small; ++i) genes[small_indices[i]] = small_values[i];
  for (std::size_t i = 0; i < header.others; ++i) genes[other_indices[i]] = other_values[i];
}

RowSorter::RowSorter(std::size_t features)
    : sums_(features), present_((features + 63) / 64), indices_(features), values_(features) {}

Row RowSorter::canonical(Row row) {
  had_repeats_ = false;
  if (is_canonical(row)) return row;

  for (std::size_t i = 0; i < row.indices.size(); ++i) {
    const std::uint32_t feature = row.indices[i];
    sums_[feature] += row.values[i];
    present_[feature / 64] |= std::uint64_t{1} << feature % 64;
  }
  std::size_t distinct = 0;
  std::size_t kept = 0;
  for (std::size_t word = 0; word < present_.size(); ++word) {
    for (auto bits = std::exchange(present_[word], 0); bits != 0; bits &= bits - 1, ++distinct) {
      const std::size_t feature = word * 64 + std::countr_zero(bits);
      indices_[kept] = static_cast<std::uint32_t>(feature);
      values_[kept] = static_cast<float>(std::exchange(sums_[feature], 0));
      kept += values_[kept] != 0 ? 1 : 0;
    }
  }
  had_repeats_ = distinct < row.indices.size();
  return {{indices_.data(), kept}, {values_.data(), kept}};
}

}  // namespace guidesweep::stage
