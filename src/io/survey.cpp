#include "guidesweep/io/survey.hpp"

#include <algorithm>
#include <cmath>

#include "io/scans.hpp"

namespace guidesweep::io {
namespace {

using Indices = std::span<const std::uint32_t>;
using Values = std::span<const float>;

/// Totals all features in bulk, then corrects for the few that are mitochondrial, or no genes.
class Survey {
 public:
  explicit Survey(const Dataset& dataset)
      : genes_(dataset.genes.size()), is_special_(data::mitochondrial_genes(dataset)) {
    is_special_.resize(dataset.features(), true);
    first_special_ = std::find(is_special_.begin(), is_special_.end(), true) - is_special_.begin();
    summary_.total.resize(dataset.cells.size());
    summary_.mitochondrial_total.resize(dataset.cells.size());
    summary_.genes_detected.resize(dataset.cells.size());
  }

  void add(const Block& block) {
    const data::SparseRows& entries = block.entries;
    summary_.holds_counts = summary_.holds_counts && find_non_count(entries.values) == entries.values.size();
    const auto add_row = block.rows_are == Block::Rows::cells ? &Survey::add_cell : &Survey::add_feature;
    for (std::size_t row = 0; row < entries.rows(); ++row) {
      (this->*add_row)(block.first_row + row, entries.row_indices(row), entries.row_values(row));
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

  void add_cell(std::uint32_t cell, Indices features, Values values) {
    const RowTotals row = total_row(values);
    summary_.total[cell] += row.sum;
    summary_.genes_detected[cell] += row.non_zeros;
    if (first_special_ == is_special_.size()) return;
    for (auto at = find_between(features, first_special_, UINT32_MAX); at < features.size(); ++at) {
      if (is_special_[features[at]]) correct(cell, features[at], values[at]);
    }
  }

  void add_feature(std::uint32_t feature, Indices cells, Values values) {
    double* const totals = summary_.total.data();
    std::uint32_t* const detected = summary_.genes_detected.data();
    for (std::size_t at = 0; at < cells.size(); ++at) {
      const std::uint32_t cell = cells[at];
      const float value = values[at];
      if (value == 0) continue;
      totals[cell] += value;
      ++detected[cell];
    }
    if (!is_special_[feature]) return;
    for (std::size_t at = 0; at < cells.size(); ++at) correct(cells[at], feature, values[at]);
  }

  void correct(std::uint32_t cell, std::uint32_t feature, float value) {
    if (feature < genes_) {
      summary_.mitochondrial_total[cell] += value;
    } else if (value != 0) {
      summary_.total[cell] -= value;
      summary_.genes_detected[cell] -= 1;
      if (std::isfinite(value)) tags_.push_back({cell, feature - genes_, value});
    }
  }

  std::uint32_t genes_;
  std::vector<bool> is_special_;
  std::uint32_t first_special_ = 0;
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
