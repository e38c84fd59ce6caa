#pragma once

#include <vector>

#include "engine/study.hpp"
#include "guidesweep/cycle/results.hpp"
#include "input.hpp"

namespace guidesweep::cycle {

/// What a finished unit leaves.
struct ConditionOutcome {
  ConditionModel model;
  ConditionResult result;

  void serialize(auto& archive) { archive(model, result); }
};

/// The tasks of the second wave. Each returns sums for every gene, so their number is bounded.
std::uint32_t placing_tasks(std::size_t cells);

std::unique_ptr<engine::Unit> load_condition(const Input& input, const Options& options,
                                             std::size_t condition, const Cells& cells);

/// One unit per condition: a wave of fits on a sample, then a wave that places every cell.
class CycleStudy final : public engine::Study {
 public:
  CycleStudy(Input input, Options options);

  std::size_t units() const override { return cells_.size(); }
  engine::UnitPlan plan(std::size_t unit) const override;
  std::unique_ptr<engine::Unit> load(std::size_t unit) const override;

  const Input& input() const { return input_; }

  /// Throws an InputError if no condition can be fitted.
  void check_size() const;

  /// Fills in all but the design.
  void collect(const engine::UnitResults& finished, Results& results) const;

 private:
  Input input_;
  Options options_;
  std::vector<Cells> cells_;  ///< Per condition.
};

/// Whether there is a cycle, and enough cells to have shown each gene's curve.
bool can_correct(const ConditionResult& result);

/// Writes the kept cells' log expression of the allowed genes as an h5ad file, less each gene's curve about
/// the gene's mean. A condition that cannot be corrected is written as it is.
void write_corrected(const std::filesystem::path& file, const Input& input, const Results& findings);

}  // namespace guidesweep::cycle
