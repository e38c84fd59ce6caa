#include "passes.hpp"

#include <algorithm>
#include <mutex>
#include <stdexcept>
#include <utility>

#include "base/hash.hpp"
#include "cell_record.hpp"

namespace guidesweep::stage {
namespace {

/// Reads instead of mapping, so that a large screen lives in the page cache and not in any rank's memory.
class DiskStore final : public CellStore {
 public:
  struct Place {
    std::uint64_t offset = 0;
    std::uint64_t checksum = 0;
    std::uint32_t bytes = 0;
    std::uint16_t shard = 0;
  };

  DiskStore(const engine::World& world, ShardFiles files, std::vector<Place> places, std::size_t genes)
      : world_(world), files_(std::move(files)), places_(std::move(places)), genes_(genes) {}

  std::size_t genes() const override { return genes_; }

  void fetch(std::span<const std::uint32_t> cells, numerics::MatrixView out) const override {
    if (std::cmp_not_equal(out.rows(), cells.size()) || std::cmp_not_equal(out.cols(), genes_)) {
      throw std::invalid_argument("fetch() needs one row per cell and one column per gene.");
    }
    world_.throw_if_stop_requested();
    std::call_once(considered_, [&] { keep_if_small(); });
    Bytes buffer;
    for (Eigen::Index row = 0; row < out.rows(); ++row)
      decode_record(record_of(cells[row], buffer), {out.row(row).data(), genes_});
  }

 private:
  /// A small panel's records take less time to decode than a system call, so a rank keeps them all.
  void keep_if_small() const {
    constexpr std::size_t short_record = 512, room = 64 << 20;
    std::vector<std::size_t> starts{0};
    starts.reserve(places_.size() + 1);
    for (const Place& place : places_) starts.push_back(starts.back() + place.bytes);
    if (starts.back() > std::min(room, short_record * places_.size())) return;
    kept_.resize(starts.back());
    for (std::size_t cell = 0; cell < places_.size(); ++cell)
      read(places_[cell], kept_.data() + starts[cell]);
    kept_starts_ = std::move(starts);
  }

  void read(const Place& place, char* into) const {
    if (place.bytes > 0) files_[place.shard].read_checked(place.offset, place.bytes, place.checksum, into);
  }

  std::string_view record_of(std::size_t cell, Bytes& buffer) const {
    const Place& place = places_.at(cell);
    if (!kept_starts_.empty()) return {kept_.data() + kept_starts_[cell], place.bytes};
    buffer.resize(place.bytes);
    read(place, buffer.data());
    return buffer;
  }

  const engine::World& world_;
  ShardFiles files_;
  std::vector<Place> places_;
  std::size_t genes_;
  mutable std::once_flag considered_;
  mutable Bytes kept_;
  mutable std::vector<std::size_t> kept_starts_;  ///< Per cell, or empty.
};

constexpr std::size_t no_record = ~std::size_t{0};

/// Per cell, the index of its whole record among the index's.
std::vector<std::size_t> final_records(const StagingIndex& index, std::size_t cells, bool is_sample) {
  std::vector<std::size_t> records(cells, no_record);
  for (std::size_t record = 0; record < index.cells.size(); ++record) {
    const CellEntry& entry = index.cells[record];
    if (entry.merged || records[entry.cell] == no_record) records[entry.cell] = record;
  }
  for (std::size_t cell = 0; is_sample && cell < cells; ++cell) {
    if (records[cell] == no_record) records[cell] = cell % index.cells.size();
  }
  return records;
}

}  // namespace

Staged open_staged(const engine::World& world, const std::filesystem::path& folder, const StagingIndex& index,
                   const io::Dataset& dataset) {
  Staged staged;
  if (const auto parts = dataset.matrix->parts(); index.parts_read.size() < parts)
    staged.share = static_cast<double>(index.parts_read.size()) / static_cast<double>(parts);
  auto& summary = staged.summary;
  std::vector<DiskStore::Place> places;
  const std::size_t cells = dataset.cells.size();
  places.reserve(cells);
  summary.tags.offsets.reserve(cells + 1);
  summary.fingerprint = dataset.genes.size();
  for (const auto record : final_records(index, cells, staged.share < 1)) {
    const CellEntry entry = record == no_record ? CellEntry() : index.cells[record];
    places.push_back({entry.offset, entry.checksum, entry.bytes, entry.shard});
    summary.append(entry.totals);
    summary.fingerprint =
        hash_bytes({reinterpret_cast<const char*>(&entry.hash), sizeof entry.hash}, summary.fingerprint);
    if (record != no_record) {
      std::ranges::copy(index.tags.row_indices(record), std::back_inserter(summary.tags.indices));
      std::ranges::copy(index.tags.row_values(record), std::back_inserter(summary.tags.values));
    }
    summary.tags.offsets.push_back(summary.tags.indices.size());
  }
  for (const auto& extent : index.cell_extents) staged.bytes += extent.bytes;
  staged.peak_bytes = staged.bytes;
  for (const auto& extent : index.spill_extents) staged.peak_bytes += extent.bytes;
  staged.cells = std::make_unique<DiskStore>(world, ShardFiles(folder, ShardFile::cells, index.cell_extents),
                                             std::move(places), dataset.genes.size());
  return staged;
}

}  // namespace guidesweep::stage
