#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "guidesweep/data/labels.hpp"

namespace guidesweep::data {

/// A missing number is NaN.
using Column = std::variant<Labels, std::vector<double>>;

/// Named columns, each read when it is asked for: a screen has dozens, of millions of rows, and uses four.
class Table {
 public:
  Table() = default;
  /// `description` is what messages call the table, such as "the cell table of screen.h5ad".
  explicit Table(std::string description) : description_(std::move(description)) {}

  /// Adds a column, or replaces the one of that name.
  void set(const std::string& name, std::function<Column()> load);
  void set(const std::string& name, Column column);

  const std::string& description() const { return description_; }
  const std::vector<std::string>& names() const { return names_; }

  /// The column's own name. Letter case and the kind of word separator matter only to break a tie.
  std::optional<std::string> find(std::string_view name) const;
  /// As find(), but throws an InputError that lists the closest names.
  std::string require(std::string_view name) const;

  Column column(std::string_view name) const;
  /// Levels are sorted, and all of them are used.
  Labels labels(std::string_view name) const;
  /// Throws an InputError if a value is neither a number nor missing.
  std::vector<double> numbers(std::string_view name) const;

 private:
  std::string description_;
  std::vector<std::string> names_;
  std::vector<std::function<Column()>> loaders_;
};

Labels as_labels(Column column);

/// Row `rows[i]` of `column` for each i; a negative row gives a missing value.
Column select_rows(const Column& column, const std::vector<std::int64_t>& rows);

}  // namespace guidesweep::data
