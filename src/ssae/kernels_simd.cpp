#include <limits>

#include "numerics/simd_targets.hpp"
#include "ssae/kernels.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ssae/kernels_simd.cpp"
#include <hwy/foreach_target.h>

#include "numerics/adam-inl.hpp"
#include "numerics/tiles-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace guidesweep::ssae::HWY_NAMESPACE {

using namespace numerics::HWY_NAMESPACE;
using std::size_t;

static_assert(row_alignment % lanes == 0);

/// weights −= update(left · right), where right(cell, gene, count) gives a Vector.
template <class Right>
HWY_INLINE void update_weights(const GeneBlock& block, size_t cells, UnitValues<const float> left,
                               const Right& right, const Update& update) {
  if (update.adam) {
    const numerics::AdamStep step = *update.adam;
    outer_products(block.units, block.genes, cells, left, right,
                   [&](size_t unit, size_t gene, size_t, Vector gradient) HWY_ATTR {
                     const size_t at = unit * block.stride + gene;
                     adam_update(step, gradient, block.weights + at, block.first_moments + at,
                                 block.second_moments + at);
                   });
    return;
  }
  const Vector rate = hn::Set(floats, update.rate);
  outer_products(block.units, block.genes, cells, left, right,
                 [&](size_t unit, size_t gene, size_t, Vector gradient) HWY_ATTR {
                   const size_t at = unit * block.stride + gene;
                   if (block.second_moments != nullptr) {
                     const auto frozen = hn::IsInf(hn::Load(floats, block.second_moments + at));
                     gradient = hn::IfThenZeroElse(frozen, gradient);
                   }
                   const Vector weights = hn::Load(floats, block.weights + at);
                   hn::Store(hn::NegMulAdd(rate, gradient, weights), floats, block.weights + at);
                 });
}

/// sums = weights · rightᵀ, where right(cell, gene, count) gives a Vector.
template <class Right>
HWY_INLINE void sum_over_genes(const GeneBlock& block, size_t cells, const Right& right,
                               UnitValues<float> sums) {
  dot_products(
      block.units, cells, block.genes,
      [&](size_t unit, size_t gene, size_t)
          HWY_ATTR { return hn::Load(floats, block.weights + unit * block.stride + gene); },
      right,
      [&](size_t unit, size_t cell, const auto& vectors) HWY_ATTR { sum_lanes(vectors, &sums(unit, cell)); });
}

HWY_INLINE GeneBlock units_of(GeneBlock block, size_t first, size_t count) {
  block.weights += first * block.stride;
  if (block.first_moments != nullptr) {
    block.first_moments += first * block.stride;
    block.second_moments += first * block.stride;
  }
  block.units = std::min(count, block.units - first);
  return block;
}

HWY_INLINE auto reader(Cells cells, const GeneBlock& block) {
  return [cells, first = block.first_gene](size_t cell, size_t gene, size_t count)
             HWY_ATTR { return load_first(cells[cell] + first + gene, count); };
}

void draw(const GeneBlock& block, const std::uint32_t* unit_keys, const std::uint32_t* gene_numbers,
          float bound) {
  const hn::RebindToUnsigned<Floats> words;
  const hn::RebindToSigned<Floats> integers;
  const Vector scale = hn::Set(floats, bound * 0x1p-31F);
  for (size_t unit = 0; unit < block.units; ++unit) {
    for (size_t gene = 0; gene < block.stride; gene += lanes) {
      // A Weyl sequence, keyed, through MurmurHash3's finaliser.
      auto bits = hn::Mul(hn::LoadU(words, gene_numbers + gene), hn::Set(words, 0x9e3779b9U));
      bits = hn::Xor(bits, hn::Set(words, unit_keys[unit]));
      bits = hn::Mul(hn::Xor(bits, hn::ShiftRight<16>(bits)), hn::Set(words, 0x85ebca6bU));
      bits = hn::Mul(hn::Xor(bits, hn::ShiftRight<13>(bits)), hn::Set(words, 0xc2b2ae35U));
      bits = hn::Xor(bits, hn::ShiftRight<16>(bits));
      const Vector weights = hn::Mul(hn::ConvertTo(floats, hn::BitCast(integers, bits)), scale);
      const auto real = hn::FirstN(floats, block.genes - std::min(gene, block.genes));
      hn::Store(hn::IfThenElseZero(real, weights), floats, block.weights + unit * block.stride + gene);
    }
  }
}

