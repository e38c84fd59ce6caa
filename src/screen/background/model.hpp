#pragma once

#include "background/kernels.hpp"
#include "background/terms.hpp"
#include "counts.hpp"
#include "guidesweep/screen/options.hpp"

namespace guidesweep::screen {

/// How some cells depart from the model. There is a column for each component, then one for each gene.
/// Under the model a score has mean 0 and about its information as variance. A gene that rises by a share θ
/// moves it by θ × the information.
struct Scores {
  /// A component is scored like a gene that changes by a fifth for each of its standard deviations, so that
  /// one prior on changes suits both.
  static constexpr float component_information = 25;

  Cells cells;
  TermRows terms;
  numerics::Matrix score, information;
  std::vector<Excess> clipped;
};

/// A gene that is to have no say in the components.
struct HiddenGene {
  std::uint32_t place;  ///< Among the model's genes.
  float departure;      ///< What stands in for its own.
};

/// What is expected of each gene in each cell of a condition: a negative binomial regression on the cell's
/// library size, covariates, batches and place along the leading components. It is fitted without labels.
struct Model {
  float clip = 0;
  PerGene rate, marginal_dispersion;  ///< Of the model that knows library size alone.

  // A cell's components are its leading genes' relative departures from that model, times these loadings.
  numerics::Matrix loadings;  ///< Components × leading genes.
  PerGene component_centre, component_low, component_high;

  numerics::Matrix slopes;         ///< The components, intercept and covariates × genes.
  numerics::Matrix level_effects;  ///< Batch levels × genes.
  PerGene dispersion;

  Eigen::Index components() const { return loadings.rows(); }
  Eigen::Index genes() const { return rate.size(); }

  /// `counts` holds at least the leading genes.
  numerics::Matrix place(const numerics::ConstMatrixView& counts, const float* size,
                         std::span<const HiddenGene> hidden = {}) const;

  void serialize(auto& archive) {
    archive(clip, rate, marginal_dispersion, loadings, component_centre, component_low, component_high,
            slopes, level_effects, dispersion);
  }
};

/// Cells × genes, and a last column for the library itself: the counts that `scores` came from, over the root
/// of the library size. Ratios of their sums are nearly as precise as can be, for scarce and for abundant
/// genes.
numerics::Matrix damped_counts(const Model& model, const Scores& scores);

/// The cells that a model is fitted to. They fix a gene's two dozen terms to within a hundredth of its
/// variance, and show a component that takes one cell in a hundred.
inline constexpr std::size_t modelled_cells = 2000;

/// Genes beyond these add more noise to a component than signal.
inline constexpr std::size_t component_genes = 3000;

/// Sets the model's components from cells × the best expressed genes. Returns what those cells' genes are
/// then regressed on.
numerics::Matrix fit_components(const numerics::ConstMatrixView& counts, const TermRows& terms,
                                std::uint32_t most, numerics::Random random, Model& model);

/// `genes` are the model's.
Scores score_cells(const Model& model, TermRows terms, const stage::CellStore& store, const Genes& genes,
                   Cells cells, std::span<const HiddenGene> hidden = {});

}  // namespace guidesweep::screen
