#include "results/screen/comparisons.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "results/screen/methods.hpp"

namespace guidesweep::results {
namespace {

RowList keep_rows(RowList rows, const std::function<bool(std::int32_t)>& keep) {
  std::erase_if(rows, std::not_fn(keep));
  return rows;
}

}  // namespace

Comparisons::Comparisons(const ResultsFile& results)
    : fdr_(std::strtod(option_value(results.options(), "fdr").c_str(), nullptr)),
      table_(results.read("comparisons")),
      setting_(table_.get<std::int32_t>("setting")),
      calibration_(table_.get<std::uint8_t>("calibration")) {}

RowList Comparisons::rows_of(int setting, bool calibration) const {
  return rows_where(table_.rows(), [&](std::size_t row) {
    return setting_[row] == setting && (calibration_[row] != 0) == calibration;
  });
}

RowList Comparisons::tested(const RowList& rows) const {
  const Texts& status = table_.get<std::string>("status");
  return keep_rows(rows, [&](std::int32_t row) { return status[row] == "ok"; });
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

}  // namespace guidesweep::results
