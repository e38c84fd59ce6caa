#include "guidesweep/studies/screen/comparison_data.hpp"

#include <algorithm>
#include <cmath>

#include "guidesweep/numerics/association.hpp"
#include "guidesweep/numerics/memory.hpp"
#include "guidesweep/studies/screen/effects.hpp"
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
    summary.cells += data.cohort.unmatched.size();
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

  measure_knock_down(screen, data.cohort, request.own_genes, sums, preparation, summary);
  if (request.excludes_genes()) {
    library = library_sizes_without(screen, data.cohort.cells, request.own_genes);
    sums = sum_genes(screen, data.cohort, library);
  }
  data.log2fc = std::move(sums.log2fc);
  measure_cycle_shift(screen, data.cohort, library, summary);

  test_residuals(request, library, data);
  if (preparation.normalisation == Normalisation::log) {
    use_log_counts(screen, data);
    if (request.cycle == CycleUse::remove) numerics::Adjustment(data.covariates).remove_from(data.x);
  }
  return data;
}

}  // namespace guidesweep::studies::screen
