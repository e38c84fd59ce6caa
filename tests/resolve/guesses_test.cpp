#include <catch2/catch.hpp>

#include "resolve/suggest.hpp"

// Words that mean something to one pipeline, and what inspect proposes.
namespace guidesweep::resolve {
namespace {

using Words = std::vector<std::string>;

/// 120 cells of 100 UMIs. Each column repeats its labels in turn.
struct Screen {
  static constexpr std::size_t cells = 120;
  Annotations input;
  MatrixSummary summary;
  DesignOptions options;

  Screen(std::initializer_list<std::pair<const char*, Words>> columns) {
    input.cells.resize(cells);
    for (const auto& [name, labels] : columns) {
      Words texts;
      for (std::size_t cell = 0; cell < cells; ++cell) texts.push_back(labels[cell % labels.size()]);
      input.cell_table.set(name, make_labels(texts));
    }
    summary.total.assign(cells, 100);
    summary.mitochondrial_total.assign(cells, 0);
    summary.genes_detected.assign(cells, 10);
  }

  CellDesign design() const { return design_cells(input, options, summary); }

  const DesignOptions& suggested() {
    Words notes;
    suggest_design(input, summary, options, notes);
    return options;
  }
};

TEST_CASE("a demultiplexer's words are no conditions, but Blank by itself may be one") {
  const auto [labels, conditions] = GENERATE(table<Words, Words>({
      {{"day0", "day3", "Blank", "Unassigned", "Multiplet"}, {"day0", "day3"}},
      {{"CMO301", "CMO302", "Blank"}, {"CMO301", "CMO302"}},
      {{"SampleTag01_hs", "Undetermined", "Multiplet"}, {"SampleTag01_hs"}},
      {{"drug", "Blank", "drug"}, {"Blank", "drug"}},
  }));
  CHECK(Screen{{"target", {"NT", "A"}}, {"condition", labels}}.design().condition.levels == conditions);
}

TEST_CASE("Ignore is neither a target nor a control") {
  Screen screen{{"guide", {"a", "n", "i", "a|i", "n|i", "a", "n", "n"}}};
  screen.input.guide_targets = {{"a", "A"}, {"n", "Non-Targeting"}, {"i", "Ignore"}};
  const CellDesign design = screen.design();
  CHECK(design.target.levels == Words{"A", "Non-Targeting"});
  const Words targets = as_texts(design.target);
  CHECK(Words(targets.begin(), targets.begin() + 5) == Words{"A", "Non-Targeting", "", "A", ""});
  CHECK(design.dropped.levels == Words{"guide marked Ignore"});
  screen.options.compare_with = Reference::others;
  CHECK(screen.design().target.levels == Words{"A", "Non-Targeting"});
}

TEST_CASE("beside another control, Ctrl is a gene of the mouse only") {
  Screen screen{{"target", {"non-targeting", "Ctrl", "Stat1"}}};
  screen.input.gene_symbols = {"Stat1", "Actb"};
  CHECK(screen.design().controls == Words{"non-targeting"});
  screen.input.gene_symbols = {"STAT1", "ACTB"};
  CHECK(screen.design().controls == Words{"Ctrl", "non-targeting"});
}

TEST_CASE("hashtags that only their names suggest may not drop most cells") {
  Screen screen{{"target", {"NT", "A"}}};
  screen.input.hashtags = {"HTO1"};
  for (std::size_t cell = 0; cell < Screen::cells; ++cell) {
    screen.summary.tags.indices.push_back(0);
    screen.summary.tags.values.push_back(cell < 30 ? 80 : 0);
    screen.summary.tags.offsets.push_back(cell + 1);
  }
  CHECK(screen.design().condition.levels == Words{"HTO1"});
  screen.input.hashtags_are_guessed = true;
  CHECK(screen.design().condition.levels == Words{"all"});
  screen.options.condition_column = "hashtag";
  CHECK(screen.design().condition.levels == Words{"HTO1"});
}

TEST_CASE("the suggested options name targets, guides, controls, batches and library sizes") {
  Screen screen{{"gene", {"AAVS1", "AAVS1", "A", "A", "B", "B"}},
                {"sgRNA_class", {"p", "q", "r", "s", "t"}},
                {"sgRNA", {"c_1", "c_2", "a_1", "a_2", "b_1", "b_2"}},
                {"replicate", {"1", "1", "1", "2"}},
                {"10x_lane", {"1", "2", "2", "2", "2"}},
                {"read_count", {"200"}},
                {"nCount_ADT", {"50", "300"}},
                {"nCount_RNA", {"400"}}};
  const DesignOptions& options = screen.suggested();
  CHECK(options.target_column == "gene");
  CHECK(options.guide_column == "sgRNA");
  CHECK(options.controls == Words{"AAVS1"});
  CHECK(options.batch_columns == Words{"replicate", "10x_lane"});
  CHECK(options.library_size_column == "nCount_RNA");
}

TEST_CASE("library sizes of 'none' are the matrix's totals, and stay so in what is suggested") {
  Screen screen{{"target", {"NT", "A"}}, {"total_umis", {"400"}}};
  screen.options.library_size_column = "none";
  CHECK(screen.suggested().library_size_column == "none");
  CHECK(screen.design().library_size.front() == 100);
}

TEST_CASE("a column of guides is not suggested as targets, nor the matrix's own totals as library sizes") {
  Screen screen{{"sgRNA", {"NT_1", "A_1", "A_2"}}, {"total_counts", {"100"}}, {"umis_with_ambient", {"150"}}};
  const DesignOptions& options = screen.suggested();
  CHECK(options.guide_column == "sgRNA");
  CHECK(options.target_column.empty());
  CHECK(options.library_size_column.empty());
}

}  // namespace
}  // namespace guidesweep::resolve
