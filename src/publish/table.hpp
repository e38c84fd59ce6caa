#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <variant>
#include <vector>

// The one shape that all results take, in results.h5, in the tables and in the report.
namespace guidesweep::publish {

using Texts = std::vector<std::string>;
using RowList = std::vector<std::int32_t>;

/// A missing number is NaN, a missing text is empty, and a missing code is -1.
struct Column {
  using Values = std::variant<std::vector<std::int32_t>, std::vector<std::uint8_t>, std::vector<std::int16_t>,
                              std::vector<float>, std::vector<double>, Texts>;

  std::string name;
  Values values;
  std::string levels{};    ///< If set, the values are codes: rows of the text column at this path.
  std::size_t width = 0;   ///< If set, each row is this many values.
  bool is_narrow = false;  ///< Its floats or doubles are stored in half their bytes.

  std::size_t size() const;
  std::size_t rows() const { return width == 0 ? size() : size() / width; }
  std::size_t bytes() const;

  /// Row -1 gives an empty text, or 0.
  Column take(std::span<const std::int32_t> rows) const;
};

/// Columns of equal length.
struct Table {
  std::string name;
  std::vector<Column> columns{};

  std::size_t rows() const { return columns.empty() ? 0 : columns.front().rows(); }
  std::size_t bytes() const;

  bool has(std::string_view column) const;
  const Column& operator[](std::string_view column) const;

  template <class T>
  const std::vector<T>& get(std::string_view column) const {
    return std::get<std::vector<T>>((*this)[column].values);
  }

  /// A column of any numeric type, which may differ between format versions.
  std::vector<double> numbers(std::string_view column) const;

  template <class T>
  std::vector<T>& edit(std::string_view column) {
    return const_cast<std::vector<T>&>(get<T>(column));
  }

  /// Those of the named columns that the table has, in the order given.
  Table select(const Texts& names) const;
  Table without(const Texts& names) const;
  Table take(std::span<const std::int32_t> rows) const;

  /// Adds the columns of a table with as many rows.
  Table& join(Table right);

  /// Adds the rows of a table with the same columns.
  void append(const Table& below);
};

RowList row_range(std::size_t first, std::size_t count);

/// The rows below `count` that pass `keep`.
RowList rows_where(std::size_t count, const std::function<bool(std::size_t)>& keep);

/// Turns an array of structs into a table, one field at a time.
template <class Row>
class TableBuilder {
 public:
  TableBuilder(std::string name, const std::vector<Row>& rows) : table_{std::move(name)}, rows_(rows) {}

  /// `field` is a pointer to a member, or a function of the row.
  template <class Field>
  TableBuilder& add(std::string name, Field field, std::string levels = {}) {
    using Value = std::remove_cvref_t<std::invoke_result_t<Field, const Row&>>;
    using Stored = std::conditional_t<std::is_same_v<Value, bool>, std::uint8_t,
                                      std::conditional_t<std::is_integral_v<Value>, std::int32_t, Value>>;
    std::vector<Stored> values;
    values.reserve(rows_.size());
    for (const Row& row : rows_) values.push_back(static_cast<Stored>(std::invoke(field, row)));
    table_.columns.push_back({std::move(name), std::move(values), std::move(levels)});
    return *this;
  }

  /// A field that is a std::array of floats.
  template <std::size_t width, class Owner>
  TableBuilder& add(std::string name, std::array<float, width> Owner::*field) {
    std::vector<float> values;
    for (const Row& row : rows_) values.insert(values.end(), (row.*field).begin(), (row.*field).end());
    table_.columns.push_back({std::move(name), std::move(values), {}, width});
    return *this;
  }

  /// The same index in every row.
  TableBuilder& key(std::string name, std::size_t index, std::string levels = {}) {
    table_.columns.push_back(
        {std::move(name), RowList(rows_.size(), static_cast<std::int32_t>(index)), std::move(levels)});
    return *this;
  }

  Table done() { return std::move(table_); }

 private:
  Table table_;
  const std::vector<Row>& rows_;
};

}  // namespace guidesweep::publish
