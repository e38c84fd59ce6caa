#include "train/cell_calls.hpp"

#include <algorithm>
#include <map>

namespace guidesweep::screen {
namespace {

CellRow unscored(const Screen& screen, std::uint32_t cell) {
  return {.cell = cell, .angle = screen.angle_of(cell)};
}

}  // namespace

void list_cells(const ComparisonData& data, ComparisonResult& result) {
  const auto guides = data.screen.carried.guides_of(data.cells, data.group.target);
  for (std::size_t i = 0; i < guides.size(); ++i)
    result.cells.emplace_back(unscored(data.screen, data.cells[i])).guide = guides[i];
}

void record_calls(const TrainingData& data, const numerics::Matrix& latent, const Response& response,
                  bool by_calls, ComparisonResult& result) {
  constexpr std::size_t listed_controls = 250;
  const Screen& screen = data.comparison.screen;
  const Cohort& cohort = data.cohort;
  const auto row_of = [&](std::uint32_t row) {
    CellRow cell = unscored(screen, cohort.cells[row]);
    cell.score = response.score[row];
    cell.probability = response.probability[row];
    cell.latent_control = latent(row, 0);
    cell.latent_targeted = latent(row, 1);
    cell.perturbed = cohort.is_targeted(row) && response.called[row];
    return cell;
  };
  const auto share = [&](const Rows& rows) {
    const auto called = std::ranges::count_if(rows, [&](auto row) { return response.called[row]; });
    return (by_calls ? static_cast<float>(called) : response.probability(rows).sum()) /
           static_cast<float>(rows.size());
  };

  Rows targeted, controls;
  std::map<std::int32_t, Rows> by_guide;
  for (const auto row : cohort.all_rows()) (cohort.is_targeted(row) ? targeted : controls).push_back(row);
  auto listed = result.cells.begin();
  for (const auto row : targeted) {
    listed = std::ranges::find(listed, result.cells.end(), cohort.cells[row], &CellRow::cell);
    *listed = row_of(row);
    listed->guide = data.comparison.guides[cohort.source[row]];
    by_guide[listed->guide].push_back(row);
  }
  std::ranges::transform(sample_of(controls, listed_controls, data.comparison.random.branch("plot")),
                         std::back_inserter(result.controls), row_of);
  result.summary.perturbed_fraction = share(targeted);
  for (GuideRow& guide : result.guides) {
    const Rows& rows = by_guide[static_cast<std::int32_t>(guide.guide)];
    if (rows.empty()) continue;
    guide.perturbed_fraction = share(rows);
    guide.mean_score = response.score(rows).mean();
  }
}

}  // namespace guidesweep::screen
