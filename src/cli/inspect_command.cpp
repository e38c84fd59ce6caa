#include "cluster/phrases.hpp"
#include "commands.hpp"
#include "common_options.hpp"
#include "inspection.hpp"
#include "resolve/suggest.hpp"

namespace guidesweep::cli {
namespace {

/// The options of `inspect` are those of `screen` too. The line has those that were given, and then those
/// that have changed since they were `before`.
std::string screen_line(const Options& options, const Record& before) {
  Words words{"guidesweep", "screen"};
  const auto append = [&](const Words& more) { words.insert(words.end(), more.begin(), more.end()); };
  append(options.at(Options::input_name).print());
  const Record now = options.record();
  for (const bool is_given : {true, false}) {
    for (const Option& option : options.all()) {
      if (option.is_given != is_given || option.name == Options::input_name || option.name == "json")
        continue;
      if (!is_given && find_value(before, option.name) == find_value(now, option.name)) continue;
      append({"--" + option.name});
      append(option.print());
    }
  }
  append({"--out", "run"});
  return cluster::shell_line(words);
}

Exit run_inspect(const Call& call) {
  io::ReadOptions read;
  read.needs_counts = false;
  read.list_matrices = true;
  data::DesignOptions design;
  bool json = false;
  Options options;
  options.flag("json", json, "Print JSON.");
  declare_input_options(options, read, design);
  if (!call.read(options)) return Exit::done;

  const Record before = options.record();
  std::vector<std::string> notes;
  io::Dataset dataset = open_input(call, read, design);
  if (resolve::suggest_files(dataset, design, read, notes)) dataset = open_input(call, read, design);
  const Inspection inspection = inspect(dataset, design, notes);
  const std::string command = inspection.obstacle.empty() ? screen_line(options, before) : "";
  fmt::print("{}", (json ? as_json : as_text)(dataset, inspection, command));
  return Exit::done;
}

}  // namespace

const Command inspect_command{
    "inspect", "INPUT...", "Says what a file holds, and how to analyse it.",
    "guidesweep inspect screen.h5ad\n"
    "guidesweep inspect outs/filtered_feature_bc_matrix --guide-table guides.csv --json",
    run_inspect};

}  // namespace guidesweep::cli
