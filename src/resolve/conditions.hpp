#pragma once

#include <optional>

#include "assignment.hpp"

// The groups of cells that are analysed apart.
namespace guidesweep::resolve {

/// Where conditions come from. With neither a column nor hashtags, there is one.
struct ConditionSource {
  std::optional<std::string> column;
  bool hashtags = false;
};

ConditionSource condition_source(const Annotations& input, const DesignOptions& options);

/// Each cell's one hashtag, or the condition that the hashtag table gives for it.
Assignment conditions_from_hashtags(const Annotations& input, const DesignOptions& options,
                                    const MatrixSummary& summary);

/// Puts the conditions in the order of a category's levels, or else of their first cells. Numbers ascend.
void order_conditions(const Annotations& input, const DesignOptions& options, Labels& conditions);

}  // namespace guidesweep::resolve
