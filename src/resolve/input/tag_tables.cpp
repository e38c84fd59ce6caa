#include <algorithm>
#include <cmath>
#include <set>

#include "assignment.hpp"
#include "input/steps.hpp"

namespace guidesweep::resolve {
namespace {

using ColumnNames = std::initializer_list<std::string_view>;

const ColumnNames guide_key_columns{"guide",   "guideid", "guidename",   "grna", "grnaid", "sgrna",
                                    "sgrnaid", "sgid",    "featurecall", "id",   "name"};
const ColumnNames guide_target_columns{
    "target",      "targetgenename",     "targetgene", "targetname", "grnatarget",
    "guidetarget", "intendedtargetname", "gene",       "genename",   "genesymbol",
    "symbol",      "targetgeneid"};
const ColumnNames guide_gene_columns{"gene",           "targetgeneid", "geneid",     "ensemblid",
                                     "targetgenename", "genename",     "genesymbol", "targetgene"};

/// The words that Cell Ranger reserves for guides that have no gene.
bool is_reserved(const std::string& target) {
  return is_one_of(target, {"nontargeting", "ignore", "none"});
}

/// Such as "2024-03-08" and "8-Mar".
bool looks_like_date(std::string text) {
  std::ranges::replace_if(
      text, [](char letter) { return letter >= '0' && letter <= '9'; }, '0');
  return text == "0000-00-00" || text.ends_with("0-Mar") || text.ends_with("0-Sep");
}

/// A table of `key_names` and `value_names`. Two columns need no header, and get the first of those names.
Table read_keyed_table(const std::filesystem::path& file, ColumnNames key_names, ColumnNames value_names) {
  TextRows rows = read_text_rows(file);
  std::vector<std::string> header = rows.front();
  const auto position = [&](ColumnNames names) {
    return std::ranges::find_if(header, [&](auto& name) { return is_one_of(name, names); }) - header.begin();
  };
  const bool has_header = std::min(position(key_names), position(value_names)) < std::ssize(header);
  if (header.size() == 2) {
    const std::size_t key = position(key_names) < 2      ? position(key_names)
                            : position(value_names) == 0 ? 1
                                                         : 0;
    header[key] = *key_names.begin();
    if (!is_one_of(header[1 - key], value_names)) header[1 - key] = *value_names.begin();
  }
  if (std::max(position(key_names), position(value_names)) == std::ssize(header) ||
      (has_header && rows.size() == 1)) {
    throw InputError("{} should have rows under the columns {} and {}. Its first row is {}.", file.string(),
                     *key_names.begin(), *value_names.begin(), quote_some(rows.front(), 12));
  }
  make_unique(header);
  Table table(file.string());
  for (std::size_t column = 0; column < header.size(); ++column) {
    std::vector<std::string> texts;
    for (auto& row : std::span(rows).subspan(has_header ? 1 : 0))
      texts.push_back(is_missing(row[column]) ? "" : std::move(row[column]));
    table.set(header[column], make_labels(texts));
  }
  return table;
}

std::map<std::string, Locus> read_positions(const Table& table, const std::vector<std::string>& guides) {
  const auto start_column =
      table.find_any({"start", "guidestart", "grnastart", "chromstart", "position", "pos"});
  const auto chromosomes =
      texts_of(table, guides.size(), {"chromosome", "chr", "chrom", "guidechr", "grnachr", "seqnames"});
  std::map<std::string, Locus> positions;
  if (!start_column || std::ranges::all_of(chromosomes, &std::string::empty)) return positions;
  const auto numbers = [&](const std::string& column) {
    std::vector<double> values;
    for (auto& text : as_texts(table.column(column))) {
      std::erase(text, ',');  // Genome browsers put them between the thousands.
      values.push_back(parse_number(text).value_or(NAN));
    }
    return values;
  };
  const auto starts = numbers(*start_column);
  const auto ends =
      numbers(table.find_any({"end", "guideend", "grnaend", "chromend", "stop"}).value_or(*start_column));
  const auto is_position = [](double value) {
    return value >= 0 && value < 1e15 && value == std::floor(value);
  };
  for (std::size_t row = 0; row < guides.size(); ++row) {
    if (guides[row].empty() || chromosomes[row].empty() || !is_position(starts[row])) continue;
    const auto [start, end] = std::minmax({starts[row], is_position(ends[row]) ? ends[row] : starts[row]});
    positions.emplace(guides[row], Locus{chromosomes[row], std::int64_t(start), std::int64_t(end)});
  }
  return positions;
}

Annotations read_guide_table(const std::filesystem::path& file) {
  const Table table = read_keyed_table(file, guide_key_columns, guide_target_columns);
  Annotations listed;
  // Further key columns give further names. One that guides with other targets share is of no use.
  for (const auto key : guide_key_columns) {
    if (!table.find(key)) continue;
    Annotations by_key = describe_guides(table, as_texts(table.column(key)));
    std::set<std::string_view> targets;
    for (const auto& entry : listed.guide_targets) targets.insert(entry.second);
    const auto is_known = [&](const auto& entry) { return targets.contains(entry.second); };
    if (targets.empty() || std::ranges::all_of(by_key.guide_targets, is_known))
      merge_guides(std::move(by_key), listed);
  }
  if (listed.guide_targets.empty()) throw InputError("{} gives no target.", file.string());
  return listed;
}

Mapping read_hashtag_table(const std::filesystem::path& file) {
  const ColumnNames keys{"hashtag", "hto", "hashtagids", "cmoids", "id", "name"};
  const ColumnNames values{"condition", "sample", "sampleid"};
  const Table table = read_keyed_table(file, keys, values);
  const auto conditions = as_texts(table.column(*table.find_any(values)));
  Mapping mapping;
  for (const auto key : keys) {
    const auto lists = texts_of(table, conditions.size(), {key});
    for (std::size_t row = 0; row < lists.size(); ++row) {
      // Cell Ranger's list of samples joins a sample's tags with bars.
      for (const std::string_view tag : split_names(lists[row], "|")) {
        if (conditions[row].empty()) break;
        const auto& [hashtag, first] = *mapping.emplace(tag, conditions[row]).first;
        if (first == conditions[row] || table.find(key) != table.find_any(keys)) continue;
        throw InputError("{} gives {} both {} and {}. Keep one.", file.string(), quote(hashtag), quote(first),
                         quote(conditions[row]));
      }
    }
  }
  if (mapping.empty()) throw InputError("{} gives no condition.", file.string());
  return mapping;
}

}  // namespace

std::vector<std::string> texts_of(const Table& table, std::size_t rows, ColumnNames columns) {
  const auto found = table.find_any(columns);
  return found ? as_texts(table.column(*found)) : std::vector<std::string>(rows);
}

Annotations describe_guides(const Table& table, const std::vector<std::string>& guides) {
  const auto targets = texts_of(table, guides.size(), guide_target_columns);
  const auto genes = texts_of(table, guides.size(), guide_gene_columns);
  const auto ids = texts_of(table, guides.size(), {"target_gene_id"});
  std::map<std::string, Mapping> genes_by_target;
  for (std::size_t row = 0; row < guides.size(); ++row) {
    // Cell Ranger goes by the id, beside which the name may be anything or nothing.
    std::string target = is_reserved(ids[row]) || is_missing(targets[row]) ? ids[row] : targets[row];
    if (is_one_of(ids[row], {"none"})) target = "Ignore";
    if (guides[row].empty() || is_missing(target)) continue;
    const bool has_gene = !is_missing(genes[row]) && !is_reserved(genes[row]) && !is_reserved(target);
    genes_by_target[guides[row]].emplace(target, has_gene ? without_genome(genes[row]) : "");
  }
  Annotations described;
  for (const auto& [guide, pairs] : genes_by_target) {
    const auto append = [](std::string& list, const std::string& name) {
      list += (list.empty() ? "" : "+") + name;
    };
    const bool has_genes = std::ranges::any_of(pairs, [](const auto& pair) { return !pair.second.empty(); });
    for (const auto& [target, gene] : pairs) {
      append(described.guide_targets[guide], target);
      if (has_genes) append(described.guide_genes[guide], gene.empty() ? target : gene);
    }
  }
  described.guide_positions = read_positions(table, guides);
  return described;
}

void merge_guides(Annotations more, Annotations& into) {
  into.guide_targets.merge(more.guide_targets);
  into.guide_genes.merge(more.guide_genes);
  into.guide_positions.merge(more.guide_positions);
}

Annotations read_tag_tables(const ReadOptions& options) {
  Annotations listed = options.guide_table.empty() ? Annotations() : read_guide_table(options.guide_table);
  if (!options.hashtag_table.empty()) listed.hashtag_conditions = read_hashtag_table(options.hashtag_table);
  return listed;
}

void attach_tag_tables(Dataset& dataset, const Annotations& listed, const ReadOptions& options) {
  if (!options.guide_table.empty()) {
    dataset.guide_table = options.guide_table.string();
    dataset.guide_targets = listed.guide_targets;
    dataset.guide_genes = listed.guide_genes;
    if (!listed.guide_positions.empty()) dataset.guide_positions = listed.guide_positions;
    dataset.files.push_back(options.guide_table);
    for (const auto& [guide, target] : listed.guide_targets) {
      if (!looks_like_date(target)) continue;
      dataset.notes.push_back(
          fmt::format("{} gives {} the target {}. Excel turns genes such as MARCH8 and SEPT2 into dates.",
                      dataset.guide_table, quote(guide), quote(target)));
      break;
    }
  }
  if (options.hashtag_table.empty()) return;
  dataset.hashtag_conditions = listed.hashtag_conditions;
  dataset.hashtags_are_guessed = false;
  dataset.files.push_back(options.hashtag_table);
  const auto is_listed = [&](const std::string& hashtag) {
    return listed.hashtag_conditions.contains(hashtag);
  };
  if (std::ranges::none_of(dataset.hashtags, is_listed)) {
    throw InputError("{} lists none of the hashtags of {}, which are: {}.", options.hashtag_table.string(),
                     dataset.name, quote_some(dataset.hashtags));
  }
}

}  // namespace guidesweep::resolve
