#include <algorithm>
#include <optional>

#include "cli/commands.hpp"
#include "cli/input_options.hpp"
#include "cli/run.hpp"
#include "cli/screen_options.hpp"
#include "guidesweep/studies/cycle/for_screen.hpp"
#include "guidesweep/studies/screen/study.hpp"

namespace guidesweep::cli {
namespace {

struct ScreenRequest {
  io::ReadOptions read;
  data::DesignOptions design;
  studies::screen::Options study;
};

class ScreenAnalysis : public Analysis {
 public:
  explicit ScreenAnalysis(ScreenRequest request) : request_(std::move(request)) {}

  io::Dataset open() override {
    io::Dataset dataset = io::open_dataset(request_.read);
    data::check_design(dataset, request_.design);
    // Where the targets come from guide counts, a mistyped one shows only once the matrix is read.
    const auto column = data::find_target_column(dataset, request_.design);
    if (column && request_.study.by == studies::screen::By::target) {
      studies::screen::check_targets(dataset.cell_table.labels(*column).levels, request_.study);
    }
    // In the SSAE authors' files, each file is one target in a condition of its own.
    request_.study.list_empty_groups = !dataset.holds_measurements;
    return dataset;
  }

  const sweep::Study& plan(const Run& run) override {
    run.world.together([&] { design_ = data::design_cells(run.dataset, request_.design, run.summary); });
    std::ranges::copy(design_.notes, std::back_inserter(run.description.notes));
    if (request_.study.cycle != studies::screen::CycleUse::off) place_on_cycle(run);
    study_.emplace(
        run.world,
        studies::screen::Screen{run.store, design_, run.dataset.genes, run.dataset.gene_symbols, angles_},
        request_.study);
    return *study_;
  }

  void publish(const Run& run, const sweep::UnitResults& results) override {
    results::publish(run.world, run.folder, run.description, run.dataset, design_, study_->findings(results));
  }

 private:
  void place_on_cycle(const Run& run) {
    auto placed = studies::cycle::place_screen_on_cycle(
        [&](const sweep::Study& fits) { return run.prepare("cycle", fits); }, run.dataset, design_,
        run.summary, run.store, request_.study.seed);
    angles_ = std::move(placed.angles);
    std::ranges::copy(placed.notes, std::back_inserter(run.description.notes));
  }

  ScreenRequest request_;
  data::CellDesign design_;
  std::vector<float> angles_;
  std::optional<studies::screen::ScreenStudy> study_;
};

Exit run_screen(const Call& call) {
  ScreenRequest request;
  ScreenChoices choices;
  RunOptions run;
  Options options;
  declare_input_options(options, request.read, request.design);
  declare_run_options(options, run);
  declare_screen_options(options, choices);
  if (!call.read(options)) return Exit::done;

  request.study = resolve(choices);
  ScreenAnalysis analysis(request);
  run_analysis(call.world, make_request(call, options, run), analysis);
  return Exit::done;
}

}  // namespace

const Command screen_command{
    "screen", "INPUT... --out DIR", "Compare each target with the control cells, in each condition.",
    "guidesweep screen screen.h5ad --out run\n"
    "mpirun -n 8 guidesweep screen screen.h5ad --batch-column lane --out run\n"
    "guidesweep screen filtered_feature_bc_matrix --guide-table guides.csv --out run\n"
    "guidesweep screen screen.h5ad --protocol paper --by guide --targets HIF1A --out run",
    run_screen};

}  // namespace guidesweep::cli
