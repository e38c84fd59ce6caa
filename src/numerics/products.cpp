#include "numerics/products.hpp"

#include <algorithm>
#include <stdexcept>

#include "numerics/parallel.hpp"
#include "panel.hpp"

namespace guidesweep::numerics {
namespace {

/// Fewer columns than this leave an outer-product tile partly empty.
constexpr Eigen::Index wide = 64;

/// A shorter dot product spends most of its time adding up its lanes.
constexpr Eigen::Index deep = 128;

struct PanelSize {
  std::size_t rows;
  std::size_t columns;
  std::size_t depth;
};

Strided<const float> strided(const ConstMatrixView& matrix) {
  return {matrix.data(), static_cast<std::size_t>(matrix.outerStride()), 1};
}

Panel whole_product(Strided<const float> a, Strided<const float> b, MatrixView& out, Eigen::Index depth,
                    Into into) {
  return {.a = a,
          .b = b,
          .out = {out.data(), static_cast<std::size_t>(out.outerStride()), 1},
          .rows = static_cast<std::size_t>(out.rows()),
          .columns = static_cast<std::size_t>(out.cols()),
          .depth = static_cast<std::size_t>(depth),
          .sign = into == Into::subtract ? -1.0F : 1.0F,
          .keep = into != Into::assign};
}

/// Each panel of the result is one task, which sums over the depth in order.
void multiply_in_panels(const Panel& whole, PanelSize size, void (*kernel)(const Panel&)) {
  const std::size_t down = (whole.rows + size.rows - 1) / size.rows;
  const std::size_t across = (whole.columns + size.columns - 1) / size.columns;
  parallel_blocks(down * across, whole.rows * whole.columns * whole.depth, [&](std::size_t block) {
    const std::size_t row = block / across * size.rows;
    const std::size_t column = block % across * size.columns;
    Panel panel = whole;
    panel.out = whole.out.from(row, column);
    panel.rows = std::min(size.rows, whole.rows - row);
    panel.columns = std::min(size.columns, whole.columns - column);
    for (std::size_t k = 0; k == 0 || k < whole.depth; k += size.depth) {
      panel.a = whole.a.from(row, k);
      panel.b = whole.b.from(k, column);
      panel.depth = std::min(size.depth, whole.depth - k);
      kernel(panel);
      panel.keep = true;
    }
  });
}

void by_outer_products(const Panel& whole) {
  // A large operand is read a few rows at a time, since a prefetcher follows only so many streams.
  constexpr std::size_t cached = 1 << 17;
  const std::size_t rows = whole.rows * whole.columns > cached && whole.depth <= 32 ? 16 : 64;
  const std::size_t depth = whole.depth > 32 && whole.depth * whole.columns > cached ? 16 : 256;
  multiply_in_panels(whole, {rows, 1024, depth}, multiply_by_outer_products);
}

void by_dot_products(Panel whole) {
  // The kernel reads b once and a many times, so the larger operand should be b.
  if (whole.rows > whole.columns) {
    const Strided<const float> a = whole.b.transposed();
    whole.b = whole.a.transposed();
    whole.a = a;
    whole.out = whole.out.transposed();
    std::swap(whole.rows, whole.columns);
  }
  multiply_in_panels(whole, {32, 128, 1024}, multiply_by_dot_products);
}

void require_shapes(bool agree) {
  if (!agree) throw std::invalid_argument("The shapes in a matrix product do not agree.");
}

}  // namespace

void multiply(const ConstMatrixView& a, const ConstMatrixView& b, MatrixView out, Into into) {
  require_shapes(a.cols() == b.rows() && out.rows() == a.rows() && out.cols() == b.cols());
  const bool repays_transposing = a.rows() >= 16 * b.cols();
  if (b.cols() < wide && b.rows() >= deep && repays_transposing) {
    const Matrix bt = b.transpose();
    by_dot_products(whole_product(strided(a), strided(bt).transposed(), out, a.cols(), into));
  } else {
    by_outer_products(whole_product(strided(a), strided(b), out, a.cols(), into));
  }
}

void multiply_at_b(const ConstMatrixView& a, const ConstMatrixView& b, MatrixView out, Into into) {
  require_shapes(a.rows() == b.rows() && out.rows() == a.cols() && out.cols() == b.cols());
  if (b.cols() < wide && a.cols() >= wide && a.rows() >= deep) {
    Matrix turned(out.cols(), out.rows());
    if (into != Into::assign) turned = out.transpose();
    MatrixView view(turned);
    by_outer_products(whole_product(strided(b).transposed(), strided(a), view, a.rows(), into));
    out = turned.transpose();
  } else {
    by_outer_products(whole_product(strided(a).transposed(), strided(b), out, a.rows(), into));
  }
}

void multiply_a_bt(const ConstMatrixView& a, const ConstMatrixView& b, MatrixView out, Into into) {
  require_shapes(a.cols() == b.cols() && out.rows() == a.rows() && out.cols() == b.rows());
  const bool repays_transposing = a.rows() >= 4 * a.cols();
  if (a.cols() < deep && repays_transposing) {
    const Matrix bt = b.transpose();
    by_outer_products(whole_product(strided(a), strided(bt), out, a.cols(), into));
  } else {
    by_dot_products(whole_product(strided(a), strided(b).transposed(), out, a.cols(), into));
  }
}

Matrix product(const ConstMatrixView& a, const ConstMatrixView& b) {
  if (a.size() == 0 || b.size() == 0) return Matrix::Zero(a.rows(), b.cols());
  Matrix out(a.rows(), b.cols());
  multiply(a, b, out);
  return out;
}

Matrix product_at_b(const ConstMatrixView& a, const ConstMatrixView& b) {
  if (a.size() == 0 || b.size() == 0) return Matrix::Zero(a.cols(), b.cols());
  Matrix out(a.cols(), b.cols());
  multiply_at_b(a, b, out);
  return out;
}

Matrix product_a_bt(const ConstMatrixView& a, const ConstMatrixView& b) {
  if (a.size() == 0 || b.size() == 0) return Matrix::Zero(a.rows(), b.rows());
  Matrix out(a.rows(), b.rows());
  multiply_a_bt(a, b, out);
  return out;
}

}  // namespace guidesweep::numerics
