#include "compare/compare.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>

#include "base/closest.hpp"
#include "compare/clusters.hpp"
#include "compare/composition.hpp"
#include "compare/departures.hpp"
#include "compare/gene_sets.hpp"
#include "compare/similarity.hpp"
#include "compare/subgroups.hpp"
#include "data/text.hpp"
#include "engine/run_unit.hpp"
#include "engine/share_out.hpp"
#include "guidesweep/base/error.hpp"
#include "numerics/statistics.hpp"

namespace guidesweep::screen {
namespace {

/// Up to here, all pairs of a condition's comparisons are listed.
constexpr std::size_t small_screen = 200;
constexpr std::size_t nearest_listed = 20;

/// A job's comparisons. They share the work on their condition's controls, and their z-scores fit a cache.
struct Block {
  std::size_t panel = 0;
  Rows members;
};

/// What a comparison shows of itself.
struct Portrait {
  Profile profile;
  std::vector<SetShift> sets;
  std::vector<Subgroup> guides, donors, types;
  std::vector<Abundance> composition;

  void serialize(auto& archive) { archive(profile, sets, guides, donors, types, composition); }
};

class Stage {
 public:
  Stage(Executor& executor, const Findings& findings, std::span<const resolve::GeneSet> sets)
      : executor_(executor), findings_(findings), results_(findings.results), sets_(sets) {
    constexpr std::size_t block_size = 32;
    std::map<std::pair<std::uint32_t, std::uint32_t>, Rows> panels;
    for (const auto i : first_rows(results_.comparisons.size())) {
      if (findings.has_effects(i))
        panels[{results_.comparisons[i].setting, findings.group(i).condition}].push_back(i);
    }
    for (const auto& [key, members] : panels) {
      for (std::size_t i = 0; i < members.size(); ++i) {
        if (i % block_size == 0) blocks_.push_back({panels_.size(), {}});
        blocks_.back().members.push_back(members[i]);
      }
      panels_.push_back(members);
    }
  }

  Relations run() && {
    const auto reference = reference_condition(results_.design.condition.levels, results_.options);
    out_.differences = test_departures("differences", plan_differences(findings_, reference));
    out_.interactions = test_departures("interactions", plan_interactions(findings_));
    portray();
    correlate(find_nearest());
    cluster();
    for (const auto& set : sets_) out_.set_names.push_back(set.name);
    return std::move(out_);
  }

 private:
  /// Runs `work(job)` on some rank for each list of `comparisons`, and gives every rank all the outputs.
  template <class Work>
  auto run_jobs(const char* name, const std::vector<Rows>& comparisons, Work work) const {
    using Output = decltype(work(0));
    if (comparisons.empty()) return std::vector<Output>();
    std::vector<engine::UnitPlan> plans;
    plans.reserve(comparisons.size());
    for (const Rows& own : comparisons) plans.push_back(plan_of(own));
    const engine::JobList jobs(plans, [&](std::size_t job) { return to_bytes(work(job)); });
    const auto done = executor_.run({name, "jobs"}, jobs);
    return engine::share_out(executor_.world(), plans.size(),
                             [&](std::size_t job) { return from_bytes<Output>(done->read(job)); });
  }

  engine::UnitPlan plan_of(const Rows& comparisons) const {
    constexpr double seconds_per_value = 1e-8;
    constexpr std::size_t matrices = 6;  // The scores and informations of a pair and its singles.
    std::size_t cells = 0, most = Background::sampled_controls;
    for (const auto i : comparisons) {
      cells += results_.summaries[i].cells;
      most = std::max<std::size_t>(most, results_.summaries[i].cells);
    }
    const std::size_t genes = results_.genes.size();
    return {.seconds = seconds_per_value * static_cast<double>(cells * genes),
            .memory = matrices * most * genes * sizeof(float)};
  }

  template <class Work>
  auto run_blocks(const char* name, Work work) const {
    std::vector<Rows> members;
    std::ranges::transform(blocks_, std::back_inserter(members), &Block::members);
    return run_jobs(name, members, [&](std::size_t job) { return work(blocks_[job]); });
  }

  std::uint32_t setting_of(std::uint32_t comparison) const {
    return results_.comparisons[comparison].setting;
  }

  /// Controls the false discovery rate within each setting.
  template <class Row>
  void adjust(std::vector<Row>& rows, double Row::*p_value = &Row::p_value,
              double Row::*q_value = &Row::q_value) const {
    std::map<std::uint32_t, std::vector<double>> values;
    for (const Row& row : rows) values[setting_of(row.comparison)].push_back(row.*p_value);
    for (auto& entry : values) entry.second = numerics::q_values(entry.second);
    std::map<std::uint32_t, std::size_t> next;
    for (Row& row : rows)
      row.*q_value = values[setting_of(row.comparison)][next[setting_of(row.comparison)]++];
  }

