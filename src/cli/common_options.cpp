#include "common_options.hpp"

#include "resolve/library_sizes.hpp"
#include "resolve/open_object.hpp"

namespace guidesweep::cli {
namespace {

// The paths of the tables are incidental, as the inputs' are: a resumed run compares what they hold.
void declare_reading(Options& options, io::ReadOptions& read) {
  options.group("Input");
  options.inputs(read.inputs,
                 "An h5ad, h5mu, Zarr, loom, 10x .h5 or CSV file, or a folder of Cell Ranger, Parse or "
                 "kallisto. Several are lanes, each a batch.");
  options.text("matrix", read.matrix, "X|raw|LAYER",
               "The matrix to read. By default, the one of raw counts.");
  options.text("modality", read.modality, "NAME",
               "The h5mu modality or 10x genome that has the genes. By default, the likeliest.");
  options.choice(
      "cells-in", read.cells_in,
      {{"auto", io::CellsIn::unknown}, {"rows", io::CellsIn::rows}, {"columns", io::CellsIn::columns}},
      "Which way round a CSV or TSV matrix is.");
  options
      .paths("cell-table", read.cell_tables, "FILE...",
             "CSV, TSV or .xlsx of per-cell columns, joined on the cell name in its first column. Give one, "
             "or one per input.")
      .incidental();
}

void declare_targets(Options& options, io::ReadOptions& read, data::DesignOptions& design) {
  options.text("target-column", design.target_column, "NAME",
               "Each cell's target. By default 'target'; without it, targets come from the guides.");
  options.text("guide-column", design.guide_column, "NAME",
               "Each cell's guides. By default 'guide' or 'feature_call'; without them, guides come from "
               "their counts.");
  options
      .paths("guide-counts", read.guide_counts, "FILE...",
             "Guide counts kept apart from the genes, in any matrix format. Give one, or one per input.")
      .incidental();
  options
      .path("guide-table", read.guide_table, "FILE",
            "CSV, TSV or .xlsx that maps guides to targets. By default, targets are read from the guides' "
            "names.")
      .incidental();
  options.choice(
      "compare-with", design.compare_with,
      {{"auto", data::Reference::automatic},
       {"controls", data::Reference::controls},
       {"others", data::Reference::others}},
      "Control cells, or all cells without the target; auto takes the others where cells carry many guides.");
  options.list("control", design.controls, "NAME...",
               "The control labels. By default, the usual spellings of non-targeting.");
}

void declare_filters(Options& options, data::CellFilters& filters) {
  options.group("Cell filters");
  options.number("min-umis", filters.min_umis, at_least(0), "Drop cells with a smaller library size.");
  options.number_or("max-umis", filters.max_umis, at_least(1), "none", 0,
                    "Drop cells with a larger library size.");
  options.number("min-genes", filters.min_genes, at_least(0), "Drop cells with fewer genes detected.");
  options.number("max-mito", filters.max_mitochondrial_share, between(0, 1),
                 "Drop cells with a larger share of their counts in mitochondrial genes, such as 0.1.");
}

}  // namespace

void declare_input_options(Options& options, io::ReadOptions& read, data::DesignOptions& design) {
  declare_reading(options, read);

  options.group("Cells");
  if (design.is_screen) declare_targets(options, read, design);
  options.text(
      "condition-column", design.condition_column, "NAME",
      design.is_screen
          ? "Groups analysed apart. By default 'condition', or else the hashtags; 'none' for neither."
          : "Groups analysed apart: a column, or 'hashtag'.");
  options
      .path("hashtag-table", read.hashtag_table, "FILE",
            "CSV, TSV or .xlsx that maps hashtags to conditions.")
      .incidental();
  options.number("min-tag-umis", design.min_tag_umis, at_least(1),
                 "The least count at which a cell carries a guide or a hashtag.");
  options.list("batch-column", design.batch_columns, "NAME...|none",
               design.is_screen ? "Each cell's batch. By default, columns such as 'batch', 'replicate' and "
                                  "'donor', and the barcodes' endings."
                                : "Each cell's batch, such as its replicate.");
  if (design.is_screen)
    options.list("covariate-column", design.covariate_columns, "NAME...",
                 "Numbers or categories to adjust for.");
  options.text(
      "type-column", design.type_column, "NAME",
      design.is_screen
          ? "Each cell's type or line. Expression is tested within types, and shifts between them apart."
          : "Each cell's type or line. By default, they are found from the expression.");
  options.text("library-size-column", design.library_size_column, "NAME",
               "Each cell's total UMIs, where the matrix has only some genes. A screen looks for such a "
               "column, unless this is 'none'.");

  declare_filters(options, design.filters);
}

io::Dataset open_input(const Call& call, io::ReadOptions read, const data::DesignOptions& design) {
  // Where a column gives the library sizes, the matrix's totals say nothing of them.
  const double least = resolve::named_size_column(design).empty() ? design.filters.min_umis : 1;
  read.min_umis = std::max<double>(least, design.filters.min_genes);
  return resolve::open_object(read, call.object);
}

void declare_run_options(Options& options, cluster::RunOptions& run) {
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

cluster::RunRequest make_request(const Call& call, const Options& options, const cluster::RunOptions& run) {
  return {.command = call.command.name,
          .arguments = call.arguments,
          .inputs = options.at(Options::input_name).print(),
          .run = run,
          .options = options.result_record(),
          .all_options = options.record()};
}

}  // namespace guidesweep::cli
