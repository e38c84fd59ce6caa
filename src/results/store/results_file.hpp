#pragma once

#include <filesystem>
#include <functional>
#include <map>

#include "guidesweep/base/record.hpp"
#include "guidesweep/io/hdf5_node.hpp"
#include "results/table.hpp"

namespace guidesweep::results {

/// A results.h5, open for reading. A file of another kind or format version is an InputError.
class ResultsFile {
 public:
  /// `path` is the file, or the folder with it.
  static ResultsFile open(const std::filesystem::path& path);

  std::string attribute(const std::string& name) const { return root_.text_attribute(name); }
  Record options() const;

  std::size_t rows(const std::string& table) const;
  Table read(const std::string& table) const { return read(table, 0, rows(table)); }
  Table read(const std::string& table, std::size_t first_row, std::size_t count) const;
  Table read(const std::string& table, const Texts& columns) const;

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
  Column read_column(const std::string& table, const std::string& name, std::size_t first_row,
                     std::size_t count) const;

  io::hdf5::Node root_;
  mutable std::map<std::string, Column> texts_;
};

}  // namespace guidesweep::results
