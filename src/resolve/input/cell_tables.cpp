#include <algorithm>

#include "input/steps.hpp"

namespace guidesweep::resolve {
namespace {

/// A name may recur in the table as often as it does in the matrix: the repeats match in order.
std::vector<std::int64_t> match_rows(const Dataset& dataset, const Table& table, const std::string& key) {
  const auto keys = as_texts(table.column(key));
  auto unique_keys = keys;
  make_unique(unique_keys);
  const auto cells = match_names(unique_keys, dataset.cells);
  const auto first_rows = match_names(keys, keys);

  std::vector<std::int64_t> rows(dataset.cells.size(), -1);
  for (std::int64_t row = 0; row < std::ssize(keys); ++row) {
    if (cells[row] >= 0) {
      rows[cells[row]] = row;
    } else if (first_rows[row] != row && cells[first_rows[row]] >= 0) {
      throw InputError("{} has several rows for the cell {}. Keep one; join a cell's guides with '|'.",
                       table.description(), quote(keys[row]));
    }
  }
  return rows;
}

/// Per cell, its row of `table`, or -1.
std::vector<std::int64_t> find_cells(const Dataset& dataset, const Table& table) {
  // The names may be in a later column, as after R's row numbers. Names that are numbers could match by
  // chance.
  const auto& names = table.names();
  const auto first_column = table.labels(names.front());
  for (const auto& key : std::span(names).first(parse_number(dataset.cells.front()) ? 1 : names.size())) {
    auto rows = match_rows(dataset, table, key);
    const std::size_t matched = rows.size() - std::ranges::count(rows, -1);
    if (matched == 0) continue;
    // Any two 10x lanes share a few barcodes in a hundred.
    if (10 * matched >= std::min(rows.size(), first_column.codes.size())) return rows;
    throw InputError(
        "{} matches only {} of the {} cells of {}, as another lane's table would by chance. Give each input "
        "its own table, in the same order, or keep only the rows of these cells.",
        table.description(), matched, rows.size(), dataset.name);
  }
  throw InputError(
      "{} matches no cell of {}. Its first column has {}; the cells are named {}. Put the cells' "
      "names in its first column, under a header.",
      table.description(), dataset.name, quote_some(first_column.levels, 2), quote_some(dataset.cells, 2));
}

using SharedTable = std::shared_ptr<const Table>;

/// A loader of `table`'s column by cell. The cells that it lacks keep their values in `earlier`.
auto overlay(SharedTable earlier, SharedTable table, std::string name,
             std::shared_ptr<const std::vector<std::int64_t>> rows) {
  return [earlier = std::move(earlier), table = std::move(table), name = std::move(name),
          rows = std::move(rows)] {
    if (!earlier->find(name)) return select_rows(table->column(name), *rows);
    auto picks = consecutive(rows->size());
    for (auto& pick : picks) pick = (*rows)[pick] < 0 ? pick : std::ssize(picks) + (*rows)[pick];
    return select_rows(concatenate({earlier->column(name), table->column(name)}), picks);
  };
}

}  // namespace

void join_cell_tables(Dataset& dataset, std::span<const Table> tables) {
  Table joined;
  for (const Table& table : tables) {
    const auto rows = std::make_shared<const std::vector<std::int64_t>>(find_cells(dataset, table));
    if (const auto unmatched = std::ranges::count(*rows, -1); unmatched > 0) {
      dataset.notes.push_back(
          fmt::format("{} has no row for {} of the {} cells.", table.description(), unmatched, rows->size()));
    }
    const Table present = dataset.cell_table;
    const auto earlier = std::make_shared<const Table>(joined);
    const auto shared = std::make_shared<const Table>(table);
    for (const auto& name : table.names()) {
      const std::string spelling = present.find(name).value_or(name);
      const auto load = overlay(earlier, shared, name, rows);
      joined.set(spelling, load);
      dataset.cell_table.set(spelling, load);
    }
  }
}

Table read_cell_table(const std::filesystem::path& file) {
  Table table = read_text_table(file);
  const auto calls = table.find("feature_call");
  if (!calls) return table;
  Labels tags = table.labels(*calls);
  const auto is_tag = [](const std::string& call) { return has_word(call, {"cmo", "hto", "hashtag"}); };
  if (!has_word(file.filename().string(), {"tagcalls"}) &&
      (tags.levels.empty() || !std::ranges::all_of(tags.levels, is_tag)))
    return table;
  for (auto& call : tags.levels) call = call.find('|') == std::string::npos ? call : "Multiplet";
  Table renamed(table.description());
  renamed.set(table.names().front(), table.column(table.names().front()));
  renamed.set("tag_call", tidy(std::move(tags)));
  return renamed;
}

}  // namespace guidesweep::resolve
