#pragma once

#include "background/backgrounds.hpp"
#include "cohort.hpp"
#include "guidesweep/screen/results.hpp"
#include "test/effects.hpp"

namespace guidesweep::screen {

/// One group's cells, scored against their background. All settings with the same Preparation share it. It
/// refers to its arguments.
struct ComparisonData {
  ComparisonData(const Screen& input, const Backgrounds& backgrounds, const Group& own,
                 const Preparation& how, numerics::Random stream);
  ComparisonData(const ComparisonData&) = delete;
  ComparisonData& operator=(const ComparisonData&) = delete;

  const Screen& screen;
  const Group& group;
  const Preparation& preparation;
  const Background* background;
  numerics::Random random;

  Cells cells;      ///< Those that were sampled. `scores` lacks any that cannot be told from their batch.
  Summary summary;  ///< The counts and the status. Unless that is "ok", nothing below is set.

  Scores scores;
  Eigen::ArrayXf cell_information;         ///< Each scored cell's, over the leading columns.
  std::vector<std::int32_t> guides;        ///< Of each scored cell.
  std::shared_ptr<const Scores> controls;  ///< The background's sample, which may hold the group's cells.
  std::optional<Comparer> comparer;

  // Of all the cells.
  ColumnSums sums;
  Contrast contrast;
  GivenBack given_back;
  NonResponders non_responders;

  Genes own_genes;      ///< The places among the analysed genes of the named_genes().
  Genes excluded;       ///< The same, if they are to have no say.
  PerGene sensitivity;  ///< The background's, but 0 for those.

  bool among_controls() const { return group.calibration || screen.design.compares_with_others; }

  /// The input's genes that the target aims at.
  Genes named_genes() const { return group.calibration ? Genes() : screen.design.own_genes[group.target]; }

  /// The condition's controls, but for the group's own cells.
  Cells other_controls() const;

  /// The scored cells and those of `sample` that are not the group's own.
  Cohort cohort_with(const Scores& sample) const;
};

}  // namespace guidesweep::screen
