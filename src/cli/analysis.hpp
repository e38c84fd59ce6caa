#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "guidesweep/base/record.hpp"
#include "guidesweep/data/matrix_summary.hpp"
#include "guidesweep/io/dataset.hpp"
#include "guidesweep/results/publish.hpp"
#include "guidesweep/staging/cell_store.hpp"
#include "guidesweep/sweep/study.hpp"
#include "guidesweep/sweep/world.hpp"

// What a command tells the run driver (run.hpp). Every function is called on every rank.
namespace guidesweep::cli {

/// A run whose matrix is staged. It outlives the calls of Analysis::plan() and Analysis::publish().
struct Run {
  const sweep::World& world;
  const std::filesystem::path& folder;
  const io::Dataset& dataset;
  const data::MatrixSummary& summary;
  const staging::CellStore& store;

  /// Add the choices made on the user's behalf to its notes; the driver prints them.
  results::RunDescription& description;

  /// Sweeps a study that the main one builds on, resumably, under a one-word name. Collective. It runs in a
  /// dry run too.
  std::function<std::unique_ptr<sweep::UnitResults>(const std::string& name, const sweep::Study&)> prepare;
};

class Analysis {
 public:
  virtual ~Analysis() = default;

  /// Opens the input, and throws an InputError for whatever is wrong before the matrix is read.
  /// No collective calls.
  virtual io::Dataset open() = 0;

  /// The study to sweep, which the analysis owns. May make collective calls; throws on every rank or on none.
  virtual const sweep::Study& plan(const Run& run) = 0;

  /// Collective.
  virtual void publish(const Run& run, const sweep::UnitResults& results) = 0;
};

}  // namespace guidesweep::cli
