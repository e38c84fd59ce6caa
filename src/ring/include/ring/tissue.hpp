#pragma once

#include <cstdint>
#include <vector>

#include "ring/training.hpp"

// What a sample holds beside the cycle: cell types, and cells at rest.
namespace guidesweep::ring {

/// Per cell, a type counted from 0.
using Types = std::vector<std::uint32_t>;

/// Fewer cells neither make a type nor show its level of each gene.
inline constexpr Index fewest_of_type = 10;

/// Groups of cells with a gap between them, the largest first. A continuum, such as a ring, is one group.
/// `values` is cells × genes, scaled.
Types find_types(const Matrix& values, Random random);

/// Types × columns. The row of a type without cells is 0.
Matrix type_means(const Matrix& values, const Types& types, Index count);

/// Per row of `values`, the nearest row of `centres`.
Types nearest_centres(const ConstMatrixView& values, const ConstMatrixView& centres);

// A cell's proliferation rate is how readily the markers that are silent at rest are detected in it, relative
// to the average expressed gene. It is near 1 in dividing cells and near 0.02 in resting ones, at any depth
// and on any scale of values. Rates lie on a grid, over which each type has its own distribution.

/// Fewer such markers cannot show that a cell rests.
inline constexpr Index fewest_proliferation_genes = 8;
inline constexpr Index rate_count = 11;

/// Cells × rates, each row up to a factor. Both matrices are cells × genes; a value above 0 is a detection.
Matrix rate_likelihoods(const Matrix& proliferation_genes, const Matrix& expressed_genes);

/// Types × rates, by maximum likelihood.
Matrix fit_rate_priors(const Matrix& likelihoods, const Types& types, Index count);

Eigen::ArrayXf cycling_probabilities(const Matrix& likelihoods, const Types& types,
                                     const ConstMatrixView& priors);

}  // namespace guidesweep::ring
