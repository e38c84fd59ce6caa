#include "background/model.hpp"

#include <algorithm>
#include <cmath>

#include "background/regression.hpp"
#include "numerics/linear_algebra.hpp"
#include "numerics/memory.hpp"
#include "numerics/parallel.hpp"
#include "numerics/products.hpp"

namespace guidesweep::screen {
namespace {

using Eigen::Index;
using numerics::ConstMatrixView;
using numerics::Matrix;

Matrix departures(const Model& model, const ConstMatrixView& counts, const float* size) {
  return relative_departures(counts,
                             {model.rate.data(), size, {model.marginal_dispersion.data(), model.clip}});
}

/// Components × genes: those that stand out from the noise once batches and covariates are taken out.
Matrix learn_loadings(Matrix x, const TermRows& terms, Index most, numerics::Random random) {
  // A component of few genes or cells would mostly fit their noise.
  constexpr Index values_each = 25;
  most = std::min({most, x.rows() / values_each, x.cols() / values_each});
  if (most == 0) return Matrix(0, x.cols());

  Matrix sums = Matrix::Zero(terms.columns(), x.cols());
  terms.add_sums(x, sums);
  terms.add_times(-TermRegression(terms, false).solve(sums), x);
  const auto standardise_genes = [&] {
    PerGene scale = (numerics::column_sums_of_squares(x) / static_cast<float>(x.rows())).max(1e-6F).rsqrt();
    for (auto row : x.rowwise()) row.array() *= scale;
    return scale;
  };
  PerGene scale = standardise_genes();
  for (auto row : x.rowwise()) row.normalize();  // Or the noisiest cells would be components.
  scale *= standardise_genes();

  const Matrix scores = numerics::principal_components(x, most, random).scores;
  const Matrix loadings = numerics::product_at_b(scores.colwise().normalized(), x);
  // Marchenko and Pastur's bound on the singular values of noise.
  const auto noise = static_cast<float>(std::sqrt(x.rows()) + std::sqrt(x.cols()));
  const Index kept = (loadings.rowwise().norm().array() > noise).count();
  return loadings.topRows(kept).array().rowwise() * scale;
}

Matrix regressors(const ConstMatrixView& components, const ConstMatrixView& numeric) {
  Matrix all(components.rows(), components.cols() + numeric.cols() - TermRows::depth_terms);
  all.leftCols(components.cols()) = components;
  all.rightCols(all.cols() - components.cols()) = numeric.rightCols(all.cols() - components.cols());
  return all;
}

}  // namespace

Matrix Model::place(const ConstMatrixView& counts, const float* size,
                    std::span<const HiddenGene> hidden) const {
  if (components() == 0) return Matrix(counts.rows(), 0);
  Matrix x = departures(*this, counts.leftCols(loadings.cols()), size);
  for (const auto [gene, departure] : hidden) {
    if (gene < x.cols()) x.col(gene).setConstant(departure);
  }
  Matrix places = numerics::product_a_bt(x, loadings);
  // The regression says nothing of places that no sampled cell had.
  for (auto row : places.rowwise())
    row = (row.array() - component_centre).max(component_low).min(component_high);
  return places;
}

Matrix fit_components(const ConstMatrixView& counts, const TermRows& terms, std::uint32_t most,
                      numerics::Random random, Model& model) {
  const Eigen::ArrayXf size = terms.log_size.exp();
  fit_marginals(counts, size, model);
  model.loadings = learn_loadings(departures(model, counts, size.data()), terms, most, random);
  Matrix places = numerics::product_a_bt(departures(model, counts, size.data()), model.loadings);
  model.component_centre = places.colwise().mean();
  places.array().rowwise() -= model.component_centre;
  const PerGene scale = places.array().square().colwise().mean().rsqrt();
  places.array().rowwise() *= scale;
  model.loadings.array().colwise() *= scale.transpose();
  model.component_centre *= scale;
  model.component_low = places.colwise().minCoeff();
  model.component_high = places.colwise().maxCoeff();
  return regressors(places, terms.numeric);
}

Matrix damped_counts(const Model& model, const Scores& scores) {
  const Index components = model.components(), genes = model.genes();
  Matrix counts(scores.score.rows(), genes + 1);
  counts.col(genes) = (scores.terms.log_size / 2).exp();
  numerics::parallel_blocks(counts.rows(), 4 * counts.size(), [&](std::size_t cell) {
    const auto row = static_cast<Index>(cell);
    recover_counts(&scores.score(row, components), &scores.information(row, components),
                   model.dispersion.data(), 1 / counts(row, genes),
                   {&counts(row, 0), static_cast<std::size_t>(genes)});
  });
  for (const auto [row, column, excess] : scores.clipped) {
    const Index gene = column - components;
    const float one_count = 1 - model.dispersion[gene] * scores.information(row, column);
    counts(row, gene) += excess / (counts(row, genes) * std::max(one_count, 1e-7F));
  }
  return counts;
}

Scores score_cells(const Model& model, TermRows terms, const stage::CellStore& store, const Genes& genes,
                   Cells cells, std::span<const HiddenGene> hidden) {
  constexpr Index block = 8;  // Cells whose values stay in the cache between the steps.
  const Index components = model.components(), columns = components + model.genes();
  Scores out{{},
             std::move(terms),
             numerics::large_matrix(cells.size(), columns),
             numerics::large_matrix(cells.size(), columns),
             {}};
  out.cells = std::move(cells);
  const Eigen::ArrayXf sizes = out.terms.log_size.exp();
  std::vector<std::vector<Excess>> clipped(out.cells.size());
  const auto score_block = [&](std::size_t number) {
    const Index first = static_cast<Index>(number) * block, size = std::min(block, out.score.rows() - first);
    auto scores = out.score.block(first, components, size, model.genes());
    auto log_means = out.information.block(first, components, size, model.genes());
    gather_counts(store, std::span(out.cells).subspan(first, size), genes, scores);
    const Matrix places = model.place(scores, &sizes[first], hidden);
    out.score.block(first, 0, size, components) =
        places.cwiseMin(model.clip).cwiseMax(-model.clip) * std::sqrt(Scores::component_information);
    out.information.block(first, 0, size, components).setConstant(Scores::component_information);

    numerics::multiply(regressors(places, out.terms.numeric.middleRows(first, size)), model.slopes,
                       log_means);
    std::vector<const float*> effects;
    for (Index row = 0; row < size; ++row) {
      out.terms.rows_of_levels(first + row, model.level_effects, effects);
      score_cell(
          {&scores(row, 0), out.terms.log_size[first + row], effects, &scores(row, 0), &log_means(row, 0)},
          genes.size(), {model.dispersion.data(), model.clip}, &clipped[first + row]);
    }
  };
  numerics::parallel_blocks((out.cells.size() + block - 1) / block, 32 * out.score.size(), score_block);
  for (std::uint32_t row = 0; row < clipped.size(); ++row) {
    for (const Excess& excess : clipped[row])
      out.clipped.push_back({row, static_cast<std::uint32_t>(excess.column + components), excess.score});
  }
  return out;
}

}  // namespace guidesweep::screen
