#include "read/small_screen.hpp"
#include "support/skip.hpp"

namespace guidesweep::testing {
namespace {

std::string tables_of(const Workspace& folder, const std::string& input) {
  folder.succeed(
      "screen " + input +
      " --protocol paper --seeds 1 --folds 2 --rounds 1 --second-epochs 1 --threads 1 --out run --overwrite");
  return folder.read("run/targets.tsv") + folder.read("run/genes.tsv") + folder.read("run/cells.tsv");
}

void check_same_tables(const Workspace& folder, const std::string& reference, const Names& inputs) {
  const std::string expected = tables_of(folder, reference);
  REQUIRE_FALSE(folder.table("run/cells.tsv").empty());
  for (const auto& input : inputs) {
    CAPTURE(input);
    CHECK((tables_of(folder, input) == expected));
  }
}

TEST_CASE("library sizes of none keep no empty droplets, and stay in the command that inspect gives") {
  const auto cells = SmallScreen::random(5, 50, 12).with_guides();
  const Workspace folder;
  write_anndata(create(folder, "raw.h5ad"), among_droplets(cells), "csr");
  const std::string text = folder.succeed("inspect raw.h5ad --library-size-column none").out;
  CHECK_THAT(text, Catch::Contains(": 50 cells") && Catch::Contains("--library-size-column none"));
}

TEST_CASE("every platform's layout gives the tables of the same counts in h5ad") {
  const Workspace folder;
  unpack_samples(folder);
  check_same_tables(folder, "screen.h5ad",
                    {"default2.zarr", "shards3.zarr", "dense3.zarr --cell-table cells.xlsx"});

  auto genes = SmallScreen::random(1, 150, 30);
  for (std::size_t cell = 0; cell < genes.cells.size(); ++cell)
    genes.cells[cell] = std::to_string(500'000 + 37 * cell);
  auto guided = genes.with_guides();
  guided.targets.clear();
  write_anndata(create(folder, "guided.h5ad"), guided, "csr");
  write_parse(folder, "parse/DGE_filtered", genes);
  write_parse(folder, "parse/guide_RNAs_filtered", guided.only_guides(), "all_guides");
  write_kallisto(folder, "kb/counts_unfiltered", genes);
  write_kallisto(folder, "kite/counts_unfiltered", guided.only_guides());
  write_geo(folder, "geo", genes);
  folder.write("bd.csv", "####################\n## BD Rhapsody\n####################\nCell_Index" +
                             text_matrix(genes, io::CellsIn::rows, ","));
  write_10x_folder(folder, "multi/outs/per_sample_outs/one/count/sample_filtered_feature_bc_matrix", guided,
                   3);
  check_same_tables(folder, "guided.h5ad",
                    {"parse/DGE_filtered", "kb --guide-counts kite", "geo --guide-counts kite",
                     "bd.csv --guide-counts kite", "multi"});
}

TEST_CASE("there may be more lanes than file descriptors") {
  const auto screen = SmallScreen::random(2, 3, 4);
  const Workspace folder;
  for (int lane = 0; lane < 80; ++lane)
    write_anndata(create(folder, fmt::format("{}.h5ad", lane)), screen, "csr");
  const Outcome outcome = folder.shell("ulimit -n 64 && " + program() + " inspect *.h5ad");
  CHECK_THAT(outcome.out + outcome.err, Catch::Contains("240 cells") && Catch::Contains("80 in all"));
}

TEST_CASE("the lines of R that an .rds is refused with export its screen") {
  const Workspace folder;
  const auto [package, make] = GENERATE(table<std::string, std::string>({
      {"SeuratObject",
       "x <- CreateSeuratObject(genes, meta.data = cells); x[['GDO']] <- CreateAssayObject(guides)"},
      {"SingleCellExperiment",
       "x <- SingleCellExperiment(list(counts = genes), colData = cells, altExps = list(GDO = "
       "SummarizedExperiment(list(counts = guides))))"},
  }));
  CAPTURE(package);
  if (folder.shell(fmt::format("Rscript -e 'find.package(\"{}\")'", package)).status != 0)
    return skip("R with " + package + " is absent");
  const auto screen = SmallScreen::random(3, 150, 30);
  write_anndata(create(folder, "a.h5ad"), screen, "csr");
  folder.write("genes.csv", text_matrix(screen, io::CellsIn::columns, ","));
  folder.write("guides.csv", text_matrix(screen.with_guides().only_guides(), io::CellsIn::columns, ","));
  folder.write("cells.csv", target_table(screen));
  folder.write(
      "make.R",
      fmt::format(
          "library({})\n"
          "read <- function(file) read.csv(file, row.names = 1)\n"
          "genes <- as.matrix(read('genes.csv')); guides <- as.matrix(read('guides.csv'))\n"
          "cells <- read('cells.csv')[colnames(genes), , drop = FALSE]\n{}\nsaveRDS(x, 'my screen.rds')\n",
          package, make));
  REQUIRE(folder.shell("Rscript make.R").status == 0);

  const std::string message = folder.run("inspect 'my screen.rds'").err;
  const std::size_t start = message.find("\n\n");
  folder.write("export.R", message.substr(start, message.rfind("\n\n") - start));
  const Outcome exported = folder.shell("Rscript export.R");
  INFO(exported.err);
  REQUIRE(exported.status == 0);
  check_same_tables(folder, "a.h5ad", {"exported/RNA --cell-table exported/cells.csv"});
  CHECK_THAT(folder.succeed("inspect exported/RNA --guide-counts exported/GDO --json").out,
             Catch::Contains("\"guides\": 3"));
}

}  // namespace
}  // namespace guidesweep::testing
