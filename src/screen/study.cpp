#include "study.hpp"

#include <algorithm>
#include <memory>

#include "base/serialise.hpp"
#include "compare/verdicts.hpp"
#include "comparison_unit.hpp"
#include "cost.hpp"
#include "engine/share_out.hpp"
#include "numerics/statistics.hpp"
#include "stored_results.hpp"
#include "train/shared_descents.hpp"

namespace guidesweep::screen {
namespace {

std::size_t at_most(std::size_t count, std::size_t limit) {
  return limit == 0 ? count : std::min(count, limit);
}

/// The settings that are to run as one unit: with one Preparation, and side by side if they share descents.
std::vector<std::vector<std::uint32_t>> group_settings(const std::vector<Setting>& settings) {
  // A unit's state holds the settings that it has finished, and travels with every wave.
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

/// What every rank knows of a finished unit.
struct Outline {
  std::vector<Summary> summaries;      ///< Per setting.
  std::vector<double> guide_p_values;  ///< The settings share them.
  std::vector<engine::Slice> parts;

  void serialize(auto& archive) { archive(summaries, guide_p_values, parts); }
};

Outline outline_of(const Bytes& stored, bool with_guides) {
  Outline outline{{}, {}, find_parts(stored)};
  for (const auto& part : std::span(outline.parts).first(outline.parts.size() - 1)) {
    const auto result = from_bytes<ComparisonResult>(stored.substr(part.offset, part.size));
    if (with_guides && outline.summaries.empty())
      std::ranges::transform(result.guides, std::back_inserter(outline.guide_p_values), &GuideRow::p_value);
    outline.summaries.push_back(result.summary);
  }
  return outline;
}

/// Puts each value in its column, with NaN between them.
template <class T>
void spread(std::vector<T>& values, const Genes& columns, std::size_t width) {
  std::vector<T> all(values.empty() ? 0 : width, not_available);
  for (std::size_t i = 0; i < values.size(); ++i) all[columns[i]] = values[i];
  values = std::move(all);
}

}  // namespace

ScreenStudy::ScreenStudy(const Screen& screen, const ComparisonPlan& comparisons,
                         const Backgrounds& backgrounds, const Options& options)
    : screen_(screen), comparisons_(comparisons), backgrounds_(backgrounds), options_(options) {
  for (auto& settings : group_settings(options.settings)) {
    families_.push_back({options.settings[settings.front()].preparation, std::move(settings)});
  }
}

engine::UnitPlan ScreenStudy::plan(std::size_t unit) const {
  const Family& family = family_of(unit);
  const Group& group = group_of(unit);
  const std::size_t pool =
      comparisons_.controls[group.condition].size() -
      (group.calibration || screen_.design.compares_with_others ? group.cells.size() : 0);
  const std::size_t targeted = at_most(group.cells.size(), family.preparation.max_cells);
  const std::size_t controls = std::min(pool, family.preparation.control_limit(targeted));
  if (std::min(targeted, controls) < family.preparation.min_cells) return {.seconds = 1e-4, .tasks = 0};

  const std::size_t genes = backgrounds_.genes(family.preparation.background).size();
  engine::UnitPlan plan = plan_test(family.preparation, targeted, controls, genes);
  for (const auto setting : family.settings) {
    if (options_.train) add_training(plan, options_.settings[setting], targeted, controls, genes);
  }
  return plan;
}

std::unique_ptr<engine::Unit> ScreenStudy::load(std::size_t unit) const {
  return make_comparison_unit(screen_, backgrounds_, group_of(unit), options_, family_of(unit).settings);
}

ReadResult ScreenStudy::collect(const engine::World& world,
                                const std::shared_ptr<const engine::UnitResults>& finished,
                                Results& results) const {
  struct Place {
    std::size_t unit = 0;
    engine::Slice rows;
    std::optional<engine::Slice> effects;
    std::size_t family = 0;
    std::size_t first_guide = 0, guides = 0;  ///< Among the family's.
  };
  const auto outlines = engine::share_out(world, units(), [&](std::size_t unit) {
    return outline_of(finished->read(unit), !group_of(unit).calibration);
  });

  // By setting, then by group.
  const std::size_t groups = comparisons_.groups.size(), count = options_.settings.size() * groups;
  const std::size_t conditions = comparisons_.controls.size();
  results.comparisons.resize(count);
  results.summaries.resize(count);
  std::vector<Place> places(count);
  std::vector<std::vector<double>> guides(families_.size());
  for (std::size_t unit = 0; unit < units(); ++unit) {
    const Group& group = group_of(unit);
    const auto& [summaries, of_guides, parts] = outlines[unit];
    std::vector<double>& family_guides = guides[unit / groups];
    for (std::size_t position = 0; position < summaries.size(); ++position) {
      const auto setting = family_of(unit).settings[position];
      const std::size_t i = setting * groups + unit % groups;
      results.comparisons[i] = {
          group.name,
          screen_.design.condition.levels[group.condition],
          setting,
          group.calibration,
          static_cast<std::uint32_t>(family_of(unit).settings.front() * groups + unit % groups),
          static_cast<std::uint32_t>(unit / groups * conditions + group.condition)};
      results.summaries[i] = summaries[position];
      places[i] = {
          unit,          parts[position],      position == 0 ? std::optional(parts.back()) : std::nullopt,
          unit / groups, family_guides.size(), of_guides.size()};
    }
    family_guides.insert(family_guides.end(), of_guides.begin(), of_guides.end());
  }
  results.verdicts = judge(results.comparisons, results.summaries);
  for (auto& p_values : guides) p_values = numerics::q_values(p_values);

  ReadResult read = [finished, places, guides](std::size_t i) {
    const Place& place = places[i];
    auto result = from_bytes<ComparisonResult>(finished->read(place.unit, place.rows));
    for (std::size_t guide = 0; guide < place.guides; ++guide)
      result.guides[guide].q_value = guides[place.family][place.first_guide + guide];
    if (place.effects) result.effects = unpack_effects(finished->read(place.unit, *place.effects));
    return result;
  };
  align_to_analysed_genes(read, results);
  return read;
}

/// One list of genes serves all settings, though some may analyse fewer.
void ScreenStudy::align_to_analysed_genes(const ReadResult& read, Results& results) const {
  for (const Family& family : families_)
    std::ranges::copy(backgrounds_.genes(family.preparation.background), std::back_inserter(results.genes));
  std::ranges::sort(results.genes);
  results.genes.erase(std::unique(results.genes.begin(), results.genes.end()), results.genes.end());

  std::vector<Genes> columns;
  std::vector<std::size_t> family_of_setting(options_.settings.size());
  for (const Family& family : families_) {
    for (const auto setting : family.settings) family_of_setting[setting] = columns.size();
    for (auto& gene : columns.emplace_back(backgrounds_.genes(family.preparation.background)))
      gene = std::ranges::lower_bound(results.genes, gene) - results.genes.begin();
    for (std::size_t condition = 0; condition < comparisons_.controls.size(); ++condition) {
      std::vector<float>& sensitivity = results.sensitivities.emplace_back(columns.back().size());
      if (const Background* background = backgrounds_.at(family.preparation.background, condition))
        std::ranges::copy(background->sensitivity, sensitivity.begin());
      spread(sensitivity, columns.back(), results.genes.size());
    }
  }
  results.read = [=, genes = results.genes.size(), groups = comparisons_.groups.size()](std::size_t i) {
    ComparisonResult result = read(i);
    auto spread_each = [&](auto&... values) {
      (spread(values, columns[family_of_setting[i / groups]], genes), ...);
    };
    result.effects.serialize(spread_each);
    return result;
  };
}

}  // namespace guidesweep::screen