HWY_FLATTEN void encode(const GeneBlock& whole, Cells cells, UnitValues<const float> slopes,
                        const Update& update, Cells next, UnitValues<float> sums) {
  const size_t group = std::max(cells.size(), next.size()) <= small_batch ? 8 : whole.units;
  for (size_t unit = 0; unit < whole.units; unit += group) {
    const GeneBlock block = units_of(whole, unit, group);
    if (!cells.empty()) {
      update_weights(block, cells.size(), {&slopes(unit, 0), slopes.stride}, reader(cells, block), update);
    }
    sum_over_genes(block, next.size(), reader(next, block), {&sums(unit, 0), sums.stride});
  }
}

HWY_FLATTEN void decode(const GeneBlock& layer, Cells cells, UnitValues<const float> activations,
                        LossSlope loss, const Update& update, float* errors, UnitValues<float> slopes) {
  const GeneBlock whole = layer;
  const auto target = reader(cells, whole);
  outer_products(
      cells.size(), whole.genes, whole.units,
      [&](size_t cell, size_t unit) { return activations(unit, cell); },
      [&](size_t unit, size_t gene, size_t)
          HWY_ATTR { return hn::Load(floats, whole.weights + unit * whole.stride + gene); },
      [&](size_t cell, size_t gene, size_t count, Vector rebuilt) HWY_ATTR {
        const Vector residual = hn::Sub(rebuilt, target(cell, gene, count));
        const Vector slope = hn::Clamp(residual, hn::Set(floats, -loss.limit), hn::Set(floats, loss.limit));
        hn::Store(hn::Mul(slope, hn::Set(floats, loss.scale)), floats, errors + cell * whole.stride + gene);
      });
  const auto error = [&](size_t cell, size_t gene, size_t)
                         HWY_ATTR { return hn::Load(floats, errors + cell * whole.stride + gene); };
  const size_t group = cells.size() <= small_batch ? 8 : whole.units;
  for (size_t unit = 0; unit < whole.units; unit += group) {
    const GeneBlock block = units_of(whole, unit, group);
    sum_over_genes(units_of(block, 0, whole.units - 1 - unit), cells.size(), error,
                   {&slopes(unit, 0), slopes.stride});
    update_weights(block, cells.size(), {&activations(unit, 0), activations.stride}, error, update);
  }
}

}  // namespace guidesweep::ssae::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace guidesweep::ssae {

HWY_EXPORT(draw);
HWY_EXPORT(encode);
HWY_EXPORT(decode);

void draw_block(const GeneBlock& block, const std::uint32_t* unit_keys, const std::uint32_t* gene_numbers,
                float bound) {
  HWY_DYNAMIC_DISPATCH(draw)(block, unit_keys, gene_numbers, bound);
}

void encoder_step(const GeneBlock& block, Cells cells, UnitValues<const float> slopes, const Update& update,
                  Cells next, UnitValues<float> sums) {
  HWY_DYNAMIC_DISPATCH(encode)(block, cells, slopes, update, next, sums);
}

void decoder_step(const GeneBlock& block, Cells cells, UnitValues<const float> activations, LossSlope loss,
                  const Update& update, float* errors, UnitValues<float> slopes) {
  HWY_DYNAMIC_DISPATCH(decode)(block, cells, activations, loss, update, errors, slopes);
}

}  // namespace guidesweep::ssae
#endif
