#include "model.hpp"

#include <algorithm>
#include <cmath>

#include "base/hash.hpp"
#include "base/serialise.hpp"
#include "data/text.hpp"
#include "guidesweep/base/error.hpp"

namespace guidesweep::cycle {
namespace {

constexpr std::string_view model_heading = "guidesweep cycle model 2\n";
constexpr std::string_view first_model_heading = "guidesweep cycle model 1\n";
constexpr std::size_t checksum_digits = 16;

/// The layouts of format 1, which knew neither types nor resting cells.
struct FirstConditionModel : ConditionModel {
  void serialize(auto& archive) {
    Summary& s = summary;
    archive(s.condition, s.status, s.cells, s.fitted_cells, s.fitted_genes, s.fits, s.linear_dimensions,
            s.has_cycle, s.verdict, s.p_value, s.agreement, s.markers, s.s_start, s.g2m_start,
            s.labelled_cells, s.parzen_score, s.phase_accuracy, s.mean_error_degrees, scaling, consensus,
            phases, is_noise);
  }
};

struct FirstSavedModel : SavedModel {
  void serialize(auto& archive) {
    std::vector<FirstConditionModel> stored;
    archive(normalisation, genes, gene_symbols, library_shares, batches, stored);
    conditions.assign(stored.begin(), stored.end());
  }
};

void disclaim_tests(ConditionModel& model) {
  model.summary.is_tested = false;
  model.summary.p_value = not_available;
  model.summary.verdict = fmt::format("Placed by a saved model, {}. No test was run on these cells.",
                                      model.consensus.members.empty() ? "which has no ring"
                                      : model.phases                  ? "whose ring has names"
                                      : model.summary.has_cycle       ? "whose ring has no names"
                                                                : "whose ring was not shown to be a cycle");
}

std::string checksum_of(std::string_view payload) {
  return fmt::format("{:016x}", hash_bytes(payload));
}

/// Per gene of the model, its index in the input or -1.
std::vector<std::int64_t> match_genes(const SavedModel& model, const data::Annotations& input) {
  std::vector<std::int64_t> matches = data::match_names(model.genes, input.genes);
  const std::vector<std::int64_t> by_symbol = data::match_names(model.gene_symbols, input.gene_symbols);
  for (std::size_t gene = 0; gene < matches.size(); ++gene) {
    if (matches[gene] < 0) matches[gene] = by_symbol[gene];
  }
  return matches;
}

const ConditionModel& model_for(const SavedModel& model, const std::string& condition) {
  if (model.conditions.size() == 1) return model.conditions.front();
  std::vector<std::string> names;
  for (const ConditionModel& candidate : model.conditions) {
    if (candidate.summary.condition == condition) return candidate;
    names.push_back(candidate.summary.condition);
  }
  throw InputError(
      "--load-model: the model has the conditions {}, but not {}. Name the column that holds them "
      "with --condition-column.",
      data::quote_some(names), data::quote(condition));
}

/// Returns the names of the genes that the input lacks. They get a scale of 0, which holds them at their
/// mean.
std::vector<std::string> move_genes(ring::Scaling& scaling, const SavedModel& model,
                                    std::span<const std::int64_t> matches) {
  std::vector<std::string> absent;
  for (std::size_t column = 0; column < scaling.genes.size(); ++column) {
    std::uint32_t& gene = scaling.genes[column];
    if (matches[gene] < 0) {
      absent.push_back(model.genes[gene]);
      scaling.inverse_sds[column] = 0;
    }
    gene = static_cast<std::uint32_t>(std::max<std::int64_t>(matches[gene], 0));
  }
  return absent;
}

void move_tissue(Tissue& tissue, const SavedModel& model, std::span<const std::int64_t> matches) {
  move_genes(tissue.scaling, model, matches);
  for (Genes* genes : {&tissue.proliferation_genes, &tissue.expressed_genes}) {
    std::erase_if(*genes, [&](std::uint32_t gene) { return matches[gene] < 0; });
    for (std::uint32_t& gene : *genes) gene = matches[gene];
  }
}

void move_batches(ring::Scaling& scaling, const SavedModel& model, const data::Labels& batch) {
  std::vector<std::int64_t> rows = data::match_names(batch.levels, model.batches);
  rows.push_back(-1);
  const auto width = std::ssize(scaling.genes);
  std::vector<float> means;
  for (const std::int64_t row : rows) {
    const auto first = scaling.means.begin() + (row < 0 ? std::ssize(model.batches) : row) * width;
    means.insert(means.end(), first, first + width);
  }
  scaling.means = std::move(means);
}

void note_unknown_batches(const SavedModel& model, const data::Labels& batch,
                          std::vector<std::string>& notes) {
  if (model.batches.size() < 2 && batch.levels.size() < 2) return;
  std::vector<std::string> unknown = batch.levels;
  std::erase_if(unknown,
                [&](const std::string& name) { return std::ranges::count(model.batches, name) > 0; });
  if (unknown.empty()) return;
  notes.push_back(fmt::format("the model knows the batches {}, so no batch effect is taken out of {}",
                              data::quote_some(model.batches), data::quote_some(unknown)));
}

}  // namespace

Bytes pack_model(const SavedModel& model) {
  const Bytes payload = to_bytes(model);
  return std::string(model_heading) + checksum_of(payload) + payload;
}

SavedModel unpack_model(const Bytes& bytes) {
  const std::size_t payload_start = model_heading.size() + checksum_digits;
  const bool is_first_format = bytes.starts_with(first_model_heading);
  if (!(is_first_format || bytes.starts_with(model_heading)) || bytes.size() < payload_start) {
    throw InputError(
        "--load-model: its model is not of format version 1 or 2. Fit it again with this release.");
  }
  Bytes payload = bytes.substr(payload_start);
  if (bytes.compare(model_heading.size(), checksum_digits, checksum_of(payload)) != 0) {
    throw InputError("--load-model: its model is damaged. Copy the file again, or fit the model again.");
  }
  if (is_first_format) return from_bytes<FirstSavedModel>(std::move(payload));
  return from_bytes<SavedModel>(std::move(payload));
}

SavedModel adopt_model(const SavedModel& model, const data::Annotations& input,
                       const data::CellDesign& design, Values values, std::vector<std::string>& notes) {
  if ((values == Values::log) != (model.normalisation.values == Values::log)) {
    throw InputError(
        "--load-model: the model was fitted on {}, but {} holds {}. Choose a like matrix with "
        "--matrix, or say what this one holds with --values.",
        model.normalisation.describe(), input.name,
        values == Values::log ? "log values" : "values that are not on a log scale");
  }

  const std::vector<std::int64_t> matches = match_genes(model, input);
  SavedModel adopted{model.normalisation, input.genes, input.gene_symbols, {}, design.batch.levels, {}};
  adopted.types = model.types;
  adopted.type_of_label = data::match_names(design.type.levels, model.types);
  note_unknown_batches(model, design.batch, notes);
  for (const std::string& condition : design.condition.levels) {
    ConditionModel& own = adopted.conditions.emplace_back(model_for(model, condition));
    own.summary.condition = condition;
    disclaim_tests(own);
    move_tissue(own.tissue, model, matches);
    move_batches(own.scaling, model, design.batch);
    const std::vector<std::string> absent = move_genes(own.scaling, model, matches);
    if (absent.empty()) continue;

    const std::string lack =
        fmt::format("{} lacks {} of the model's {} genes ({})", input.name, absent.size(),
                    own.scaling.genes.size(), data::quote_some(absent, 3));
    if (absent.size() * 5 > own.scaling.genes.size()) {
      throw InputError("--load-model: {}, which is over a fifth. Fit a model on the genes that both have.",
                       lack);
    }
    notes.push_back(lack + "; they are held at their means");
  }
  return adopted;
}

void match_library_sizes(const SavedModel& model, const data::Annotations& input,
                         const Expression& expression, data::CellDesign& design) {
  const std::vector<std::int64_t> matches = match_genes(model, input);
  Eigen::VectorXf in_both = Eigen::VectorXf::Zero(std::ssize(input.genes));
  double share = 0;
  for (std::size_t gene = 0; gene < model.library_shares.size(); ++gene) {
    if (matches[gene] < 0 || in_both[matches[gene]] > 0) continue;
    in_both[matches[gene]] = 1;
    share += model.library_shares[gene];
  }
  const bool totals_agree = in_both.minCoeff() > 0 && std::abs(share - 1) < 1e-5;
  if (totals_agree || !(share > 0)) return;

  const Cells cells = kept_cells(design);
  const std::vector<float> totals = expression.weighted_totals(cells, in_both / static_cast<float>(share));
  for (std::size_t row = 0; row < cells.size(); ++row) design.library_size[cells[row]] = totals[row];
}

}  // namespace guidesweep::cycle
