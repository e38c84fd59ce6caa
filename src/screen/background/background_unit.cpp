#include "background/background_unit.hpp"

#include <algorithm>

#include "background/drift.hpp"
#include "background/reference.hpp"
#include "background/regression.hpp"
#include "base/serialise.hpp"
#include "numerics/memory.hpp"
#include "serialise_matrix.hpp"

namespace guidesweep::screen {
namespace {

/// The state between waves.
struct Learning {
  Model model;
  numerics::Matrix regressors;  ///< Of the modelled cells, until their genes are fitted.

  bool genes_are_fitted() const { return regressors.size() == 0; }
  void serialize(auto& archive) { archive(model, regressors); }
};

/// The `part`-th of `parts` nearly equal runs.
std::span<const std::uint32_t> part_of(std::span<const std::uint32_t> all, std::size_t part,
                                       std::size_t parts) {
  const std::size_t first = all.size() * part / parts;
  return all.subspan(first, all.size() * (part + 1) / parts - first);
}

class BackgroundUnit final : public engine::Unit {
 public:
  BackgroundUnit(const Condition& condition, const BackgroundOptions& options)
      : condition_(condition),
        options_(options),
        terms_(condition.screen, condition.everyone, condition.removes_cycle),
        sample_(sample_of(condition.everyone, modelled_cells, condition.random.branch("cells"))),
        sampled_terms_(terms_.of(sample_)) {}

  engine::Wave start() const override {
    const std::span genes(condition_.genes);
    Learning learning;
    learning.model.clip = options_.residual_clip;
    learning.regressors =
        fit_components(counts_of(genes.first(std::min(genes.size(), component_genes))), sampled_terms_,
                       options_.components, condition_.random.branch("components"), learning.model);
    return {to_bytes(learning), gene_tasks()};
  }

  engine::Step run(const Bytes& state, std::uint32_t task, const Bytes& /*carried*/) const override {
    const auto learning = from_bytes<Learning>(state);
    if (learning.genes_are_fitted()) {
      return {to_bytes(sum_controls(condition_, terms_, learning.model,
                                    part_of(condition_.controls, task, control_tasks())))};
    }
    const numerics::Matrix counts = counts_of(part_of(condition_.genes, task, gene_tasks()));
    Model part;
    part.clip = options_.residual_clip;
    fit_marginals(counts, sampled_terms_.log_size.exp(), part);
    fit_regressions(counts, learning.regressors, sampled_terms_, options_.residual_size, part);
    return {to_bytes(part)};
  }

  engine::Wave reduce(const Bytes& state, std::span<const Bytes> outputs) const override {
    auto learning = from_bytes<Learning>(state);
    if (!learning.genes_are_fitted())
      return {to_bytes(Learning{join_genes(std::move(learning.model), outputs), {}}), control_tasks()};

    auto sums = from_bytes<Reference>(outputs.front());
    for (const Bytes& output : outputs.subspan(1)) add_sums(sums, from_bytes<Reference>(output));
    Reference reference = finish_reference(condition_, terms_, learning.model, std::move(sums));
    Background background(condition_, {std::move(learning.model), std::move(reference), {}, {}});
    background.pairs = pair_moments(background);
    background.drifts = measure_drifts(background);
    return {to_bytes(static_cast<const BackgroundFit&>(background))};
  }

 private:
  std::uint32_t gene_tasks() const {
    return (condition_.genes.size() + regressed_genes - 1) / regressed_genes;
  }

  /// Their outputs wait together, and grow with the batches.
  std::uint32_t control_tasks() const {
    constexpr std::size_t fewest_cells = 800, most_tasks = 64, room = 64 << 20;
    const std::size_t bytes = 4 * sampled_terms_.columns() * condition_.genes.size() * sizeof(float);
    return std::clamp<std::size_t>(std::min(condition_.controls.size() / fewest_cells, room / bytes), 1,
                                   most_tasks);
  }

  numerics::Matrix counts_of(std::span<const std::uint32_t> genes) const {
    numerics::Matrix counts = numerics::large_matrix(sample_.size(), genes.size());
    gather_counts(condition_.screen.counts, sample_, genes, counts);
    return counts;
  }

  Model join_genes(Model model, std::span<const Bytes> outputs) const {
    Eigen::Index first = 0;
    for (const Bytes& output : outputs) {
      const auto part = from_bytes<Model>(output);
      const auto join = [&](auto Model::*values) {
        if (first == 0) (model.*values).resize((part.*values).rows(), std::ssize(condition_.genes));
        (model.*values).middleCols(first, part.genes()) = part.*values;
      };
      for (const auto values : {&Model::rate, &Model::marginal_dispersion, &Model::dispersion}) join(values);
      for (const auto values : {&Model::slopes, &Model::level_effects}) join(values);
      first += part.genes();
    }
    return model;
  }

  Condition condition_;
  const BackgroundOptions& options_;
  Terms terms_;
  Cells sample_;
  TermRows sampled_terms_;
};

}  // namespace

std::unique_ptr<engine::Unit> make_background_unit(const Condition& condition,
                                                   const BackgroundOptions& options) {
  return std::make_unique<BackgroundUnit>(condition, options);
}

}  // namespace guidesweep::screen
