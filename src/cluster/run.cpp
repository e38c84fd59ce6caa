#include "cluster/run.hpp"

#include <fmt/ranges.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>

#include <iostream>

#include "agreement.hpp"
#include "base/file.hpp"
#include "base/hash.hpp"
#include "base/serialise.hpp"
#include "cluster/mpi_world.hpp"
#include "cluster/phrases.hpp"
#include "cluster/progress.hpp"
#include "dry_run.hpp"
#include "engine/run_study.hpp"
#include "guidesweep/base/error.hpp"
#include "numerics/simd.hpp"
#include "run_claim.hpp"
#include "run_identity.hpp"
#include "run_scratch.hpp"
#include "stage/stage.hpp"

namespace guidesweep::cluster {
namespace {

/// Ends an analysis early, on every rank, with nothing left to fit.
struct Done {};

constexpr int most_repairs = 2;

// Of a million values or more each.
constexpr std::size_t dry_run_parts = 24;

/// Fills the folder's pending files through `write`, then has the reducer `install` them. Collective.
void replace_files(const engine::World& world, const RunFolder& folder, const std::function<void()>& write,
                   const std::function<void()>& install) {
  std::error_code ignored;
  world.on_reducer([&] {
    remove_all(folder.pending());
    create_directory(folder.pending());
    return Bytes();
  });
  try {
    world.together(write);
    world.together([&] {
      if (world.is_reducer()) install();
    });
  } catch (const std::exception&) {
    if (world.is_reducer()) remove_all(folder.pending(), ignored);
    throw;
  }
}

/// One attempt at a run, on one rank.
class MpiExecutor final : public Executor {
 public:
  MpiExecutor(const engine::World& world, const RunRequest& request, const Analysis& analysis,
              const engine::Resources& resources)
      : world_(world),
        analysis_(analysis),
        request_(request),
        resources_(resources),
        folder_(request.run.out),
        meter_(world.is_reducer()) {}

  void attempt() {
    try {
      world_.together([&] { open(); });
      end_if_finished();
      analyse();
      clean_up();
      meter_.say("finished in " + meter_.times());
    } catch (const Done&) {
      clean_up();
    } catch (const InputError& error) {
      meter_.end_early(error.what());
      if (!has_work_to_keep_) withdraw();
      throw;
    } catch (const std::exception& error) {
      meter_.end_early(error.what());
      throw;
    }
  }

  const engine::World& world() const override { return world_; }
  void note(const std::string& text) override { meter_.say(text); }

  std::shared_ptr<const stage::Staged> stage(const io::Dataset& dataset, stage::Accept accept) override {
    meter_.say(
        fmt::format("{}: {} cells, {} genes", dataset.name, dataset.cells.size(), dataset.genes.size()));
    for (const std::string& note : dataset.notes) meter_.say(note);
    meter_.say("running " + describe_resources());
    if (!instruction_note_.empty()) meter_.say(instruction_note_);
    if (!ask_claim(&RunClaim::is_exclusive)) {
      meter_.say("warning: this file system has no locks, so nothing stops a second run in the same folder");
    }
    if (claim_ && !claim_->reason_to_refit().empty())
      meter_.say(fmt::format("{}: {}; fitting afresh", folder_.path().string(), claim_->reason_to_refit()));
    meter_.begin("staging");
    const engine::Stopwatch staging;
    auto staged = std::make_shared<stage::Staged>(
        stage::stage(world_, dataset, scratch_->path(),
                     {.accept = accept,
                      .progress = [&](double fraction) { meter_.show(fraction); },
                      .stamps = stamps_,
                      .sample_parts = request_.run.dry_run ? dry_run_parts : 0}));
    preparation_ = {staging.seconds() * (1 / staged->share - 1), staged->peak_bytes / staged->share};
    if (staged->share < 1) {
      meter_.say(
          fmt::format("dry run: {:.2g}% of the matrix stands in for the rest, whose values go unchecked",
                      100 * staged->share));
    } else {
      check_values(staged->summary);
    }
    end_if_finished();
    meter_.begin("resolving");
    return staged;
  }

