#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <vector>

#include "store/results_file.hpp"

namespace guidesweep::publish {

/// A file made from results.h5 alone.
struct ViewFile {
  std::string_view name;
  std::function<void(const ResultsFile& results, const std::filesystem::path& path)> write;
  bool writes_hdf5 = false;  ///< No other view can then be written meanwhile.
};

/// How one study's results are shown.
struct StudyViews {
  std::string_view study;
  std::vector<ViewFile> views;                    ///< The slowest first: ranks take them in turn.
  Texts (*summary)(const ResultsFile&);           ///< For the terminal.
  nlohmann::json (*figures)(const ResultsFile&);  ///< For summary.json.
  void (*choose)(ResultsFile&, const View&);  ///< Throws an InputError if the file does not hold that view.
};

StudyViews screen_views();
StudyViews cycle_views();

void write_cycle_report(const ResultsFile& results, const std::filesystem::path& path);

}  // namespace guidesweep::publish
