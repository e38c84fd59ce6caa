#include <Eigen/Core>
#include <bit>

#include "numerics/narrow.hpp"
#include "numerics/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "narrow_simd.cpp"
#include <hwy/foreach_target.h>

#include "numerics/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace guidesweep::numerics::HWY_NAMESPACE {

// Where the CPU has no conversion, Highway's own neither rounds nor keeps a NaN.
constexpr bool converts_halves = HWY_TARGET != HWY_EMU128 && HWY_TARGET != HWY_SCALAR;
constexpr hn::Rebind<hwy::float16_t, Floats> halves;
constexpr hn::Rebind<std::uint16_t, Floats> their_bits;

void to_halves(const float* values, std::size_t count, std::uint16_t* out) {
  std::size_t i = 0;
  for (; converts_halves && i + vector_width <= count; i += vector_width)
    hn::StoreU(hn::BitCast(their_bits, hn::DemoteTo(halves, hn::LoadU(floats, values + i))), their_bits,
               out + i);
  for (; i < count; ++i) out[i] = Eigen::numext::bit_cast<std::uint16_t>(Eigen::half(values[i]));
}

void from_halves(const std::uint16_t* bits, std::size_t count, float* out) {
  std::size_t i = 0;
  for (; converts_halves && i + vector_width <= count; i += vector_width)
    hn::StoreU(hn::PromoteTo(floats, hn::BitCast(halves, hn::LoadU(their_bits, bits + i))), floats, out + i);
  for (; i < count; ++i) out[i] = Eigen::numext::bit_cast<Eigen::half>(bits[i]);
}

}  // namespace guidesweep::numerics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace guidesweep::numerics {

HWY_EXPORT(to_halves);
HWY_EXPORT(from_halves);

std::vector<std::uint16_t> narrow(std::span<const float> values) {
  std::vector<std::uint16_t> halves(values.size());
  HWY_DYNAMIC_DISPATCH(to_halves)(values.data(), values.size(), halves.data());
  return halves;
}

std::vector<float> widen(std::span<const std::uint16_t> halves) {
  std::vector<float> values(halves.size());
  HWY_DYNAMIC_DISPATCH(from_halves)(halves.data(), halves.size(), values.data());
  return values;
}

std::vector<std::uint32_t> narrow(std::span<const double> values) {
  std::vector<std::uint32_t> halves(values.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    halves[i] = (std::bit_cast<std::uint64_t>(values[i]) + (1U << 31)) >> 32;
  return halves;
}

std::vector<double> widen(std::span<const std::uint32_t> halves) {
  std::vector<double> values(halves.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = std::bit_cast<double>(std::uint64_t{halves[i]} << 32);
  return values;
}

}  // namespace guidesweep::numerics
#endif
