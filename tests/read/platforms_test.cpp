#include "read/small_screen.hpp"

// The folders that each platform's pipeline leaves.
namespace guidesweep::testing {
namespace {

TEST_CASE("a square matrix is the way round that its producer writes") {
  const auto screen = SmallScreen::random(1, 7, 7);
  const Workspace folder;
  write_parse(folder, "parse/all-sample/DGE_filtered", screen);
  write_kallisto(folder, "kb/counts_unfiltered", screen);
  write_geo(folder, "geo", screen);
  for (const char* input : {"parse", "kb", "geo", "geo/GSM1_a_matrix.mtx.txt.gz"}) {
    CAPTURE(input);
    const auto dataset = io::open_dataset(reading(folder, {input}));
    CHECK(dataset.cells == screen.cells);
    CHECK(dataset.genes == screen.features);
    CHECK(read_values(dataset) == screen.values);
  }
  REQUIRE(folder.shell("cd kb/counts_unfiltered && cp cells_x_genes.mtx cells_x_genes.nascent.mtx").status ==
          0);
  CHECK_THAT(refusal_to_read(reading(folder, {"kb"})), Catch::Contains("both count the cells"));
}

TEST_CASE("a Matrix Market pattern is a matrix of ones") {
  const Workspace folder;
  write_10x_folder(folder, "mtx", SmallScreen::random(2, 3, 2), 2);
  folder.write("mtx/matrix.mtx", "%%MatrixMarket matrix coordinate pattern general\n2 3 2\n1 1\n2 3\n");
  CHECK(read_values(io::open_dataset(reading(folder, {"mtx"}))) == Dense{{1, 0}, {0, 0}, {0, 1}});
}

TEST_CASE("the samples of cellranger multi are conditions") {
  const auto screen = SmallScreen::random(3, 5, 4);
  const bool is_version_10 = GENERATE(false, true);
  const Workspace folder;
  const auto write_sample = [&](const std::string& name, const SmallScreen& cells) {
    const std::string inside = name + (is_version_10 ? "" : "/count");
    create_directories(folder / inside);
    write_10x_h5(create(folder, inside + "/sample_filtered_feature_bc_matrix.h5"), cells, 3);
  };
  for (const std::string run : {"run1", "run2"}) {
    write_sample(run + "/outs/per_sample_outs/day0", screen.select({0, 1}));
    write_sample(run + "/outs/per_sample_outs/day3", screen.select({2, 3, 4}));
    write_sample(run + "/outs/per_sample_outs/failed", screen.select({}));
  }
  Names inputs{"run1", "run1/outs/", "run1/outs/per_sample_outs"};
  if (is_version_10)
    write_10x_h5(create(folder, inputs.emplace_back("run1/outs/filtered_feature_bc_matrix.h5")), screen, 3);
  for (const auto& input : inputs) {
    CAPTURE(input);
    const auto dataset = io::open_dataset(reading(folder, {input}));
    CHECK(dataset.cells == screen.cells);
    CHECK(read_values(dataset) == screen.values);
    CHECK(cell_column(dataset, "condition") == Names{"day0", "day0", "day3", "day3", "day3"});
    CHECK(std::ranges::count(dataset.notes, "The sample 'failed' has no cells.") == 1);
  }
  const auto both = io::open_dataset(reading(folder, {"run1", "run2"}));
  CHECK(both.lane.levels == Names{"run1_day0", "run1_day3", "run2_day0", "run2_day3"});
  CHECK(both.cell_table.labels("condition").levels == Names{"day0", "day3"});
}

TEST_CASE("a pooled matrix of Flex tells its samples by their probe barcodes") {
  auto screen = SmallScreen::random(4, 2, 4);
  screen.cells = {"AAACAAGCAAACAAGCACTTTAGG-1", "AAACAAGCAAACAAGCAACGGGAA-1"};
  const Workspace folder;
  write_10x_h5(create(folder, "a.h5"), screen, 3);
  CHECK(cell_column(io::open_dataset(reading(folder, {"a.h5"})), "probe_barcode") ==
        Names{"ACTTTAGG", "AACGGGAA"});
}

TEST_CASE("of an unfiltered matrix, only the cells are loaded") {
  const auto cells = SmallScreen::random(5, 50, 12).with_guides();
  const SmallScreen raw = among_droplets(cells);
  const Workspace folder;
  write_10x_h5(create(folder, "raw.h5"), raw, 3);
  write_10x_folder(folder, "raw", raw, 3);
  write_anndata(create(folder, "raw.h5ad"), raw, "csc");
  for (const std::string input : {"raw.h5", "raw", "raw.h5ad"}) {
    CAPTURE(input);
    auto options = reading(folder, {input});
    const auto dataset = io::open_dataset(options);
    CHECK(dataset.cells == cells.cells);
    CHECK(read_values(dataset) == cells.values);
    if (input == "raw.h5ad") CHECK(cell_column(dataset, "target") == cells.targets);
    options.min_umis = 2;
    CHECK(io::open_dataset(options).cells.size() == 550);
  }
}

}  // namespace
}  // namespace guidesweep::testing
