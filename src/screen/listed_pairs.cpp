#include "listed_pairs.hpp"

#include <algorithm>

#include "engine/share_out.hpp"
#include "test/evidence.hpp"

namespace guidesweep::screen {
namespace {

void set_q_values(std::vector<PairEffect>& family) {
  std::vector<double> p_values;
  std::vector<float> sensitivity;
  for (const PairEffect& pair : family) {
    p_values.push_back(pair.p_value);
    sensitivity.push_back(pair.sensitivity);
  }
  const auto q_values = gene_q_values(p_values, sensitivity, 0);
  for (std::size_t i = 0; i < family.size(); ++i) family[i].q_value = q_values[i];
}

}  // namespace

std::vector<PairEffect> effects_on_listed_genes(const ComparisonData& data, const GeneEffects& effects,
                                                const PerGene& z) {
  if (data.group.pairs.empty()) return {};
  Genes places(data.screen.counts.genes());
  for (std::uint32_t place = 0; const auto gene : data.background->condition.genes) places[gene] = place++;
  std::vector<PairEffect> pairs;
  for (const auto pair : data.group.pairs) {
    const auto place = places[data.screen.design.pairs[pair].index];
    pairs.push_back({effects.log2fc[place], effects.log2fc_se[place], data.background->sensitivity[place],
                     two_sided_p_value(z[place])});
  }
  return pairs;
}

void collect_pairs(const engine::World& world, const ComparisonPlan& plan, Results& results) {
  const std::size_t listed = results.design.pairs.size(), groups = plan.groups.size();
  if (listed == 0) return;
  const auto found = engine::share_out(world, results.comparisons.size(), [&](std::size_t i) {
    return plan.groups[i % groups].pairs.empty() ? std::vector<PairEffect>() : results.read(i).pairs;
  });
  const std::size_t conditions = results.design.condition.levels.size();
  results.pairs.assign(results.options.settings.size(), std::vector<PairEffect>(listed * conditions));
  for (std::size_t i = 0; i < found.size(); ++i) {
    const Group& group = plan.groups[i % groups];
    for (std::size_t k = 0; k < found[i].size(); ++k)
      results.pairs[i / groups][group.pairs[k] * conditions + group.condition] = found[i][k];
  }
  std::ranges::for_each(results.pairs, set_q_values);
}

}  // namespace guidesweep::screen
