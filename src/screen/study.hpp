#pragma once

#include "background/backgrounds.hpp"
#include "counts.hpp"
#include "engine/study.hpp"
#include "stored_results.hpp"

namespace guidesweep::screen {

/// Tests and trains every group of a screen against its controls. A unit is one group under some settings
/// that prepare it alike. It refers to its arguments.
class ScreenStudy : public engine::Study {
 public:
  ScreenStudy(const Screen& screen, const ComparisonPlan& comparisons, const Backgrounds& backgrounds,
              const Options& options);

  std::size_t units() const override { return families_.size() * comparisons_.groups.size(); }
  engine::UnitPlan plan(std::size_t unit) const override;
  std::unique_ptr<engine::Unit> load(std::size_t unit) const override;

  /// Fills in the comparisons and their verdicts. Collective.
  ReadResult collect(const engine::World& world, const std::shared_ptr<const engine::UnitResults>& finished,
                     Results& results) const;

 private:
  /// Settings with the same Preparation.
  struct Family {
    Preparation preparation;
    std::vector<std::uint32_t> settings;
  };

  void align_to_analysed_genes(const ReadResult& read, Results& results) const;

  const Family& family_of(std::size_t unit) const { return families_[unit / comparisons_.groups.size()]; }
  const Group& group_of(std::size_t unit) const {
    return comparisons_.groups[unit % comparisons_.groups.size()];
  }

  const Screen& screen_;
  const ComparisonPlan& comparisons_;
  const Backgrounds& backgrounds_;
  const Options& options_;
  std::vector<Family> families_;
};

}  // namespace guidesweep::screen
