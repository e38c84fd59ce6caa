#include "periodic_genes.hpp"

#include <algorithm>
#include <cmath>

#include "numerics/statistics.hpp"

namespace guidesweep::cycle {
namespace {

using numerics::Matrix;

constexpr std::size_t plotted_genes = 12;
constexpr std::size_t plotted_cells = 4000;

/// R², or -1 for the genes that get no rank.
std::vector<float> periodicity(const Input& input, const ring::Curves& curves) {
  std::vector<float> scores(curves.r2.begin(), curves.r2.end());
  for (std::size_t gene = 0; gene < scores.size(); ++gene) {
    if (std::isnan(scores[gene]) || !input.allows(gene)) scores[gene] = -1;
  }
  return scores;
}

}  // namespace

void SumsByType::add(const ring::Angles& angles, std::span<const std::uint32_t> types, const Matrix& values) {
  std::map<std::uint32_t, std::vector<Eigen::Index>> rows_of;
  for (Eigen::Index row = 0; row < angles.size(); ++row) {
    if (!std::isnan(angles[row])) rows_of[types[row]].push_back(row);
  }
  for (const auto& [type, rows] : rows_of) {
    ring::CurveSums& sums = sums_.try_emplace(type, curve_harmonics, values.cols()).first->second;
    if (std::ssize(rows) == values.rows()) {
      sums.add(angles, values);
    } else {
      sums.add(angles(rows), Matrix(values(rows, Eigen::all)));
    }
  }
}

ring::CurveSums SumsByType::pooled() const {
  ring::CurveSums all;
  for (const auto& [type, sums] : sums_) all.add_type(sums);
  return all;
}

RankSpread rank_over_seeds(const Input& input, const CyclingCells& sample,
                           std::span<const ring::Angles> angles) {
  const auto genes = static_cast<Eigen::Index>(input.expression.genes());
  std::vector<SumsByType> sums(angles.size());
  input.expression.stream(sample.cells, [&](std::size_t first, const Matrix& block) {
    for (std::size_t seed = 0; seed < sums.size(); ++seed) {
      sums[seed].add(angles[seed].segment(static_cast<Eigen::Index>(first), block.rows()),
                     std::span(sample.types).subspan(first), block);
    }
  });

  Eigen::ArrayXXf ranks(genes, sums.size());
  for (Eigen::Index seed = 0; seed < ranks.cols(); ++seed) {
    std::ranges::copy(numerics::descending_ranks(periodicity(input, sums[seed].pooled().solve())),
                      ranks.col(seed).begin());
  }
  const Eigen::ArrayXf mean = ranks.rowwise().mean();
  const Eigen::ArrayXf sd = (ranks.colwise() - mean).square().rowwise().mean().sqrt();
  return {{mean.begin(), mean.end()}, {sd.begin(), sd.end()}};
}

std::vector<GeneRow> gene_rows(const Input& input, const ring::Curves& curves, const RankSpread& spread) {
  const std::vector<float> scores = periodicity(input, curves);
  const ring::Angles grid = ring::arc_centres(180);
  const Matrix shapes = curves.at(grid).transpose();

  std::vector<GeneRow> rows;
  for (const std::uint32_t gene : numerics::descending_order(scores)) {
    if (scores[gene] < 0) break;
    GeneRow& row = rows.emplace_back();
    row.gene = gene;
    row.rank = rows.size();
    row.mean_rank = spread.mean.empty() ? not_available : spread.mean[gene];
    row.std_rank = spread.sd.empty() ? not_available : spread.sd[gene];
    Eigen::Index peak = 0;
    row.amplitude = (shapes.row(gene).maxCoeff(&peak) - shapes.row(gene).minCoeff()) / 2;
    row.peak_angle = grid[peak];
    row.r2 = scores[gene];
    std::ranges::copy(curves.coefficients.col(gene), row.curve.begin());
  }
  return rows;
}

Matrix coefficients_of(std::span<const GeneRow> rows) {
  return Matrix::NullaryExpr(1 + 2 * curve_harmonics, std::ssize(rows),
                             [&](Eigen::Index term, Eigen::Index row) { return rows[row].curve[term]; });
}

std::vector<GenePlot> gene_plots(const Input& input, std::span<const GeneRow> rows,
                                 std::span<const CellRow> cells) {
  std::vector<CellRow> placed;
  std::ranges::copy_if(cells, std::back_inserter(placed),
                       [](const CellRow& row) { return !std::isnan(row.angle); });
  CyclingCells sample;
  std::vector<float> angles;
  for (std::size_t k = 0; k < placed.size(); k += placed.size() / plotted_cells + 1) {
    sample.add(placed[k].cell, placed[k].type);
    angles.push_back(placed[k].angle);
  }

  rows = rows.first(std::min(rows.size(), plotted_genes));
  Genes genes;
  for (const GeneRow& row : rows) genes.push_back(row.gene);
  Matrix values = input.expression.gather(sample.cells, genes);
  remove_type_means(values, sample.types);
  const Matrix fitted = ring::Curves{coefficients_of(rows), {}}.at(ring::arc_centres(plot_bins));

  std::vector<GenePlot> plots(genes.size());
  for (Eigen::Index column = 0; column < values.cols(); ++column) {
    std::array<Eigen::Array3d, plot_bins> sums;  // Of 1, x and x².
    sums.fill(Eigen::Array3d::Zero());
    for (Eigen::Index cell = 0; cell < values.rows(); ++cell) {
      const double value = values(cell, column);
      sums.at(static_cast<std::size_t>(angles[cell] / ring::turn * plot_bins)) +=
          Eigen::Array3d(1, value, value * value);
    }
    GenePlot& plot = plots[column];
    plot.gene = genes[column];
    std::ranges::copy(fitted.col(column), plot.fitted.begin());
    for (std::size_t bin = 0; bin < plot_bins; ++bin) {
      const Eigen::Array3d means = sums[bin] / sums[bin][0];
      plot.mean[bin] = static_cast<float>(means[1]);
      plot.sd[bin] = static_cast<float>(std::sqrt(std::abs(means[2] - means[1] * means[1])));
    }
  }
  return plots;
}

}  // namespace guidesweep::cycle
