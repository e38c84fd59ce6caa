#include "tag_calls.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numbers>

namespace guidesweep::resolve {
namespace {

constexpr int mixture_steps = 30;
// Ambient counts may be overdispersed, but not so much that they could also explain the signal.
constexpr double least_ambient_shape = 0.2;
constexpr double most_ambient_shape = 1000;
constexpr double least_signal_variance = 0.1;
// Chimeric molecules give ambient counts a long tail. A count is taken for one of them if it is below this
// share both of the cell's strongest tag and of its own tag's typical signal.
constexpr double contaminant_share = 0.2;

/// The cells that have one count of one tag.
struct Tally {
  double cells = 0;
  double signal = 0;  ///< How many of them are expected to carry the tag.
};
using Histogram = std::map<float, Tally, std::greater<>>;

struct Moments {
  double weight = 0;
  double sum = 0;
  double squares = 0;

  void add(double value, double times) {
    weight += times;
    sum += times * value;
    squares += times * value * value;
  }
  double mean() const { return sum / weight; }
  double variance() const { return squares / weight - mean() * mean(); }
};

/// One step of expectation-maximisation, with the ambient part fitted by moments.
void refine(Histogram& histogram) {
  Moments ambient;
  Moments signal;
  for (const auto& [count, tally] : histogram) {
    ambient.add(count, tally.cells - tally.signal);
    if (count > 0) signal.add(std::log(count), tally.signal);
  }
  if (signal.weight < 1e-6 || ambient.sum < 1e-6) return;

  const double mean = ambient.mean();
  const double excess = std::max(ambient.variance() - mean, mean * mean / most_ambient_shape);
  const double shape = std::max(mean * mean / excess, least_ambient_shape);
  const double variance = std::max(signal.variance(), least_signal_variance);
  for (auto& [count, tally] : histogram) {
    if (count == 0) continue;
    const double log_ambient = std::log(ambient.weight) + std::lgamma(count + shape) - std::lgamma(shape) -
                               std::lgamma(count + 1.0) + shape * std::log(shape / (shape + mean)) +
                               count * std::log(mean / (shape + mean));
    // Far above the typical signal, a count is signal whichever tail happens to be the heavier.
    const double deviation = std::min(std::log(count) - signal.mean(), 0.0);
    const double log_signal = std::log(signal.weight / count) - deviation * deviation / (2 * variance) -
                              std::log(2 * std::numbers::pi * variance) / 2;
    tally.signal = tally.cells / (1 + std::exp(log_ambient - log_signal));
  }
}

struct TagModel {
  double threshold = std::numeric_limits<double>::infinity();  ///< The least count that is signal.
  double typical_signal = 0;
};

TagModel fit_tag(Histogram& histogram, double min_umis) {
  for (int step = 0; step < mixture_steps; ++step) refine(histogram);
  TagModel model;
  Moments signal;
  for (const auto& [count, tally] : histogram) {
    if (count < min_umis || tally.signal <= tally.cells / 2) break;
    signal.add(std::log(count), tally.cells);
    model = {count, std::exp(signal.mean())};
  }
  return model;
}

template <class Visit>
void for_each_tag(const SparseRows& counts, std::size_t cell, const TagCallOptions& options, Visit visit) {
  for (auto entry = counts.offsets[cell]; entry < counts.offsets[cell + 1]; ++entry) {
    const std::size_t tag = counts.indices[entry] - options.first;  // Wraps below `first`.
    if (tag < options.count && counts.values[entry] > 0) visit(tag, counts.values[entry]);
  }
}

/// The fit starts from the guess that a cell carries the tags that dominate it, or else
/// those whose counts are nearer the tag's largest than 1, on a log scale.
std::vector<Histogram> tally_counts(const SparseRows& counts, const TagCallOptions& options) {
  std::vector<Histogram> histograms(options.count);
  double tagged_cells = 0;
  for (std::size_t cell = 0; cell < counts.rows(); ++cell) {
    float strongest = 0;
    for_each_tag(counts, cell, options, [&](auto, float count) { strongest = std::max(strongest, count); });
    if (strongest < options.min_umis) continue;  // Empty droplets would dilute the ambient level.
    ++tagged_cells;
    for_each_tag(counts, cell, options, [&](std::size_t tag, float count) {
      Tally& tally = histograms[tag][std::ceil(count)];
      ++tally.cells;
      if (count >= options.min_umis && count > strongest / 2) ++tally.signal;
    });
  }
  for (auto& histogram : histograms) {
    double without = tagged_cells;
    for (const auto& bin : histogram) without -= bin.second.cells;
    histogram[0].cells = without;
    for (auto& [count, tally] : histogram) {
      if (!options.own_tags_dominate)
        tally.signal =
            count >= options.min_umis && count * count >= histogram.begin()->first ? tally.cells : 0;
    }
  }
  return histograms;
}

}  // namespace

SparseRows call_tags(const SparseRows& counts, const TagCallOptions& options) {
  bool holds_calls = true;
  for (std::size_t cell = 0; cell < counts.rows() && holds_calls; ++cell) {
    for_each_tag(counts, cell, options, [&](auto, float count) { holds_calls = holds_calls && count == 1; });
  }
  std::vector<TagModel> models;
  for (auto& histogram : tally_counts(counts, options))
    models.push_back(holds_calls ? TagModel{1, 1} : fit_tag(histogram, options.min_umis));

  SparseRows carried;
  for (std::size_t cell = 0; cell < counts.rows(); ++cell) {
    double strongest = 0;
    for_each_tag(counts, cell, options, [&](std::size_t tag, double count) {
      if (options.own_tags_dominate && count >= models[tag].threshold) strongest = std::max(strongest, count);
    });
    for_each_tag(counts, cell, options, [&](std::size_t tag, float count) {
      const double contaminant = contaminant_share * std::min(strongest, models[tag].typical_signal);
      if (count < std::max(models[tag].threshold, contaminant)) return;
      carried.indices.push_back(tag);
      carried.values.push_back(count);
    });
    carried.offsets.push_back(carried.indices.size());
  }
  return carried;
}

}  // namespace guidesweep::resolve
