#include "comparison_unit.hpp"

#include <algorithm>
#include <mutex>
#include <optional>

#include "base/serialise.hpp"
#include "cost.hpp"
#include "stored_results.hpp"
#include "test/test.hpp"
#include "train/cell_calls.hpp"
#include "train/gene_ranking.hpp"
#include "train/rounds.hpp"
#include "train/shared_descents.hpp"

namespace guidesweep::screen {
namespace {

/// A quicker search step is not worth handing back to the scheduler.
constexpr double step_worth_dealing_seconds = 0.05;

/// All that a task of training needs to know. The wave that tests has an empty state.
struct Assignment {
  std::uint32_t position = 0;  ///< Among the unit's settings.
  std::uint32_t turns = 0;     ///< Of the gene screen.
  Round round;

  void serialize(auto& archive) { archive(position, turns, round); }
};

/// The state between waves. It starts with the assignment, so that tasks need not read the rest.
struct Progress {
  Assignment assignment;
  ComparisonResult tested;   ///< Without its effects, as is the next.
  ComparisonResult current;  ///< Under the setting in progress.
  std::vector<Bytes> finished;
  Bytes effects = pack_effects({});

  void serialize(auto& archive) { archive(assignment, tested, current, finished, effects); }
};

/// Empty if the fit diverged.
using TaskOutput = std::optional<FitResult>;

class ComparisonUnit : public engine::Unit {
 public:
  ComparisonUnit(const Screen& screen, const Backgrounds& backgrounds, const Group& group,
                 const Options& options, std::span<const std::uint32_t> settings)
      : options_(options),
        settings_(settings),
        data_(screen, backgrounds, group, options.settings[settings.front()].preparation,
              stream_of(group, screen.design, options.seed)),
        training_data_(data_) {}

  engine::Wave start() const override {
    if (data_.summary.status == "ok") return {{}, 1};
    Progress skipped;
    skipped.tested.summary = data_.summary;
    return begin_next_setting(std::move(skipped));
  }

  engine::Step run(const Bytes& state, std::uint32_t task, const Bytes& carried) const override {
    if (state.empty()) {
      Progress progress;
      progress.tested = test_comparison(data_, options_.cycle);
      progress.effects = pack_effects(std::exchange(progress.tested.effects, {}));
      return {to_bytes(progress)};
    }
    const auto assignment = from_bytes<Assignment>(state);
    const Round& round = assignment.round;
    const Training& training = training_at(assignment.position);
    const FoldFit fit(training_data_, training, round, task, screen_for(assignment).get(),
                      descents_.for_fit(round.number == 0 ? sharing_key(training) : std::nullopt, task));
    const std::size_t inputs =
        network_inputs(options_.settings[settings_[assignment.position]], data_.sensitivity.size());
    const bool deal_steps =
        search_step_seconds(training, round.rows.size(), inputs) > step_worth_dealing_seconds;
    try {
      Search search = carried.empty() ? Search() : from_bytes<Search>(carried);
      while (fit.advance(search)) {
        if (deal_steps) return {to_bytes(search), false};
      }
      return {to_bytes(TaskOutput(fit.finish(search)))};
    } catch (const ssae::Diverged&) {
      return {to_bytes(TaskOutput())};
    }
  }

  engine::Wave reduce(const Bytes& state, std::span<const Bytes> outputs) const override {
    if (state.empty()) return begin_next_setting(from_bytes<Progress>(outputs.front()));
    auto progress = from_bytes<Progress>(state);
    const Training& training = training_at(progress.assignment.position);
    ComparisonResult& result = progress.current;

    std::vector<FitResult> fits;
    for (const Bytes& output : outputs) {
      auto fit = from_bytes<TaskOutput>(output);
      if (!fit) {
        progress.finished.push_back(untrained(progress, "diverged"));
        return begin_next_setting(std::move(progress));
      }
      fits.push_back(std::move(*fit));
    }
    if (auto next = conclude_round(training_data_, training, progress.assignment.round, fits, result)) {
      progress.assignment.round = std::move(*next);
      return wave_of(progress);
    }
    const auto screen = training.ranking == Ranking::association ? screen_for(progress.assignment) : nullptr;
    result.genes = rank_genes(data_, unpack_effects(progress.effects), fits, screen.get(), options_);
    progress.finished.push_back(to_bytes(result));
    return begin_next_setting(std::move(progress));
  }

