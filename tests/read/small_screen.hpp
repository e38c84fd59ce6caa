#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <catch2/catch.hpp>
#include <random>

#include "guidesweep/base/error.hpp"
#include "guidesweep/io/dataset.hpp"
#include "hdf5/output.hpp"
#include "support/locations.hpp"
#include "support/workspace.hpp"

// One screen in memory, and each format written from its specification, without the program's writers.
namespace guidesweep::testing {

using Names = std::vector<std::string>;
using Dense = std::vector<std::vector<double>>;

struct SmallScreen {
  Names cells;
  Names features;
  Names types;    ///< Per feature, in Cell Ranger's words.
  Names targets;  ///< Per cell.
  Dense values;   ///< Cells × features.

  /// Cells are controls, A and B in turn. A raises the first gene, and B the second.
  static SmallScreen random(unsigned seed, std::size_t cells, std::size_t genes) {
    std::mt19937 random(seed);
    SmallScreen screen;
    for (std::size_t gene = 0; gene < genes; ++gene) screen.features.push_back(fmt::format("Gene{}", gene));
    screen.types.assign(genes, "Gene Expression");
    for (std::size_t cell = 0; cell < cells; ++cell) {
      screen.cells.push_back(fmt::format("cell{:05}", cell));
      screen.targets.push_back(Names{"non-targeting", "A", "B"}[cell % 3]);
      auto& row = screen.values.emplace_back(genes);
      for (double& value : row) value = random() % 3 == 0 ? 0 : random() % 12;
      if (cell % 3 != 0) row[(cell % 3 - 1) % genes] += 100;
    }
    return screen;
  }

  /// Adds one guide per target, with 50 molecules in its own cells and a stray one in some others.
  SmallScreen with_guides() const {
    SmallScreen screen = *this;
    for (const char* target : {"non-targeting", "A", "B"}) {
      screen.features.push_back(fmt::format("{}_sg1", target));
      screen.types.emplace_back("CRISPR Guide Capture");
      for (std::size_t cell = 0; cell < cells.size(); ++cell) {
        screen.values[cell].push_back(targets[cell] == target ? 50 : cell % 5 == 0 ? 1 : 0);
      }
    }
    return screen;
  }

  /// The last three features, which with_guides() added.
  SmallScreen only_guides() const {
    SmallScreen screen = *this;
    screen.features.erase(screen.features.begin(), screen.features.end() - 3);
    screen.types.assign(3, "");
    for (auto& row : screen.values) row.erase(row.begin(), row.end() - 3);
    return screen;
  }

  SmallScreen select(const std::vector<std::size_t>& rows) const {
    SmallScreen screen{{}, features, types, {}, {}};
    for (const std::size_t row : rows) {
      screen.cells.push_back(cells[row]);
      screen.targets.push_back(targets[row]);
      screen.values.push_back(values[row]);
    }
    return screen;
  }
};

inline Dense transposed(const Dense& rows) {
  Dense columns(rows.front().size());
  for (const auto& row : rows) {
    for (std::size_t column = 0; column < row.size(); ++column) columns[column].push_back(row[column]);
  }
  return columns;
}

struct Compressed {
  std::vector<double> data;
  std::vector<double> indices;
  std::vector<double> indptr{0};

