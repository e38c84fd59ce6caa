#include "report/page.hpp"

#include <zlib.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <charconv>
#include <cmath>
#include <memory>

#include "base/file.hpp"
#include "report/assets.hpp"

namespace guidesweep::publish {
namespace {

constexpr std::size_t most_bytes = 24'000'000;  // Small enough for most mail servers, and quick to open.
constexpr std::size_t records_per_part = 100;

/// The double that the digits of `number` spell.
double respell(auto number, auto... format) {
  std::array<char, 64> digits;
  const auto [end, error] = std::to_chars(digits.data(), digits.data() + digits.size(), number, format...);
  double spelt = number;
  if (error == std::errc()) std::from_chars(digits.data(), end, spelt);
  return spelt;
}

Column rounded(const Column& column, std::chars_format format, int precision) {
  std::vector<double> numbers = Table{"", {column}}.numbers(column.name);
  for (double& number : numbers) number = respell(number, format, precision);
  return {column.name, std::move(numbers)};
}

/// NaN becomes null.
std::string json_text(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// Deflated, in base 64, in which no name can pass for markup.
std::string pack(const std::string& text) {
  constexpr int level = 3;
  uLongf size = compressBound(text.size());
  std::string packed(size, '\0');
  if (compress2(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(text.data()),
                text.size(), level) != Z_OK)
    throw std::runtime_error("The report could not be packed.");

  using namespace boost::archive::iterators;
  using Base64 = base64_from_binary<transform_width<const char*, 6, 8>>;
  return {Base64(packed.data()), Base64(packed.data() + size)};
}

Json describe_run(const ResultsFile& results) {
  Json run{{"options", Json::object()},
           {"cells", results.rows("input_cells")},
           {"genes", results.rows("input_genes")},
           {"kept", results.read("kept")},
           {"dropped", results.read("dropped")},
           {"notes", array_of(results.texts("notes/text").values)}};
  for (const auto& [name, value] : results.options()) run["options"][name] = value;
  for (const std::string name : {"program_version", "command", "input", "matrix", "fingerprint", "methods"}) {
    run[name] = results.attribute(name);
  }
  return run;
}

}  // namespace

Json array_of(const Column::Values& values) {
  const auto convert = []<class T>(const std::vector<T>& items) {
    Json::array_t array(items.begin(), items.end());
    if constexpr (std::is_same_v<T, float>)
      std::ranges::transform(items, array.begin(), [](float number) { return respell(number); });
    return array;
  };
  return std::visit(convert, values);
}

void to_json(Json& object, const Table& table) {
  object = Json::object();
  for (const Column& column : table.columns) object[column.name] = array_of(column.values);
}

Column to_decimals(const Column& column, int decimals) {
  return rounded(column, std::chars_format::fixed, decimals);
}

Column to_digits(const Column& column, int digits) {
  return rounded(column, std::chars_format::scientific, digits - 1);
}

Records::Records(const RowList& order, std::size_t keys) : places_(keys, -1), fields_(order.size()) {
  for (std::int32_t i = 0; i < std::ssize(order); ++i) places_.at(order[i]) = i;
}

void Records::add(std::size_t key, const std::string& field, const Json& value) {
  std::string& text = fields_.at(place(key));
  text += (text.empty() ? "\"" : ",\"") + field + "\":" + json_text(value);
}

std::string Records::text(std::size_t first, std::size_t count) const {
  std::string list = "[";
  for (std::size_t i = first; i < std::min(first + count, size()); ++i)
    list.append(i == first ? "{" : ",{").append(fields_[i]) += '}';
  return list + ']';
}

/// What every run has is not packed, so that a search of the file finds it. No '<' is left to end its
/// element.
Page::Page(const ResultsFile& results) {
  const Json plain{{"run", describe_run(results)}, {"records_per_part", records_per_part}};
  parts_ = boost::replace_all_copy(json_text(plain), "<", "\\u003c");
  parts_.pop_back();  // Reopens the object.
}

std::size_t Page::room() const {
  return most_bytes - std::min(most_bytes, parts_.size());
}

void Page::add_packed(const std::string& name, const std::string& packed) {
  parts_.append(",\n\"").append(name).append("\":\"").append(packed) += '"';
}

void Page::add(const std::string& name, const Json& content) {
  add_packed(name, pack(json_text(content)));
}

void Page::add_while_room(const std::string& name, const Records& records) {
  for (std::size_t first = 0; first < records.size(); first += records_per_part) {
    const std::string packed = pack(records.text(first, records_per_part));
    if (packed.size() > room()) break;
    add_packed(name + '/' + std::to_string(first / records_per_part), packed);
  }
}

void Page::write(const std::filesystem::path& path, std::string_view script) const {
  PendingFile file(path);
  std::string_view rest = assets::page;
  const auto fill = [&](std::string_view slot, std::string_view content) {
    const std::size_t at = rest.find(slot);
    file.append(rest.substr(0, at));
    file.append(content);
    rest.remove_prefix(at + slot.size());
  };
  fill("{{style}}", assets::style);
  fill("{{parts}}", parts_ + '}');
  fill("{{common_script}}", assets::common_script);
  fill("{{study_script}}", script);
  file.append(rest);
  file.commit();
}

Table most_significant(const Table& table, std::size_t most) {
  RowList rows = row_range(0, table.rows());
  if (table.has("q_value")) {
    const auto q_values = table.numbers("q_value");
    std::ranges::stable_sort(rows, {}, [&](std::int32_t row) { return std::fmin(q_values[row], 2.0); });
  }
  rows.resize(std::min(most, rows.size()));
  return table.take(rows);
}

RowList thin_out(const RowList& rows, std::size_t most) {
  RowList kept(std::min(most, rows.size()));
  for (std::size_t i = 0; i < kept.size(); ++i) kept[i] = rows[i * rows.size() / kept.size()];
  return kept;
}

RowList histogram(const std::vector<float>& values, const RowList& rows, float low, float high, int bins) {
  RowList counts(bins);
  for (const std::int32_t row : rows) {
    const float position = (values[row] - low) / (high - low) * bins;
    if (!std::isnan(position)) ++counts[static_cast<int>(std::clamp<float>(position, 0, bins - 1))];
  }
  return counts;
}

}  // namespace guidesweep::publish
