#include "compare/findings.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "test/evidence.hpp"

namespace guidesweep::screen {

const Preparation& Findings::preparation(std::uint32_t comparison) const {
  return results.options.settings[results.comparisons[comparison].setting].preparation;
}

const Background& Findings::background(std::uint32_t comparison) const {
  return *backgrounds.at(preparation(comparison).background, group(comparison).condition);
}

bool Findings::has_effects(std::uint32_t comparison) const {
  return !group(comparison).calibration && results.comparisons[comparison].effects == comparison &&
         !std::isnan(results.summaries[comparison].p_value);
}

bool Findings::could_be_hit(std::uint32_t comparison) const {
  return results.verdicts[comparison].q_value < results.options.largest_fdr;
}

Genes Findings::own_genes(std::uint32_t comparison) const {
  const Genes& genes = background(comparison).condition.genes;
  Genes places;
  for (const auto gene : screen.design.own_genes[group(comparison).target])
    places.push_back(std::ranges::find(genes, gene) - genes.begin());
  return places;
}

std::unique_ptr<const ComparisonData> Findings::load(std::uint32_t comparison) const {
  return std::make_unique<const ComparisonData>(
      screen, backgrounds, group(comparison), preparation(comparison),
      stream_of(group(comparison), screen.design, results.options.seed));
}

std::vector<GeneChange> list_changes(const Changes& changes, double p_value, const Background& background,
                                     const Options& options) {
  constexpr float per_log2 = std::numbers::ln2_v<float>;
  if (!(p_value < options.largest_fdr)) return {};
  std::vector<double> p_values;
  std::ranges::transform(changes.z, std::back_inserter(p_values), two_sided_p_value);
  const auto q_values = gene_q_values(p_values, {background.sensitivity.data(), p_values.size()}, 0);
  std::vector<GeneChange> listed;
  for (Eigen::Index gene = 0; gene < changes.z.size(); ++gene) {
    if (!(q_values[gene] < options.largest_fdr)) continue;
    listed.push_back({background.condition.genes[gene], changes.log_fold[gene] / per_log2,
                      std::sqrt(changes.variance[gene]) / per_log2, p_values[gene],
                      std::max(q_values[gene], p_value)});
  }
  std::ranges::stable_sort(listed, {},
                           [](const GeneChange& gene) { return std::pair(gene.q_value, gene.p_value); });
  // Every rank holds these lists, for every contrast.
  if (options.top_genes > 0 && listed.size() > options.top_genes) listed.resize(options.top_genes);
  return listed;
}

}  // namespace guidesweep::screen
