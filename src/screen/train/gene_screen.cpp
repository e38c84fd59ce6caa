#include "train/gene_screen.hpp"

#include <algorithm>
#include <cmath>

#include "numerics/products.hpp"
#include "numerics/statistics.hpp"

namespace guidesweep::screen {

using Eigen::Index;
using numerics::Matrix;

namespace {

/// Fits × columns: how the controls' rates change without those that are 1 in `held_out`. Empty if the
/// networks see no residuals.
Matrix rates_without(const TrainingData& data, const Matrix& held_out, Index columns) {
  if (!data.controls) return {};
  const Reference& reference = data.comparison.background->reference;
  Matrix changes = numerics::product(held_out, data.controls->score.leftCols(columns));
  for (Index fit = 0; fit < changes.rows(); ++fit) {
    const float cells = held_out.row(fit).sum();
    auto sums = changes.row(fit).array();
    sums = (cells * (reference.rate.head(columns) - 1) - sums / reference.information.head(columns)) /
           (reference.cells - cells);
  }
  return changes;
}

}  // namespace

GeneScreen::GeneScreen(const TrainingData& data, const Training& training, const Round& round,
                       std::uint32_t turns)
    : data_(data) {
  const Background& background = *data.comparison.background;
  const Index fits = static_cast<Index>(training.folds) * training.seeds;
  // The targeted cells that each fit learns from, and the controls that it must not: the outer ones, then the
  // inner.
  Matrix members = Matrix::Zero(2 * fits, data.comparison.scores.score.rows());
  Matrix held_out = Matrix::Zero(2 * fits, data.controls ? data.controls->score.rows() : 0);
  for (Index fit = 0; fit < fits; ++fit) {
    const FitPlan plan(data, training, round, fit);
    for (const auto& [split, place] : {std::pair(&plan.outer, fit), {&plan.inner, fits + fit}}) {
      for (const auto row : split->training) {
        if (data.cohort.is_targeted(row)) members(place, data.cohort.source[row]) = 1;
      }
      for (const auto row : split->held_out) {
        if (data.controls && !data.cohort.is_targeted(row)) held_out(place, data.cohort.source[row]) = 1;
      }
    }
  }
  const Matrix rates = rates_without(data, held_out.topRows(fits), background.columns());
  responded_ = find_responders(data.comparison, members.topRows(fits), turns, rates);
  outer_ = estimate_signatures(data.comparison, responded_, background.columns(), rates);
  if (!data.controls) return;
  if (search_steps(training) > 0) {
    inner_ = estimate_signatures(
        data.comparison, members.bottomRows(fits).cwiseProduct(responded_), background.leading,
        rates_without(data, held_out.topRows(fits) + held_out.bottomRows(fits), background.leading));
  }
  score_cohort();
  choose_columns(training.screened_genes);
}

const Signatures& GeneScreen::signatures_of(Index row) const {
  return row < responded_.rows() ? outer_ : inner_;
}

void GeneScreen::score_cohort() {
  const Index leading = data_.comparison.background->leading,
              rows = outer_.slope.rows() + inner_.slope.rows();
  const auto stacked = [&](Matrix Signatures::*values) {
    Matrix both(rows, leading);
    both.topRows(responded_.rows()) = (outer_.*values).leftCols(leading);
    if (rows > responded_.rows()) both.bottomRows(responded_.rows()) = inner_.*values;
    return both;
  };
  const Matrix slope = stacked(&Signatures::slope);
  const Matrix own = log_odds(slope, stacked(&Signatures::offset), data_.comparison.scores);
  const Matrix others = log_odds(slope, stacked(&Signatures::control_offset), *data_.controls);
  const Cohort& cohort = data_.cohort;
  odds_.resize(rows, std::ssize(cohort.cells));
  for (Index cell = 0; cell < odds_.cols(); ++cell)
    odds_.col(cell) = (cohort.is_targeted(cell) ? own : others).col(cohort.source[cell]);
}

void GeneScreen::choose_columns(std::uint32_t count) {
  const PerGene& information = data_.comparison.background->reference.information;
  for (Index row = 0; row < odds_.rows(); ++row) {
    const Signatures& signatures = signatures_of(row);
    const Index fit = row % responded_.rows();
    const PerGene worth = signatures.slope.row(fit).array() * signatures.shrunk.row(fit).array() *
                          information.head(signatures.slope.cols());
    const std::span<const float> values(worth.data(), worth.size());
    std::ranges::copy(chosen_.emplace_back(numerics::largest_of(values, count > 0 ? count : values.size())),
                      std::back_inserter(gathered_));
  }
  std::ranges::sort(gathered_);
  gathered_.erase(std::unique(gathered_.begin(), gathered_.end()), gathered_.end());

  const Cohort& cohort = data_.cohort;
  const auto gather = [&](Matrix Scores::*values) -> Matrix {
    Matrix by_cell(cohort.size(), gathered_.size());
    for (Index cell = 0; cell < by_cell.rows(); ++cell) {
      const auto row_of = [&](Index row) {
        return &((cohort.is_targeted(row) ? data_.comparison.scores : *data_.controls).*values)(
            cohort.source[row], 0);
      };
      const float *from = row_of(cell), *upcoming = row_of(std::min(cell + 1, by_cell.rows() - 1));
      float* to = &by_cell(cell, 0);
      for (const auto column : gathered_) {
        __builtin_prefetch(upcoming + column, 0, 2);
        *to++ = from[column];
      }
    }
    return by_cell.transpose();
  };
  scores_ = gather(&Scores::score);
  informations_ = gather(&Scores::information);
}

Eigen::VectorXf GeneScreen::response(std::uint32_t fit) const {
  const Cohort& cohort = data_.cohort;
  return Eigen::VectorXf::NullaryExpr(std::ssize(cohort.cells), [&](Index row) {
    return cohort.is_targeted(row) ? responded_(fit, cohort.source[row]) : 0;
  });
}

Inputs GeneScreen::inputs(std::uint32_t fit, bool inner) const {
  const Background& background = *data_.comparison.background;
  const Index row = fit + (inner ? responded_.rows() : 0);
  const Signatures& signatures = signatures_of(row);
  const Genes& columns = chosen_[row];
  const Index pool = std::ssize(columns), leading = background.leading;
  // What each column adds to a responder's log odds: in truth, and as it seems in the training cells.
  const auto per_change =
      signatures.slope.row(fit).array() * background.reference.information.head(signatures.slope.cols());
  const float real = (per_change * signatures.shrunk.row(fit).array()).head(leading).sum();
  PerGene seeming = per_change * signatures.estimate.row(fit).array();
  Inputs out{{}, {}, (real + 1e-20F) / (seeming.head(leading).sum() + 1e-20F)};

  const PerGene targeted = data_.cohort.targeted.cast<float>(),
                control = (1 - targeted) / (1 - targeted).sum();
  Matrix by_input(pool + 1, targeted.size());
  by_input.row(pool) = odds_.row(row);
  for (Index i = 0; i < pool; ++i) {
    const auto column = columns[i];
    const Index place = std::ranges::lower_bound(gathered_, column) - gathered_.begin();
    by_input.row(i) =
        scores_.row(place).array() * signatures.slope(fit, column) -
        informations_.row(place).array() * (targeted * signatures.offset(fit, column) +
                                            (1 - targeted) * signatures.control_offset(fit, column));
    if (column < leading) by_input.row(pool) -= by_input.row(i);
    out.genes.push_back(column < background.components() ? no_gene : column - background.components());
  }
  out.genes.push_back(no_gene);

  // A network weighs an input by its scale twice over, and by how well it seems to tell the classes apart.
  // These scales make that its real worth, though the inputs were chosen for seeming good.
  PerGene scales(pool + 1);
  scales.head(pool) = (seeming(columns) + 1e-12F).rsqrt();
  seeming(columns).setZero();
  scales[pool] = 1 / std::sqrt(seeming.head(leading).sum() + 1e-6F);
  for (Index i = 0; i <= pool; ++i) {
    auto values = by_input.row(i).array();
    values = (values - (values * control).sum()) * scales[i];
  }
  out.values = by_input.transpose();
  return out;
}

Matrix GeneScreen::associations() const {
  const ComparisonData& comparison = data_.comparison;
  const Index genes = comparison.background->model.genes();
  const GivenBack along = give_back(*comparison.background, comparison.contrast, odds_in_a_hit);
  const Effects effects(*comparison.background, comparison.contrast, along);
  const PerGene given = (effects.correction() * comparison.contrast.size).log();
  Matrix z(responded_.rows(), genes);
  for (Index fit = 0; fit < responded_.rows(); ++fit) {
    const float enrichment =
        static_cast<float>((responded_.row(fit).array() > 0).count()) / responded_.row(fit).sum();
    z.row(fit) =
        (outer_.estimate.row(fit).tail(genes).array() + enrichment * given) *
        (outer_.variance.row(fit).tail(genes).array() + enrichment * enrichment * along.variance).rsqrt();
  }
  return z;
}

}  // namespace guidesweep::screen