  std::vector<Departure> test_departures(const char* name, const std::vector<Departure>& planned) const {
    std::vector<Rows> involved;
    for (const Departure& one : planned) involved.emplace_back(one.sources).push_back(one.comparison);
    auto tested =
        run_jobs(name, involved, [&](std::size_t job) { return test_departure(findings_, planned[job]); });
    adjust(tested);
    adjust(tested, &Departure::shape_p_value, &Departure::shape_q_value);
    return tested;
  }

  /// The latest is kept, since a condition's jobs follow each other.
  std::shared_ptr<const numerics::Matrix> noise_of(std::uint32_t comparison) const {
    const Background& background = findings_.background(comparison);
    const std::scoped_lock lock(noise_mutex_);
    if (noise_source_ != &background) {
      const auto controls = findings_.backgrounds.sampled_controls(
          findings_.preparation(comparison).background, findings_.group(comparison).condition);
      noise_ = std::make_shared<numerics::Matrix>(gene_noise(background, *controls));
      noise_source_ = &background;
    }
    return noise_;
  }

  /// Knocking down its own gene makes no target like another.
  PerGene z_of(std::uint32_t comparison) const {
    return z_scores(findings_.effects(comparison), findings_.own_genes(comparison));
  }

  Portrait portrait_of(std::uint32_t comparison, const numerics::Matrix& noise,
                       const GeneSetTest& sets) const {
    const Background& background = findings_.background(comparison);
    const Cells& cells = findings_.group(comparison).cells;
    ComparisonResult result = findings_.result(comparison);
    GeneEffects& effects = result.effects;
    const PerGene z = z_scores(effects, findings_.own_genes(comparison));
    std::ranges::transform(effects.control_se, effects.log2fc_se, effects.control_se.begin(), std::divides());
    effects.control_se.resize(background.leading - background.components());
    const ControlShare controls(background, background.terms.of(cells),
                                Eigen::ArrayXf::Ones(std::ssize(cells)));

    Portrait out;
    out.profile = Profile(z, numerics::median(effects.control_se), controls, noise);
    out.sets = sets.test(z, results_.summaries[comparison].p_value);
    const data::CellDesign& design = results_.design;
    if (findings_.could_be_hit(comparison)) out.guides = list_agreement(result.guides);
    const bool by_donor = findings_.could_be_hit(comparison) && !design.donor.levels.empty();
    if (!by_donor && design.type.levels.size() < 2) return out;
    const auto data = findings_.load(comparison);
    out.types = compare_types(*data, results_.options);
    if (by_donor) out.donors = compare_donors(*data);
    return out;
  }

  void portray() {
    const Composition composition(results_.design, findings_.plan);
    auto portraits = run_blocks("profiling", [&](const Block& block) {
      const auto noise = noise_of(block.members.front());
      const GeneSetTest sets(sets_, findings_.background(block.members.front()).condition.genes, *noise);
      std::vector<Portrait> own;
      for (const auto i : block.members)
        own.emplace_back(portrait_of(i, *noise, sets)).composition = composition.test(findings_.group(i));
      return own;
    });
    profiles_.resize(results_.comparisons.size());
    out_.sets.resize(results_.comparisons.size());
    for (std::size_t block = 0; block < blocks_.size(); ++block) {
      for (std::size_t place = 0; place < portraits[block].size(); ++place) {
        Portrait& portrait = portraits[block][place];
        const auto comparison = blocks_[block].members[place];
        const auto append = [&](auto& rows, auto& all) {
          for (auto& row : rows) all.emplace_back(std::move(row)).comparison = comparison;
        };
        profiles_[comparison] = std::move(portrait.profile);
        out_.sets[comparison] = std::move(portrait.sets);
        append(portrait.guides, out_.guides);
        append(portrait.donors, out_.donors);
        append(portrait.types, out_.types);
        append(portrait.composition, out_.composition);
      }
    }
    for (auto* subgroups : {&out_.guides, &out_.donors, &out_.types}) adjust(*subgroups);
    adjust(out_.composition);
  }

  std::vector<Rows> nearest_in(const Block& block) const {
    const Rows& panel = panels_[block.panel];
    if (panel.size() <= small_screen) return {block.members.size(), panel};
    std::vector<PerGene> z;
    for (const auto member : block.members) z.push_back(z_of(member));
    std::vector<std::vector<float>> sizes(z.size());
    for (const auto other : panel) {
      for (std::size_t i = 0; i < z.size(); ++i)
        sizes[i].push_back(std::abs(project(profiles_[other], profiles_[block.members[i]], z[i], false).z));
    }
    std::vector<Rows> nearest;
    for (const auto& own : sizes) {
      Rows& best = nearest.emplace_back(numerics::descending_order(own));
      best.resize(nearest_listed + 1);  // One is itself.
      for (auto& place : best) place = panel[place];
    }
    return nearest;
  }

