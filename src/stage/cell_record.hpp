#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "guidesweep/base/bytes.hpp"

// One cell's genes on disk. If a sixth of the genes are detected, counts up to 15 fill an array of half
// bytes. Other counts up to 255 take a byte beside a 16-bit index. Any other values are listed apart, or all
// fill an array of floats where that is smaller. Equal cells give equal records.
namespace guidesweep::stage {

/// A cell's entries, by feature.
struct Row {
  std::span<const std::uint32_t> indices;
  std::span<const float> values;
};

class RecordEncoder {
 public:
  explicit RecordEncoder(std::size_t genes);

  /// Appends a record, of a multiple of 4 bytes, to `out`.
  /// The indices ascend and no value is zero.
  void encode(Row row, Bytes& out);

 private:
  void append_nibbles(std::span<const std::uint32_t> genes, Bytes& out);

  std::size_t genes_;
  std::vector<std::uint8_t> counts_;  ///< Per entry.
  std::vector<std::uint64_t> words_;  ///< A byte per gene.
  std::vector<std::uint8_t> small_values_;
  std::vector<std::uint16_t> small_indices_;
  std::vector<std::uint32_t> other_indices_;
  std::vector<float> other_values_;
};

/// `record` is aligned to 4 bytes. An empty one is a cell of zeros.
void decode_record(std::string_view record, std::span<float> genes);

/// 0 unless `value` is a whole number from 1 to `most`.
inline std::uint8_t as_byte(float value, float most) {
  const auto count = static_cast<std::uint8_t>(value >= 1 && value <= most ? value : 0);
  return static_cast<float>(count) == value ? count : 0;
}

/// as_byte() of each.
void narrow_counts(std::span<const float> values, float most, std::uint8_t* bytes);

/// Each byte's four bits from `shift` on.
void widen_nibbles(const std::uint8_t* bytes, int shift, std::span<float> floats);

/// Whether the indices strictly ascend and no value is zero.
bool is_canonical(Row row);

/// Makes rows canonical, adding up repeated entries, in linear time.
class RowSorter {
 public:
  explicit RowSorter(std::size_t features);

  /// Valid until the next call, and as long as `row` is.
  Row canonical(Row row);

  /// Whether the last row had a feature more than once.
  bool had_repeats() const { return had_repeats_; }

 private:
  std::vector<double> sums_;
  std::vector<std::uint64_t> present_;  ///< One bit per feature.
  std::vector<std::uint32_t> indices_;
  std::vector<float> values_;
  bool had_repeats_ = false;
};

}  // namespace guidesweep::stage
