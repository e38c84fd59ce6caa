#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>

#include "base/serialise.hpp"
#include "periodic_genes.hpp"
#include "study.hpp"

namespace guidesweep::cycle {
namespace {

using numerics::Matrix;

/// The state of the second wave. That of the first is empty.
struct Placing {
  ConditionModel model;
  RankSpread ranks;

  void serialize(auto& archive) { archive(model, ranks); }
};

struct PlacedCells {
  std::vector<CellRow> cells;
  ring::CurveSums sums;

  void serialize(auto& archive) { archive(cells, sums); }
};

void count_cells(ConditionResult& result) {
  std::set<std::uint32_t> types;
  for (const CellRow& row : result.cells) types.insert(row.type);
  Summary& summary = result.summary;
  summary.cells = result.cells.size();
  summary.types = types.size();
  summary.resting_cells = std::ranges::count(result.cells, Phase::g0, &CellRow::phase);
  if (summary.resting_cells > 0)
    summary.verdict += fmt::format(" {} of {} cells rest (G0).", summary.resting_cells, summary.cells);
  if (summary.types > 1) summary.verdict += fmt::format(" The cells are of {} types.", summary.types);
}

class ConditionUnit final : public engine::Unit {
 public:
  ConditionUnit(const Input& input, const Options& options, std::size_t condition, const Cells& cells)
      : input_(input), options_(options), condition_(condition), cells_(cells), plans_(plan_fits(options)) {
    if (!input.model) fitter_.emplace(input, options, input.design.condition.levels[condition], cells);
  }

  engine::Wave start() const override {
    if (input_.model) return begin_placing({input_.model->conditions[condition_], {}});
    if (fitter_->blank().summary.status != "ok" || !fitter_->has_sample())
      return begin_placing({fitter_->blank(), {}});
    return {{}, static_cast<std::uint32_t>(plans_.size())};
  }

  engine::Step run(const Bytes& state, std::uint32_t task, const Bytes& /*carried*/) const override {
    if (state.empty()) return {to_bytes(fitter_->fit(plans_[task]))};
    const std::size_t tasks = placing_tasks(cells_.size());
    const std::span share(cells_.data() + cells_.size() * task / tasks,
                          cells_.data() + cells_.size() * (task + 1) / tasks);
    return {to_bytes(place(from_bytes<Placing>(state).model, share))};
  }

  engine::Wave reduce(const Bytes& state, std::span<const Bytes> outputs) const override {
    return state.empty() ? combine_fits(outputs) : finish(from_bytes<Placing>(state), outputs);
  }

 private:
  /// Along a ring that the markers have disowned, the best genes would only be those of other programmes.
  bool describes_genes(const ConditionModel& model) const {
    return options_.describe_genes && !model.consensus.members.empty() &&
           (model.summary.has_cycle || model.summary.markers == 0);
  }

  engine::Wave combine_fits(std::span<const Bytes> outputs) const {
    std::vector<ring::Fit> fits;
    for (const Bytes& output : outputs) fits.push_back(from_bytes<ring::Fit>(output));
    Placing placing{fitter_->combine(fits), {}};

    if (describes_genes(placing.model)) {
      const std::size_t per_seed = fits.size() / options_.seeds;
      std::vector<ring::Angles> by_seed;
      for (std::size_t first = 0; first < fits.size(); first += per_seed) {
        ring::Angles angles = fitter_->angles_by(std::span(fits).subspan(first, per_seed));
        if (angles.size() > 0) by_seed.push_back(std::move(angles));
      }
      placing.ranks = rank_over_seeds(input_, fitter_->sample(), by_seed);
    }
    return begin_placing(placing);
  }

  engine::Wave begin_placing(const Placing& placing) const {
    if (placing.model.summary.status != "ok" || cells_.empty()) return skip(placing.model);
    return {to_bytes(placing), placing_tasks(cells_.size())};
  }

  engine::Wave skip(const ConditionModel& model) const {
    ConditionOutcome outcome{model, {}};
    Summary& summary = outcome.result.summary;
    summary.condition = model.summary.condition;
    summary.status = cells_.empty() ? "too few cells" : model.summary.status;
    summary.cells = cells_.size();
    for (const std::uint32_t cell : cells_) outcome.result.cells.push_back({.cell = cell});
    return {to_bytes(outcome)};
  }

