#pragma once

#include <cstdint>
#include <span>

#include "guidesweep/numerics/matrix.hpp"

namespace guidesweep::staging {

/// Random access to the cells of a cells × genes matrix that no rank holds. All of it is thread-safe.
class CellStore {
 public:
  virtual ~CellStore() = default;

  virtual std::size_t genes() const = 0;

  /// Fills row r of `out` (cells.size() × genes()) with the values of cell `cells[r]`.
  virtual void fetch(std::span<const std::uint32_t> cells, numerics::MatrixView out) const = 0;
};

}  // namespace guidesweep::staging
