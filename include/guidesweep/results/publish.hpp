#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "guidesweep/base/record.hpp"
#include "guidesweep/data/cell_design.hpp"
#include "guidesweep/io/dataset.hpp"
#include "guidesweep/studies/cycle/findings.hpp"
#include "guidesweep/studies/screen/findings.hpp"
#include "guidesweep/sweep/world.hpp"

namespace guidesweep::results {

/// How the results came about. The program's version and the input's name are added to it.
struct RunDescription {
  std::string command;  ///< The command line.
  Record options;       ///< Every option with the value in force, by its name without the dashes.
  std::uint64_t fingerprint = 0;
  std::vector<std::string> notes;  ///< Choices made on the user's behalf.
};

/// Writes results.h5 into `folder`, then its views. Collective; the arguments are the same on every rank.
/// Each file appears whole or not at all. An error on any rank is thrown on all.
void publish(const sweep::World& world, const std::filesystem::path& folder, const RunDescription& run,
             const io::Dataset& dataset, const data::CellDesign& design,
             const studies::screen::Findings& findings);
void publish(const sweep::World& world, const std::filesystem::path& folder, const RunDescription& run,
             const io::Dataset& dataset, const data::CellDesign& design,
             const studies::cycle::Findings& findings);

/// The model that a cycle run kept. `path` is its results.h5, or the folder with it.
Bytes read_cycle_model(const std::filesystem::path& path);

/// Writes the tables, the report and any export again from the folder's results.h5. Collective.
void write_views(const sweep::World& world, const std::filesystem::path& folder);

/// What a user should read when the run ends, from the folder's results.h5.
std::vector<std::string> closing_lines(const std::filesystem::path& folder);

/// The name of every file that a run of any study may publish.
std::vector<std::string> published_names();

}  // namespace guidesweep::results
