#pragma once

#include <map>
#include <span>
#include <vector>

#include "learning.hpp"
#include "ring/curves.hpp"

// From the placed cells to the genes that follow their angles.
namespace guidesweep::cycle {

/// The sums of the genes' curves, kept per type, so that no curve follows the types.
class SumsByType {
 public:
  /// `values` is cells × genes. A cell whose angle is NaN is left out.
  void add(const ring::Angles& angles, std::span<const std::uint32_t> types, const numerics::Matrix& values);
  ring::CurveSums pooled() const;

 private:
  std::map<std::uint32_t, ring::CurveSums> sums_;
};

/// Per gene of the input, its rank by R² over the seeds. Empty if nothing was fitted.
struct RankSpread {
  std::vector<float> mean;
  std::vector<float> sd;

  void serialize(auto& archive) { archive(mean, sd); }
};

/// `angles` holds the sample's angles by each seed.
RankSpread rank_over_seeds(const Input& input, const CyclingCells& sample,
                           std::span<const ring::Angles> angles);

/// The allowed genes that vary, by rank.
std::vector<GeneRow> gene_rows(const Input& input, const ring::Curves& curves, const RankSpread& spread);

/// The first of `rows`, with the expression of a sample of the `cells` that have an angle.
std::vector<GenePlot> gene_plots(const Input& input, std::span<const GeneRow> rows,
                                 std::span<const CellRow> cells);

/// Terms × rows: the curves again.
numerics::Matrix coefficients_of(std::span<const GeneRow> rows);

}  // namespace guidesweep::cycle
