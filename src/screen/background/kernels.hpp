#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "guidesweep/numerics/matrix.hpp"

// The passes over cells × genes, on the best instruction set of this CPU. A count y with the mean μ and the
// dispersion φ has the score (y − μ)/(1 + φμ), and the information μ/(1 + φμ).
namespace guidesweep::screen {

/// A value for each gene, or for each column of a matrix of scores.
using PerGene = Eigen::Array<float, 1, Eigen::Dynamic>;

/// What clipping took from one score.
struct Excess {
  std::uint32_t row;
  std::uint32_t column;
  float score;
};

/// Some genes' noise. A score may lie `clip` standard deviations and one count above 0.
struct Noise {
  const float* dispersion;
  float clip;
};

/// One cell. Its log means are those in `informations` at first, plus `log_size` and each of the `effects`.
struct CellToScore {
  const float* counts;  ///< May be `scores`.
  float log_size;
  std::span<const float* const> effects;
  float *scores, *informations;
};

/// Adds to `clipped`, if given, with the row 0.
void score_cell(const CellToScore& cell, std::size_t genes, Noise noise,
                std::vector<Excess>* clipped = nullptr);

/// Sums down the columns of scores r and informations w, under two sets of weights a and q.
struct ColumnSums {
  PerGene ar, aw, qw, qww, qrr, qrrr;
};

ColumnSums sum_columns(const numerics::ConstMatrixView& scores, const numerics::ConstMatrixView& informations,
                       const Eigen::ArrayXf& a, const Eigen::ArrayXf& q);

/// The weights have 1, 2 or 4 rows, which the scores' columns take in turn.
ColumnSums sum_columns_in_turn(const numerics::ConstMatrixView& scores,
                               const numerics::ConstMatrixView& informations,
                               const numerics::ConstMatrixView& a, const numerics::ConstMatrixView& q);

/// The rows that those two add at once, so that the sums are loaded and stored less often.
struct RowGroup {
  static constexpr std::size_t size = 8;
  static constexpr std::size_t period = 4;  // Of the weights along a row.
  using Weights = std::array<float, period>;

  std::array<const float*, size> scores, informations;
  alignas(16) std::array<Weights, size> a, q;
};

/// The model that knows library size alone: μ is the gene's rate times the cell's size.
struct Marginals {
  const float* rate;
  const float* size;
  Noise noise;
};

/// The unweighted qw, qww and qrr under that model.
ColumnSums sum_marginals(const numerics::ConstMatrixView& counts, const Marginals& model);

/// Score over information under it, which is count over expected count, less 1. Unlike a Pearson residual it
/// does not shrink in a shallow cell.
numerics::Matrix relative_departures(const numerics::ConstMatrixView& counts, const Marginals& model);

/// The counts that gave one cell's scores, were those not clipped, times `factor`.
void recover_counts(const float* scores, const float* informations, const float* dispersion, float factor,
                    std::span<float> counts);

}  // namespace guidesweep::screen
