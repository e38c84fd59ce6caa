#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "cluster/run.hpp"
#include "cluster/run_folder.hpp"
#include "data/matrix_summary.hpp"

namespace guidesweep::cluster {

/// The reducer's hold on the output folder. It decides between starting, resuming, replacing and refusing,
/// and leaves earlier results untouched until finish(), by when the new ones are whole. In a dry run it only
/// checks.
class RunClaim {
 public:
  /// Throws an InputError if the folder is in use, or holds something that may not be replaced.
  RunClaim(const RunRequest& request, const io::Dataset& dataset, Manifest manifest);

  /// Throws an InputError if the earlier run read other values.
  void check_matrix(const data::MatrixSummary& summary);

  /// Whether the folder is known to hold this very run, finished.
  bool is_finished() const;
  bool shows(const std::string& view) const;  ///< Whether it also has every file of that view.
  bool is_exclusive() const { return !lock_ || lock_->is_effective(); }

  /// Why an earlier run with the same options is not taken up; or empty.
  const std::string& reason_to_refit() const { return reason_to_refit_; }

  /// Of this attempt and of those that it resumes.
  const std::string& instruction_sets() const { return manifest_.instruction_sets; }

  /// Makes the folder this run's. Later calls do nothing.
  void begin();

  /// Installs the folder's pending files.
  void finish(const std::string& view);

  /// After bad input, before begin(): leaves nothing of this attempt that would block a corrected command.
  void withdraw();

 private:
  void compare();
  void refuse_foreign_files(const std::vector<std::filesystem::path>& inputs) const;

  RunFolder folder_;
  RunOptions options_;
  std::optional<NewFolders> new_folders_;
  std::optional<FolderLock> lock_;
  Manifest manifest_;
  std::optional<Manifest> earlier_;
  std::string reason_to_refit_;
  bool resumes_ = false;
  bool matrix_checked_ = false;
  bool begun_ = false;
};

}  // namespace guidesweep::cluster
