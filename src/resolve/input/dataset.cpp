#include <algorithm>
#include <set>

#include "input/steps.hpp"
#include "resolve/open_object.hpp"

namespace guidesweep::resolve {
namespace {

/// Matrices with one list of barcodes, as STARsolo writes them, count the same cells in several ways.
void refuse_recounts(const std::vector<Lane>& lanes) {
  std::map<std::filesystem::path, const Lane*> readers;
  for (const Lane& lane : lanes) {
    if (!lane.format.ends_with("mtx")) continue;
    const Lane* first = readers.emplace(lane.files[1], &lane).first->second;
    if (first->files.front() == lane.files.front()) continue;
    throw InputError("{} and {} both count the cells of {}. Name the one matrix file to read.", first->name,
                     lane.name, lane.files[1].string());
  }
}

/// For each path, the shortest telling name: its stem, or the folder in which it differs from the others.
std::vector<std::string> lane_names(const std::vector<std::filesystem::path>& files) {
  std::vector<std::filesystem::path> rests;
  std::set<std::filesystem::path> seen;
  for (const auto& file : files) {
    if (!seen.insert(canonical(file)).second) throw InputError("{} is given twice.", file.string());
    auto rest = (absolute(file) / "").lexically_normal().parent_path();
    if (rest.extension() == ".gz") rest.replace_extension();
    rests.push_back(rest.replace_extension());
  }
  // Samples of several runs differ in two places: run1_day3, run2_day3.
  std::vector<std::string> names(files.size());
  while (std::set(names.begin(), names.end()).size() < names.size() && rests.front().has_relative_path()) {
    const auto is_first = [&](const auto& rest) { return rest.filename() == rests.front().filename(); };
    const bool differs = !std::ranges::all_of(rests, is_first);
    for (std::size_t lane = 0; lane < files.size(); ++lane) {
      if (differs)
        names[lane] = rests[lane].filename().string() + (names[lane].empty() ? "" : '_' + names[lane]);
      rests[lane] = rests[lane].parent_path();
    }
  }
  for (auto& name : names) name = name.empty() ? "lane" : name;
  make_unique(names);
  return names;
}

Lane merge_inputs(std::vector<Lane> lanes, const Paths& files) {
  if (lanes.size() == 1) return std::move(lanes.front());
  refuse_recounts(lanes);
  const auto is_ssae_file = [](const Lane& lane) { return !lane.controls.empty(); };
  if (std::ranges::all_of(lanes, is_ssae_file)) return merge_ssae_files(std::move(lanes), lane_names(files));
  if (const auto odd = std::ranges::find_if_not(lanes, is_ssae_file);
      std::ranges::any_of(lanes, is_ssae_file)) {
    throw InputError("{} has no numeric Label row, as other inputs do. Give files of one kind.", odd->name);
  }
  Lane merged = merge_lanes(std::move(lanes), lane_names(files), KeepGenes::of_all_lanes);
  merged.notes.push_back(fmt::format("Each input is a batch: {}.", quote_some(merged.lane.levels)));
  return merged;
}

/// One input may stand for several matrices. Those of `cellranger multi` are samples, and so conditions.
std::vector<Lane> open_input(const std::filesystem::path& input, const Request& request) {
  const Paths files = find_matrix_files(input);
  std::vector<Lane> lanes;
  std::vector<std::string> notes;
  for (const auto& file : files) {
    const std::string sample = files.size() > 1 ? sample_of_file(file) : "";
    try {
      lanes.push_back(open_lane(file, (files.size() == 1 ? input : file).string(), request));
    } catch (const EmptyMatrix&) {
      if (sample.empty() || (lanes.empty() && file == files.back())) throw;
      notes.push_back(fmt::format("The sample {} has no cells.", quote(sample)));
      continue;
    }
    if (sample.empty()) continue;
    Lane& lane = lanes.back();
    lane.cell_table.set("condition", Labels{{sample}, std::vector<std::int32_t>(lane.cells.size())});
    lane.notes.emplace_back(
        "The samples of cellranger multi are a screen's conditions. --condition-column none pools them.");
  }
  lanes.front().notes.insert(lanes.front().notes.end(), notes.begin(), notes.end());
  return lanes;
}

/// A barcode of Flex is 16 letters for the droplet, then 8 for the sample's probes, then the well.
void add_probe_barcodes(Lane& lane) {
  std::vector<std::string> probes;
  for (const auto& cell : lane.cells) {
    if (cell.find_first_not_of("ACGT") != 24 || cell[24] != '-') return;
    probes.push_back(cell.substr(16, 8));
  }
  const Labels labels = make_labels(probes);
  if (labels.levels.size() < 2 || labels.levels.size() > 16 ||
      (!lane.files.empty() && !sample_of_file(lane.files.front()).empty()))
    return;
  lane.cell_table.set("probe_barcode", labels);
  lane.notes.emplace_back(
      "The cells have several probe barcodes, as the samples of Flex do. --condition-column probe_barcode "
      "analyses them apart.");
}

Lane sort_features(const Contents& contents, const Request& request, Lane lane) {
  lane.format = contents.format;
  arrange(choose_matrices(contents, request, lane), lane);
  add_probe_barcodes(lane);
  if (request.wanted == FeatureKind::gene && lane.genes.empty())
    throw InputError("{} has no Gene Expression features. Give the matrix that has the genes.", lane.name);
  return lane;
}

Lane open_lanes(const ReadOptions& options, const std::shared_ptr<const Object>& object) {
  const auto& counts = options.guide_counts;
  if (options.inputs.empty()) throw InputError("no input is given.");
  if (counts.size() > 1 && counts.size() != options.inputs.size()) {
    throw InputError("--guide-counts names {} files for {} inputs. Give one for each input, or one for all.",
                     counts.size(), options.inputs.size());
  }
  const Annotations listed = read_tag_tables(options);
  Paths files;
  std::vector<Lane> lanes;
  if (object) {
    Lane lane;
    lane.name = options.inputs.front();
    const Contents contents = read_contents(object, lane.name);
    lanes.push_back(sort_features(contents, {options, listed}, std::move(lane)));
  }
  for (std::size_t input = 0; !object && input < options.inputs.size(); ++input) {
    for (Lane& lane : open_input(options.inputs[input], {options, listed})) {
      files.push_back(lane.files.front());
      const auto guides = counts.size() > 1 ? counts[input]
                          : counts.empty()  ? guides_beside(files.back())
                                            : "";
      if (!guides.empty()) add_guide_counts(lane, guides, listed);
      lanes.push_back(std::move(lane));
    }
  }

  // Tables that are alike, one for each input, go with the inputs in order and use their own barcodes.
  std::vector<Table> tables(options.cell_tables.size());
  std::ranges::transform(options.cell_tables, tables.begin(), read_cell_table);
  const auto is_alike = [&](const Table& table) { return table.names() == tables.front().names(); };
  if (tables.size() == lanes.size() && std::ranges::all_of(tables, is_alike)) {
    for (std::size_t lane = 0; lane < lanes.size(); ++lane) join_cell_tables(lanes[lane], {&tables[lane], 1});
    tables.clear();
  }
  Lane dataset = merge_inputs(std::move(lanes), files);
  if (counts.size() == 1) add_guide_counts(dataset, counts.front(), listed);
  dataset.has_guide_counts_apart = !counts.empty();
  join_cell_tables(dataset, tables);
  if (dataset.cell_table.find("tag_call") && !dataset.cell_table.find("condition")) {
    dataset.cell_table.set("condition", dataset.cell_table.column("tag_call"));
    dataset.notes.emplace_back(
        "The calls of tags are a screen's conditions. --condition-column none pools them.");
  }
  take_guides_from_genes(dataset);
  dataset.files.insert(dataset.files.end(), options.cell_tables.begin(), options.cell_tables.end());
  attach_tag_tables(dataset, listed, options);
  dataset.cell_table.describe_as("the cell table of " + dataset.name);
  dataset.gene_table.describe_as("the gene table of " + dataset.name);
  return dataset;
}

}  // namespace

Lane open_lane(const std::filesystem::path& file, const std::string& name, const Request& request) {
  Lane lane;
  lane.name = name;
  auto contents = read_contents(file);
  if (!contents) contents = read_text_matrix(file, request, lane);
  lane.files = contents->companions;
  lane.files.insert(lane.files.begin(), file);
  return sort_features(*contents, request, std::move(lane));
}

Dataset open_object(const ReadOptions& options, const std::shared_ptr<const Object>& object) {
  Lane merged = open_lanes(options, object);
  merged.matrix = combine(std::move(merged.placements));
  return std::move(static_cast<Dataset&>(merged));
}

}  // namespace guidesweep::resolve

namespace guidesweep::io {

Dataset open_dataset(const ReadOptions& options) {
  return resolve::open_object(options, nullptr);
}

}  // namespace guidesweep::io
