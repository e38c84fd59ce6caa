#include "guidesweep/studies/screen/settings.hpp"

namespace guidesweep::studies::screen {

Setting default_setting(Protocol protocol) {
  Setting setting;
  if (protocol == Protocol::paper) return setting;

  Preparation& preparation = setting.preparation;
  preparation.max_controls = 1000;
  preparation.normalisation = Normalisation::residuals;
  preparation.components = 10;

  // A small, nearly linear start and one gradient step rank the genes by their signal alone.
  ssae::Options& network = setting.training.network;
  network.hidden = 16;
  network.lambda = 0;
  network.decoded_genes = 256;
  network.first_layer_scale = 0.01F;
  network.hidden_bias = 0.5F;
  network.first = {.optimiser = ssae::Optimiser::gradient, .rate = 1000, .batch = 0, .epochs = 1};
  network.second = {.optimiser = ssae::Optimiser::adam, .rate = 0.005F, .batch = 64, .epochs = 2};
  network.relative_eta = true;
  network.scale_inputs = true;

  Training& training = setting.training;
  training.eta = {.values = {}, .low = 2, .high = 1000, .steps = 6, .criterion = Criterion::correlation};
  training.seeds = 2;
  training.rounds = 3;
  training.selection = Selection::soft;
  training.ranking = Ranking::association;
  training.refine_below = 0.5;
  return setting;
}

}  // namespace guidesweep::studies::screen
