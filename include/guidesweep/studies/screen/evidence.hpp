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

/// What the continuous confounders explained of the network's inputs: basis · slopes.
struct Trends {
  numerics::Matrix basis;
  numerics::Matrix slopes;
};

/// How well networks tell targeted cells from controls, each standard normal if it cannot. One network looks
/// for a small shift in all cells, and one for a large shift in a few.
///
/// The folds of a cross-validation train on each other, so their scores are dependent in a way that has no
/// known tail. Here each fold is judged by a network that saw only the folds before it. Given those, its own
/// labels are still random, so the folds' z-scores are independent, whatever the network has learned.
std::vector<double> sequential_z_scores(const numerics::ConstMatrixView& x, const Trends& trends,
                                        const Cohort& cohort, const Confounders& confounders,
                                        numerics::Random random);

struct Evidence {
  double p_value = 1;
  std::vector<double> gene_q;
};

/// Joins the networks' tests, which pool the evidence of many genes, to the genes' own tests.
Evidence weigh_evidence(std::span<const double> gene_z, std::span<const double> network_z);

double two_sided_p_value(double z);

}  // namespace guidesweep::studies::screen