  /// Indices descend, as Cell Ranger's may.
  explicit Compressed(const Dense& rows) {
    for (const auto& row : rows) {
      for (std::size_t column = row.size(); column-- > 0;) {
        if (row[column] == 0) continue;
        data.push_back(row[column]);
        indices.push_back(column);
      }
      indptr.push_back(data.size());
    }
  }
};

/// How the numbers of a matrix are stored. A chunk of 0 is contiguous storage.
struct Encoding {
  hid_t value_type = H5T_IEEE_F32LE;
  hid_t index_type = H5T_STD_I32LE;
  hsize_t chunk = 0;
  int gzip = 0;
};

using hdf5::Output;

inline void write_array(const Output& group, const std::string& name, const std::vector<double>& values,
                        hid_t type, const Encoding& encoding = {}) {
  hdf5::Storage storage;
  if (encoding.chunk > 0) storage = {{encoding.chunk}, encoding.gzip};
  const Output array = group.dataset(name, type, {values.size()}, storage);
  if (!values.empty()) array.write_rows(0, values.size(), H5T_NATIVE_DOUBLE, values.data());
}

inline void write_dense(const Output& group, const std::string& name, const Dense& rows,
                        const Encoding& encoding = {}) {
  const hsize_t columns = rows.front().size();
  hdf5::Storage storage;
  if (encoding.chunk > 0) storage = {{encoding.chunk, std::min(encoding.chunk + 1, columns)}, encoding.gzip};
  std::vector<double> flat;
  for (const auto& row : rows) flat.insert(flat.end(), row.begin(), row.end());
  group.dataset(name, encoding.value_type, {rows.size(), columns}, storage)
      .write_rows(0, rows.size(), H5T_NATIVE_DOUBLE, flat.data());
}

inline void write_arrays(const Output& group, const Compressed& matrix, const Encoding& encoding = {}) {
  write_array(group, "data", matrix.data, encoding.value_type, encoding);
  write_array(group, "indices", matrix.indices, encoding.index_type, encoding);
  write_array(group, "indptr", matrix.indptr, H5T_STD_I64LE, encoding);
}

inline Output sparse_group(const Output& parent, const std::string& name, const std::string& layout,
                           const std::vector<std::int64_t>& shape) {
  Output group = parent.group(name);
  group.attribute("encoding-type", layout + "_matrix");
  group.attribute("shape", H5T_NATIVE_INT64, {shape.size()}, shape.data());
  return group;
}

inline void write_frames(const Output& anndata, const SmallScreen& screen) {
  anndata.group("obs").texts("_index", screen.cells);
  if (!screen.targets.empty()) anndata.group("obs").texts("target", screen.targets);
  anndata.group("var").texts("_index", screen.features);
  anndata.group("var").texts("feature_types", screen.types);
}

/// `layout` is "dense", "csr" or "csc".
inline void write_anndata(const Output& anndata, const SmallScreen& screen, const std::string& layout,
                          const Encoding& encoding = {}) {
  write_frames(anndata, screen);
  if (layout == "dense") return write_dense(anndata, "X", screen.values, encoding);
  write_arrays(sparse_group(anndata, "X", layout, {std::ssize(screen.cells), std::ssize(screen.features)}),
               Compressed(layout == "csr" ? screen.values : transposed(screen.values)), encoding);
}

inline Output create(const Workspace& folder, const std::string& name) {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);  // Many files are damaged on purpose.
  return Output::create(folder / name, name);
}

inline void write_loom(const Output& file, const SmallScreen& screen, const Encoding& encoding = {}) {
  write_dense(file, "matrix", transposed(screen.values), encoding);
  file.group("col_attrs").packed_texts("CellID", screen.cells);
  file.group("col_attrs").packed_texts("target", screen.targets);
  file.group("row_attrs").packed_texts("Gene", screen.features);
}

inline void write_10x_h5(const Output& file, const SmallScreen& screen, int version,
                         const Encoding& encoding = {}) {
  const Output group = file.group(version == 2 ? "GRCh38" : "matrix");
  write_arrays(group, Compressed(screen.values), encoding);
  write_array(group, "shape", {double(screen.features.size()), double(screen.cells.size())}, H5T_STD_I32LE);
  group.packed_texts("barcodes", screen.cells);
  const Output features = version == 2 ? group : group.group("features");
  features.packed_texts(version == 2 ? "genes" : "id", screen.features);
  features.packed_texts(version == 2 ? "gene_names" : "name", screen.features);
  if (version == 3) features.packed_texts("feature_type", screen.types);
}