  std::shared_ptr<const engine::UnitResults> run(const Phase& phase, const engine::Study& study) override {
    if (request_.run.dry_run && phase.is_main) end_with_forecast(phase, study);
    if (!has_work_to_keep_) begin_work();
    meter_.begin(phase.name);
    bool is_first = true;
    const auto report = [&](const engine::Progress& progress) {
      if (std::exchange(is_first, false) && progress.resumed > 0 && phase.is_main) {
        meter_.say(fmt::format("resuming: {} of {} {} are in the journal", progress.resumed, progress.units,
                               phase.units));
      }
      if (!phase.is_main) return meter_.show(progress.fraction);
      meter_.show(progress.fraction,
                  fmt::format("{} of {} {}", progress.finished, progress.units, phase.units),
                  progress.seconds_left);
    };
    return engine::run_study(world_, study,
                             {.journal = scratch_->journals() / phase.name,
                              .identity = hash_bytes(phase.name, identity_ ^ fingerprint_.value_or(0)),
                              .resources = resources_,
                              .report = report});
  }

 private:
  void open() {
    meter_.begin("reading");
    instruction_note_ = share_instruction_set(world_);

    // Which files an input stands for is known only once it is open.
    std::vector<std::filesystem::path> named(request_.inputs.begin(), request_.inputs.end());
    std::erase_if(named, [](const auto& path) { return is_directory(path); });
    named.insert(named.end(), request_.side_files.begin(), request_.side_files.end());
    named_stamps_.emplace(named);
    dataset_ = analysis_.open();
    stamps_.emplace(dataset_.files);
    Manifest manifest = describe_run(request_, dataset_, *stamps_);
    manifest.instruction_sets = numerics::instruction_set();
    named_stamps_->require_unchanged();

    identity_ = hash_bytes(to_bytes(manifest.identity));
    require_same(world_, manifest.identity);
    require_same(world_, {{"--dry-run", fmt::to_string(request_.run.dry_run)},
                          {"--fdr or the labels", analysis_.view()}});
    require_same_files(world_, "the input", *stamps_);
    if (world_.is_reducer()) claim_.emplace(request_, dataset_, std::move(manifest));
    scratch_.emplace(world_, request_.run);
    if (!request_.run.dry_run) meter_.keep_status(folder_, describe_resources(), scratch_->path());
  }

  void check_values(const data::MatrixSummary& summary) {
    require_same(world_, {{"the input's values", fmt::format("checksum {:016x}", summary.fingerprint)}});
    if (!fingerprint_) tell_claim([&](RunClaim& claim) { claim.check_matrix(summary); });
    if (fingerprint_.value_or(summary.fingerprint) != summary.fingerprint)
      throw std::runtime_error(fmt::format("{} gave other values when it was read again.", dataset_.name));
    fingerprint_ = summary.fingerprint;
  }

  // Staging and the journal keep what is intact, so starting over repeats only the work that was damaged.
  void analyse() {
    for (int repairs = 0;; ++repairs) {
      try {
        return world_.together([&] { publish(analysis_.run(dataset_, *this)); });
      } catch (const Damaged& damage) {
        if (repairs < most_repairs) {
          meter_.say(fmt::format("warning: {}; doing that work again", damage.what()));
          continue;
        }
        throw std::runtime_error(
            fmt::format("{}, after {} repairs. Check the disk, or choose another --scratch or --out.",
                        damage.what(), repairs));
      }
    }
  }

  void begin_work() {
    world_.together([&] { named_stamps_->require_unchanged(); });
    has_work_to_keep_ = true;
    tell_claim([&](RunClaim& claim) {
      claim.begin();
      if (claim.instruction_sets() == numerics::instruction_set()) return;
      meter_.say(fmt::format(
          "warning: the attempts at this run mix instruction sets ({}), so its last digits may not repeat",
          claim.instruction_sets()));
    });
  }

  void publish(const Analysis::Publish& write) {
    meter_.begin("publishing");
    std::vector<std::string> command{"guidesweep", request_.command};
    command.insert(command.end(), request_.arguments.begin(), request_.arguments.end());
    const auto write_all = [&] {
      write(folder_.pending(), {shell_line(command), request_.all_options, fingerprint_.value_or(0),
                                claim_ ? claim_->instruction_sets() : ""});
      publish::write_views(world_, folder_.pending(), folder_.pending());
    };
    replace_files(world_, folder_, write_all, [&] { claim_->finish(analysis_.view()); });
    tell_claim([&](RunClaim&) {
      for (const std::string& line : publish::closing_lines(folder_.path())) meter_.say(line);
    });
  }

