#include "background/terms.hpp"

#include <Eigen/SparseCholesky>
#include <algorithm>
#include <cmath>

#include "numerics/products.hpp"

namespace guidesweep::screen {
namespace {

using Eigen::Index;
using numerics::Matrix;
using SparseGram = Eigen::SparseMatrix<double>;

SparseGram gram_of(const TermRows& rows) {
  std::vector<Eigen::Triplet<double>> entries;
  for (Index cell = 0; cell < rows.numeric.rows(); ++cell) {
    for (Index term = 0; term < rows.numeric.cols(); ++term)
      entries.emplace_back(cell, term, rows.numeric(cell, term));
    for (const auto level : rows.levels.row(cell)) entries.emplace_back(cell, rows.numeric.cols() + level, 1);
  }
  SparseGram design(rows.numeric.rows(), rows.columns());
  design.setFromTriplets(entries.begin(), entries.end());
  return design.transpose() * design;
}

}  // namespace

void TermRows::add_sums(const numerics::ConstMatrixView& values, numerics::MatrixView sums) const {
  numerics::multiply_at_b(numeric, values, sums.topRows(numeric.cols()), numerics::Into::add);
  for (Index cell = 0; cell < levels.rows(); ++cell) {
    for (const auto level : levels.row(cell)) sums.row(numeric.cols() + level) += values.row(cell);
  }
}

void TermRows::add_times(const numerics::ConstMatrixView& coefficients, numerics::MatrixView values) const {
  numerics::multiply(numeric, coefficients.topRows(numeric.cols()), values, numerics::Into::add);
  for (Index cell = 0; cell < levels.rows(); ++cell) {
    for (const auto level : levels.row(cell)) values.row(cell) += coefficients.row(numeric.cols() + level);
  }
}

Matrix TermRows::times(const numerics::ConstMatrixView& coefficients) const {
  Matrix values = Matrix::Zero(numeric.rows(), coefficients.cols());
  add_times(coefficients, values);
  return values;
}

Terms::Terms(const Screen& screen, const Cells& everyone, bool with_cycle) : screen_(&screen) {
  // Three harmonics follow a gene that is on for a sixth of the cycle.
  const auto has_angle = [&](auto cell) { return !std::isnan(screen.angle_of(cell)); };
  if (with_cycle && std::ranges::any_of(everyone, has_angle)) harmonics_ = 3;
  const Eigen::ArrayXXd values = unscaled(everyone).cast<double>();
  const auto cells = static_cast<double>(std::max<Index>(values.rows(), 1));
  const Eigen::Array<double, 1, Eigen::Dynamic> centre = values.colwise().sum() / cells;
  centre_ = centre.cast<float>();
  scale_ = ((values.rowwise() - centre).square().colwise().sum() / cells).sqrt().cast<float>();
  scale_ = (scale_ > 1e-6F * centre_.abs()).select(scale_.inverse(), 0);
}

/// Log depth, then the covariates.
Eigen::ArrayXXf Terms::unscaled(std::span<const std::uint32_t> cells) const {
  const data::CellDesign& design = screen_->design;
  Eigen::ArrayXXf values(cells.size(),
                         1 + design.covariates.size() + (harmonics_ > 0 ? 1 + 2 * harmonics_ : 0));
  for (Index row = 0; row < values.rows(); ++row) {
    Index column = 0;
    values(row, column++) = std::log(design.library_size[cells[row]]);
    for (const auto& covariate : design.covariates) values(row, column++) = covariate.values[cells[row]];
    // A cell that is not on the cycle lies at its centre, and has a level of its own.
    const float angle = screen_->angle_of(cells[row]);
    const bool is_off = std::isnan(angle);
    if (harmonics_ > 0) values(row, column++) = is_off ? 1 : 0;
    for (int harmonic = 1; harmonic <= harmonics_; ++harmonic) {
      values(row, column++) = is_off ? 0 : std::cos(static_cast<float>(harmonic) * angle);
      values(row, column++) = is_off ? 0 : std::sin(static_cast<float>(harmonic) * angle);
    }
  }
  return values;
}

TermRows Terms::of(std::span<const std::uint32_t> cells, const Eigen::ArrayXf& library_factors) const {
  Eigen::ArrayXXf centred = unscaled(cells).rowwise() - centre_;
  if (library_factors.size() > 0) centred.col(0) += library_factors.log();
  const Eigen::ArrayXXf scaled = centred.rowwise() * scale_;
  const Index covariates = scaled.cols() - 1;
  TermRows rows{
      Matrix(cells.size(), TermRows::depth_terms + 1 + covariates), {}, 0, centred.col(0), scale_[0]};
  rows.numeric.col(0) = scaled.col(0);
  rows.numeric.col(1) = (1 + scaled.col(0).square()).sqrt();  // A bend that gives extreme cells no great say.
  rows.numeric.col(TermRows::depth_terms).setOnes();
  rows.numeric.rightCols(covariates) = scaled.rightCols(covariates);

  rows.levels.resize(std::ssize(cells), 0);
  for (const data::Labels& factor : screen_->design.batch_factors) {
    if (factor.levels.size() < 2) continue;
    rows.levels.conservativeResize(Eigen::NoChange, rows.levels.cols() + 1);
    for (Index row = 0; row < rows.levels.rows(); ++row)
      rows.levels(row, rows.levels.cols() - 1) = rows.level_count + factor.codes[cells[row]];
    rows.level_count += std::ssize(factor.levels);
  }
  return rows;
}

struct TermRegression::Factor {
  explicit Factor(const SparseGram& normal) : gram(normal), cholesky(gram) {}

  SparseGram gram;
  Eigen::SimplicialLDLT<SparseGram> cholesky;
};

TermRegression::TermRegression(const TermRows& rows, bool with_depth) {
  constexpr double free = 1e-6, fixed = 1e15;
  SparseGram ridge(rows.columns(), rows.columns());
  ridge.setIdentity();
  ridge *= prior_cells;
  ridge.coeffRef(TermRows::depth_terms, TermRows::depth_terms) = free;
  for (Index term = 0; term < TermRows::depth_terms && !with_depth; ++term)
    ridge.coeffRef(term, term) = fixed;
  factor_ = std::make_shared<const Factor>(gram_of(rows) + ridge);
}

TermRegression TermRegression::without(const TermRows& rows) const {
  return TermRegression(std::make_shared<const Factor>(factor_->gram - gram_of(rows)));
}

Matrix TermRegression::solve(const numerics::ConstMatrixView& sums) const {
  const Eigen::MatrixXd solution = factor_->cholesky.solve(Eigen::MatrixXd(sums.cast<double>()));
  return solution.cast<float>();
}

}  // namespace guidesweep::screen
