#pragma once

#include <optional>
#include <vector>

#include "model.hpp"

namespace guidesweep::cycle {

/// What is known beside the matrix. Measured labels are no part of it.
struct SideInformation {
  std::vector<bool> allowed_genes{};    ///< Per gene; or empty, for all.
  std::vector<ring::Marker> markers{};  ///< By the input's genes.
  std::vector<ring::Marker> histones{};
  Genes proliferation_genes{};        ///< The built-in markers that are silent at rest.
  std::vector<float> times{};         ///< Per cell, as an angle; or empty.
  std::optional<SavedModel> model{};  ///< To use instead of fitting.

  bool allows(std::size_t gene) const { return allowed_genes.empty() || allowed_genes[gene]; }
};

// What the user says about genes and cells. Bad input throws an InputError.

/// Tirosh et al.'s, by symbol or Ensembl id.
SideInformation built_in_markers(const data::Annotations& input);

/// A table of genes and their phases, S or G2M; or two columns of genes under those headings.
std::vector<ring::Marker> read_markers(const std::filesystem::path& file, const data::Annotations& input);

/// Those of the markers that are among the ascending `genes`, as positions there.
std::vector<ring::Marker> markers_among(const Genes& genes, std::span<const ring::Marker> markers);

/// Per gene, whether its type is one of `types`. An empty `column` means the usual names of one.
std::vector<bool> genes_of_type(const data::Annotations& input, const std::string& column,
                                const std::vector<std::string>& types);

/// Each cell's time as an angle. A `period` of 0 means the times' range plus their smallest step.
std::vector<float> times_as_angles(const data::Annotations& input, const std::string& column, double period);

/// Drops the cells whose library size is outside the interquartile range of those still kept.
void drop_outside_quartiles(data::CellDesign& design);

/// What the study reads. Its model is from adopt_model().
struct Input : SideInformation {
  const data::Annotations& names;
  const data::CellDesign& design;
  Expression expression;

  bool has_type_column() const { return design.type.levels != std::vector<std::string>{"all"}; }
};

}  // namespace guidesweep::cycle
