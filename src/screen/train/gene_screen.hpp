#pragma once

#include "test/signatures.hpp"
#include "train/training_data.hpp"

namespace guidesweep::screen {

/// What a network is shown, with a row for each cell of the cohort.
struct Inputs {
  numerics::Matrix values;
  Genes genes;  ///< Each column's place among the analysed genes.

  /// The share of the training cells' lead over the controls that new cells will have too.
  float lasting_share = 1;
};

/// The mixture model of each fit of a round, learned from that fit's training cells alone. It tells the
/// network which of them responded, and which genes to look at. It refers to `data`.
class GeneScreen {
 public:
  /// With no `turns`, all targeted cells count as responders.
  GeneScreen(const TrainingData& data, const Training& training, const Round& round, std::uint32_t turns);

  /// Per row of the cohort, the chance that it responded; 0 for controls and for the held-out fold.
  Eigen::VectorXf response(std::uint32_t fit) const;

  /// An input for each of the genes or components that tell most, and one for all others together. With
  /// `inner`, the cells that judge the η search have had no say in the estimates either.
  Inputs inputs(std::uint32_t fit, bool inner) const;

  /// Fits × analysed genes: each one's z-score in the training cells.
  numerics::Matrix associations() const;

 private:
  /// The signatures of a row of `odds_`.
  const Signatures& signatures_of(Eigen::Index row) const;

  void score_cohort();
  void choose_columns(std::uint32_t count);

  const TrainingData& data_;
  numerics::Matrix responded_;
  Signatures outer_, inner_;  ///< From each fit's training cells, and from those that its search trains on.

  // A row for each outer fit, then for each inner one.
  numerics::Matrix odds_;      ///< Of the cohort's cells, from the leading columns.
  std::vector<Genes> chosen_;  ///< Columns of the scores.

  // Every chosen column × the cohort, read once for all fits.
  Genes gathered_;
  numerics::Matrix scores_, informations_;
};

}  // namespace guidesweep::screen
