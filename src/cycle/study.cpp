#include "study.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/serialise.hpp"
#include "guidesweep/base/error.hpp"
#include "learning.hpp"

namespace guidesweep::cycle {
namespace {

/// Measured per scaled value that a fit reads once, on one core with AVX-512.
double fit_seconds(const FitPlan& plan, const ring::FitOptions& options, double values) {
  if (plan.method == ring::Method::gplvm) return 0.6e-9 * values * options.gplvm.iterations;
  return (plan.method == ring::Method::cyclum ? 2.5e-9 : 20e-9) * values * options.network.epochs;
}

std::string describe_method(ring::Method method, const ring::FitOptions& options) {
  if (method == ring::Method::gplvm) {
    return fmt::format(
        "a Gaussian process latent variable model with a periodic kernel ({} harmonics, at most {} "
        "variational iterations)",
        options.gplvm.harmonics, options.gplvm.iterations);
  }
  return fmt::format("{} ({} epochs of Adam at a rate of {}, in batches of {})",
                     method == ring::Method::cyclum ? "Cyclum's autoencoder" : "a residual autoencoder",
                     options.network.epochs, options.network.learning_rate, options.network.batch_size);
}

std::string describe_study(const Input& input, const Options& options) {
  const std::string values = fmt::format("The input was {}.", input.expression.normalisation().describe());
  if (input.model) return values + " Each cell was placed on its own by the model of an earlier run.";

  const char* types = input.has_type_column() ? "Cell types were taken from a column."
                      : input.times.empty()
                          ? "Cell types were found as groups of k-means clusters with gaps between them."
                          : "All cells were taken as one type.";
  const std::string rest =
      std::ssize(input.proliferation_genes) < ring::fewest_proliferation_genes
          ? " Every cell was taken to be cycling."
          : fmt::format(" Resting cells were told by the detection of {} proliferation markers.",
                        input.proliferation_genes.size());
  std::vector<std::string> methods;
  for (const ring::Method method : options.methods) methods.push_back(describe_method(method, options.fit));
  constexpr std::array starts{"planes of the principal components", "UMAP embeddings onto the circle",
                              "the known times"};
  return fmt::format(
      "{} {}{} In each condition, up to {} genes of up to {} cycling cells were centred within types and "
      "batches, z-scored and fitted by {}, starting from {}. The {} fits over {} seeds were aligned in "
      "rotation "
      "and direction and weighted into a consensus, which placed every cycling cell. Genes were ranked by "
      "the "
      "variance within types that {} harmonics of the angle explain.",
      values, types, rest, options.genes, options.sample_cells, fmt::join(methods, " and "),
      starts.at(static_cast<int>(options.fit.start)), plan_fits(options).size(), options.seeds,
      curve_harmonics);
}

}  // namespace

CycleStudy::CycleStudy(Input input, Options options)
    : input_(std::move(input)), options_(std::move(options)), cells_(input_.design.condition.levels.size()) {
  for (const std::uint32_t cell : kept_cells(input_.design)) {
    cells_[input_.design.condition.codes[cell]].push_back(cell);
  }
}

void CycleStudy::check_size() const {
  if (input_.model) return;
  const auto most = std::ranges::max_element(cells_, {}, &Cells::size)->size();
  if (std::cmp_less(most, ring::fewest_cells)) {
    throw InputError(
        "{}: a ring needs at least {} cells in a condition, and the largest has {}. Pool conditions, "
        "or place these cells with --load-model.",
        input_.names.name, ring::fewest_cells, most);
  }
  const auto genes = input_.allowed_genes.empty() ? std::ssize(input_.names.genes)
                                                  : std::ranges::count(input_.allowed_genes, true);
  if (genes < ring::fewest_genes) {
    throw InputError("{}: a ring needs at least {} genes, and there are {}.", input_.names.name,
                     ring::fewest_genes, genes);
  }
}

engine::UnitPlan CycleStudy::plan(std::size_t unit) const {
  const std::size_t cells = cells_[unit].size();
  const std::size_t genes = input_.expression.genes();
  const std::size_t sample = input_.model ? 0 : std::min<std::size_t>(cells, options_.sample_cells);
  const std::size_t fitted_values = sample * std::min<std::size_t>(genes, options_.genes);

  const double preparing = 3e-8 * static_cast<double>(sample * genes);
  const double placing = static_cast<double>(cells) * (1e-5 + 2e-9 * static_cast<double>(genes));
  engine::UnitPlan plan{.seconds = 0.01 + preparing + placing,
                        .tasks = placing_tasks(cells),
                        .memory = 2 * sizeof(float) * sample * genes,
                        .task_memory = sizeof(float) * fitted_values};
  if (input_.model) return plan;
  for (const FitPlan& fit : plan_fits(options_)) {
    plan.seconds += fit_seconds(fit, options_.fit, static_cast<double>(fitted_values));
    ++plan.tasks;
  }
  return plan;
}

std::unique_ptr<engine::Unit> CycleStudy::load(std::size_t unit) const {
  return load_condition(input_, options_, unit, cells_[unit]);
}

void CycleStudy::collect(const engine::UnitResults& finished, Results& results) const {
  results.methods = describe_study(input_, options_);
  SavedModel model{input_.expression.normalisation(),  input_.names.genes,         input_.names.gene_symbols,
                   input_.expression.library_shares(), input_.design.batch.levels, {}};
  for (std::size_t unit = 0; unit < units(); ++unit) {
    auto outcome = from_bytes<ConditionOutcome>(finished.read(unit));
    model.conditions.push_back(std::move(outcome.model));
    results.conditions.push_back(std::move(outcome.result));
  }
  if (input_.model) {
    model.types = input_.model->types;
  } else if (input_.has_type_column()) {
    model.types = input_.design.type.levels;
  } else {
    for (const ConditionModel& condition : model.conditions) {
      while (model.types.size() < condition.tissue.types)
        model.types.push_back(fmt::format("type_{}", model.types.size() + 1));
    }
  }
  results.types = model.types;
  results.model = pack_model(model);
}

}  // namespace guidesweep::cycle
