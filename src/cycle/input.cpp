#include "input.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "data/text.hpp"
#include "guidesweep/base/error.hpp"
#include "read/text_table.hpp"
#include "resolve/gene_finder.hpp"

namespace guidesweep::cycle {
namespace {

std::optional<ring::Stage> stage_named(std::string_view text) {
  if (data::is_one_of(text, {"s", "g1s", "sphase", "sgenes"})) return ring::Stage::s;
  if (data::is_one_of(text, {"g2m", "g2", "m", "g2mphase", "g2mgenes"})) return ring::Stage::g2m;
  return std::nullopt;
}

std::vector<ring::NamedMarker> markers_in(const io::TextRows& rows, const std::filesystem::path& file) {
  if (rows.empty() || rows.front().size() < 2) {
    throw InputError("{}: markers need two columns, the gene and its phase (S or G2M).", file.string());
  }
  std::vector<ring::NamedMarker> markers;
  const std::vector<std::string>& top = rows.front();
  if (std::ranges::all_of(top, [](const std::string& heading) { return stage_named(heading).has_value(); })) {
    for (const auto& row : std::span(rows).subspan(1)) {
      for (std::size_t column = 0; column < row.size(); ++column) {
        if (const auto stage = stage_named(top[column]); stage && !row[column].empty()) {
          markers.push_back({row[column], *stage});
        }
      }
    }
    return markers;
  }

  // Any other column may hold the gene: tables often give both its symbol and its id.
  for (const auto& row : rows) {
    std::optional<ring::Stage> stage;
    for (const std::string& field : row) stage = stage ? stage : stage_named(field);
    if (!stage && &row == &top) continue;
    if (!stage) {
      throw InputError("{}: the row {} has no phase. Give each gene S or G2M.", file.string(),
                       data::quote_some(row));
    }
    for (const std::string& field : row) {
      if (!field.empty() && !stage_named(field)) markers.push_back({field, *stage});
    }
  }
  return markers;
}

std::vector<ring::Marker> find_markers(std::span<const ring::NamedMarker> list,
                                       const resolve::GeneFinder& finder) {
  std::map<std::uint32_t, ring::Stage> stages;
  for (const ring::NamedMarker& marker : list) {
    std::vector<std::string> names = marker.ids;
    names.push_back(marker.symbol);
    for (const std::string& name : names) {
      for (const std::uint32_t gene : finder.named(name)) stages.emplace(gene, marker.stage);
    }
  }
  std::vector<ring::Marker> found;
  found.reserve(stages.size());
  for (const auto& [gene, stage] : stages) found.push_back({gene, stage});
  return found;
}

}  // namespace

SideInformation built_in_markers(const data::Annotations& input) {
  const resolve::GeneFinder finder(input);
  std::vector<ring::NamedMarker> list = ring::tirosh_markers();
  SideInformation known{.markers = find_markers(list, finder),
                        .histones = find_markers(ring::histone_markers(), finder)};
  std::erase_if(list, [](const ring::NamedMarker& marker) { return !marker.is_silent_at_rest; });
  known.proliferation_genes = ring::genes_of(find_markers(list, finder));
  return known;
}

std::vector<ring::Marker> read_markers(const std::filesystem::path& file, const data::Annotations& input) {
  std::vector<ring::Marker> markers =
      find_markers(markers_in(io::read_text_rows(file), file), resolve::GeneFinder(input));
  if (!ring::covers_both_phases(markers)) {
    throw InputError(
        "{}: {} of its genes are in {}, and at least {} each of S and G2M are needed. The input names "
        "its genes like {}.",
        file.string(), markers.size(), input.name, ring::fewest_markers,
        data::quote_some(input.gene_symbols, 3));
  }
  return markers;
}

std::vector<ring::Marker> markers_among(const Genes& genes, std::span<const ring::Marker> markers) {
  std::vector<ring::Marker> found;
  for (const ring::Marker& marker : markers) {
    const auto place = std::ranges::lower_bound(genes, marker.gene);
    if (place != genes.end() && *place == marker.gene) {
      found.push_back({static_cast<std::uint32_t>(place - genes.begin()), marker.stage});
    }
  }
  return found;
}

std::vector<bool> genes_of_type(const data::Annotations& input, const std::string& column,
                                const std::vector<std::string>& types) {
  const std::optional<std::string> name =
      column.empty() ? input.gene_table.find_any({"gene_type", "gene_biotype", "biotype", "feature_biotype"})
                     : input.gene_table.require(column);
  if (!name) {
    throw InputError(
        "--gene-type: {} has no column of gene types. Name one with --gene-type-column, or keep every "
        "gene with --gene-type all.",
        input.name);
  }

  const data::Labels labels = input.gene_table.labels(*name);
  std::vector<bool> wanted(labels.levels.size());
  for (const std::string& type : types) {
    bool found = false;
    for (std::size_t level = 0; level < wanted.size(); ++level) {
      if (data::fold(labels.levels[level]) == data::fold(type)) wanted[level] = found = true;
    }
    if (!found) {
      throw InputError("--gene-type: no gene of {} has the type {}. Its column {} holds {}.", input.name,
                       data::quote(type), data::quote(*name), data::quote_some(labels.levels, 10));
    }
  }
  std::vector<bool> allowed;
  for (const std::int32_t code : labels.codes)
    allowed.push_back(code != data::Labels::missing && wanted[code]);
  return allowed;
}

std::vector<float> times_as_angles(const data::Annotations& input, const std::string& column, double period) {
  const std::vector<double> times = input.cell_table.numbers(column);
  std::vector<double> distinct;
  std::ranges::copy_if(times, std::back_inserter(distinct), [](double time) { return std::isfinite(time); });
  std::ranges::sort(distinct);
  distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  if (distinct.size() < 3) {
    throw InputError(
        "--time-column: the column {} of {} has {} different times, and a circle needs at least 3.",
        data::quote(column), input.name, distinct.size());
  }

  if (period == 0) {
    double step = distinct[1] - distinct[0];
    for (std::size_t k = 2; k < distinct.size(); ++k) step = std::min(step, distinct[k] - distinct[k - 1]);
    period = distinct.back() - distinct.front() + step;
  }
  std::vector<float> angles;
  angles.reserve(times.size());
  for (const double time : times)
    angles.push_back(ring::turn * static_cast<float>(std::fmod(time / period, 1)));
  return angles;
}

void drop_outside_quartiles(data::CellDesign& design) {
  const Cells kept = kept_cells(design);
  std::vector<float> sizes;
  for (const std::uint32_t cell : kept) sizes.push_back(design.library_size[cell]);
  std::ranges::sort(sizes);
  const std::size_t quarter = sizes.size() / 4;

  const auto reason = static_cast<std::int32_t>(design.dropped.levels.size());
  design.dropped.levels.emplace_back("UMIs outside the quartiles");
  for (const std::uint32_t cell : kept) {
    const float size = design.library_size[cell];
    if (size >= sizes[quarter] && size <= sizes[sizes.size() - 1 - quarter]) continue;
    design.dropped.codes[cell] = reason;
    design.condition.codes[cell] = design.batch.codes[cell] = design.type.codes[cell] = data::Labels::missing;
  }
}

}  // namespace guidesweep::cycle