  [[noreturn]] void end_with_forecast(const Phase& phase, const engine::Study& study) {
    preparation_.seconds += clock_.seconds();
    tell_claim([&](RunClaim&) {
      const std::string lines = forecast(world_, request_, phase, study, resources_, preparation_);
      meter_.say("dry run: every check passed");
      fmt::print("{}", lines);
    });
    throw Done();
  }

  void end_if_finished() {
    if (!ask_claim(&RunClaim::is_finished)) return;
    if (!request_.run.dry_run &&
        !ask_claim([&](const RunClaim& claim) { return claim.shows(analysis_.view()); })) {
      publish([&](const auto& folder, const auto& description) {
        tell_claim([&](RunClaim&) { analysis_.revise(folder, description); });
      });
    }
    meter_.say(fmt::format("{} already holds this run, finished. --overwrite runs it again.",
                           folder_.path().string()));
    throw Done();
  }

  void clean_up() {
    scratch_->remove();
    std::error_code ignored;
    if (claim_ && !request_.run.dry_run) std::filesystem::remove_all(folder_.work(), ignored);
  }

  void withdraw() {
    if (scratch_) scratch_->discard();
    if (claim_) claim_->withdraw();
  }

  std::string describe_resources() const {
    return fmt::format("{} on {}, {} each (from {}), {}", count_phrase(world_.size(), "rank"),
                       count_phrase(resources_.nodes, "node"), count_phrase(resources_.threads, "thread"),
                       resources_.threads_source, numerics::instruction_set());
  }

  // The claim is the reducer's, but its answers and errors are every rank's.
  bool ask_claim(const std::function<bool(const RunClaim&)>& question) {
    return from_bytes<bool>(world_.on_reducer([&] { return to_bytes(question(*claim_)); }));
  }

  void tell_claim(const std::function<void(RunClaim&)>& action) {
    world_.together([&] {
      if (claim_) action(*claim_);
    });
  }

  const engine::World& world_;
  const Analysis& analysis_;
  const RunRequest& request_;
  const engine::Resources& resources_;
  const RunFolder folder_;
  const engine::Stopwatch clock_;
  ProgressMeter meter_;
  io::Dataset dataset_;
  std::optional<RunClaim> claim_;
  std::optional<RunScratch> scratch_;
  std::optional<FileStamps> stamps_;        ///< Of the dataset's files.
  std::optional<FileStamps> named_stamps_;  ///< Of those that the command names, from before any was read.
  std::string instruction_note_;
  std::uint64_t identity_ = 0;
  std::optional<std::uint64_t> fingerprint_;
  Preparation preparation_;
  bool has_work_to_keep_ = false;
};

}  // namespace

void rewrite_views(const engine::World& world, const std::filesystem::path& path, const publish::View& view,
                   bool overwrite) {
  const RunFolder folder(path);
  std::optional<FolderLock> lock;
  const auto lines = world.on_reducer([&] {
    const auto closing = publish::closing_lines(path, view);
    lock.emplace(folder);
    return fmt::format("{}\n", fmt::join(closing, "\n"));
  });
  replace_files(
      world, folder, [&] { publish::write_views(world, path, folder.pending(), view); },
      [&] {
        Manifest manifest = folder.manifest().value_or(
            Manifest{.identity = {}, .input = path / publish::results_name, .stamps = {}, .finished = true});
        for (const auto& entry : std::filesystem::directory_iterator(folder.pending())) {
          if (overwrite) manifest.files.push_back(entry.path().filename());
        }
        folder.install_pending(manifest, overwrite);
        if (view.fdr || view.setting > 0) manifest.view.clear();
        folder.write(manifest);
        std::cerr << lines;
      });
}

void run_analysis(const engine::World& world, const RunRequest& request, const Analysis& analysis) {
  const StopSignals signals;
  const engine::Resources resources = claim_resources(world, request.run.threads);

  // One more than the threads, since while a study runs this one only communicates.
  const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, resources.threads + 1);
  tbb::task_arena(resources.threads).execute([&] {
    MpiExecutor(world, request, analysis, resources).attempt();
  });
}

}  // namespace guidesweep::cluster
