#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <utility>
#include <vector>

#include "engine/world.hpp"
#include "guidesweep/base/record.hpp"
#include "guidesweep/data/cell_design.hpp"
#include "guidesweep/io/dataset.hpp"
#include "hdf5/output.hpp"
#include "publish/publish.hpp"
#include "table.hpp"

namespace guidesweep::publish {

/// What goes into results.h5. Each table becomes a group, and each of its columns a dataset.
struct Contents {
  Record attributes;
  Record options;

  /// The tables that one rank can hold and write.
  std::function<std::vector<Table>()> whole_tables;

  /// The long tables, which hold no text, without their rows.
  std::vector<Table> long_tables{};

  /// Their rows come in parts (comparisons, say), each giving its rows of every long table. Any thread
  /// may read one.
  std::size_t parts = 0;
  std::function<std::vector<Table>(std::size_t part)> read_part{};
};

/// Writes a column's numbers into a dataset. Texts are left as they are.
void write_slice(const hdf5::Output& dataset, std::uint64_t first_row, const Column& column);

/// Collective. The reducer lays the file out and reserves its space; then each rank writes a run of parts.
void write_contents(const engine::World& world, const std::filesystem::path& path, const Contents& contents);

// The parts of results.h5 that every study has.

inline const std::string cell_names = "input_cells/name";
inline const std::string gene_names = "input_genes/name";

/// How many of the cells that were not dropped had each role. Roles without cells are left out.
using Roles = std::vector<std::pair<std::string, std::int64_t>>;

Record run_attributes(const std::string& study, const RunDescription& run, const io::Dataset& dataset,
                      const std::string& methods);

/// The input's cells and genes, the notes, and where every cell went. `levels` holds the study's own labels.
std::vector<Table> run_tables(const io::Dataset& dataset, const data::CellDesign& design, Roles roles,
                              std::vector<Column> levels);

}  // namespace guidesweep::publish
