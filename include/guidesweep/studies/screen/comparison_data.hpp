#pragma once

#include <vector>

#include "guidesweep/studies/screen/cohort.hpp"
#include "guidesweep/studies/screen/counts.hpp"
#include "guidesweep/studies/screen/result.hpp"

namespace guidesweep::studies::screen {

/// One comparison, ready to train on. All settings with the same Preparation share it.
struct ComparisonData {
  Cohort cohort;
  numerics::Covariates covariates;

  /// The analysed genes, most counts first. Only the first `expressed` have any counts.
  Genes genes;
  Eigen::Index expressed = 0;

  /// The network's inputs: a column for each expressed gene, then one for each programme.
  numerics::Matrix x;

  /// Programmes × expressed genes: what was taken out of each gene, for the programmes in which the targeted
  /// cells differ from the controls. The rows of the others are 0.
  numerics::Matrix shifted_programmes;

  // No cell selection and no setting of the network has a say in what follows.
  Summary summary;             ///< The counts, the p-values and the target's own knock-down.
  std::vector<double> gene_z;  ///< Per expressed gene.
  std::vector<double> gene_q;  ///< Per expressed gene.
  Eigen::RowVectorXf log2fc;   ///< Per gene of the input.
};

struct ComparisonRequest {
  const Screen& screen;
  const Preparation& preparation;
  const numerics::Matrix& programmes;
  Genes own_genes;  ///< The input's genes that carry the target's name.
  CycleUse cycle = CycleUse::off;
  numerics::Random random;

  bool excludes_genes() const { return preparation.exclude_target_gene && !own_genes.empty(); }
};

/// If the comparison cannot be made, only the cohort and the summary, whose status says why, are set.
ComparisonData prepare_comparison(const ComparisonRequest& request, Cohort cohort);

}  // namespace guidesweep::studies::screen
