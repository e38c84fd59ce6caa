#include <array>

#include "background/kernels.hpp"
#include "numerics/parallel.hpp"
#include "numerics/simd_targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "background/kernels_simd.cpp"
#include <hwy/foreach_target.h>

#include "numerics/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace guidesweep::screen::HWY_NAMESPACE {

using namespace numerics::HWY_NAMESPACE;
using std::size_t;

struct Scored {
  Vector score, information, limit;
};

HWY_INLINE Scored score_count(Vector count, Vector mean, Vector dispersion, float clip) {
  const Vector one_count = all(1) / hn::MulAdd(dispersion, mean, all(1)), information = mean * one_count;
  return {(count - mean) * one_count, information,
          hn::MulAdd(all(clip) * information, rough_inverse_root(information), one_count)};
}

HWY_NOINLINE void list_excess(Vector over, size_t first, size_t count, std::vector<Excess>& clipped) {
  std::array<float, vector_width> excess{};
  hn::StoreU(over, floats, excess.data());
  for (size_t lane = 0; lane < count; ++lane) {
    if (excess[lane] > 0) clipped.push_back({0, static_cast<std::uint32_t>(first + lane), excess[lane]});
  }
}

/// In two loops, as the processor overlaps short chains of instructions better than one long one.
HWY_FLATTEN void score_row(const CellToScore& given, size_t genes, Noise noise,
                           std::vector<Excess>* clipped) {
  constexpr float least_log_mean = -20, largest_log_mean = 25;  // Their cubes are still floats.
  const CellToScore cell = given;                               // A copy cannot alias the stores.
  for_each_vector(genes, [&](Place at) HWY_ATTR {
    Vector log_mean = at(cell.informations) + all(cell.log_size);
    for (const float* effects : cell.effects) log_mean += at(effects);
    at.store(cell.informations, quick_exp(hn::Clamp(log_mean, all(least_log_mean), all(largest_log_mean))));
  });
  for_each_vector(genes, [&](Place at) HWY_ATTR {
    const auto [score, information, limit] =
        score_count(at(cell.counts), at(cell.informations), at(noise.dispersion), noise.clip);
    at.store(cell.scores, hn::Min(score, limit));
    at.store(cell.informations, information);
    if (clipped != nullptr && !hn::AllFalse(floats, score > limit)) [[unlikely]]
      list_excess(score - limit, at.first, at.count, *clipped);
  });
}

HWY_FLATTEN void add_rows(const RowGroup& rows, size_t first, size_t genes, ColumnSums& sums) {
  const std::array out{sums.ar.data(),  sums.aw.data(),  sums.qw.data(),
                       sums.qww.data(), sums.qrr.data(), sums.qrrr.data()};
  for_each_vector(genes, [&](Place at) HWY_ATTR {
    at.first += first;
    constexpr size_t per_line = std::min(line_floats / vector_width, RowGroup::size), ahead = 6 * line_floats;
    for (size_t row = at.first / vector_width % per_line; row < RowGroup::size; row += per_line) {
      prefetch(rows.scores[row], at.first + ahead);
      prefetch(rows.informations[row], at.first + ahead);
    }
    const size_t turn = vector_width < RowGroup::period ? at.first % RowGroup::period : 0;
    Vector ar = all(0), aw = ar, qw = ar, qww = ar, qrr = ar, qrrr = ar;
#pragma GCC unroll 8
    for (size_t row = 0; row < RowGroup::size; ++row) {
      const Vector r = in_register(at(rows.scores[row])), w = in_register(at(rows.informations[row]));
      const Vector a = hn::LoadDup128(floats, &rows.a[row][turn]),
                   q = hn::LoadDup128(floats, &rows.q[row][turn]);
      const Vector weighted = q * w, square = q * r * r;
      ar = in_register(hn::MulAdd(a, r, ar));
      aw = in_register(hn::MulAdd(a, w, aw));
      qw = in_register(qw + weighted);
      qww = in_register(hn::MulAdd(weighted, w, qww));
      qrr = in_register(qrr + square);
      qrrr = in_register(hn::MulAdd(square, r, qrrr));
    }
    at.add(out[0], ar);
    at.add(out[1], aw);
    at.add(out[2], qw);
    at.add(out[3], qww);
    at.add(out[4], qrr);
    at.add(out[5], qrrr);
  });
}

HWY_FLATTEN void add_marginals(const float* counts, float size, Marginals model, ColumnSums& sums) {
  float *qw = sums.qw.data(), *qww = sums.qww.data(), *qrr = sums.qrr.data();
  for_each_vector(sums.qw.size(), [&](Place at) HWY_ATTR {
    const auto [score, information, limit] =
        score_count(at(counts), at(model.rate) * all(size), at(model.noise.dispersion), model.noise.clip);
    const Vector kept = hn::Min(score, limit);
    at.add(qw, information);
    at.add(qww, information * information);
    at.add(qrr, kept * kept);
  });
}

