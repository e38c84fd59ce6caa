#include "compare/gene_sets.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "numerics/statistics.hpp"
#include "test/evidence.hpp"

namespace guidesweep::screen {

GeneSetTest::GeneSetTest(std::span<const resolve::GeneSet> sets, const Genes& genes,
                         const numerics::Matrix& noise) {
  std::unordered_map<std::uint32_t, std::uint32_t> rows;
  for (std::uint32_t row = 0; row < genes.size() && !sets.empty(); ++row) rows[genes[row]] = row;
  for (std::uint32_t number = 0; number < sets.size(); ++number) {
    Genes members;
    PerGene sum = PerGene::Zero(noise.cols());
    for (const auto gene : sets[number].genes) {
      if (const auto row = rows.find(gene); row != rows.end())
        sum += noise.row(members.emplace_back(row->second)).array();
    }
    const float variance = std::max(sum.square().sum(), static_cast<float>(members.size()));
    if (members.size() >= resolve::fewest_genes_in_set)
      sets_.push_back({number, std::move(members), variance});
  }
}

std::vector<SetShift> GeneSetTest::test(const PerGene& z, double p_value) const {
  constexpr float most_z = 4;  // Or one gene would carry every set that it is in.
  constexpr std::size_t most_listed = 200;
  PerGene bounded = z.max(-most_z).min(most_z);
  bounded -= bounded.mean();
  const float of_effects = std::max(bounded.square().mean() - 1, 0.0F);
  std::vector<SetShift> shifts;
  std::vector<double> p_values;
  for (const Set& set : sets_) {
    const float shift = bounded(set.members).sum() /
                        std::sqrt(set.variance + of_effects * static_cast<float>(set.members.size()));
    shifts.push_back({set.number, static_cast<std::uint32_t>(set.members.size()), shift,
                      p_values.emplace_back(two_sided_p_value(shift))});
  }
  const auto q_values = numerics::q_values(p_values);
  for (std::size_t i = 0; i < shifts.size(); ++i) shifts[i].q_value = std::max(q_values[i], p_value);
  std::ranges::stable_sort(shifts, {}, &SetShift::p_value);
  shifts.resize(std::min(shifts.size(), most_listed));
  return shifts;
}

}  // namespace guidesweep::screen
