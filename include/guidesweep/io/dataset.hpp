#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "guidesweep/data/annotations.hpp"
#include "guidesweep/io/matrix_source.hpp"

namespace guidesweep::io {

struct ReadOptions {
  /// Files or folders. Several are lanes of one experiment, with the same features.
  std::vector<std::filesystem::path> inputs;

  /// "X", "raw" or a layer. By default the one that holds counts, and failing that the main one.
  std::string matrix;
  /// Refuse, at once, a matrix whose first values are not counts.
  bool needs_counts = true;
  /// The h5mu modality or the 10x genome that holds the genes. By default, the likeliest.
  std::string modality;

  std::vector<std::filesystem::path> cell_tables;  ///< Joined on the cell name in their first column.
  std::filesystem::path guide_table;
};

/// One of the matrices that an input offers.
struct MatrixInfo {
  std::string name;
  std::string layout;  ///< Such as "dense" or "CSR".
  std::size_t features = 0;
  bool holds_counts = false;  ///< Judged on a sample.
};

/// An opened input. Names and columns are at hand; the matrix is not in memory.
struct Dataset : data::Annotations {
  std::string format;
  std::vector<std::filesystem::path> files;  ///< Every file that is read, tables included.
  std::vector<MatrixInfo> matrices;
  std::string matrix_name;  ///< Which of them `matrix` is.

  std::unique_ptr<MatrixSource> matrix;
  std::vector<std::string> notes;  ///< Choices made on the user's behalf, to print.

  /// For messages about the values.
  std::string matrix_location() const { return name + ", matrix " + matrix_name; }
};

/// Opens any format that docs/inputs.md lists, without MPI. Every rank gets the same result.
Dataset open_dataset(const ReadOptions& options);

}  // namespace guidesweep::io
