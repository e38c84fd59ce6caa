#pragma once

#include "results/store/results_file.hpp"

namespace guidesweep::results {

/// A screen's comparisons, by the part that they play.
class Comparisons {
 public:
  explicit Comparisons(const ResultsFile& results);

  const Table& all() const { return table_; }

  double fdr() const { return fdr_; }

  /// Whether the main tables show it: a real target at the first setting.
  bool is_main(std::size_t row) const { return setting_.at(row) == 0 && calibration_[row] == 0; }

  RowList real(int setting = 0) const { return rows_of(setting, false); }
  RowList fake(int setting = 0) const { return rows_of(setting, true); }

  /// Of `rows`, those that were not skipped.
  RowList tested(const RowList& rows) const;
  RowList hits(const RowList& rows) const;
  RowList below(const RowList& rows, std::string_view column, double limit) const;

  /// The smallest p-value first, then the largest AUC; skipped comparisons last.
  RowList by_strength(RowList rows) const;

  /// The columns of targets.tsv.
  Table figures(const RowList& rows) const { return table_.without({"setting", "calibration"}).take(rows); }

 private:
  RowList rows_of(int setting, bool calibration) const;

  double fdr_;
  Table table_;
  RowList setting_;
  std::vector<std::uint8_t> calibration_;
};

}  // namespace guidesweep::results
