#include "cohort.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace guidesweep::screen {

namespace {

void append(numerics::Covariates& covariates, const Eigen::ArrayXd& column) {
  covariates.continuous.conservativeResize(Eigen::NoChange, covariates.continuous.cols() + 1);
  covariates.continuous.rightCols<1>() = column;
}

}  // namespace

Rows first_rows(std::size_t count) {
  Rows rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

Cohort::Cohort(const Cells& own, const Cells& controls, const data::Labels& batch) {
  const auto order = [&](std::uint32_t cell) { return std::pair(batch.codes[cell], cell); };
  std::ranges::merge(own, controls, std::back_inserter(cells), {}, order, order);
  targeted.resize(std::ssize(cells));
  std::uint32_t next_own = 0, next_control = 0;
  for (Eigen::Index row = 0; row < targeted.size(); ++row) {
    const bool is_own = next_own < own.size() && own[next_own] == cells[row];
    targeted[row] = is_own ? 1 : 0;
    source.push_back(is_own ? next_own++ : next_control++);
  }
}

void Cohort::keep_if(const std::function<bool(std::uint32_t row)>& keep) {
  Rows rows = all_rows();
  std::erase_if(rows, std::not_fn(keep));
  targeted = targeted(rows).eval();
  for (auto* values : {&cells, &source}) {
    for (std::size_t i = 0; i < rows.size(); ++i) (*values)[i] = (*values)[rows[i]];
    values->resize(rows.size());
  }
}

Cells other_cells(const Cells& all, const Cells& some, const data::Labels& batch) {
  const auto order = [&](std::uint32_t cell) { return std::pair(batch.codes[cell], cell); };
  Cells others;
  std::ranges::set_difference(all, some, std::back_inserter(others), {}, order, order);
  return others;
}

Cohort matched_cohort(const Cells& own, const Cells& pool, const data::Labels& batch, std::size_t limit,
                      numerics::Random random) {
  const Cells controls = match_batches(pool, own, batch, limit, random);
  const auto batch_of = [&](std::uint32_t cell) { return batch.codes[cell]; };
  Cohort cohort(own, controls, batch);
  cohort.keep_if([&](auto row) {
    return std::ranges::binary_search(controls, batch_of(cohort.cells[row]), {}, batch_of);
  });
  return cohort;
}

std::vector<std::uint32_t> batches_of(const Cohort& cohort, const data::Labels& batch) {
  std::vector<std::uint32_t> batches;
  for (const auto cell : cohort.cells) batches.push_back(batch.codes[cell]);
  return batches;
}

std::vector<std::uint32_t> strata_of(const Cohort& cohort, const data::Labels& batch) {
  // With fewer on average, chance leaves many a stratum without a control, and its cells without a say.
  constexpr std::size_t controls_each = 8;
  std::vector<std::uint32_t> strata = batches_of(cohort, batch);
  if (numerics::strata_of({strata, {}}).size() * controls_each > cohort.control_count())
    std::ranges::fill(strata, 0);
  return strata;
}

Eigen::ArrayXd angles_of(const Screen& screen, const Cells& cells) {
  return Eigen::ArrayXd::NullaryExpr(std::ssize(cells),
                                     [&](Eigen::Index row) -> double { return screen.angle_of(cells[row]); });
}

numerics::Covariates confounders_of(const Screen& screen, const Cells& cells,
                                    std::vector<std::uint32_t> strata, bool with_cycle) {
  const auto of_cells = [&](const std::vector<float>& values) -> Eigen::ArrayXd {
    return Eigen::ArrayXf::Map(values.data(), std::ssize(values))(cells).cast<double>();
  };
  Eigen::ArrayXd depth = of_cells(screen.design.library_size).log();
  depth -= depth.mean();
  depth /= std::max(std::sqrt(depth.square().mean()), 1e-6);
  // Powers of a bounded function bend the curve without giving extreme cells all the say.
  const Eigen::ArrayXd bounded = (depth / 2).tanh();
  const Eigen::ArrayXd angles = with_cycle ? angles_of(screen, cells) : Eigen::ArrayXd();

  numerics::Covariates confounders{std::move(strata), Eigen::MatrixXd(cells.size(), 0)};
  for (const auto& covariate : screen.design.covariates) append(confounders, of_cells(covariate.values));
  for (int power = 1; power <= 3; ++power) {
    append(confounders, power == 1 ? depth : bounded.pow(power));
    if (angles.size() == 0) continue;
    append(confounders, angles.isNaN().select(0, (power * angles).cos()));
    append(confounders, angles.isNaN().select(0, (power * angles).sin()));
  }
  if (angles.size() > 0) append(confounders, angles.isNaN().cast<double>());
  return confounders;
}

Folds::Folds(const Cohort& cohort, std::span<const std::uint32_t> batch, Rows rows, std::uint32_t count,
             numerics::Random random)
    : rows_(std::move(rows)), fold_(rows_.size()) {
  Rows order = first_rows(rows_.size());
  random.shuffle(order);
  if (order.empty()) return;
  // The rows take turns by label, then by batch, then in that order.
  const std::size_t batches = std::ranges::max(batch) + 1;
  const auto group_of = [&](std::uint32_t row) {
    return (cohort.is_targeted(row) ? batches : 0) + batch[row];
  };
  std::vector<std::uint32_t> turns(2 * batches + 1);
  for (const auto row : rows_) ++turns[group_of(row) + 1];
  std::partial_sum(turns.begin(), turns.end(), turns.begin());
  for (const auto i : order) fold_[i] = turns[group_of(rows_[i])]++ % count;
}

Split Folds::leave_out(std::uint32_t fold) const {
  Split split;
  split.training.reserve(rows_.size());
  for (std::size_t i = 0; i < rows_.size(); ++i)
    (fold_[i] == fold ? split.held_out : split.training).push_back(rows_[i]);
  return split;
}

}  // namespace guidesweep::screen
