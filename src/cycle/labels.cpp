#include "cycle/labels.hpp"

#include <algorithm>
#include <cmath>

#include "data/text.hpp"
#include "guidesweep/base/error.hpp"
#include "guidesweep/cycle/options.hpp"
#include "read/placement.hpp"
#include "read/text_table.hpp"
#include "ring/angles.hpp"

namespace guidesweep::cycle {
namespace {

Phase phase_named(const std::string& label, const std::string& source) {
  if (data::is_one_of(label, {"g1", "g0", "g0g1", "g1g0"})) return Phase::g1;
  if (data::is_one_of(label, {"s"})) return Phase::s;
  if (data::is_one_of(label, {"g2m", "g2", "m"})) return Phase::g2m;
  throw InputError("{}: {} is no phase. Labels are G1, S and G2M, or angles in radians.", source,
                   data::quote(label));
}

MeasuredLabels phases_in(const data::Labels& labels, const std::string& source) {
  MeasuredLabels measured;
  for (const std::int32_t code : labels.codes) {
    measured.phases.push_back(code == data::Labels::missing ? Phase::unnamed
                                                            : phase_named(labels.levels[code], source));
  }
  return measured;
}

MeasuredLabels angles_in(const std::vector<double>& numbers, const std::string& source) {
  const bool are_whole =
      std::ranges::all_of(numbers, [](double x) { return std::isnan(x) || x == std::round(x); });
  if (are_whole || std::ranges::any_of(numbers, [](double x) { return std::abs(x) > 2 * ring::turn; })) {
    throw InputError("{}: its numbers are no angles in radians. Give those, or the phases G1, S and G2M.",
                     source);
  }
  return {{}, {numbers.begin(), numbers.end()}};
}

/// A column of numbers in a CSV matrix is read as a gene, and the fit would see it.
void refuse_as_gene(const std::string& column, const data::Annotations& input) {
  if (std::ranges::count(input.genes, column) == 0) return;
  throw InputError(
      "{}: the labels' column {} is among its genes, where the fit would see it. Take it out of the matrix, "
      "and give it in a file of its own with --labels.",
      input.name, data::quote(column));
}

/// Row `rows[cell]` of the column is the cell's.
MeasuredLabels labels_in(const data::Table& table, const std::string& column,
                         const std::vector<std::int64_t>& rows, const std::string& source) {
  const data::Labels labels = table.labels(column);
  if (!labels.levels.empty() && data::parse_number(labels.levels.front(), true)) {
    return angles_in(std::get<std::vector<double>>(data::select_rows(table.numbers(column), rows)), source);
  }
  return phases_in(data::as_labels(data::select_rows(labels, rows)), source);
}

}  // namespace

MeasuredLabels read_labels(const std::filesystem::path& file, const data::Annotations& input) {
  const data::Table table = io::read_text_table(file);
  const std::vector<std::string>& columns = table.names();
  std::optional<std::string> column = table.find_any({"phase", "angle"});
  if (!column && columns.size() == 2) column = columns[1];
  if (!column) {
    throw InputError(
        "{}: labels need the cell in the first column, and a column 'phase' or 'angle'. It has {}.",
        file.string(), data::quote_some(columns));
  }

  const std::vector<std::string> cells = data::as_texts(
      table.column(table.find("cell").value_or(columns[0] == *column ? columns.back() : columns[0])));
  const std::vector<std::int64_t> rows = data::match_names(input.cells, cells);
  if (std::ranges::max(rows) < 0) {
    throw InputError("{}: none of its cells ({}) is in {}, whose cells are {}.", file.string(),
                     data::quote_some(cells, 2), input.name, data::quote_some(input.cells, 2));
  }
  if (std::ranges::count(input.cells, columns[0]) > 0) {
    throw InputError("{}: its first row is a cell's. Add a header row, such as cell,phase.", file.string());
  }
  if (columns.size() > 2) refuse_as_gene(*column, input);  // The matrix itself, perhaps.
  return labels_in(table, *column, rows, file.string());
}

MeasuredLabels labels_in_column(const data::Annotations& input, const std::string& column) {
  refuse_as_gene(column, input);
  return labels_in(input.cell_table, column, io::consecutive(input.cells.size()),
                   fmt::format("{}, column {}", input.name, data::quote(column)));
}

void score_against(const MeasuredLabels& labels, ConditionResult& result) {
  std::vector<float> angles;
  std::vector<float> true_angles;
  std::vector<std::uint8_t> true_phases;
  float with_phase = 0, named_right = 0;
  for (const CellRow& row : result.cells) {
    if (!labels.phases.empty() && labels.phases[row.cell] != Phase::unnamed) {
      ++with_phase;
      // DNA content, the usual label, does not tell G0 from G1.
      named_right += (row.phase == Phase::g0 ? Phase::g1 : row.phase) == labels.phases[row.cell] ? 1 : 0;
      if (std::isnan(row.angle)) continue;
      angles.push_back(row.angle);
      true_phases.push_back(static_cast<std::uint8_t>(labels.phases[row.cell]));
    } else if (!labels.angles.empty() && !std::isnan(labels.angles[row.cell] + row.angle)) {
      angles.push_back(row.angle);
      true_angles.push_back(labels.angles[row.cell]);
    }
  }
  if (angles.empty()) return;

  Summary& summary = result.summary;
  summary.labelled_cells = angles.size();
  const ring::Angles inferred = ring::Angles::Map(angles.data(), std::ssize(angles));
  if (true_phases.empty()) {
    summary.mean_error_degrees =
        ring::mean_error_degrees(inferred, ring::Angles::Map(true_angles.data(), inferred.size()));
    return;
  }
  summary.parzen_score = ring::parzen_score(inferred, true_phases);
  if (!std::isnan(summary.s_start)) summary.phase_accuracy = named_right / with_phase;
}

}  // namespace guidesweep::cycle
