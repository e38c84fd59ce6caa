#include <sys/resource.h>

#include <catch2/catch.hpp>
#include <csignal>

#include "cluster/mpi_world.hpp"
#include "guidesweep/base/error.hpp"
#include "hdf5/node.hpp"
#include "hdf5/output.hpp"
#include "publish/made_up_cycle.hpp"
#include "publish/made_up_screen.hpp"
#include "store/results_file.hpp"
#include "support/locations.hpp"
#include "support/workspace.hpp"

namespace guidesweep::testing {
namespace {

using Catch::Contains;
using Catch::StartsWith;
using hdf5::Node;

const ScreenShape sweep_shape{.settings = 3, .has_cycle = true};

std::map<std::string, std::string> files_in(const Workspace& space, const std::string& folder) {
  std::map<std::string, std::string> files;
  for (const auto& entry : std::filesystem::directory_iterator(space / folder)) {
    const std::string name = entry.path().filename();
    files[name] = space.read((std::filesystem::path(folder) / name).string());
  }
  return files;
}

/// Runs the hidden test case below as a program of its own.
Outcome publish_on_ranks(const Workspace& space, const std::string& folder, int ranks,
                         const std::string& env = "") {
  std::filesystem::create_directory(space / folder);
  return space.shell(fmt::format("cd {} && PUBLISH_INTO=. {} timeout 60 {} '{}' '[.publisher]'", folder, env,
                                 ranks > 1 ? mpirun(ranks) : "",
                                 (binary_dir() / "tests/test_publish").string()));
}

}  // namespace

TEST_CASE("Publish into the folder that PUBLISH_INTO names", "[.publisher]") {
  const char* folder = std::getenv("PUBLISH_INTO");
  if (folder == nullptr) return;
  H5dont_atexit();
  H5open();  // Before MPI starts, as the executable has it.
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  const auto ranks = cluster::join_ranks();
  const engine::World& world = *ranks;
  if (const char* bytes = std::getenv("LARGEST_FILE")) {
    std::signal(SIGXFSZ, SIG_IGN);
    const rlimit limit{std::stoul(bytes), std::stoul(bytes)};
    REQUIRE(setrlimit(RLIMIT_FSIZE, &limit) == 0);
  }
  try {
    MadeUpScreen(sweep_shape).publish(world, folder);
  } catch (const std::exception& error) {
    fmt::print(stderr, "rank {}: {}\n", world.rank(), error.what());
  }
}

TEST_CASE("A screen's tables start with the fixed columns and show the real targets at the first setting") {
  const Workspace space;
  const MadeUpScreen screen(sweep_shape);
  screen.publish(engine::World(), space.path());

  CHECK_THAT(space.read("targets.tsv"),
             StartsWith("target\tcondition\tstatus\tcells\tcontrol_cells\tauc\taccuracy\tp_value\t"
                        "q_value\thit\tperturbed_fraction\teta\tcycle_shift\t"));
  CHECK_THAT(
      space.read("genes.tsv"),
      StartsWith("target\tcondition\tgene\trank\tmean_rank\tstd_rank\tweight\tlog2fc\tq_value\tdirection\t"));
  CHECK_THAT(space.read("cells.tsv"), StartsWith("cell\ttarget\tcondition\tscore\tcall\tguide\tangle\t"));

  const auto targets = space.table("targets.tsv");
  REQUIRE(targets.size() == 12);
  CHECK(std::stod(targets[0].at("p_value")) == screen.findings.summaries[0].p_value);
  CHECK(targets[0].at("hit") == "1");
  CHECK(targets[11].at("status") == "too_few_cells");
  CHECK(targets[11].at("auc") == "NA");
  CHECK(space.table("calibration.tsv").size() == 4);
  CHECK(space.table("guides.tsv").size() == 10 * 2);
  CHECK(space.table("eta_curves.tsv").size() == 10 * 12);

  const auto genes = space.table("genes.tsv");
  const auto cells = space.table("cells.tsv");
  REQUIRE(genes.size() == 10 * 25);
  REQUIRE(cells.size() == 10 * 30);
  const auto planted = screen.findings.read(7);  // T3 on day1.
  for (std::size_t i = 0; i < planted.genes.size(); ++i) {
    const Row& row = genes[7 * 25 + i];
    CHECK(row.at("target") + row.at("condition") + row.at("gene") ==
          "T3day1" + screen.dataset.genes[planted.genes[i].gene]);
    CHECK(std::stof(row.at("mean_rank")) == planted.genes[i].mean_rank);
    CHECK(row.at("direction") == (planted.genes[i].log2fc > 0 ? "up" : "down"));
  }
  for (std::size_t i = 0; i < planted.cells.size(); ++i) {
    const Row& row = cells[7 * 30 + i];
    CHECK(row.at("cell") == screen.dataset.cells[planted.cells[i].cell]);
    CHECK(row.at("guide") + row.at("call") == (i % 2 == 0 ? "T3_g1perturbed" : "T3_g2unperturbed"));
    CHECK(std::stof(row.at("score")) == planted.cells[i].score);
  }

  const auto sweep = space.table("sweep.tsv");
  REQUIRE(sweep.size() == 3);
  CHECK(sweep[2].at("hidden") == "32");
  CHECK(sweep[2].at("comparisons") == "10");
  CHECK(sweep[2].at("hits") == "4");
  CHECK(sweep[2].at("mean_genes_kept") == "30");
  CHECK(space.table("sweep_targets.tsv").size() == 3 * 12);
}

TEST_CASE("A plain screen has no sweep tables or cycle columns, and accounts for every cell") {
  const Workspace space;
  MadeUpScreen({}).publish(engine::World(), space.path());
  CHECK_FALSE(std::filesystem::exists(space / "sweep.tsv"));
  CHECK_FALSE(space.table("targets.tsv")[0].contains("cycle_q_value"));
  CHECK_FALSE(space.table("cells.tsv")[0].contains("angle"));

  const Node file = Node::open(space / "results.h5");
  CHECK(file.at("kept/cells").numbers<int>() == std::vector{300, 40, 60});
  CHECK(file.at("dropped/cells").numbers<int>() == std::vector{2, 1});
  CHECK(file.at("input_cells/dropped").size() == 403);

  const auto lines = publish::closing_lines(space.path());
  CHECK_THAT(lines.at(0), Contains("4 of 10 comparisons") && Contains("T0") && Contains("T3"));
  CHECK_THAT(lines.at(1), Contains("0 of 4 fake targets"));
  CHECK_THAT(lines.at(3), Contains("3 of 403 cells") && Contains("no guide") && Contains("doublet"));
}

TEST_CASE("The signatures hold every fold change, and NaN for the genes that are not listed") {
  const Workspace space;
  const MadeUpScreen screen(sweep_shape);
  screen.publish(engine::World(), space.path());
  const Node file = Node::open(space / "signatures.h5ad");
  REQUIRE(file.at("X").shape() == hdf5::Shape{10, 50});
  CHECK(file.at("obs/_index").texts()[7] == "T3|day1");

  const auto planted = screen.findings.read(7);
  const auto row_of = [&](const std::string& path) {
    const auto all = file.at(path).numbers<float>();
    return std::vector(all.begin() + 7 * 50, all.begin() + 8 * 50);
  };
  const auto log2fc = row_of("X");
  CHECK(log2fc == planted.effects.log2fc);
  CHECK(row_of("layers/log2fc") == log2fc);
  const auto q_values = file.at("layers/q_value").numbers<double>();
  CHECK(std::vector(q_values.begin() + 7 * 50, q_values.begin() + 8 * 50) == planted.effects.q_value);

  // HDF5's own conversion of the narrow numbers, which other programs rely on.
  const Node stored = Node::open(space / "results.h5");
  const auto first = screen.findings.read(0).effects;
  CHECK(std::ranges::equal(std::span(stored.at("effects/log2fc").numbers<float>().data(), 50), first.log2fc));
  CHECK(std::ranges::equal(std::span(stored.at("effects/p_value").numbers<double>().data(), 50),
                           first.p_value));
  CHECK(std::ranges::count_if(row_of("layers/rank"), [](float rank) { return std::isnan(rank); }) == 25);
  for (const auto& gene : planted.genes) {
    CHECK(row_of("layers/rank")[gene.gene] == gene.rank);
    CHECK(row_of("layers/weight")[gene.gene] == gene.weight);
  }
}

TEST_CASE("Groups of rows stay whole across the blocks that a long table is read in") {
  const Workspace space;
  MadeUpScreen({.targets = 4, .fakes = 0, .genes = 30'000, .listed_genes = 30'000})
      .publish(engine::World(), space.path());
  std::vector<std::size_t> keys;
  publish::ResultsFile::open(space.path())
      .for_each_group("genes", [&](std::size_t key, const publish::Table& rows) {
        keys.push_back(key);
        CHECK(rows.get<std::int32_t>("rank") == publish::row_range(1, 30'000));
      });
  CHECK(keys == std::vector<std::size_t>{0, 1, 2, 3, 4, 5});
}

TEST_CASE("A screen in which nothing could be tested still gets every file") {
  const Workspace space;
  MadeUpScreen({.targets = 1, .fakes = 0}).publish(engine::World(), space.path());
  CHECK(space.table("targets.tsv").size() == 2);
  CHECK_THAT(space.read("genes.tsv"), StartsWith("target\t"));
  CHECK(Node::open(space / "signatures.h5ad").at("X").shape() == hdf5::Shape{0, 50});
}

TEST_CASE("A cycle's tables and model come back from results.h5") {
  const Workspace space;
  const MadeUpScreen input({});
  const auto findings = made_up_cycle(60);
  publish::write_results(engine::World(), space.path(), input.run, input.dataset, findings);
  publish::write_views(engine::World(), space.path(), space.path());

  CHECK_THAT(space.read("cells.tsv"), StartsWith("cell\tcondition\tangle\tangle_sd\tphase\t"));
  CHECK_THAT(space.read("genes.tsv"),
             StartsWith("condition\tgene\trank\tmean_rank\tstd_rank\tamplitude\tpeak_angle\tr2\t"));
  const auto cells = space.table("cells.tsv");
  CHECK(cells.at(30) == Row{{"cell", input.dataset.cells[30]},
                            {"condition", "day0"},
                            {"angle", "3"},
                            {"angle_sd", "0.25"},
                            {"phase", "S"},
                            {"cycling_probability", "NA"},
                            {"cell_type", "1"}});
  CHECK(cells.back().at("phase") == "NA");
  CHECK(space.table("genes.tsv").at(2).at("mean") == "2");
  CHECK(space.table("genes.tsv").at(2).at("sin2") == "4");
  CHECK(space.table("conditions.tsv").at(1).at("status") == "too_few_cells");
  CHECK(publish::read_cycle_model(space.path()) == findings.model);

  input.publish(engine::World(), space.path());
  CHECK_THROWS_AS(publish::read_cycle_model(space / "results.h5"), InputError);
}

TEST_CASE("Any number of ranks writes the same bytes, and so does writing the views again") {
  const Workspace space;
  publish_on_ranks(space, "one", 1);
  const auto expected = files_in(space, "one");
  REQUIRE(expected.size() == 13);

  const Outcome outcome = publish_on_ranks(space, "three", 3);
  INFO(outcome.err);
  CHECK(outcome.status == 0);
  CHECK((files_in(space, "three") == expected));

  std::filesystem::create_directory(space / "again");
  std::filesystem::copy(space / "three/results.h5", space / "again");
  publish::write_views(engine::World(), space / "again", space / "again");
  CHECK((files_in(space, "again") == expected));
}

TEST_CASE("A file that cannot be written ends every rank with its cause, and leaves nothing") {
  const Workspace space;
  const auto [ranks, bytes] = GENERATE(std::pair(1, 4000), std::pair(2, 150'000));
  const Outcome outcome = publish_on_ranks(space, "out", ranks, fmt::format("LARGEST_FILE={}", bytes));
  CHECK(outcome.status == 0);
  for (int rank = 0; rank < ranks; ++rank) {
    CHECK_THAT(outcome.err,
               Contains(fmt::format("rank {}: cannot write ./results.h5: File too large", rank)));
  }
  CHECK(files_in(space, "out").empty());
}

TEST_CASE("Views are refused for a missing, foreign, damaged or newer results file") {
  const Workspace space;
  const auto refusal = [&] {
    try {
      publish::write_views(engine::World(), space.path(), space.path());
    } catch (const InputError& error) {
      return std::string(error.what());
    }
    return std::string();
  };
  CHECK_THAT(refusal(), Contains("no results.h5"));
  space.write("results.h5", "not HDF5");
  CHECK_THAT(refusal(), Contains("damaged"));

  const auto file = space / "results.h5";
  hdf5::Output::create(file, file).close();
  CHECK_THAT(refusal(), Contains("not a results file"));
  {
    const auto newer = hdf5::Output::create(file, file);
    const int version = 3;
    newer.attribute("format", "guidesweep-results");
    newer.attribute("format_version", H5T_NATIVE_INT, {}, &version);
  }
  CHECK_THAT(refusal(), Contains("version 3") && Contains("1 to 2"));
}

}  // namespace guidesweep::testing
