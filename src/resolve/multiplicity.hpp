#pragma once

#include "assignment.hpp"

// From the tags in each cell to its targets: one, a designed pair, or many.
namespace guidesweep::resolve {

/// What a guide or a target label stands for.
struct TagMeaning {
  std::string label;                 ///< Empty if unknown.
  std::vector<std::string> targets;  ///< Sorted: one, or the halves of A+B, less any control.
  bool is_ignored = false;  ///< Cell Ranger's word for a guide that is neither a target nor a control.

  bool is_control() const { return !label.empty() && targets.empty() && !is_ignored; }
};

/// The halves of "A+B", or the label itself.
std::vector<std::string> split_pair(const std::string& label);

struct TaggedCells {
  TagSets tags;
  std::vector<TagMeaning> meanings;  ///< Per name.
  bool tags_are_guides = true;
};

enum class Multiplicity { one, pair, many };

Multiplicity recognise_multiplicity(const TaggedCells& cells);

/// Gives each cell its one target, or with `pairs` its two as one. Returns why a cell has none.
Labels assign_one_target(const TaggedCells& cells, bool pairs, CellDesign& design);

/// Gives each cell every target that it carries, and each control guide.
void assign_all_targets(const TaggedCells& cells, CellDesign& design);

/// Sets only the levels that assign_all_targets() would.
void list_all_targets(const TaggedCells& cells, CellDesign& design);

inline constexpr const char* several_targets = "guides for several targets";

}  // namespace guidesweep::resolve
