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

/// A tile's place. Tiles run down a strip of columns, and take turns at prefetching the next strip.
struct Tile {
  std::size_t row;
  std::size_t column;
  std::size_t rows;  ///< Of the whole product.
  std::size_t columns;
  std::size_t depth;
};

template <std::size_t Rows, std::size_t Columns>
HWY_INLINE void set_to_zero(Vector (&sums)[Rows][Columns]) {
  GUIDESWEEP_UNROLLED for (auto& line : sums) {
    GUIDESWEEP_UNROLLED for (Vector& sum : line) sum = hn::Zero(floats);
  }
}

/// Each of the tile's vectors has `count` columns.
template <std::size_t Rows, std::size_t Vectors, bool Prefetch, class A, class B, class Finish>
HWY_INLINE void outer_tile(Tile tile, std::size_t count, const A& a, const B& b, const Finish& finish) {
  constexpr std::size_t lines = Prefetch ? Vectors * vector_width / line_floats : 0;
  const std::size_t ahead =
      (lines == 4 && tile.row / Rows % 2 == 1 ? 6 : std::max<std::size_t>(lines, 4)) * line_floats;
  Vector sums[Rows][Vectors];
  set_to_zero(sums);
  for (std::size_t k = 0; k < tile.depth; ++k) {
    const float* from = b(k) + tile.column;
    GUIDESWEEP_UNROLLED for (std::size_t line = 0; line != lines; ++line) {
      if (line < 2 || tile.rows < 2 * Rows) prefetch(from, ahead + line * line_floats);
    }
    Vector right[Vectors];
    GUIDESWEEP_UNROLLED for (std::size_t v = 0; v < Vectors; ++v) {
      right[v] = in_register(load_first(from + v * vector_width, count));
    }
    GUIDESWEEP_UNROLLED for (std::size_t r = 0; r < Rows; ++r) {
      const Vector left = hn::Set(floats, a(tile.row + r, k));
      GUIDESWEEP_UNROLLED for (std::size_t v = 0; v < Vectors; ++v) {
        sums[r][v] = hn::MulAdd(left, right[v], sums[r][v]);
      }
    }
  }
  GUIDESWEEP_UNROLLED for (std::size_t r = 0; r < Rows; ++r) {
    GUIDESWEEP_UNROLLED for (std::size_t v = 0; v < Vectors; ++v) {
      finish(tile.row + r, tile.column + v * vector_width, count, sums[r][v]);
    }
  }
}

template <std::size_t Vectors, bool Prefetch, class... Operands>
HWY_INLINE void outer_strip(Tile tile, std::size_t count, const Operands&... operands) {
  if constexpr (Vectors == 1) {  // Fewer sums could not hide a multiply-add's latency.
    for (; tile.row + 8 <= tile.rows; tile.row += 8) outer_tile<8, 1, Prefetch>(tile, count, operands...);
  }
  if constexpr (Vectors > 1 && Prefetch) {  // A single row takes as long as a tile, and folds come in fives.
    for (; (tile.rows - tile.row) % 4 != 0 && tile.row + 5 <= tile.rows; tile.row += 5)
      outer_tile<5, Vectors, Prefetch>(tile, count, operands...);
  }
  for (; tile.row + 4 <= tile.rows; tile.row += 4) outer_tile<4, Vectors, Prefetch>(tile, count, operands...);
  if constexpr (Vectors > 1 && Prefetch) {
    if (tile.row + 3 == tile.rows) return outer_tile<3, Vectors, Prefetch>(tile, count, operands...);
  }
  for (; tile.row < tile.rows; ++tile.row) outer_tile<1, Vectors, Prefetch>(tile, count, operands...);
}

