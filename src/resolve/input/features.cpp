#include <algorithm>
#include <array>
#include <set>

#include "input/steps.hpp"
#include "resolve/open_object.hpp"

namespace guidesweep::resolve {
namespace {

void number_the_nameless(std::vector<std::string>& names, const char* prefix) {
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i].empty()) names[i] = fmt::format("{}_{}", prefix, i + 1);
  }
}

void keep_apart(std::vector<std::string>& names, const char* what, Dataset& dataset) {
  if (const std::size_t repeats = make_unique(names); repeats > 0) {
    dataset.notes.push_back(
        fmt::format("{} {} are kept apart by the endings -1, -2 and so on.", repeats, what));
  }
}

using RowNumbers = std::vector<std::int64_t>;

void take_genes(const Axis& features, const RowNumbers& rows, Lane& lane) {
  const auto column = [&](std::initializer_list<std::string_view> names) {
    return texts_of(features.table, features.names.size(), names);
  };
  const auto symbols =
      column({"gene_symbols", "gene_symbol", "symbol", "gene_name", "gene_names", "feature_name", "gene"});
  const auto ids = column(
      {"ensembl_id", "ensembl_gene_id", "ensembl", "gene_ids", "gene_id", "accession", "feature_id", "id"});
  const auto genomes = column({"genome"});
  std::size_t prefixed = 0;
  for (const auto row : rows) {
    const auto bare = [&](const std::string& text) { return without_genome(text, genomes[row]); };
    const std::string name = bare(features.names[row]);
    const bool is_ensembl = name.starts_with("ENS") && name.find("0000") != std::string::npos;
    lane.genes.push_back(features.names[row]);
    lane.gene_symbols.push_back(
        (is_ensembl || parse_number(name)) && !symbols[row].empty() ? bare(symbols[row]) : name);
    lane.gene_ids.push_back(is_ensembl ? name : bare(ids[row]));
    prefixed += name != features.names[row] ? 1 : 0;
  }
  lane.gene_table.join(features.table, rows);
  if (prefixed > 0) {
    lane.notes.emplace_back(
        "Genes are matched with markers and targets without their genome's name. --modality keeps one "
        "genome.");
  }
}

void take_guides(const Axis& features, const RowNumbers& rows, Lane& lane) {
  const auto ids = texts_of(features.table, features.names.size(), {"gene_ids", "guide_id", "gene_id", "id"});
  // Some references give every guide its target's name, and tell the guides apart by id.
  std::set<std::string_view> seen;
  const bool names_repeat =
      !std::ranges::all_of(rows, [&](auto row) { return seen.insert(features.names[row]).second; });
  std::vector<std::string> keys(ids.size());
  for (const auto row : rows) {
    lane.guide_ids.push_back(ids[row].empty() ? features.names[row] : ids[row]);
    keys[row] = lane.guides.emplace_back(names_repeat ? lane.guide_ids.back() : features.names[row]);
  }
  Annotations described = describe_guides(features.table, keys);
  // Under `gene_name` and `gene_id`, a table of features may only name the guides themselves.
  const auto names_itself = [&](const auto& entry) { return entry.first == entry.second; };
  if (std::ranges::all_of(described.guide_targets, names_itself)) described.guide_targets.clear();
  for (const auto row : rows) {
    const auto gene = described.guide_genes.find(keys[row]);
    if (gene != described.guide_genes.end() && (names_itself(*gene) || gene->second == ids[row]))
      described.guide_genes.erase(gene);
  }
  merge_guides(std::move(described), lane);
}

/// Appends the matrix's features of one kind to the lane, and sets their places.
void take_features(const ChosenMatrix& matrix, FeatureKind kind, Lane& lane, RowNumbers& places) {
  RowNumbers rows;
  for (std::size_t feature = 0; feature < matrix.kinds.size(); ++feature) {
    if (matrix.kinds[feature] != kind) continue;
    places[feature] = static_cast<std::int64_t>(lane.features() + rows.size());
    rows.push_back(static_cast<std::int64_t>(feature));
  }
  if (rows.empty()) return;
  if (kind == FeatureKind::gene) return take_genes(matrix.features, rows, lane);
  if (kind == FeatureKind::guide) return take_guides(matrix.features, rows, lane);
  for (const auto row : rows) lane.hashtags.push_back(matrix.features.names[row]);
}

}  // namespace

std::string without_genome(const std::string& name, const std::string& genome) {
  constexpr const char* marks = "_-";  // Seurat turns the one into the other.
  std::size_t end = name.find_first_of(marks);
  if (!genome.empty() && name.starts_with(genome + '_')) {
    end = genome.size();
  } else if (!genome.empty() && name.ends_with('_' + genome)) {
    return name.substr(0, name.size() - genome.size() - 1);  // As Parse has it.
  } else {
    const std::size_t version = name.find_first_of("0123456789");
    constexpr std::array assemblies{"GRCh", "GRCm", "GRCz", "GRCr", "hg", "mm", "rn"};
    if (version >= end || std::ranges::count(assemblies, name.substr(0, version)) == 0) return name;
  }
  const std::size_t start = name.find_first_not_of(marks, end);
  return start == std::string::npos ? name : name.substr(start);
}

void arrange(std::vector<ChosenMatrix> matrices, Lane& lane) {
  for (ChosenMatrix& matrix : matrices) {
    number_the_nameless(matrix.cells.names, "cell");
    number_the_nameless(matrix.features.names, "feature");
    Placement& placed = lane.placements.emplace_back(std::move(matrix.placement));
    placed.features.assign(matrix.features.names.size(), -1);
    if (lane.placements.size() == 1) {
      lane.cells = std::move(matrix.cells.names);
      lane.cell_table = std::move(matrix.cells.table);
      keep_apart(lane.cells, repeated_cell_names, lane);
    } else {
      make_unique(matrix.cells.names);
      placed.cells = match_names(matrix.cells.names, lane.cells);
    }
  }
  for (const FeatureKind kind : {FeatureKind::gene, FeatureKind::guide, FeatureKind::hashtag}) {
    for (std::size_t i = 0; i < matrices.size(); ++i)
      take_features(matrices[i], kind, lane, lane.placements[i].features);
  }
  if (const auto others = std::ranges::count(lane.placements.front().features, -1); others > 0) {
    lane.notes.push_back(
        fmt::format("{} features are not genes, guides or hashtags, and are left out.", others));
  }
  keep_apart(lane.genes, "repeated gene names", lane);
  keep_apart(lane.guides, "repeated guide names", lane);
  keep_apart(lane.hashtags, "repeated hashtag names", lane);
}

}  // namespace guidesweep::resolve
