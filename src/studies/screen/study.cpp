#include "guidesweep/studies/screen/study.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <memory>

#include "guidesweep/base/serialise.hpp"
#include "guidesweep/studies/screen/comparison_unit.hpp"
#include "guidesweep/studies/screen/cost.hpp"
#include "guidesweep/studies/screen/programmes.hpp"
#include "guidesweep/studies/screen/shared_descents.hpp"
#include "guidesweep/studies/screen/verdicts.hpp"

namespace guidesweep::studies::screen {
namespace {

std::size_t at_most(std::size_t count, std::size_t limit) {
  return limit == 0 ? count : std::min(count, limit);
}

/// The settings that are to run as one unit: with one Preparation, and side by side if they share descents.
std::vector<std::vector<std::uint32_t>> group_settings(const std::vector<Setting>& settings) {
  // A unit's results travel and are read as one record, so each setting in it adds to the cost of the others.
  constexpr std::size_t most_per_unit = 32;
  std::vector<std::pair<std::size_t, std::size_t>> first_alike;
  for (const Setting& setting : settings) {
    const auto prepared = std::ranges::find(settings, setting.preparation, &Setting::preparation);
    const auto descended = std::ranges::find_if(settings, [&](const Setting& other) {
      return share_first_descents(setting.training, other.training);
    });
    first_alike.emplace_back(prepared - settings.begin(), descended - settings.begin());
  }
  auto order = first_rows(settings.size());
  std::ranges::stable_sort(order, {}, [&](auto setting) { return first_alike[setting]; });

  std::vector<std::vector<std::uint32_t>> groups;
  for (const auto setting : order) {
    const bool joins = !groups.empty() && groups.back().size() < most_per_unit &&
                       first_alike[groups.back().front()].first == first_alike[setting].first;
    (joins ? groups.back() : groups.emplace_back()).push_back(setting);
  }
  return groups;
}

std::vector<ComparisonResult> read_unit(const sweep::UnitResults& results, std::size_t unit) {
  return from_bytes<std::vector<ComparisonResult>>(results.read(unit));
}

/// `work(i)` for every i below `count`, on every rank. Each rank does only its share. Collective.
template <class Work>
auto share_out(const sweep::World& world, std::size_t count, Work work) {
  using Results = std::vector<decltype(work(0))>;
  Results own, all(count);
  world.together([&] {
    for (std::size_t i = world.rank(); i < count; i += world.size()) own.push_back(work(i));
  });
  const std::vector<Bytes> shares = world.all_gather(to_bytes(own));
  for (std::size_t rank = 0; rank < shares.size(); ++rank) {
    auto share = from_bytes<Results>(shares[rank]);
    for (std::size_t i = 0; i < share.size(); ++i) all[rank + i * shares.size()] = std::move(share[i]);
  }
  return all;
}

}  // namespace

ScreenStudy::ScreenStudy(const sweep::World& world, Screen screen, Options options)
    : world_(world), screen_(screen), options_(std::move(options)) {
  world.together([&] { roster_ = make_roster(screen.design, options_); });
  for (auto& settings : group_settings(options_.settings)) {
    const Preparation& preparation = options_.settings[settings.front()].preparation;
    families_.push_back({preparation, std::move(settings), programmes_for(preparation)});
  }
}

std::vector<numerics::Matrix> ScreenStudy::programmes_for(const Preparation& preparation) const {
  const auto causes = [](const Preparation& p) {
    return std::tuple(p.components, p.genes, p.residual_size, p.residual_clip);
  };
  for (const Family& family : families_) {
    if (causes(family.preparation) == causes(preparation)) return family.programmes;
  }
  const auto learned = share_out(world_, roster_.everyone.size(), [&](std::size_t condition) {
    const auto random = numerics::Random(options_.seed).branch("programmes");
    const numerics::Matrix loadings = learn_programmes(
        screen_, roster_.everyone[condition], preparation, options_.cycle == CycleUse::remove,
        random.branch(screen_.design.condition.levels[condition]));
    return std::vector(loadings.data(), loadings.data() + loadings.size());
  });
  const Eigen::Index genes = std::ssize(screen_.genes);
  std::vector<numerics::Matrix> programmes;
  programmes.reserve(learned.size());
  for (const auto& values : learned) {
    programmes.emplace_back(
        Eigen::Map<const numerics::Matrix>(values.data(), genes, std::ssize(values) / genes));
  }
  return programmes;
}

sweep::UnitPlan ScreenStudy::plan(std::size_t unit) const {
  const Family& family = family_of(unit);
  const Group& group = group_of(unit);
  const std::size_t pool =
      roster_.controls[group.condition].size() - (group.calibration ? group.cells.size() : 0);
  const std::size_t targeted = at_most(group.cells.size(), family.preparation.max_cells);
  const std::size_t controls = std::min(pool, family.preparation.control_limit(targeted));
  if (std::min(targeted, controls) < family.preparation.min_cells) return {.seconds = 1e-4, .tasks = 0};

  sweep::UnitPlan plan = plan_preparation(family.preparation, targeted + controls, screen_.genes.size());
  for (const auto setting : family.settings) {
    add_training(plan, options_.settings[setting], targeted + controls, screen_.genes.size(),
                 group.calibration);
  }
  return plan;
}

Genes ScreenStudy::genes_named(const std::string& name) const {
  const auto is_named = [&](const std::string& gene) {
    return gene.size() == name.size() && boost::iequals(gene, name);
  };
  Genes genes;
  for (std::uint32_t gene = 0; gene < screen_.genes.size() && !name.empty(); ++gene) {
    if (is_named(screen_.genes[gene]) || is_named(screen_.gene_symbols[gene])) genes.push_back(gene);
  }
  return genes;
}

std::unique_ptr<sweep::Unit> ScreenStudy::load(std::size_t unit) const {
  const Family& family = family_of(unit);
  const Group& group = group_of(unit);
  const numerics::Random random = stream_of(group, screen_.design, options_.seed);
  ComparisonData data =
      prepare_comparison({screen_, family.preparation, family.programmes[group.condition],
                          genes_named(group.gene), options_.cycle, random},
                         draw_cohort(group, roster_, screen_.design.batch, family.preparation, random));
  return make_comparison_unit(screen_, options_, family.settings, group.calibration, std::move(data), random);
}

Findings ScreenStudy::findings(const sweep::UnitResults& results) const {
  struct Place {
    std::size_t unit = 0;
    std::size_t position = 0;
    bool calls_need_hit = false;
  };
  const auto summaries = share_out(world_, units(), [&](std::size_t unit) {
    std::vector<Summary> own;
    std::ranges::transform(read_unit(results, unit), std::back_inserter(own), &ComparisonResult::summary);
    return own;
  });

  // By setting, then by group.
  Findings findings;
  const std::size_t groups = roster_.groups.size(), count = options_.settings.size() * groups;
  findings.has_cycle = options_.cycle != CycleUse::off;
  findings.comparisons.resize(count);
  findings.summaries.resize(count);
  std::vector<Place> places(count);
  for (const Setting& setting : options_.settings) findings.settings.push_back(setting.varied);
  for (std::size_t unit = 0; unit < units(); ++unit) {
    const Group& group = group_of(unit);

    for (std::size_t position = 0; position < summaries[unit].size(); ++position) {
      const auto setting = family_of(unit).settings[position];
      const std::size_t i = setting * groups + unit % groups;
      findings.comparisons[i] = {group.name, screen_.design.condition.levels[group.condition], setting,
                                 group.calibration};
      findings.summaries[i] = summaries[unit][position];
      // The published protocol calls cells whatever the evidence.
      places[i] = {unit, position, options_.settings[setting].training.selection == Selection::soft};
    }
  }

  findings.verdicts = judge(findings.comparisons, findings.summaries, options_.fdr);
  std::vector<bool> withdrawn(count);
  for (std::size_t i = 0; i < count; ++i) {
    withdrawn[i] =
        places[i].calls_need_hit && findings.summaries[i].status == "ok" && !findings.verdicts[i].hit;
    if (withdrawn[i]) findings.summaries[i].perturbed_fraction = 0;
  }
  findings.read = [&results, places, withdrawn](std::size_t i) {
    ComparisonResult result = std::move(read_unit(results, places[i].unit)[places[i].position]);
    if (withdrawn[i]) withdraw_calls(result);
    return result;
  };
  return findings;
}

}  // namespace guidesweep::studies::screen
