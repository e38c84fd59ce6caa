#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "guidesweep/data/sparse_rows.hpp"
#include "guidesweep/data/table.hpp"

namespace guidesweep::hdf5 {

struct H5adMatrixOptions {
  enum class Layout { dense, csr, csc };

  Layout layout = Layout::csr;
  int gzip = 0;          ///< The compression level, or 0 for none.
  bool doubles = false;  ///< Of a dense matrix, as is the next.
  bool shuffle = false;  ///< Compresses rounded fractions better.
};

/// Takes one matrix's rows (cells) in order, in blocks of any size. Either form suits any layout.
class H5adMatrix {
 public:
  virtual ~H5adMatrix() = default;

  /// Within a row, indices ascend.
  virtual void append(const data::SparseRows& rows) = 0;

  /// Whole rows, row-major.
  virtual void append(std::span<const float> rows) = 0;
  virtual void append_doubles(std::span<const double> rows) {
    append(std::vector<float>(rows.begin(), rows.end()));
  }
};

/// Writes a file that anndata reads, in bounded memory. It gets its name only when finish() succeeds.
class H5adWriter {
 public:
  /// Labels become a categorical column.
  using Column = std::variant<data::Labels, std::vector<std::string>, std::vector<bool>,
                              std::vector<std::int32_t>, std::vector<float>, std::vector<double>>;

  H5adWriter(const std::filesystem::path& path, std::span<const std::string> cells,
             std::span<const std::string> genes);
  ~H5adWriter();
  H5adWriter(const H5adWriter&) = delete;
  H5adWriter& operator=(const H5adWriter&) = delete;

  /// Starts `X`, or the layer of any other name. Several may be in progress; each lives until finish().
  H5adMatrix& matrix(const std::string& name, const H5adMatrixOptions& options = {});

  /// Makes `X` another name of a layer that has been started, at no cost in space.
  void share_as_x(const std::string& layer);

  void obs(const std::string& name, const Column& column);
  void var(const std::string& name, const Column& column);

  /// Row-major, one row per gene.
  void varm(const std::string& name, std::span<const float> values);

  /// "a/b" is the key b of the mapping a.
  void uns(const std::string& name, const std::string& text);
  void uns(const std::string& name, const Column& values);

  /// Throws if a matrix lacks rows.
  void finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace guidesweep::hdf5
