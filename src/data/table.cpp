#include "guidesweep/data/table.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <unordered_map>

#include "base/closest.hpp"
#include "data/text.hpp"
#include "guidesweep/base/error.hpp"
#include "guidesweep/data/cell_design.hpp"

namespace guidesweep::data {
namespace {

constexpr double missing_number = std::numeric_limits<double>::quiet_NaN();

template <class T, class Row>
std::vector<T> gather(const std::vector<T>& values, const std::vector<Row>& rows, T missing) {
  std::vector<T> selected(rows.size());
  std::ranges::transform(rows, selected.begin(), [&](Row row) { return row < 0 ? missing : values[row]; });
  return selected;
}

}  // namespace

Labels make_labels(const std::vector<std::string>& texts, LevelOrder order) {
  Labels labels;
  labels.codes.reserve(texts.size());
  std::unordered_map<std::string_view, std::int32_t> code_of;
  for (const auto& text : texts) {
    const auto [entry, is_new] = code_of.try_emplace(text, labels.levels.size());
    if (is_new) labels.levels.push_back(text);
    labels.codes.push_back(entry->second);
  }
  return tidy(std::move(labels), order);
}

Labels tidy(Labels labels, LevelOrder order) {
  const auto counts = count_levels(labels);
  std::vector<std::size_t> used;
  for (std::size_t level = 0; level < counts.size(); ++level) {
    if (counts[level] > 0 && !labels.levels[level].empty()) used.push_back(level);
  }
  const auto name_of = [&](std::size_t level) -> const auto& {
    return labels.levels[level];
  };
  const auto ascends = [&] {
    return std::ranges::adjacent_find(used, std::greater_equal(), name_of) == used.end();
  };
  if (order == LevelOrder::by_name && !ascends()) std::ranges::sort(used, {}, name_of);
  const bool are_distinct = ascends();

  // The keys view `levels`, which never moves.
  std::vector<std::string> levels;
  levels.reserve(used.size());
  std::vector<std::int32_t> new_code(counts.size(), Labels::missing);
  std::unordered_map<std::string_view, std::int32_t> code_of;
  for (const std::size_t level : used) {
    new_code[level] = static_cast<std::int32_t>(levels.size());
    const std::string& name = levels.emplace_back(std::move(labels.levels[level]));
    if (are_distinct) continue;
    const auto [entry, is_new] = code_of.try_emplace(name, new_code[level]);
    new_code[level] = entry->second;
    if (!is_new) levels.pop_back();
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

void Table::set(const std::string& name, std::function<Column()> load) {
  if (loaders_.insert_or_assign(name, std::move(load)).second) names_.push_back(name);
}

void Table::set(const std::string& name, Column column) {
  set(name, [held = std::make_shared<const Column>(std::move(column))] { return *held; });
}

void Table::join(const Table& other, std::vector<std::int64_t> rows) {
  const auto shared_rows = std::make_shared<const std::vector<std::int64_t>>(std::move(rows));
  for (const auto& name : other.names_) {
    set(name, [load = other.loaders_.at(name), shared_rows] { return select_rows(load(), *shared_rows); });
  }
}

std::optional<std::string> Table::find(std::string_view name) const {
  if (loaders_.contains(name)) return std::string(name);
  const auto match = std::ranges::find(names_, fold(name), fold);
  return match == names_.end() ? std::nullopt : std::optional(*match);
}

std::optional<std::string> Table::find_any(std::initializer_list<std::string_view> names) const {
  for (const auto name : names) {
    if (auto found = find(name)) return found;
  }
  return std::nullopt;
}

std::string Table::require(std::string_view name) const {
  if (auto found = find(name)) return *std::move(found);
  if (names_.empty()) throw InputError("{} has no column {}, nor any other.", description_, quote(name));
  throw InputError("{} has no column {}. Its columns, closest first: {}.", description_, quote(name),
                   quote_some(closest_names(name, names_, names_.size()), 12));
}

Column Table::column(std::string_view name) const {
  return loaders_.at(require(name))();
}

Labels Table::labels(std::string_view name) const {
  return as_labels(column(name));
}

std::vector<double> Table::numbers(std::string_view name) const {
  Column values = column(name);
  if (auto* numbers = std::get_if<std::vector<double>>(&values)) return std::move(*numbers);
  const Labels texts = as_labels(std::move(values));
  const bool commas_are_decimal = std::ranges::any_of(texts.levels, shows_decimal_comma);
  const auto ambiguous = point_for_thousands(texts.levels);
  std::vector<double> of_level;
  for (const auto& text : texts.levels) {
    const auto number = is_missing(text) ? missing_number : parse_number(text, commas_are_decimal);
    if (!number || text == ambiguous) {
      throw InputError("{}, column {}: {} {}.", description_, quote(name), quote(text),
                       why_not_a_number(text));
    }
    of_level.push_back(*number);
  }
  return gather(of_level, texts.codes, missing_number);
}

Labels as_labels(Column column) {
  if (auto* labels = std::get_if<Labels>(&column)) return tidy(std::move(*labels));
  Labels labels;
  std::unordered_map<double, std::int32_t> code_of;
  for (const double number : std::get<std::vector<double>>(column)) {
    if (std::isnan(number)) {
      labels.codes.push_back(Labels::missing);
      continue;
    }
    const auto [entry, is_new] = code_of.try_emplace(number, labels.levels.size());
    if (is_new) labels.levels.push_back(fmt::format("{}", number));
    labels.codes.push_back(entry->second);
  }
  return tidy(std::move(labels));
}

std::vector<std::string> as_texts(Column column) {
  if (!std::holds_alternative<Labels>(column)) column = as_labels(std::move(column));
  const Labels& labels = std::get<Labels>(column);
  return gather(labels.levels, labels.codes, std::string());
}

Column select_rows(const Column& column, const std::vector<std::int64_t>& rows) {
  if (const auto* labels = std::get_if<Labels>(&column)) {
    return Labels{labels->levels, gather(labels->codes, rows, Labels::missing)};
  }
  return gather(std::get<std::vector<double>>(column), rows, missing_number);
}

Column concatenate(std::vector<Column> columns) {
  if (std::ranges::none_of(columns,
                           [](const Column& part) { return std::holds_alternative<Labels>(part); })) {
    std::vector<double> all;
    for (const auto& column : columns) {
      const auto& numbers = std::get<std::vector<double>>(column);
      all.insert(all.end(), numbers.begin(), numbers.end());
    }
    return all;
  }
  Labels all;
  for (auto& column : columns) {
    auto* labels = std::get_if<Labels>(&column);
    const Labels part = labels != nullptr ? std::move(*labels) : as_labels(std::move(column));
    const auto shift = static_cast<std::int32_t>(all.levels.size());
    all.levels.insert(all.levels.end(), part.levels.begin(), part.levels.end());
    for (const auto code : part.codes) all.codes.push_back(code == Labels::missing ? code : code + shift);
  }
  return tidy(std::move(all), LevelOrder::as_given);
}

std::vector<std::uint32_t> kept_cells(const CellDesign& design) {
  std::vector<std::uint32_t> cells;
  for (std::uint32_t cell = 0; cell < design.dropped.codes.size(); ++cell) {
    if (design.dropped.codes[cell] == Labels::missing) cells.push_back(cell);
  }
  return cells;
}

}  // namespace guidesweep::data
