#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "guidesweep/base/record.hpp"
#include "guidesweep/sweep/world.hpp"
#include "results/table.hpp"

namespace guidesweep::results {

/// What goes into results.h5. Each table becomes a group, and each of its columns a dataset.
struct Contents {
  Record attributes;
  Record options;

  /// The tables that one rank can hold and write.
  std::function<std::vector<Table>()> whole_tables;

  /// The long tables, which hold no text, without their rows.
  std::vector<Table> long_tables{};

  /// Their rows come in parts (comparisons, say), each giving its rows of every long table.
  std::size_t parts = 0;
  std::function<std::vector<Table>(std::size_t part)> read_part{};
};

/// Collective. The reducer lays the file out and reserves its space; then each rank writes a run of parts.
void write_contents(const sweep::World& world, const std::filesystem::path& path, const Contents& contents);

}  // namespace guidesweep::results
