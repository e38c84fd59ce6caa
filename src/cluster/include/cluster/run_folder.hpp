#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "guidesweep/base/record.hpp"

namespace guidesweep::cluster {

/// Says whose an output folder is. It stays when the run has finished.
struct Manifest {
  Record identity;     ///< Everything that decides the results, by the names that messages use.
  std::string input;   ///< As the user named it.
  std::string stamps;  ///< Of the input's files: while these hold, so do their contents.
  bool finished = false;
  std::vector<std::string> files{};  ///< Those in the folder that a run or `report` wrote.
  /// Of those that a user might edit, by name. While a file is being replaced, both the old and the new.
  std::map<std::string, std::string> checksums{};
  std::vector<std::string> exports{};  ///< HDF5 files that the run writes elsewhere.
  std::string view{};                  ///< Stands for the options that the views were written with.
  std::string seal{};  ///< The checksum of results.h5. While it is being replaced, both the old and the new.
  std::string instruction_sets{};  ///< Those that the run's attempts have computed with.
};

/// What a run last said about itself.
struct Status {
  std::string phase;
  std::string detail;  ///< Such as "12 of 30 comparisons".
  double fraction = 0;
  double seconds_left = -1;  ///< Negative if unknown.
  std::int64_t updated = 0;  ///< Seconds since 1970; set on writing.
  std::string host;          ///< The reducer's; set on writing.
  std::string resources;
  std::string scratch;
  std::string ending;  ///< Why the run ended, if it lived to say so.
};

/// The files that the engine keeps in an output folder. Their names all start with "guidesweep.".
class RunFolder {
 public:
  explicit RunFolder(std::filesystem::path path) : path_(std::move(path)) {}

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path manifest_file() const { return path_ / "guidesweep.json"; }
  std::filesystem::path lock_file() const { return path_ / "guidesweep.lock"; }

  /// Holds all that is of no use once the run has finished.
  std::filesystem::path work() const { return path_ / "guidesweep.work"; }
  std::filesystem::path journals() const { return work() / "journal"; }

  /// Where new files wait until all of them are whole.
  std::filesystem::path pending() const { return path_ / "guidesweep.new"; }

  /// Throws an InputError if writing `name` would lose a file that no run wrote, or, unless `overwrite`, an
  /// edit.
  void check_replaceable(const Manifest& manifest, const std::string& name, bool overwrite) const;

  /// Puts the pending files in place of the manifest's views, and records them in it.
  void install_pending(Manifest& manifest, bool overwrite) const;

  /// Which of a finished run's results and exports is missing or unreadable; empty if none is. Throws an
  /// InputError if results.h5 has other content than the run gave it.
  std::string damage(const Manifest& manifest) const;

  /// Throws an InputError if there is one that cannot be read.
  std::optional<Manifest> manifest() const;
  void write(const Manifest& manifest) const;

  std::optional<Status> status() const;
  /// Fails silently: a run must not end for want of a progress report.
  void write(Status status) const;

 private:
  std::filesystem::path path_;
};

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

/// Keeps other runs out of a folder. The kernel releases it when its holder dies.
class FolderLock {
 public:
  /// Throws an InputError if another run holds it.
  explicit FolderLock(const RunFolder& folder);
  ~FolderLock();
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

  /// False on a file system that has no locks.
  bool is_effective() const { return effective_; }

  static bool is_held(const RunFolder& folder);

 private:
  bool try_lock();

  std::filesystem::path file_;
  int descriptor_ = -1;
  bool effective_ = true;
};

/// Whether the run that wrote `status` is still going. Some clusters' locks are seen only on their own node,
/// so a recent word from another node counts too.
bool seems_alive(const RunFolder& folder, const Status& status);

}  // namespace guidesweep::cluster
