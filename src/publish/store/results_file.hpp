#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "guidesweep/base/record.hpp"
#include "hdf5/node.hpp"
#include "publish/publish.hpp"
#include "table.hpp"

namespace guidesweep::publish {

inline constexpr std::string_view format_name = "guidesweep-results";

/// Raised whenever a reader of the layout in docs/outputs.md could misread a new file. Every earlier one is
/// read.
inline constexpr int format_version = 2;

/// Appends a checksum to a file that HDF5 has closed. Every version but the first has one.
void seal(const std::filesystem::path& file);

/// What a view reads in place of what is stored.
struct Revision {
  Record attributes{};
  Record options{};
  std::function<void(Table&)> edit = [](Table&) {};  ///< Gets any rows that are read with all their columns.
  std::int32_t setting = 0;
  double fdr = 0;
};

/// A results.h5, open for reading. A damaged file, or one of another kind or format version, is an
/// InputError. Threads may share it, as they take turns at HDF5.
class ResultsFile {
 public:
  /// `path` is the file, or the folder with it.
  static ResultsFile open(const std::filesystem::path& path);

  const Revision& revision() const { return revision_; }
  void revise(Revision revision) { revision_ = std::move(revision); }

  /// Writes a copy in which the attributes, the options and the numbers of `tables` are as revised.
  void save_revised(const std::filesystem::path& path, const Texts& tables) const;

  int version() const { return version_; }
  std::string attribute(const std::string& name) const;
  Record options() const;

  bool has(const std::string& table) const;
  std::size_t rows(const std::string& table) const;
  Table read(const std::string& table) const { return read(table, 0, rows(table)); }
  Table read(const std::string& table, std::size_t first_row, std::size_t count) const;
  Table read(const std::string& table, const Texts& columns) const;
  Column read_column(const std::string& table, const std::string& name, std::size_t first_row,
                     std::size_t count) const;

  /// The text column at `path`, which is read only once.
  const Column& texts(const std::string& path) const;

  /// Puts texts in place of codes.
  Table decode(Table table) const;

  /// Visits a long table a block of rows at a time; an empty one is visited once.
  void for_each_block(const std::string& table, const std::function<void(const Table&)>& visit) const;

  /// Visits each run of rows that agree in the table's first column, with that value.
  void for_each_group(const std::string& table,
                      const std::function<void(std::size_t key, const Table&)>& visit) const;

 private:
  explicit ResultsFile(const std::filesystem::path& path);

  Texts column_names(const std::string& table) const;

  std::filesystem::path path_;
  bool is_sealed_;  ///< Before HDF5 sees the file.
  hdf5::Node root_;
  int version_ = 0;
  Revision revision_;
  std::unique_ptr<std::recursive_mutex> mutex_ = std::make_unique<std::recursive_mutex>();
  mutable std::map<std::string, hdf5::Node> datasets_;
  mutable std::map<std::string, Column> texts_;
};

}  // namespace guidesweep::publish
