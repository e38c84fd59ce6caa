#include "conditions.hpp"

#include <algorithm>

#include "data/text.hpp"

namespace guidesweep::resolve {

ConditionSource condition_source(const Annotations& input, const DesignOptions& options) {
  const std::string& wanted = options.condition_column;
  const bool has_hashtags = !input.hashtags.empty();
  if (wanted.empty()) {
    if (!input.hashtag_conditions.empty()) return {{}, true};
    if (!options.is_screen) return {};
    auto column = input.cell_table.find("condition");
    // GEARS and others keep the perturbation under this name.
    for (const auto& taken : {options.target_column, options.guide_column}) {
      if (!taken.empty() && column == input.cell_table.find(taken)) column.reset();
    }
    return {column, !column && has_hashtags};
  }
  if (!input.cell_table.find(wanted)) {
    if (wanted == "none") return {};
    if (wanted == "hashtag" && has_hashtags) return {{}, true};
  }
  return {input.cell_table.require(wanted)};
}

Assignment conditions_from_hashtags(const Annotations& input, const DesignOptions& options,
                                    const MatrixSummary& summary) {
  const auto& table = input.hashtag_conditions;
  const TagSets tags = tags_from_counts(
      summary, input.hashtags, {.first = input.guides.size(), .min_umis = double(options.min_tag_umis)});
  Assignment found{{{}, tags.set_of_cell}, {{}, tags.set_of_cell}};
  for (const TagSets::Set& set : tags.sets) {
    const auto is_unknown = [&](auto tag) { return !table.empty() && !table.contains(tags.names[tag]); };
    // Two hashtags mean two cells, even where both stand for one condition.
    const std::string failure = set.empty()                            ? "no hashtag"
                                : std::ranges::any_of(set, is_unknown) ? "hashtag with no known condition"
                                : set.size() > 1                       ? "several hashtags"
                                                                       : "";
    found.labels.levels.push_back(!failure.empty() ? ""
                                  : table.empty()  ? tags.names[set[0]]
                                                   : table.at(tags.names[set[0]]));
    found.failures.levels.push_back(failure);
  }
  return {tidy(std::move(found.labels)), tidy(std::move(found.failures))};
}

void order_conditions(const Annotations& input, const DesignOptions& options, Labels& conditions) {
  const auto column = condition_source(input, options).column;
  std::vector<std::string> order;
  if (!column) {
    for (const std::string& hashtag : input.hashtags) {
      const auto named = input.hashtag_conditions.find(hashtag);
      order.push_back(named == input.hashtag_conditions.end() ? hashtag : named->second);
    }
  } else if (Column values = input.cell_table.column(*column); std::holds_alternative<Labels>(values)) {
    order = std::get<Labels>(std::move(values)).levels;
  }
  order.insert(order.end(), conditions.levels.begin(), conditions.levels.end());
  if (std::ranges::all_of(conditions.levels,
                          [](const auto& level) { return parse_number(level).has_value(); })) {
    order = conditions.levels;
    std::ranges::stable_sort(order, {}, [](const auto& level) { return *parse_number(level); });
  }
  const auto places = match_names(conditions.levels, order);
  for (auto& code : conditions.codes)
    code = code == Labels::missing ? code : static_cast<std::int32_t>(places[code]);
  conditions = tidy({std::move(order), std::move(conditions.codes)}, LevelOrder::as_given);
}

}  // namespace guidesweep::resolve
