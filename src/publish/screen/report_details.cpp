#include "in_order.hpp"
#include "screen/views.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>

namespace guidesweep::publish {
namespace {

constexpr std::size_t genes_shown = 20;
constexpr std::size_t finely_drawn = 200;  // The strongest comparisons, however large the screen is.
constexpr std::size_t most_eta_points = 12;
constexpr int score_bins = 28;
constexpr int angle_bins = 12;

// Points in latent plots, per class of cell.
constexpr std::size_t points_in_all = 150'000;
constexpr std::size_t most_points = 400;
constexpr std::size_t fewest_points = 12;

/// The range of the finite values, widened if it is a point.
std::vector<float> finite_range(const std::vector<float>& values) {
  float low = INFINITY;
  float high = -INFINITY;
  for (const float value : values) {
    if (!std::isfinite(value)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  if (low > high) return {0, 1};
  return low < high ? std::vector{low, high} : std::vector{low - 1, high + 1};
}

/// Whole numbers from 0 to `steps` take far less room than the values. An unknown value is -1.
RowList to_steps(const std::vector<float>& values, const RowList& rows, const std::vector<float>& range,
                 int steps) {
  RowList positions;
  for (const std::int32_t row : rows) {
    const float share = (values[row] - range[0]) / (range[1] - range[0]);
    positions.push_back(std::isfinite(share) ? std::lround(share * steps) : -1);
  }
  return positions;
}

/// Histograms and a latent plot of the controls and of the two classes of targeted cells.
Json cell_figures(const Table& targeted, const Table& controls, std::size_t points) {
  Table cells = targeted.without({"call", "guide", "probability"});
  cells.append(controls);
  const auto& scores = cells.get<float>("score");
  const auto& x = cells.get<float>("latent_control");
  const auto& y = cells.get<float>("latent_targeted");
  const std::vector<float> score_range = finite_range(scores);
  const std::vector<float> x_range = finite_range(x);
  const std::vector<float> y_range = finite_range(y);
  const int steps = points == most_points ? 999 : 99;

  Json figures{
      {"score", array_of(score_range)}, {"x", array_of(x_range)}, {"y", array_of(y_range)}, {"steps", steps}};
  const auto add_class = [&](const char* name, const RowList& rows, std::size_t out_of) {
    if (rows.empty()) return;
    const RowList sample = thin_out(rows, (points * rows.size() + out_of - 1) / out_of);
    Json& one = figures[name];
    one["bins"] = histogram(scores, rows, score_range[0], score_range[1], score_bins);
    one["x"] = to_steps(x, sample, x_range, steps);
    one["y"] = to_steps(y, sample, y_range, steps);
    if (cells.has("angle"))
      one["angles"] =
          histogram(cells.get<float>("angle"), rows, 0, 2 * std::numbers::pi_v<float>, angle_bins);
  };
  const RowList& calls = targeted.get<std::int32_t>("call");
  add_class("control", row_range(calls.size(), controls.rows()), controls.rows());
  for (const auto& kind : {std::pair("unscored", -1), {"unperturbed", 0}, {"perturbed", 1}}) {
    const RowList rows = rows_where(calls.size(), [&](std::size_t row) { return calls[row] == kind.second; });
    add_class(kind.first, rows, calls.size());
  }
  return figures;
}

/// Each fold's search tries radii of its own, so a long curve is averaged over even steps of log η.
Table pooled_curve(const Table& curve) {
  const auto& etas = curve.get<float>("eta");
  const RowList& fits = curve.get<std::int32_t>("fits");
  const auto step_of = [&](std::size_t row) -> std::size_t {
    if (etas.size() <= most_eta_points) return row;
    return std::lround((most_eta_points - 1) * std::log(etas[row] / etas.front()) /
                       std::log(etas.back() / etas.front()));
  };
  std::vector<RowList> pools;
  for (std::size_t row = 0; row < etas.size(); ++row) {
    if (row == 0 || step_of(row) != step_of(row - 1)) pools.emplace_back();
    pools.back().push_back(row);
  }

  const auto weighted_sum = [&](const RowList& pool, const auto& value) {
    return std::transform_reduce(pool.begin(), pool.end(), 0.0F, std::plus(),
                                 [&](std::int32_t row) { return fits[row] * value(row); });
  };
  const auto total_fits = [&](const RowList& pool) {
    return weighted_sum(pool, [](std::int32_t) { return 1.0F; });
  };
  TableBuilder pooled("", pools);
  for (const std::string column : {"eta", "accuracy", "auc"}) {
    const auto value = [&](std::int32_t row) { return curve.get<float>(column)[row]; };
    pooled.add(column, [&](const RowList& pool) { return weighted_sum(pool, value) / total_fits(pool); });
  }
  Table table = pooled.done();
  for (Column& column : table.columns) column = to_digits(column, 3);
  return table.join(TableBuilder("", pools).add("fits", total_fits).done());
}

Table top_genes(const Table& genes, double fdr) {
  const Table top = genes.take(row_range(0, std::min(genes_shown, genes.rows())));
  return Table{"",
               {top["gene"], to_decimals(top["mean_rank"], 1), to_decimals(top["std_rank"], 1),
                to_decimals(top["log2fc"], 2), to_digits(top["q_value"], 2)}}
      .join(TableBuilder("", top.numbers("q_value"))
                .add("significant", [&](double q) { return q < fdr; })
                .done());
}

/// Where the genes that did not change lie in a volcano plot, as the squares of a grid that hold any.
Json unchanged_genes(const std::vector<double>& log2fc, const std::vector<double>& q_values, double fdr,
                     int fineness) {
  const int half_width = 40 * fineness, height = 16 * fineness;
  const auto is_drawn = [&](std::size_t gene) {
    return q_values[gene] >= fdr && std::isfinite(log2fc[gene]);
  };
  double widest = 0.01;
  for (std::size_t gene = 0; gene < log2fc.size(); ++gene) {
    if (is_drawn(gene)) widest = std::max(widest, std::abs(log2fc[gene]));
  }
  const double x_step = widest / half_width, y_step = -std::log10(fdr) / height;
  Texts rows(height + 1,
             std::string(2 * half_width + 1, '0'));  // These pack far better than lists of places.
  for (std::size_t gene = 0; gene < log2fc.size(); ++gene) {
    if (!is_drawn(gene)) continue;
    const int y = q_values[gene] < 1 ? static_cast<int>(-std::log10(q_values[gene]) / y_step) : 0;
    rows[y][half_width + std::lround(log2fc[gene] / x_step)] = '1';
  }
  return {{"x_step", x_step}, {"y_step", y_step}, {"rows", rows}};
}

/// The controls, then each guide's cells. A level is ln(1 + expression), in tenths.
Json knock_down_strips(const ResultsFile& results, const Table& cells) {
  constexpr std::int32_t controls = -2;
  std::map<std::int32_t, RowList> levels;
  for (std::size_t row = 0; row < cells.rows(); ++row) {
    const bool is_control = cells.get<std::uint8_t>("is_control")[row] != 0;
    levels[is_control ? controls : cells.get<std::int32_t>("guide")[row]].push_back(
        static_cast<std::int32_t>(std::lround(10 * std::log1p(cells.get<float>("expression")[row]))));
  }
  Json strips = Json::array();
  for (auto& [guide, own] : levels) {
    std::ranges::sort(own, std::greater());
    const std::string name = guide == controls ? "controls"
                             : guide < 0       ? "targeted"
                                         : std::get<Texts>(results.texts("levels/guide").values).at(guide);
    strips.push_back({{"name", name}, {"levels", own}});
  }
  return strips;
}

/// Per input, its gene and each unit's weight as a digit: 0 if it was pruned, and 9 for the largest.
Json layer_picture(const Table& weights) {
  const auto& values = weights.get<float>("weight");
  const float largest = std::abs(std::ranges::max(values, {}, [](float value) { return std::abs(value); }));
  const RowList &inputs = weights.get<std::int32_t>("input"), &units = weights.get<std::int32_t>("unit");
  RowList genes(inputs.back() + 1, -1);
  Texts digits(genes.size());
  for (std::size_t row = 0; row < values.size(); ++row) {
    genes.at(inputs[row]) = weights.get<std::int32_t>("gene")[row];
    digits[inputs[row]].resize(units[row], '0');
    digits[inputs[row]] += static_cast<char>('1' + std::lround(8 * std::abs(values[row]) / largest));
  }
  return {{"gene", genes}, {"digits", digits}};
}

}  // namespace

void add_details(Page& page, const ResultsFile& results, const Comparisons& comparisons,
                 const RowList& shown) {
  constexpr std::size_t least_bytes_each = 600;
  RowList drawn = shown;
  drawn.resize(std::min(shown.size(), page.room() / least_bytes_each));
  Records details(drawn, comparisons.all().rows());
  const auto add_from = [&](const std::string& table, const auto& figure) {
    if (!results.has(table)) return;
    results.for_each_group(table, [&](std::size_t comparison, const Table& rows) {
      if (details.has(comparison)) details.add(comparison, table, figure(comparison, rows));
    });
  };

  add_from("genes", [&](std::size_t, const Table& genes) { return top_genes(genes, comparisons.fdr()); });
  add_from("guides", [&](std::size_t, const Table& guides) {
    return results.decode(guides.without({"comparison", "p_value", "mean_score"}));
  });
  add_from("eta_curves", [](std::size_t, const Table& curve) { return pooled_curve(curve); });
  add_from("knock_down", [&](std::size_t, const Table& cells) { return knock_down_strips(results, cells); });
  add_from("layers", [](std::size_t, const Table& sizes) { return sizes.without({"comparison"}); });
  add_from("layer_weights", [](std::size_t, const Table& weights) { return layer_picture(weights); });
  RowList with_effects = drawn;
  std::erase_if(with_effects,
                [&](auto row) { return results.version() == 1 || !comparisons.has_effects(row); });
  const auto volcano = [&](std::size_t i) {
    const std::int32_t row = with_effects[i];
    return unchanged_genes(comparisons.effects(row, "log2fc"), comparisons.effects(row, "q_value"),
                           comparisons.fdr(), details.place(row) < finely_drawn ? 3 : 1);
  };
  in_order(0, with_effects.size(), volcano,
           [&](std::size_t i, const Json& grid) { details.add(with_effects[i], "unchanged", grid); });

  const auto points_for = [&](std::size_t position) {
    const std::size_t share = points_in_all / (position < finely_drawn ? 1 : drawn.size());
    return std::clamp(share, fewest_points, most_points);
  };
  const Table controls = results.read("controls");
  const RowList& keys = controls.get<std::int32_t>("comparison");
  add_from("cells", [&](std::size_t comparison, const Table& cells) {
    const auto [first, end] =
        std::equal_range(keys.begin(), keys.end(), static_cast<std::int32_t>(comparison));
    return cell_figures(cells, controls.take(row_range(first - keys.begin(), end - first)),
                        points_for(details.place(comparison)));
  });
  page.add_while_room("details", details);
}

}  // namespace guidesweep::publish
