#include "ssae/gather.hpp"

#include "guidesweep/numerics/parallel.hpp"

namespace guidesweep::ssae {

void gather(const numerics::ConstMatrixView& x, std::span<const std::uint32_t> rows,
            std::span<const std::uint32_t> genes, std::span<const float> scales, numerics::MatrixView out) {
  constexpr std::size_t multiply_adds_per_miss = 64;
  numerics::parallel_blocks(rows.size(), rows.size() * genes.size() * multiply_adds_per_miss,
                            [&](std::size_t i) {
                              const float* from = x.data() + rows[i] * x.outerStride();
                              float* to = out.data() + i * out.outerStride();
                              if (scales.empty()) {
                                for (std::size_t j = 0; j < genes.size(); ++j) to[j] = from[genes[j]];
                              } else {
                                for (std::size_t j = 0; j < genes.size(); ++j)
                                  to[j] = from[genes[j]] * scales[j];
                              }
                            });
}

}  // namespace guidesweep::ssae
