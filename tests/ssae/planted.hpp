#pragma once

#include <numeric>
#include <vector>

#include "guidesweep/ssae/fit.hpp"

namespace guidesweep::ssae {

inline std::vector<std::uint32_t> first_numbers(std::size_t count) {
  std::vector<std::uint32_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

/// Normal noise, in which the odd cells are targeted and differ in the `shifted` genes.
struct Planted {
  Planted(int cells, int genes, const std::vector<std::uint32_t>& shifted = {})
      : x(cells, genes), rows(first_numbers(cells)), label(cells), weight(cells, 1) {
    numerics::Random random(7);
    for (float& value : std::span(x.data(), x.size())) value = static_cast<float>(random.normal());
    for (int cell = 0; cell < cells; ++cell) {
      label[cell] = static_cast<float>(cell % 2);
      for (const std::uint32_t gene : shifted) x(cell, gene) += 2 * label[cell] - 1;
    }
  }

  TrainingSet training() const { return {x, rows, label, weight}; }

  numerics::Matrix x;
  std::vector<std::uint32_t> rows;
  std::vector<float> label;
  std::vector<float> weight;
};

}  // namespace guidesweep::ssae
