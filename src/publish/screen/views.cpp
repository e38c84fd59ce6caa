#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "screen/comparisons.hpp"
#include "screen/level.hpp"
#include "screen/relations.hpp"
#include "screen/views.hpp"
#include "study_views.hpp"
#include "tsv.hpp"

namespace guidesweep::publish {
namespace {

using std::filesystem::path;

/// Writes a long table's rows of the main comparisons, each with its target and condition in front.
void write_main_rows(const ResultsFile& results, const std::string& table, const path& file,
                     const std::function<Table(Table)>& arrange = std::identity()) {
  const Comparisons comparisons(results);
  const Table names = comparisons.all().select({"target", "condition"});
  TsvWriter writer(file);
  results.for_each_block(table, [&](const Table& block) {
    const RowList& keys = block.get<std::int32_t>("comparison");
    const Table shown =
        block.take(rows_where(keys.size(), [&](std::size_t row) { return comparisons.is_main(keys[row]); }));
    Table rows = names.take(shown.get<std::int32_t>("comparison"));
    rows.join(results.decode(shown.without({"comparison"})));
    writer.append(arrange(std::move(rows)));
  });
  writer.commit();
}

Table with_direction(Table genes) {
  const auto direction = [](float log2fc) {
    return std::string(log2fc > 0 ? "up" : log2fc < 0 ? "down" : "");
  };
  // Later columns follow it, so that the first release's keep their places.
  const Table column = TableBuilder("", genes.get<float>("log2fc")).add("direction", direction).done();
  genes.columns.insert(std::ranges::find(genes.columns, "q_value", &Column::name) + 1,
                       column.columns.front());
  return genes;
}

Table with_cell_first(Table cells) {
  const auto cell = std::ranges::find(cells.columns, "cell", &Column::name);
  std::rotate(cells.columns.begin(), cell, cell + 1);
  return cells;
}

void write_targets(const ResultsFile& results, const path& file) {
  const Comparisons comparisons(results);
  write_tsv(file, comparisons.figures(comparisons.real()));
}

void write_calibration(const ResultsFile& results, const path& file) {
  const Comparisons comparisons(results);
  write_tsv(file, comparisons.figures(comparisons.fake()));
}

void write_pairs(const ResultsFile& results, const path& file) {
  if (results.has("pairs")) write_tsv(file, shown_pairs(results));
}

void write_sweep(const ResultsFile& results, const path& file) {
  if (results.rows("settings") > 1) write_tsv(file, sweep_summary(results, Comparisons(results)));
}

void write_sweep_targets(const ResultsFile& results, const path& file) {
  if (results.rows("settings") <= 1) return;
  const Table all = results.read("comparisons");
  const auto& calibration = all.get<std::uint8_t>("calibration");
  Table rows = all.select({"setting"});
  rows.join(shown_columns(all));
  write_tsv(file, rows.take(rows_where(all.rows(), [&](std::size_t row) { return calibration[row] == 0; })));
}

std::string hit_line(const Comparisons& comparisons, const RowList& tested) {
  constexpr std::size_t most_named = 8;
  const RowList hits = comparisons.by_strength(comparisons.hits(tested));
  Texts names;
  for (const std::int32_t row : hits) {
    const std::string& target = comparisons.all().get<std::string>("target")[row];
    if (std::ranges::count(names, target) > 0) continue;
    names.push_back(names.size() < most_named ? target : "...");
    if (names.size() > most_named) break;
  }
  return fmt::format("Hits at FDR {}: {} of {} comparisons{}{}{}.", comparisons.fdr(), hits.size(),
                     tested.size(), names.empty() ? "" : " (", fmt::join(names, ", "),
                     names.empty() ? "" : ")");
}

std::string calibration_line(const Comparisons& comparisons) {
  const RowList fake = comparisons.tested(comparisons.fake());
  if (fake.empty()) return "Calibration: not checked, as no fake target was run (see --calibration-targets).";
  return fmt::format(
      "Calibration: {} of {} fake targets were hits, and {} had p < 0.05 (chance gives {:.1f}).",
      comparisons.hits(fake).size(), fake.size(), comparisons.below(fake, "p_value", 0.05).size(),
      0.05 * fake.size());
}

std::string skipped_line(const Comparisons& comparisons) {
  std::map<std::string, std::size_t> counts;
  for (const std::int32_t row : comparisons.real())
    ++counts[comparisons.all().get<std::string>("status")[row]];
  counts.erase("ok");
  Texts reasons;
  for (const auto& [status, count] : counts) reasons.push_back(fmt::format("{} ({})", status, count));
  return reasons.empty() ? "" : fmt::format("Skipped comparisons: {}.", fmt::join(reasons, ", "));
}

Texts summarise_screen(const ResultsFile& results) {
  const Comparisons comparisons(results);
  const RowList real = comparisons.real();
  const RowList tested = comparisons.tested(real);

  Texts lines{hit_line(comparisons, tested), calibration_line(comparisons)};
  if (comparisons.all().has("cycle_q_value")) {
    const auto below = [&](double q) { return comparisons.below(tested, "cycle_q_value", q).size(); };
    lines.push_back(fmt::format("Cell-cycle shifts at FDR {}: {} of {} comparisons that have a cycle.",
                                comparisons.fdr(), below(comparisons.fdr()), below(INFINITY)));
  }
  if (comparisons.all().has("cycle_exit_q_value")) {
    lines.push_back(fmt::format("Changes in the share of resting cells at FDR {}: {}.", comparisons.fdr(),
                                comparisons.below(tested, "cycle_exit_q_value", comparisons.fdr()).size()));
  }
  if (results.has("pairs")) {
    const auto q_values = shown_pairs(results).numbers("q_value");
    const auto below = [&](double limit) {
      return std::ranges::count_if(q_values, [&](double q) { return q < limit; });
    };
    lines.push_back(fmt::format("Links at FDR {}: {} of {} tested pairs (pairs.tsv).", comparisons.fdr(),
                                below(comparisons.fdr()), below(INFINITY)));
  }
  std::ranges::move(summarise_relations(results), std::back_inserter(lines));
  if (std::string line = skipped_line(comparisons); !line.empty()) lines.push_back(std::move(line));
  if (const std::size_t settings = results.rows("settings"); settings > 1) {
    lines.push_back(
        fmt::format("These figures are for setting {} of 0 to {}. sweep.tsv compares them all, and `report "
                    "--setting` shows another.",
                    comparisons.setting(), settings - 1));
    lines.push_back(describe_best_setting(rank_settings(comparisons, settings)));
  }
  return lines;
}

nlohmann::json screen_figures(const ResultsFile& results) {
  const Comparisons comparisons(results);
  const RowList tested = comparisons.tested(comparisons.real()),
                fake = comparisons.tested(comparisons.fake());
  auto hits = nlohmann::json::array();
  for (const std::int32_t row : comparisons.by_strength(comparisons.hits(tested))) {
    const auto text = [&](const char* column) { return comparisons.all().get<std::string>(column)[row]; };
    hits.push_back({{"target", text("target")}, {"condition", text("condition")}});
  }
  return {{"fdr", comparisons.fdr()},
          {"setting", comparisons.setting()},
          {"comparisons", comparisons.real().size()},
          {"tested", tested.size()},
          {"hits", hits},
          {"calibration_tested", fake.size()},
          {"calibration_hits", comparisons.hits(fake).size()}};
}

}  // namespace

Table shown_pairs(const ResultsFile& results) {
  const Table pairs = results.read("pairs");
  const RowList& settings = pairs.get<std::int32_t>("setting");
  return pairs.without({"setting"}).take(rows_where(pairs.rows(), [&](std::size_t row) {
    return settings[row] == results.revision().setting;
  }));
}

StudyViews screen_views() {
  StudyViews study{
      "screen",
      {{"signatures.h5ad", write_signatures, true},
       {"report.html", write_screen_report},
       {"targets.tsv", write_targets},
       {"genes.tsv",
        [](auto& results, auto& file) { write_main_rows(results, "genes", file, with_direction); }},
       {"calibration.tsv", write_calibration},
       {"pairs.tsv", write_pairs},
       {"cells.tsv",
        [](auto& results, auto& file) { write_main_rows(results, "cells", file, with_cell_first); }},
       {"controls.tsv",
        [](auto& results, auto& file) { write_main_rows(results, "controls", file, with_cell_first); }},
       {"guides.tsv", [](auto& results, auto& file) { write_main_rows(results, "guides", file); }},
       {"eta_curves.tsv", [](auto& results, auto& file) { write_main_rows(results, "eta_curves", file); }},
       {"sweep.tsv", write_sweep},
       {"sweep_targets.tsv", write_sweep_targets}},
      summarise_screen,
      screen_figures,
      choose_screen_view};
  std::ranges::move(relation_views(), std::back_inserter(study.views));
  return study;
}

}  // namespace guidesweep::publish
