#include <fmt/ranges.h>

#include <algorithm>
#include <boost/random/discrete_distribution.hpp>
#include <cmath>
#include <utility>

#include "blueprint.hpp"

namespace guidesweep::simulation {
namespace {

constexpr float g1_angle = 1.2F;  // The middle of G1, on a circle that starts at division.

std::vector<std::string> numbered(const char* name, std::size_t count) {
  std::vector<std::string> names(count);
  for (std::size_t i = 0; i < count; ++i) names[i] = fmt::format("{}_{}", name, i + 1);
  return names;
}

/// One guide that entered a cell.
struct Infection {
  std::int32_t target, guide, condition;
  bool responds, arrested;
  Twist twist;  ///< None unless it responds.
  bool is_first_guide;
};

std::vector<Infection> draw_infections(const Options& options, Random& random, Blueprint& plan) {
  std::vector<Infection> cells;
  for (std::uint32_t target = 0; target <= options.targets; ++target) {
    const bool is_control = target == options.targets;
    const Kind kind = is_control ? Kind() : kind_of_target(options, target);
    const std::uint64_t count = is_control ? options.controls : options.cells;
    const std::uint64_t guides = std::clamp<std::uint64_t>(count * options.guides / options.cells, 1,
                                                           std::max<std::uint64_t>(count, 1));
    for (std::uint64_t guide = 0; guide < guides; ++guide) {
      // Guides differ in efficacy, from 30% above their target's mean to 30% below.
      const double efficacy =
          guides == 1 ? 1 : 1.3 - 0.6 * static_cast<double>(guide) / static_cast<double>(guides - 1);
      for (std::uint32_t condition = 0; condition < options.conditions; ++condition) {
        for (std::uint64_t cell = guide; cell < count; cell += guides) {
          const bool responds = random.uniform() < kind.responders * efficacy;
          cells.push_back({static_cast<std::int32_t>(target),
                           static_cast<std::int32_t>(plan.guide.levels.size()),
                           static_cast<std::int32_t>(condition), responds, responds && kind.arrests,
                           responds ? kind.twist : Twist::none, guide == 0});
        }
      }
      plan.guide.levels.push_back(fmt::format("{}-sg{}", plan.targets[target], guide + 1));
    }
  }
  random.shuffle(cells);
  return cells;
}

/// Deals the guides to fewer cells, in proportion to their depths.
std::vector<std::vector<Infection>> crowd(const std::vector<Infection>& infections, const Options& options,
                                          Random random, Blueprint& plan) {
  const auto per_condition = static_cast<std::size_t>(
      std::ceil(static_cast<double>(infections.size()) / options.conditions / options.guides_per_cell));
  std::vector<double> depths(per_condition);
  for (double& depth : depths) depth = std::exp(depth_spread * random.normal());
  const boost::random::discrete_distribution<std::size_t> choose(depths);
  std::vector<std::vector<Infection>> cells(per_condition * options.conditions);
  for (std::size_t cell = 0; cell < cells.size(); ++cell)
    plan.log_depth.push_back(static_cast<float>(std::log(depths[cell / options.conditions])));
  for (const Infection& infection : infections) {
    auto& cell = cells[choose(random) * options.conditions + infection.condition];
    const bool is_control = std::cmp_equal(infection.target, options.targets);
    if (is_control || std::ranges::count(cell, infection.target, &Infection::target) == 0)
      cell.push_back(infection);
  }
  return cells;
}

bool is_twisted(const Infection& infection, std::int32_t type) {
  switch (infection.twist) {
    case Twist::fading:
    case Twist::switching:
      return infection.condition > 0;
    case Twist::stray:
      return infection.is_first_guide;
    case Twist::opposite:
      return type > 0;
    default:
      return false;
  }
}

}  // namespace

void draw_cells(const Options& options, Random random, Blueprint& plan) {
  const std::vector<Infection> infections = draw_infections(options, random, plan);
  const std::vector<std::string> guides = plan.guide.levels;
  std::vector<std::vector<Infection>> cells;
  const bool is_crowded = options.guides_per_cell > 1;
  if (is_crowded) {
    cells = crowd(infections, options, random.branch("crowd"), plan);
    plan.guide.levels.clear();
  } else {
    for (const Infection& infection : infections) cells.push_back({infection});
    plan.target.levels = plan.targets;
  }

  plan.condition.levels = numbered("condition", options.conditions);
  plan.batch.levels = numbered("batch", options.batches);
  plan.type.levels = numbered("type", options.types);
  Random types = Random(options.seed).branch("types");
  for (std::int32_t index = 0; index < std::ssize(cells); ++index) {
    const std::vector<Infection>& cell = cells[index];
    std::vector<std::string_view> target_names, guide_names;
    auto& responds_to = plan.responds_to.emplace_back();
    auto& twisted_by = plan.twisted_by.emplace_back();
    const bool is_enriched = std::ranges::count(cell, Twist::enriching, &Infection::twist) > 0;
    plan.type.codes.push_back(is_enriched ? 0 : static_cast<std::int32_t>(types.below(options.types)));
    for (const Infection& infection : cell) {
      target_names.emplace_back(plan.targets[infection.target]);
      guide_names.emplace_back(guides[infection.guide]);
      if (infection.responds) responds_to.push_back(infection.target);
      if (is_twisted(infection, plan.type.codes.back())) twisted_by.push_back(infection.target);
    }
    if (is_crowded) {
      plan.target.levels.push_back(fmt::format("{}", fmt::join(target_names, "|")));
      plan.guide.levels.push_back(fmt::format("{}", fmt::join(guide_names, "|")));
    }
    plan.target.codes.push_back(is_crowded ? index : cell.front().target);
    plan.guide.codes.push_back(is_crowded ? index : cell.front().guide);
    plan.condition.codes.push_back(is_crowded ? index % static_cast<std::int32_t>(options.conditions)
                                              : cell.front().condition);
    plan.batch.codes.push_back(static_cast<std::int32_t>(random.below(options.batches)));
    plan.phase.push_back(std::ranges::any_of(cell, &Infection::arrested)
                             ? draw_angle(random, g1_angle, 0.45)
                             : draw_between(random, 0, full_turn));
  }
  if (!is_crowded) return;
  plan.target = data::tidy(std::move(plan.target));
  plan.guide = data::tidy(std::move(plan.guide));
}

}  // namespace guidesweep::simulation
