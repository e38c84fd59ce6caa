#include "counts.hpp"

#include <algorithm>

#include "numerics/parallel.hpp"
#include "numerics/statistics.hpp"

namespace guidesweep::screen {
namespace {

/// The cells that fit in L1 at a time, or one.
std::size_t cells_per_block(const stage::CellStore& store) {
  return std::clamp<std::size_t>(8192 / store.genes(), 1, 64);
}

}  // namespace

std::vector<float> gene_totals(const stage::CellStore& store, std::span<const std::uint32_t> cells) {
  std::vector<float> totals(store.genes());
  store.for_each_block(cells, cells_per_block(store),
                       [&](Eigen::Index, const numerics::ConstMatrixView& counts) {
                         for (const auto row : counts.rowwise())
                           Eigen::RowVectorXf::Map(totals.data(), row.size()) += row;
                       });
  return totals;
}

void gather_counts(const stage::CellStore& store, std::span<const std::uint32_t> cells,
                   std::span<const std::uint32_t> genes, numerics::MatrixView out) {
  const auto gather = [&](std::size_t begin, std::size_t end) {
    store.for_each_block(cells.subspan(begin, end - begin), cells_per_block(store),
                         [&](std::size_t first, const numerics::Matrix& counts) {
                           for (Eigen::Index row = 0; row < counts.rows(); ++row) {
                             const float* from = counts.row(row).data();
                             float* to = out.row(static_cast<Eigen::Index>(begin + first) + row).data();
#pragma GCC unroll 8
                             for (const auto gene : genes) *to++ = from[gene];
                           }
                         });
  };
  numerics::parallel_ranges(cells.size(), 4 * cells.size() * store.genes(), gather);
}

Genes most_counted(std::span<const float> totals, std::size_t limit, const Genes& excluded) {
  Genes genes = numerics::descending_order(totals);
  std::erase_if(genes, [&](std::uint32_t gene) { return std::ranges::count(excluded, gene) > 0; });
  if (limit > 0 && genes.size() > limit) genes.resize(limit);
  return genes;
}

}  // namespace guidesweep::screen
