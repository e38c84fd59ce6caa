#include "numerics/statistics.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

namespace guidesweep::numerics {
namespace {

/// The indices by ascending key; ties keep their order.
std::vector<std::uint32_t> order_by(std::span<const std::uint32_t> keys) {
  std::vector<std::uint64_t> entries(keys.size());
  for (std::uint32_t i = 0; i < keys.size(); ++i) entries[i] = std::uint64_t{keys[i]} << 32 | i;
  hwy::Sorter()(entries.data(), entries.size(), hwy::SortAscending());
  return {entries.begin(), entries.end()};
}

}  // namespace

std::vector<std::uint32_t> sample_of(std::span<const std::uint32_t> items, std::size_t limit, Random random) {
  if (limit == 0 || items.size() <= limit) return {items.begin(), items.end()};
  // Floyd's algorithm costs what is drawn, however large the pool.
  std::vector<bool> taken(items.size());
  std::vector<std::uint32_t> chosen;
  for (auto bound = items.size() - limit; bound < items.size(); ++bound) {
    const auto place = random.below(bound + 1);
    chosen.push_back(taken[place] ? bound : place);
    taken[chosen.back()] = true;
  }
  std::ranges::sort(chosen);
  for (std::uint32_t& place : chosen) place = items[place];
  return chosen;
}

double normal_tail(double z) {
  return 0.5 * std::erfc(z / std::numbers::sqrt2);
}

float median(std::vector<float> values) {
  if (values.empty()) return std::numeric_limits<float>::quiet_NaN();
  hwy::Sorter()(values.data(), values.size(), hwy::SortAscending());
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

std::vector<std::uint32_t> descending_order(std::span<const float> values) {
  std::vector<std::uint32_t> keys(values.size());
  std::ranges::transform(values, keys.begin(), [](float value) {
    constexpr std::uint32_t sign = 1U << 31;
    const auto bits = std::bit_cast<std::uint32_t>(0 - value);
    return bits ^ ((0 - bits / sign) | sign);
  });
  return order_by(keys);
}

std::vector<std::uint32_t> largest_of(std::span<const float> values, std::size_t count) {
  std::vector<std::pair<float, std::uint32_t>> kept;  // Negated, so that the first index wins a tie.
  float bar = -INFINITY;
  const auto trim = [&] {
    if (kept.size() <= count) return;
    std::ranges::nth_element(kept, kept.begin() + static_cast<std::ptrdiff_t>(count));
    bar = -kept[count].first;
    kept.resize(count);
  };
  for (std::uint32_t i = 0; i < values.size(); ++i) {
    if (!(values[i] > bar)) continue;
    kept.emplace_back(-values[i], i);
    if (kept.size() == 3 * count) trim();
  }
  trim();
  std::vector<std::uint32_t> indices(kept.size());
  std::ranges::transform(kept, indices.begin(), [](const auto& entry) { return entry.second; });
  std::ranges::sort(indices);
  return indices;
}

std::vector<std::uint32_t> by_magnitude(std::span<const double> values) {
  std::vector<float> sizes(values.size());
  std::ranges::transform(values, sizes.begin(),
                         [](double value) { return static_cast<float>(std::abs(value)); });
  return descending_order(sizes);
}

std::vector<float> descending_ranks(std::span<const float> values) {
  const auto order = descending_order(values);
  std::vector<float> ranks(values.size());
  for (std::size_t first = 0, end = 0; first < order.size(); first = end) {
    end = first + 1;
    while (end < order.size() && values[order[end]] == values[order[first]]) ++end;
    for (auto i = first; i < end; ++i) ranks[order[i]] = static_cast<float>(first + end + 1) / 2;
  }
  return ranks;
}

std::vector<double> q_values(std::span<const double> p_values) {
  // The upper halves of the p-values nearly order them, and put every NaN last.
  std::vector<std::uint32_t> keys(p_values.size());
  std::ranges::transform(p_values, keys.begin(),
                         [](double p) { return std::bit_cast<std::uint64_t>(std::abs(p)) >> 32; });
  std::vector<std::uint32_t> order = order_by(keys);
  while (!order.empty() && std::isnan(p_values[order.back()])) order.pop_back();
  for (auto first = order.begin(), end = first; first != order.end(); first = end) {
    while (end != order.end() && keys[*end] == keys[*first]) ++end;
    if (end - first > 1) std::sort(first, end, [&](auto a, auto b) { return p_values[a] < p_values[b]; });
  }

  std::vector<double> q(p_values.begin(), p_values.end());
  double smallest = 1;
  for (auto rank = order.size(); rank > 0; --rank) {
    double& value = q[order[rank - 1]];
    value = smallest = std::min(smallest, value * order.size() / rank);
  }
  return q;
}

double stratified_auc(std::vector<Observation> observations) {
  const auto key = [](const Observation& o) { return std::pair(o.stratum, o.score); };
  std::ranges::sort(observations, {}, key);

  double wins = 0, pairs = 0;
  double positives_below = 0, negatives_below = 0;
  for (std::size_t first = 0, end = 0; first < observations.size(); first = end) {
    if (first > 0 && observations[first].stratum != observations[first - 1].stratum) {
      positives_below = negatives_below = 0;
    }
    double positives = 0, negatives = 0;
    do {
      ++(observations[end].positive ? positives : negatives);
    } while (++end < observations.size() && key(observations[end]) == key(observations[first]));
    wins += positives * (negatives_below + negatives / 2);
    pairs += positives * (negatives_below + negatives) + negatives * positives_below;
    positives_below += positives;
    negatives_below += negatives;
  }
  return pairs > 0 ? wins / pairs : 0.5;
}

double golden_section_point(double low, double high, std::span<const double> values) {
  double best = high - (high - low) / std::numbers::phi;
  if (values.empty()) return best;

  double best_value = values.front();
  for (const double value : values.subspan(1)) {
    const double probe = low + high - best;
    const bool above = probe > best;
    if (above ? value > best_value : value >= best_value) {
      (above ? low : high) = best;
      best = probe;
      best_value = value;
    } else {
      (above ? high : low) = probe;
    }
  }
  return low + high - best;
}

}  // namespace guidesweep::numerics
