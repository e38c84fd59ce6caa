#include "guidesweep/sweep/run_folder.hpp"

#include <ctime>
#include <fstream>
#include <nlohmann/json.hpp>

#include "guidesweep/base/error.hpp"
#include "guidesweep/base/pending_file.hpp"
#include "sweep/node.hpp"

namespace guidesweep::sweep {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Manifest, identity, input, stamps, finished, files)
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

}  // namespace guidesweep::sweep
