#include "background/backgrounds.hpp"

#include <algorithm>

#include "background/background_unit.hpp"
#include "base/serialise.hpp"
#include "cost.hpp"
#include "engine/run_unit.hpp"
#include "engine/world.hpp"
#include "serialise_matrix.hpp"

namespace guidesweep::screen {
namespace {

/// The genes with most counts in a sample of all conditions, every target's own, and those of the listed
/// pairs.
Genes choose_genes(const Screen& screen, const ComparisonPlan& plan, std::size_t limit,
                   numerics::Random random) {
  // Enough of each condition to show the genes that it alone expresses.
  const std::size_t each = std::max<std::size_t>(modelled_cells / plan.everyone.size(), 200);
  Cells sample;
  for (const Cells& cells : plan.everyone)
    std::ranges::copy(sample_of(cells, each, random), std::back_inserter(sample));
  const std::vector<float> totals = gene_totals(screen.counts, sample);
  std::vector<bool> is_target(totals.size());
  for (const Genes& own : screen.design.own_genes) {
    for (const auto gene : own) is_target[gene] = true;
  }
  for (const data::ListedPair& pair : screen.design.pairs) {
    if (pair.index >= 0) is_target[pair.index] = true;
  }
  Genes chosen;
  for (const auto gene : most_counted(totals, 0)) {
    if (is_target[gene] || (totals[gene] > 0 && (limit == 0 || chosen.size() < limit)))
      chosen.push_back(gene);
  }
  return chosen;
}

}  // namespace

Backgrounds::Backgrounds(Executor& executor, const Screen& screen, const ComparisonPlan& plan,
                         const Options& options)
    : conditions_(plan.everyone.size()) {
  const numerics::Random random = numerics::Random(options.seed).branch("background");
  std::vector<engine::UnitPlan> costs;
  executor.world().together([&] {
    for (const Setting& setting : options.settings) {
      const BackgroundOptions& wanted = setting.preparation.background;
      if (std::ranges::count(options_, wanted) > 0) continue;
      options_.push_back(wanted);
      genes_.push_back(choose_genes(screen, plan, wanted.genes, random));
      for (std::size_t i = 0; i < conditions_; ++i)
        costs.push_back(
            plan_background(plan.everyone[i].size(), plan.controls[i].size(), genes_.back().size()));
    }
  });
  const auto source = [&](std::size_t unit) {
    const std::size_t i = unit % conditions_;
    return Condition{screen,
                     genes_[unit / conditions_],
                     plan.everyone[i],
                     plan.controls[i],
                     options.cycle == CycleUse::remove,
                     random.branch(screen.design.condition.levels[i])};
  };
  const auto can_fit = [&](std::size_t unit) {
    return !source(unit).controls.empty() && !source(unit).genes.empty();
  };
  const engine::UnitList units(costs, [&](std::size_t unit) {
    return can_fit(unit) ? make_background_unit(source(unit), options_[unit / conditions_])
                         : engine::make_job([] { return Bytes(); });
  });
  const auto fitted = executor.run({"background", "conditions"}, units);

  entries_ = std::vector<Entry>(units.units());
  executor.world().together([&] {
    for (std::size_t unit = 0; unit < units.units(); ++unit) {
      if (can_fit(unit))
        entries_[unit].background.emplace(source(unit), from_bytes<BackgroundFit>(fitted->read(unit)));
    }
  });
}

std::size_t Backgrounds::variant(const BackgroundOptions& options) const {
  return std::ranges::find(options_, options) - options_.begin();
}

const Background* Backgrounds::at(const BackgroundOptions& options, std::size_t condition) const {
  const auto& background = entries_.at(variant(options) * conditions_ + condition).background;
  return background ? &*background : nullptr;
}

std::shared_ptr<const Scores> Backgrounds::sampled_controls(const BackgroundOptions& options,
                                                            std::size_t condition) const {
  constexpr std::size_t room = 256 << 20;
  const std::size_t index = variant(options) * conditions_ + condition;
  const Background& background = *at(options, condition);
  const auto score = [&] { return std::make_shared<const Scores>(background.score_sampled_controls()); };
  if (index * Background::sampled_controls * background.columns() * 2 * sizeof(float) > room) return score();
  std::call_once(entries_[index].scored, [&] { entries_[index].controls = score(); });
  return entries_[index].controls;
}

}  // namespace guidesweep::screen
