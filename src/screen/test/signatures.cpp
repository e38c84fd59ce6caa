#include "test/signatures.hpp"

#include <algorithm>
#include <cmath>

#include "numerics/products.hpp"

namespace guidesweep::screen {

using Eigen::ArrayXf;
using Eigen::Index;
using numerics::Matrix;

namespace {

/// The column that changed most surely in all of a fit's cells. The mixture can slide into a rare state that
/// the controls have too, and its responders then no longer account for that change.
class ClearestChange {
 public:
  ClearestChange(const ComparisonData& data, const Signatures& of_all, Index fit, const ArrayXf& members) {
    Index column = 0;
    z_ = std::sqrt(
        (of_all.estimate.row(fit).array().square() / of_all.variance.row(fit).array()).maxCoeff(&column));
    by_chance_ = std::sqrt(2 * std::log(2 * static_cast<float>(of_all.estimate.cols())));
    const float baseline =
        data.non_responders.size[column] * data.contrast.expected[column] / data.contrast.information[column];
    shares_ = members *
              (data.scores.score.col(column) + (1 - baseline) * data.scores.information.col(column)).array();
    shares_ /= shares_.sum();
  }

  bool is_lost(const ArrayXf& chances) const {
    constexpr float most_left = 0.4F;  // A graded response leaves some in the cells that seem unchanged.
    const float left = 1 - (chances * shares_).sum();
    return left > most_left && left * z_ > by_chance_;
  }

 private:
  float z_, by_chance_;
  ArrayXf shares_;  ///< Each cell's part in the change.
};

}  // namespace

Matrix log_odds(const numerics::ConstMatrixView& slope, const numerics::ConstMatrixView& offset,
                const Scores& cells) {
  Matrix odds(slope.rows(), cells.score.rows());
  numerics::multiply_a_bt(slope, cells.score.leftCols(slope.cols()), odds);
  numerics::multiply_a_bt(offset, cells.information.leftCols(slope.cols()), odds, numerics::Into::subtract);
  return odds;
}

Signatures estimate_signatures(const ComparisonData& data, const Matrix& responded, Index columns,
                               const Matrix& rate_changes) {
  const Index fits = responded.rows();
  Matrix scores(fits, columns), informations(fits, columns);
  numerics::multiply(responded, data.scores.score.leftCols(columns), scores);
  numerics::multiply(responded, data.scores.information.leftCols(columns), informations);

  Signatures out;
  for (Matrix* values : {&out.estimate, &out.variance, &out.shrunk, &out.slope, &out.offset,
                         &out.control_offset, &out.influence})
    values->resize(fits, columns);
  for (Index fit = 0; fit < fits; ++fit) {
    const auto chances = responded.row(fit).transpose().array();
    const float information = (chances * data.cell_information).sum() + 1e-12F;
    fit_signature(data.non_responders,
                  {.columns = static_cast<std::size_t>(columns),
                   .leading = static_cast<std::size_t>(data.background->leading),
                   .scores = &scores(fit, 0),
                   .informations = &informations(fit, 0),
                   .rate_changes = rate_changes.size() > 0 ? &rate_changes(fit, 0) : nullptr,
                   .information = information,
                   .certainty = (chances.square() * data.cell_information).sum() / information,
                   .estimate = &out.estimate(fit, 0),
                   .variance = &out.variance(fit, 0),
                   .shrunk = &out.shrunk(fit, 0),
                   .slope = &out.slope(fit, 0),
                   .offset = &out.offset(fit, 0),
                   .control_offset = &out.control_offset(fit, 0),
                   .influence = &out.influence(fit, 0)});
  }
  return out;
}

ArrayXf responding_shares(const ArrayXf& chances, std::span<const std::uint32_t> guides) {
  // The guides of a target differ widely, so the others count for only a few cells of its own.
  constexpr float prior_cells = 4;
  ArrayXf responders = ArrayXf::Zero(std::ranges::max(guides) + 1), cells = responders;
  for (Index cell = 0; cell < chances.size(); ++cell) {
    responders[guides[cell]] += chances[cell];
    cells[guides[cell]] += chances[cell] > 0 ? 1 : 0;
  }
  const float share = (responders.sum() + 1) / (cells.sum() + 2);
  return ((responders + prior_cells * share) / (cells + prior_cells))(guides);
}

Matrix weigh_cells(const ComparisonData& data, const Signatures& signatures, const Matrix& responded) {
  constexpr float least_chance = 1e-4F;  // Keeps a cell in its fit.
  Matrix odds = log_odds(signatures.slope, signatures.offset, data.scores);
  const Matrix own =
      signatures.influence.rowwise().sum().lazyProduct(data.cell_information.matrix().transpose());
  // The whole of that linear term overshoots, as the shrinkage is flatter without the cell. Where the signal
  // is faint, the chances would then sink turn by turn.
  constexpr float taken_out = 0.85F;
  odds -= taken_out * own.cwiseProduct(responded);
  for (Index fit = 0; fit < odds.rows(); ++fit) {
    const ArrayXf last = responded.row(fit);
    // Where every cell was taken to respond, nothing is known of the share yet.
    const bool is_first = (last == last.round()).all();
    const ArrayXf shares =
        is_first ? ArrayXf::Constant(last.size(), 0.5F) : responding_shares(last, data.comparer->guides());
    const ArrayXf total = odds.row(fit).transpose().array() + (shares / (1 - shares)).log();
    odds.row(fit) = (last > 0).select(total.min(30).logistic().max(least_chance).min(1 - least_chance), 0);
  }
  return odds;
}

Matrix find_responders(const ComparisonData& data, Matrix members, std::uint32_t turns,
                       const Matrix& rate_changes) {
  constexpr float settled = 0.05F;  // The chances' change in a turn, as a share of their sum.
  const Index leading = data.background->leading;
  Matrix first;
  std::vector<ClearestChange> clearest;
  Rows open = first_rows(members.rows());
  for (std::uint32_t turn = 0; turn < turns && !open.empty(); ++turn) {
    const Matrix last = members(open, Eigen::all);
    const Signatures signatures =
        estimate_signatures(data, last, leading,
                            rate_changes.size() > 0 ? rate_changes(open, Eigen::seqN(0, leading)) : Matrix());
    const Matrix next = weigh_cells(data, signatures, last);
    members(open, Eigen::all) = next;
    if (turn == 0) first = next;
    Rows moving;
    for (Index i = 0; i < next.rows(); ++i) {
      if (turn == 0) clearest.emplace_back(data, signatures, i, last.row(i));
      if (turn > 0 && clearest[open[i]].is_lost(next.row(i))) {
        members.row(open[i]) = first.row(open[i]);
      } else if ((next.row(i) - last.row(i)).lpNorm<1>() > settled * next.row(i).sum()) {
        moving.push_back(open[i]);
      }
    }
    open = std::move(moving);
  }
  return members;
}

}  // namespace guidesweep::screen
