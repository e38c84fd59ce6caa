#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <string>
#include <vector>

#include "guidesweep/screen/options.hpp"

// What a screen finds. A missing number is NaN. Cells and genes are indices into the input's.
namespace guidesweep::screen {

inline constexpr float not_available = std::numeric_limits<float>::quiet_NaN();

/// One target (or guide) against the controls, in one condition, at one setting.
struct Comparison {
  std::string target;
  std::string condition;
  std::uint32_t setting = 0;     ///< Index into the run's settings.
  bool calibration = false;      ///< A fake target made of control cells: not in targets.tsv, nor in the FDR.
  std::uint32_t effects = 0;     ///< The comparison that holds its fold changes, which settings may share.
  std::uint32_t background = 0;  ///< Index into Results::sensitivities.
};

/// The figures of one comparison. Accuracies are held-out, from the first round, over all targeted cells.
struct Summary {
  std::string status = "ok";  ///< Or why it was not tested, or was tested but not trained.
  std::uint32_t cells = 0;
  std::uint32_t control_cells = 0;
  std::uint32_t rounds = 0;  ///< Rounds of training that were run.
  double p_value = not_available;
  float auc = not_available;
  float accuracy = not_available;
  float precision = not_available;
  float recall = not_available;  ///< Also the accuracy on targeted cells.
  float f1 = not_available;
  float control_accuracy = not_available;
  float perturbed_fraction = not_available;
  float eta = not_available;            ///< The median over the fits.
  float genes_kept = not_available;     ///< The median over the fits.
  float target_log2fc = not_available;  ///< The target's own gene, where the input has it.
  double target_p_value = not_available;
  float cycle_shift = not_available;
  double cycle_p_value = not_available;
  float cycle_exit = not_available;  ///< The rise in the share of resting cells, within cell types.
  double cycle_exit_p_value = not_available;
  std::array<float, 4> phase_shares{not_available, not_available, not_available,
                                    not_available};  ///< By cycle::Phase.
  std::array<float, 4> control_phase_shares = phase_shares;
  float s_start = not_available;  ///< The first angle in that phase, among these cells and their controls.
  float g2m_start = not_available;

  void serialize(auto& archive) {
    archive(status, cells, control_cells, rounds, p_value, auc, accuracy, precision, recall, f1,
            control_accuracy, perturbed_fraction, eta, genes_kept, target_log2fc, target_p_value, cycle_shift,
            cycle_p_value, cycle_exit, cycle_exit_p_value, phase_shares, control_phase_shares, s_start,
            g2m_start);
  }
};

struct GeneRow {
  std::uint32_t gene = 0;
  std::uint32_t rank = 0;  ///< 1 is best.
  float mean_rank = not_available;
  float std_rank = not_available;
  float weight = not_available;
  float log2fc = 0;  ///< Its sign is the direction.
  float log2fc_se = 0;
  float responder_log2fc = not_available;
  float mean_count = 0;  ///< In a control cell.
  double p_value = 1;
  double q_value = 1;

  void serialize(auto& archive) {
    archive(gene, rank, mean_rank, std_rank, weight, log2fc, log2fc_se, responder_log2fc, mean_count, p_value,
            q_value);
  }
};

/// A comparison's effect on each of the analysed genes. The fold changes and errors are rounded to 11 bits,
/// and the p-values to 21, as they are stored.
struct GeneEffects {
  std::vector<float> log2fc;  ///< Of all targeted cells.
  std::vector<float> log2fc_se;
  std::vector<float>
      control_se;  ///< The controls' part of that error, which a condition's comparisons share.
  std::vector<float> responder_log2fc;  ///< Missing where the comparison shows no effect.
  std::vector<double> p_value;
  std::vector<double> q_value;

  void serialize(auto& archive) {
    archive(log2fc, log2fc_se, control_se, responder_log2fc, p_value, q_value);
  }
};

/// Benjamini and Hochberg's, with each gene weighted by how well it could show a change. A NaN is no test.
/// No q-value is below its p-value, or below `least`: the p-value that anything changed.
std::vector<double> gene_q_values(std::span<const double> p_values, std::span<const float> sensitivity,
                                  double least);

struct CellRow {
  std::uint32_t cell = 0;
  float score = not_available;        ///< Held-out; higher is more perturbed.
  float probability = not_available;  ///< That it responded, if the comparison had an effect.
  float latent_control = not_available;
  float latent_targeted = not_available;
  float angle = not_available;  ///< On the cell cycle.
  bool perturbed = false;
  std::int32_t guide = data::Labels::missing;  ///< By which it has the target: a level of CellDesign::guide.

