#pragma once

#include "resolve/design_cells.hpp"

namespace guidesweep::resolve {

inline constexpr std::size_t fewest_genes_in_set = 3;

struct GeneSet {
  std::string name;
  std::vector<std::uint32_t> genes;  ///< Of the input, ascending.
};

/// The sets of a GMT file; none for an empty path. Throws an InputError if no set has a gene of the input.
std::vector<GeneSet> find_gene_sets(const Annotations& input, const std::filesystem::path& file);

}  // namespace guidesweep::resolve
