#include <algorithm>

#include "guidesweep/base/error.hpp"
#include "guidesweep/data/text.hpp"
#include "guidesweep/io/text_table.hpp"
#include "io/assembly.hpp"

namespace guidesweep::io {
namespace {

/// A name may recur in the table as often as it does in the matrix: the repeats match in order.
std::vector<std::int64_t> match_rows(const Dataset& dataset, const data::Table& table,
                                     const std::string& key) {
  const auto keys = data::as_texts(table.column(key));
  auto unique_keys = keys;
  data::make_unique(unique_keys);
  const auto cells = data::match_names(unique_keys, dataset.cells);
  const auto first_rows = data::match_names(keys, keys);

  std::vector<std::int64_t> rows(dataset.cells.size(), -1);
  for (std::int64_t row = 0; row < std::ssize(keys); ++row) {
    if (cells[row] >= 0) {
      rows[cells[row]] = row;
    } else if (first_rows[row] != row && cells[first_rows[row]] >= 0) {
      throw InputError("{} has several rows for the cell {}. Keep one; join a cell's guides with '|'.",
                       table.description(), data::quote(keys[row]));
    }
  }
  return rows;
}

using Words = std::initializer_list<std::string_view>;

/// The columns of `header` that have one of the `names`, in the order of those.
std::vector<std::size_t> columns_named(const std::vector<std::string>& header, Words names) {
  std::vector<std::size_t> columns;
  for (const auto name : names) {
    const auto found = std::ranges::find(header, name, data::fold);
    if (found != header.end()) columns.push_back(found - header.begin());
  }
  return columns;
}

/// A table from keys to values. Two columns need no header; among more, the header tells which to take.
std::map<std::string, std::string> read_mapping(const std::filesystem::path& file, Words key_names,
                                                Words value_names) {
  const TextRows rows = read_text_rows(file);
  auto keys = columns_named(rows.front(), key_names);
  auto values = columns_named(rows.front(), value_names);
  const bool has_header = !keys.empty() || !values.empty();
  if (rows.front().size() == 2) {
    if (keys.empty()) keys = {values.empty() ? 0 : 1 - values.front()};
    keys.resize(1);
    values = {1 - keys.front()};
  }
  if (keys.empty() || values.empty() || (has_header && rows.size() == 1)) {
    throw InputError("{} should have rows under the columns {} and {}. Its first row is {}.", file.string(),
                     *key_names.begin(), *value_names.begin(), data::quote_some(rows.front(), 12));
  }

  // Further key columns give further names. One of those may be shared, and is then of no use.
  std::map<std::string, std::string> mapping;
  for (const std::size_t key : keys) {
    std::map<std::string, std::string> by_key;
    bool is_consistent = true;
    for (const auto& row : std::span(rows).subspan(has_header ? 1 : 0)) {
      const std::string& value = row[values.front()];
      if (row[key].empty() || data::is_missing(value)) continue;
      const std::string& first = by_key.emplace(row[key], value).first->second;
      is_consistent = is_consistent && first == value;
      if (is_consistent || key != keys.front()) continue;
      throw InputError("{} gives {} both {} and {}. Keep one.", file.string(), data::quote(row[key]),
                       data::quote(first), data::quote(value));
    }
    if (is_consistent) mapping.merge(by_key);
  }
  if (mapping.empty()) throw InputError("{} gives no {}.", file.string(), *value_names.begin());
  return mapping;
}

}  // namespace

void join_cell_table(Dataset& dataset, const data::Table& table) {
  // The names may be in a later column, as after R's row numbers. Names that are numbers could match by
  // chance.
  const auto& names = table.names();
  for (const auto& key :
       std::span(names).first(data::parse_number(dataset.cells.front()) ? 1 : names.size())) {
    auto rows = match_rows(dataset, table, key);
    const std::size_t unmatched = std::ranges::count(rows, -1);
    if (unmatched == rows.size()) continue;
    if (unmatched > 0) {
      dataset.notes.push_back(
          fmt::format("{} has no row for {} of the {} cells.", table.description(), unmatched, rows.size()));
    }
    dataset.cell_table.join(table, std::move(rows));
    return;
  }
  throw InputError(
      "{} matches no cell of {}. Its first column has {}; the cells are named {}. Put the cells' "
      "names in its first column, under a header.",
      table.description(), dataset.name, data::quote_some(table.labels(names.front()).levels, 2),
      data::quote_some(dataset.cells, 2));
}

void read_guide_table(Dataset& dataset, const std::filesystem::path& file) {
  dataset.guide_table = file.string();
  dataset.guide_targets =
      read_mapping(file,
                   {"guide", "guideid", "guidename", "grna", "grnaid", "sgrna", "sgrnaid", "sgid",
                    "featurecall", "id", "name"},
                   {"target", "targetgenename", "targetgene", "targetname", "grnatarget", "guidetarget",
                    "intendedtargetname", "gene", "genename", "genesymbol", "symbol"});
}

void read_hashtag_table(Dataset& dataset, const std::filesystem::path& file) {
  dataset.hashtag_conditions =
      read_mapping(file, {"hashtag", "hto", "cmoids", "id", "name"}, {"condition", "sample", "sampleid"});
  const auto is_listed = [&](const std::string& hashtag) {
    return dataset.hashtag_conditions.contains(hashtag);
  };
  if (std::ranges::none_of(dataset.hashtags, is_listed)) {
    throw InputError("{} lists none of the hashtags of {}, which are: {}.", file.string(), dataset.name,
                     data::quote_some(dataset.hashtags));
  }
}

}  // namespace guidesweep::io
