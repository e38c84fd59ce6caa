#include "guidesweep/studies/screen/comparison_unit.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>

#include "guidesweep/base/serialise.hpp"
#include "guidesweep/studies/screen/cell_calls.hpp"
#include "guidesweep/studies/screen/cost.hpp"
#include "guidesweep/studies/screen/gene_ranking.hpp"
#include "guidesweep/studies/screen/lesson.hpp"
#include "guidesweep/studies/screen/response.hpp"
#include "guidesweep/studies/screen/round_scores.hpp"

namespace guidesweep::studies::screen {
namespace {

/// A quicker search step is not worth handing back to the scheduler.
constexpr double step_worth_dealing_seconds = 0.05;

/// All that a task needs to know.
struct Assignment {
  std::uint32_t position = 0;  ///< Among the unit's settings.
  Round round;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(position, round);
  }
};

/// The state between waves. It starts with the assignment, so that tasks need not read the rest.
struct Progress {
  Assignment assignment;
  std::vector<ComparisonResult> results;  ///< The last is the one in progress.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(assignment, results);
  }
};

/// Empty if the fit diverged.
using TaskOutput = std::optional<FitResult>;

class ComparisonUnit : public sweep::Unit {
 public:
  ComparisonUnit(const Screen& screen, const Options& options, std::vector<std::uint32_t> settings,
                 bool calibration, ComparisonData data, numerics::Random random)
      : screen_(screen),
        options_(options),
        settings_(std::move(settings)),
        calibration_(calibration),
        data_(std::move(data)),
        random_(random) {}

  sweep::Wave start() const override { return begin_next_setting({}); }

  sweep::Step run(const Bytes& state, std::uint32_t task, const Bytes& carried) const override {
    const auto [position, round] = from_bytes<Assignment>(state);
    const Training& training = training_at(position);
    const FoldFit fit(data_, training, round, task, random_,
                      first_layers(round.number == 0 ? sharing_key(training) : std::nullopt, task));
    const bool deal_steps =
        search_step_seconds(training, round.rows.size(), data_.x.cols()) > step_worth_dealing_seconds;
    try {
      Search search = carried.empty() ? Search() : from_bytes<Search>(carried);
      while (fit.advance(search)) {
        if (deal_steps) return {to_bytes(search), false};
      }
      // Hard selection may find too few cells for another round.
      const bool may_be_last = training.selection == Selection::hard || is_last(round, training);
      return {to_bytes(TaskOutput(fit.finish(search, may_be_last)))};
    } catch (const ssae::Diverged&) {
      return {to_bytes(TaskOutput())};
    }
  }

  sweep::Wave reduce(const Bytes& state, std::span<const Bytes> outputs) const override {
    auto progress = from_bytes<Progress>(state);
    auto& [position, round] = progress.assignment;
    const Training& training = training_at(position);
    ComparisonResult& result = progress.results.back();

    std::vector<FitResult> fits;
    for (const Bytes& output : outputs) {
      auto fit = from_bytes<TaskOutput>(output);
      if (!fit) {
        result = skipped("diverged");
        return begin_next_setting(std::move(progress));
      }
      fits.push_back(std::move(*fit));
    }

    const Round next = conclude_round(round, training, fits, result);
    if (!is_last(round, training) && !next.rows.empty()) {
      round = next;
      return {to_bytes(progress), training.folds * training.seeds};
    }
    // Without evidence of an effect, the scores are noise and would only blur the labels.
    const bool use_scores = training.selection == Selection::soft && result.summary.rounds > 1;
    const Round& labels = use_scores ? next : round;
    result.genes =
        rank_genes(data_, fits, training.ranking, labels.response_vector(), options_.top_genes, options_.fdr);
    result.summary.significant_genes =
        std::ranges::count_if(data_.gene_q, [&](double q) { return q < options_.fdr; });
    if (!calibration_ && settings_[position] == 0) result.milli_log2fc = milli_log2fc();
    return begin_next_setting(std::move(progress));
  }

 private:
  const Training& training_at(std::size_t position) const {
    return options_.settings[settings_[position]].training;
  }

  bool is_last(const Round& round, const Training& training) const {
    return round.number + 1 == training.rounds || data_.summary.p_value > training.refine_below;
  }

  sweep::Wave begin_next_setting(Progress progress) const {
    while (progress.results.size() < settings_.size()) {
      const auto position = static_cast<std::uint32_t>(progress.results.size());
      const Training& training = training_at(position);
      const Summary& summary = data_.summary;
      if (summary.status != "ok") {
        progress.results.push_back(skipped(summary.status));
      } else if (std::min(summary.cells, summary.control_cells) < training.folds) {
        progress.results.push_back(skipped("fewer_cells_than_folds"));
      } else {
        progress.results.emplace_back().summary = summary;
        const Eigen::VectorXf targeted = data_.cohort.targeted.cast<float>();
        progress.assignment = {position, {0, data_.cohort.all_rows(), {targeted.begin(), targeted.end()}}};
        return {to_bytes(progress), training.folds * training.seeds};
      }
    }
    return {to_bytes(progress.results), 0};
  }

