#include "ssae/gene_layer.hpp"

#include <algorithm>
#include <limits>

#include "guidesweep/numerics/parallel.hpp"

namespace guidesweep::ssae {
namespace {

/// Two small batches of a block stay in L1. A large batch cannot, and is better read in long runs.
std::size_t block_width(std::size_t batch) {
  return batch <= small_batch ? 256 : 1024;
}

UnitValues<const float> to_read(const numerics::Matrix& matrix) {
  return {matrix.data(), static_cast<std::size_t>(matrix.cols())};
}

}  // namespace

GeneLayer::GeneLayer(std::span<const std::uint32_t> genes, Shape shape, float bound, numerics::Random random)
    : shape_(shape),
      genes_(genes.size()),
      state_(allocate_floats(padded(genes_) * shape.units * (shape.moments ? 3 : 1))),
      errors_(allocate_floats(shape.role == Role::decoder ? padded(genes_) * shape.batch : 0)) {
  float* unused = state_.get();
  const std::size_t width = block_width(shape.batch);
  for (std::size_t first = 0; first < genes_; first += width) {
    const std::size_t count = std::min(width, genes_ - first);
    const auto take = [&] { return std::exchange(unused, unused + shape.units * padded(count)); };
    blocks_.push_back({.weights = take(),
                       .first_moments = shape.moments ? take() : nullptr,
                       .second_moments = shape.moments ? take() : nullptr,
                       .units = shape.units,
                       .first_gene = first,
                       .genes = count,
                       .stride = padded(count)});
    if (first > 0) shares_.emplace_back(numerics::Matrix::Zero(shape.units, shape.batch));
  }

  std::vector<std::uint32_t> keys(shape.units);
  for (std::uint32_t& key : keys) key = static_cast<std::uint32_t>(random());
  std::vector<std::uint32_t> numbers(padded(genes_));
  std::ranges::copy(genes, numbers.begin());
  for (const GeneBlock& block : blocks_) {
    draw_block(block, keys.data(), &numbers[block.first_gene], bound);
    if (shape.moments) std::fill_n(block.first_moments, 2 * block.units * block.stride, 0.0F);
  }
}

void GeneLayer::freeze_zeros(std::span<const float> magnitudes) {
  constexpr float second_moment[] = {std::numeric_limits<float>::infinity(), 0};
  for (const GeneBlock& block : blocks_) {
    for (std::size_t unit = 0; unit < block.units; ++unit) {
      for (std::size_t gene = 0; gene < block.genes; ++gene) {
        const bool free = magnitudes[(block.first_gene + gene) * block.units + unit] != 0;
        block.weights[unit * block.stride + gene] *= static_cast<float>(free);
        block.second_moments[unit * block.stride + gene] = second_moment[free];
      }
    }
  }
}

void GeneLayer::copy_weights(float* out) const {
  for (const GeneBlock& block : blocks_) {
    for (std::size_t unit = 0; unit < block.units; ++unit) {
      std::copy_n(block.weights + unit * block.stride, block.genes, out + unit * genes_ + block.first_gene);
    }
  }
}

template <class Step>
void GeneLayer::sum_blocks(std::size_t cells, numerics::Matrix& total, const Step& step) {
  if (blocks_.empty()) total.setZero();
  backwards_ = !backwards_;  // A pass starts on the blocks that the last one left in cache.
  numerics::parallel_blocks(blocks_.size(), 2 * cells * shape_.units * genes_, [&](std::size_t turn) {
    const std::size_t block = backwards_ ? blocks_.size() - 1 - turn : turn;
    step(blocks_[block], UnitValues<float>{(block == 0 ? total : shares_[block - 1]).data(), shape_.batch});
  });
  for (const numerics::Matrix& share : shares_)
    total += Eigen::Map<const numerics::Matrix>(share.data(), total.rows(), total.cols());
}

void GeneLayer::encode(Cells cells, const numerics::Matrix& slopes, const Update& update, Cells next,
                       numerics::Matrix& sums) {
  sum_blocks(std::max(cells.size(), next.size()), sums, [&](const GeneBlock& block, UnitValues<float> share) {
    encoder_step(block, cells, to_read(slopes), update, next, share);
  });
}

void GeneLayer::decode(Cells cells, const numerics::Matrix& activations, LossSlope loss, const Update& update,
                       numerics::Matrix& slopes) {
  sum_blocks(cells.size(), slopes, [&](const GeneBlock& block, UnitValues<float> share) {
    float* errors = errors_.get() + block.first_gene * shape_.batch;
    decoder_step(block, cells, to_read(activations), loss, update, errors, share);
  });
}

}  // namespace guidesweep::ssae
