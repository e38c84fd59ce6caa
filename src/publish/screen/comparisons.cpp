#include "screen/comparisons.hpp"

#include <algorithm>
#include <cmath>

#include "store/contents.hpp"

namespace guidesweep::publish {
namespace {

RowList keep_rows(RowList rows, const std::function<bool(std::int32_t)>& keep) {
  std::erase_if(rows, std::not_fn(keep));
  return rows;
}

}  // namespace

Comparisons::Comparisons(const ResultsFile& results)
    : results_(results),
      table_(results.read("comparisons")),
      setting_(table_.get<std::int32_t>("setting")),
      calibration_(table_.get<std::uint8_t>("calibration")),
      with_effects_(results.read(results.version() == 1 ? "fold_changes" : "effects", {"comparison"})
                        .get<std::int32_t>("comparison")) {
  if (results.version() > 1) analysed_genes_ = results.read("analysed_genes").get<std::int32_t>("gene");
}

std::ptrdiff_t Comparisons::place_of_effects(std::int32_t row) const {
  if (table_.has("effects")) row = table_.get<std::int32_t>("effects").at(row);
  const auto found = std::ranges::lower_bound(with_effects_, row);
  return found == with_effects_.end() || *found != row ? -1 : found - with_effects_.begin();
}

std::vector<double> Comparisons::stored_effects(std::int32_t row, const std::string& column) const {
  if (column != "q_value")
    return Table{"", {results_.read_column("effects", column, place_of_effects(row), 1)}}.numbers(column);
  const std::int32_t background = table_.get<std::int32_t>("background").at(row);
  const Column sensitivity = results_.read_column("backgrounds", "sensitivity", background, 1);
  return screen::gene_q_values(stored_effects(row, "p_value"),
                               std::get<std::vector<float>>(sensitivity.values),
                               table_.get<double>("p_value")[row]);
}

std::vector<double> Comparisons::effects(std::int32_t row, const std::string& column) const {
  std::vector<double> values(results_.texts(gene_names).rows(), NAN);
  if (!has_effects(row)) return values;
  if (results_.version() == 1) {
    const auto milli = results_.read("fold_changes", place_of_effects(row), 1).numbers("milli_log2fc");
    for (std::size_t gene = 0; gene < milli.size(); ++gene) values.at(gene) = milli[gene] / 1000;
    return values;
  }
  const auto stored = stored_effects(row, column);
  for (std::size_t i = 0; i < analysed_genes_.size(); ++i) values.at(analysed_genes_[i]) = stored.at(i);
  return values;
}

RowList Comparisons::rows_of(int setting, bool calibration) const {
  return rows_where(table_.rows(), [&](std::size_t row) {
    return setting_[row] == setting && (calibration_[row] != 0) == calibration;
  });
}

RowList Comparisons::tested(const RowList& rows) const {
  return below(rows, "p_value", INFINITY);
}

RowList Comparisons::hits(const RowList& rows) const {
  const auto& hit = table_.get<std::uint8_t>("hit");
  return keep_rows(rows, [&](std::int32_t row) { return hit[row] != 0; });
}

RowList Comparisons::below(const RowList& rows, std::string_view column, double limit) const {
  const auto& values = table_.get<double>(column);
  return keep_rows(rows, [&](std::int32_t row) { return values[row] < limit; });
}

RowList Comparisons::by_strength(RowList rows) const {
  const auto& p_value = table_.get<double>("p_value");
  const auto& auc = table_.get<float>("auc");
  std::ranges::stable_sort(rows, {}, [&](std::int32_t row) {
    return std::pair(std::isnan(p_value[row]) ? 2 : p_value[row], std::isnan(auc[row]) ? 0 : -auc[row]);
  });
  return rows;
}

}  // namespace guidesweep::publish
