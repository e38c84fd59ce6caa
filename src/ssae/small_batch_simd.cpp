// With few cells a step is one pass over the weights and moments, in memory order, a unit at a time. The
// batch stays in L1, and the half of its cells that the unit's ReLU switched off cost nothing.

#include <bit>

#include "numerics/simd_targets.hpp"
#include "ssae/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ssae/small_batch_simd.cpp"
#include <hwy/foreach_target.h>

#include "ssae/steps-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace guidesweep::ssae::HWY_NAMESPACE {

/// A batch's values for one block: aligned, and padded with zeros.
struct alignas(64) BatchBlock {
  float values[small_batch][small_batch_genes];

  HWY_INLINE Vector at(size_t cell, size_t gene) const { return hn::Load(floats, &values[cell][gene]); }
};

HWY_INLINE void prefetch_cells(Cells cells, const GeneBlock& block) {
  for (const float* cell : cells) {
    for (size_t gene = 0; gene <= block.genes; gene += line_floats)
      prefetch<Cache::l2>(cell + block.first_gene, gene);
  }
}

/// The row a few units on, which is far enough for memory to answer and near enough to wait in L1.
struct Upcoming {
  const GeneBlock& block;
  size_t start;
};

HWY_INLINE Upcoming upcoming(const GeneBlock& block, const GeneBlock& following, size_t unit) {
  const size_t later = unit + 4;
  if (later < block.units) return {block, later * block.stride};
  return {following, (later - block.units) * following.stride};
}

HWY_INLINE void pack(Cells cells, const GeneBlock& block, BatchBlock& batch) {
  for (size_t cell = 0; cell < small_batch; ++cell) {
    for (size_t gene = 0; gene < block.genes; gene += lanes) {
      const size_t count = std::min(lanes, block.genes - gene);
      const Vector values =
          cell < cells.size() ? load_first(cells[cell] + block.first_gene + gene, count) : hn::Zero(floats);
      hn::Store(values, floats, &batch.values[cell][gene]);
    }
  }
}

template <size_t Vectors>
using Strip = std::integral_constant<size_t, Vectors>;

/// Calls visit(Strip, unit, first gene, dots) along each unit's row, a few vectors at a time. The lanes of
/// dots[cell] then add up to sums(unit, cell).
template <class Visit>
HWY_INLINE void for_each_strip(const GeneBlock& block, UnitValues<float> sums, const Visit& visit) {
  constexpr size_t wide = 8;
  for (size_t unit = 0; unit < block.units; ++unit) {
    Vector dots[small_batch];
    GUIDESWEEP_UNROLLED for (Vector& dot : dots) dot = hn::Zero(floats);
    size_t gene = 0;
    for (; gene + wide * lanes <= block.genes; gene += wide * lanes) visit(Strip<wide>(), unit, gene, dots);
    for (; gene < block.genes; gene += lanes) visit(Strip<1>(), unit, gene, dots);
    GUIDESWEEP_UNROLLED for (size_t cell = 0; cell < small_batch; cell += 4) {
      sum_lanes({dots[cell], dots[cell + 1], dots[cell + 2], dots[cell + 3]}, &sums(unit, cell));
    }
  }
}

/// Whether the v-th vector of a strip is the one to prefetch its cache line.
constexpr bool starts_line(size_t v) {
  return v * lanes % line_floats == 0;
}

HWY_FLATTEN void encode_small(const Step& shared_step, const Turn& turn) {
  const Step step = shared_step;  // Copies cannot alias the stores.
  const GeneBlock block = turn.block;
  const GeneBlock following = *turn.following;
  BatchBlock cells, next;
  pack(step.cells, block, cells);
  pack(step.next, block, next);
  prefetch_cells(step.cells, following);
  prefetch_cells(step.next, following);
  with_optimiser(step.update, block, [&](const auto& move) HWY_ATTR {
    for_each_strip(
        block, turn.sums,
        [&]<size_t Vectors>(Strip<Vectors>, size_t unit, size_t gene, Vector(&dots)[small_batch]) HWY_ATTR {
          Vector gradient[Vectors];
          GUIDESWEEP_UNROLLED for (Vector& sum : gradient) sum = hn::Zero(floats);
          for (unsigned active = step.active[unit]; active != 0; active &= active - 1) {
            const size_t cell = std::countr_zero(active);
            const Vector factor = hn::Set(floats, step.factors(unit, cell));
            const float* values = cells.values[cell] + gene;
            GUIDESWEEP_UNROLLED for (size_t v = 0; v < Vectors; ++v) {
              gradient[v] = hn::MulAdd(factor, hn::Load(floats, values + v * lanes), gradient[v]);
            }
          }
          const auto [later, ahead] = upcoming(block, following, unit);
          GUIDESWEEP_UNROLLED for (size_t v = 0; v < Vectors; ++v) {
            const size_t at = unit * block.stride + gene + v * lanes;
            if (starts_line(v)) {
              prefetch(later.weights, ahead + gene + v * lanes);
              prefetch(later.first_moments, ahead + gene + v * lanes);
              prefetch(later.second_moments, ahead + gene + v * lanes);
            }
            const Vector weights = move(at, hn::Load(floats, block.weights + at), gradient[v]);
            GUIDESWEEP_UNROLLED for (size_t cell = 0; cell < small_batch; ++cell) {
              dots[cell] = hn::MulAdd(weights, next.at(cell, gene + v * lanes), dots[cell]);
            }
          }
        });
  });
}

HWY_FLATTEN void decode_small(const Step& shared_step, const Turn& turn) {
  const Step step = shared_step;
  const GeneBlock block = turn.block;
  const GeneBlock following = *turn.following;
  BatchBlock errors;
  prefetch_cells(step.cells, following);
  reconstruction_errors(step, block, errors.values[0], small_batch_genes);
  with_optimiser(step.update, block, [&](const auto& move) HWY_ATTR {
    for_each_strip(block, turn.sums,
                   [&]<size_t Vectors>(Strip<Vectors>, size_t unit, size_t gene, Vector(&dots)[small_batch])
                       HWY_ATTR {
                         const size_t at = unit * block.stride + gene;
                         const auto [later, ahead] = upcoming(block, following, unit);
                         Vector weights[Vectors];
                         Vector gradient[Vectors];
                         GUIDESWEEP_UNROLLED for (size_t v = 0; v < Vectors; ++v) {
                           weights[v] = hn::Load(floats, block.weights + at + v * lanes);
                           gradient[v] = hn::Zero(floats);
                           if (starts_line(v)) {
                             prefetch(later.first_moments, ahead + gene + v * lanes);
                             prefetch(later.second_moments, ahead + gene + v * lanes);
                           }
                         }
                         const unsigned active = step.active[unit];
                         GUIDESWEEP_UNROLLED for (size_t cell = 0; cell < small_batch; ++cell) {
                           if ((active >> cell & 1) == 0) continue;
                           const Vector factor = hn::Set(floats, step.factors(unit, cell));
                           GUIDESWEEP_UNROLLED for (size_t v = 0; v < Vectors; ++v) {
                             const Vector error = errors.at(cell, gene + v * lanes);
                             gradient[v] = hn::MulAdd(factor, error, gradient[v]);
                             dots[cell] = hn::MulAdd(weights[v], error, dots[cell]);
                           }
                         }
                         GUIDESWEEP_UNROLLED for (size_t v = 0; v < Vectors; ++v) {
                           if (starts_line(v)) prefetch<Cache::l2>(following.weights, at + v * lanes);
                           move(at + v * lanes, weights[v], gradient[v]);
                         }
                       });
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
