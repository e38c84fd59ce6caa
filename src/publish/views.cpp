#include <fmt/format.h>
#include <fmt/ranges.h>
#include <oneapi/tbb/parallel_for_each.h>

#include <algorithm>
#include <numeric>

#include "base/file.hpp"
#include "guidesweep/base/error.hpp"
#include "publish/publish.hpp"
#include "study_views.hpp"

namespace guidesweep::publish {
namespace {

void write_summary(const ResultsFile& results, const std::filesystem::path& path);

std::vector<StudyViews> all_studies() {
  std::vector studies{screen_views(), cycle_views()};
  for (StudyViews& study : studies) study.views.push_back({"summary.json", write_summary});
  return studies;
}

StudyViews study_of(const ResultsFile& results) {
  for (StudyViews& views : all_studies()) {
    if (views.study == results.attribute("study")) return std::move(views);
  }
  throw InputError("{} holds the unknown study '{}'. Use guidesweep {}, which wrote it.", results_name,
                   results.attribute("study"), results.attribute("program_version"));
}

ResultsFile open_view(const std::filesystem::path& folder, const View& view) {
  ResultsFile results = ResultsFile::open(folder);
  study_of(results).choose(results, view);
  return results;
}

std::string dropped_line(const ResultsFile& results) {
  const Table dropped = results.read("dropped");
  const auto& counts = dropped.get<std::int32_t>("cells");
  const std::size_t total = results.rows("input_cells");
  if (counts.empty()) return fmt::format("None of the {} cells was dropped.", total);
  Texts reasons;
  for (std::size_t row = 0; row < counts.size(); ++row) {
    reasons.push_back(fmt::format("{} ({})", dropped.get<std::string>("reason")[row], counts[row]));
  }
  return fmt::format("Dropped {} of {} cells: {}.", std::reduce(counts.begin(), counts.end()), total,
                     fmt::join(reasons, ", "));
}

Texts findings(const ResultsFile& results) {
  Texts lines = study_of(results).summary(results);
  lines.push_back(dropped_line(results));
  return lines;
}

void write_summary(const ResultsFile& results, const std::filesystem::path& path) {
  nlohmann::json summary = study_of(results).figures(results);
  for (const char* name : {"study", "program_version", "input", "methods"})
    summary[name] = results.attribute(name);
  summary["cells"] = results.rows("input_cells");
  summary["notes"] = results.read("notes").get<std::string>("text");
  summary["findings"] = findings(results);
  PendingFile file(path);
  file.append(summary.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
  file.commit();
}

}  // namespace

void write_view(const std::filesystem::path& from, const std::filesystem::path& file, const View& view) {
  const ResultsFile results = open_view(from, view);
  for (const ViewFile& one : study_of(results).views) {
    if (one.name == file.filename()) one.write(results, file);
  }
}

void write_views(const engine::World& world, const std::filesystem::path& from,
                 const std::filesystem::path& folder, const View& view) {
  world.together([&] {
    // Hundreds of ranks need not open the file to learn that they have no view to write.
    if (static_cast<std::size_t>(world.rank()) >= published_names().size()) return;
    const ResultsFile results = open_view(from, view);
    const std::vector<ViewFile> views = study_of(results).views;
    std::vector<ViewFile> only_read;
    for (std::size_t v = world.rank(); v < views.size(); v += world.size()) {
      if (views[v].writes_hdf5) {
        views[v].write(results, folder / views[v].name);
      } else {
        only_read.push_back(views[v]);
      }
    }
    tbb::parallel_for_each(only_read, [&](const ViewFile& one) { one.write(results, folder / one.name); });
  });
}

std::vector<std::string> closing_lines(const std::filesystem::path& folder, const View& view) {
  Texts lines = findings(open_view(folder, view));
  lines.push_back(
      fmt::format("Open {} in a browser; the tables are beside it.", (folder / "report.html").string()));
  return lines;
}

std::vector<std::string> published_names() {
  Texts names{std::string(results_name)};
  for (const StudyViews& study : all_studies()) {
    for (const ViewFile& view : study.views) {
      if (std::ranges::count(names, view.name) == 0) names.emplace_back(view.name);
    }
  }
  return names;
}

}  // namespace guidesweep::publish
