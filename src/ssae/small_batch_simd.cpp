// With few cells a step is one pass over the weights and moments, in memory order, a unit at a time. The
// batch stays in L1, and the half of its cells that the unit's ReLU switched off cost nothing.

#include <bit>

#include "kernels.hpp"
#include "numerics/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "small_batch_simd.cpp"
#include <hwy/foreach_target.h>

#include "steps-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace guidesweep::ssae::HWY_NAMESPACE {

/// Copies of the arguments, which the compiler then knows that no store can change.
struct Pass {
  Step step;
  GeneBlock block;
  GeneBlock following;
};

/// A batch's values for one block: aligned, and padded with zeros.
struct alignas(64) BatchBlock {
  float values[small_batch][small_batch_genes];
};

/// Part of a unit's row, short enough for its gradient to stay in registers.
template <size_t Vectors>
struct Strip {
  size_t unit;
  size_t gene;
};

/// Per cell, a sum along a unit's row, with its lanes not yet added up.
using Dots = Vector[small_batch];

HWY_INLINE void prefetch_cells(Cells cells, const GeneBlock& block) {
  for (const float* cell : cells) {
    for (size_t gene = 0; gene <= block.genes; gene += line_floats) {
      prefetch<Cache::l2>(cell + block.first_gene, gene);
    }
  }
}

/// The row four units on, which is far enough for memory to answer and near enough to wait in L1.
struct Upcoming {
  const float* weights;
  const float* first_moments;
  const float* second_moments;
  size_t at;
};

HWY_INLINE Upcoming upcoming(const Pass& pass, size_t unit, size_t gene) {
  const auto row_of = [&](const GeneBlock& block, size_t row) {
    return Upcoming{block.weights, block.first_moments, block.second_moments, row * block.stride + gene};
  };
  const size_t later = unit + 4;
  return later < pass.block.units ? row_of(pass.block, later)
                                  : row_of(pass.following, later - pass.block.units);
}

/// Whether the v-th vector of a strip is the one to prefetch its cache line.
constexpr bool starts_line(size_t v) {
  return v * vector_width % line_floats == 0;
}

HWY_INLINE void pack(Cells cells, const GeneBlock& block, BatchBlock& batch) {
  for (size_t cell = 0; cell < small_batch; ++cell) {
    for (size_t gene = 0; gene < block.genes; gene += vector_width) {
      const size_t count = std::min(vector_width, block.genes - gene);
      const Vector values =
          cell < cells.size() ? load_first(cells[cell] + block.first_gene + gene, count) : hn::Zero(floats);
      hn::Store(values, floats, &batch.values[cell][gene]);
    }
  }
}

/// Calls visit(Strip, Dots) along each unit's row. The lanes of dots[cell] then add up to sums(unit,
/// cell).
template <class Visit>
HWY_INLINE void for_each_strip(const GeneBlock& block, UnitValues<float> sums, const Visit& visit) {
  constexpr size_t wide = 2 * tile_vectors;  // With the dots, a wider strip would not fit in the registers.
  for (size_t unit = 0; unit < block.units; ++unit) {
    Dots dots;
    GUIDESWEEP_UNROLLED for (Vector& dot : dots) dot = hn::Zero(floats);
    size_t gene = 0;
    for (; gene + wide * vector_width <= block.genes; gene += wide * vector_width)
      visit(Strip<wide>{unit, gene}, dots);
    for (; gene < block.genes; gene += vector_width) visit(Strip<1>{unit, gene}, dots);
    GUIDESWEEP_UNROLLED for (size_t cell = 0; cell < small_batch; cell += 4) {
      sum_lanes({dots[cell], dots[cell + 1], dots[cell + 2], dots[cell + 3]}, &sums(unit, cell));
    }
  }
}

