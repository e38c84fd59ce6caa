#pragma once

#include <span>
#include <vector>

#include "guidesweep/studies/screen/cohort.hpp"

// Whether a guide did anything.
//
// Targeted cells may be shallower than the controls because they lost reads, which leaves their profile as it
// was, or because they are small cells, whose profile follows a trend. Adjusting for that trend invents an
// effect in the first case, and ignoring it does in the second. So each test is made both ways, and the
// weaker result stands.
namespace guidesweep::studies::screen {

/// Per column of Pearson residuals: standard normal, or nearer 0, if the guide left that gene alone.
std::vector<double> gene_z_scores(const numerics::ConstMatrixView& residuals, const Cohort& cohort,
                                  const Confounders& confounders);

/// A comparison's residuals, standardised and adjusted without a look at the labels.
struct Adjusted {
  const numerics::Matrix& x;  ///< A column for each gene, then any others.
  const Cohort& cohort;
  const Confounders& confounders;

  // What the continuous confounders explained, and x no longer holds, is basis · slopes.
  numerics::Matrix basis;
  numerics::Matrix slopes;
};

struct Evidence {
  double p_value = 1;
  std::vector<double> gene_q;
};

/// Joins three tests: for a change in a few genes, a small shift in all cells, and a large shift in a few.
Evidence weigh_evidence(const Adjusted& data, std::span<const double> gene_z, const numerics::Random& random);

double two_sided_p_value(double z);

}  // namespace guidesweep::studies::screen
