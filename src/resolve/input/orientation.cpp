#include <algorithm>
#include <set>

#include "input/steps.hpp"

namespace guidesweep::resolve {
namespace {

bool looks_like_cell(const std::string& name) {
  constexpr std::size_t shortest_barcode = 8;
  std::size_t run = 0;
  for (const char letter : name) {
    run = std::string_view("ACGT").find(letter) == std::string_view::npos ? 0 : run + 1;
    if (run == shortest_barcode) return true;
  }
  return has_word(name, {"cell", "sample", "barcode"});
}

bool looks_like_gene_id(const std::string& name) {
  const std::string folded = fold(name);
  const std::string letters = folded.substr(0, folded.find_first_of("0123456789"));
  return is_one_of(letters, {"ensg", "ensmusg", "gene", "g", "feature"});
}

/// Gene symbols are short and start in many ways. The cells of an experiment are named after few things.
bool look_like_symbols(std::span<const std::string> names) {
  std::set<std::string> stems;
  std::size_t short_ones = 0;
  for (const auto& name : names) {
    stems.insert(fold(name.substr(0, name.find_first_of("0123456789_-. "))));
    short_ones += name.size() <= 10 && name.find('_') == std::string::npos ? 1 : 0;
  }
  return 10 * short_ones >= 8 * names.size() &&
         stems.size() >= std::max<std::size_t>(3, std::min<std::size_t>(names.size() / 2, 40));
}

/// 1 for cells, -1 for genes, 0 if they could be either.
int cell_likeness(std::span<const std::string> names) {
  const auto most = [&](auto test) { return 2 * std::ranges::count_if(names, test) > std::ssize(names); };
  if (most(looks_like_cell)) return 1;
  return most(looks_like_gene_id) || look_like_symbols(names) ? -1 : 0;
}

}  // namespace

CellsIn find_orientation(const Axis& rows, const Axis& columns, const std::string& corner,
                         const Request& request) {
  const auto side_that_has = [&](std::span<const std::string> cells) {
    const auto unmatched = [&](const Axis& side) {
      return std::ranges::count(match_names(cells, side.names), -1);
    };
    const auto lead = unmatched(columns) - unmatched(rows);
    return lead == 0 ? CellsIn::unknown : lead > 0 ? CellsIn::rows : CellsIn::columns;
  };
  if (const CellsIn side = side_that_has(request.cells); side != CellsIn::unknown) return side;
  if (std::ranges::any_of(columns.table.names(), is_annotation_name)) return CellsIn::columns;
  if (std::ranges::any_of(rows.table.names(), is_annotation_name)) return CellsIn::rows;
  for (const auto& file : request.options.cell_tables) {
    const Table table = read_text_table(file);
    for (const auto& name : table.names()) {
      const Labels keys = table.labels(name);
      if (2 * keys.levels.size() <= keys.codes.size()) continue;  // Not cells, and targets match genes.
      if (const CellsIn side = side_that_has(keys.levels); side != CellsIn::unknown) return side;
    }
  }
  const int lead = cell_likeness(rows.names) - cell_likeness(columns.names);
  if (lead != 0) return lead > 0 ? CellsIn::rows : CellsIn::columns;
  const bool heads_cells = has_word(corner, {"cell", "cellid", "sampleid", "barcode", "sample"});
  const bool heads_genes = has_word(corner, {"gene", "geneid", "genename", "feature", "symbol"});
  if (heads_cells == heads_genes) return CellsIn::unknown;
  return heads_cells ? CellsIn::rows : CellsIn::columns;
}

}  // namespace guidesweep::resolve
