#pragma once

#include "test/comparison_data.hpp"

// A mixture model of a comparison: each cell responded or did not, and in those that did, a few genes
// changed. Cells and genes are estimated in turn. Each row of every matrix here is a fit of its own, to its
// own cells.
namespace guidesweep::screen {

/// Fits × the first columns of the scores.
struct Signatures {
  numerics::Matrix estimate, variance;  ///< Of the responders' relative change.
  numerics::Matrix shrunk;

  // A cell's log odds of having responded rise by its scores × slope − its informations × offset.
  numerics::Matrix slope, offset;
  numerics::Matrix control_offset;

  /// What a fitted cell's own counts add to those odds through the estimates, per unit of its
  /// cell_information.
  numerics::Matrix influence;
};

/// Fits × cells.
numerics::Matrix log_odds(const numerics::ConstMatrixView& slope, const numerics::ConstMatrixView& offset,
                          const Scores& cells);

/// `responded` is fits × the comparison's cells: each one's chance of having responded, or 0 to leave it out.
/// `rate_changes`, if given, are how the controls' rates change without those that each fit holds out.
Signatures estimate_signatures(const ComparisonData& data, const numerics::Matrix& responded,
                               Eigen::Index columns, const numerics::Matrix& rate_changes = {});

/// The next chances for the cells whose last were above 0. A cell is judged as if the others alone had given
/// the `signatures`, or the model would learn its own noise.
numerics::Matrix weigh_cells(const ComparisonData& data, const Signatures& signatures,
                             const numerics::Matrix& responded);

/// Starts from `members`, which holds 1 for each fit's cells, and takes both steps until they settle, `turns`
/// times at most.
numerics::Matrix find_responders(const ComparisonData& data, numerics::Matrix members, std::uint32_t turns,
                                 const numerics::Matrix& rate_changes = {});

/// Per cell, the share of its guide's cells that responded, shrunk towards that of all. Cells with a chance
/// of 0 do not count.
Eigen::ArrayXf responding_shares(const Eigen::ArrayXf& chances, std::span<const std::uint32_t> guides);

}  // namespace guidesweep::screen
