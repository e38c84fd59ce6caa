#pragma once

#include <cstddef>

namespace guidesweep::numerics {

/// Values of a matrix, or of its transpose.
template <class Value>
struct Strided {
  Value* data;
  std::size_t row_stride;
  std::size_t column_stride;

  Value* at(std::size_t row, std::size_t column) const {
    return data + row * row_stride + column * column_stride;
  }
  Strided from(std::size_t row, std::size_t column) const {
    return {at(row, column), row_stride, column_stride};
  }
  Strided transposed() const { return {data, column_stride, row_stride}; }
};

/// out = sign × a · b, plus what `out` holds if `keep`.
struct Panel {
  Strided<const float> a;  ///< rows × depth.
  Strided<const float> b;  ///< depth × columns.
  Strided<float> out;
  std::size_t rows;
  std::size_t columns;
  std::size_t depth;
  float sign;
  bool keep;
};

/// For contiguous rows of b and of out.
void multiply_by_outer_products(const Panel& panel);

/// For contiguous rows of a and columns of b.
void multiply_by_dot_products(const Panel& panel);

}  // namespace guidesweep::numerics
