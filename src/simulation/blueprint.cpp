#include "blueprint.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "guidesweep/base/error.hpp"
#include "ring/markers.hpp"

namespace guidesweep::simulation {
namespace {

constexpr float log_of_2 = std::numbers::ln2_v<float>;

// On a circle that starts at division: the peaks of the markers of each ring::Stage.
constexpr std::array stage_angles{2.6F, 3.2F, 3.8F, 4.6F, 5.1F, 5.6F};

/// `count` of the genes in `pool`, or all if there are fewer, each changed by about `size` either way.
Signature draw_signature(Random random, std::vector<std::uint32_t> pool, std::size_t count, float size) {
  Signature signature;
  for (std::size_t i = 0; i < std::min(count, pool.size()); ++i) {
    std::swap(pool[i], pool[i + random.below(pool.size() - i)]);
    signature.push_back(
        {pool[i], size * draw_between(random, 0.7, 1.3) * (random.below(2) == 0 ? 1.F : -1.F)});
  }
  return signature;
}

/// Returns the best expressed third of the genes, in random order. Only there can an effect be seen.
std::vector<std::uint32_t> draw_genes(const Options& options, Random random, Blueprint& plan) {
  double total = 0;
  for (std::uint32_t gene = 0; gene < options.genes; ++gene) {
    plan.genes.push_back(fmt::format("GENE{:05}", gene + 1));
    plan.log_rate.push_back(static_cast<float>(1.4 * random.normal()));
    total += std::exp(plan.log_rate.back());
  }
  for (float& rate : plan.log_rate) rate += static_cast<float>(std::log(options.depth / total));

  std::vector<std::uint32_t> expressed(options.genes);
  std::iota(expressed.begin(), expressed.end(), 0);
  const auto shifts = [&](const char* name, std::size_t count, std::size_t one_in, float size) {
    std::vector<Signature> signatures(count);
    for (std::size_t i = 0; i < count; ++i) {
      signatures[i] = draw_signature(random.branch(name).branch(i), expressed, options.genes / one_in, size);
    }
    return signatures;
  };
  plan.programmes = shifts("programme", 6, 15, 0.25F);
  plan.of_condition = shifts("condition", options.conditions, 20, 0.6F);
  plan.of_batch = shifts("batch", options.batches, 4, 0.15F);
  plan.of_type = shifts("type", options.types, 20, 1.0F);

  std::ranges::stable_sort(expressed, std::greater(), [&](auto gene) { return plan.log_rate[gene]; });
  expressed.resize((options.genes + 2) / 3);
  random.shuffle(expressed);
  return expressed;
}

/// Takes the periodic genes out of `expressed`. Two in three peak in S or G2/M, and take marker names.
void draw_cycle(const Options& options, Random random, std::vector<std::uint32_t>& expressed,
                Blueprint& plan) {
  plan.amplitude.resize(options.genes);
  plan.peak.resize(options.genes);
  auto markers = ring::tirosh_markers();
  random.shuffle(markers);
  const std::size_t periodic = std::min<std::size_t>(expressed.size() / 4, 120);
  for (std::size_t i = 0; i < periodic; ++i) {
    const std::uint32_t gene = expressed.back();
    expressed.pop_back();
    plan.amplitude[gene] = options.cycle * draw_between(random, 0.4, 1.0);
    if (i % 3 == 2 || markers.empty()) {
      plan.peak[gene] = draw_between(random, 0, full_turn);
    } else {
      plan.peak[gene] =
          draw_angle(random, stage_angles.at(static_cast<std::size_t>(markers.back().stage)), 0.3);
      plan.genes[gene] = markers.back().symbol;
      markers.pop_back();
    }
  }
}

Signature twist_of(Twist twist, const Signature& own, Signature other) {
  if (twist != Twist::switching && twist != Twist::stray) other.clear();
  const float undone = twist == Twist::fading ? 0.5F : twist == Twist::opposite ? 2 : 1;
  for (const auto [gene, size] : own) other.push_back({gene, -undone * size});
  return other;
}

/// Makes the last target the pair of the two before it.
void pair_up(const Options& options, Blueprint& plan) {
  const std::size_t pair = plan.targets.size() - 1;
  if (pair < 2 || options.guides_per_cell > 1 ||
      (plan.targets[pair - 2] + plan.targets[pair - 1]).find('+') != std::string::npos)
    throw InputError("--kinds: a pair must follow two single targets, in a screen with one guide per cell.");
  plan.targets[pair] = plan.targets[pair - 2] + '+' + plan.targets[pair - 1];
  for (const auto single : {pair - 2, pair - 1})
    std::ranges::copy(plan.of_target[single], std::back_inserter(plan.of_target[pair]));
}

/// A target with a signature also lowers a gene of its own name, while half of `expressed` is left.
void draw_targets(const Options& options, Random random, std::vector<std::uint32_t> expressed,
                  Blueprint& plan) {
  std::vector<std::uint32_t> own_genes(
      expressed.end() - std::min<std::size_t>(expressed.size() / 2, options.targets), expressed.end());
  expressed.resize(expressed.size() - own_genes.size());
  for (std::uint32_t target = 0; target < options.targets; ++target) {
    const Kind& kind = kind_of_target(options, target);
    const auto name = fmt::format("{}_{:02}", kind.name, target / options.kinds.size() + 1);
    const float size = options.effect * kind.log2fc * log_of_2;
    const Random stream =
        kind.twist == Twist::complex
            ? random.branch("complex").branch(target / options.kinds.size() / options.complex_size)
            : random.branch(target);
    Signature signature = draw_signature(stream, expressed, kind.genes, size);
    plan.of_twist.push_back(
        twist_of(kind.twist, signature, draw_signature(stream.branch("other"), expressed, kind.genes, size)));
    if (kind.genes > 0 && kind.twist != Twist::pair && target < own_genes.size()) {
      plan.genes[own_genes[target]] = name;
      signature.push_back({own_genes[target], -1.5F * size});
    }
    plan.targets.push_back(name);
    plan.of_target.push_back(std::move(signature));
    if (kind.twist == Twist::pair) pair_up(options, plan);
  }
  plan.targets.emplace_back("non-targeting");
  plan.of_target.emplace_back();
}

}  // namespace

float draw_between(Random& random, double low, double high) {
  return static_cast<float>(low + (high - low) * random.uniform());
}

float draw_angle(Random& random, float centre, double spread) {
  return std::fmod(static_cast<float>(centre + spread * random.normal()) + 4 * full_turn, full_turn);
}

const Kind& kind_of_target(const Options& options, std::size_t target) {
  const auto& name = options.kinds.at(target % options.kinds.size());
  const auto kind = std::ranges::find(known_kinds(), name, &Kind::name);
  if (kind == known_kinds().end()) throw InputError("there is no kind of target called '{}'.", name);
  return *kind;
}

const std::vector<Kind>& known_kinds() {
  static const std::vector<Kind> kinds{{"null", 0, 0, 0},
                                       {"strong", 25, 1.2F, 0.75F},
                                       {"weak", 10, 0.55F, 0.7F},
                                       {"rare", 15, 1.8F, 0.15F},
                                       {"diffuse", 150, 0.3F, 0.7F},
                                       {"arrest", 0, 0, 0.6F, true},
                                       {"complex", 25, 1.2F, 0.75F, false, Twist::complex},
                                       {"fading", 25, 1.2F, 0.75F, false, Twist::fading},
                                       {"switching", 25, 1.2F, 0.75F, false, Twist::switching},
                                       {"stray", 25, 1.2F, 0.75F, false, Twist::stray},
                                       {"enriching", 0, 0, 0.6F, false, Twist::enriching},
                                       {"opposite", 25, 0.6F, 0.75F, false, Twist::opposite},
                                       {"additive", 0, 0, 0.75F, false, Twist::pair},
                                       {"synergy", 10, 1.2F, 0.75F, false, Twist::pair}};
  return kinds;
}

Blueprint draw_blueprint(const Options& options) {
  const Random random(options.seed);
  Blueprint plan;
  auto expressed = draw_genes(options, random.branch("genes"), plan);
  draw_cycle(options, random.branch("cycle"), expressed, plan);
  draw_targets(options, random.branch("targets"), std::move(expressed), plan);
  draw_cells(options, random.branch("cells"), plan);
  return plan;
}

}  // namespace guidesweep::simulation
