#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "cli/run.hpp"
#include "guidesweep/sweep/run_folder.hpp"

namespace guidesweep::cli {

/// Creates a folder with its missing parents. At the end, removes those of them that are empty.
class NewFolders {
 public:
  /// An error names `option` as the way out.
  NewFolders(const std::filesystem::path& folder, const char* option);
  ~NewFolders();
  NewFolders(const NewFolders&) = delete;
  NewFolders& operator=(const NewFolders&) = delete;

 private:
  std::vector<std::filesystem::path> created_;  ///< Deepest first.
};

/// The reducer's hold on the output folder. It decides between starting, resuming, replacing and refusing,
/// and leaves an earlier run untouched until begin(), by when the new one has passed every check. In a dry
/// run it only checks.
class RunClaim {
 public:
  /// Throws an InputError if the folder is in use, or holds something that may not be replaced.
  RunClaim(const RunRequest& request, const io::Dataset& dataset);

  /// Throws an InputError if the earlier run read other values.
  void check_matrix(const data::MatrixSummary& summary);

  /// Whether the folder is known to hold this very run, finished.
  bool is_finished() const;
  bool has_all_files() const;
  bool is_exclusive() const { return !lock_ || lock_->is_effective(); }

  /// Makes the folder this run's. Later calls do nothing.
  void begin();
  void finish();

  /// After bad input: leaves nothing of this attempt that would block a corrected command.
  void withdraw();

 private:
  void compare();
  void refuse_foreign_files(const std::vector<std::filesystem::path>& inputs) const;
  std::vector<std::string> earlier_files() const;

  sweep::RunFolder folder_;
  RunOptions options_;
  std::optional<NewFolders> new_folders_;
  std::optional<sweep::FolderLock> lock_;
  sweep::Manifest manifest_;
  std::optional<sweep::Manifest> earlier_;
  bool resumes_ = false;
  bool matrix_checked_ = false;
  bool begun_ = false;
};

}  // namespace guidesweep::cli
