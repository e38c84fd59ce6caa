#include "cli/run.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include "cli/dry_run.hpp"
#include "cli/phrases.hpp"
#include "cli/progress.hpp"
#include "cli/run_claim.hpp"
#include "cli/run_scratch.hpp"
#include "guidesweep/base/error.hpp"
#include "guidesweep/base/serialise.hpp"
#include "guidesweep/numerics/simd.hpp"
#include "guidesweep/staging/stage.hpp"
#include "guidesweep/sweep/stop.hpp"
#include "guidesweep/sweep/sweep.hpp"

namespace guidesweep::cli {
namespace {

/// One attempt at a run, on one rank.
class Attempt {
 public:
  Attempt(const sweep::World& world, const RunRequest& request, const sweep::Resources& resources)
      : world_(world),
        request_(request),
        resources_(resources),
        folder_(request.run.out),
        meter_(world.is_reducer()) {}

  void run(Analysis& analysis) {
    try {
      open(analysis);
      if (!ask_claim(&RunClaim::is_finished)) stage();
      if (ask_claim(&RunClaim::is_finished)) return confirm_finished();
      analyse(analysis);
    } catch (const InputError& error) {
      meter_.end_early(error.what());
      if (!sweeping_) withdraw();
      throw;
    } catch (const std::exception& error) {
      meter_.end_early(error.what());
      throw;
    }
  }

 private:
  void open(Analysis& analysis) {
    meter_.begin("reading");
    world_.together([&] { dataset_ = analysis.open(); });
    world_.together([&] {
      if (world_.is_reducer()) claim_.emplace(request_, dataset_);
    });
    scratch_.emplace(world_, request_.run);
    if (!request_.run.dry_run) meter_.keep_status(folder_, describe_resources(), scratch_->path());
  }

  void stage() {
    meter_.say(
        fmt::format("{}: {} cells, {} genes", dataset_.name, dataset_.cells.size(), dataset_.genes.size()));
    for (const std::string& note : dataset_.notes) meter_.say(note);
    meter_.say("running " + describe_resources());
    if (!ask_claim(&RunClaim::is_exclusive)) {
      meter_.say("warning: this file system has no locks, so nothing stops a second run in the same folder");
    }
    meter_.begin("staging");
    staged_ = staging::stage(
        world_, dataset_, scratch_->path(),
        {.needs_counts = request_.needs_counts, .progress = [&](double fraction) { meter_.show(fraction); }});
    tell_claim([&](RunClaim& claim) { claim.check_matrix(staged_.summary); });
  }

  void analyse(Analysis& analysis) {
    meter_.begin("planning");
    Words command{"guidesweep", request_.command};
    command.insert(command.end(), request_.arguments.begin(), request_.arguments.end());
    results::RunDescription description{
        shell_line(command), request_.all_options, staged_.summary.fingerprint, {}};
    const auto prepare = [&](const std::string& name, const sweep::Study& study) {
      return sweep_study(name, study, "parts");
    };
    const Run run{world_, folder_.path(), dataset_, staged_.summary, *staged_.cells, description, prepare};
    const sweep::Study& study = analysis.plan(run);

    std::erase_if(description.notes,
                  [&](const std::string& note) { return std::ranges::count(dataset_.notes, note) > 0; });
    for (const std::string& note : description.notes) meter_.say(note);
    description.notes.insert(description.notes.begin(), dataset_.notes.begin(), dataset_.notes.end());
    if (request_.run.dry_run) return forecast(study);

    sweeping_ = true;
    const auto results = sweep_study("fitting", study, request_.units);
    meter_.begin("publishing");
    analysis.publish(run, *results);
    tell_claim([](RunClaim& claim) { claim.finish(); });
    clean_up();
    say_closing_lines();
    meter_.say("finished in " + meter_.times());
  }

  std::unique_ptr<sweep::UnitResults> sweep_study(const std::string& phase, const sweep::Study& study,
                                                  const std::string& units) {
    tell_claim([](RunClaim& claim) { claim.begin(); });
    meter_.begin(phase);
    bool is_first = true;
    const auto report = [&](const sweep::Progress& progress) {
      if (std::exchange(is_first, false) && progress.resumed > 0) {
        meter_.say(
            fmt::format("resuming: {} of {} {} are in the journal", progress.resumed, progress.units, units));
      }
      meter_.show(progress.fraction, fmt::format("{} of {} {}", progress.finished, progress.units, units),
                  progress.seconds_left);
    };
    return sweep::run_sweep(
        world_, study, {.journal = scratch_->journals() / phase, .resources = resources_, .report = report});
  }

  void forecast(const sweep::Study& study) {
    const double preparation_seconds = clock_.seconds();
    world_.together([&] {
      if (!world_.is_reducer()) return;
      const Forecast forecast{study.units(),      sweep::estimate(study), preparation_seconds,
                              staged_.peak_bytes, peak_resident_bytes(),  world_.size(),
                              resources_.threads};
      meter_.say("dry run: every check passed");
      fmt::print("{}", describe_forecast(request_, forecast));
    });
    clean_up();
  }

  void confirm_finished() {
    if (!request_.run.dry_run && !ask_claim(&RunClaim::has_all_files))
      results::write_views(world_, folder_.path());
    clean_up();
    meter_.say(fmt::format("{} already holds this run, finished. --overwrite runs it again.",
                           folder_.path().string()));
  }

  void clean_up() {
    staged_.cells.reset();
    scratch_->remove();
    std::error_code ignored;
    if (claim_ && !request_.run.dry_run) std::filesystem::remove_all(folder_.work(), ignored);
  }

  // Not collective, since nothing promises that every rank has the error.
  void withdraw() {
    if (scratch_) scratch_->discard();
    if (claim_) claim_->withdraw();
  }

  void say_closing_lines() {
    world_.together([&] {
      if (!world_.is_reducer()) return;
      for (const std::string& line : results::closing_lines(folder_.path())) meter_.say(line);
    });
  }

  std::string describe_resources() const {
    return fmt::format("{} on {}, {} each (from {}), {}", count_phrase(world_.size(), "rank"),
                       count_phrase(resources_.nodes, "node"), count_phrase(resources_.threads, "thread"),
                       resources_.threads_source, numerics::instruction_set());
  }

  // The claim is the reducer's, but its answers and errors are every rank's.
  bool ask_claim(bool (RunClaim::*question)() const) {
    return from_bytes<bool>(world_.on_reducer([&] { return to_bytes((*claim_.*question)()); }));
  }

  void tell_claim(const std::function<void(RunClaim&)>& action) {
    world_.together([&] {
      if (claim_) action(*claim_);
    });
  }

  const sweep::World& world_;
  const RunRequest& request_;
  const sweep::Resources& resources_;
  const sweep::RunFolder folder_;
  const sweep::Stopwatch clock_;
  ProgressMeter meter_;
  io::Dataset dataset_;
  std::optional<RunClaim> claim_;
  std::optional<RunScratch> scratch_;
  staging::Staged staged_;
  bool sweeping_ = false;
};

}  // namespace

void run_analysis(const sweep::World& world, const RunRequest& request, Analysis& analysis) {
  const sweep::StopSignals signals;
  const sweep::Resources resources = sweep::claim_resources(world, request.run.threads);

  // One more than the threads, since during a sweep this one only communicates.
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, resources.threads + 1);
  tbb::task_arena(resources.threads).execute([&] { Attempt(world, request, resources).run(analysis); });
}

}  // namespace guidesweep::cli
