#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "guidesweep/io/matrix_source.hpp"

namespace guidesweep::io {

/// An opened input. Names and columns are in memory; the matrix is not.
struct Dataset {
  std::string name;                          ///< The input as messages should call it.
  std::vector<std::filesystem::path> files;  ///< Every file that the matrix is read from.
  std::string matrix_name;                   ///< Which of the input's matrices this is.

  // Cell and gene names are unique. The matrix's features are the genes, then the guides, then the hashtags.
  std::vector<std::string> cells;
  std::vector<std::string> genes;
  std::vector<std::string> gene_symbols;  ///< Per gene, also where `genes` holds ids or made-unique names.
  std::vector<std::string> guides;
  std::vector<std::string> hashtags;

  std::unique_ptr<MatrixSource> matrix;
  std::vector<std::string> notes;  ///< Choices made on the user's behalf, to print.
};

}  // namespace guidesweep::io
