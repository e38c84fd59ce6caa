#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "guidesweep/ssae/fit.hpp"
#include "train/gene_screen.hpp"

namespace guidesweep::screen {

/// An η search between two of its steps.
struct Search {
  ssae::FirstLayer layer;  ///< Of the inner training cells; empty before the first step.
  std::vector<EtaRow> tried;
  std::vector<double> merits;

  void serialize(auto& archive) { archive(layer, tried, merits); }
};

struct FitResult {
  float eta = 0;
  std::uint32_t genes_kept = 0;  ///< A component counts as one, and so does the pool of the rest.
  std::vector<EtaRow> curve;
  SparseLayer layer;  ///< Of the first fit alone.

  Rows held_out;

  /// Per held-out row, positive if it looks targeted: the log odds or, under soft selection, a distance in
  /// the units of `latent`.
  std::vector<float> margin;

  /// Two values for each held-out row. Under soft selection they are centred, and their difference counts in
  /// the controls' standard deviations, which makes fits comparable.
  std::vector<float> latent;

  Genes genes;  ///< The places among the analysed genes of those that DeepLIFT gives any weight.
  std::vector<float> weights;  ///< Per entry of `genes`.

  void serialize(auto& archive) {
    archive(eta, genes_kept, curve, layer, held_out, margin, latent, genes, weights);
  }
};

/// One seed and fold of one round. It refers to its arguments.
class FoldFit {
 public:
  /// Returns the first descent on the inner or on all training cells: one kept from before, or `descend()`.
  using FirstLayers =
      std::function<ssae::FirstLayer(bool inner, const std::function<ssae::FirstLayer()>& descend)>;

  /// `screen` may be null if the network sees log counts under hard selection.
  FoldFit(const TrainingData& data, const Training& training, const Round& round, std::uint32_t fit,
          const GeneScreen* screen, FirstLayers first_layers);

  /// Tries the next η, on cells set aside from the training fold. False if the choice is already made.
  bool advance(Search& search) const;

  /// Trains on the whole training fold with the best η, and scores the held-out fold.
  FitResult finish(const Search& search) const;

 private:
  numerics::ConstMatrixView values(const Inputs& inputs) const;
  EtaRow measure(float eta, const ssae::Encoder& encoder, const Rows& rows, const Eigen::VectorXf& margin,
                 float cut) const;
  SparseLayer describe_layer(const ssae::Encoder& encoder) const;
  float midway(const Rows& rows, const Eigen::VectorXf& margin, float lasting_share) const;
  float standardise(numerics::Matrix& latent, const numerics::Matrix& seen) const;
  double correlation(const Rows& rows, const Eigen::VectorXf& margin) const;

  const TrainingData& data_;
  const Training& training_;
  const Round& round_;
  FirstLayers first_layers_;
  bool is_first_;
  FitPlan plan_;
  Eigen::VectorXf response_;
  Inputs outer_, inner_;  ///< Without values if the network sees the log counts as they are.
};

}  // namespace guidesweep::screen
