#include "cluster/run_folder.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <ctime>
#include <fstream>
#include <nlohmann/json.hpp>
#include <thread>

#include "base/file.hpp"
#include "base/hash.hpp"
#include "engine/timing.hpp"
#include "guidesweep/base/error.hpp"
#include "hdf5/node.hpp"
#include "node.hpp"
#include "publish/publish.hpp"

namespace guidesweep::cluster {
namespace {

// The ranks of a killed launcher take a moment to die.
constexpr double lock_patience_seconds = 3;

// Locks of this kind work across NFS, Lustre and GPFS, and belong to one descriptor, not to the process.
struct flock whole_file_lock() {
  struct flock lock {};
  lock.l_type = F_WRLCK;
  return lock;
}

bool still_named(int descriptor, const std::filesystem::path& file) {
  struct stat opened {};
  struct stat named {};
  return ::fstat(descriptor, &opened) == 0 && ::stat(file.c_str(), &named) == 0 &&
         opened.st_ino == named.st_ino;
}

}  // namespace

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Manifest, identity, input, stamps, finished, files, checksums,
                                                exports, view, seal, instruction_sets)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Status, phase, detail, fraction, seconds_left, updated, host, resources,
                                   scratch, ending)

namespace {

constexpr int folder_format = 1;
constexpr const char* status_name = "status.json";

std::string versioned_text(nlohmann::json content) {
  content["format"] = folder_format;
  return content.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

}  // namespace

void RunFolder::check_replaceable(const Manifest& manifest, const std::string& name, bool overwrite) const {
  const auto file = path_ / name;
  if (!exists(file)) return;
  if (exists(pending() / name) && file_checksum(pending() / name) == file_checksum(file)) return;
  if (std::ranges::count(manifest.files, name) == 0) {
    throw InputError(
        "{} is not from a run in that folder, and would be lost. Move it, or use another folder.",
        file.string());
  }
  const auto known = manifest.checksums.find(name);
  if (!overwrite && known != manifest.checksums.end() &&
      known->second.find(file_checksum(file)) == std::string::npos) {
    throw InputError("{} has changed since it was written. Move it, or give --overwrite to replace it.",
                     file.string());
  }
}

// In this order, a kill at any point leaves a manifest that accounts for every file.
void RunFolder::install_pending(Manifest& manifest, bool overwrite) const {
  std::vector<std::string> kept, replaced;
  for (const std::string& name : publish::published_names()) {
    const bool is_new = exists(pending() / name), is_listed = std::ranges::count(manifest.files, name) > 0;
    if (is_new || name == publish::results_name) kept.push_back(name);
    if (is_new || (is_listed && name != publish::results_name)) replaced.push_back(name);
  }
  for (const std::string& name : replaced) check_replaceable(manifest, name, overwrite);

  Manifest meanwhile = manifest;
  meanwhile.view.clear();
  meanwhile.files = replaced;
  meanwhile.files.emplace_back(publish::results_name);
  manifest.files = kept;
  manifest.checksums.clear();
  for (const std::string& name : kept) {
    if (name == publish::results_name) continue;
    manifest.checksums[name] = file_checksum(pending() / name);
    if (meanwhile.checksums.contains(name)) meanwhile.checksums[name] += ' ' + manifest.checksums[name];
  }
  if (exists(pending() / publish::results_name)) {
    manifest.seal = publish::checked_seal(pending() / publish::results_name);
    meanwhile.seal += ' ' + manifest.seal;
  }
  write(meanwhile);

  for (const std::string& name : replaced) {
    if (!exists(pending() / name)) {
      remove(path_ / name);
      continue;
    }
    rename(pending() / name, path_ / name);
  }
  remove_all(pending());
}

std::string RunFolder::damage(const Manifest& manifest) const {
  const auto results = path_ / publish::results_name;
  const std::string seal = exists(results) ? publish::checked_seal(results) : "";
  std::vector<std::string> files = manifest.exports;
  files.push_back(results);
  for (const std::string& file : files) {
    if (!std::filesystem::exists(file)) return file + " is missing";
    try {
      hdf5::Node::open(file);
    } catch (const InputError&) {
      return file + " is damaged";
    }
  }
  if (!manifest.seal.empty() && (seal.empty() || manifest.seal.find(seal) == std::string::npos))
    publish::refuse_changed_results(results);
  return "";
}

std::optional<Manifest> RunFolder::manifest() const {
  if (!std::filesystem::exists(manifest_file())) return std::nullopt;
  try {
    const auto content = nlohmann::json::parse(std::ifstream(manifest_file()));
    const int format = content.at("format");
    if (format == folder_format) return content.get<Manifest>();
    throw InputError("{} has format {}, and this guidesweep reads format {}. Choose another --out.",
                     manifest_file().string(), format, folder_format);
  } catch (const nlohmann::json::exception&) {
    throw InputError("{} is damaged, or is not guidesweep's. Choose another --out, or remove that folder.",
                     manifest_file().string());
  }
}

void RunFolder::write(const Manifest& manifest) const {
  PendingFile file(manifest_file());
  file.append(versioned_text(manifest));
  file.commit();
}

std::optional<Status> RunFolder::status() const {
  try {
    return nlohmann::json::parse(std::ifstream(work() / status_name)).get<Status>();
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

// Unlike a PendingFile, it does not wait for the disk.
void RunFolder::write(Status status) const {
  status.updated = std::time(nullptr);
  status.host = host_name();
  const auto draft = PendingFile::temporary_path(work() / status_name);
  std::ofstream stream(draft);
  stream << versioned_text(status);
  stream.close();
  std::error_code ignored;
  if (stream) std::filesystem::rename(draft, work() / status_name, ignored);
}

bool seems_alive(const RunFolder& folder, const Status& status) {
  constexpr std::int64_t recent_seconds = 90;  // NFS may show a file as it was a minute ago.
  return FolderLock::is_held(folder) ||
         (status.host != host_name() && std::time(nullptr) - status.updated < recent_seconds);
}

NewFolders::NewFolders(const std::filesystem::path& folder, const char* option) {
  std::error_code error;
  for (auto path = folder; path.has_relative_path() && !exists(path, error); path = path.parent_path()) {
    created_.push_back(path);
  }
  create_directories(folder, error);
  if (error && !(appears(folder) && is_directory(folder))) {
    throw InputError("cannot create the folder {}: {}. Choose another {}.", folder.string(), error.message(),
                     option);
  }
}

NewFolders::~NewFolders() {
  std::error_code not_empty;
  for (const auto& path : created_) std::filesystem::remove(path, not_empty);
}

FolderLock::FolderLock(const RunFolder& folder) : file_(folder.lock_file()) {
  for (const engine::Stopwatch waited; waited.seconds() < lock_patience_seconds;) {
    if (try_lock()) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  const auto status = folder.status();
  throw InputError("another run is using {}{}. Wait for it to end, or choose another --out.",
                   folder.path().string(), status ? " on " + status->host : "");
}

FolderLock::~FolderLock() {
  ::unlink(file_.c_str());
  ::close(descriptor_);
}

bool FolderLock::try_lock() {
  descriptor_ = ::open(file_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (descriptor_ < 0) {
    const char* reason = std::strerror(errno);
    throw InputError("cannot write in {}: {}. Choose another --out.", file_.parent_path().string(), reason);
  }
  auto lock = whole_file_lock();
  if (::fcntl(descriptor_, F_OFD_SETLK, &lock) == 0) {
    // The last holder may have removed the file after it was opened here.
    if (still_named(descriptor_, file_)) return true;
  } else if (errno != EAGAIN && errno != EACCES) {
    effective_ = false;
    return true;
  }
  ::close(descriptor_);
  return false;
}

bool FolderLock::is_held(const RunFolder& folder) {
  const int descriptor = ::open(folder.lock_file().c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  auto lock = whole_file_lock();
  const bool held = ::fcntl(descriptor, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
  ::close(descriptor);
  return held;
}

}  // namespace guidesweep::cluster
