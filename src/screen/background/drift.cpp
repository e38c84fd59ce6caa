#include "background/drift.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "background/contrast.hpp"

namespace guidesweep::screen {

std::vector<GuideDrift> measure_drifts(const Background& background) {
  // Thousands of genes measure each guide, so a few dozen guides of a target's size are plenty.
  constexpr std::size_t most_guides = 24, most_cells = 300, fewest_cells = 4;
  const Condition& condition = background.condition;
  std::map<std::int32_t, Cells> by_guide;
  const data::CellDesign& design = condition.screen.design;
  for (const auto cell : condition.controls) {
    for (const auto& one : condition.screen.carried.of(cell)) {
      if (design.is_control[one.target]) by_guide[one.guide].push_back(cell);
    }
  }
  std::vector<std::pair<std::int32_t, Cells>> guides(by_guide.begin(), by_guide.end());
  std::erase_if(guides, [&](const auto& guide) {
    const std::size_t cells = guide.second.size();
    return guide.first == data::Labels::missing ||
           std::min(cells, condition.controls.size() - cells) < fewest_cells;
  });
  std::ranges::stable_sort(guides, std::greater(), [](const auto& guide) { return guide.second.size(); });
  guides.resize(std::min(guides.size(), most_guides));

  std::vector<GuideDrift> drifts;
  for (const auto& [guide, cells] : guides) {
    const Scores scores =
        background.score(sample_of(cells, most_cells, condition.random.branch("drift").branch(guide)));
    const Comparer comparer(background, scores, std::vector<std::uint32_t>(scores.cells.size()), true, {});
    const Contrast contrast = comparer.contrast(comparer.weights());
    const Diffuse genes = diffuse_change(contrast, background.sensitivity, background.pairs);
    GuideDrift& drift = drifts.emplace_back();
    drift.guide = guide;
    if (genes.per_drift > 0 && genes.variance > 0) {
      drift.variance[0] = genes.sum / genes.per_drift;
      drift.precision[0] = genes.per_drift * genes.per_drift / genes.variance;
    }
    if (const auto count = background.components(); count > 0) {
      const PerGene variance = contrast.variance().head(count);
      const double per_drift =
          contrast.guide_concentration * (contrast.expected.head(count).square() / variance).sum();
      drift.variance[1] =
          ((contrast.observed - contrast.expected).head(count).square() / variance - 1).sum() / per_drift;
      drift.precision[1] = per_drift * per_drift / static_cast<double>(2 * count);
    }
  }
  return drifts;
}

Drift pool_drifts(std::span<const GuideDrift> drifts, std::int32_t left_out) {
  // In standard errors. Chance passes it in one condition of forty, and then costs little.
  constexpr double evident = 2;
  const auto pool = [&](std::size_t kind) {
    double weight = 0, sum = 0, squares = 0;
    for (const GuideDrift& drift : drifts) {
      if (drift.guide == left_out) continue;
      weight += drift.precision[kind];
      sum += drift.precision[kind] * drift.variance[kind];
      squares += drift.precision[kind] * drift.variance[kind] * drift.variance[kind];
    }
    if (sum <= evident * std::sqrt(weight)) return std::pair(0.0F, 0.0F);
    const double mean = sum / weight;
    return std::pair<float, float>(mean, std::sqrt(std::max(0.0, squares / weight - mean * mean)));
  };
  const auto [of_genes, doubt] = pool(0);
  return {of_genes, pool(1).first, doubt};
}

}  // namespace guidesweep::screen
