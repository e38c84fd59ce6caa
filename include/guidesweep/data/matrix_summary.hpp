#pragma once

#include <cstdint>
#include <vector>

#include "guidesweep/data/sparse_rows.hpp"

namespace guidesweep::data {

/// What one pass over the matrix learns.
struct MatrixSummary {
  // Per cell, over the genes.
  std::vector<double> total;
  std::vector<double> mitochondrial_total;
  std::vector<std::uint32_t> genes_detected;

  SparseRows tags;  ///< Cells × (guides, then hashtags).

  bool holds_counts = true;       ///< Whether every value is a whole number and none is negative.
  std::uint64_t fingerprint = 0;  ///< Of the values, whatever their layout in the file.
};

}  // namespace guidesweep::data
