#include "stage/stage.hpp"

#include "base/hash.hpp"
#include "guidesweep/base/error.hpp"
#include "guidesweep/base/version.hpp"
#include "passes.hpp"

namespace guidesweep::stage {
namespace {

constexpr int staged_format = 4;

/// Stands for all that the shards are made from.
std::uint64_t source_of(const io::Dataset& dataset, const FileStamps& stamps, Accept accept) {
  std::uint64_t hash = hash_bytes(fmt::format("{} {} {} {} {}", staged_format, version(), dataset.matrix_name,
                                              dataset.matrix->parts(), static_cast<int>(accept)),
                                  stamps.hash());
  for (const auto* names :
       {&dataset.cells, &dataset.genes, &dataset.gene_symbols, &dataset.guides, &dataset.hashtags}) {
    hash = hash_bytes(std::to_string(names->size()), hash);
    for (const auto& name : *names) hash = hash_bytes(name, hash);
  }
  return hash;
}

class Stager {
 public:
  Stager(const engine::World& world, const io::Dataset& dataset, const std::filesystem::path& folder,
         const Options& options)
      : world_(world),
        dataset_(dataset),
        folder_(folder),
        options_(options),
        stamps_(options.stamps ? *options.stamps : FileStamps(dataset.files)),
        team_(form_team(world, folder)) {
    // The other members may read copies of the leader's input.
    const auto sources = world.all_gather(std::to_string(source_of(dataset, stamps_, options.accept)));
    source_ = std::stoull(sources[team_.ranks.front()]);
  }

  Staged run() {
    keep_or_clear();
    const bool reused = is_whole();
    if (!read_sample()) {
      read(parts_left());
      require(parts_left().empty());
      pass(buckets_left(), reading_share, 1, [&](auto share, ShardWriter& writer, const auto& advance) {
        merge_buckets(dataset_, folder_, index_, share, writer, advance);
      });
      require(is_whole());
    }

    Staged staged;
    world_.together([&] {
      if (team_.leads()) remove_shard_files(folder_, ShardFile::spill);
      staged = open_staged(world_, folder_, index_, dataset_);
    });
    staged.reused = reused;
    report(1);
    return staged;
  }

 private:
  static constexpr double reading_share = 0.8;

  std::vector<std::uint64_t> parts_left() const { return parts_to_read(index_, dataset_.matrix->parts()); }
  std::vector<std::uint64_t> buckets_left() const { return buckets_to_merge(index_, dataset_.cells.size()); }
  bool is_whole() const { return parts_left().empty() && buckets_left().empty(); }

  /// Loads what an earlier run left if it is intact and from the same input, and starts afresh otherwise.
  void keep_or_clear() {
    bool usable = false;
    world_.together([&] {
      index_ = read_index(folder_, source_);
      // Merging follows all reading, so a merge beside an unread part shows that checkpoints were lost.
      usable = !index_.parts_read.empty() && (index_.buckets_merged.empty() || parts_left().empty()) &&
               own_extents_are_intact(ShardFile::cells, index_.cell_extents) &&
               (is_whole() || own_extents_are_intact(ShardFile::spill, index_.spill_extents));
    });
    const bool starts_afresh = team_.any(world_, !usable);
    world_.together([&] {
      if (!starts_afresh) return;
      index_ = StagingIndex();
      index_.source = source_;
      if (!team_.leads()) return;
      for (const auto kind : {ShardFile::index, ShardFile::cells, ShardFile::spill})
        remove_shard_files(folder_, kind);
    });
  }

  void read(const std::vector<std::uint64_t>& parts) {
    // A file that is being rewritten may also seem damaged, and then the change is the better explanation.
    pass(parts, 0, reading_share, [&](auto share, ShardWriter& writer, const auto& advance) {
      try {
        read_parts(world_, dataset_, share, writer, advance);
      } catch (const InputError&) {
        stamps_.require_unchanged();
        throw;
      }
      stamps_.require_unchanged();
    });
  }

  /// Returns whether a sample was wanted, and will do.
  bool read_sample() {
    const std::size_t wanted = options_.sample_parts, parts = dataset_.matrix->parts();
    if (wanted == 0 || parts < 2 * wanted || dataset_.features() > dataset_.genes.size()) return false;
    std::vector<std::uint64_t> sample(index_.parts_read.empty() ? wanted : 0);
    for (std::size_t i = 0; i < sample.size(); ++i) sample[i] = (2 * i + 1) * parts / (2 * wanted);
    read(sample);
    return !world_.broadcast(!index_.cells.empty() && buckets_left().empty() ? "will do" : "").empty();
  }

  void require(bool is_all_there) const {
    world_.together([&] {
      if (!is_all_there)
        throw Damaged(fmt::format("{} lacks some of what was written to it", folder_.string()));
    });
  }

  bool own_extents_are_intact(ShardFile kind, const std::vector<Extent>& extents) const {
    for (std::size_t i = team_.member; i < extents.size(); i += team_.ranks.size()) {
      world_.throw_if_stop_requested();
      if (!is_intact(folder_, kind, extents[i])) return false;
    }
    return true;
  }

  /// Shares `items` among the team, and brings the index up to date. Progress goes from `from` to `to`.
  template <class Work>
  void pass(const std::vector<std::uint64_t>& items, double from, double to, const Work& work) {
    world_.together([&] {
      const auto share = team_.share(items);
      if (share.empty()) return;
      double done = 0;
      try {
        ShardWriter writer(folder_, team_.member, index_, dataset_, options_);
        work(share, writer, [&] {
          world_.throw_if_stop_requested();
          report(from + (to - from) * ++done / static_cast<double>(share.size()));
        });
        writer.close();
      } catch (const std::system_error& error) {
        const int code = error.code().value();
        if (code != ENOSPC && code != EDQUOT && code != EFBIG) throw;
        throw std::runtime_error(
            fmt::format("{}. The disk is full: free some space or give --scratch a roomier "
                        "folder, and run the same command again to resume.",
                        error.what()));
      }
    });
    world_.together([&] {
      if (items.empty()) return;
      index_ = StagingIndex();  // So that two are never in memory.
      index_ = read_index(folder_, source_);
    });
  }

  void report(double share) const {
    if (options_.progress && world_.is_reducer()) options_.progress(share);
  }

  const engine::World& world_;
  const io::Dataset& dataset_;
  const std::filesystem::path& folder_;
  const Options& options_;
  FileStamps stamps_;
  Team team_;
  std::uint64_t source_ = 0;
  StagingIndex index_;
};

}  // namespace

Staged stage(const engine::World& world, const io::Dataset& dataset, const std::filesystem::path& folder,
             const Options& options) {
  if (dataset.features() > SpilledEntry::feature_limit) {
    throw InputError("{} has {} features, and the limit is {}. Are its cells and genes the right way round?",
                     dataset.name, dataset.features(), SpilledEntry::feature_limit);
  }
  return Stager(world, dataset, folder, options).run();
}

}  // namespace guidesweep::stage
