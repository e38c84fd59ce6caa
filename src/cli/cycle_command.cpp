#include <optional>

#include "cli/commands.hpp"
#include "cli/cycle_options.hpp"
#include "cli/input_options.hpp"
#include "cli/run.hpp"
#include "guidesweep/base/error.hpp"
#include "guidesweep/studies/cycle/annotations.hpp"
#include "guidesweep/studies/cycle/corrected.hpp"
#include "guidesweep/studies/cycle/labels.hpp"
#include "guidesweep/sweep/run_folder.hpp"

namespace guidesweep::cli {
namespace {

namespace fs = std::filesystem;

struct CycleRequest {
  io::ReadOptions read;
  data::DesignOptions design;
  CycleChoices choices;
  RunOptions run;
};

/// A file that is there already may be replaced only by the run that wrote it, or on request.
void check_corrected_path(const fs::path& file, const RunOptions& run, const io::Dataset& dataset) {
  if (file.extension() != ".h5ad")
    throw InputError("--corrected {}: the name must end in .h5ad.", file.string());
  const fs::path folder = fs::weakly_canonical(fs::absolute(file)).parent_path();
  if (!fs::is_directory(folder) && folder / "" != fs::weakly_canonical(fs::absolute(run.out)) / "") {
    throw InputError("--corrected {}: there is no folder {}.", file.string(), folder.string());
  }
  if (!fs::exists(file)) return;
  for (const fs::path& input : dataset.files) {
    if (fs::equivalent(file, input)) throw InputError("--corrected {}: that is the input.", file.string());
  }
  if (!run.overwrite && !fs::exists(sweep::RunFolder(run.out).manifest_file())) {
    throw InputError("--corrected {}: the file exists. Choose another name, or add --overwrite.",
                     file.string());
  }
}

class CycleAnalysis : public Analysis {
 public:
  explicit CycleAnalysis(const CycleRequest& request) : request_(request), choices_(request.choices) {}

  io::Dataset open() override {
    io::Dataset dataset = io::open_dataset(request_.read);
    data::check_design(dataset, request_.design);
    if (choices_.has_marker_file()) {
      markers_ = studies::cycle::read_markers(choices_.markers, dataset);
    } else if (is_word(choices_.markers, "auto")) {
      markers_ = cycle::find_markers(cycle::tirosh_markers(), dataset.gene_symbols);
    }
    if (choices_.filters_gene_types()) {
      allowed_genes_ = studies::cycle::genes_of_type(dataset, choices_.gene_type_column, choices_.gene_types);
    }
    if (!choices_.time_column.empty()) {
      times_ = studies::cycle::times_as_angles(dataset, choices_.time_column, choices_.period);
    }
    if (!choices_.labels.empty()) labels_ = studies::cycle::read_labels(choices_.labels, dataset);
    if (!choices_.label_column.empty())
      labels_ = studies::cycle::labels_in_column(dataset, choices_.label_column);
    if (!choices_.load_model.empty()) {
      model_ = studies::cycle::unpack_model(results::read_cycle_model(choices_.load_model),
                                            choices_.load_model.string());
    }
    if (!choices_.corrected.empty()) check_corrected_path(choices_.corrected, request_.run, dataset);
    return dataset;
  }

  const sweep::Study& plan(const Run& run) override {
    run.world.together([&] {
      std::vector<std::string>& notes = run.description.notes;
      design_ = data::design_cells(run.dataset, request_.design, run.summary);
      std::ranges::copy(design_.notes, std::back_inserter(notes));
      if (choices_.middle_half_of_cells) studies::cycle::drop_outside_quartiles(design_);

      auto normalisation = studies::cycle::choose_normalisation(run.store, design_, run.summary,
                                                                choices_.values, choices_.scale_to);
      const bool sizes_are_totals = request_.design.library_size_column.empty();
      if (choices_.middle_half_of_cells && sizes_are_totals &&
          normalisation.values == studies::cycle::Values::log) {
        throw InputError(
            "--umi-quartiles: {} holds log values, whose sums are not UMIs. Name each cell's total with "
            "--library-size-column.",
            run.dataset.name);
      }
      if (model_) {
        auto adopted =
            studies::cycle::adopt_model(*model_, run.dataset, design_, normalisation.values, notes);
        normalisation.library_size = model_->normalisation.library_size;
        if (sizes_are_totals) {
          studies::cycle::match_library_sizes(*model_, run.dataset, {run.store, design_, normalisation},
                                              design_);
        }
        model_ = std::move(adopted);
      }
      notes.push_back("the matrix holds " + normalisation.describe());

      study_.emplace(studies::cycle::Input{run.dataset,
                                           design_,
                                           {run.store, design_, normalisation},
                                           std::move(allowed_genes_),
                                           std::move(markers_),
                                           std::move(times_),
                                           std::move(model_)},
                     choices_.study);
      study_->check_size();
    });
    return *study_;
  }

  void publish(const Run& run, const sweep::UnitResults& results) override {
    studies::cycle::Findings findings;
    run.world.together([&] {
      findings = study_->findings(results);
      for (auto& condition : findings.conditions) studies::cycle::score_against(labels_, condition);
      if (choices_.corrected.empty()) return;
      for (auto& condition : findings.conditions) {
        if (condition.summary.status == "ok" && !studies::cycle::can_correct(condition)) {
          condition.summary.verdict += " Nothing was taken out of these cells for --corrected.";
        }
      }
      if (run.world.is_reducer())
        studies::cycle::write_corrected(choices_.corrected, study_->input(), findings);
    });
    results::publish(run.world, run.folder, run.description, run.dataset, design_, findings);
  }

 private:
  const CycleRequest& request_;
  const CycleChoices& choices_;

  // Read by open(), so that their errors come before the matrix is staged.
  std::vector<cycle::Marker> markers_;
  std::vector<bool> allowed_genes_;
  std::vector<float> times_;
  std::optional<studies::cycle::SavedModel> model_;
  studies::cycle::MeasuredLabels labels_;

  data::CellDesign design_;
  std::optional<studies::cycle::CycleStudy> study_;
};

std::vector<fs::path> side_files_of(const CycleChoices& choices) {
  std::vector<fs::path> files;
  if (choices.has_marker_file()) files.emplace_back(choices.markers);
  if (!choices.labels.empty()) files.push_back(choices.labels);
  if (const fs::path& model = choices.load_model; !model.empty()) {
    files.push_back(fs::is_directory(model) ? model / "results.h5" : model);
  }
  return files;
}

Exit run_cycle(const Call& call) {
  CycleRequest request;
  request.read.needs_counts = false;
  request.design.is_screen = false;
  Options options;
  declare_input_options(options, request.read, request.design);
  declare_run_options(options, request.run);
  declare_cycle_options(options, request.choices);
  if (!call.read(options)) return Exit::done;
  reconcile(options, request.choices);

  RunRequest run = make_request(call, options, request.run);
  run.side_files = side_files_of(request.choices);
  run.needs_counts = false;
  run.units = "conditions";
  CycleAnalysis analysis(request);
  run_analysis(call.world, run, analysis);
  return Exit::done;
}

}  // namespace

const Command cycle_command{
    "cycle", "INPUT... --out DIR", "Place each cell on the cell cycle.",
    "guidesweep cycle cells.h5ad --out run\n"
    "guidesweep cycle cells.h5ad --batch-column lane --corrected corrected.h5ad --out run\n"
    "guidesweep cycle sorted.csv --model cyclum --labels phases.csv --out run\n"
    "guidesweep cycle more_cells.h5ad --load-model run --out more",
    run_cycle};

}  // namespace guidesweep::cli
