#include "guidesweep/studies/screen/comparison_data.hpp"

#include <algorithm>
#include <cmath>

#include "guidesweep/numerics/association.hpp"
#include "guidesweep/numerics/memory.hpp"
#include "guidesweep/numerics/statistics.hpp"
#include "guidesweep/studies/screen/evidence.hpp"
#include "guidesweep/studies/screen/normalise.hpp"
#include "guidesweep/studies/screen/programmes.hpp"

namespace guidesweep::studies::screen {
namespace {

using Eigen::VectorXd;
using numerics::AssociationTest;
using numerics::Matrix;

/// A programme this far out is part of the effect, not of the noise.
constexpr double shifted_from_z = 3.5;

struct GeneSums {
  std::vector<float> totals;
  Eigen::RowVectorXf log2fc;
};

/// The fold change is Mantel and Haenszel's rate ratio: per unit of library size, and within batches.
GeneSums sum_genes(const Screen& screen, const Cohort& cohort, const VectorXd& library) {
  Matrix weights = Matrix::Ones(3, library.size());
  for (const auto [first, size] :
       numerics::strata_of(confounders_of(screen, cohort.cells, library, false).all)) {
    const auto targeted = cohort.targeted.segment(first, size).transpose().array();
    const auto sizes = library.segment(first, size).transpose().array();
    const double targeted_share = (targeted * sizes).sum() / sizes.sum();
    weights.row(1).segment(first, size) = (targeted * (1 - targeted_share)).cast<float>();
    weights.row(2).segment(first, size) = ((1 - targeted) * targeted_share).cast<float>();
  }
  const Matrix sums = sum_counts(screen.counts, cohort.cells, weights);
  constexpr float pseudocount = 0.25F;
  return {{sums.row(0).begin(), sums.row(0).end()},
          ((sums.row(1).array() + pseudocount) / (sums.row(2).array() + pseudocount)).log2()};
}

Matrix counts_of(const Screen& screen, const Cohort& cohort, const Genes& genes) {
  Matrix counts(cohort.size(), genes.size());
  gather_counts(screen.counts, cohort.cells, genes, counts);
  return counts;
}

/// Tests the target's own gene, which need not be among the analysed ones. If it is excluded, its counts also
/// leave the library sizes, or its knock-down would seem to raise every other gene.
void measure_knock_down(const ComparisonRequest& request, const GeneSums& sums, VectorXd& library,
                        ComparisonData& data) {
  if (request.own_genes.empty()) return;
  Matrix counts = counts_of(request.screen, data.cohort, request.own_genes);
  const VectorXd own_counts = counts.rowwise().sum().cast<double>();
  const auto main =
      std::ranges::max_element(request.own_genes, {}, [&](auto gene) { return sums.totals[gene]; });
  if (sums.totals[*main] > 0) {
    const Confounders confounders = confounders_of(request.screen, data.cohort.cells, library, false);
    to_residuals(counts, library, numerics::strata_of(confounders.all), request.preparation);
    const double z = gene_z_scores(counts, data.cohort, confounders)[main - request.own_genes.begin()];
    data.summary.target_log2fc = sums.log2fc[*main];
    data.summary.target_p_value = static_cast<float>(two_sided_p_value(z));
  }
  if (request.excludes_genes()) library = (library - own_counts).cwiseMax(1);
}

void measure_cycle_shift(const Screen& screen, const VectorXd& library, ComparisonData& data) {
  const Eigen::ArrayXd angles = angles_of(screen, data.cohort.cells);
  if (angles.size() == 0) return;
  const auto covariates = confounders_of(screen, data.cohort.cells, library, false).all;
  const VectorXd& targeted = data.cohort.targeted;
  const VectorXd cosine = angles.cos(), sine = angles.sin();
  data.summary.cycle_p_value = AssociationTest(covariates, targeted).joint_p_value(cosine, sine);

  // How far the centre of mass on the unit circle moves.
  const VectorXd contrast = numerics::Adjustment(covariates).residual(targeted);
  data.summary.cycle_shift = static_cast<float>(std::hypot(contrast.dot(cosine), contrast.dot(sine)) /
                                                std::max(contrast.squaredNorm(), 1e-9));
}

/// Leaves standardised residuals in data.x, and the evidence that they give in the rest of `data`.
void test_residuals(const ComparisonRequest& request, const VectorXd& library, ComparisonData& data) {
  const auto genes = std::span(data.genes).first(data.expressed);
  const auto programmes = affordable_programmes(request.programmes.cols(), data.cohort.size(), genes.size());
  data.x = numerics::large_matrix(library.size(), data.expressed + programmes);
  const auto residuals = data.x.leftCols(data.expressed);
  gather_counts(request.screen.counts, data.cohort.cells, genes, residuals);
  const Confounders confounders =
      confounders_of(request.screen, data.cohort.cells, library, request.cycle == CycleUse::remove);
  data.covariates = confounders.all;
  to_residuals(residuals, library, numerics::strata_of(data.covariates), request.preparation);
  data.gene_z = gene_z_scores(residuals, data.cohort, confounders);

  // The screen's programmes were fitted to these cells, and would remember an excluded gene's knock-down.
  const Matrix loadings = request.excludes_genes()
                              ? leading_components(residuals, programmes, request.random.branch("programmes"))
                              : Matrix(request.programmes(genes, Eigen::seqN(0, programmes)));
  data.shifted_programmes = separate_programmes(data.x, loadings);
  const numerics::Adjustment adjustment(data.covariates);
  Adjusted adjusted{data.x, data.cohort, confounders, adjustment.basis().cast<float>(),
                    adjustment.remove_from(data.x)};
  const Eigen::RowVectorXf scales = scale_to_unit_variance(data.x);
  adjusted.slopes.array().rowwise() *= scales.array();
  data.shifted_programmes.array().rowwise() *= scales.head(data.expressed).array();

  const auto programme_z =
      AssociationTest(data.covariates, data.cohort.targeted).z_scores(data.x.rightCols(programmes));
  for (Eigen::Index k = 0; k < programmes; ++k) {
    if (std::abs(programme_z[k]) < shifted_from_z) data.shifted_programmes.row(k).setZero();
  }

  Evidence evidence = weigh_evidence(adjusted, data.gene_z, request.random.branch("test"));
  data.summary.p_value = evidence.p_value;
  data.gene_q = std::move(evidence.gene_q);
}

void use_log_counts(const Screen& screen, ComparisonData& data) {
  data.x.resize(data.x.rows(), data.expressed);
  data.shifted_programmes.resize(0, data.expressed);
  gather_counts(screen.counts, data.cohort.cells, std::span(data.genes).first(data.expressed), data.x);
  data.x = (data.x.array() + 1).log();
  centre(data.x, data.cohort.all_rows());
}

}  // namespace

ComparisonData prepare_comparison(const ComparisonRequest& request, Cohort cohort) {
  const Screen& screen = request.screen;
  const Preparation& preparation = request.preparation;
  ComparisonData data;
  data.cohort = std::move(cohort);
  Summary& summary = data.summary;
  summary.cells = data.cohort.targeted_count();
  summary.control_cells = data.cohort.control_count();
  if (std::min(summary.cells, summary.control_cells) < preparation.min_cells) {
    summary.status = summary.cells < preparation.min_cells ? "too_few_cells" : "too_few_controls";
    return data;
  }

  VectorXd library = library_sizes(screen, data.cohort.cells);
  GeneSums sums = sum_genes(screen, data.cohort, library);
  data.genes =
      most_counted(sums.totals, preparation.genes, request.excludes_genes() ? request.own_genes : Genes());
  data.expressed = std::ranges::count_if(data.genes, [&](auto gene) { return sums.totals[gene] > 0; });
  if (data.expressed == 0) {
    summary.status = "no_expressed_genes";
    return data;
  }

  measure_knock_down(request, sums, library, data);
  if (request.excludes_genes()) sums = sum_genes(screen, data.cohort, library);
  data.log2fc = std::move(sums.log2fc);
  measure_cycle_shift(screen, library, data);

  test_residuals(request, library, data);
  if (preparation.normalisation == Normalisation::log) {
    use_log_counts(screen, data);
    if (request.cycle == CycleUse::remove) numerics::Adjustment(data.covariates).remove_from(data.x);
  }
  return data;
}

}  // namespace guidesweep::studies::screen
