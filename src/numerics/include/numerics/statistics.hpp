#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "guidesweep/numerics/random.hpp"

namespace guidesweep::numerics {

/// At most `limit` of `items` at random, in their order. A limit of 0 is none.
std::vector<std::uint32_t> sample_of(std::span<const std::uint32_t> items, std::size_t limit, Random random);

/// P(Z > z) for a standard normal Z.
double normal_tail(double z);

/// NaN if there are no values.
float median(std::vector<float> values);

/// The values' indices, from the largest value down. Ties keep their order.
std::vector<std::uint32_t> descending_order(std::span<const float> values);

/// The same, by absolute value.
std::vector<std::uint32_t> by_magnitude(std::span<const double> values);

/// The first `count` of descending_order(), ascending. The values are finite.
std::vector<std::uint32_t> largest_of(std::span<const float> values, std::size_t count);

/// Ranks with 1 for the largest value. Ties share their mean rank.
std::vector<float> descending_ranks(std::span<const float> values);

/// Benjamini and Hochberg's q-values. A NaN is no test, and stays NaN.
std::vector<double> q_values(std::span<const double> p_values);

struct Observation {
  std::uint32_t stratum = 0;
  float score = 0;
  bool positive = false;
};

/// The chance that a positive outscores a negative of its own stratum; 0.5 if no stratum has both.
double stratified_auc(std::vector<Observation> observations);

/// The next point of a golden-section search for a maximum in [low, high], given the values found at the
/// points that it named before. It keeps no state, so a search can move between ranks. Ties lean to `low`.
double golden_section_point(double low, double high, std::span<const double> values);

}  // namespace guidesweep::numerics
