#include "staging/shard_writer.hpp"

#include <algorithm>
#include <cmath>

#include "guidesweep/base/error.hpp"
#include "guidesweep/base/hash.hpp"

namespace guidesweep::staging {
namespace {

constexpr std::size_t write_bytes = 1 << 20;

/// A run grows with the number of buckets, so that merging never comes down to tiny reads.
constexpr std::size_t least_entries_per_bucket = 2048;

std::uint64_t end_of_shard(const std::vector<Extent>& extents, std::size_t shard) {
  std::uint64_t end = 0;
  for (const auto& extent : extents) {
    if (extent.shard == shard) end = std::max(end, extent.offset + extent.bytes);
  }
  return end;
}

template <class T>
std::string_view bytes_of(std::span<const T> items) {
  return {reinterpret_cast<const char*>(items.data()), items.size_bytes()};
}

std::size_t position_of(Row row, std::size_t feature) {
  return std::ranges::lower_bound(row.indices, feature) - row.indices.begin();
}

}  // namespace

ShardWriter::ShardWriter(const std::filesystem::path& folder, std::size_t shard, const Ledger& ledger,
                         const io::Dataset& dataset, const Options& options)
    : dataset_(dataset),
      needs_counts_(options.needs_counts),
      shard_(static_cast<std::uint16_t>(shard)),
      cells_file_(File::append_to(shard_path(folder, ShardFile::cells, shard),
                                  end_of_shard(ledger.cell_extents, shard))),
      spill_file_(File::append_to(shard_path(folder, ShardFile::spill, shard),
                                  end_of_shard(ledger.spill_extents, shard))),
      ledger_file_(
          File::append_to(shard_path(folder, ShardFile::ledger, shard), ledger.ledger_bytes.at(shard))),
      encoder_(dataset.genes.size()),
      buckets_(bucket_count(dataset.cells.size())),
      run_entries_(
          std::max(options.buffer_bytes / sizeof(SpilledEntry), buckets_.size() * least_entries_per_bucket)),
      checkpoint_seconds_(options.checkpoint_seconds) {
  const auto is_mitochondrial = data::mitochondrial_genes(dataset);
  for (std::uint32_t gene = 0; gene < is_mitochondrial.size(); ++gene) {
    if (is_mitochondrial[gene]) mitochondrial_.push_back(gene);
  }
}

void ShardWriter::add_cell(std::size_t cell, Row row, bool merged) {
  const std::size_t detected = position_of(row, dataset_.genes.size());
  const Row genes{row.indices.first(detected), row.values.first(detected)};
  const Row tags{row.indices.subspan(detected), row.values.subspan(detected)};
  const std::size_t start = records_.size();

  CellEntry& entry = pending_.cells.emplace_back();
  entry.total = encoder_.encode(genes, records_);
  entry.holds_counts = check_genes(cell, encoder_.listed_apart());
  entry.cell = static_cast<std::uint32_t>(cell);
  entry.shard = shard_;
  entry.offset = cells_file_.size() + start;
  entry.bytes = static_cast<std::uint32_t>(records_.size() - start);
  entry.genes_detected = static_cast<std::uint32_t>(detected);
  entry.merged = merged;
  for (const auto gene : mitochondrial_) {
    const std::size_t at = position_of(genes, gene);
    if (at < detected && genes.indices[at] == gene) entry.mitochondrial_total += genes.values[at];
  }
  if (!row.indices.empty()) {
    entry.hash = hash_bytes(bytes_of(tags.indices), hash_bytes(bytes_of(tags.values)));
    entry.hash = hash_bytes(std::string_view(records_).substr(start), entry.hash);
  }
  add_tags(cell, tags);
  if (records_.size() >= write_bytes) write_records();
}

bool ShardWriter::check_genes(std::size_t cell, Row genes) const {
  bool holds_counts = true;
  for (std::size_t i = 0; i < genes.values.size(); ++i) {
    const float value = genes.values[i];
    holds_counts = holds_counts && value > 0 && value == std::floor(value);
    const bool is_allowed = !needs_counts_ || holds_counts || (dataset_.holds_measurements && value > 0);
    if (!std::isfinite(value) || !is_allowed) refuse(cell, genes.indices[i], value);
  }
  return holds_counts;
}

void ShardWriter::add_tags(std::size_t cell, Row tags) {
  for (std::size_t i = 0; i < tags.values.size(); ++i) {
    const float value = tags.values[i];
    if (!std::isfinite(value) || (needs_counts_ && value < 0)) refuse(cell, tags.indices[i], value);
    pending_.tags.indices.push_back(static_cast<std::uint32_t>(tags.indices[i] - dataset_.genes.size()));
    pending_.tags.values.push_back(value);
  }
  pending_.tags.offsets.push_back(pending_.tags.indices.size());
}

void ShardWriter::refuse(std::size_t cell, std::uint32_t feature, float value) const {
  const std::size_t genes = dataset_.genes.size();
  const std::size_t guides = dataset_.guides.size();
  const auto name = feature < genes            ? "gene " + dataset_.genes[feature]
                    : feature < genes + guides ? "guide " + dataset_.guides[feature - genes]
                                               : "hashtag " + dataset_.hashtags[feature - genes - guides];
  const auto place = fmt::format("{}: cell {}, {}", dataset_.matrix_location(), dataset_.cells[cell], name);
  if (!std::isfinite(value)) {
    throw InputError("{} is {}. Replace such values, or choose another matrix with --matrix.", place,
                     std::isnan(value) ? "NaN" : "infinite");
  }
  throw InputError(
      "{} is {}, {}, but raw counts are needed. Choose them with --matrix (guidesweep inspect lists the "
      "matrices), or export the counts before normalisation.",
      place, value, value < 0 ? "which is negative" : "as if log-normalised or scaled");
}

Extent ShardWriter::write(File& file, std::string_view bytes) const {
  const Extent extent{shard_, file.size(), bytes.size(), hash_bytes(bytes)};
  file.append(bytes);
  return extent;
}

void ShardWriter::write_records() {
  if (!records_.empty()) pending_.cell_extents.push_back(write(cells_file_, records_));
  records_.clear();
}

void ShardWriter::write_run() {
  if (spilled_ == 0) return;
  SpillRun run{shard_, spill_file_.size(), {0}};
  Bytes bytes;
  for (auto& bucket : buckets_) {
    run.starts.push_back(run.starts.back() + static_cast<std::uint32_t>(bucket.size()));
    bytes += bytes_of<SpilledEntry>(bucket);
    if (!bytes.empty() && (bytes.size() >= write_bytes || &bucket == &buckets_.back())) {
      pending_.spill_extents.push_back(write(spill_file_, bytes));
      bytes.clear();
    }
    // A bucket keeps its storage only while that is about its share.
    if (bucket.capacity() > 4 * run_entries_ / buckets_.size()) bucket = std::vector<SpilledEntry>();
    bucket.clear();
  }
  pending_.runs.push_back(std::move(run));
  spilled_ = 0;
}

void ShardWriter::checkpoint() {
  write_records();
  write_run();
  append_checkpoint(ledger_file_, std::exchange(pending_, {}));
  since_checkpoint_.restart();
}

void ShardWriter::finish_part(std::size_t part) {
  pending_.parts_read.push_back(part);
  if (since_checkpoint_.seconds() >= checkpoint_seconds_) checkpoint();
}

void ShardWriter::finish_bucket(std::size_t bucket) {
  pending_.buckets_merged.push_back(bucket);
  if (since_checkpoint_.seconds() >= checkpoint_seconds_) checkpoint();
}

void ShardWriter::close() {
  checkpoint();
  cells_file_.close();
  spill_file_.close();
  ledger_file_.close();
}

}  // namespace guidesweep::staging