 private:
  const Training& training_at(std::size_t position) const {
    return options_.settings[settings_[position]].training;
  }

  /// One screen serves all fits of a round, for it reads the scores once for all. The latest is kept.
  std::shared_ptr<const GeneScreen> screen_for(const Assignment& assignment) const {
    const Training& training = training_at(assignment.position);
    if (!needs_screen(training_data_, training)) return nullptr;
    const std::scoped_lock lock(screen_mutex_);
    Bytes causes = to_bytes(std::pair(std::array{training.folds, training.seeds, search_steps(training),
                                                 training.screened_genes, assignment.turns},
                                      assignment.round));
    if (causes != screen_causes_)
      screen_ =
          std::make_shared<const GeneScreen>(training_data_, training, assignment.round, assignment.turns);
    screen_causes_ = std::move(causes);
    return screen_;
  }

  /// The position of the first setting with the same first descents, if there are several.
  std::optional<std::size_t> sharing_key(const Training& training) const {
    const auto shares = [&](auto setting) {
      return share_first_descents(training, options_.settings[setting].training);
    };
    if (std::ranges::count_if(settings_, shares) < 2) return std::nullopt;
    return std::ranges::find_if(settings_, shares) - settings_.begin();
  }

  engine::Wave wave_of(const Progress& progress) const {
    const Training& training = training_at(progress.assignment.position);
    return {to_bytes(progress), training.folds * training.seeds};
  }

  ComparisonResult before_training(const ComparisonResult& tested) const {
    ComparisonResult result;
    result.summary = tested.summary;
    result.guides = tested.guides;
    result.pairs = tested.pairs;
    result.knock_down = tested.knock_down;
    if (options_.train) list_cells(data_, result);
    return result;
  }

  /// What the test found stands without any training.
  Bytes untrained(const Progress& progress, const std::string& status) const {
    ComparisonResult result = before_training(progress.tested);
    result.summary.status = status;
    if (progress.tested.summary.status == "ok")
      result.genes = rank_genes(data_, unpack_effects(progress.effects), {}, nullptr, options_);
    return to_bytes(result);
  }

  engine::Wave begin_next_setting(Progress progress) const {
    const Summary& summary = progress.tested.summary;
    const Cohort& cohort = training_data_.cohort;
    while (progress.finished.size() < settings_.size()) {
      const auto position = static_cast<std::uint32_t>(progress.finished.size());
      const Training& training = training_at(position);
      if (!options_.train || std::min(cohort.targeted_count(), cohort.control_count()) < training.folds) {
        const bool lacks_cells = options_.train && summary.status == "ok";
        progress.finished.push_back(
            untrained(progress, lacks_cells ? "fewer_cells_than_folds" : summary.status));
        continue;
      }
      progress.current = before_training(progress.tested);
      progress.assignment = {position, screen_turns(training, summary.p_value), {0, cohort.all_rows()}};
      return wave_of(progress);
    }
    progress.finished.push_back(data_.group.calibration ? pack_effects({}) : std::move(progress.effects));
    return {join_parts(progress.finished), 0};
  }

  const Options& options_;
  std::span<const std::uint32_t> settings_;
  ComparisonData data_;
  TrainingData training_data_;
  mutable SharedDescents descents_;
  mutable std::mutex screen_mutex_;
  mutable Bytes screen_causes_;
  mutable std::shared_ptr<const GeneScreen> screen_;
};

}  // namespace

std::unique_ptr<engine::Unit> make_comparison_unit(const Screen& screen, const Backgrounds& backgrounds,
                                                   const Group& group, const Options& options,
                                                   std::span<const std::uint32_t> settings) {
  return std::make_unique<ComparisonUnit>(screen, backgrounds, group, options, settings);
}

}  // namespace guidesweep::screen
