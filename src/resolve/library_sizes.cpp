#include "resolve/library_sizes.hpp"

#include <algorithm>
#include <boost/math/statistics/bivariate_statistics.hpp>
#include <cmath>
#include <numeric>

#include "data/text.hpp"
#include "guide_names.hpp"
#include "guidesweep/base/error.hpp"

namespace guidesweep::resolve {
namespace {

/// Not so where the matrix was thinned to one depth after the column was made.
bool rise_together(const std::vector<double>& sizes, const std::vector<double>& totals) {
  return boost::math::statistics::correlation_coefficient(sizes, totals) > 0.3;
}

}  // namespace

std::string named_size_column(const DesignOptions& options) {
  return options.library_size_column == "none" ? "" : options.library_size_column;
}

std::string find_size_column(const Annotations& input, const DesignOptions& options,
                             const MatrixSummary& summary, std::vector<std::string>& notes) {
  if (!options.library_size_column.empty() || !summary.holds_counts) return named_size_column(options);
  const double in_matrix = std::accumulate(summary.total.begin(), summary.total.end(), 0.0);
  std::string found;
  double least = INFINITY;
  for (const auto& name : input.cell_table.names()) {
    if (!has_word(name, {"umi", "count", "ncount", "numi", "librarysize", "libsize"}) || names_guides(name) ||
        has_word(name, {"read", "mread", "adt", "hto", "gdo", "atac", "sct", "gene", "mito", "mt", "ribo"})) {
      continue;
    }
    try {
      const auto sizes = input.cell_table.numbers(name);
      const double sum = std::accumulate(sizes.begin(), sizes.end(), 0.0);
      if (!std::ranges::equal(sizes, summary.total, std::greater_equal()) || sum >= least ||
          !rise_together(sizes, summary.total))
        continue;
      least = sum;
      found = sum > 1.1 * in_matrix ? name : "";
    } catch (const InputError&) {
      continue;  // Not numbers.
    }
  }
  if (found.empty()) return found;
  notes.push_back(
      fmt::format("The matrix has only {:.0f}% of the UMIs in {}, so that is taken for the library size. "
                  "--library-size-column overrides, and 'none' takes the matrix's totals.",
                  100 * in_matrix / least, quote(found)));
  return found;
}

}  // namespace guidesweep::resolve
