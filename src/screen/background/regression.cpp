#include "background/regression.hpp"

#include <algorithm>

#include "numerics/linear_algebra.hpp"
#include "numerics/parallel.hpp"
#include "numerics/products.hpp"

namespace guidesweep::screen {
namespace {

using Eigen::Index;
using numerics::ConstMatrixView;
using numerics::Matrix;
using Grid = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Calls fit(first gene, their counts) on blocks of genes.
template <class Fit>
void for_each_gene_block(const ConstMatrixView& counts, Index width, const Fit& fit) {
  numerics::parallel_blocks((counts.cols() + width - 1) / width, 64 * counts.size(), [&](std::size_t block) {
    const Index first = static_cast<Index>(block) * width;
    fit(first, counts.middleCols(first, std::min(width, counts.cols() - first)));
  });
}

/// One step towards the dispersion at which the scores' variance is their information.
PerGene next_dispersion(const PerGene& dispersion, const ColumnSums& sums) {
  // No gene is steadier than a tenth of its mean, and beyond the upper bound a count is merely on or off.
  constexpr float least = 0.01F, most = 10;
  return (dispersion + (sums.qrr - sums.qw) / sums.qww).max(dispersion / 4).max(least).min(most);
}

/// Solves H · x = b for each gene by Cholesky's method, and leaves x in `b`. Row i(i + 1)/2 + j of `h` is
/// entry (i, j) of every gene's matrix.
void solve_each(Grid h, Grid& b) {
  const auto at = [&](Index i, Index j) { return h.row(i * (i + 1) / 2 + j); };
  for (Index i = 0; i < b.rows(); ++i) {
    const PerGene rounding = 1e-5F * at(i, i);
    for (Index j = 0; j < i; ++j) {
      for (Index k = 0; k < j; ++k) at(i, j) -= at(i, k) * at(j, k);
      at(i, j) *= at(j, j);
      at(i, i) -= at(i, j).square();
      b.row(i) -= at(i, j) * b.row(j);
    }
    at(i, i) = at(i, i).max(rounding).rsqrt();
    b.row(i) *= at(i, i);
  }
  for (Index i = b.rows() - 1; i >= 0; --i) {
    b.row(i) *= at(i, i);
    for (Index j = 0; j < i; ++j) b.row(j) -= at(i, j) * b.row(i);
  }
}

/// One Newton step on one factor's effects, which each gene shrinks by how much its levels differ.
void step_levels(const TermRows& terms, Index factor, Matrix& scores, const Matrix& informations,
                 Matrix& effects) {
  const auto levels = terms.levels.col(factor);
  const Index first = levels.minCoeff(), count = levels.maxCoeff() + 1 - first;
  Grid sums = Grid::Zero(count, scores.cols()), weights = sums;
  for (Index cell = 0; cell < scores.rows(); ++cell) {
    sums.row(levels[cell] - first) += scores.row(cell).array();
    weights.row(levels[cell] - first) += informations.row(cell).array();
  }
  auto own = effects.middleRows(first, count).array();
  sums += weights * own;
  sums -= weights.rowwise() * PerGene(sums.colwise().sum() / weights.colwise().sum());
  const PerGene variance =
      ((sums.square() - weights).colwise().sum() / weights.square().colwise().sum()).max(0);
  const Grid step = ((sums.rowwise() * variance) / (1 + weights.rowwise() * variance) - own).min(1).max(-1);
  own += step;
  for (Index cell = 0; cell < scores.rows(); ++cell)
    scores.row(cell).array() -= informations.row(cell).array() * step.row(levels[cell] - first);
}

}  // namespace

void fit_marginals(const ConstMatrixView& counts, const Eigen::ArrayXf& size, Model& model) {
  constexpr int steps = 3;
  constexpr Index width = 1024;          // Their sums stay in L1.
  constexpr float unseen_counts = 0.5F;  // A gene that the sample lacks may still be on in other cells.
  model.rate = (numerics::column_sums(counts) + unseen_counts) / size.sum();
  model.marginal_dispersion.resize(counts.cols());
  for_each_gene_block(counts, width, [&](Index first, const ConstMatrixView& block) {
    PerGene dispersion = PerGene::Constant(block.cols(), 0.25F);
    for (int step = 0; step < steps; ++step) {
      dispersion = next_dispersion(
          dispersion,
          sum_marginals(block, {&model.rate[first], size.data(), {dispersion.data(), model.clip}}));
    }
    model.marginal_dispersion.segment(first, block.cols()) = dispersion;
  });
}

void fit_regressions(const ConstMatrixView& counts, const Matrix& regressors, const TermRows& terms,
                     float size, Model& model) {
  constexpr int steps = 5;
  // A prior standard deviation of 0.3 on each slope: few genes change by more along a unit of any term.
  constexpr float ridge = 10, intercept_ridge = 1;
  const Index count = regressors.cols(), intercept = count - (terms.numeric.cols() - TermRows::depth_terms);
  Matrix pairs(count * (count + 1) / 2, regressors.rows());
  for (Index i = 0, pair = 0; i < count; ++i) {
    for (Index j = 0; j <= i; ++j) pairs.row(pair++) = regressors.col(i).cwiseProduct(regressors.col(j));
  }
  model.slopes.resize(count, counts.cols());
  model.level_effects.resize(terms.level_count, counts.cols());
  model.dispersion.resize(counts.cols());

  constexpr Index width = 64;  // They stay in the cache through all steps.
  const Eigen::ArrayXf ones = Eigen::ArrayXf::Ones(counts.rows());
  for_each_gene_block(counts, width, [&](Index first, const Matrix& block) {
    const Index genes = block.cols();
    Matrix start = Matrix::Zero(count, genes), scores(block.rows(), genes), informations(block.rows(), genes);
    start.row(intercept) = model.rate.segment(first, genes).log();
    Matrix slopes = start, gradient(count, genes), curvature(pairs.rows(), genes);
    Matrix effects = Matrix::Zero(terms.level_count, genes);
    std::vector<const float*> own_effects;
    PerGene dispersion = model.marginal_dispersion.segment(first, genes);
    if (size > 0) dispersion.setConstant(1 / size);
    for (int step = 0; step < steps; ++step) {
      numerics::multiply(regressors, slopes, informations);
      for (Index cell = 0; cell < block.rows(); ++cell) {
        terms.rows_of_levels(cell, effects, own_effects);
        score_cell(
            {&block(cell, 0), terms.log_size[cell], own_effects, &scores(cell, 0), &informations(cell, 0)},
            genes, {dispersion.data(), model.clip});
      }
      if (size <= 0 && step > 0)
        dispersion = next_dispersion(dispersion, sum_columns(scores, informations, ones, ones));
      for (Index factor = 0; factor < terms.levels.cols(); ++factor)
        step_levels(terms, factor, scores, informations, effects);

      numerics::multiply_at_b(regressors, scores, gradient);
      numerics::multiply(pairs, informations, curvature);
      for (Index i = 0; i < count; ++i) {
        const float penalty = i == intercept ? intercept_ridge : ridge;
        gradient.row(i) -= penalty * (slopes.row(i) - start.row(i));
        curvature.row(i * (i + 3) / 2).array() += penalty;
      }
      Grid change = gradient;
      solve_each(curvature, change);
      // A longer step leaves the range in which the likelihood is quadratic.
      slopes.array() += change.rowwise() * PerGene(change.square().colwise().sum().max(1).rsqrt());
    }
    model.slopes.middleCols(first, genes) = slopes;
    model.level_effects.middleCols(first, genes) = effects;
    model.dispersion.segment(first, genes) = dispersion;
  });
}

}  // namespace guidesweep::screen
