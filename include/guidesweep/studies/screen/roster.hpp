#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "guidesweep/data/cell_design.hpp"
#include "guidesweep/numerics/random.hpp"
#include "guidesweep/studies/screen/settings.hpp"

namespace guidesweep::studies::screen {

/// Indices of the input's cells, by batch and then by index.
using Cells = std::vector<std::uint32_t>;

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

/// At most `limit` of `cells`, in their order. A limit of 0 is none.
Cells sample_of(const Cells& cells, std::size_t limit, numerics::Random random);

/// At most `limit` of `pool`, spread over the batches as `model` is, as far as the pool
/// allows. None is from a batch that `model` lacks.
Cells match_batches(const Cells& pool, const Cells& model, const data::Labels& batch, std::size_t limit,
                    numerics::Random random);

}  // namespace guidesweep::studies::screen
