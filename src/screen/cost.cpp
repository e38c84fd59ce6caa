#include "cost.hpp"

#include <algorithm>

#include "background/background_unit.hpp"
#include "ssae/cost.hpp"
#include "train/training_data.hpp"

namespace guidesweep::screen {
namespace {

// Measured on one core, per cell and gene.
constexpr double model_seconds = 25e-9;
constexpr double score_seconds = 2e-9;
constexpr double test_seconds = 5e-9;
constexpr double screen_seconds = 0.15e-9;  // For each fit.

constexpr std::size_t typical_genes_kept = 300;
constexpr double inner_share = 0.75;

std::size_t training_cells(const Training& training, std::size_t cells) {
  return cells - cells / training.folds;
}

double sparse_descent_seconds(const Training& training, std::size_t cells, std::size_t genes) {
  const bool dense = training.network.projection == ssae::Projection::none;
  const std::size_t kept = dense ? genes : std::min(genes / 2, typical_genes_kept);
  return ssae::second_descent_seconds(training_cells(training, cells), genes, kept, training.network);
}

double fit_seconds(const Training& training, std::size_t cells, std::size_t genes) {
  const double first = ssae::first_descent_seconds(training_cells(training, cells), genes, training.network);
  const auto steps = search_steps(training);
  const double search =
      steps == 0 ? 0 : inner_share * first + steps * search_step_seconds(training, cells, genes);
  return search + first + sparse_descent_seconds(training, cells, genes);
}

}  // namespace

double search_step_seconds(const Training& training, std::size_t cells, std::size_t inputs) {
  return inner_share * sparse_descent_seconds(training, cells, inputs);
}

std::size_t network_inputs(const Setting& setting, std::size_t genes) {
  const std::size_t screened = setting.training.screened_genes;
  return setting.preparation.normalisation == Normalisation::log || screened == 0
             ? genes
             : std::min(genes, screened) + 1;
}

engine::UnitPlan plan_background(std::size_t cells, std::size_t controls, std::size_t genes) {
  const std::size_t modelled = std::min(cells, modelled_cells);
  return {.seconds = model_seconds * modelled * genes + 2 * score_seconds * controls * genes,
          .tasks = genes / regressed_genes + 2,
          .memory = 2 * modelled * std::min(genes, component_genes) * sizeof(float),
          .task_cold_memory = modelled * std::min(genes, regressed_genes) * sizeof(float)};
}

engine::UnitPlan plan_test(const Preparation& preparation, std::size_t targeted, std::size_t controls,
                           std::size_t genes) {
  const std::size_t logged = preparation.normalisation == Normalisation::log ? targeted + controls : 0;
  // However few the cells, the compare stage will hold a row for each sampled control.
  const std::size_t rows = std::max(2 * targeted, Background::sampled_controls) + logged;
  const double seconds = (score_seconds * (targeted + logged) + test_seconds * targeted) * genes;
  // The products of a few hundred cells are too short to share.
  constexpr std::size_t many_cells = 1000;
  return {.seconds = 1e-3 + seconds,
          .memory = rows * genes * sizeof(float),
          .undivided_seconds = targeted >= many_cells ? seconds : 0};
}

void add_training(engine::UnitPlan& plan, const Setting& setting, std::size_t targeted, std::size_t controls,
                  std::size_t genes) {
  const Training& training = setting.training;
  const std::size_t cells = targeted + controls, inputs = network_inputs(setting, genes);
  const double later_rounds =
      training.selection == Selection::hard ? training.refine_below * (training.rounds - 1) : 0;
  const double fits = training.folds * training.seeds;
  const double screening = inputs == genes ? 0 : fits * screen_seconds * (targeted + controls) * genes;
  plan.seconds += screening;
  if (plan.undivided_seconds > 0) plan.undivided_seconds += screening;
  plan.seconds +=
      fits * (fit_seconds(training, cells, inputs) + later_rounds * fit_seconds(training, cells / 2, inputs));
  plan.tasks += static_cast<std::uint64_t>(fits * (1 + later_rounds));
  plan.task_memory = std::max<std::uint64_t>(plan.task_memory, ssae::hot_bytes(inputs, training.network));

  // The first layer before and after its projection, and the cells' values as chosen and as projected.
  const bool is_log = setting.preparation.normalisation == Normalisation::log;
  const std::size_t chosen = !is_log ? cells : later_rounds > 0 ? cells / 2 : 0;
  const bool dense = training.network.projection == ssae::Projection::none;
  const std::size_t values =
      inputs * (2 * training.network.hidden + chosen + (dense ? training_cells(training, cells) : 0));
  plan.task_cold_memory = std::max<std::uint64_t>(plan.task_cold_memory, values * sizeof(float));
}

}  // namespace guidesweep::screen
