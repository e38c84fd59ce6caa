#include "screen/views.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "hdf5/h5ad_writer.hpp"
#include "in_order.hpp"
#include "screen/comparisons.hpp"
#include "store/contents.hpp"

namespace guidesweep::publish {
namespace {

hdf5::H5adMatrix& start_layer(hdf5::H5adWriter& writer, const std::string& name, bool doubles = false) {
  return writer.matrix(
      name,
      {.layout = hdf5::H5adMatrixOptions::Layout::dense, .gzip = 1, .doubles = doubles, .shuffle = true});
}

hdf5::H5adWriter::Column to_obs(const Column& column) {
  const auto convert = []<class T>(const std::vector<T>& values) -> hdf5::H5adWriter::Column {
    if constexpr (std::is_same_v<T, std::string>) {
      return data::make_labels(values);
    } else if constexpr (std::is_same_v<T, std::uint8_t>) {
      return std::vector<bool>(values.begin(), values.end());
    } else if constexpr (std::is_integral_v<T>) {
      return std::vector<std::int32_t>(values.begin(), values.end());
    } else {
      return values;
    }
  };
  return std::visit(convert, column.values);
}

/// The target alone where there is one condition.
Texts signature_names(const Table& figures) {
  Texts names = figures.get<std::string>("target");
  const Texts& conditions = figures.get<std::string>("condition");
  if (std::ranges::adjacent_find(conditions, std::not_equal_to()) == conditions.end()) return names;
  for (std::size_t row = 0; row < names.size(); ++row) names[row] += '|' + conditions[row];
  return names;
}

/// A dense layer with one row per exported comparison. A comparison that it is not given is all NaN.
class SignatureLayer {
 public:
  SignatureLayer(hdf5::H5adWriter& writer, const std::string& name, const RowList& exported,
                 std::size_t genes)
      : matrix_(start_layer(writer, name)), left_(exported), row_(genes) {}

  /// `fill` sets the known entries of the row. Comparisons come in ascending order.
  void add(std::size_t comparison, const std::function<void(std::span<float>)>& fill) {
    for (; !left_.empty() && std::cmp_less_equal(left_.front(), comparison); left_ = left_.subspan(1)) {
      std::ranges::fill(row_, NAN);
      if (std::cmp_equal(left_.front(), comparison)) fill(row_);
      matrix_.append(row_);
    }
  }

  void finish() { add(SIZE_MAX, {}); }

 private:
  hdf5::H5adMatrix& matrix_;
  std::span<const std::int32_t> left_;
  std::vector<float> row_;
};

template <class T>
void add_listed(SignatureLayer& layer, std::size_t comparison, const Table& listed, std::string_view column) {
  layer.add(comparison, [&](std::span<float> out) {
    const RowList& genes = listed.get<std::int32_t>("gene");
    const std::vector<T>& values = listed.get<T>(column);
    for (std::size_t row = 0; row < genes.size(); ++row) {
      if (std::cmp_less(static_cast<std::uint32_t>(genes[row]), out.size())) out[genes[row]] = values[row];
    }
  });
}

}  // namespace

void write_signatures(const ResultsFile& results, const std::filesystem::path& path) {
  const Comparisons comparisons(results);
  const RowList exported = comparisons.tested(comparisons.real());
  const Table figures = comparisons.figures(exported);
  const auto& genes = std::get<Texts>(results.texts(gene_names).values);

  hdf5::H5adWriter writer(path, signature_names(figures), genes);
  for (const Column& column : figures.columns) writer.obs(column.name, to_obs(column));
  writer.var("symbol", std::get<Texts>(results.texts("input_genes/symbol").values));
  for (const std::string name : {"program_version", "input", "fingerprint", "methods"}) {
    writer.uns("guidesweep/" + name, results.attribute(name));
  }

  const bool is_whole = results.version() > 1;
  for (const std::string name : {"log2fc", "log2fc_se", "responder_log2fc", "p_value", "q_value"}) {
    hdf5::H5adMatrix& layer = start_layer(writer, name, name.ends_with("_value"));
    in_order(
        0, exported.size(), [&](std::size_t row) { return comparisons.effects(exported[row], name); },
        [&](std::size_t, const std::vector<double>& values) { layer.append_doubles(values); });
    if (!is_whole) break;
  }
  writer.share_as_x("log2fc");

  SignatureLayer rank(writer, "rank", exported, genes.size());
  SignatureLayer weight(writer, "weight", exported, genes.size());
  std::optional<SignatureLayer> q_value;
  if (!is_whole) q_value.emplace(writer, "q_value", exported, genes.size());
  results.for_each_group("genes", [&](std::size_t comparison, const Table& listed) {
    add_listed<std::int32_t>(rank, comparison, listed, "rank");
    add_listed<float>(weight, comparison, listed, "weight");
    if (q_value) add_listed<float>(*q_value, comparison, listed, "q_value");
  });
  rank.finish();
  weight.finish();
  if (q_value) q_value->finish();
  writer.finish();
}

}  // namespace guidesweep::publish
