#include "hdf5/h5ad_writer.hpp"

#include <oneapi/tbb/task_arena.h>

#include <catch2/catch.hpp>

#include "guidesweep/io/dataset.hpp"
#include "guidesweep/numerics/random.hpp"
#include "hdf5/node.hpp"
#include "support/workspace.hpp"
#include "transposer.hpp"

namespace guidesweep::hdf5 {
namespace {

using io::Block, io::Dataset, io::ReadOptions;

constexpr std::size_t written_cells = 37;
constexpr std::size_t written_genes = 11;

std::vector<std::string> numbered(const std::string& prefix, std::size_t count) {
  std::vector<std::string> names(count);
  for (std::size_t i = 0; i < count; ++i) names[i] = prefix + std::to_string(i);
  return names;
}

std::vector<float> sparse_counts() {
  numerics::Random random(1);
  std::vector<float> counts(written_cells * written_genes);
  for (float& count : counts) count = random.below(3) == 0 ? 1 + random.below(9) : 0;
  return counts;
}

data::SparseRows compress_rows(const std::vector<float>& counts, std::size_t first, std::size_t end) {
  data::SparseRows rows;
  for (std::size_t cell = first; cell < end; ++cell) {
    for (std::uint32_t gene = 0; gene < written_genes; ++gene) {
      if (counts[cell * written_genes + gene] == 0) continue;
      rows.indices.push_back(gene);
      rows.values.push_back(counts[cell * written_genes + gene]);
    }
    rows.offsets.push_back(rows.values.size());
  }
  return rows;
}

void scatter_block(const Block& block, std::vector<float>& counts) {
  for (std::size_t row = 0; row < block.entries.rows(); ++row) {
    for (std::size_t at = block.entries.offsets[row]; at < block.entries.offsets[row + 1]; ++at) {
      std::pair<std::size_t, std::size_t> place(block.first_row + row, block.entries.indices[at]);
      if (block.rows_are == Block::Rows::features) std::swap(place.first, place.second);
      counts.at(place.first * written_genes + place.second) += block.entries.values[at];
    }
  }
}

}  // namespace

TEST_CASE("An h5ad written in blocks reads back, in every layout") {
  using enum H5adMatrixOptions::Layout;
  const H5adMatrixOptions options{GENERATE(dense, csr, csc), GENERATE(0, 1, 4), false, GENERATE(false, true)};
  const testing::Workspace space;
  const std::vector<float> counts = sparse_counts();

  H5adWriter writer(space / "a.h5ad", numbered("cell", written_cells), numbered("gene", written_genes));
  H5adMatrix& matrix = writer.matrix("X", options);
  matrix.append(compress_rows(counts, 0, 5));
  matrix.append(compress_rows(counts, 5, 5));
  matrix.append(std::span(counts).subspan(5 * written_genes));
  writer.obs("target", data::Labels{{"a", "b"}, std::vector<std::int32_t>(written_cells, 1)});
  writer.var("periodic", std::vector<bool>(written_genes, true));
  writer.varm("effect", std::vector<float>(written_genes * 2));
  writer.uns("truth/kind", std::string("weak"));
  CHECK_FALSE(std::filesystem::exists(space / "a.h5ad"));
  writer.finish();

  ReadOptions reading;
  reading.inputs = {space / "a.h5ad"};
  const Dataset dataset = io::open_dataset(reading);
  std::vector<float> read(counts.size());
  for (std::size_t part = 0; part < dataset.matrix->parts(); ++part) {
    dataset.matrix->read(part, [&](Block& block) { scatter_block(block, read); });
  }
  CHECK(read == counts);
  CHECK(dataset.cells == numbered("cell", written_cells));
  const data::Labels targets = dataset.cell_table.labels("target");
  CHECK(targets.levels.at(targets.codes.at(3)) == "b");

  const auto file = hdf5::Node::open(space / "a.h5ad");
  CHECK(file.at("varm/effect").shape() == hdf5::Shape{written_genes, 2});
  CHECK(file.at("uns/truth").text_attribute("encoding-type") == "dict");
  CHECK(file.at("uns/truth/kind").texts().at(0) == "weak");
}

TEST_CASE("Chunks that threads deflate and inflate hold what HDF5 itself reads") {
  constexpr std::size_t cells = 1201, genes = 2000;  // More chunks than two threads take at once.
  const H5adMatrixOptions options{GENERATE(H5adMatrixOptions::Layout::dense, H5adMatrixOptions::Layout::csr),
                                  1, false, true};
  std::vector<float> counts(cells * genes);
  for (std::size_t i = 0; i < counts.size(); ++i) counts[i] = static_cast<float>(1 + i % 1009);
  const testing::Workspace space;
  tbb::task_arena(2).execute([&] {
    H5adWriter writer(space / "a.h5ad", numbered("cell", cells), numbered("gene", genes));
    writer.matrix("X", options).append(counts);
    writer.finish();
    const bool is_dense = options.layout == H5adMatrixOptions::Layout::dense;
    CHECK((hdf5::Node::open(space / "a.h5ad").at(is_dense ? "X" : "X/data").numbers<float>() == counts));

    ReadOptions reading;
    reading.inputs = {space / "a.h5ad"};
    const Dataset dataset = io::open_dataset(reading);
    std::vector<float> read(counts.size());
    for (std::size_t part = dataset.matrix->parts(); part-- > 0;) {
      dataset.matrix->read(part, [&](Block& block) {
        block.for_each(
            [&](std::size_t cell, std::size_t gene, float value) { read[cell * genes + gene] += value; });
      });
    }
    CHECK((read == counts));
  });
}

TEST_CASE("An h5ad that lacks rows leaves no file") {
  const testing::Workspace space;
  {
    H5adWriter writer(space / "a.h5ad", numbered("cell", written_cells), numbered("gene", written_genes));
    writer.matrix("X").append(compress_rows(sparse_counts(), 0, 5));
    CHECK_THROWS_WITH(writer.finish(), Catch::Contains("5 rows of 37"));
  }
  CHECK(std::filesystem::is_empty(space.path()));
}

TEST_CASE("Transposing through a scratch file gives sorted columns for any memory limit") {
  const testing::Workspace space;
  const std::vector<float> counts = sparse_counts();
  Transposer transposer(written_genes, space / "spill", GENERATE(1, 30, 10'000));
  for (std::size_t cell = 0; cell < written_cells; ++cell)
    transposer.append(compress_rows(counts, cell, cell + 1));

  std::vector<float> read(counts.size());
  std::size_t first = 0;
  transposer.drain([&](const data::SparseRows& columns) {
    for (std::size_t c = 0; c < columns.rows(); ++c) CHECK(std::ranges::is_sorted(columns.row_indices(c)));
    scatter_block({Block::Rows::features, first, columns}, read);
    first += columns.rows();
  });
  CHECK(first == written_genes);
  CHECK(read == counts);
}

}  // namespace guidesweep::hdf5
