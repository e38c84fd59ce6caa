#include "test/comparison_data.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace guidesweep::screen {
namespace {

/// Leaves out the cells of any batch that has several of them and no control: the effect could not be told
/// from the batch. A stray cell or two borrow the other batches' controls.
Cells comparable_cells(const Background& background, const Cells& cells, bool among_controls) {
  constexpr std::uint32_t several = 4;
  const auto levels = background.terms.of(cells).levels;
  const auto& controls = background.reference.cells_of_level;
  std::vector<std::uint32_t> own(controls.size());
  for (const auto level : levels.reshaped()) ++own[level];
  const auto is_alone = [&](auto level) {
    return own[level] >= several && controls[level] == (among_controls ? own[level] : 0);
  };
  Cells kept;
  for (Eigen::Index row = 0; row < levels.rows(); ++row) {
    if (!levels.row(row).unaryExpr(is_alone).any()) kept.push_back(cells[row]);
  }
  return kept;
}

/// Where the changed genes moved the cells' totals, the factors that take their part out again. The size
/// factor of a contrast does so only on average, and leaves responders and other cells at odds. Otherwise
/// empty.
Eigen::ArrayXf library_corrections(const ComparisonData& data) {
  constexpr float notable = 0.02F;    // Less is lost in a cell's own noise.
  constexpr float changed_from = 4;   // In standard errors: chance gives about one gene in ten thousand.
  constexpr float least_left = 0.2F;  // Of a library. Less would be too rough a measure of it.
  const Background& background = *data.background;
  const Reference& reference = background.reference;
  const Effects effects(background, data.contrast, data.given_back);
  const float moved = 1 / effects.size() - 1;
  if (std::abs(moved) < notable) return {};

  const PerGene z = effects.z();
  Genes changed;
  float usual = 0;
  for (Eigen::Index place = 0; place < z.size(); ++place) {
    if (std::abs(z[place]) < changed_from) continue;
    changed.push_back(background.condition.genes[place]);
    usual += reference.mean_count[place];
  }
  numerics::Matrix counts(data.scores.cells.size(), changed.size());
  gather_counts(data.screen.counts, data.scores.cells, changed, counts);
  // A library size below the cell's counts is in other units, as a size factor is.
  const float total = std::max(reference.mean_library, reference.mean_count.sum());
  const Eigen::ArrayXf shares =
      counts.rowwise().sum().array() / (data.scores.terms.log_size.exp() * (total / reference.mean_size));
  if (1 - usual / total < least_left) return {};
  const Eigen::ArrayXf factors = ((1 - shares) / (1 - usual / total)).max(least_left);
  // Library sizes that never held those genes need no correction.
  return (1 - factors.mean()) / moved > 0 ? factors : Eigen::ArrayXf();
}

NonResponders expect_of_non_responders(const ComparisonData& data) {
  const Background& background = *data.background;
  const Reference& reference = background.reference;
  const Contrast& all = data.contrast;
  const auto components = background.components();
  const auto on_genes = [&](float value) {
    PerGene values = PerGene::Constant(background.columns(), value);
    values.head(components).setOnes();
    return values;
  };
  // In a scarce gene most cells have no count, and a difference between their offsets and the controls' would
  // give their labels away.
  const PerGene is_common = (2 * reference.information - 0.5F).max(0).min(1);
  const auto leading = Eigen::seq(components, background.leading - 1);
  NonResponders out{
      .rate = reference.rate,
      .matched_rate = reference.rate + is_common * (all.expected / all.information - reference.rate),
      .size = on_genes(all.size),
      .variance_ratio = reference.variance_ratio,
      .shared = reference.variance_ratio * all.shared / all.information.square(),
      .drift = all.drift,
      .saturation = reference.saturation,
      .is_common = is_common,
      .depth = on_genes((all.information(leading) / reference.information(leading)).mean() / all.weight)};
  for (const auto gene : data.excluded) out.drift[components + gene] = 1e20F;
  return out;
}

}  // namespace

ComparisonData::ComparisonData(const Screen& input, const Backgrounds& backgrounds, const Group& own,
                               const Preparation& how, numerics::Random stream)
    : screen(input),
      group(own),
      preparation(how),
      background(backgrounds.at(how.background, own.condition)),
      random(stream),
      cells(sample_of(own.cells, how.max_cells, stream.branch("targeted"))) {
  summary.cells = cells.size();
  if (background != nullptr)
    summary.control_cells = background->condition.controls.size() - (among_controls() ? cells.size() : 0);
  const auto skips = [&](std::size_t count, const char* status) {
    if (count < preparation.min_cells) summary.status = status;
    return count < preparation.min_cells;
  };
  const bool has_genes = !backgrounds.genes(preparation.background).empty();
  if (skips(summary.cells, "too_few_cells") ||
      skips(summary.control_cells, has_genes ? "too_few_controls" : "no_expressed_genes"))
    return;
  const Cells comparable = comparable_cells(*background, cells, among_controls());
  if (skips(comparable.size(), "no_controls_in_batch")) return;
  summary.cells = comparable.size();

  const Genes& genes = background->condition.genes;
  for (const auto gene : named_genes()) own_genes.push_back(std::ranges::find(genes, gene) - genes.begin());
  std::ranges::sort(own_genes);
  if (preparation.exclude_target_gene) excluded = own_genes;
  if (excluded.size() == genes.size()) {
    summary.status = "no_expressed_genes";
    return;
  }
  sensitivity = background->sensitivity;
  sensitivity(excluded).setZero();

  controls = backgrounds.sampled_controls(preparation.background, group.condition);
  guides = screen.carried.guides_of(comparable, group.target);
  // A fake target made of one guide must not vouch for itself.
  const Drift drift = pool_drifts(background->drifts, group.control_guide);
  const auto compare = [&](const Eigen::ArrayXf& library_factors) {
    scores = background->score(comparable, excluded, library_factors);
    comparer.emplace(*background, scores, number_guides(guides), among_controls(), drift);
    sums = comparer->sums(comparer->weights());
    contrast = comparer->contrast(comparer->weights(), sums);
    given_back = give_back(*background, contrast, sceptical_odds);
  };
  compare({});
  if (const Eigen::ArrayXf factors = library_corrections(*this); factors.size() > 0) compare(factors);
  cell_information = scores.information.leftCols(background->leading).rowwise().sum();
  non_responders = expect_of_non_responders(*this);
}

Cohort ComparisonData::cohort_with(const Scores& sample) const {
  Cohort cohort(scores.cells, sample.cells, screen.design.batch);
  if (!among_controls()) return cohort;
  const std::set<std::uint32_t> own(group.cells.begin(), group.cells.end());
  cohort.keep_if([&](auto row) { return cohort.is_targeted(row) || !own.contains(cohort.cells[row]); });
  return cohort;
}

Cells ComparisonData::other_controls() const {
  const Cells& all = background->condition.controls;
  return among_controls() ? other_cells(all, group.cells, screen.design.batch) : all;
}

}  // namespace guidesweep::screen
