#include "cell_record.hpp"
#include "numerics/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "rows_simd.cpp"
#include <hwy/foreach_target.h>

#include "numerics/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace guidesweep::stage::HWY_NAMESPACE {

using namespace numerics::HWY_NAMESPACE;

constexpr hn::Rebind<std::uint8_t, Floats> narrow;
constexpr hn::RebindToSigned<Floats> wide;

void narrow_row(const float* values, std::size_t count, float most, std::uint8_t* bytes) {
  std::size_t i = 0;
  for (; i + vector_width <= count; i += vector_width) {
    const Vector value = hn::LoadU(floats, values + i);
    const auto whole =
        hn::ConvertTo(wide, hn::IfThenElseZero(hn::And(value > all(0), value <= all(most)), value));
    const auto fits = hn::RebindMask(wide, hn::ConvertTo(floats, whole) == value);
    hn::StoreU(hn::DemoteTo(narrow, hn::IfThenElseZero(fits, whole)), narrow, bytes + i);
  }
  for (; i < count; ++i) bytes[i] = as_byte(values[i], most);
}

void widen_row(const std::uint8_t* bytes, int shift, float* out, std::size_t count) {
  std::size_t i = 0;
  for (; i + vector_width <= count; i += vector_width) {
    const auto shifted = hn::ShiftRightSame(hn::PromoteTo(wide, hn::LoadU(narrow, bytes + i)), shift);
    hn::StoreU(hn::ConvertTo(floats, hn::And(shifted, hn::Set(wide, 15))), floats, out + i);
  }
  for (; i < count; ++i) out[i] = static_cast<float>(bytes[i] >> shift & 15);
}

bool check_row(const std::uint32_t* indices, const float* values, std::size_t count) {
  const hn::RebindToUnsigned<Floats> words;
  std::size_t i = 0;
  for (; i + vector_width < count; i += vector_width) {
    if (!hn::AllTrue(words, hn::Lt(hn::LoadU(words, indices + i), hn::LoadU(words, indices + i + 1))) ||
        !hn::AllFalse(floats, hn::Eq(hn::LoadU(floats, values + i), hn::Zero(floats)))) {
      return false;
    }
  }
  for (; i < count; ++i) {
    if (values[i] == 0 || (i + 1 < count && indices[i] >= indices[i + 1])) return false;
  }
  return true;
}

}  // namespace guidesweep::stage::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace guidesweep::stage {

HWY_EXPORT(narrow_row);
HWY_EXPORT(widen_row);
HWY_EXPORT(check_row);

void narrow_counts(std::span<const float> values, float most, std::uint8_t* bytes) {
  HWY_DYNAMIC_DISPATCH(narrow_row)(values.data(), values.size(), most, bytes);
}

void widen_nibbles(const std::uint8_t* bytes, int shift, std::span<float> floats) {
  HWY_DYNAMIC_DISPATCH(widen_row)(bytes, shift, floats.data(), floats.size());
}

bool is_canonical(Row row) {
  return HWY_DYNAMIC_DISPATCH(check_row)(row.indices.data(), row.values.data(), row.indices.size());
}

}  // namespace guidesweep::stage
#endif
