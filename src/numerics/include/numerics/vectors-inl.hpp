// The vector type of every kernel, and what Highway 1.0 lacks for it. Included once per instruction set.
#if defined(GUIDESWEEP_NUMERICS_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GUIDESWEEP_NUMERICS_VECTORS_INL
#undef GUIDESWEEP_NUMERICS_VECTORS_INL
#else
#define GUIDESWEEP_NUMERICS_VECTORS_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace guidesweep::numerics::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Floats = hn::ScalableTag<float>;
using Vector = hn::Vec<Floats>;
inline constexpr Floats floats;
inline constexpr std::size_t vector_width = hn::MaxLanes(floats);

/// The first `count` ≤ vector_width values at `from`, then zeros. Reads nothing beyond them.
HWY_INLINE Vector load_first(const float* from, std::size_t count) {
  if (count == vector_width) return hn::LoadU(floats, from);
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
  return hn::MaskedLoad(hn::FirstN(floats, count), floats, from);
#else
  float padded[vector_width] = {};
  for (std::size_t i = 0; i < vector_width && i < count; ++i) padded[i] = from[i];
  return hn::LoadU(floats, padded);
#endif
}

/// Writes the first `count` ≤ vector_width values, and nothing beyond them.
HWY_INLINE void store_first(Vector values, float* to, std::size_t count) {
  if (count == vector_width) return hn::StoreU(values, floats, to);
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
  hn::BlendedStore(values, hn::FirstN(floats, count), floats, to);
#else
  float padded[vector_width];
  hn::StoreU(values, floats, padded);
  for (std::size_t i = 0; i < vector_width && i < count; ++i) to[i] = padded[i];
#endif
}

/// One vector's place in arrays of the same length.
struct Place {
  std::size_t first, count;

  HWY_INLINE Vector operator()(const float* array) const { return load_first(array + first, count); }
  HWY_INLINE void store(float* array, Vector values) const { store_first(values, array + first, count); }
  HWY_INLINE void add(float* array, Vector values) const { store(array, (*this)(array) + values); }
};

/// Calls body(Place) along `size` values. Only the last call has a count that is not known at compile time.
/// Mark callers HWY_FLATTEN.
template <class Body>
HWY_INLINE void for_each_vector(std::size_t size, const Body& body) {
  std::size_t first = 0;
  for (; first + vector_width <= size; first += vector_width) body(Place{first, vector_width});
  if (first < size) body(Place{first, size - first});
}

HWY_INLINE Vector all(float value) {
  return hn::Set(floats, value);
}

/// For a value that several multiply-adds use. GCC would load it again for each.
HWY_INLINE Vector in_register(Vector values) {
#if HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2
  asm("" : "+v"(values.raw));
#endif
  return values;
}

// These two are right to 0.04%, and several times faster where the CPU can estimate that well.
inline constexpr bool estimates_well = HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_AVX2;

HWY_INLINE Vector rough_inverse(Vector values) {
  return estimates_well ? hn::ApproximateReciprocal(values) : all(1) / values;
}

HWY_INLINE Vector rough_inverse_root(Vector values) {
  return estimates_well ? hn::ApproximateReciprocalSqrt(values) : all(1) / hn::Sqrt(values);
}

/// Right to 4 parts in a million, for |x| < 80. It takes half the instructions of Highway's.
HWY_INLINE Vector quick_exp(Vector x) {
  const hn::RebindToSigned<Floats> integers;
  const Vector power = x * all(1.44269504F);
  const auto whole = hn::NearestInt(power);
  const Vector rest = power - hn::ConvertTo(floats, whole), square = rest * rest;
  const Vector high =
      hn::MulAdd(square, all(0.00957010F), hn::MulAdd(rest, all(0.05591786F), all(0.24024745F)));
  const Vector fraction = hn::MulAdd(square, high, hn::MulAdd(rest, all(0.69312181F), all(0.99999926F)));
  return hn::BitCast(floats, hn::Add(hn::BitCast(integers, fraction), hn::ShiftLeft<23>(whole)));
}

inline constexpr std::size_t line_floats = 16;

enum class Cache { l2 = 2, l1 = 3 };

/// Starts to fetch the float at near[distance], which need not exist.
template <Cache Level = Cache::l1>
HWY_INLINE void prefetch(const float* near, std::size_t distance) {
  const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(near) + distance * sizeof(float);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<const void*>(address), 0, static_cast<int>(Level));
}

HWY_INLINE float sum_lanes(Vector values) {
  return hn::GetLane(hn::SumOfLanes(floats, values));
}

#if HWY_TARGET != HWY_SCALAR
/// Adds up a vector's groups of four lanes, and stores the four sums.
template <class Tag>
HWY_INLINE void fold_quads(Tag tag, hn::Vec<Tag> values, float* sums) {
  if constexpr (hn::MaxLanes(Tag()) == 4) {
    hn::StoreU(values, tag, sums);
  } else {
    const hn::Half<Tag> half;
    fold_quads(half, hn::Add(hn::LowerHalf(half, values), hn::UpperHalf(half, values)), sums);
  }
}

HWY_INLINE Vector add_interleaved(Vector a, Vector b) {
  return hn::Add(hn::InterleaveLower(floats, a, b), hn::InterleaveUpper(floats, a, b));
}
#endif

/// sums[i] = the sum of the lanes of values[i]. Four at once share their shuffles.
template <std::size_t Count>
HWY_INLINE void sum_lanes(const Vector (&values)[Count], float* sums) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (Count == 4) {
    const Vector even = add_interleaved(values[0], values[2]);
    const Vector odd = add_interleaved(values[1], values[3]);
    return fold_quads(floats, add_interleaved(even, odd), sums);
  }
#endif
  for (std::size_t i = 0; i < Count; ++i) sums[i] = sum_lanes(values[i]);
}

}  // namespace guidesweep::numerics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
