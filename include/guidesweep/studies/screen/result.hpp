#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

// What a screen finds. A missing number is NaN. Cells and genes are indices into the input's.
namespace guidesweep::studies::screen {

inline constexpr float not_available = std::numeric_limits<float>::quiet_NaN();

/// One target (or guide) against the controls, in one condition, at one setting.
struct Comparison {
  std::string target;
  std::string condition;
  std::uint32_t setting = 0;  ///< Index into the run's settings; 0 is the one that the main tables show.
  bool calibration = false;   ///< A fake target made of control cells: not in targets.tsv, nor in the FDR.
};

/// The figures of one comparison. Accuracies are held-out, from the first round, over all targeted cells.
struct Summary {
  std::string status = "ok";  ///< Or why it was skipped, in which case only the counts are set.
  std::uint32_t cells = 0;
  std::uint32_t control_cells = 0;
  std::uint32_t rounds = 0;  ///< Rounds of training that were run.
  std::uint32_t significant_genes = 0;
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

  template <class Archive>
  void serialize(Archive& archive) {
    archive(status, cells, control_cells, rounds, significant_genes, p_value, auc, accuracy, precision,
            recall, f1, control_accuracy, perturbed_fraction, eta, genes_kept, target_log2fc, target_p_value,
            cycle_shift, cycle_p_value);
  }
};

struct GeneRow {
  std::uint32_t gene = 0;
  std::uint32_t rank = 0;  ///< 1 is best.
  float mean_rank = 0;
  float std_rank = 0;
  float weight = 0;
  float log2fc = 0;  ///< Its sign is the direction.
  float q_value = 1;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(gene, rank, mean_rank, std_rank, weight, log2fc, q_value);
  }
};

struct CellRow {
  std::uint32_t cell = 0;
  float score = not_available;  ///< Held-out; higher is more perturbed.
  float latent_control = not_available;
  float latent_targeted = not_available;
  float angle = not_available;  ///< On the cell cycle.
  bool perturbed = false;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(cell, score, latent_control, latent_targeted, angle, perturbed);
  }
};

struct GuideRow {
  std::uint32_t guide = 0;  ///< Index into CellDesign::guide.levels.
  std::uint32_t cells = 0;
  float perturbed_fraction = 0;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(guide, cells, perturbed_fraction);
  }
};

/// One η that the searches or the grid tried, measured on inner validation cells.
struct EtaRow {
  float eta = 0;
  float accuracy = 0;
  float auc = 0;
  float genes_kept = 0;
  std::uint32_t fits = 0;  ///< How many fits tried it.

  template <class Archive>
  void serialize(Archive& archive) {
    archive(eta, accuracy, auc, genes_kept, fits);
  }
};

struct ComparisonResult {
  Summary summary;
  std::vector<GeneRow> genes;     ///< By rank: the top genes, and every significant one.
  std::vector<CellRow> cells;     ///< Every targeted cell that was sampled.
  std::vector<CellRow> controls;  ///< A sample of the controls, for plots.
  std::vector<GuideRow> guides;
  std::vector<EtaRow> eta_curve;  ///< By η.

  /// Per gene of the input, in thousandths. Empty for skipped and calibration comparisons and later settings.
  std::vector<std::int16_t> milli_log2fc;

  template <class Archive>
  void serialize(Archive& archive) {
    archive(summary, genes, cells, controls, guides, eta_curve, milli_log2fc);
  }
};

/// What depends on the whole screen.
struct Verdict {
  double q_value = not_available;
  double cycle_q_value = not_available;
  bool hit = false;
};

}  // namespace guidesweep::studies::screen
