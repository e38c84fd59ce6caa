#include <algorithm>
#include <catch2/catch.hpp>
#include <cmath>
#include <map>
#include <set>

#include "base/serialise.hpp"
#include "compare/verdicts.hpp"
#include "toy_screen.hpp"
#include "train/fold_fit.hpp"
#include "train/response.hpp"

namespace guidesweep::screen {
namespace {

Setting brief_paper_setting() {
  Setting setting = default_setting(Protocol::paper);
  setting.training.seeds = 1;
  setting.training.network.hidden = 16;
  setting.training.network.first.epochs = setting.training.network.second.epochs = 10;
  return setting;
}

std::set<std::uint32_t> top_genes(const ComparisonResult& result, std::size_t count) {
  std::set<std::uint32_t> genes;
  for (std::size_t i = 0; i < count; ++i) genes.insert(result.genes.at(i).gene);
  return genes;
}

}  // namespace

TEST_CASE("a large shift in a few cells and a small shift in all are both found") {
  ToyScreen toy(
      {{.cells = 300},
       {.target = "few", .cells = 200, .responders = 0.15, .genes = 4, .factor = 4},
       {.target = "all", .cells = 200, .responders = 1, .first_gene = 50, .genes = 60, .factor = 1.08}});
  const auto results = toy.analyse({});
  CHECK(results[0].summary.p_value < 1e-4);
  CHECK(results[1].summary.p_value < 1e-3);
  CHECK(top_genes(results[0], 4) == std::set<std::uint32_t>{0, 1, 2, 3});
  CHECK(results[0].summary.perturbed_fraction == Approx(0.15).margin(0.03));
  const auto is_right = [](const CellRow& row) { return row.perturbed == (row.cell < 330); };
  CHECK(std::ranges::count_if(results[0].cells, is_right) >= 197);
}

TEST_CASE("a target that stands apart has a high accuracy, however few steps its cells give") {
  ToyScreen toy({{.cells = GENERATE(40, 300)},
                 {.target = "hit", .cells = 40, .responders = 1, .genes = 5, .factor = 4}});
  const ComparisonResult result = toy.analyse({}).front();
  CHECK(result.summary.recall > 0.9);
  CHECK(result.summary.control_accuracy > 0.9);
  CHECK(std::ranges::max(result.eta_curve, {}, &EtaRow::auc).accuracy > 0.9);
}

TEST_CASE("neither depth nor a batch imbalance makes a hit or a gene") {
  ToyScreen toy({{.cells = 200},
                 {.cells = 200, .batch = 1},
                 {.target = "shallow", .depth = 0.6},
                 {.target = "skewed", .cells = 15},
                 {.target = "skewed", .cells = 150, .batch = 1}});
  for (const ComparisonResult& result : toy.analyse({})) {
    CHECK(result.summary.p_value > 0.01);
    CHECK(std::ranges::min(result.genes, {}, &GeneRow::q_value).q_value > 0.01);
    CHECK(result.summary.auc == Approx(0.5).margin(0.15));  // Depth or batch alone would give about 0.8.
    CHECK(std::ranges::all_of(result.genes, [](const GeneRow& row) { return std::abs(row.log2fc) < 0.35; }));
  }
}

TEST_CASE("held-out cells of null targets look like controls, also with few controls and nearly no counts") {
  std::vector<Plant> plants{{.cells = 100, .batches = 8}};
  for (int i = 0; i < 12; ++i) plants.push_back({.target = std::to_string(i), .batches = 8});
  for (Plant& plant : plants) plant.reads = 0.002;
  ToyScreen toy(plants, {.dispersion = 0.3, .sparsest = 30});
  numerics::Random random(1);
  for (float& size : toy.design.library_size)
    size = 1000 * std::exp(0.3F * static_cast<float>(random.normal()));
  Options options;
  options.settings.front().preparation.background.components = 0;
  for (const ComparisonResult& result : toy.analyse(options))
    CHECK(result.summary.auc == Approx(0.5).margin(0.17));  // Four standard errors.
}

TEST_CASE("held-out cells look like controls only for a null target, however many controls are trained on") {
  ToyScreen toy({{.cells = 700},
                 {.target = "hit", .responders = 1, .genes = 10, .factor = 2},
                 {.target = "null", .cells = 300}});
  Options options;
  options.calibration_targets = 0;
  options.settings.front().preparation.max_controls = GENERATE(100, 550, 0);
  const auto results = toy.analyse(options);
  CHECK(results[0].summary.auc > 0.95);
  CHECK(results[1].summary.auc == Approx(0.5).margin(0.1));
}

TEST_CASE("a target that also lowers library size keeps its cell scores and its share of responders") {
  const double depth = GENERATE(0.7, 0.5);
  ToyScreen toy(
      {{.cells = 300},
       {.target = "small", .cells = 200, .depth = depth, .responders = 0.8, .genes = 8, .factor = 3}});
  const Summary summary = toy.analyse({}).front().summary;
  CHECK(summary.auc == Approx(0.9).margin(0.04));
  CHECK(summary.perturbed_fraction == Approx(0.8).margin(0.05));
}

TEST_CASE("the target's own gene is measured, and excluding it leaves no trace in the other genes") {
  ToyScreen toy(
      {{.cells = 300}, {.target = "GENE7", .responders = 1, .first_gene = 7, .genes = 1, .factor = 60}});
  Options options;
  const ComparisonResult with = toy.analyse(options).front();
  CHECK(with.genes.front().gene == 7);
  CHECK(with.summary.target_p_value < 1e-10);

  const float unit = GENERATE(1.0F, 1e-3F);  // Counts, or size factors.
  for (auto& size : toy.design.library_size) size *= unit;
  options.settings.front().preparation.exclude_target_gene = true;
  const ComparisonResult without = toy.analyse(options).front();
  for (const auto* result : {&with, &without})
    CHECK(result->summary.target_log2fc == Approx(std::log2(60)).margin(0.2));
  CHECK(without.summary.p_value > 0.05);
  CHECK(std::ranges::all_of(without.genes, [](const GeneRow& row) { return std::abs(row.log2fc) < 0.3; }));
  CHECK(std::ranges::count(without.genes, 7, &GeneRow::gene) == 0);
}

TEST_CASE("a comparison that cannot be made gets a status, and the others run") {
  ToyScreen toy({{}, {.target = "tiny", .cells = 3}, {.target = "apart", .batch = 1}, {.target = "fine"}});
  Options options;
  options.settings.push_back(brief_paper_setting());
  options.settings.back().training.network.first = {ssae::Optimiser::gradient, 1e30F, 8, 3};
  const auto results = toy.analyse(options);
  CHECK(results[0].summary.status == "too_few_cells");
  CHECK(results[0].cells.size() == 3);
  CHECK(results[1].summary.status == "no_controls_in_batch");
  CHECK(results[2].summary.status == "ok");
  CHECK(results[5].summary.status == "diverged");
  CHECK(results[5].summary.p_value > 0);
  CHECK(results[5].genes.size() == 200);
}

TEST_CASE("targeted cells whose batch has no controls get no score, and no say in the comparison") {
  const auto responding = [](const char* target, int cells, int batch) {
    return Plant{.target = target, .cells = cells, .batch = batch, .responders = 1, .genes = 5, .factor = 4};
  };
  ToyScreen toy({{.cells = 200},
                 responding("half", 50, 0),
                 responding("half", 50, 1),
                 responding("mostly", 2, 0),
                 responding("mostly", 98, 1)});
  const auto results = toy.analyse({});
  CHECK(results[0].summary.cells == 50);
  CHECK(results[0].summary.perturbed_fraction > 0.95);
  CHECK(results[0].cells.size() == 100);
  for (const CellRow& row : results[0].cells) CHECK(std::isnan(row.score) == (row.cell >= 250));
  CHECK(results[1].summary.status == "no_controls_in_batch");
  CHECK(results[1].summary.cells == 100);
}

TEST_CASE("guides of different targets are compared apart, even under one name") {
  ToyScreen toy({{}, {.target = "a"}, {.target = "b"}});
  toy.design.guide.levels = {"1", "2", "own"};
  for (int cell = 0; cell < 300; ++cell) toy.design.carried[cell].guide = cell < 280 ? cell % 2 : 2;
  Options options;
  options.by = By::guide;
  options.calibration_targets = 0;
  const auto sizes = [&] {
    std::map<std::string, std::size_t> found;
    for (const Group& group : plan_comparisons(toy.design, options, true).groups)
      found[group.name] = group.cells.size();
    return found;
  };
  using Sizes = decltype(sizes());
  CHECK(sizes() == Sizes{{"a/1", 50}, {"a/2", 50}, {"b/1", 40}, {"b/2", 40}, {"own", 20}});
  options.targets = {"a", "b/2"};
  CHECK(sizes() == Sizes{{"a/1", 50}, {"a/2", 50}, {"b/2", 40}});
}

TEST_CASE("a long sweep is cut into units, and each setting still gives its own result") {
  ToyScreen toy({{.cells = 20}, {.target = "hit", .cells = 20, .responders = 1, .genes = 5, .factor = 2}});
  Options swept;
  swept.calibration_targets = 0;
  swept.settings.resize(70, swept.settings.front());
  for (std::uint32_t i = 0; i < 70; ++i) {
    Training& training = swept.settings[i].training;
    training.seeds = training.rounds = 1;
    training.eta.values = {2.0F + i};
    training.folds = 2;
    training.network.hidden = 2 + i % 3;
  }
  const auto results = toy.analyse(swept);
  for (const int i : {1, 35, 68, 69}) {
    Options alone;
    alone.settings = {swept.settings[i]};
    const bool identical = to_bytes(toy.analyse(alone).front().genes) == to_bytes(results[i].genes);
    CHECK(identical);
  }
}

TEST_CASE("a result is the same alone, among other targets, and within a sweep that shares its work") {
  ToyScreen toy({{}, {.target = "other"}, {.target = "hit", .responders = 0.7, .genes = 5, .factor = 2}});
  Options alone, swept;
  alone.settings = {GENERATE(default_setting(Protocol::calibrated), brief_paper_setting())};
  alone.targets = {"hit"};
  alone.settings.front().training.eta.values = {};
  swept.settings.assign(2, alone.settings.front());
  swept.settings.front().training.network.projection = ssae::Projection::l21;

  ComparisonResult expected = toy.analyse(alone).front();
  CHECK(top_genes(expected, 5) == std::set<std::uint32_t>{0, 1, 2, 3, 4});
  expected.effects = {};  // The first setting keeps them.
  const bool identical = to_bytes(toy.analyse(swept).at(3)) == to_bytes(expected);
  CHECK(identical);
}

TEST_CASE("nothing in the held-out fold changes the search for eta or the genes kept") {
  ToyScreen toy({{}, {.target = "hit", .responders = 0.7, .genes = 5, .factor = 1.5}});
  Setting setting = GENERATE(default_setting(Protocol::calibrated), brief_paper_setting());
  setting.training.eta.values = {};
  const ComparisonPlan plan = plan_comparisons(toy.design, {}, true);
  Options options;
  options.settings = {setting};
  const Screen screen = toy.view();
  const Backgrounds backgrounds(*thread_executor(), screen, plan, options);
  ComparisonData comparison(screen, backgrounds, plan.groups[0], setting.preparation, numerics::Random(1));
  TrainingData data(comparison);
  const Round round{0, data.cohort.all_rows()};
  const auto fit = [&] {
    const GeneScreen genes(data, setting.training, round, 4);
    const FoldFit fold(data, setting.training, round, 2, &genes,
                       [](bool, const auto& descend) { return descend(); });
    Search search;
    while (fold.advance(search)) continue;
    return fold.finish(search);
  };

  const FitResult before = fit();
  for (const auto row : before.held_out) {
    if (data.log_counts.size() > 0) data.log_counts.row(row) *= -3;
    if (data.cohort.is_targeted(row)) comparison.scores.score.row(data.cohort.source[row]) *= -3;
  }
  const FitResult after = fit();
  CHECK(before.curve.size() == setting.training.eta.steps);
  CHECK(to_bytes(after.curve) == to_bytes(before.curve));
  CHECK(after.genes == before.genes);
  CHECK(after.latent != before.latent);
}

TEST_CASE("controls follow the target's batches up to the cap, and fake targets leave their own controls") {
  const ToyScreen toy({{.cells = 500},
                       {.cells = 70, .batch = 1},
                       {.target = "t", .cells = 10},
                       {.target = "t", .cells = 30, .batch = 1}});
  const ComparisonPlan plan = plan_comparisons(toy.design, {}, true);
  const auto from_second_batch = [&](std::size_t cap) {
    const Cells cells =
        match_batches(plan.controls[0], plan.groups[0].cells, toy.design.batch, cap, numerics::Random(1));
    CHECK(std::set(cells.begin(), cells.end()).size() == cap);
    return std::ranges::count_if(cells, [](auto cell) { return cell >= 500; });
  };
  CHECK(from_second_batch(80) == 60);
  CHECK(from_second_batch(200) == 70);

  const Group& fake = plan.groups.back();
  REQUIRE(fake.calibration);
  const Cells others = other_cells(plan.controls[0], fake.cells, toy.design.batch);
  const Cohort cohort = matched_cohort(fake.cells, others, toy.design.batch, 2000, numerics::Random(1));
  CHECK(cohort.targeted_count() == 40);
  CHECK(cohort.size() == 570);
}

TEST_CASE("probabilities are those of Bayes' rule under the planted mixture, guide by guide") {
  constexpr int half = 6000;
  numerics::Random random(GENERATE(1, 2));
  const double distance = GENERATE(2.0, 5.0);
  const std::array shares{0.15, 0.7};
  Cohort cohort;
  cohort.cells = cohort.source = first_rows(2 * half);
  cohort.targeted = Eigen::VectorXd::Zero(2 * half);
  cohort.targeted.head(half).setOnes();
  std::vector<std::uint32_t> guides;
  Eigen::ArrayXf scores(2 * half), bayes(2 * half);
  for (int i = 0; i < 2 * half; ++i) {
    const double share = i < half ? shares[guides.emplace_back(i % 2)] : 0;
    const double z = random.normal() + (random.uniform() < share ? distance : 0);
    const double odds = share / (1 - share) * std::exp(distance * (z - distance / 2));
    scores[i] = static_cast<float>(7 + 3 * z);
    bayes[i] = static_cast<float>(odds / (1 + odds));
  }
  const Response response = fit_response(scores, cohort, guides);
  CHECK((response.probability - bayes).head(half).abs().mean() < 0.02);
  CHECK(std::ranges::count(response.called, true) <= response.probability.sum() + 1);
}

TEST_CASE("a calibration comparison gets the q-value of a real one, and changes no other") {
  numerics::Random random(GENERATE(range(0, 10)));
  std::vector<Comparison> comparisons(12);
  std::vector<Summary> summaries(12);
  for (Summary& summary : summaries) summary.p_value = std::pow(random.uniform(), 3);
  const auto as_real = judge(comparisons, summaries);
  const auto without = judge(std::span(comparisons).first(11), summaries);
  comparisons.back().calibration = true;
  const auto as_fake = judge(comparisons, summaries);
  CHECK(as_fake.back().q_value == Approx(as_real.back().q_value));
  for (std::size_t i = 0; i < without.size(); ++i) CHECK(as_fake[i].q_value == without[i].q_value);
}

}  // namespace guidesweep::screen