  void serialize(auto& archive) {
    archive(cell, score, probability, latent_control, latent_targeted, angle, perturbed, guide);
  }
};

struct GuideRow {
  std::uint32_t guide = 0;  ///< Index into CellDesign::guide.levels.
  std::uint32_t cells = 0;
  float perturbed_fraction = not_available;
  double p_value = not_available;
  double q_value = not_available;  ///< Over the guides of the whole screen.
  float mean_score = not_available;
  float target_log2fc = not_available;

  // Against its siblings, where the comparison shows an effect. Relations::guides lists them for hits.
  double agreement_p_value = not_available;
  float strength = not_available;
  float siblings_knock_down = not_available;

  void serialize(auto& archive) {
    archive(guide, cells, perturbed_fraction, p_value, q_value, mean_score, target_log2fc, agreement_p_value,
            strength, siblings_knock_down);
  }
};

/// One η that the searches or the grid tried, measured on inner validation cells.
struct EtaRow {
  float eta = 0;
  float accuracy = 0;
  float auc = 0;
  float genes_kept = 0;
  std::uint32_t fits = 0;  ///< How many fits tried it.

  void serialize(auto& archive) { archive(eta, accuracy, auc, genes_kept, fits); }
};

/// How much of the target's own gene one cell has.
struct KnockDownRow {
  std::uint32_t cell = 0;
  bool is_control = false;
  std::int32_t guide = data::Labels::missing;  ///< Of a targeted cell.
  float expression = 0;                        ///< Counts per 10,000 of the cell's library.

  void serialize(auto& archive) { archive(cell, is_control, guide, expression); }
};

struct LayerWeight {
  std::uint32_t input = 0;                    ///< 0 has the largest ℓ1 norm.
  std::int32_t gene = data::Labels::missing;  ///< Missing for a component, and for the pool of other genes.
  std::uint32_t unit = 0;
  float weight = 0;

  void serialize(auto& archive) { archive(input, gene, unit, weight); }
};

/// What the projection left of one fit's first layer.
struct SparseLayer {
  std::uint32_t inputs = 0;  ///< 0 if there was no fit.
  std::uint32_t units = 0;
  std::uint32_t inputs_kept = 0;
  std::uint32_t weights_kept = 0;
  std::vector<LayerWeight> heaviest;  ///< The weights that are not 0, of the heaviest inputs.

  void serialize(auto& archive) { archive(inputs, units, inputs_kept, weights_kept, heaviest); }
};

/// A listed pair's effect, over all targeted cells.
struct PairEffect {
  float log2fc = not_available;
  float log2fc_se = not_available;
  float sensitivity = 0;  ///< How well its gene could show a change, which weighs it in the family.
  double p_value = not_available;
  double q_value = not_available;  ///< Over all pairs and conditions. Set in Results::pairs alone.

  void serialize(auto& archive) { archive(log2fc, log2fc_se, sensitivity, p_value, q_value); }
};

struct ComparisonResult {
  Summary summary;
  std::vector<GeneRow> genes;     ///< By rank: the top genes, and those that could be significant.
  std::vector<CellRow> cells;     ///< Every targeted cell that was sampled.
  std::vector<CellRow> controls;  ///< A sample of the controls, for plots.
  std::vector<GuideRow> guides;
  std::vector<EtaRow> eta_curve;         ///< By η.
  std::vector<PairEffect> pairs;         ///< Of the design's pairs, those with this target and a known gene.
  std::vector<KnockDownRow> knock_down;  ///< A sample of cells and of controls, if the target has a gene.
  SparseLayer first_layer;               ///< Of the first fit.

  /// On Results::genes. Empty if untested, for calibration, or kept by Comparison::effects.
  GeneEffects effects;

  void serialize(auto& archive) {
    archive(summary, genes, cells, controls, guides, eta_curve, pairs, knock_down, first_layer, effects);
  }
};

/// What depends on the whole screen. A comparison is a hit if its q-value is below the false discovery rate.
struct Verdict {
  double q_value = not_available;
  double cycle_q_value = not_available;
  double cycle_exit_q_value = not_available;
};

// What the comparisons show when they are set against each other. Rows name a comparison that holds its own
// effects, and q-values are over the rows of one table and setting.

/// One gene of a contrast other than a comparison's own. Only those that could be significant are listed.
struct GeneChange {
  std::uint32_t gene = 0;
  float log2fc = 0;
  float log2fc_se = 0;
  double p_value = 1;
  double q_value = 1;

