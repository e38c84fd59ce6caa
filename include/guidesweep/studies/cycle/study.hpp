#pragma once

#include <optional>
#include <vector>

#include "guidesweep/studies/cycle/findings.hpp"
#include "guidesweep/studies/cycle/model.hpp"
#include "guidesweep/sweep/study.hpp"

namespace guidesweep::studies::cycle {

/// What the study reads. Measured labels are no part of it.
struct Input {
  const data::Annotations& names;
  const data::CellDesign& design;
  Expression expression;
  std::vector<bool> allowed_genes;     ///< Per gene; or empty, for all.
  std::vector<rings::Marker> markers;  ///< By the input's genes.
  std::vector<float> times;            ///< Per cell, as an angle; or empty.
  std::optional<SavedModel> model;     ///< From adopt_model(), to use instead of fitting.

  bool allows(std::size_t gene) const { return allowed_genes.empty() || allowed_genes[gene]; }
};

/// One unit per condition: a wave of fits on a sample, then a wave that places every cell.
class CycleStudy final : public sweep::Study {
 public:
  CycleStudy(Input input, Options options);

  std::size_t units() const override { return cells_.size(); }
  sweep::UnitPlan plan(std::size_t unit) const override;
  std::unique_ptr<sweep::Unit> load(std::size_t unit) const override;

  const Input& input() const { return input_; }

  /// Throws an InputError if no condition can be fitted.
  void check_size() const;

  Findings findings(const sweep::UnitResults& results) const;

 private:
  Input input_;
  Options options_;
  std::vector<Cells> cells_;  ///< Per condition.
};

}  // namespace guidesweep::studies::cycle