HWY_FLATTEN void departure_row(const float* counts, float size, Marginals model, std::span<float> out) {
  for_each_vector(out.size(), [&](Place at) HWY_ATTR {
    const Vector one_count = all(1 / size) / at(model.rate);
    const Vector variance = one_count + at(model.noise.dispersion);
    const Vector limit =
        hn::MulAdd(all(model.noise.clip) * variance, rough_inverse_root(variance), one_count);
    at.store(out.data(), hn::Min(hn::MulAdd(at(counts), one_count, all(-1)), limit));
  });
}

HWY_FLATTEN void count_row(const float* scores, const float* informations, const float* dispersion,
                           float factor, std::span<float> out) {
  for_each_vector(out.size(), [&](Place at) HWY_ATTR {
    const Vector information = at(informations);
    const Vector one_count = hn::NegMulAdd(at(dispersion), information, all(1));
    at.store(out.data(), all(factor) * (at(scores) + information) / hn::Max(one_count, all(1e-7F)));
  });
}

}  // namespace guidesweep::screen::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace guidesweep::screen {

HWY_EXPORT(score_row);
HWY_EXPORT(add_rows);
HWY_EXPORT(add_marginals);
HWY_EXPORT(departure_row);
HWY_EXPORT(count_row);

using Eigen::Index;
using numerics::ConstMatrixView;

void score_cell(const CellToScore& cell, std::size_t genes, Noise noise, std::vector<Excess>* clipped) {
  HWY_DYNAMIC_DISPATCH(score_row)(cell, genes, noise, clipped);
}

ColumnSums sum_columns_in_turn(const ConstMatrixView& scores, const ConstMatrixView& informations,
                               const ConstMatrixView& a, const ConstMatrixView& q) {
  const PerGene zero = PerGene::Zero(scores.cols());
  ColumnSums sums{zero, zero, zero, zero, zero, zero};
  constexpr std::size_t line = 16;
  const auto in_turn = [](const ConstMatrixView& weights, Index row) {
    const Index last = weights.rows() - 1;
    return std::array{weights(0, row), weights(1 & last, row), weights(2 & last, row), weights(last, row)};
  };
  const std::size_t columns = scores.cols();
  const auto add_columns = [&](std::size_t begin, std::size_t end) {
    for (Index row = 0; row < scores.rows();) {
      RowGroup group{};
      group.scores.fill(scores.row(row).data());
      group.informations.fill(informations.row(row).data());
      std::size_t held = 0;
      for (; held < RowGroup::size && row < scores.rows(); ++row) {
        group.a[held] = in_turn(a, row);
        group.q[held] = in_turn(q, row);
        if (group.a[held] == RowGroup::Weights{} && group.q[held] == RowGroup::Weights{}) continue;
        group.scores[held] = scores.row(row).data();
        group.informations[held++] = informations.row(row).data();
      }
      if (held > 0) HWY_DYNAMIC_DISPATCH(add_rows)
      (group, begin * line, std::min(columns, end * line) - begin * line, sums);
    }
  };
  numerics::parallel_ranges((columns + line - 1) / line, 4 * scores.size(), add_columns);
  return sums;
}

ColumnSums sum_columns(const ConstMatrixView& scores, const ConstMatrixView& informations,
                       const Eigen::ArrayXf& a, const Eigen::ArrayXf& q) {
  return sum_columns_in_turn(scores, informations, numerics::Matrix::Map(a.data(), 1, a.size()),
                             numerics::Matrix::Map(q.data(), 1, q.size()));
}

ColumnSums sum_marginals(const ConstMatrixView& counts, const Marginals& model) {
  const PerGene zero = PerGene::Zero(counts.cols());
  ColumnSums sums{{}, {}, zero, zero, zero, {}};
  for (Index row = 0; row < counts.rows(); ++row)
    HWY_DYNAMIC_DISPATCH(add_marginals)(counts.row(row).data(), model.size[row], model, sums);
  return sums;
}

numerics::Matrix relative_departures(const ConstMatrixView& counts, const Marginals& model) {
  numerics::Matrix out(counts.rows(), counts.cols());
  numerics::parallel_blocks(counts.rows(), 8 * counts.size(), [&](std::size_t cell) {
    const auto row = static_cast<Index>(cell);
    const std::span<float> values(out.row(row).data(), out.cols());
    HWY_DYNAMIC_DISPATCH(departure_row)(counts.row(row).data(), model.size[row], model, values);
  });
  return out;
}

void recover_counts(const float* scores, const float* informations, const float* dispersion, float factor,
                    std::span<float> counts) {
  HWY_DYNAMIC_DISPATCH(count_row)(scores, informations, dispersion, factor, counts);
}

}  // namespace guidesweep::screen
#endif
