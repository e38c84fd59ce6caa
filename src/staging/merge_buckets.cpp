#include <array>

#include "guidesweep/sweep/stop.hpp"
#include "staging/passes.hpp"
#include "staging/row_sorter.hpp"

namespace guidesweep::staging {
namespace {

class BucketMerger {
 public:
  BucketMerger(const io::Dataset& dataset, const std::filesystem::path& folder, const Ledger& ledger)
      : ledger_(ledger),
        cell_files_(folder, ShardFile::cells, ledger.cell_extents),
        spill_files_(folder, ShardFile::spill, ledger.spill_extents),
        records_of_bucket_(bucket_count(dataset.cells.size())),
        sorter_(dataset.features()),
        genes_(dataset.genes.size()) {
    for (std::size_t record = 0; record < ledger.cells.size(); ++record) {
      records_of_bucket_[ledger.cells[record].cell / bucket_cells].push_back(record);
    }
  }

  void merge(std::size_t bucket, ShardWriter& writer) {
    for (const auto& run : ledger_.runs) add_run(run, bucket);

    std::array<int, bucket_cells> records{};
    for (const auto record : records_of_bucket_[bucket]) ++records[ledger_.cells[record].cell % bucket_cells];
    for (const auto record : records_of_bucket_[bucket]) {
      const std::size_t cell = ledger_.cells[record].cell % bucket_cells;
      if (records[cell] > 1 || !cells_[cell].indices.empty()) add_record(record, cells_[cell]);
    }

    for (std::size_t cell = 0; cell < bucket_cells; ++cell) {
      auto& [indices, values] = cells_[cell];
      if (indices.empty()) continue;
      writer.add_cell(bucket * bucket_cells + cell, sorter_.canonical({indices, values}), true);
      indices.clear();
      values.clear();
    }
  }

 private:
  struct Entries {
    std::vector<std::uint32_t> indices;
    std::vector<float> values;

    void add(std::size_t feature, float value) {
      indices.push_back(static_cast<std::uint32_t>(feature));
      values.push_back(value);
    }
  };

  void add_run(const SpillRun& run, std::size_t bucket) {
    spilled_.resize(run.starts[bucket + 1] - run.starts[bucket]);
    spill_files_[run.shard].read(run.offset + run.starts[bucket] * sizeof(SpilledEntry),
                                 spilled_.size() * sizeof(SpilledEntry), spilled_.data());
    for (const auto entry : spilled_) cells_[entry.cell].add(entry.feature, entry.value);
  }

  void add_record(std::size_t record, Entries& entries) {
    const CellEntry& cell = ledger_.cells[record];
    decode_record(cell.bytes > 0 ? cell_files_[cell.shard].read(cell.offset, cell.bytes) : Bytes(), genes_);
    for (std::size_t gene = 0; gene < genes_.size(); ++gene) {
      if (genes_[gene] != 0) entries.add(gene, genes_[gene]);
    }
    const auto& tags = ledger_.tags;
    for (auto i = tags.offsets[record]; i < tags.offsets[record + 1]; ++i) {
      entries.add(genes_.size() + tags.indices[i], tags.values[i]);
    }
  }

  const Ledger& ledger_;
  ShardFiles cell_files_;
  ShardFiles spill_files_;
  std::vector<std::vector<std::size_t>> records_of_bucket_;  ///< Indices into the ledger's cells.
  RowSorter sorter_;
  std::array<Entries, bucket_cells> cells_;
  std::vector<SpilledEntry> spilled_;
  std::vector<float> genes_;
};

}  // namespace

void merge_buckets(const io::Dataset& dataset, const std::filesystem::path& folder, const Ledger& ledger,
                   std::span<const std::uint64_t> buckets, ShardWriter& writer,
                   const std::function<void()>& advance) {
  BucketMerger merger(dataset, folder, ledger);
  for (const auto bucket : buckets) {
    sweep::throw_if_stop_requested();
    merger.merge(bucket, writer);
    writer.finish_bucket(bucket);
    advance();
  }
}

}  // namespace guidesweep::staging
