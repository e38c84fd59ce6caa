// The two register-tiled loops behind every matrix product and fused training step. Operands are callables,
// and so is what becomes of each result while it is still in a register. Mark callers HWY_FLATTEN.
// Included once per instruction set.
#if defined(GUIDESWEEP_NUMERICS_TILES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef GUIDESWEEP_NUMERICS_TILES_INL
#undef GUIDESWEEP_NUMERICS_TILES_INL
#else
#define GUIDESWEEP_NUMERICS_TILES_INL
#endif

#include "numerics/vectors-inl.hpp"

// An array of vectors stays in registers only if every loop over it is unrolled.
#define GUIDESWEEP_UNROLLED _Pragma("GCC unroll 16")

HWY_BEFORE_NAMESPACE();
namespace guidesweep::numerics::HWY_NAMESPACE {

/// A tile holds 4 × tile_vectors sums, which takes half of the registers.
inline constexpr std::size_t tile_vectors = HWY_TARGET == HWY_AVX3 || HWY_TARGET == HWY_NEON ? 4 : 2;

template <std::size_t Rows, std::size_t Vectors, class A, class B, class Finish>
HWY_INLINE void outer_tile(std::size_t row, std::size_t column, std::size_t count, std::size_t depth,
                           const A& a, const B& b, const Finish& finish) {
  Vector sums[Rows][Vectors];
  GUIDESWEEP_UNROLLED for (auto& line : sums) {
    GUIDESWEEP_UNROLLED for (Vector& sum : line) sum = hn::Zero(floats);
  }
  // The tiles of a strip share the fetching of the next strip.
  const std::size_t ahead =
      4 * line_floats + (Vectors * lanes >= 4 * line_floats ? row / Rows % 2 * 2 * line_floats : 0);
  for (std::size_t k = 0; k < depth; ++k) {
    const float* from = b(k) + column;
    Vector right[Vectors];
    GUIDESWEEP_UNROLLED for (std::size_t v = 0; v < Vectors; ++v) right[v] =
        load_first(from + v * lanes, count);
    if constexpr (Vectors * lanes >= line_floats) prefetch(from, ahead);
    if constexpr (Vectors * lanes >= 4 * line_floats) prefetch(from, ahead + line_floats);
    GUIDESWEEP_UNROLLED for (std::size_t r = 0; r < Rows; ++r) {
      const Vector left = hn::Set(floats, a(row + r, k));
      GUIDESWEEP_UNROLLED for (std::size_t v = 0; v < Vectors; ++v) {
        sums[r][v] = hn::MulAdd(left, right[v], sums[r][v]);
      }
    }
  }
  GUIDESWEEP_UNROLLED for (std::size_t r = 0; r < Rows; ++r) {
    GUIDESWEEP_UNROLLED for (std::size_t v = 0; v < Vectors; ++v) {
      finish(row + r, column + v * lanes, count, sums[r][v]);
    }
  }
}

template <std::size_t Rows, std::size_t Vectors, class... Operands>
HWY_INLINE void outer_strip(std::size_t rows, std::size_t column, std::size_t count, std::size_t depth,
                            const Operands&... operands) {
  std::size_t row = 0;
  for (; row + Rows <= rows; row += Rows) outer_tile<Rows, Vectors>(row, column, count, depth, operands...);
  for (; row < rows; ++row) outer_tile<1, Vectors>(row, column, count, depth, operands...);
}

/// Σ over k < depth of a(row, k) × b(k)[column], with vectors along the columns. a gives a float and b a
/// pointer. finish(row, column, count, Vector) takes the sums of `count` ≤ lanes columns.
template <class A, class B, class Finish>
HWY_INLINE void outer_products(std::size_t rows, std::size_t columns, std::size_t depth, const A& a,
                               const B& b, const Finish& finish) {
  std::size_t column = 0;
  for (; column + tile_vectors * lanes <= columns; column += tile_vectors * lanes) {
    outer_strip<4, tile_vectors>(rows, column, lanes, depth, a, b, finish);
  }
  for (; column < columns; column += lanes) {
    outer_strip<8, 1>(rows, column, std::min(lanes, columns - column), depth, a, b, finish);
  }
}

template <std::size_t Rows, std::size_t Columns, class A, class B, class Finish>
HWY_INLINE void dot_tile(std::size_t row, std::size_t column, std::size_t columns, std::size_t depth,
                         const A& a, const B& b, const Finish& finish) {
  Vector sums[Rows][Columns];
  GUIDESWEEP_UNROLLED for (auto& line : sums) {
    GUIDESWEEP_UNROLLED for (Vector& sum : line) sum = hn::Zero(floats);
  }
  const auto step = [&](std::size_t k, std::size_t count) HWY_ATTR {
    Vector left[Rows];
    GUIDESWEEP_UNROLLED for (std::size_t r = 0; r < Rows; ++r) left[r] = load_first(a(row + r) + k, count);
    GUIDESWEEP_UNROLLED for (std::size_t c = 0; c < Columns; ++c) {
      const Vector right = load_first(b(column + c) + k, count);
      GUIDESWEEP_UNROLLED for (std::size_t r = 0; r < Rows; ++r) sums[r][c] =
          hn::MulAdd(left[r], right, sums[r][c]);
    }
  };
  // The tiles of a strip share the fetching of the next strip.
  const auto upcoming = [&](std::size_t turn) {
    return b(std::min(column + Columns + turn % Columns, columns - 1));
  };
  const float* const ahead[] = {upcoming(row / 2), upcoming(row / 2 + 1)};
  std::size_t k = 0;
  for (; k + lanes <= depth; k += lanes) {
    if constexpr (lanes > 1) prefetch<Cache::l2>(ahead[0], k);
    if constexpr (lanes > 1 && Rows == 4) prefetch<Cache::l2>(ahead[1], k);
    step(k, lanes);
  }
  if (k < depth) step(k, depth - k);
  GUIDESWEEP_UNROLLED for (std::size_t r = 0; r < Rows; ++r) finish(row + r, column, sums[r]);
}

template <std::size_t Columns, class... Operands>
HWY_INLINE void dot_strip(std::size_t rows, std::size_t column, const Operands&... operands) {
  std::size_t row = 0;
  for (; row + tile_vectors <= rows; row += tile_vectors) {
    dot_tile<tile_vectors, Columns>(row, column, operands...);
  }
  for (; row < rows; ++row) dot_tile<1, Columns>(row, column, operands...);
}

/// Σ over k < depth of a(row)[k] × b(column)[k], with vectors along k. Both give pointers; b's values are
/// read once, and a's many times. finish(row, column, sums) takes an array of Vectors for consecutive
/// columns, to be given to sum_lanes().
template <class A, class B, class Finish>
HWY_INLINE void dot_products(std::size_t rows, std::size_t columns, std::size_t depth, const A& a, const B& b,
                             const Finish& finish) {
  std::size_t column = 0;
  for (; column + 4 <= columns; column += 4) dot_strip<4>(rows, column, columns, depth, a, b, finish);
  for (; column < columns; ++column) dot_strip<1>(rows, column, columns, depth, a, b, finish);
}

}  // namespace guidesweep::numerics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
