#pragma once

#include <filesystem>
#include <vector>

#include "guidesweep/io/dataset.hpp"
#include "guidesweep/staging/stage.hpp"
#include "guidesweep/sweep/stopwatch.hpp"
#include "staging/cell_record.hpp"
#include "staging/ledger.hpp"

namespace guidesweep::staging {

/// Adds to one shard, from where `ledger` says that it ends. What follows the last checkpoint is lost
/// unless close() is called.
class ShardWriter {
 public:
  ShardWriter(const std::filesystem::path& folder, std::size_t shard, const Ledger& ledger,
              const io::Dataset& dataset, const Options& options);

  /// `row` is canonical. Throws an InputError for a value that the options forbid.
  void add_cell(std::size_t cell, Row row, bool merged);

  void spill(std::size_t cell, std::uint32_t feature, float value) {
    buckets_[cell / bucket_cells].push_back({static_cast<std::uint8_t>(cell % bucket_cells), feature, value});
    if (++spilled_ == run_entries_) write_run();
  }

  void finish_part(std::size_t part);
  void finish_bucket(std::size_t bucket);
  void close();

 private:
  bool check_genes(std::size_t cell, Row genes) const;
  void add_tags(std::size_t cell, Row tags);
  [[noreturn]] void refuse(std::size_t cell, std::uint32_t feature, float value) const;

  Extent write(File& file, std::string_view bytes) const;
  void write_records();
  void write_run();
  void checkpoint();

  const io::Dataset& dataset_;
  bool needs_counts_;
  std::uint16_t shard_;
  std::vector<std::uint32_t> mitochondrial_;
  File cells_file_;
  File spill_file_;
  File ledger_file_;

  RecordEncoder encoder_;
  Bytes records_;
  std::vector<std::vector<SpilledEntry>> buckets_;
  std::size_t spilled_ = 0;
  std::size_t run_entries_;

  Ledger pending_;
  sweep::Stopwatch since_checkpoint_;
  double checkpoint_seconds_;
};

}  // namespace guidesweep::staging
