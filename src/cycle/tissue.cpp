#include "tissue.hpp"

#include <algorithm>

#include "input.hpp"

namespace guidesweep::cycle {
namespace {

using numerics::columns_of;
using numerics::Matrix;

constexpr std::size_t type_genes = 1000;
constexpr std::size_t depth_genes = 2000;

Matrix scaled_as_one_batch(const ring::Scaling& scaling, Matrix expression) {
  const std::vector<std::uint32_t> batches(expression.rows());
  return scaling.apply(std::move(expression), batches);
}

ring::Types learn_types(const Input& input, const Cells& cells, const Genes& genes,
                        const numerics::Random& random, Tissue& tissue) {
  ring::Types types(cells.size());
  // Cells from separate time points would pass for types.
  if (!input.has_type_column() && !input.times.empty()) return types;

  ring::Sample sample;
  sample.expression = input.expression.gather(cells, genes);
  sample.markers = markers_among(genes, input.markers);
  tissue.scaling = ring::scale_variable_genes(std::move(sample), type_genes);
  for (std::uint32_t& gene : tissue.scaling.genes) gene = genes[gene];
  if (tissue.scaling.genes.empty() && !input.has_type_column()) return types;
  const Matrix values =
      scaled_as_one_batch(tissue.scaling, input.expression.gather(cells, tissue.scaling.genes));

  if (input.has_type_column()) {
    std::ranges::transform(cells, types.begin(),
                           [&](std::uint32_t cell) { return input.design.type.codes[cell]; });
    tissue.types = input.design.type.levels.size();
  } else {
    types = ring::find_types(values, random);
    tissue.types = std::ranges::max(types) + 1;
  }
  Matrix centres = ring::type_means(values, types, tissue.types);
  for (std::uint32_t type = 0; type < tissue.types; ++type) {
    constexpr float out_of_reach = 100;  // Of z-scores.
    if (std::ranges::count(types, type) == 0) centres.row(type).setConstant(out_of_reach);
  }
  tissue.centres.assign(centres.data(), centres.data() + centres.size());
  return types;
}

}  // namespace

CellStates Tissue::states_of(const Input& input, std::span<const std::uint32_t> cells,
                             const Matrix& expression) const {
  CellStates states{ring::Types(cells.size()), Eigen::ArrayXf::Constant(expression.rows(), not_available)};
  if (types > 1 && !centres.empty()) {
    states.types = ring::nearest_centres(scaled_as_one_batch(scaling, columns_of(expression, scaling.genes)),
                                         Matrix::Map(centres.data(), types, std::ssize(scaling.genes)));
  }
  for (std::size_t row = 0; row < cells.size() && input.has_type_column(); ++row) {
    const std::int64_t code = input.design.type.codes[cells[row]];
    const std::int64_t type = input.model ? input.model->type_of_label[code] : code;
    if (type >= 0 && type < types) states.types[row] = type;
  }
  if (std::ssize(proliferation_genes) >= ring::fewest_proliferation_genes) {
    states.cycling =
        ring::cycling_probabilities(ring::rate_likelihoods(columns_of(expression, proliferation_genes),
                                                           columns_of(expression, expressed_genes)),
                                    states.types, Matrix::Map(rate_priors.data(), types, ring::rate_count));
  }
  return states;
}

CellStates Tissue::states_of(const Input& input, std::span<const std::uint32_t> cells) const {
  CellStates all{{}, Eigen::ArrayXf(cells.size())};
  input.expression.stream(cells, [&](std::size_t first, const Matrix& block) {
    const CellStates some = states_of(input, cells.subspan(first, block.rows()), block);
    all.types.insert(all.types.end(), some.types.begin(), some.types.end());
    all.cycling.segment(static_cast<Eigen::Index>(first), block.rows()) = some.cycling;
  });
  return all;
}

Tissue learn_tissue(const Input& input, const Cells& cells, const Genes& genes,
                    const numerics::Random& random) {
  Tissue tissue;
  const ring::Types types = learn_types(input, cells, genes, random, tissue);
  if (std::ssize(input.proliferation_genes) < ring::fewest_proliferation_genes) return tissue;

  tissue.proliferation_genes = input.proliferation_genes;
  const std::size_t count = std::min(genes.size(), depth_genes);
  for (std::size_t k = 0; k < count; ++k) tissue.expressed_genes.push_back(genes[k * genes.size() / count]);
  const Matrix likelihoods =
      ring::rate_likelihoods(input.expression.gather(cells, tissue.proliferation_genes),
                             input.expression.gather(cells, tissue.expressed_genes));
  const Matrix priors = ring::fit_rate_priors(likelihoods, types, tissue.types);
  tissue.rate_priors.assign(priors.data(), priors.data() + priors.size());
  return tissue;
}

}  // namespace guidesweep::cycle
