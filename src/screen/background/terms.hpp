#pragma once

#include <memory>
#include <span>

#include "input.hpp"
#include "sampling.hpp"

// What is known to set cells apart before their counts are seen: depth, covariates and batches.
namespace guidesweep::screen {

/// Rows of the design matrix X. Its columns are the numeric terms, then one for each level of each batch
/// factor. Those are never written out, so there may be thousands.
struct TermRows {
  /// The first numeric terms describe depth. The next is the intercept.
  static constexpr Eigen::Index depth_terms = 2;

  numerics::Matrix numeric;
  Eigen::Array<std::uint32_t, Eigen::Dynamic, Eigen::Dynamic> levels;  ///< Cells × factors.
  Eigen::Index level_count = 0;  ///< The factors' levels are numbered in one series.
  Eigen::ArrayXf log_size;       ///< Of each cell's library, about the condition's mean.
  float depth_scale = 0;         ///< The first term is that times this.

  Eigen::Index columns() const { return numeric.cols() + level_count; }

  /// sums += Xᵀ · values
  void add_sums(const numerics::ConstMatrixView& values, numerics::MatrixView sums) const;

  /// values += X · coefficients
  void add_times(const numerics::ConstMatrixView& coefficients, numerics::MatrixView values) const;

  /// X · coefficients
  numerics::Matrix times(const numerics::ConstMatrixView& coefficients) const;

  /// Points `rows` at those of `by_level` that are the cell's levels'.
  void rows_of_levels(Eigen::Index cell, const numerics::Matrix& by_level,
                      std::vector<const float*>& rows) const {
    rows.clear();
    for (const auto level : levels.row(cell)) rows.push_back(&by_level(level, 0));
  }
};

/// The terms of one condition. It refers to `screen`.
class Terms {
 public:
  Terms(const Screen& screen, const Cells& everyone, bool with_cycle);

  /// `library_factors`, if given, multiply the cells' library sizes.
  TermRows of(std::span<const std::uint32_t> cells, const Eigen::ArrayXf& library_factors = {}) const;

 private:
  Eigen::ArrayXXf unscaled(std::span<const std::uint32_t> cells) const;

  const Screen* screen_;
  int harmonics_ = 0;
  Eigen::Array<float, 1, Eigen::Dynamic> centre_, scale_;
};

/// Ridge regression on the terms, by a sparse factorisation.
class TermRegression {
 public:
  /// Each term starts as if this many cells had shown it to be 0. That steadies a batch with one control or
  /// none, and is soon outweighed in any other.
  static constexpr float prior_cells = 2;

  TermRegression(const TermRows& rows, bool with_depth);

  /// As if these rows had never been among the others.
  TermRegression without(const TermRows& rows) const;

  /// (XᵀX + ridge)⁻¹ · sums
  numerics::Matrix solve(const numerics::ConstMatrixView& sums) const;

 private:
  struct Factor;
  explicit TermRegression(std::shared_ptr<const Factor> factor) : factor_(std::move(factor)) {}

  std::shared_ptr<const Factor> factor_;
};

}  // namespace guidesweep::screen
