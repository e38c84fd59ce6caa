#include "guidesweep/data/labels.hpp"

#include <algorithm>
#include <string_view>
#include <unordered_map>

namespace guidesweep::data {

Labels make_labels(const std::vector<std::string>& texts) {
  Labels labels;
  labels.codes.reserve(texts.size());
  std::unordered_map<std::string_view, std::int32_t> code_of;
  for (const auto& text : texts) {
    const auto [entry, is_new] = code_of.try_emplace(text, labels.levels.size());
    if (is_new) labels.levels.push_back(text);
    labels.codes.push_back(entry->second);
  }
  return tidy(std::move(labels));
}

Labels tidy(Labels labels) {
  const auto counts = count_levels(labels);
  std::vector<std::size_t> used;
  for (std::size_t level = 0; level < counts.size(); ++level) {
    if (counts[level] > 0 && !labels.levels[level].empty()) used.push_back(level);
  }
  std::ranges::sort(
      used, {}, [&](std::size_t level) -> const auto& { return labels.levels[level]; });

  std::vector<std::string> levels;
  std::vector<std::int32_t> new_code(counts.size(), Labels::missing);
  for (const std::size_t level : used) {
    if (levels.empty() || levels.back() != labels.levels[level]) levels.push_back(labels.levels[level]);
    new_code[level] = static_cast<std::int32_t>(levels.size()) - 1;
  }
  for (auto& code : labels.codes) code = code == Labels::missing ? code : new_code[code];
  return {std::move(levels), std::move(labels.codes)};
}

std::vector<std::size_t> count_levels(const Labels& labels) {
  std::vector<std::size_t> counts(labels.levels.size());
  for (const auto code : labels.codes) {
    if (code != Labels::missing) ++counts[code];
  }
  return counts;
}

}  // namespace guidesweep::data
