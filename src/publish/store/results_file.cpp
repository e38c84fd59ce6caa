#include "store/results_file.hpp"

#include <algorithm>
#include <numeric>
#include <optional>

#include "base/file.hpp"
#include "guidesweep/base/error.hpp"
#include "numerics/narrow.hpp"
#include "store/contents.hpp"

namespace guidesweep::publish {
namespace {

using hdf5::Node;

constexpr std::size_t block_bytes = 256 << 10;  // A view holds some ten times this, once it is text.

Column::Values read_numbers(const Node& dataset, const hdf5::Shape& start, const hdf5::Shape& extents) {
  const std::size_t count = std::reduce(extents.begin(), extents.end(), hsize_t{1}, std::multiplies());
  const auto read = [&]<class T>(T, hid_t type = hdf5::native_type<T>()) {
    std::vector<T> values(count);
    dataset.read(start, extents, type, values.data());
    return values;
  };
  const hdf5::Handle type = dataset.type();
  const std::size_t size = H5Tget_size(type);
  if (H5Tget_class(type) != H5T_FLOAT) {
    if (size == 1) return read(std::uint8_t{});
    return size == 2 ? Column::Values(read(std::int16_t{})) : read(std::int32_t{});
  }
  if (size == 2) return numerics::widen(read(std::uint16_t{}, type));
  if (size == sizeof(double)) return read(double{});
  const bool is_narrow = H5Tget_ebias(type) == H5Tget_ebias(H5T_NATIVE_DOUBLE);
  return is_narrow ? Column::Values(numerics::widen(read(std::uint32_t{}, type))) : read(float{});
}

}  // namespace

ResultsFile ResultsFile::open(const std::filesystem::path& path) {
  if (std::filesystem::is_regular_file(path)) return ResultsFile(path);
  if (appears(path / results_name)) return ResultsFile(path / results_name);
  throw InputError(
      "There is no {0} in {1}. Name the --out folder of a finished run; `guidesweep status {1}` shows how "
      "far a run is.",
      results_name, path.string());
}

ResultsFile::ResultsFile(const std::filesystem::path& path)
    : path_(path), is_sealed_(!checked_seal(path).empty()), root_(Node::open(path)) {
  const auto version = root_.attribute("format_version");
  if (attribute("format") != format_name || !version) {
    throw InputError("{} is not a results file of guidesweep. Name the one in a run's --out folder.",
                     path.string());
  }
  version_ = version->numbers<int>().at(0);
  if (version_ < 1 || version_ > format_version) {
    throw InputError(
        "{} has format version {}, and this program reads versions 1 to {}. Use guidesweep {}, which wrote "
        "it.",
        path.string(), version_, format_version, attribute("program_version"));
  }
  if (version_ > 1 && !is_sealed_) refuse_changed_results(path);
}

void ResultsFile::save_revised(const std::filesystem::path& path, const Texts& tables) const {
  PendingFile pending(path);
  std::filesystem::copy_file(path_, pending.path(), std::filesystem::copy_options::overwrite_existing);
  hdf5::Output file = hdf5::Output::reopen(pending.path(), path, [](hid_t) {});
  for (const auto& [name, value] : revision_.attributes) file.attribute(name, value);
  for (const auto& [name, value] : revision_.options) file.at("options").attribute(name, value);
  for (const std::string& table : tables) {
    for (const Column& column : read(table).columns)
      write_slice(file.at(table + '/' + column.name), 0, column);
  }
  file.close();
  seal(pending.path());
  pending.commit();
}

std::string ResultsFile::attribute(const std::string& name) const {
  const std::scoped_lock lock(*mutex_);
  return find_value(revision_.attributes, name).value_or(root_.text_attribute(name));
}

Record ResultsFile::options() const {
  const std::scoped_lock lock(*mutex_);
  const Node group = root_.at("options");
  Record record;
  for (const std::string& name : group.attributes())
    record.emplace_back(name, find_value(revision_.options, name).value_or(group.text_attribute(name)));
  return record;
}

Texts ResultsFile::column_names(const std::string& table) const {
  const std::scoped_lock lock(*mutex_);
  const Node group = root_.at(table);
  const auto names = group.attribute("columns");
  if (!names || names->size() == 0)
    throw InputError("{} lists no columns. The file is damaged.", group.where());
  return names->texts();
}

bool ResultsFile::has(const std::string& table) const {
  const std::scoped_lock lock(*mutex_);
  return root_.has(table);
}

std::size_t ResultsFile::rows(const std::string& table) const {
  const std::scoped_lock lock(*mutex_);
  const Node column = root_.at(table).at(column_names(table).front());
  return column.stored_size() == 0 ? 0 : column.shape().at(0);
}

const Column& ResultsFile::texts(const std::string& path) const {
  const std::scoped_lock lock(*mutex_);
  if (!texts_.contains(path)) texts_.emplace(path, Column{path, root_.at(path).texts()});
  return texts_.at(path);
}

Column ResultsFile::read_column(const std::string& table, const std::string& name, std::size_t first_row,
                                std::size_t count) const {
  const std::scoped_lock lock(*mutex_);
  const std::string path = table + '/' + name;
  if (!datasets_.contains(path)) datasets_.emplace(path, root_.at(path));
  const Node& dataset = datasets_.at(path);
  if (dataset.holds_text()) return {name, texts(path).take(row_range(first_row, count)).values};

  hdf5::Shape extents = dataset.shape();
  extents.at(0) = count;
  hdf5::Shape start(extents.size());
  start[0] = first_row;
  return {name, read_numbers(dataset, start, extents), dataset.text_attribute("levels"),
          extents.size() > 1 ? extents[1] : 0};
}

Table ResultsFile::read(const std::string& table, std::size_t first_row, std::size_t count) const {
  Table rows{table};
  for (const std::string& name : column_names(table)) {
    rows.columns.push_back(read_column(table, name, first_row, count));
  }
  revision_.edit(rows);
  return rows;
}

Table ResultsFile::read(const std::string& table, const Texts& columns) const {
  Table part{table};
  for (const std::string& name : columns) part.columns.push_back(read_column(table, name, 0, rows(table)));
  return part;
}

Table ResultsFile::decode(Table table) const {
  for (Column& column : table.columns) {
    if (column.levels.empty()) continue;
    column.values = texts(column.levels).take(std::get<RowList>(column.values)).values;
    column.levels.clear();
  }
  return table;
}

void ResultsFile::for_each_block(const std::string& table,
                                 const std::function<void(const Table&)>& visit) const {
  const std::size_t total = rows(table);
  if (total == 0) return visit(read(table));
  const std::size_t step = 1 + block_bytes / read(table, 0, 1).bytes();
  for (std::size_t first = 0; first < total; first += step)
    visit(read(table, first, std::min(step, total - first)));
}

void ResultsFile::for_each_group(const std::string& table,
                                 const std::function<void(std::size_t key, const Table&)>& visit) const {
  // A group may go on in the next block, so it is visited only when another starts.
  std::optional<Table> group;
  std::int32_t key = 0;
  for_each_block(table, [&](const Table& block) {
    const auto& keys = std::get<RowList>(block.columns.front().values);
    for (std::size_t first = 0, end = 0; first < keys.size(); first = end) {
      while (end < keys.size() && keys[end] == keys[first]) ++end;
      Table run = block.take(row_range(first, end - first));
      if (group && keys[first] == key) {
        group->append(run);
        continue;
      }
      if (group) visit(key, *group);
      group = std::move(run);
      key = keys[first];
    }
  });
  if (group) visit(key, *group);
}

}  // namespace guidesweep::publish
