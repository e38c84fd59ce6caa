#pragma once

#include <cstdint>
#include <limits>
#include <ranges>
#include <string_view>
#include <utility>

namespace guidesweep::numerics {

/// A seeded random stream (SplitMix64). Streams branch by name, so that what a task draws depends on what
/// the task is, never on where or when it runs. Works with Boost.Random's distributions.
class Random {
 public:
  using result_type = std::uint64_t;

  explicit Random(std::uint64_t seed) : state_(seed) {}

  /// An independent stream. Branching does not advance this one.
  Random branch(std::string_view name) const;
  Random branch(std::uint64_t number) const;

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return std::numeric_limits<result_type>::max(); }

  result_type operator()() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  /// Uniform in [0, 1).
  double uniform() { return static_cast<double>((*this)() >> 11) * 0x1p-53; }
  double normal();

  /// Uniform in [0, bound).
  std::uint64_t below(std::uint64_t bound) {
    return static_cast<std::uint64_t>((static_cast<__uint128_t>((*this)()) * bound) >> 64);
  }

  /// Unlike std::shuffle, the same with every standard library.
  template <std::ranges::random_access_range Range>
  void shuffle(Range&& items) {
    for (auto n = std::ranges::size(items); n > 1; --n) std::swap(items[n - 1], items[below(n)]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace guidesweep::numerics