/// Σ over k < depth of a(row, k) × b(k)[column], with vectors along the columns. a gives a float and b a
/// pointer. finish(row, column, count, Vector) takes the sums of `count` ≤ vector_width columns. If b is sure
/// to be in cache, not prefetching it saves a tenth of the time.
template <bool Prefetch = true, class A, class B, class Finish>
HWY_INLINE void outer_products(std::size_t rows, std::size_t columns, std::size_t depth, const A& a,
                               const B& b, const Finish& finish) {
  Tile tile{0, 0, rows, columns, depth};
  if constexpr (Prefetch) {  // A lone row needs more sums to hide a multiply-add's latency.
    for (; rows == 1 && tile.column + 8 * vector_width <= columns; tile.column += 8 * vector_width)
      outer_tile<1, 8, true>(tile, vector_width, a, b, finish);
  }
  for (; tile.column + tile_vectors * vector_width <= columns; tile.column += tile_vectors * vector_width) {
    outer_strip<tile_vectors, Prefetch>(tile, vector_width, a, b, finish);
  }
  for (; tile.column < columns; tile.column += vector_width) {
    outer_strip<1, Prefetch>(tile, std::min(vector_width, columns - tile.column), a, b, finish);
  }
}

template <std::size_t Rows, std::size_t Columns, class A, class B, class Finish>
HWY_INLINE void dot_tile(Tile tile, const A& a, const B& b, const Finish& finish) {
  Vector sums[Rows][Columns];
  set_to_zero(sums);
  const auto step = [&](std::size_t k, std::size_t count) HWY_ATTR {
    Vector left[Rows];
    GUIDESWEEP_UNROLLED for (std::size_t r = 0; r < Rows; ++r) {
      left[r] = in_register(load_first(a(tile.row + r) + k, count));
    }
    GUIDESWEEP_UNROLLED for (std::size_t c = 0; c < Columns; ++c) {
      const Vector right = in_register(load_first(b(tile.column + c) + k, count));
      GUIDESWEEP_UNROLLED for (std::size_t r = 0; r < Rows; ++r) {
        sums[r][c] = hn::MulAdd(left[r], right, sums[r][c]);
      }
    }
  };
  // A strip's tiles take turns at prefetching the columns of the next.
  constexpr std::size_t turn = Rows > 1 ? std::min<std::size_t>(Columns, 2) : Columns;
  const float* ahead[turn];
  GUIDESWEEP_UNROLLED for (std::size_t c = 0; c < turn; ++c) {
    ahead[c] = b(std::min(tile.column + Columns + (tile.row / Rows * turn + c) % Columns, tile.columns - 1));
  }
  std::size_t k = 0;
  for (; k + vector_width <= tile.depth; k += vector_width) {
    GUIDESWEEP_UNROLLED for (std::size_t c = 0; c < turn; ++c) {
      if (vector_width > 1) prefetch<Cache::l2>(ahead[c], k);
    }
    step(k, vector_width);
  }
  if (k < tile.depth) step(k, tile.depth - k);
  GUIDESWEEP_UNROLLED for (std::size_t r = 0; r < Rows; ++r) finish(tile.row + r, tile.column, sums[r]);
}

template <std::size_t Columns, class... Operands>
HWY_INLINE void dot_strip(Tile tile, const Operands&... operands) {
  constexpr std::size_t most = std::max<std::size_t>(tile_vectors, 3);  // Three rows fill 16 registers.
  for (; tile.row + most <= tile.rows && tile.row + most + 1 != tile.rows; tile.row += most)
    dot_tile<most, Columns>(tile, operands...);
  for (; tile.row + 2 <= tile.rows; tile.row += 2) dot_tile<2, Columns>(tile, operands...);
  for (; tile.row < tile.rows; ++tile.row) dot_tile<1, Columns>(tile, operands...);
}

/// Σ over k < depth of a(row)[k] × b(column)[k], with vectors along k. Both give pointers; b's values are
/// read once, and a's many times. finish(row, column, sums) takes an array of Vectors for consecutive
/// columns, to be given to sum_lanes().
template <class A, class B, class Finish>
HWY_INLINE void dot_products(std::size_t rows, std::size_t columns, std::size_t depth, const A& a, const B& b,
                             const Finish& finish) {
  Tile tile{0, 0, rows, columns, depth};
  for (; tile.column + 4 <= columns; tile.column += 4) dot_strip<4>(tile, a, b, finish);
  for (; tile.column < columns; ++tile.column) dot_strip<1>(tile, a, b, finish);
}

}  // namespace guidesweep::numerics::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