  void serialize(auto& archive) { archive(gene, log2fc, log2fc_se, p_value, q_value); }
};

/// A comparison against the sum of its `sources`: its target in the reference condition, or a pair's singles.
struct Departure {
  std::uint32_t comparison = 0;
  std::vector<std::uint32_t> sources;
  std::vector<float> coefficients;  ///< Of each source in the best fit. Missing for one with no signature.
  double p_value = not_available;
  double q_value = not_available;
  double shape_p_value = not_available;  ///< That even the best fit leaves genes unexplained.
  double shape_q_value = not_available;
  std::vector<GeneChange> genes;

  void serialize(auto& archive) {
    archive(comparison, sources, coefficients, p_value, q_value, shape_p_value, shape_q_value, genes);
  }
};

/// Two comparisons of one condition.
struct Similarity {
  std::uint32_t comparison = 0;
  std::uint32_t other = 0;  ///< The later one.
  float correlation = 0;
  double p_value = 1;
  double q_value = 1;
};

struct SetShift {
  std::uint32_t set = 0;  ///< Index into Relations::set_names.
  std::uint32_t genes = 0;
  float z = 0;  ///< Its sign is the direction.
  double p_value = 1;
  double q_value = 1;

  void serialize(auto& archive) { archive(set, genes, z, p_value, q_value); }
};

/// Comparisons of one condition that share a signature, and that signature.
struct Cluster {
  std::vector<std::uint32_t> members;
  std::vector<GeneChange> genes;
  std::vector<SetShift> sets;

  void serialize(auto& archive) { archive(members, genes, sets); }
};

/// Where a comparison lies on its condition's map. Both coordinates are between −1 and 1.
struct MapPoint {
  std::uint32_t comparison = 0;
  float x = 0, y = 0;
};

/// A comparison's cells of one guide, donor or type.
struct Subgroup {
  std::uint32_t comparison = 0;
  std::uint32_t level = 0;  ///< Of CellDesign::guide, donor or type.
  std::uint32_t cells = 0;

  /// Of a guide, that it has another signature than its siblings. Of a donor, that it shows the other
  /// donors'. Of a type, that anything changed in it.
  double p_value = not_available;
  double q_value = not_available;

  float strength = not_available;  ///< Its response, where that of the comparison's other cells is 1.
  float knock_down =
      not_available;  ///< Guides only, as is the next: the share of the target's gene that is lost.
  float others_knock_down = not_available;
  std::vector<GeneChange> genes{};  ///< Types only.

  void serialize(auto& archive) {
    archive(comparison, level, cells, p_value, q_value, strength, knock_down, others_knock_down, genes);
  }
};

/// How common one type is among a comparison's cells, against its controls.
struct Abundance {
  std::uint32_t comparison = 0;
  std::uint32_t type = 0;
  std::uint32_t cells = 0;
  float log2_odds_ratio = 0;
  double p_value = not_available;
  double q_value = not_available;

  void serialize(auto& archive) { archive(comparison, type, cells, log2_odds_ratio, p_value, q_value); }
};

struct Relations {
  std::vector<Departure> differences, interactions;
  std::vector<Similarity> similarities;  ///< All pairs of a small screen, or else each comparison's nearest.
  std::vector<Cluster> clusters;         ///< Of comparisons that could be hits, as is the map.
  std::vector<MapPoint> map;
  std::vector<Subgroup> guides, donors, types;
  std::vector<Abundance> composition;
  std::vector<std::string> set_names;
  std::vector<std::vector<SetShift>> sets;  ///< Per comparison.
};

/// A finished screen. It refers to neither the dataset nor the executor.
struct Results {
  Options options;
  data::CellDesign design;  ///< Its notes hold every choice that the study made on the user's behalf.
  std::vector<std::string> methods;  ///< Per setting, a paragraph for a paper.
  std::vector<std::uint32_t> genes;  ///< Those that were analysed, ascending.

  /// For each model of a condition, and each of those genes: how much of a change one cell can show, 0 to 1.
  std::vector<std::vector<float>> sensitivities;

  // Per comparison, by setting. Under soft selection, shares and calls hold only if the comparison is a hit.
  std::vector<Comparison> comparisons;
  std::vector<Summary> summaries;
  std::vector<Verdict> verdicts;

  /// Per setting: for each of the design's pairs, in each condition.
  std::vector<std::vector<PairEffect>> pairs;

  Relations relations;

  /// A comparison's rows, which stay where the executor put them until they are asked for.
  std::function<ComparisonResult(std::size_t comparison)> read;
};

}  // namespace guidesweep::screen
