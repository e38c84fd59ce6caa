#include "assignment.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "data/text.hpp"

namespace guidesweep::resolve {
namespace {

template <class T>
std::vector<T> sorted_once(std::vector<T> values) {
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

}  // namespace

std::vector<std::string_view> split_names(std::string_view list, std::string_view separators) {
  std::vector<std::string_view> names;
  for (std::size_t start = 0, end = 0; start < list.size(); start = end + 1) {
    // One separator is found many times faster.
    end =
        separators.size() == 1 ? list.find(separators.front(), start) : list.find_first_of(separators, start);
    end = std::min(end, list.size());
    while (start < end && list[start] == ' ') ++start;
    if (end > start) names.push_back(list.substr(start, end - start));
  }
  return names;
}

std::string TagSets::joined(const Set& set) const {
  std::string text;
  for (const auto tag : set) text += (text.empty() ? "" : "|") + names[tag];
  return text;
}

TagSets tags_from_counts(const MatrixSummary& summary, const std::vector<std::string>& names,
                         TagCallOptions options) {
  options.count = names.size();
  const SparseRows carried = call_tags(summary.tags, options);
  const Labels sorted = make_labels(names);
  TagSets tags{sorted.levels, {}, {}};
  std::map<TagSets::Set, std::int32_t> numbers;
  for (std::size_t cell = 0; cell < carried.rows(); ++cell) {
    TagSets::Set set;
    for (const auto tag : carried.row_indices(cell)) set.push_back(sorted.codes[tag]);
    std::ranges::sort(set);
    const auto [entry, is_new] = numbers.try_emplace(set, tags.sets.size());
    if (is_new) tags.sets.push_back(std::move(set));
    tags.set_of_cell.push_back(entry->second);
  }
  return tags;
}

TagSets tags_from_labels(const Labels& labels, const std::map<std::string, std::string>& known) {
  TagSets tags;
  std::unordered_map<std::string_view, std::uint32_t> numbers;
  tags.sets.reserve(labels.levels.size() + 1);
  for (const auto& label : labels.levels) {
    const auto names = split_names(label, known.contains(label) ? "" : "|");
    std::ranges::transform(names, tags.sets.emplace_back(names.size()).begin(), [&](std::string_view name) {
      const auto [entry, is_new] = numbers.try_emplace(name, numbers.size());
      if (is_new) tags.names.emplace_back(name);
      return entry->second;
    });
  }
  const Labels sorted = make_labels(tags.names);
  tags.names = sorted.levels;
  for (TagSets::Set& set : tags.sets) {
    for (auto& tag : set) tag = sorted.codes[tag];
    set = sorted_once(std::move(set));
  }
  const auto no_tags = static_cast<std::int32_t>(tags.sets.size());
  tags.sets.emplace_back();
  for (const auto code : labels.codes) tags.set_of_cell.push_back(code == Labels::missing ? no_tags : code);
  return tags;
}

Labels normalise_separators(Labels guides, const std::map<std::string, std::string>& known) {
  const auto has_separator = [](const std::string& label) {
    return label.find(',') != std::string::npos || label.find(';') != std::string::npos;
  };
  if (std::ranges::none_of(guides.levels, has_separator)) return guides;

  const auto names_in = [](const std::string& label) { return sorted_once(split_names(label, ",;")); };
  std::unordered_set<std::string_view> whole(guides.levels.begin(), guides.levels.end()), listed;
  for (const auto& entry : known) whole.insert(entry.first);
  const auto lists_guides = [&](const std::string& label) {
    const auto names = names_in(label);
    listed.insert(names.begin(), names.end());
    return !known.contains(label) && names.size() > 1 &&
           std::ranges::any_of(names, [&](std::string_view name) { return whole.contains(name); });
  };
  // With many guides in every cell none stands alone, but the lists outnumber the names in them.
  if (std::ranges::none_of(guides.levels, lists_guides) && listed.size() >= guides.levels.size())
    return guides;
  for (auto& label : guides.levels) {
    if (!known.contains(label)) label = fmt::format("{}", fmt::join(names_in(label), "|"));
  }
  return tidy(std::move(guides));
}

Assignment read_calls(Labels column, const std::vector<std::string>& kept, const FailureNames& names) {
  const auto is_doublet = [](const std::string& label) { return is_one_of(label, {"doublet", "multiplet"}); };
  const bool has_doublets = std::ranges::any_of(column.levels, is_doublet);
  const auto is_no_call = [](const std::string& label) {
    return is_one_of(label, {"unassigned", "undetermined"});
  };
  const auto is_of_demultiplexer = [&](const std::string& label) {
    return is_no_call(label) || has_word(label, {"cmo", "hto", "hashtag"});
  };
  const auto is_blank = [](const std::string& label) { return is_one_of(label, {"blank", "blanks"}); };
  const bool blanks_fail = std::ranges::any_of(column.levels, is_blank) &&
                           (has_doublets || std::ranges::any_of(column.levels, is_of_demultiplexer));
  Labels failures{{}, column.codes};
  for (auto& label : column.levels) {
    const bool is_absent = is_missing(label) || is_no_call(label) ||
                           (has_doublets && is_one_of(label, {"negative"})) ||
                           (blanks_fail && is_blank(label));
    const bool fails =
        (is_absent || (has_doublets && is_doublet(label))) && std::ranges::count(kept, label) == 0;
    failures.levels.emplace_back(!fails ? "" : is_absent ? names.none : names.several);
    if (fails) label.clear();
  }
  std::ranges::replace(failures.codes, Labels::missing, static_cast<std::int32_t>(failures.levels.size()));
  failures.levels.emplace_back(names.none);
  return {tidy(std::move(column)), tidy(std::move(failures))};
}

}  // namespace guidesweep::resolve
