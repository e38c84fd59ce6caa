#include "gene_weights.hpp"

#include <algorithm>
#include <cmath>

#include "guidesweep/screen/results.hpp"
#include "numerics/narrow.hpp"
#include "numerics/statistics.hpp"

namespace guidesweep::screen {

PerGene prior_weights(const PerGene& sensitivity) {
  constexpr float even = 0.25F;
  const PerGene is_tested = (sensitivity * 1e30F).min(1);
  // In doubles, so that the genes' order has no say.
  const auto mean = static_cast<float>(sensitivity.cast<double>().sum() / std::max(is_tested.sum(), 1.0F));
  return even * is_tested + (1 - even) / std::max(mean, 1e-30F) * sensitivity;
}

std::vector<double> gene_q_values(std::span<const double> p_values, std::span<const float> sensitivity,
                                  double least) {
  PerGene tested(p_values.size());
  for (Eigen::Index gene = 0; gene < tested.size(); ++gene)
    tested[gene] = std::isnan(p_values[gene]) ? 0 : sensitivity[gene];
  // Rounded up, so that it can be stored.
  const double floor = numerics::rounded_to_narrow(std::vector{std::min(1.0, least * (1 + 0x1p-20))}).front();
  const PerGene weights = prior_weights(tested);
  std::vector<double> weighted(p_values.begin(), p_values.end());
  for (Eigen::Index gene = 0; gene < weights.size(); ++gene) weighted[gene] /= weights[gene];
  std::vector<double> q_values = numerics::rounded_to_narrow(numerics::q_values(weighted));
  for (std::size_t gene = 0; gene < q_values.size(); ++gene)
    q_values[gene] = std::max({q_values[gene], p_values[gene], floor});
  return q_values;
}

}  // namespace guidesweep::screen
