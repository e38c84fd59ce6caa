#include "background/reference.hpp"

#include <algorithm>
#include <cmath>

#include "numerics/products.hpp"

namespace guidesweep::screen {

using Eigen::Index;
using numerics::Matrix;

Reference sum_controls(const Condition& condition, const Terms& terms, const Model& model,
                       std::span<const std::uint32_t> controls) {
  constexpr std::size_t block = 48;
  const Index genes = model.genes(), columns = model.components() + genes, rows = terms.of({}).columns();
  Reference out;
  out.sums.setZero(rows, 3 * columns);
  out.cubes = out.clipped = out.saturation = PerGene::Zero(columns);
  out.counts.setZero(rows, genes + 1);
  out.mean_count = out.squared_counts = PerGene::Zero(genes);
  for (std::size_t first = 0; first < controls.size(); first += block) {
    const auto part = controls.subspan(first, std::min(block, controls.size() - first));
    Scores scores = score_cells(model, terms.of(part), condition.screen.counts, condition.genes,
                                {part.begin(), part.end()});
    const Eigen::ArrayXf ones = Eigen::ArrayXf::Ones(std::ssize(part));
    const ColumnSums sums = sum_columns(scores.score, scores.information, ones, ones);
    const Matrix counts = damped_counts(model, scores);
    scores.terms.add_sums(counts, out.counts);
    const ColumnSums of_counts = sum_columns(counts, counts, counts.col(genes), ones);
    out.mean_count += of_counts.ar.head(genes);
    out.squared_counts += of_counts.qrr.head(genes);
    out.cubes += sums.qrrr;
    out.saturation += sums.qww;
    for (const Excess& excess : scores.clipped) out.clipped[excess.column] += excess.score;
    scores.terms.add_sums(scores.score, out.sums.leftCols(columns));
    scores.terms.add_sums(scores.information, out.sums.middleCols(columns, columns));
    scores.score = scores.score.cwiseAbs2();
    scores.terms.add_sums(scores.score, out.sums.rightCols(columns));
  }
  return out;
}

void add_sums(Reference& total, const Reference& part) {
  for (const auto sums : {&Reference::sums, &Reference::counts}) total.*sums += part.*sums;
  for (const auto sums : {&Reference::cubes, &Reference::clipped, &Reference::saturation,
                          &Reference::mean_count, &Reference::squared_counts})
    total.*sums += part.*sums;
}

Reference finish_reference(const Condition& condition, const Terms& terms, const Model& model,
                           Reference sums) {
  const Cells& controls = condition.controls;
  const Index columns = model.components() + model.genes();
  const TermRows all = terms.of(controls);
  Reference out = std::move(sums);
  // The ratio is 1 by the model, which counts for as much as this many counts.
  constexpr float prior_information = 10;
  const auto totals = out.sums.row(TermRows::depth_terms).array();
  const PerGene score = totals.head(columns), information = totals.segment(columns, columns);
  const PerGene centred = (totals.tail(columns) - (score / information).square() * out.saturation).max(0);
  out.cells = static_cast<float>(controls.size());
  out.mean_size = all.log_size.exp().mean();
  out.mean_library =
      out.mean_size * condition.screen.design.library_size[controls.front()] / std::exp(all.log_size[0]);
  out.rate = 1 + score / information;
  out.information = information / out.cells;
  out.variance_ratio = (centred + prior_information) / (information + prior_information);
  out.clipped /= information;
  out.mean_count = (out.mean_count / out.cells).max(0);
  out.saturation.head(model.components()).setConstant(0.5F);  // Half way, a change up or down weighs alike.
  out.saturation.tail(model.genes()) *= model.dispersion / information.tail(model.genes());
  // Among all other cells, no guide has a share that matters.
  if (!condition.screen.design.compares_with_others) {
    out.guide_concentration = guide_concentration(number_guides(condition.screen.carried.guides_of(controls)),
                                                  Eigen::ArrayXf::Ones(std::ssize(controls)));
  }
  out.cells_of_level.resize(all.level_count);
  for (const auto level : all.levels.reshaped()) ++out.cells_of_level[level];
  return out;
}

PairMoments pair_moments(const Background& background) {
  const Reference& reference = background.reference;
  Scores controls = background.score_sampled_controls();
  const PerGene scale = (background.sensitivity /
                         (reference.variance_ratio * reference.information).tail(background.model.genes()))
                            .sqrt();
  for (Index row = 0; row < controls.score.rows(); ++row) {
    controls.score.row(row).array() -= controls.information.row(row).array() * (reference.rate - 1);
    controls.score.row(row).tail(scale.size()).array() *= scale;
  }
  const auto x = controls.score.rightCols(scale.size());
  Matrix products(x.rows(), x.rows()), paths(x.rows(), x.rows());
  numerics::multiply_a_bt(x, x, products);
  const auto cells = static_cast<double>(std::max<Index>(x.rows(), 3));
  products.diagonal().setZero();
  products.array() -= static_cast<float>(products.cast<double>().sum() / (cells * (cells - 1)));
  products.diagonal().setZero();
  numerics::multiply(products, products, paths);
  const Eigen::ArrayXXd k = products.cast<double>();
  // Centring cost a degree of freedom, and few cells leave the rest in doubt.
  const double pairs = (cells - 1) * (cells - 2);
  return {k.square().sum() / pairs, std::max(0.0, k.cube().sum() / pairs),
          std::max(0.0, (k * paths.array().cast<double>()).sum() / (pairs * cells))};
}

}  // namespace guidesweep::screen
