#include "test/combination.hpp"

#include <algorithm>
#include <cmath>

#include "numerics/linear_algebra.hpp"

namespace guidesweep::screen {
namespace {

using Eigen::ArrayXf;
using Eigen::Index;

/// The z-score from which a gene is part of a signature.
constexpr float outstanding = 3;

/// The factors of the whole and of each source in their difference.
ArrayXf factors_of(const ArrayXf& coefficients) {
  ArrayXf factors(coefficients.size() + 1);
  factors << 1, -coefficients;
  return factors;
}

}  // namespace

Combination::Combination(const Estimate& whole, std::vector<const Estimate*> sources, PerGene sensitivity,
                         float responders)
    : estimates_(std::move(sources)), sensitivity_(std::move(sensitivity)), responders_(responders) {
  estimates_.insert(estimates_.begin(), &whole);

  // Only the genes that stand out in a source have a say in the fit, so it need not see the others.
  PerGene largest = PerGene::Zero(sensitivity_.size());
  for (std::size_t i = 1; i < estimates_.size(); ++i)
    largest = largest.max(estimates_[i]->log_fold.square() / covariance(i, i));
  Genes genes;
  for (std::uint32_t gene = 0; gene < largest.size(); ++gene) {
    if (largest[gene] > outstanding * outstanding) genes.push_back(gene);
  }
  std::vector<Estimate> parts;
  parts.reserve(estimates_.size());
  Combination reduced = *this;
  for (const Estimate*& one : reduced.estimates_) {
    parts.push_back({one->log_fold(genes), one->own(genes), one->shared(genes), one->controls, one->cells});
    one = &parts.back();
  }
  reduced.sensitivity_ = sensitivity_(genes);
  reduced.fit();
  fitted_ = reduced.fitted_;
  has_signature_ = reduced.has_signature_;
}

PerGene Combination::covariance(std::size_t i, std::size_t j) const {
  const Estimate &a = *estimates_[i], &b = *estimates_[j];
  if (i == j) return a.own + a.shared;
  return a.controls.overlap(b.controls) * (a.shared * b.shared).sqrt();
}

PerGene Combination::covariance_with_departure(std::size_t i, const ArrayXf& coefficients) const {
  PerGene sum = covariance(i, 0);
  for (Index k = 0; k < coefficients.size(); ++k) sum -= coefficients[k] * covariance(i, k + 1);
  return sum;
}

Changes Combination::departure(const ArrayXf& coefficients) const {
  constexpr float least_fold = 0.01F;
  const PerGene& whole = estimates_.front()->log_fold;
  PerGene sum = PerGene::Zero(whole.size()), variance = covariance_with_departure(0, coefficients);
  std::array changes{sum, sum};  // Relative to the controls, if the coefficients scale the responders' share.
  PerGene in_responders = sum;   // If they scale the log change of each cell that responded.
  for (Index k = 0; k < coefficients.size(); ++k) {
    const PerGene change = source(k).log_fold.exp() - 1;
    sum += coefficients[k] * source(k).log_fold;
    changes.at(k) = coefficients[k] * change;
    variance -= coefficients[k] * covariance_with_departure(k + 1, coefficients);
    if (responders_ >= 1) {
      in_responders = sum;
      continue;
    }
    // A gene cannot fall by more than the share of cells in which it fell.
    const PerGene share = (change / (least_fold - 1)).max(responders_).min(1);
    const PerGene scaled = (coefficients[k] * (1 + change / share).max(1e-6F).log()).min(30);
    in_responders += (1 - share + share * scaled.exp()).max(1e-6F).log();
  }
  PerGene low = sum.min(in_responders), high = sum.max(in_responders);
  for (const float together : {1.0F, 1 / responders_}) {
    if ((coefficients < 0).any()) break;  // No share of cells is negative.
    const PerGene log_fold =
        (1 + changes[0] + changes[1] + together * changes[0] * changes[1]).max(sum.exp() * least_fold).log();
    low = low.min(log_fold);
    high = high.max(log_fold);
    if (coefficients.size() == 1) break;
  }
  const PerGene beyond = whole - whole.max(low).min(high);
  return {beyond, variance, (sensitivity_ > 0).select(beyond * variance.rsqrt(), not_available)};
}

Direction Combination::direction_of(const PerGene& values, const PerGene& variance) const {
  return {(sensitivity_ > 0).select(values * variance.rsqrt(), 0), outstanding};
}

/// Least squares would take the sources' noise for signal, and shrink every coefficient. So the departure is
/// made orthogonal to each source's direction, less what their common noise adds.
void Combination::fit() {
  constexpr float evident = 3, settled = 0.002F, ridge = 1.01F, largest = 20;
  constexpr int most_steps = 20;
  fitted_ = ones();
  const Index count = fitted_.size();
  const PerGene variance = departure(fitted_).variance;
  std::vector<Direction> directions;
  numerics::SmallMatrix slopes = numerics::SmallMatrix::Identity(count, count);
  const auto moment = [&](Index k, const PerGene& values, const PerGene& common_noise) {
    const Direction& direction = directions[k];
    const PerGene error = covariance(k + 1, k + 1)(direction.genes).sqrt();
    return ((direction.weights * error * values(direction.genes) -
             direction.slopes * common_noise(direction.genes)) /
            variance(direction.genes))
        .sum();
  };
  for (Index k = 0; k < count; ++k) {
    const PerGene own = covariance(k + 1, k + 1);
    const Direction& direction = directions.emplace_back(direction_of(source(k).log_fold, own));
    const float signal = direction.along(source(k).log_fold * own.rsqrt()) - direction.slopes.sum();
    const float slope = moment(k, source(k).log_fold, own);
    has_signature_.push_back(
        slope > 0 &&
        signal > evident * std::sqrt((direction.weights.square() + direction.slopes.square()).sum()));
    if (has_signature_.back()) slopes(k, k) = ridge * slope;
  }
  if (count == 2 && has_signature_[0] && has_signature_[1]) {
    const PerGene common = covariance(1, 2);
    const double bound = std::sqrt(slopes(0, 0) * slopes(1, 1)) / ridge;
    const double mean = (moment(0, source(1).log_fold, common) + moment(1, source(0).log_fold, common)) / 2;
    slopes(0, 1) = slopes(1, 0) = std::clamp(mean, -bound, bound);
  }
  const numerics::SmallMatrix inverse = numerics::invert_positive_definite(slopes).matrix;
  for (int step = 0; step < most_steps; ++step) {
    const PerGene beyond = departure(fitted_).log_fold;
    ArrayXf move = ArrayXf::Zero(count);
    for (Index k = 0; k < count; ++k) {
      if (has_signature_[k])
        move += inverse.col(k).array().cast<float>() *
                moment(k, beyond, covariance_with_departure(k + 1, fitted_));
    }
    fitted_ = (fitted_ + move).max(-largest).min(largest);
    if (move.abs().maxCoeff() < settled) break;
  }
}

std::vector<float> Combination::coefficients() const {
  std::vector<float> known;
  for (Index k = 0; k < fitted_.size(); ++k) known.push_back(has_signature_[k] ? fitted_[k] : not_available);
  return known;
}

float Combination::z_along(const Genes& genes, const PerGene& weights, const PerGene& values,
                           const ArrayXf& coefficients) const {
  if (genes.empty()) return 0;
  const ArrayXf factors = factors_of(coefficients);
  ArrayXf of_controls(factors.size());
  float variance = 0, freedom = INFINITY;
  for (Index i = 0; i < factors.size(); ++i) {
    const auto [own, shared] = estimates_[i]->variance_along(genes, weights);
    variance += factors[i] * factors[i] * (own + shared);
    of_controls[i] = factors[i] * std::sqrt(shared);
    for (Index j = 0; j < i; ++j)
      variance +=
          2 * of_controls[i] * of_controls[j] * estimates_[i]->controls.overlap(estimates_[j]->controls);
    if (factors[i] != 0) freedom = std::min(freedom, estimates_[i]->cells - 1);
  }
  // From Student's t to a normal quantile (Wallace, 1959).
  const float t = (weights * values(genes)).sum() / std::sqrt(variance);
  return std::copysign(std::sqrt((freedom - 0.5F) * std::log1p(t * t / freedom)), t);
}

ArrayXf Combination::scale_z(const PerGene& values) const {
  const PerGene variance = departure().variance;
  PerGene difference = estimates_.front()->log_fold;
  for (Index k = 0; k < fitted_.size(); ++k) difference -= source(k).log_fold;
  ArrayXf z(fitted_.size());
  for (Index k = 0; k < z.size(); ++k) {
    // The best estimate of the source if nothing departs. It is independent of the departure, so may choose
    // its genes.
    const PerGene common = covariance_with_departure(k + 1, ones());
    const PerGene doubt = (covariance(k + 1, k + 1) - common.square() / variance).max(1e-12F);
    const Direction direction = direction_of(source(k).log_fold - common / variance * difference, doubt);
    z[k] = z_along(direction.genes, direction.weights * (doubt.sqrt() / variance)(direction.genes), values,
                   ones());
  }
  return z;
}

float Combination::replication_z() const {
  const Direction direction = direction_of(source(0).log_fold, covariance(1, 1));
  return z_along(direction.genes, direction.weights * covariance(0, 0)(direction.genes).rsqrt(),
                 estimates_.front()->log_fold, 0 * ones());
}

}  // namespace guidesweep::screen
