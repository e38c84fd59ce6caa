#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "guidesweep/data/cell_design.hpp"
#include "guidesweep/numerics/random.hpp"
#include "guidesweep/studies/screen/sampling.hpp"
#include "guidesweep/studies/screen/settings.hpp"

namespace guidesweep::studies::screen {

/// The cells of one target or guide in one condition.
struct Group {
  std::string name;
  std::string gene;  ///< The name of what it targets.
  std::uint32_t condition = 0;
  bool calibration = false;  ///< Made of control cells.
  Cells cells;
};

/// Who is compared with whom.
struct Roster {
  std::vector<Group> groups;    ///< By name and condition; then the calibration groups.
  std::vector<Cells> controls;  ///< Per condition.
  std::vector<Cells> everyone;  ///< Per condition, whichever targets were asked for.
};

/// Throws an InputError if an asked-for target is not among the `known` names.
void check_targets(std::span<const std::string> known, const Options& options);

/// Throws an InputError if the options ask for targets or guides that the screen lacks.
Roster make_roster(const data::CellDesign& design, const Options& options);

/// The root of every random choice made for a group.
numerics::Random stream_of(const Group& group, const data::CellDesign& design, std::uint64_t seed);

}  // namespace guidesweep::studies::screen
