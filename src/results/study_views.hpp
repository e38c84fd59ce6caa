#pragma once

#include <filesystem>
#include <vector>

#include "results/store/results_file.hpp"

namespace guidesweep::results {

/// A file made from results.h5 alone.
struct View {
  std::string_view name;
  void (*write)(const ResultsFile& results, const std::filesystem::path& path);
};

/// How one study's results are shown.
struct StudyViews {
  std::string_view study;
  std::vector<View> views;               ///< The slowest first: ranks take them in turn.
  Texts (*summary)(const ResultsFile&);  ///< For the terminal.
};

StudyViews screen_views();
StudyViews cycle_views();

}  // namespace guidesweep::results
