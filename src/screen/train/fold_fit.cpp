#include "train/fold_fit.hpp"

#include <algorithm>
#include <cmath>

#include "numerics/statistics.hpp"
#include "train/weighted_training_set.hpp"

namespace guidesweep::screen {
namespace {

float next_eta(const EtaChoice& choice, const Search& search) {
  if (!choice.values.empty()) return choice.values[search.tried.size()];
  const double log_eta =
      numerics::golden_section_point(std::log(choice.low), std::log(choice.high), search.merits);
  return static_cast<float>(std::exp(log_eta));
}

/// Of equally good radii, the smallest.
float best_eta(const EtaChoice& choice, const Search& search) {
  if (search.tried.empty()) return choice.values.empty() ? not_available : choice.values.front();
  const auto merit = [&](std::size_t i) { return std::pair(search.merits[i], -search.tried[i].eta); };
  std::size_t best = 0;
  for (std::size_t i = 1; i < search.tried.size(); ++i) best = merit(i) > merit(best) ? i : best;
  return search.tried[best].eta;
}

}  // namespace

FoldFit::FoldFit(const TrainingData& data, const Training& training, const Round& round, std::uint32_t fit,
                 const GeneScreen* screen, FirstLayers first_layers)
    : data_(data),
      training_(training),
      round_(round),
      first_layers_(std::move(first_layers)),
      is_first_(fit == 0),
      plan_(data, training, round, fit),
      response_(training.selection == Selection::soft ? screen->response(fit)
                                                      : data.cohort.targeted.cast<float>()) {
  if (data.controls) {
    outer_ = screen->inputs(fit, false);
    if (search_steps(training) > 0) inner_ = screen->inputs(fit, true);
    return;
  }
  outer_.genes = data.log_genes;
  if (round.rows.size() < data.cohort.size()) {
    outer_.values.resize(data.log_counts.rows(), data.log_counts.cols());
    for (const auto row : round.rows) outer_.values.row(row) = data.log_counts.row(row);
    centre(outer_.values, round.rows);
  }
}

numerics::ConstMatrixView FoldFit::values(const Inputs& inputs) const {
  return inputs.values.size() > 0   ? inputs.values
         : outer_.values.size() > 0 ? outer_.values
                                    : data_.log_counts;
}

bool FoldFit::advance(Search& search) const {
  if (search.tried.size() == search_steps(training_)) return false;
  const WeightedTrainingSet weighted(values(inner_), plan_.inner.training, response_, training_.selection);
  const numerics::Random random = plan_.random.branch("inner");
  if (search.tried.empty()) {
    search.layer = first_layers_(
        true, [&] { return ssae::first_descent(weighted.training_set(), training_.network, random); });
  }
  const float eta = next_eta(training_.eta, search);
  const auto encoder =
      ssae::second_descent(weighted.training_set(), search.layer, eta, training_.network, random);
  const Eigen::VectorXf margin = margins(ssae::encode(encoder, values(inner_), plan_.inner.held_out));
  const float cut = training_.selection == Selection::soft ? midway(plan_.inner.held_out, margin, 1) : 0;
  const EtaRow& row = search.tried.emplace_back(measure(eta, encoder, plan_.inner.held_out, margin, cut));
  const bool by_accuracy = training_.eta.criterion == Criterion::accuracy;
  search.merits.push_back(by_accuracy ? row.accuracy : correlation(plan_.inner.held_out, margin));
  return true;
}

FitResult FoldFit::finish(const Search& search) const {
  const ssae::Options& network = training_.network;
  const WeightedTrainingSet weighted(values(outer_), plan_.outer.training, response_, training_.selection);
  const auto layer = first_layers_(
      false, [&] { return ssae::first_descent(weighted.training_set(), network, plan_.random); });

  FitResult result;
  result.eta = network.projection == ssae::Projection::none ? not_available : best_eta(training_.eta, search);
  const auto encoder =
      ssae::second_descent(weighted.training_set(), layer, result.eta, network, plan_.random);
  result.genes_kept = encoder.genes.size();
  if (is_first_) result.layer = describe_layer(encoder);

  result.held_out = plan_.outer.held_out;
  numerics::Matrix latent = ssae::encode(encoder, values(outer_), plan_.outer.held_out);
  const Eigen::VectorXf margin = margins(latent);
  float scale = 1, cut = 0;
  if (training_.selection == Selection::soft) {
    const numerics::Matrix seen = ssae::encode(encoder, values(outer_), plan_.outer.training);
    cut = midway(plan_.outer.training, margins(seen), outer_.lasting_share);
    scale = standardise(latent, seen);
  }
  for (const float value : margin) result.margin.push_back(scale * (value - cut));
  result.latent.assign(latent.data(), latent.data() + latent.size());
  result.curve = search.tried;
  if (search.tried.empty() && !std::isnan(result.eta)) {
    result.curve = {measure(result.eta, encoder, plan_.outer.held_out, margin, cut)};
  }

  // The screen knows nothing of the held-out cells' response.
  const Rows& weighed = training_.selection == Selection::soft ? plan_.outer.training : round_.rows;
  const Eigen::VectorXf control_contrast = -response_contrast(response_, weighed);
  const auto weights =
      ssae::attribute(encoder, values(outer_), weighed, {control_contrast.data(), weighed.size()});
  for (const auto column : encoder.genes) {
    if (outer_.genes[column] == no_gene) continue;
    result.genes.push_back(outer_.genes[column]);
    result.weights.push_back(weights[column]);
  }
  return result;
}

SparseLayer FoldFit::describe_layer(const ssae::Encoder& encoder) const {
  constexpr std::size_t described_inputs = 24;
  const numerics::Matrix& weights = encoder.first;
  SparseLayer layer{.inputs = static_cast<std::uint32_t>(outer_.genes.size()),
                    .units = training_.network.hidden,
                    .inputs_kept = static_cast<std::uint32_t>(encoder.genes.size()),
                    .weights_kept = static_cast<std::uint32_t>((weights.array() != 0).count()),
                    .heaviest = {}};
  const Eigen::VectorXf norms = weights.cwiseAbs().rowwise().sum();
  const auto order = numerics::descending_order({norms.data(), encoder.genes.size()});
  for (std::uint32_t input = 0; input < std::min(order.size(), described_inputs); ++input) {
    const auto place = outer_.genes[encoder.genes[order[input]]];
    const std::int32_t gene =
        place == no_gene ? data::Labels::missing
                         : static_cast<std::int32_t>(data_.comparison.background->condition.genes[place]);
    for (std::uint32_t unit = 0; unit < weights.cols(); ++unit) {
      if (const float weight = weights(order[input], unit); weight != 0)
        layer.heaviest.push_back({input, gene, unit, weight});
    }
  }
  return layer;
}

/// Between the two classes' mean margins. After a short descent, 0 is still where the initial weights put it.
float FoldFit::midway(const Rows& rows, const Eigen::VectorXf& margin, float lasting_share) const {
  const Eigen::ArrayXd targeted = data_.cohort.targeted(rows), values = margin.cast<double>();
  const auto mean = [&](const Eigen::ArrayXd& is_member) {
    return (is_member * values).sum() / std::max(is_member.sum(), 1.0);
  };
  return static_cast<float>(std::lerp(mean(1 - targeted), mean(targeted), lasting_share / 2));
}

/// The training cells give the offset and the scale, for the held-out ones are too few. Returns the scale.
float FoldFit::standardise(numerics::Matrix& latent, const numerics::Matrix& seen) const {
  const Eigen::ArrayXf margin = margins(seen);
  const Eigen::ArrayXf is_control = 1 - data_.cohort.targeted(plan_.outer.training).array().cast<float>();
  const float control_mean = (is_control * margin).sum() / is_control.sum();
  const float spread = std::sqrt((is_control * (margin - control_mean).square()).sum() / is_control.sum());
  latent.rowwise() -= is_control.matrix().transpose().lazyProduct(seen).eval() / is_control.sum();
  const float scale = spread > 1e-6F ? 1 / spread : 0;
  latent *= scale;
  return scale;
}

EtaRow FoldFit::measure(float eta, const ssae::Encoder& encoder, const Rows& rows,
                        const Eigen::VectorXf& margin, float cut) const {
  std::vector<numerics::Observation> observations;
  float right = 0;
  for (Eigen::Index i = 0; i < margin.size(); ++i) {
    const bool targeted = data_.cohort.is_targeted(rows[i]);
    observations.push_back({data_.strata[rows[i]], margin[i], targeted});
    right += (margin[i] > cut) == targeted ? 1 : 0;
  }
  return {.eta = eta,
          .accuracy = right / static_cast<float>(rows.size()),
          .auc = static_cast<float>(numerics::stratified_auc(std::move(observations))),
          .genes_kept = static_cast<float>(encoder.genes.size()),
          .fits = 1};
}

/// Within batches. Unlike accuracy it moves smoothly with η, and it notices a few large responses.
double FoldFit::correlation(const Rows& rows, const Eigen::VectorXf& margin) const {
  const numerics::Covariates batches{data_.strata, Eigen::MatrixXd(data_.strata.size(), 0)};
  const numerics::Adjustment within(batches.subset(rows));
  const Eigen::VectorXd scores = within.residual(margin.cast<double>());
  const Eigen::VectorXd response = within.residual(data_.cohort.targeted(rows));
  return scores.dot(response) / (scores.norm() * response.norm() + 1e-12);
}

}  // namespace guidesweep::screen
