#include "run_scratch.hpp"

#include <random>

#include "base/file.hpp"
#include "base/hash.hpp"
#include "guidesweep/base/error.hpp"

namespace guidesweep::cluster {
namespace {

// Ranks that share a folder trip over each other's removals, but each try gets further.
void remove_shared_folder(const std::filesystem::path& folder) {
  std::error_code error;
  for (int tries = 0; tries < 8 && std::filesystem::exists(folder, error); ++tries) {
    std::filesystem::remove_all(folder, error);
  }
}

std::string random_name() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}", random(), random());
}

// The path tells a copied folder from its original. The number tells apart folders that containers bind at
// one path.
std::string scratch_name(const RunFolder& folder) {
  std::filesystem::create_directories(folder.work());
  const auto number = folder.work() / "number";
  if (!exists(number)) {
    PendingFile file(number);
    file.append(random_name());
    file.commit();
  }
  return fmt::format("guidesweep.scratch-{:016x}-{}", hash_bytes(canonical(folder.path()).string()),
                     file_checksum(number));
}

void require_shared(const engine::World& world, const std::filesystem::path& out,
                    const std::filesystem::path& inside) {
  if (world.size() == 1) return;
  const auto probe = out / inside / world.broadcast(random_name());
  std::optional<NewFolders> made;
  world.together([&] {
    if (world.is_reducer()) made.emplace(probe, "--out");
  });
  world.together([&] {
    if (appears(probe)) return;
    throw InputError("--out {} is not the folder that rank 0 sees. Choose one that all nodes share.",
                     out.string());
  });
}

}  // namespace

RunScratch::RunScratch(const engine::World& world, const RunOptions& options)
    : world_(world), folder_(options.out), temporary_(options.dry_run) {
  const std::string name = world.on_reducer(
      [&] { return temporary_ ? "guidesweep.dry-run-" + random_name() : scratch_name(folder_); });
  require_shared(world, folder_.path(), temporary_ ? "" : folder_.work().filename());
  const auto parent = !options.scratch.empty() ? options.scratch
                      : temporary_             ? folder_.path()
                                               : folder_.work();
  path_ = std::filesystem::absolute(parent / name);

  const std::filesystem::path earlier =
      world.on_reducer([&] { return folder_.status().value_or(Status{}).scratch; });
  world.together([&] {
    if (!options.scratch.empty()) parents_.emplace(options.scratch, "--scratch");
    const bool is_own = earlier.filename() == name ||
                        earlier.filename() == name.substr(0, name.rfind('-'));  // As 0.1.0 named it.
    std::error_code absent;
    if (is_own && !std::filesystem::equivalent(earlier, path_, absent)) {
      remove_shared_folder(earlier);
    }
  });
}

RunScratch::~RunScratch() {
  if (temporary_) discard();
}

std::filesystem::path RunScratch::journals() const {
  return temporary_ ? folder_.path() / path_.filename() / "journal" : folder_.journals();
}

void RunScratch::remove() const {
  world_.barrier();
  if (world_.is_reducer()) discard();
  world_.barrier();
  discard();
  world_.barrier();
}

void RunScratch::discard() const {
  remove_shared_folder(path_);
  if (temporary_) remove_shared_folder(journals().parent_path());
}

}  // namespace guidesweep::cluster
