#include "shard_writer.hpp"

#include <algorithm>

#include "base/hash.hpp"

namespace guidesweep::stage {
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

}  // namespace

ShardWriter::ShardWriter(const std::filesystem::path& folder, std::size_t shard, const StagingIndex& index,
                         const io::Dataset& dataset, const Options& options)
    : dataset_(dataset),
      totaller_(dataset, options.accept),
      source_(index.source),
      shard_(static_cast<std::uint16_t>(shard)),
      cells_file_(File::append_to(shard_path(folder, ShardFile::cells, shard),
                                  end_of_shard(index.cell_extents, shard))),
      spill_file_(File::append_to(shard_path(folder, ShardFile::spill, shard),
                                  end_of_shard(index.spill_extents, shard))),
      index_file_(File::append_to(shard_path(folder, ShardFile::index, shard), index.index_bytes.at(shard))),
      encoder_(dataset.genes.size()),
      buckets_(bucket_count(dataset.cells.size())),
      run_entries_(
          std::max(options.buffer_bytes / sizeof(SpilledEntry), buckets_.size() * least_entries_per_bucket)),
      checkpoint_seconds_(options.checkpoint_seconds) {}

void ShardWriter::add_cell(std::size_t cell, Row row, bool merged) {
  const std::size_t detected =
      std::ranges::lower_bound(row.indices, dataset_.genes.size()) - row.indices.begin();
  const Row genes{row.indices.first(detected), row.values.first(detected)};
  const Row tags{row.indices.subspan(detected), row.values.subspan(detected)};
  const std::size_t start = records_.size();

  CellEntry& entry = pending_.cells.emplace_back();
  totaller_.add(cell, row, entry.totals, [&](std::uint32_t tag, float count) {
    pending_.tags.indices.push_back(tag);
    pending_.tags.values.push_back(count);
  });
  pending_.tags.offsets.push_back(pending_.tags.indices.size());
  encoder_.encode(genes, records_);
  entry.cell = static_cast<std::uint32_t>(cell);
  entry.shard = shard_;
  entry.offset = cells_file_.size() + start;
  entry.bytes = static_cast<std::uint32_t>(records_.size() - start);
  entry.merged = merged;
  entry.checksum = hash_bytes(std::string_view(records_).substr(start));
  if (!row.indices.empty()) {
    entry.hash = hash_bytes(bytes_of(tags.indices), hash_bytes(bytes_of(tags.values), entry.checksum));
  }
  if (records_.size() >= write_bytes) write_records();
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
    run.checksums.push_back(hash_bytes(bytes_of<SpilledEntry>(bucket)));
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
  append_checkpoint(index_file_, source_, std::exchange(pending_, {}));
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
  index_file_.close();
}

}  // namespace guidesweep::stage