  /// `block` is `cells` × all genes.
  ring::Positions positions_of(const ConditionModel& model, std::span<const std::uint32_t> cells,
                               const ring::Types& types, const Matrix& block) const {
    Matrix expression = numerics::columns_of(block, model.scaling.genes);
    rescale(expression, model.depth_ratio);
    for (Eigen::Index row = 0; row < expression.rows() && !model.type_offsets.empty(); ++row) {
      if (model.is_on_ring[types[row]])
        expression.row(row) -=
            Matrix::Map(&model.type_offsets[types[row] * expression.cols()], 1, expression.cols());
    }
    const Matrix values = model.scaling.apply(std::move(expression), batches_of(input_, cells));
    return ring::place(model.consensus, values, time_prior(input_, options_, cells));
  }

  /// Appends the rows of `cells`, and returns their angles.
  ring::Angles place_block(const ConditionModel& model, std::span<const std::uint32_t> cells,
                           const CellStates& states, const Matrix& block, std::vector<CellRow>& rows) const {
    const std::vector<ring::Member>& members = model.consensus.members;
    ring::Angles angles = ring::Angles::Constant(block.rows(), not_available);
    Eigen::ArrayXf sds = angles;
    if (!members.empty()) {
      const ring::Positions positions = positions_of(model, cells, states.types, block);
      angles = ring::angles_of(positions);
      // An autoencoder's only measure of doubt is how much its fits differ.
      if (members.size() > 1 || members.front().ring.method == ring::Method::gplvm)
        sds = ring::uncertainty_of(positions);
      // A model of noise can be sure of itself, having learnt that very noise.
      if (model.is_noise) sds = ring::uniform_sd;
    }
    for (Eigen::Index row = 0; row < angles.size(); ++row) {
      Phase phase = states.rests(row) ? Phase::g0 : Phase::unnamed;
      if (states.rests(row) || !model.is_on_ring[states.types[row]]) {
        angles[row] = sds[row] = not_available;
      } else if (model.phases) {
        phase = static_cast<Phase>(model.phases->phase_at(angles[row]));
      }
      rows.push_back({cells[row], angles[row], sds[row], phase, states.cycling[row], states.types[row]});
    }
    return angles;
  }

  PlacedCells place(const ConditionModel& model, std::span<const std::uint32_t> cells) const {
    PlacedCells placed;
    SumsByType sums;
    input_.expression.stream(cells, [&](std::size_t first, const Matrix& block) {
      const auto some = cells.subspan(first, block.rows());
      const CellStates states = model.tissue.states_of(input_, some, block);
      const ring::Angles angles = place_block(model, some, states, block, placed.cells);
      if (describes_genes(model)) sums.add(angles, states.types, block);
    });
    placed.sums = sums.pooled();
    return placed;
  }

  engine::Wave finish(Placing placing, std::span<const Bytes> outputs) const {
    ConditionResult result{placing.model.summary, {}, {}, {}};
    ring::CurveSums sums;
    for (const Bytes& output : outputs) {
      const auto placed = from_bytes<PlacedCells>(output);
      result.cells.insert(result.cells.end(), placed.cells.begin(), placed.cells.end());
      // In a file that is sorted by type, two tasks differ as their types do.
      if (placing.model.type_offsets.empty()) {
        sums.add(placed.sums);
      } else {
        sums.add_type(placed.sums);
      }
    }
    count_cells(result);

    // A loaded model places any number of cells, but a handful cannot show a curve.
    const auto on_ring =
        std::ranges::count_if(result.cells, [](const CellRow& row) { return !std::isnan(row.angle); });
    if (describes_genes(placing.model) && on_ring >= ring::fewest_cells) {
      result.genes = gene_rows(input_, sums.solve(), placing.ranks);
      result.plots = gene_plots(input_, result.genes, result.cells);
    }
    return {to_bytes(ConditionOutcome{std::move(placing.model), std::move(result)})};
  }

  const Input& input_;
  const Options& options_;
  std::size_t condition_;
  const Cells& cells_;
  std::vector<FitPlan> plans_;
  std::optional<RingFitter> fitter_;  ///< None with a loaded model.
};

}  // namespace

std::uint32_t placing_tasks(std::size_t cells) {
  return std::clamp<std::size_t>(cells / 1000, 1, 64);
}

std::unique_ptr<engine::Unit> load_condition(const Input& input, const Options& options,
                                             std::size_t condition, const Cells& cells) {
  return std::make_unique<ConditionUnit>(input, options, condition, cells);
}

}  // namespace guidesweep::cycle
