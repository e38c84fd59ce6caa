#pragma once

#include "store/results_file.hpp"

namespace guidesweep::publish {

/// Of the table `comparisons`, those of targets.tsv.
inline Table shown_columns(const Table& comparisons) {
  return comparisons.without({"setting", "calibration", "effects", "background"});
}

/// A screen's comparisons, by the part that they play.
class Comparisons {
 public:
  explicit Comparisons(const ResultsFile& results);

  const Table& all() const { return table_; }

  double fdr() const { return results_.revision().fdr; }

  int setting() const { return results_.revision().setting; }

  /// Whether the main tables show it: a real target at the chosen setting.
  bool is_main(std::size_t row) const { return setting_.at(row) == setting() && calibration_[row] == 0; }

  RowList real(std::optional<int> at = {}) const { return rows_of(at.value_or(setting()), false); }
  RowList fake(std::optional<int> at = {}) const { return rows_of(at.value_or(setting()), true); }

  /// Of `rows`, those that were not skipped.
  RowList tested(const RowList& rows) const;
  RowList hits(const RowList& rows) const;
  RowList below(const RowList& rows, std::string_view column, double limit) const;

  /// The smallest p-value first, then the largest AUC; skipped comparisons last.
  RowList by_strength(RowList rows) const;

  /// The columns of targets.tsv.
  Table figures(const RowList& rows) const { return shown_columns(table_).take(rows); }

  const RowList& analysed_genes() const { return analysed_genes_; }

  bool has_effects(std::int32_t row) const { return place_of_effects(row) >= 0; }

  /// A column of the table `effects`, or `q_value`, per gene of the input, and NaN where the file has no
  /// value. Version 1 has `log2fc` alone.
  std::vector<double> effects(std::int32_t row, const std::string& column) const;

 private:
  RowList rows_of(int setting, bool calibration) const;
  std::vector<double> stored_effects(std::int32_t row, const std::string& column) const;
  std::ptrdiff_t place_of_effects(std::int32_t row) const;

  const ResultsFile& results_;
  Table table_;
  RowList setting_;
  std::vector<std::uint8_t> calibration_;
  RowList with_effects_;
  RowList analysed_genes_;
};

}  // namespace guidesweep::publish