  ComparisonResult skipped(const std::string& status) const {
    ComparisonResult result;
    result.summary = {
        .status = status, .cells = data_.summary.cells, .control_cells = data_.summary.control_cells};
    record_calls(screen_, data_.cohort, CellCalls::none(data_.cohort.size()), random_, result);
    return result;
  }

  /// Records what the round found. Returns the next round, which has no rows if there can be none.
  Round conclude_round(const Round& round, const Training& training, std::span<const FitResult> fits,
                       ComparisonResult& result) const {
    result.summary.rounds = round.number + 1;
    // Later rounds learn from labels that all cells helped to choose, so only the first can be judged.
    if (round.number == 0) summarise_accuracy(fits, data_, result.summary);
    const CellScores scores = average_scores(fits, data_.cohort.size(), training.seeds);
    const auto record = [&](const CellCalls& calls) {
      summarise_sparsity(fits, result);
      record_calls(screen_, data_.cohort, calls, random_.branch("plot"), result);
    };

    if (training.selection == Selection::soft) {
      const Response response = fit_response(margins(scores.latent), data_.cohort, data_.covariates);
      record({scores.latent, response.score, response.posterior, response.vote});
      return {round.number + 1, round.rows, {response.posterior.begin(), response.posterior.end()}};
    }
    const Eigen::VectorXf called = (scores.softmax.array() > 0.5F).cast<float>();
    if (round.number == 0) record({scores.latent, scores.softmax, scores.softmax, called});
    return {round.number + 1, select_cells(called, training, round.number), round.response};
  }

  /// The called cells and as many random controls; none if they are too few to train on.
  Rows select_cells(const Eigen::VectorXf& called, const Training& training, std::uint32_t round) const {
    Rows perturbed, controls, rows;
    for (const auto row : data_.cohort.all_rows()) {
      if (!data_.cohort.is_targeted(row)) {
        controls.push_back(row);
      } else if (called[row] > 0) {
        perturbed.push_back(row);
      }
    }
    const auto min_cells = options_.settings[settings_.front()].preparation.min_cells;
    if (perturbed.size() < std::max(min_cells, training.folds)) return {};
    const Rows drawn = sample_of(controls, perturbed.size(), random_.branch("selection").branch(round));
    std::ranges::merge(perturbed, drawn, std::back_inserter(rows));
    return rows;
  }

  std::vector<std::int16_t> milli_log2fc() const {
    const Eigen::RowVectorXf scaled = (1000 * data_.log2fc.array()).round().min(INT16_MAX).max(-INT16_MAX);
    return {scaled.begin(), scaled.end()};
  }

  /// The first setting with the same first descents, if there are several.
  std::optional<std::size_t> sharing_key(const Training& training) const {
    const auto shares = [&](auto setting) {
      return share_first_descents(training, options_.settings[setting].training);
    };
    if (std::ranges::count_if(settings_, shares) < 2) return std::nullopt;
    return std::ranges::find_if(settings_, shares) - settings_.begin();
  }

  FoldFit::FirstLayers first_layers(std::optional<std::size_t> sharing, std::uint32_t task) const {
    return [this, sharing, task](bool inner, const std::function<ssae::FirstLayer()>& descend) {
      if (!sharing) return descend();
      const std::tuple key(*sharing, task, inner);
      std::unique_lock lock(mutex_);
      if (const auto kept = shared_layers_.find(key); kept != shared_layers_.end()) return kept->second;
      lock.unlock();
      ssae::FirstLayer layer = descend();
      lock.lock();
      return shared_layers_.emplace(key, std::move(layer)).first->second;
    };
  }

  const Screen& screen_;
  const Options& options_;
  std::vector<std::uint32_t> settings_;
  bool calibration_;
  ComparisonData data_;
  numerics::Random random_;

  mutable std::mutex mutex_;
  mutable std::map<std::tuple<std::size_t, std::uint32_t, bool>, ssae::FirstLayer> shared_layers_;
};

}  // namespace

std::unique_ptr<sweep::Unit> make_comparison_unit(const Screen& screen, const Options& options,
                                                  std::vector<std::uint32_t> settings, bool calibration,
                                                  ComparisonData data, numerics::Random random) {
  return std::make_unique<ComparisonUnit>(screen, options, std::move(settings), calibration, std::move(data),
                                          random);
}

}  // namespace guidesweep::studies::screen
