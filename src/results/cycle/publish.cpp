#include "guidesweep/results/publish.hpp"

#include "guidesweep/base/error.hpp"
#include "results/run_contents.hpp"
#include "results/store/contents.hpp"
#include "results/store/format.hpp"
#include "results/store/results_file.hpp"

namespace guidesweep::results {
namespace {

namespace ring = studies::cycle;

const std::string condition_names = "conditions/condition";

Table condition_table(const ring::Findings& findings) {
  using ring::Summary;
  std::vector<Summary> summaries;
  summaries.reserve(findings.conditions.size());
  for (const ring::ConditionResult& condition : findings.conditions) summaries.push_back(condition.summary);
  return TableBuilder("conditions", summaries)
      .add("condition", &Summary::condition)
      .add("status", &Summary::status)
      .add("cells", &Summary::cells)
      .add("has_cycle", &Summary::has_cycle)
      .add("p_value", &Summary::p_value)
      .add("agreement", &Summary::agreement)
      .add("markers", &Summary::markers)
      .add("s_start", &Summary::s_start)
      .add("g2m_start", &Summary::g2m_start)
      .add("fitted_cells", &Summary::fitted_cells)
      .add("fitted_genes", &Summary::fitted_genes)
      .add("fits", &Summary::fits)
      .add("linear_dimensions", &Summary::linear_dimensions)
      .add("labelled_cells", &Summary::labelled_cells)
      .add("parzen_score", &Summary::parzen_score)
      .add("phase_accuracy", &Summary::phase_accuracy)
      .add("mean_error_degrees", &Summary::mean_error_degrees)
      .add("verdict", &Summary::verdict)
      .done();
}

std::int32_t phase_code(const ring::CellRow& row) {
  return row.phase == ring::Phase::unnamed ? data::Labels::missing : static_cast<std::int32_t>(row.phase);
}

std::vector<Table> condition_rows(std::size_t condition, const ring::ConditionResult& result) {
  using ring::CellRow, ring::GenePlot, ring::GeneRow;
  std::vector<Table> tables;
  tables.push_back(TableBuilder("cells", result.cells)
                       .key("condition", condition, condition_names)
                       .add("cell", &CellRow::cell, cell_names)
                       .add("angle", &CellRow::angle)
                       .add("angle_sd", &CellRow::angle_sd)
                       .add("phase", phase_code, "levels/phase")
                       .done());
  tables.push_back(TableBuilder("genes", result.genes)
                       .key("condition", condition, condition_names)
                       .add("gene", &GeneRow::gene, gene_names)
                       .add("rank", &GeneRow::rank)
                       .add("mean_rank", &GeneRow::mean_rank)
                       .add("std_rank", &GeneRow::std_rank)
                       .add("amplitude", &GeneRow::amplitude)
                       .add("peak_angle", &GeneRow::peak_angle)
                       .add("r2", &GeneRow::r2)
                       .add("curve", &GeneRow::curve)
                       .done());
  tables.push_back(TableBuilder("gene_plots", result.plots)
                       .key("condition", condition, condition_names)
                       .add("gene", &GenePlot::gene, gene_names)
                       .add("fitted", &GenePlot::fitted)
                       .add("mean", &GenePlot::mean)
                       .add("sd", &GenePlot::sd)
                       .done());
  return tables;
}

Roles cycle_roles(const ring::Findings& findings) {
  std::int64_t placed = 0;
  std::int64_t skipped = 0;
  for (const ring::ConditionResult& condition : findings.conditions) {
    (condition.summary.status == "ok" ? placed : skipped) += condition.summary.cells;
  }
  return {{"placed", placed}, {"in skipped conditions", skipped}};
}

}  // namespace

void publish(const sweep::World& world, const std::filesystem::path& folder, const RunDescription& run,
             const io::Dataset& dataset, const data::CellDesign& design, const ring::Findings& findings) {
  const auto whole_tables = [&] {
    const Texts phases(ring::phase_names.begin(), ring::phase_names.end() - 1);
    std::vector<Table> tables = run_tables(run, dataset, design, cycle_roles(findings), {{"phase", phases}});
    tables.push_back(condition_table(findings));
    tables.push_back(
        {"model", {{"bytes", std::vector<std::uint8_t>(findings.model.begin(), findings.model.end())}}});
    return tables;
  };
  write_contents(
      world, folder / results_name,
      {.attributes = run_attributes("cycle", run, dataset, findings.methods),
       .options = run.options,
       .whole_tables = whole_tables,
       .long_tables = condition_rows(0, {}),
       .parts = findings.conditions.size(),
       .read_part = [&](std::size_t part) { return condition_rows(part, findings.conditions[part]); }});
  write_views(world, folder);
}

Bytes read_cycle_model(const std::filesystem::path& path) {
  const ResultsFile results = ResultsFile::open(path);
  if (results.attribute("study") != "cycle") {
    throw InputError(
        "{} holds the results of a {}, which has no model of the cell cycle. Name those of `guidesweep "
        "cycle`.",
        path.string(), results.attribute("study"));
  }
  const Table model = results.read("model");
  const auto& bytes = model.get<std::uint8_t>("bytes");
  return {bytes.begin(), bytes.end()};
}

}  // namespace guidesweep::results