/// Version 3 is gzipped. `shuffled` puts the entries in no order.
inline void write_10x_folder(const Workspace& folder, const std::string& name, const SmallScreen& screen,
                             int version, bool shuffled = false) {
  std::string features;
  Names entries;
  for (std::size_t feature = 0; feature < screen.features.size(); ++feature) {
    features += fmt::format("ID{}\t{}{}\n", feature, screen.features[feature],
                            version == 3 ? '\t' + screen.types[feature] : "");
  }
  for (std::size_t cell = 0; cell < screen.cells.size(); ++cell) {
    for (std::size_t feature = 0; feature < screen.features.size(); ++feature) {
      const double value = screen.values[cell][feature];
      if (value != 0) entries.push_back(fmt::format("{} {} {}\n", feature + 1, cell + 1, value));
    }
  }
  if (shuffled) std::ranges::shuffle(entries, std::mt19937(1));
  create_directories(folder / name);
  folder.write(name + "/barcodes.tsv", fmt::format("{}\n", fmt::join(screen.cells, "\n")));
  folder.write(name + (version == 3 ? "/features.tsv" : "/genes.tsv"), features);
  folder.write(
      name + "/matrix.mtx",
      fmt::format("%%MatrixMarket matrix coordinate integer general\n%\n{} {} {}\n{}", screen.features.size(),
                  screen.cells.size(), entries.size(), fmt::join(entries, "")));
  if (version == 3) REQUIRE(folder.shell(fmt::format("gzip -1f {0}/*.tsv {0}/*.mtx", name)).status == 0);
}

/// Matrix Market with the cells in rows, as Parse and kallisto have it.
inline std::string market_by_cell(const SmallScreen& screen) {
  Names entries;
  for (std::size_t cell = 0; cell < screen.cells.size(); ++cell) {
    for (std::size_t feature = 0; feature < screen.features.size(); ++feature) {
      const double value = screen.values[cell][feature];
      if (value != 0) entries.push_back(fmt::format("{} {} {}\n", cell + 1, feature + 1, value));
    }
  }
  return fmt::format("%%MatrixMarket matrix coordinate real general\n%\n{} {} {}    \n{}",
                     screen.cells.size(), screen.features.size(), entries.size(), fmt::join(entries, ""));
}

inline std::string lines(const Names& names, const char* pattern = "{}\n") {
  std::string text;
  for (const auto& name : names) text += fmt::format(fmt::runtime(pattern), name);
  return text;
}

inline void write_parse(const Workspace& folder, const std::string& name, const SmallScreen& screen,
                        const char* list = "all_genes") {
  create_directories(folder / name);
  folder.write(name + "/count_matrix.mtx", market_by_cell(screen));
  folder.write(fmt::format("{}/{}.csv", name, list),
               "gene_id,gene_name,genome\n" + lines(screen.features, "id_{0},{0},hg38\n"));
  folder.write(name + "/cell_metadata.csv",
               "bc_wells,species,tscp_count\n" + lines(screen.cells, "{},hg38,1\n"));
}

inline void write_kallisto(const Workspace& folder, const std::string& name, const SmallScreen& screen) {
  create_directories(folder / name);
  folder.write(name + "/cells_x_genes.mtx", market_by_cell(screen));
  folder.write(name + "/cells_x_genes.barcodes.txt", lines(screen.cells));
  folder.write(name + "/cells_x_genes.genes.txt", lines(screen.features, "id_{}\n"));
  folder.write(name + "/cells_x_genes.genes.names.txt", lines(screen.features));
}

inline void write_geo(const Workspace& folder, const std::string& name, const SmallScreen& screen) {
  write_10x_folder(folder, name, screen, 2);
  REQUIRE(folder
              .shell("cd " + name +
                     " && mv matrix.mtx matrix.mtx.txt && for f in *; do mv $f GSM1_a_$f; done && gzip *")
              .status == 0);
}

