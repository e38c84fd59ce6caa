#pragma once

#include <span>
#include <vector>

#include "guidesweep/studies/screen/cohort.hpp"

// Whether a guide did anything.
namespace guidesweep::studies::screen {

/// How well the autoencoder tells targeted cells from controls: standard normal if it cannot.
///
/// The folds of a cross-validation train on each other, so their scores are dependent in a way that has no
/// known tail. Here each fold is judged by a network that saw only the folds before it. Given those, its own
/// labels are still random, so the folds' z-scores are independent, whatever the network has learned.
double sequential_z_score(const numerics::ConstMatrixView& x, const Cohort& cohort,
                          const numerics::Covariates& covariates, numerics::Random random);

struct Evidence {
  double p_value = 1;
  std::vector<double> gene_q;
};

/// Joins the network's test, which is best where many genes move a little, to the genes' own tests.
Evidence weigh_evidence(std::span<const double> gene_z, double network_z);

double two_sided_p_value(double z);

}  // namespace guidesweep::studies::screen
