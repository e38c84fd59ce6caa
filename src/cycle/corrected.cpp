#include "data/text.hpp"
#include "hdf5/h5ad_writer.hpp"
#include "numerics/products.hpp"
#include "periodic_genes.hpp"
#include "study.hpp"

namespace guidesweep::cycle {
namespace {

using numerics::Matrix;

/// Terms × all genes: what to subtract. It sums to 0 over the cells on the ring, which keeps each gene's
/// mean.
Matrix cyclic_part(const ConditionResult& result, std::size_t genes) {
  Matrix part = Matrix::Zero(1 + 2 * curve_harmonics, static_cast<Eigen::Index>(genes));
  if (!can_correct(result)) return part;

  std::vector<float> known;
  for (const CellRow& row : result.cells) {
    if (!std::isnan(row.angle)) known.push_back(row.angle);
  }
  const ring::Angles angles = ring::Angles::Map(known.data(), std::ssize(known));
  const Eigen::RowVectorXf mean_terms =
      ring::fourier_basis(angles, curve_harmonics).cast<double>().colwise().mean().cast<float>();
  const Matrix curves = coefficients_of(result.genes);
  for (Eigen::Index row = 0; row < curves.cols(); ++row) {
    auto column = part.col(result.genes[row].gene);
    column = curves.col(row);
    column[0] -= mean_terms.dot(column);
  }
  return part;
}

std::string describe_values(const Input& input, const Results& findings) {
  std::vector<std::string> left;
  for (const ConditionResult& result : findings.conditions) {
    if (!can_correct(result)) left.push_back(result.summary.condition);
  }
  const std::string values = input.expression.normalisation().describe();
  if (left.size() == findings.conditions.size()) return values + ", with nothing removed";
  return values + ", with the cell cycle removed" +
         (left.empty() ? "" : " except in " + data::quote_some(left, left.size()));
}

}  // namespace

bool can_correct(const ConditionResult& result) {
  return result.summary.has_cycle && !result.genes.empty();
}

void write_corrected(const std::filesystem::path& file, const Input& input, const Results& findings) {
  const Cells cells = kept_cells(input.design);
  std::vector<std::string> names;
  std::vector<float> angles;
  std::vector<float> sds;
  std::vector<float> probabilities;
  data::Labels conditions{input.design.condition.levels, {}};
  data::Labels phases{{phase_names.begin(), phase_names.end() - 1}, {}};
  std::vector<std::size_t> next_row(findings.conditions.size());
  for (const std::uint32_t cell : cells) {
    const std::int32_t condition = input.design.condition.codes[cell];
    const CellRow& row = findings.conditions[condition].cells[next_row[condition]++];
    names.push_back(input.names.cells[cell]);
    angles.push_back(row.angle);
    sds.push_back(row.angle_sd);
    probabilities.push_back(row.cycling_probability);
    conditions.codes.push_back(condition);
    phases.codes.push_back(row.phase == Phase::unnamed ? data::Labels::missing : static_cast<int>(row.phase));
  }

  Genes genes;
  std::vector<std::string> gene_names;
  std::vector<std::string> symbols;
  for (std::uint32_t gene = 0; gene < input.expression.genes(); ++gene) {
    if (!input.allows(gene)) continue;
    genes.push_back(gene);
    gene_names.push_back(input.names.genes[gene]);
    symbols.push_back(input.names.gene_symbols[gene]);
  }

  hdf5::H5adWriter writer(file, names, gene_names);
  writer.obs("condition", conditions);
  writer.obs("angle", angles);
  writer.obs("angle_sd", sds);
  writer.obs("phase", phases);
  writer.obs("cycling_probability", probabilities);
  writer.var("gene_symbol", symbols);
  writer.uns("values", describe_values(input, findings));

  std::vector<Matrix> parts;
  for (const ConditionResult& result : findings.conditions) {
    parts.push_back(cyclic_part(result, input.expression.genes()));
  }
  hdf5::H5adMatrix& matrix = writer.matrix("X", {.layout = hdf5::H5adMatrixOptions::Layout::dense});
  input.expression.stream(cells, [&](std::size_t first, Matrix block) {
    const Matrix terms =
        ring::fourier_basis(ring::Angles::Map(&angles[first], block.rows()), curve_harmonics);
    for (Eigen::Index row = 0; row < block.rows(); ++row) {
      if (std::isnan(angles[first + row])) continue;
      numerics::multiply(terms.row(row), parts[conditions.codes[first + row]], block.row(row),
                         numerics::Into::subtract);
    }
    if (std::ssize(genes) < block.cols()) block = numerics::columns_of(block, genes);
    matrix.append(std::span(block.data(), block.size()));
  });
  writer.finish();
}

}  // namespace guidesweep::cycle
