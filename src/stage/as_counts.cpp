#include <algorithm>
#include <cmath>
#include <numbers>

#include "engine/share_out.hpp"
#include "guidesweep/base/error.hpp"
#include "stage/stage.hpp"

namespace guidesweep::stage {
namespace {

using numerics::Matrix;

/// From a stored value to one in proportion to the count. `log_base` is the natural logarithm of the base, or
/// 0.
double to_linear(float value, double log_base) {
  return log_base == 0 || value == 0 ? value : std::expm1(value * log_base);
}

/// Replaces a cell's values by the smallest whole numbers in their proportions. Returns what one count is
/// worth, or NaN if there are no such numbers, within the rounding of a float.
double recover_counts(std::span<float> values, double log_base) {
  constexpr int largest_least_count = 20;  // A small panel need not have a gene with one count.
  std::vector<double> linear;
  for (const float value : values) {
    if (value > 0) linear.push_back(to_linear(value, log_base));
  }
  if (linear.empty()) return 1;
  const double least = std::ranges::min(linear);
  for (int least_count = 1; least_count <= largest_least_count; ++least_count) {
    const double unit = least / least_count;
    const auto is_whole = [&](double value) {
      return std::abs(value / unit - std::round(value / unit)) <= std::min(1e-5 * value / unit, 0.2);
    };
    if (!std::ranges::all_of(linear, is_whole)) continue;
    auto next = linear.begin();
    for (float& value : values) value = value > 0 ? static_cast<float>(std::round(*next++ / unit)) : 0;
    return unit;
  }
  return NAN;
}

std::span<float> row_of(numerics::MatrixView block, Eigen::Index row) {
  return {block.row(row).data(), static_cast<std::size_t>(block.cols())};
}

class RecoveredStore final : public CellStore {
 public:
  RecoveredStore(std::shared_ptr<const Staged> stored, double log_base)
      : stored_(std::move(stored)), log_base_(log_base) {}

  std::size_t genes() const override { return stored_->cells->genes(); }
  void fetch(std::span<const std::uint32_t> cells, numerics::MatrixView out) const override {
    stored_->cells->fetch(cells, out);
    for (Eigen::Index row = 0; row < out.rows(); ++row) recover_counts(row_of(out, row), log_base_);
  }

 private:
  std::shared_ptr<const Staged> stored_;
  double log_base_;
};

/// Up to 256 cells that have any value, from all over the input.
Matrix probe(const Staged& staged) {
  std::vector<std::uint32_t> filled;
  for (std::uint32_t cell = 0; cell < staged.summary.total.size(); ++cell) {
    if (staged.summary.genes_detected[cell] > 0) filled.push_back(cell);
  }
  std::vector<std::uint32_t> cells(std::min<std::size_t>(filled.size(), 256));
  for (std::size_t k = 0; k < cells.size(); ++k) cells[k] = filled[k * filled.size() / cells.size()];
  Matrix values(cells.size(), staged.cells->genes());
  staged.cells->fetch(cells, values);
  return values;
}

/// Counts stay close to whole numbers when ambient RNA is taken off or a few reads are shared, or else they
/// reach sizes that no logarithm has. And unlike scaled values, their totals differ.
bool look_like_counts(const Matrix& values) {
  constexpr float largest_log = 20;  // The logarithm, to base 2, of a million.
  const auto x = values.array();
  const bool are_near_whole = 2 * (x > 0 && (x - x.round()).abs() < 0.1F).count() > (x > 0).count();
  const Eigen::ArrayXf totals = x.rowwise().sum();
  return (are_near_whole || x.maxCoeff() > largest_log) &&
         totals.maxCoeff() > 1.01F * (totals > 0).select(totals, INFINITY).minCoeff();
}

struct RecoveredCell {
  double unit = 0;
  data::CellTotals totals;
  void serialize(auto& archive) { archive(unit, totals); }
};

data::MatrixSummary recovered_summary(const engine::World& world, const io::Dataset& dataset,
                                      const Staged& staged, double log_base) {
  const std::vector<bool> is_mitochondrial = data::mitochondrial_genes(dataset);
  const auto cells = engine::share_out(world, dataset.cells.size(), [&](std::uint32_t cell) {
    Matrix values(1, staged.cells->genes());
    staged.cells->fetch({&cell, 1}, values);
    RecoveredCell found{recover_counts(row_of(values, 0), log_base),
                        {.genes_detected = staged.summary.genes_detected[cell]}};
    if (std::isnan(found.unit)) {
      throw InputError(
          "{}: cell {} does not hold normalised counts, as the others do. Export the counts before "
          "normalisation.",
          dataset.matrix_location(), dataset.cells[cell]);
    }
    for (Eigen::Index gene = 0; gene < values.cols(); ++gene) {
      found.totals.total += values(0, gene);
      if (is_mitochondrial[gene]) found.totals.mitochondrial_total += values(0, gene);
    }
    return found;
  });

  data::MatrixSummary summary;
  summary.fingerprint = staged.summary.fingerprint;
  data::SparseRows& tags = summary.tags = staged.summary.tags;
  const bool tags_are_counts =
      std::ranges::all_of(tags.values, [](float value) { return value == std::round(value); });
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    summary.append(cells[cell].totals);
    for (auto at = tags.offsets[cell]; at < tags.offsets[cell + 1] && !tags_are_counts; ++at) {
      tags.values[at] =
          static_cast<float>(std::round(to_linear(tags.values[at], log_base) / cells[cell].unit));
    }
  }
  return summary;
}

}  // namespace

std::optional<double> find_normalisation(const io::Dataset& dataset, const Matrix& values) {
  const bool has_negative = values.size() > 0 && values.minCoeff() < 0;
  for (const double log_base : {1.0, std::numbers::ln2, std::numbers::ln10, 0.0}) {
    if (has_negative) break;
    Matrix tried = values;
    Eigen::Index row = 0;
    while (row < tried.rows() && !std::isnan(recover_counts(row_of(tried, row), log_base))) ++row;
    // Counts that are whole but for some halves and thirds would pass as scaled ones.
    if (row < tried.rows() ||
        (log_base == 0 && 2 * (values.array() > 0 && values.array() == values.array().round()).count() >
                              (values.array() > 0).count()))
      continue;
    return log_base;
  }
  if (!has_negative && look_like_counts(values)) return std::nullopt;
  throw InputError(
      "{} holds values such as {:.4g}, as if log-normalised or scaled, from which the raw counts cannot be "
      "recovered. Choose them with --matrix "
      "(guidesweep inspect lists the matrices), or export the counts before normalisation.",
      dataset.matrix_location(), has_negative ? values.minCoeff() : values.maxCoeff());
}

std::shared_ptr<const Staged> as_counts(const engine::World& world, const io::Dataset& dataset,
                                        std::shared_ptr<const Staged> staged) {
  if (staged->summary.holds_counts) return staged;
  std::optional<double> log_base;
  world.together([&] { log_base = find_normalisation(dataset, probe(*staged)); });
  if (!log_base) return staged;
  Staged recovered{.cells = nullptr,
                   .summary = recovered_summary(world, dataset, *staged, *log_base),
                   .note = "The matrix is normalised, and its raw counts were recovered exactly."};
  recovered.cells = std::make_unique<RecoveredStore>(std::move(staged), *log_base);
  return std::make_shared<Staged>(std::move(recovered));
}

}  // namespace guidesweep::stage
