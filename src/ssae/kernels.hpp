#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "guidesweep/numerics/adam.hpp"

// The fused steps, each on one block of genes. A step's cost is its pass over the weights and moments, so no
// kernel stores a gradient: it is formed in registers and applied at once.
namespace guidesweep::ssae {

/// The widest vector, in floats. Rows of weights are padded with zeros to a multiple of it.
inline constexpr std::size_t row_alignment = 16;

constexpr std::size_t padded(std::size_t genes) {
  return (genes + row_alignment - 1) / row_alignment * row_alignment;
}

/// Up to this many cells, the batches of one block stay in L1 while its weights stream past.
inline constexpr std::size_t small_batch = 16;

/// A layer's weights for consecutive genes. Each array is units × stride.
struct GeneBlock {
  float* weights;
  float* first_moments;   ///< Null if the layer has no moments.
  float* second_moments;  ///< Infinite where a weight is frozen.
  std::size_t units;
  std::size_t first_gene;
  std::size_t genes;
  std::size_t stride;
};

/// Where each cell of a batch has its gene 0.
using Cells = std::span<const float* const>;

/// One value per unit and cell of a batch.
template <class Value>
struct UnitValues {
  Value* data;
  std::size_t stride;

  Value& operator()(std::size_t unit, std::size_t cell) const { return data[unit * stride + cell]; }
};

/// How a gradient moves the weights: by Adam, or else by rate × gradient.
struct Update {
  std::optional<numerics::AdamStep> adam;
  float rate = 0;
};

/// The reconstruction loss's slope at residual r is scale × clamp(r, −limit, limit).
struct LossSlope {
  float scale;
  float limit;
};

/// Draws weights uniformly within ±bound. Each is a hash of its unit's key and its gene's number, so a layer
/// over some of the genes starts with the same weights as a layer over all of them. `gene_numbers` has
/// block.stride entries.
void draw_block(const GeneBlock& block, const std::uint32_t* unit_keys, const std::uint32_t* gene_numbers,
                float bound);

/// Updates the encoder's weights by the gradient slopes · cells, then writes weights · nextᵀ to `sums` while
/// they are still in cache. Either batch may be empty.
void encoder_step(const GeneBlock& block, Cells cells, UnitValues<const float> slopes, const Update& update,
                  Cells next, UnitValues<float> sums);

/// Rebuilds the block's genes from `activations`, writes the loss's gradient by the activations to `slopes`,
/// and updates the weights. The last unit is the bias, and gets no slope. `errors` is cells × stride of
/// scratch.
void decoder_step(const GeneBlock& block, Cells cells, UnitValues<const float> activations, LossSlope loss,
                  const Update& update, float* errors, UnitValues<float> slopes);

}  // namespace guidesweep::ssae
