#include "background/background.hpp"

#include <algorithm>
#include <map>

namespace guidesweep::screen {

using Eigen::Index;

Background::Background(const Condition& source, BackgroundFit fit)
    : BackgroundFit(std::move(fit)),
      condition(source),
      terms(source.screen, source.everyone, source.removes_cycle),
      on_batches(terms.of(source.controls), false),
      on_depth(terms.of(source.controls), true) {
  constexpr float leading_share = 0.8F;
  constexpr Index cheap_columns = 512;
  const PerGene information = reference.information.tail(model.genes());
  sensitivity = information / (1 + information);
  leading = components();
  for (float left = leading_share * information.sum();
       leading < columns() && (left > 0 || leading < cheap_columns);)
    left -= reference.information[leading++];
}

Scores Background::score(const Cells& cells, const Genes& hidden,
                         const Eigen::ArrayXf& library_factors) const {
  std::vector<HiddenGene> typical;
  for (const auto gene : hidden)
    typical.push_back({gene, reference.mean_count[gene] / (reference.mean_size * model.rate[gene]) - 1});
  return score_cells(model, terms.of(cells, library_factors), condition.screen.counts, condition.genes, cells,
                     typical);
}

Scores Background::score_sampled_controls() const {
  return score(sample_of(condition.controls, sampled_controls, condition.random.branch("controls")));
}

std::vector<std::uint32_t> number_guides(std::span<const std::int32_t> guides) {
  std::map<std::int32_t, std::uint32_t> known;
  std::vector<std::uint32_t> numbers;
  for (const auto guide : guides) numbers.push_back(known.emplace(guide, known.size()).first->second);
  return numbers;
}

float guide_concentration(std::span<const std::uint32_t> guides, const Eigen::ArrayXf& weights) {
  Eigen::ArrayXf sums = Eigen::ArrayXf::Zero(weights.size());
  for (Index cell = 0; cell < weights.size(); ++cell) sums[guides[cell]] += weights[cell];
  return (sums / weights.sum()).square().sum();
}

}  // namespace guidesweep::screen
