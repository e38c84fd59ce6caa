#include <fmt/ranges.h>

#include <algorithm>
#include <ctime>

#include "cluster/phrases.hpp"
#include "cluster/progress.hpp"
#include "cluster/run_folder.hpp"
#include "commands.hpp"
#include "guidesweep/base/error.hpp"

namespace guidesweep::cli {
namespace {

std::string describe_unfinished(const cluster::RunFolder& folder, cluster::Status status) {
  const double age = std::max<double>(0, std::time(nullptr) - status.updated);
  const bool running = status.ending.empty() && cluster::seems_alive(folder, status);
  std::string text = running ? fmt::format("running: {}, led from {}\n", status.resources, status.host)
                             : fmt::format("interrupted {} ago\n", cluster::duration_phrase(age));
  if (status.seconds_left >= 0) status.seconds_left = running ? std::max(0.0, status.seconds_left - age) : -1;
  text += fmt::format("{}: {}\n", status.phase, cluster::progress_phrase(status));
  if (running) return text;
  return text + (status.ending.empty() ? "killed; run the same command again to resume" : status.ending) +
         '\n';
}

std::string describe_folder(const cluster::RunFolder& folder) {
  const auto manifest = folder.manifest();
  const auto status = folder.status();
  if (manifest && manifest->finished && !(status && cluster::FolderLock::is_held(folder))) {
    if (const std::string damage = folder.damage(*manifest); !damage.empty()) {
      throw InputError("{}. Run the same command again to fit it afresh.", damage);
    }
    return fmt::format("finished: 100% of {}\nresults: {}\n", manifest->input,
                       fmt::join(manifest->files, ", "));
  }
  if (status) return describe_unfinished(folder, *status);
  if (cluster::FolderLock::is_held(folder)) return "running: starting\n";
  if (manifest) return "interrupted; run the same command again to resume\n";
  throw InputError("{} holds no run. Give the folder that a run was given as --out.", folder.path().string());
}

Exit run_status(const Call& call) {
  std::filesystem::path folder;
  Options options;
  options.input(folder, "DIR", "The run's output folder.");
  if (!call.read(options)) return Exit::done;
  fmt::print("{}", describe_folder(cluster::RunFolder(folder)));
  return Exit::done;
}

}  // namespace

const Command status_command{"status", "DIR", "Shows the progress of a running, interrupted or finished run.",
                             "guidesweep status run", run_status};

}  // namespace guidesweep::cli
