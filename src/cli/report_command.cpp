#include "cli/commands.hpp"
#include "guidesweep/base/error.hpp"
#include "guidesweep/results/publish.hpp"

namespace guidesweep::cli {
namespace {

Exit run_report(const Call& call) {
  std::filesystem::path folder;
  Options options;
  options.input(folder, "DIR", "The --out folder of a finished run, or any folder with a results.h5.");
  if (!call.read(options)) return Exit::done;

  if (std::filesystem::is_regular_file(folder)) {
    throw InputError("{} is a file. Name the folder that holds results.h5.", folder.string());
  }
  results::write_views(call.world, folder);
  call.world.together([&] {
    if (!call.world.is_reducer()) return;
    for (const std::string& line : results::closing_lines(folder)) call.say(line);
  });
  return Exit::done;
}

}  // namespace

const Command report_command{"report", "DIR", "Writes the tables and the report again from results.h5.",
                             "guidesweep report run", run_report};

}  // namespace guidesweep::cli
