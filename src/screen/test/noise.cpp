#include "test/noise.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "numerics/linear_algebra.hpp"

namespace guidesweep::screen {

using numerics::Matrix;

ControlShare::ControlShare(const Background& background, const TermRows& rows,
                           const Eigen::ArrayXf& weights) {
  const data::CellDesign& design = background.condition.screen.design;
  // Against all other cells, each target is in the other's reference, which cancels what they share.
  if (design.compares_with_others) return;
  Matrix sums = Matrix::Zero(rows.columns(), 1);
  rows.add_sums(Matrix(weights.matrix()), sums);
  condition = design.condition.codes[background.condition.controls.front()];
  terms = sums.transpose();
  coefficients = background.on_batches.solve(sums).transpose();
  const float length = std::sqrt((terms * coefficients).sum());
  terms /= length;
  coefficients /= length;
}

float ControlShare::overlap(const ControlShare& other) const {
  return condition == other.condition ? (terms * other.coefficients).sum() : 0;
}

Matrix influences(const Background& background, const Scores& scores, const Eigen::ArrayXf& weights,
                  const Genes& genes) {
  const Eigen::Index components = background.components();
  const Matrix shares = (weights / weights.sum()).transpose();
  Matrix places = scores.score.leftCols(components) / std::sqrt(Scores::component_information);
  places.rowwise() -= numerics::product(shares, places).row(0);
  Matrix out =
      numerics::product(places, numerics::columns_of(background.model.slopes.topRows(components), genes));

  const Matrix score = numerics::columns_of(scores.score.rightCols(background.model.genes()), genes);
  const Matrix information =
      numerics::columns_of(scores.information.rightCols(background.model.genes()), genes);
  const PerGene expected = numerics::product(shares, information).array() + 1e-12F;
  const PerGene excess = numerics::product(shares, score).array() / expected;
  const PerGene observed = (expected * (1 + excess)).max(0) + 0.5F / weights.sum();
  for (Eigen::Index cell = 0; cell < out.rows(); ++cell) {
    out.row(cell).array() += (score.row(cell).array() - information.row(cell).array() * excess) / observed;
    out.row(cell) *= shares(0, cell);
  }
  return out;
}

Matrix gene_noise(const Background& background, const Scores& controls) {
  const Eigen::ArrayXf ones = Eigen::ArrayXf::Ones(controls.score.rows());
  constexpr Eigen::Index block = 256;
  Matrix noise(background.model.genes(), ones.size());
  for (Eigen::Index first = 0; first < noise.rows(); first += block) {
    Genes genes(std::min(block, noise.rows() - first));
    std::iota(genes.begin(), genes.end(), first);
    noise.middleRows(first, std::ssize(genes)) = influences(background, controls, ones, genes).transpose();
  }
  for (auto gene : noise.rowwise()) gene.normalize();
  return numerics::centred(std::move(noise));  // What all genes share is the library size's.
}

Direction::Direction(const PerGene& z, float threshold) {
  constexpr std::size_t most_genes = 200;  // They are ample to tell a strong signature by.
  for (std::uint32_t gene = 0; gene < z.size(); ++gene) {
    if (std::abs(z[gene]) > threshold) genes.push_back(gene);
  }
  if (genes.size() > most_genes) {
    std::ranges::stable_sort(genes, {}, [&](auto gene) { return -std::abs(z[gene]); });
    genes.resize(most_genes);
  }
  const PerGene shrinkage = (threshold / z(genes)).square();
  weights = z(genes) * (1 - shrinkage);
  slopes = 1 + shrinkage;
}

}  // namespace guidesweep::screen
