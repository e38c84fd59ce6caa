#pragma once

#include "data/text.hpp"
#include "guidesweep/base/error.hpp"
#include "guidesweep/io/dataset.hpp"
#include "read/placement.hpp"
#include "read/text_table.hpp"
#include "resolve/design_cells.hpp"

// The steps from the contents of files to one Dataset. Each adds its guesses to the dataset's notes.
namespace guidesweep::resolve {

using namespace io;

using Mapping = std::map<std::string, std::string>;
using Paths = std::vector<std::filesystem::path>;

/// A dataset in the making, whose matrix is still a list of stored ones.
struct Lane : Dataset {
  std::vector<Placement> placements;
};

enum class FeatureKind { gene, guide, hashtag, other };

struct ChosenMatrix {
  Axis cells;
  Axis features;
  Placement placement;               ///< Its cells are numbered as in `cells`.
  std::vector<FeatureKind> kinds{};  ///< Per feature.
};

/// What is known before a file is opened.
struct Request {
  const ReadOptions& options;
  const Annotations& listed;               ///< What the guide table and the hashtag table say.
  FeatureKind wanted = FeatureKind::gene;  ///< What the file is read for.
  std::span<const std::string> cells{};    ///< Those that it should have, if they are known.
};

/// One file, with its features sorted. `name` is for messages.
Lane open_lane(const std::filesystem::path& file, const std::string& name, const Request& request);

/// The matrix files that `input` stands for: itself, those that a pipeline leaves in a folder, or a folder's
/// CSVs.
Paths find_matrix_files(const std::filesystem::path& input);

/// The sample of `cellranger multi` that a matrix file belongs to, or "".
std::string sample_of_file(const std::filesystem::path& file);

/// The matrix of guides that Parse wrote beside a matrix of genes, or an empty path.
std::filesystem::path guides_beside(const std::filesystem::path& file);

/// The cells of a matrix that has every barcode. None if it is not such a matrix.
std::vector<std::int64_t> cells_among_droplets(const StoredMatrix& matrix,
                                               const std::vector<FeatureKind>& kinds, double min_umis,
                                               Lane& lane);

/// Tells a text matrix's values from its names and annotations, and its cells from its features.
Contents read_text_matrix(const std::filesystem::path& file, const Request& request, Lane& lane);

/// Which way round a text matrix is. `corner` heads the column of row names.
CellsIn find_orientation(const Axis& rows, const Axis& columns, const std::string& corner,
                         const Request& request);

/// These annotate cells even where they are numbers.
bool is_annotation_name(const std::string& name);

/// The first has what is wanted, and decides the cells. Others add guides or hashtags.
std::vector<ChosenMatrix> choose_matrices(const Contents& contents, const Request& request, Lane& lane);

/// Sets the matrix's kinds. What the file declares and what the tables list go before what names suggest.
/// `usual` is the kind that the matrix's own name suggests.
void classify_features(ChosenMatrix& matrix, FeatureKind usual, const Request& request, Lane& lane);

/// Makes names unique, and puts the features in order: genes, guides, hashtags.
void arrange(std::vector<ChosenMatrix> matrices, Lane& lane);

/// "STAT1" of "GRCh38_STAT1", as references of two genomes name it. `genome` is its own, if that is declared.
std::string without_genome(const std::string& name, const std::string& genome = "");

/// Puts the guides of the matrix in `file` in place of the lane's own.
void add_guide_counts(Lane& lane, const std::filesystem::path& file, const Annotations& listed);

/// CROP-seq counts guides as genes, where they would give away each cell's target. This takes them out.
void take_guides_from_genes(Lane& lane);

enum class KeepGenes { of_all_lanes, of_any_lane };

/// One lane's cells after another's, with features matched by name. If any two lanes share a cell name, every
/// cell's name starts with its lane's.
Lane merge_lanes(std::vector<Lane> lanes, const std::vector<std::string>& names, KeepGenes keep);

/// Files in the SSAE authors' layout, each a target with its controls. Files that have the very same controls
/// form a condition, which keeps one copy of them.
Lane merge_ssae_files(std::vector<Lane> files, const std::vector<std::string>& names);

/// Adds the columns of `tables`, matching a column of each with the cells' names. They replace the input's
/// columns. Where tables share a column, a cell has its value from the last that lists it.
void join_cell_tables(Dataset& dataset, std::span<const Table> tables);

/// A text table of the cells, in which Cell Ranger's calls of tags cannot pass for its calls of guides.
Table read_cell_table(const std::filesystem::path& file);

/// Per row, its text in the first of `columns` that there is, or "".
std::vector<std::string> texts_of(const Table& table, std::size_t rows,
                                  std::initializer_list<std::string_view> columns);

/// The targets, genes and positions that `table` gives for `guides`, its rows. Nameless rows are no guides.
Annotations describe_guides(const Table& table, const std::vector<std::string>& guides);
/// Adds what `more` says of guides of which nothing is said yet.
void merge_guides(Annotations more, Annotations& into);

Annotations read_tag_tables(const ReadOptions& options);
void attach_tag_tables(Dataset& dataset, const Annotations& listed, const ReadOptions& options);

}  // namespace guidesweep::resolve
