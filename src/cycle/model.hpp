#pragma once

#include <optional>
#include <string>
#include <vector>

#include "expression.hpp"
#include "guidesweep/cycle/results.hpp"
#include "guidesweep/data/annotations.hpp"
#include "ring/consensus.hpp"
#include "tissue.hpp"

namespace guidesweep::cycle {

/// All that it takes to place a cell of one condition.
struct ConditionModel {
  Summary summary;
  ring::Scaling scaling;      ///< Its genes and batches are the input's.
  ring::Consensus consensus;  ///< No members if too few cells cycle.
  std::optional<ring::PhaseBoundaries> phases;
  bool is_noise = false;

  Tissue tissue;
  std::vector<bool> is_on_ring{true};  ///< Per type: whether enough of its cells cycle to show its levels.
  std::vector<float> type_offsets;  ///< Types × the scaling's genes, to subtract first; empty for one type.
  float depth_ratio = 1;  ///< The library size that the ring was fitted at, over that of the normalisation.

  void serialize(auto& archive) {
    archive(summary, scaling, consensus, phases, is_noise, tissue, is_on_ring, type_offsets, depth_ratio);
  }
};

/// The models of a run, with the names that carry them over to another file.
struct SavedModel {
  Normalisation normalisation;
  std::vector<std::string> genes;
  std::vector<std::string> gene_symbols;
  std::vector<float> library_shares;  ///< Per gene; empty for log values, and once adopted.
  std::vector<std::string> batches;
  std::vector<ConditionModel> conditions;
  std::vector<std::string> types{"type_1"};
  std::vector<std::int64_t> type_of_label{};  ///< Once adopted: per type of the design, the model's or -1.

  void serialize(auto& archive) {
    archive(normalisation, genes, gene_symbols, library_shares, batches, conditions, types);
  }
};

/// With a format version and a checksum.
Bytes pack_model(const SavedModel& model);

/// Throws an InputError if it is damaged, or of an unknown format.
SavedModel unpack_model(const Bytes& bytes);

/// The same model in terms of another input's genes, conditions and batches. Genes are matched by name, then
/// by symbol. Throws an InputError if it does not suit the input. Adds what the user should know to `notes`.
SavedModel adopt_model(const SavedModel& model, const data::Annotations& input,
                       const data::CellDesign& design, Values values, std::vector<std::string>& notes);

/// A file with more or fewer genes than the model's has other totals for the same cells. This sets each
/// library size to what the model's file would have shown, judging by the genes that both have.
void match_library_sizes(const SavedModel& model, const data::Annotations& input,
                         const Expression& expression, data::CellDesign& design);

}  // namespace guidesweep::cycle
