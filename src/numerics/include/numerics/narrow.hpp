#pragma once

#include <cstdint>
#include <span>
#include <vector>

// Numbers in half their bytes, for results whose own error is far larger than what that loses. A float
// becomes an IEEE binary16, with 3 digits. A double keeps its upper half: its whole range, and 6 digits.
namespace guidesweep::numerics {

std::vector<std::uint16_t> narrow(std::span<const float> values);
std::vector<float> widen(std::span<const std::uint16_t> halves);

std::vector<std::uint32_t> narrow(std::span<const double> values);
std::vector<double> widen(std::span<const std::uint32_t> halves);

/// The values that narrowing leaves as they are.
template <class T>
std::vector<T> rounded_to_narrow(const std::vector<T>& values) {
  return widen(narrow(values));
}

}  // namespace guidesweep::numerics
