#pragma once

#include "background/model.hpp"

// Negative binomial regressions of many genes at once. `counts` is cells × genes.
namespace guidesweep::screen {

/// Sets the model's rates and marginal dispersions.
void fit_marginals(const numerics::ConstMatrixView& counts, const Eigen::ArrayXf& size, Model& model);

/// Sets its slopes, level effects and dispersions. `regressors` has the components, then the intercept.
/// A `size` above 0 fixes every dispersion at its inverse.
void fit_regressions(const numerics::ConstMatrixView& counts, const numerics::Matrix& regressors,
                     const TermRows& terms, float size, Model& model);

}  // namespace guidesweep::screen