/// Each weight goes into the next batch's sums as soon as it has moved, so that arithmetic hides its stores.
template <size_t Vectors, class Move>
HWY_INLINE void encode_strip(const Pass& pass, const Move& move, const BatchBlock& cells,
                             const BatchBlock& next, Strip<Vectors> strip, Dots& dots) {
  Vector gradient[Vectors];
  GUIDESWEEP_UNROLLED for (Vector& sum : gradient) sum = hn::Zero(floats);
  for (unsigned active = pass.step.active[strip.unit]; active != 0; active &= active - 1) {
    const size_t cell = std::countr_zero(active);
    const Vector factor = hn::Set(floats, pass.step.factors(strip.unit, cell));
    const float* values = cells.values[cell] + strip.gene;
    GUIDESWEEP_UNROLLED for (size_t v = 0; v < Vectors; ++v) {
      gradient[v] = hn::MulAdd(factor, hn::Load(floats, values + v * vector_width), gradient[v]);
    }
  }
  const Upcoming later = upcoming(pass, strip.unit, strip.gene);
  GUIDESWEEP_UNROLLED for (size_t v = 0; v < Vectors; ++v) {
    if (starts_line(v)) {
      prefetch(later.weights, later.at + v * vector_width);
      prefetch(later.first_moments, later.at + v * vector_width);
      prefetch(later.second_moments, later.at + v * vector_width);
    }
    const size_t gene = strip.gene + v * vector_width;
    const size_t at = strip.unit * pass.block.stride + gene;
    const Vector weights = move(at, hn::Load(floats, pass.block.weights + at), gradient[v]);
    GUIDESWEEP_UNROLLED for (size_t cell = 0; cell < small_batch; ++cell) {
      dots[cell] = hn::MulAdd(weights, hn::Load(floats, &next.values[cell][gene]), dots[cell]);
    }
  }
}

/// Each error is loaded once, for both the weights' gradient and the activations' slopes.
template <size_t Vectors, class Move>
HWY_INLINE void decode_strip(const Pass& pass, const Move& move, const BatchBlock& errors,
                             Strip<Vectors> strip, Dots& dots) {
  const size_t at = strip.unit * pass.block.stride + strip.gene;
  const Upcoming later = upcoming(pass, strip.unit, strip.gene);
  Vector weights[Vectors];
  Vector gradient[Vectors];
  GUIDESWEEP_UNROLLED for (size_t v = 0; v < Vectors; ++v) {
    if (starts_line(v)) {
      prefetch(later.first_moments, later.at + v * vector_width);
      prefetch(later.second_moments, later.at + v * vector_width);
    }
    weights[v] = hn::Load(floats, pass.block.weights + at + v * vector_width);
    gradient[v] = hn::Zero(floats);
  }
  const unsigned active = pass.step.active[strip.unit];
  GUIDESWEEP_UNROLLED for (size_t cell = 0; cell < small_batch; ++cell) {
    if ((active >> cell & 1) == 0) continue;
    const Vector factor = hn::Set(floats, pass.step.factors(strip.unit, cell));
    GUIDESWEEP_UNROLLED for (size_t v = 0; v < Vectors; ++v) {
      const Vector error = in_register(hn::Load(floats, &errors.values[cell][strip.gene + v * vector_width]));
      gradient[v] = hn::MulAdd(factor, error, gradient[v]);
      dots[cell] = hn::MulAdd(weights[v], error, dots[cell]);
    }
  }
  GUIDESWEEP_UNROLLED for (size_t v = 0; v < Vectors; ++v) {
    // The following block's forward pass will want all its weights at once.
    if (starts_line(v)) prefetch<Cache::l2>(pass.following.weights, at + v * vector_width);
    move(at + v * vector_width, weights[v], gradient[v]);
  }
}

HWY_FLATTEN void encode_small(const Step& step, const Turn& turn) {
  const Pass pass{step, turn.block, *turn.following};
  BatchBlock cells;
  BatchBlock next;
  pack(step.cells, pass.block, cells);
  pack(step.next, pass.block, next);
  prefetch_cells(step.cells, pass.following);
  prefetch_cells(step.next, pass.following);
  with_optimiser(step.update, pass.block, [&](const auto& move) HWY_ATTR {
    for_each_strip(pass.block, turn.sums, [&](auto strip, Dots& dots) HWY_ATTR {
      encode_strip(pass, move, cells, next, strip, dots);
    });
  });
}

HWY_FLATTEN void decode_small(const Step& step, const Turn& turn) {
  const Pass pass{step, turn.block, *turn.following};
  BatchBlock errors;
  prefetch_cells(step.cells, pass.following);
  reconstruction_errors(step, pass.block, &errors.values[0][0], small_batch_genes);
  with_optimiser(step.update, pass.block, [&](const auto& move) HWY_ATTR {
    for_each_strip(pass.block, turn.sums,
                   [&](auto strip, Dots& dots) HWY_ATTR { decode_strip(pass, move, errors, strip, dots); });
  });
}

}  // namespace guidesweep::ssae::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace guidesweep::ssae {

HWY_EXPORT(encode_small);
HWY_EXPORT(decode_small);

void encode_small_batch(const Step& step, const Turn& turn) {
  HWY_DYNAMIC_DISPATCH(encode_small)(step, turn);
}

void decode_small_batch(const Step& step, const Turn& turn) {
  HWY_DYNAMIC_DISPATCH(decode_small)(step, turn);
}

}  // namespace guidesweep::ssae
#endif
