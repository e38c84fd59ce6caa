#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include <array>
#include <catch2/catch.hpp>
#include <cmath>

#include "guidesweep/base/error.hpp"
#include "guidesweep/numerics/random.hpp"
#include "numerics/adam.hpp"
#include "numerics/narrow.hpp"
#include "numerics/parallel.hpp"
#include "numerics/products.hpp"
#include "support/instruction_sets.hpp"

namespace guidesweep::numerics {
namespace {

Matrix uniform_matrix(int rows, int columns, Random& random) {
  Matrix matrix(rows, columns);
  for (float& value : std::span(matrix.data(), matrix.size()))
    value = static_cast<float>(random.uniform() - 0.5);
  return matrix;
}

std::vector<double> plain_product(const Matrix& a, const Matrix& b) {
  const auto rows = a.rows(), columns = b.cols(), depth = a.cols();
  std::vector<double> product(rows * columns);
  const float *left = a.data(), *right = b.data();
  double* out = product.data();
  for (int i = 0; i < rows; ++i) {
    for (int k = 0; k < depth; ++k) {
      for (int j = 0; j < columns; ++j)
        out[i * columns + j] += double{left[i * depth + k]} * right[k * columns + j];
    }
  }
  return product;
}

}  // namespace

TEST_CASE("Every form of product matches plain double precision, and stays inside its view") {
  using Shape = std::array<int, 3>;
  const Shape shape =
      GENERATE(Shape{1, 1, 1}, Shape{3, 5, 0}, Shape{0, 4, 3}, Shape{32, 30, 253}, Shape{67, 3, 2101},
               Shape{5, 2077, 67}, Shape{70, 2053, 3}, Shape{131, 17, 129}, Shape{9, 83, 15});
  const int rows = shape[0], columns = shape[1], depth = shape[2];
  Random random(1);
  const Matrix a = uniform_matrix(rows, depth, random), b = uniform_matrix(depth, columns, random);
  const Matrix at = a.transpose(), bt = b.transpose(), before = uniform_matrix(rows, columns + 1, random);
  const std::vector<double> product = plain_product(a, b);

  testing::for_each_instruction_set([&] {
    for (const Into into : {Into::assign, Into::add, Into::subtract}) {
      std::array<Matrix, 3> outs{before, before, before};
      multiply(a, b, outs[0].leftCols(columns), into);
      multiply_at_b(at, b, outs[1].leftCols(columns), into);
      multiply_a_bt(a, bt, outs[2].leftCols(columns), into);
      for (const Matrix& out : outs) {
        int wrong = 0;
        for (int i = 0; i < rows; ++i) {
          const float *held = before.row(i).data(), *got = out.row(i).data();
          for (int j = 0; j < columns; ++j) {
            const double change = (into == Into::subtract ? -1 : 1) * product[i * columns + j];
            wrong += !(std::abs(got[j] - change - (into == Into::assign ? 0 : held[j])) < 1e-4);
          }
          wrong += got[columns] != held[columns];
        }
        CAPTURE(rows, columns, depth, into, &out - outs.data());
        CHECK(wrong == 0);
      }
    }
  });
}

TEST_CASE("Products do not depend on the thread count") {
  Random random(2);
  const Matrix x = uniform_matrix(150, 4500, random), thin = uniform_matrix(4500, 7, random);
  const tbb::global_control allow(tbb::global_control::max_allowed_parallelism, 3);
  const auto power_step = [&](int threads) {
    Matrix scores(150, 7), loadings(4500, 7);
    tbb::task_arena(threads).execute([&] {
      multiply(x, thin, scores);
      multiply_at_b(x, scores, loadings);
    });
    return loadings;
  };
  CHECK((power_step(1) == power_step(3)));
}

TEST_CASE("Adam follows its textbook form") {
  testing::for_each_instruction_set([] {
    constexpr std::size_t size = 37;
    Random random(3);
    Adam adam(size);
    std::vector<float> weights(size), gradient(size);
    std::vector<double> expected(size), m(size), v(size);
    for (int step = 1; step <= 50; ++step) {
      for (std::size_t i = 0; i < size; ++i) {
        const double g = gradient[i] = static_cast<float>(i * 0.01 * (random.normal() + 0.5));
        m[i] = 0.9 * m[i] + 0.1 * g;
        v[i] = 0.999 * v[i] + 0.001 * g * g;
        expected[i] -=
            0.01 * m[i] / (1 - std::pow(0.9, step)) / (std::sqrt(v[i] / (1 - std::pow(0.999, step))) + 1e-8);
      }
      adam.step(weights, gradient, 0.01F);
    }
    for (std::size_t i = 0; i < size; ++i) CHECK(weights[i] == Approx(expected[i]).margin(1e-4));
  });
}

TEST_CASE("Narrow numbers are the nearest, keep what is missing, and are the same on every instruction set") {
  Random random(4);
  std::vector<float> floats{NAN, 0, 1.0004F, 1.0006F};
  std::vector<double> doubles{NAN, 0, 1, std::numeric_limits<double>::min()};
  for (int i = 0; i < 97; ++i) {
    floats.push_back(static_cast<float>(random.normal() * std::exp(2 * random.normal())));
    doubles.push_back(std::exp(-700 * random.uniform()));
  }
  const auto first = narrow(floats);
  testing::for_each_instruction_set([&] {
    CHECK(narrow(floats) == first);
    const auto rounded = rounded_to_narrow(floats);
    CHECK(std::isnan(rounded[0]));
    for (std::size_t i = 1; i < floats.size(); ++i)
      CHECK(rounded[i] == Approx(floats[i]).epsilon(0x1p-11).margin(0x1p-25));
  });
  const auto rounded = rounded_to_narrow(doubles);
  CHECK(std::isnan(rounded[0]));
  for (std::size_t i = 1; i < doubles.size(); ++i)
    CHECK(std::abs(rounded[i] - doubles[i]) <= 0x1p-21 * doubles[i]);
}

TEST_CASE("Denormals are flushed inside parallel blocks, and only there") {
  volatile float smallest = std::numeric_limits<float>::min();
  std::vector<float> halves(64, 1);
  parallel_blocks(halves.size(), 1'000'000'000, [&](std::size_t block) { halves[block] = smallest / 2; });
  CHECK(halves == std::vector<float>(64, 0));
  CHECK(smallest / 2 > 0);
}

TEST_CASE("An instruction set that the CPU lacks is refused") {
  CHECK_THROWS_AS(use_instruction_set("mmx"), InputError);
}

}  // namespace guidesweep::numerics
