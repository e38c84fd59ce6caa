#pragma once

#include <string>
#include <vector>

#include "guidesweep/numerics/matrix.hpp"
#include "guidesweep/studies/screen/counts.hpp"
#include "guidesweep/studies/screen/findings.hpp"
#include "guidesweep/studies/screen/roster.hpp"
#include "guidesweep/studies/screen/screen.hpp"
#include "guidesweep/sweep/study.hpp"
#include "guidesweep/sweep/world.hpp"

namespace guidesweep::studies::screen {

/// Every group of a screen against its controls. A unit is one group under some settings that prepare it
/// alike.
class ScreenStudy : public sweep::Study {
 public:
  /// Collective. Throws an InputError if the options ask for targets or guides that the screen lacks.
  ScreenStudy(const sweep::World& world, Screen screen, Options options);

  std::size_t units() const override { return families_.size() * roster_.groups.size(); }
  sweep::UnitPlan plan(std::size_t unit) const override;
  std::unique_ptr<sweep::Unit> load(std::size_t unit) const override;

  /// The screen-wide verdicts. Collective. The findings refer to this study and to `results`.
  Findings findings(const sweep::UnitResults& results) const;

 private:
  /// Settings with the same Preparation.
  struct Family {
    Preparation preparation;
    std::vector<std::uint32_t> settings;
    std::vector<numerics::Matrix> programmes;  ///< Per condition.
  };

  std::vector<numerics::Matrix> programmes_for(const Preparation& preparation) const;
  const Family& family_of(std::size_t unit) const { return families_[unit / roster_.groups.size()]; }
  const Group& group_of(std::size_t unit) const { return roster_.groups[unit % roster_.groups.size()]; }
  Genes genes_named(const std::string& name) const;

  const sweep::World& world_;
  Screen screen_;
  Options options_;
  Roster roster_;
  std::vector<Family> families_;
};

}  // namespace guidesweep::studies::screen
