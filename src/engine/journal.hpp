#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <vector>

#include "base/file.hpp"
#include "engine/study.hpp"
#include "engine/timing.hpp"
#include "engine/world.hpp"

namespace guidesweep::engine {

/// The work that a sweep has finished, on disk. In each attempt each rank appends results to a new file of
/// its own, so none passes through the reducer, and nothing is ever written after a torn record. A slow unit
/// also has a checkpoint file until it is finished.
class Journal final : public UnitResults {
 public:
  /// Collective. The ranks share the checking of what earlier attempts left.
  Journal(const World& world, std::filesystem::path folder, std::uint64_t identity, std::size_t units);

  /// Per unit, as of construction or close().
  std::vector<bool> finished() const;

  void append(std::size_t unit, const Bytes& result);

  void save_checkpoint(std::size_t unit, const Bytes& state);
  std::optional<Bytes> checkpoint(std::size_t unit) const;

  /// Collective. Makes every rank's results readable on every rank.
  void close();

  Bytes read(std::size_t unit) const override;
  Bytes read(std::size_t unit, const Slice& slice) const override;

 private:
  struct Entry {
    std::size_t unit = 0;
    std::uint64_t file = 0;
    std::uint64_t offset = 0;
    std::uint64_t result = 0;  ///< Where the record's own bytes start.
    void serialize(auto& archive) { archive(unit, file, offset, result); }
  };

  std::filesystem::path results_path(std::uint64_t file) const;
  std::filesystem::path checkpoint_path(std::size_t unit) const;
  void share_new_entries();

  const World& world_;
  std::filesystem::path folder_;
  std::uint64_t identity_;
  std::vector<std::optional<Entry>> entries_;  ///< Per unit.
  std::vector<Entry> new_entries_;             ///< Known to this rank alone.
  std::set<std::size_t> checkpointed_;

  std::uint64_t own_number_ = 0;
  std::optional<File> own_file_;
  Stopwatch since_sync_;
};

}  // namespace guidesweep::engine
