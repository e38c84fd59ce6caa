#pragma once

#include "stored_results.hpp"
#include "test/estimate.hpp"

namespace guidesweep::screen {

/// The tested comparisons, by their numbers in the results. It refers to its arguments.
struct Findings {
  const Screen& screen;
  const ComparisonPlan& plan;
  const Backgrounds& backgrounds;
  const Results& results;
  const ReadResult& result;

  const Group& group(std::uint32_t comparison) const { return plan.groups[comparison % plan.groups.size()]; }
  const Preparation& preparation(std::uint32_t comparison) const;
  const Background& background(std::uint32_t comparison) const;

  /// Whether it is a real comparison that was tested, and holds its own effects.
  bool has_effects(std::uint32_t comparison) const;

  /// At some rate that the results can be shown at.
  bool could_be_hit(std::uint32_t comparison) const;

  GeneEffects effects(std::uint32_t comparison) const { return result(comparison).effects; }

  /// The places among those genes of the ones that it aims at.
  Genes own_genes(std::uint32_t comparison) const;

  /// Scores its cells again.
  std::unique_ptr<const ComparisonData> load(std::uint32_t comparison) const;
};

/// The genes that could be significant, best first. None is surer than `p_value`, that anything changed.
std::vector<GeneChange> list_changes(const Changes& changes, double p_value, const Background& background,
                                     const Options& options);

}  // namespace guidesweep::screen
