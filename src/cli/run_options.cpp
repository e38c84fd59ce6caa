#include "cli/run.hpp"

namespace guidesweep::cli {

void declare_run_options(Options& options, RunOptions& run) {
  options.group("Running");
  options.path("out", run.out, "DIR", "The folder for the results. The same command resumes a run in it.")
      .required()
      .incidental();
  options.job_file();
  options
      .number_or("threads", run.threads, between(1, 1024), "auto", 0,
                 "Threads per rank; auto takes what the launcher or scheduler granted.")
      .incidental();
  options
      .path("scratch", run.scratch, "DIR",
            "Where to stage the matrix, if not in --out. It may be a disk of each node's own.")
      .incidental();
  options
      .flag("overwrite", run.overwrite,
            "Replace a run in --out that is finished, or that had other options or input.")
      .incidental();
  options
      .flag("dry-run", run.dry_run,
            "Check everything, and print the tasks, the expected time and memory, and an sbatch line.")
      .incidental();
}

RunRequest make_request(const Call& call, const Options& options, const RunOptions& run) {
  return {.command = call.command.name,
          .arguments = call.arguments,
          .inputs = options.at(Options::input_name).print(),
          .run = run,
          .options = options.result_record(),
          .all_options = options.record(),
          .side_files = {}};
}

}  // namespace guidesweep::cli