  /// Per comparison, those that it is listed with, ascending.
  std::vector<Rows> find_nearest() const {
    const auto nearest = run_blocks("matching", [&](const Block& block) { return nearest_in(block); });
    std::vector<Rows> partners(results_.comparisons.size());
    for (std::size_t block = 0; block < blocks_.size(); ++block) {
      for (std::size_t place = 0; place < nearest[block].size(); ++place) {
        const auto member = blocks_[block].members[place];
        for (const auto other : nearest[block][place]) {
          if (other == member) continue;
          partners[member].push_back(other);
          partners[other].push_back(member);
        }
      }
    }
    for (Rows& own : partners) {
      std::ranges::sort(own);
      own.erase(std::unique(own.begin(), own.end()), own.end());
    }
    return partners;
  }

  void correlate(const std::vector<Rows>& partners) {
    auto by_block = run_blocks("correlating", [&](const Block& block) {
      std::vector<std::vector<Projection>> all;
      for (const auto member : block.members) {
        const PerGene z = z_of(member);
        auto& own = all.emplace_back();
        for (const auto other : partners[member])
          own.push_back(project(profiles_[other], profiles_[member], z, true));
      }
      return all;
    });
    std::vector<std::vector<Projection>> projections(partners.size());
    for (std::size_t block = 0; block < blocks_.size(); ++block) {
      for (std::size_t place = 0; place < by_block[block].size(); ++place)
        projections[blocks_[block].members[place]] = std::move(by_block[block][place]);
    }

    std::map<std::uint32_t, double> pairs, listed;  // Per setting.
    for (const Rows& panel : panels_) {
      for (const auto member : panel) {
        pairs[setting_of(member)] += static_cast<double>(panel.size() - 1) / 2;
        for (std::size_t i = 0; i < partners[member].size(); ++i) {
          const auto other = partners[member][i];
          if (other < member) continue;
          const auto back = std::ranges::lower_bound(partners[other], member) - partners[other].begin();
          Similarity& pair =
              out_.similarities.emplace_back(similarity_of(projections[member][i], projections[other][back]));
          pair.comparison = member;
          pair.other = other;
          ++listed[setting_of(member)];
        }
      }
    }
    adjust(out_.similarities);
    // The pairs that are not listed were looked at too.
    for (Similarity& pair : out_.similarities) {
      const auto setting = setting_of(pair.comparison);
      pair.q_value = std::min(1.0, pair.q_value * pairs[setting] / listed[setting]);
    }
  }

  void cluster() {
    std::vector<Rows> clusters;
    auto next = out_.similarities.begin();
    for (Rows panel : panels_) {
      std::vector<Similarity> links;
      for (; next != out_.similarities.end() && std::ranges::binary_search(panel, next->comparison); ++next) {
        if (findings_.could_be_hit(next->comparison) && findings_.could_be_hit(next->other))
          links.push_back(*next);
      }
      std::erase_if(panel, [&](auto member) { return !findings_.could_be_hit(member); });
      std::ranges::copy(lay_out_map(panel, links), std::back_inserter(out_.map));
      std::ranges::move(find_clusters(links), std::back_inserter(clusters));
    }
    out_.clusters = run_jobs("pooling", clusters, [&](std::size_t job) {
      const Rows& members = clusters[job];
      const Background& background = findings_.background(members.front());
      const Changes pooled = pool_effects(findings_, members);
      Cluster cluster{members, list_changes(pooled, 0, background, results_.options), {}};
      if (sets_.empty()) return cluster;
      const GeneSetTest sets(sets_, background.condition.genes, *noise_of(members.front()));
      cluster.sets = sets.test(pooled.z.isFinite().select(pooled.z, 0), 0);
      return cluster;
    });
  }

  Executor& executor_;
  const Findings& findings_;
  const Results& results_;
  std::span<const resolve::GeneSet> sets_;
  std::vector<Rows> panels_;  ///< The comparisons of each setting and condition, ascending.
  std::vector<Block> blocks_;
  std::vector<Profile> profiles_;  ///< Per comparison.
  Relations out_;
  mutable std::mutex noise_mutex_;
  mutable const Background* noise_source_ = nullptr;
  mutable std::shared_ptr<const numerics::Matrix> noise_;
};

}  // namespace

std::uint32_t reference_condition(std::span<const std::string> conditions, const Options& options) {
  const std::string& name = options.reference_condition;
  if (name.empty()) return 0;
  const auto found = std::ranges::find(conditions, name);
  if (found != conditions.end()) return found - conditions.begin();
  throw InputError("--reference-condition: '{}' is not a condition of this screen.{} It has {}.", name,
                   did_you_mean(name, conditions), data::quote_some(conditions));
}

Relations compare(Executor& executor, const Findings& findings, std::span<const resolve::GeneSet> sets) {
  return Stage(executor, findings, sets).run();
}

}  // namespace guidesweep::screen
