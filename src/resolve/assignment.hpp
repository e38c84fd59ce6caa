#pragma once

#include <map>
#include <string>
#include <vector>

#include "resolve/design_cells.hpp"
#include "tag_calls.hpp"

namespace guidesweep::resolve {

/// The names between any of `separators`, without leading spaces. None is empty.
std::vector<std::string_view> split_names(std::string_view list, std::string_view separators);

/// A label for each cell, or the reason why it has none.
struct Assignment {
  Labels labels;
  Labels failures;
};

/// The tags (guides or hashtags) of each cell. Cells with the same tags share one set.
struct TagSets {
  using Set = std::vector<std::uint32_t>;

  std::vector<std::string> names;  ///< Sorted.
  std::vector<Set> sets;           ///< Of indices into `names`. Each ascends, and may be empty.
  std::vector<std::int32_t> set_of_cell;

  /// Such as "A|B".
  std::string joined(const Set& set) const;
};

/// From the counts of the tags `names`, which start at column `options.first` of the summary's tags.
TagSets tags_from_counts(const MatrixSummary& summary, const std::vector<std::string>& names,
                         TagCallOptions options);

/// From labels such as "A|B". A key of `known` is one tag, whatever it holds.
TagSets tags_from_labels(const Labels& labels, const std::map<std::string, std::string>& known);

/// Makes "A|B" of "A,B" and "A;B". Guides' own names may have commas, so A or B must be known to be a guide,
/// as a label by itself or a key of `known`, or else recur beside others.
Labels normalise_separators(Labels guides, const std::map<std::string, std::string>& known);

struct FailureNames {
  const char* none;
  const char* several;
};

/// A column of calls, without the words for a missing value or a doublet. Beside "Doublet", "Negative" is a
/// missing call, as Seurat means it, and so is Cell Ranger's "Blank" among a demultiplexer's other words. The
/// labels in `kept` stand in any case.
Assignment read_calls(Labels column, const std::vector<std::string>& kept, const FailureNames& names);

}  // namespace guidesweep::resolve
