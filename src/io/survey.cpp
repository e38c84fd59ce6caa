#include "guidesweep/io/survey.hpp"

#include <algorithm>
#include <cmath>

namespace guidesweep::io {
namespace {

bool are_counts(const std::vector<float>& values) {
  // Adding 2^23 rounds a smaller float to a whole number, which larger ones are already.
  constexpr float rounder = 0x1p23F;
  int odd = 0;
  for (const float value : values) {
    odd |= int(!(value >= 0)) | int(value == INFINITY) |
           (int(value < rounder) & int(value + rounder - rounder != value));
  }
  return odd == 0;
}

class Survey {
 public:
  explicit Survey(const Dataset& dataset) : genes_(dataset.genes.size()) {
    const auto mitochondrial = data::mitochondrial_genes(dataset);
    is_special_.assign(mitochondrial.begin(), mitochondrial.end());
    is_special_.resize(dataset.features(), 1);
    summary_.total.resize(dataset.cells.size());
    summary_.mitochondrial_total.resize(dataset.cells.size());
    summary_.genes_detected.resize(dataset.cells.size());
  }

  void add(const Block& block) {
    summary_.holds_counts = summary_.holds_counts && are_counts(block.entries.values);
    for (std::size_t row = 0; row < block.entries.rows(); ++row) {
      const auto indices = block.entries.row_indices(row);
      const auto values = block.entries.row_values(row);
      if (block.rows_are == Block::Rows::cells) {
        add_cell(block.first_row + row, indices, values);
      } else {
        for (std::size_t at = 0; at < indices.size(); ++at)
          add_entry(indices[at], block.first_row + row, values[at]);
      }
    }
  }

  data::MatrixSummary finish() && {
    std::ranges::sort(tags_, {}, [](const Tag& tag) { return std::pair(tag.cell, tag.index); });
    data::SparseRows& rows = summary_.tags;
    auto tag = tags_.begin();
    for (std::size_t cell = 0; cell < summary_.total.size(); ++cell) {
      for (; tag != tags_.end() && tag->cell == cell; ++tag) {
        if (rows.indices.size() == rows.offsets.back() || rows.indices.back() != tag->index) {
          rows.indices.push_back(tag->index);
          rows.values.push_back(0);
        }
        rows.values.back() += tag->count;
      }
      rows.offsets.push_back(rows.indices.size());
    }
    return std::move(summary_);
  }

 private:
  struct Tag {
    std::uint32_t cell;
    std::uint32_t index;
    float count;
  };

  void add_entry(std::uint32_t cell, std::uint32_t feature, float value) {
    if (value == 0) return;
    if (feature >= genes_) {
      if (std::isfinite(value)) tags_.push_back({cell, feature - genes_, value});
      return;
    }
    summary_.total[cell] += value;
    ++summary_.genes_detected[cell];
    if (is_special_[feature] != 0) summary_.mitochondrial_total[cell] += value;
  }

  /// As add_entry() for each, with the sums of ordinary genes in registers.
  void add_cell(std::uint32_t cell, std::span<const std::uint32_t> features, std::span<const float> values) {
    double total = 0;
    std::uint32_t detected = 0;
    for (std::size_t at = 0; at < features.size(); ++at) {
      if (is_special_[features[at]] != 0) {
        add_entry(cell, features[at], values[at]);
      } else {
        total += values[at];
        detected += values[at] != 0 ? 1 : 0;
      }
    }
    summary_.total[cell] += total;
    summary_.genes_detected[cell] += detected;
  }

  std::uint32_t genes_;
  std::vector<std::uint8_t> is_special_;  ///< Per feature: mitochondrial, or no gene.
  std::vector<Tag> tags_;
  data::MatrixSummary summary_;
};

}  // namespace

data::MatrixSummary survey_matrix(const Dataset& dataset) {
  Survey survey(dataset);
  for (std::size_t part = 0; part < dataset.matrix->parts(); ++part) {
    dataset.matrix->read(part, [&](const Block& block) { survey.add(block); });
  }
  return std::move(survey).finish();
}

}  // namespace guidesweep::io
