#pragma once

#include <filesystem>
#include <optional>

#include "cluster/run.hpp"
#include "cluster/run_folder.hpp"

namespace guidesweep::cluster {

/// A run's own folder for the staged matrix. Its name follows from the output folder and a random number kept
/// there, so the next attempt finds it, and runs that share a --scratch do not meet. Each node may see a
/// different folder under that name.
class RunScratch {
 public:
  /// Collective. Removes what an earlier attempt left under another --scratch. Throws an InputError unless
  /// every rank sees the reducer's output folder.
  RunScratch(const engine::World& world, const RunOptions& options);

  /// A dry run's folder goes whatever happens.
  ~RunScratch();
  RunScratch(const RunScratch&) = delete;
  RunScratch& operator=(const RunScratch&) = delete;

  const std::filesystem::path& path() const { return path_; }

  /// Where the phases keep their journals, which every node must see. A dry run's go with its scratch.
  std::filesystem::path journals() const;

  /// Collective.
  void remove() const;

  /// As remove(), without waiting for the other ranks.
  void discard() const;

 private:
  const engine::World& world_;
  RunFolder folder_;
  bool temporary_;
  std::optional<NewFolders> parents_;
  std::filesystem::path path_;
};

}  // namespace guidesweep::cluster
