#include "data/assignment.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "guidesweep/data/tag_calls.hpp"

namespace guidesweep::data {

TagSets tags_from_counts(const MatrixSummary& summary, std::size_t first,
                         const std::vector<std::string>& names, const DesignOptions& options) {
  const SparseRows carried = call_tags(
      summary.tags, {.first = first, .count = names.size(), .min_umis = double(options.min_tag_umis)});
  TagSets tags;
  std::map<std::vector<std::string>, std::int32_t> numbers;
  for (std::size_t cell = 0; cell < carried.rows(); ++cell) {
    std::vector<std::string> set;
    for (const auto tag : carried.row_indices(cell)) set.push_back(names[tag]);
    std::ranges::sort(set);
    const auto [entry, is_new] = numbers.try_emplace(set, tags.sets.size());
    if (is_new) tags.sets.push_back(std::move(set));
    tags.set_of_cell.push_back(entry->second);
  }
  return tags;
}

TagSets tags_from_labels(const Labels& labels, const std::map<std::string, std::string>& known) {
  TagSets tags;
  for (const auto& label : labels.levels) {
    std::set<std::string> set;
    const bool splits = !known.contains(label);
    for (std::size_t start = 0, end = 0; start < label.size(); start = end + 1) {
      end = splits ? std::min(label.find('|', start), label.size()) : label.size();
      if (end > start) set.insert(label.substr(start, end - start));
    }
    tags.sets.emplace_back(set.begin(), set.end());
  }
  const auto no_tags = static_cast<std::int32_t>(tags.sets.size());
  tags.sets.emplace_back();
  for (const auto code : labels.codes) tags.set_of_cell.push_back(code == Labels::missing ? no_tags : code);
  return tags;
}

Labels joined(const TagSets& tags) {
  Labels labels{{}, tags.set_of_cell};
  for (const auto& set : tags.sets) labels.levels.push_back(fmt::format("{}", fmt::join(set, "|")));
  return tidy(std::move(labels));
}

Assignment assign(const TagSets& tags, const std::function<std::string(const std::string&)>& label_of,
                  const std::function<bool(const std::string&)>& are_alike, const FailureNames& names) {
  Labels labels{{}, tags.set_of_cell};
  Labels failures{{}, tags.set_of_cell};
  for (const auto& set : tags.sets) {
    std::set<std::string> meant;
    for (const auto& tag : set) meant.insert(label_of(tag));
    std::string failure;
    if (meant.empty()) {
      failure = names.none;
    } else if (meant.contains("")) {
      failure = names.unknown;
    } else if (meant.size() > 1 && !std::ranges::all_of(meant, are_alike)) {
      failure = names.several;
    }
    labels.levels.push_back(failure.empty() ? *meant.begin() : "");
    failures.levels.push_back(failure);
  }
  return {tidy(std::move(labels)), tidy(std::move(failures))};
}

}  // namespace guidesweep::data
