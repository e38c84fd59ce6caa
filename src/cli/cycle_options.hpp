#pragma once

#include <filesystem>
#include <string>

#include "guidesweep/cli/options.hpp"
#include "guidesweep/studies/cycle/expression.hpp"
#include "guidesweep/studies/cycle/options.hpp"

namespace guidesweep::cli {

/// What the options of `cycle` are bound to, besides the input's and the run's.
struct CycleChoices {
  studies::cycle::Options study;

  studies::cycle::Values values = studies::cycle::Values::unknown;
  studies::cycle::ScaleTo scale_to = studies::cycle::ScaleTo::median;
  Words gene_types{"all"};
  std::string gene_type_column;
  bool middle_half_of_cells = false;

  std::string markers = "auto";  ///< "auto", "none" or a file.
  std::string time_column;
  double period = 0;  ///< 0 to take it from the times.

  std::filesystem::path labels;
  std::string label_column;
  std::filesystem::path load_model;
  std::filesystem::path corrected;

  bool has_marker_file() const { return !is_word(markers, "auto") && !is_word(markers, "none"); }
  bool filters_gene_types() const { return gene_types.size() != 1 || !is_word(gene_types[0], "all"); }
};

void declare_cycle_options(Options& options, CycleChoices& choices);

/// Applies what one option implies for another, or throws an InputError if two contradict each other.
void reconcile(const Options& options, CycleChoices& choices);

}  // namespace guidesweep::cli