/// What tests/read/samples/make.py wrote with the field's own libraries.
inline void unpack_samples(const Workspace& folder, const std::string& only = "") {
  REQUIRE(folder
              .shell(fmt::format("tar xzf '{}/tests/read/samples/samples.tar.gz' {}", source_dir().string(),
                                 only))
              .status == 0);
}

inline std::string text_rows(const Names& names, const Dense& rows, const std::string& separator) {
  std::string text;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    text += fmt::format("{}{}{}\n", names[row], separator, fmt::join(rows[row], separator));
  }
  return text;
}

inline std::string text_matrix(const SmallScreen& screen, io::CellsIn cells_in,
                               const std::string& separator) {
  const bool by_cell = cells_in == io::CellsIn::rows;
  return fmt::format("{}{}\n", separator, fmt::join(by_cell ? screen.features : screen.cells, separator)) +
         text_rows(by_cell ? screen.cells : screen.features,
                   by_cell ? screen.values : transposed(screen.values), separator);
}

inline std::string ssae_csv(const SmallScreen& screen) {
  std::string labels;
  for (const auto& target : screen.targets) labels += target == "non-targeting" ? ";1" : ";2";
  return fmt::format("Name;{}\nLabel{}\n", fmt::join(screen.cells, ";"), labels) +
         text_rows(screen.features, transposed(screen.values), ";");
}

inline std::string target_table(const SmallScreen& screen) {
  std::string text = "cell,target\n";
  for (std::size_t cell = screen.cells.size(); cell-- > 0;) {
    text += fmt::format("{},{}\n", screen.cells[cell], screen.targets[cell]);
  }
  return text;
}

inline io::ReadOptions reading(const Workspace& folder, const Names& inputs) {
  io::ReadOptions options;
  for (const auto& input : inputs) options.inputs.push_back(folder / input);
  return options;
}

/// Reads the parts backwards, and takes each block's storage, as a consumer may.
inline Dense read_values(const io::Dataset& dataset) {
  Dense values(dataset.cells.size(), std::vector<double>(dataset.features()));
  for (std::size_t part = dataset.matrix->parts(); part-- > 0;) {
    dataset.matrix->read(part, [&](io::Block& block) {
      const data::SparseRows entries = std::move(block.entries);
      for (std::size_t row = 0; row < entries.rows(); ++row) {
        for (auto at = entries.offsets[row]; at < entries.offsets[row + 1]; ++at) {
          std::size_t cell = block.first_row + row;
          std::size_t feature = entries.indices.at(at);
          if (block.rows_are == io::Block::Rows::features) std::swap(cell, feature);
          values.at(cell).at(feature) += entries.values.at(at);
        }
      }
    });
  }
  return values;
}

inline Names cell_column(const io::Dataset& dataset, const char* name) {
  return data::as_texts(dataset.cell_table.column(name));
}

/// The message of the InputError that `action` throws.
template <class Action>
std::string refusal(const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

inline std::string refusal_to_read(const io::ReadOptions& options) {
  return refusal([&] { read_values(io::open_dataset(options)); });
}

/// 50 cells with guides among 50,000 barcodes, of which 500 others have two UMIs of genes and 40 of a guide.
inline SmallScreen among_droplets(const SmallScreen& cells) {
  constexpr std::size_t barcodes = 50'000;
  std::vector<double> ambient(cells.features.size());
  SmallScreen raw{{}, cells.features, cells.types, {}, Dense(barcodes, ambient)};
  ambient[0] = ambient[1] = 1;
  ambient.back() = 40;
  for (std::size_t barcode = 0; barcode < barcodes; ++barcode) {
    const bool is_cell = barcode % 1000 == 7;
    raw.cells.push_back(is_cell ? cells.cells[barcode / 1000] : "empty" + std::to_string(barcode));
    raw.targets.push_back(is_cell ? cells.targets[barcode / 1000] : "");
    if (barcode % 100 == 0) raw.values[barcode] = ambient;
    if (is_cell) raw.values[barcode] = cells.values[barcode / 1000];
  }
  return raw;
}

}  // namespace guidesweep::testing
