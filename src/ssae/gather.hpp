#pragma once

#include <cstdint>
#include <span>

#include "guidesweep/numerics/matrix.hpp"

namespace guidesweep::ssae {

/// out(i, j) = x(rows[i], genes[j]), times scales[j] if there are scales. `genes` ascend.
void gather(const numerics::ConstMatrixView& x, std::span<const std::uint32_t> rows,
            std::span<const std::uint32_t> genes, std::span<const float> scales, numerics::MatrixView out);

}  // namespace guidesweep::ssae
