#include "h5ad_matrix.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <optional>

#include "row_writer.hpp"
#include "transposer.hpp"

namespace guidesweep::hdf5 {
namespace {

// 256 kB of floats, so that a partly written chunk stays in HDF5's cache.
constexpr hsize_t written_chunk_values = 1 << 16;

void require_all_rows(std::size_t written, std::size_t expected) {
  if (written != expected)
    throw std::logic_error(fmt::format("a matrix got {} rows of {}", written, expected));
}

class DenseOutput final : public OpenH5adMatrix {
 public:
  DenseOutput(const Output& parent, const std::string& name, std::size_t rows, std::size_t columns,
              const H5adMatrixOptions& options)
      : rows_(rows),
        columns_(columns),
        doubles_(options.doubles),
        array_(parent, name, doubles_ ? H5T_NATIVE_DOUBLE : H5T_NATIVE_FLOAT, {rows, columns},
               storage(options)) {
    set_encoding(array_.dataset(), "array", "0.2.0");
  }

  void append(std::span<const float> rows) override {
    if (doubles_) return append_doubles(std::vector<double>(rows.begin(), rows.end()));
    array_.append(rows.data(), rows.size() / columns_);
  }

  void append_doubles(std::span<const double> rows) override {
    doubles_ ? array_.append(rows.data(), rows.size() / columns_) : H5adMatrix::append_doubles(rows);
  }

  void append(const data::SparseRows& rows) override {
    std::vector<float> dense(rows.rows() * columns_);
    for (std::size_t row = 0; row < rows.rows(); ++row) {
      for (std::uint64_t at = rows.offsets[row]; at < rows.offsets[row + 1]; ++at) {
        dense[row * columns_ + rows.indices[at]] = rows.values[at];
      }
    }
    append(dense);
  }

  void finish() override {
    require_all_rows(array_.rows(), rows_);
    array_.close();
  }

 private:
  Storage storage(const H5adMatrixOptions& options) const {
    if (options.gzip == 0) return {};
    const hsize_t rows = std::max<hsize_t>(1, std::min<hsize_t>(rows_, written_chunk_values / columns_));
    return {.chunk = {rows, columns_}, .gzip = options.gzip, .shuffle = options.shuffle};
  }

  std::size_t rows_;
  std::size_t columns_;
  bool doubles_;
  RowWriter array_;
};

/// CSR, or CSC if it has a transposer.
class SparseOutput final : public OpenH5adMatrix {
 public:
  SparseOutput(const Output& group, std::size_t rows, std::size_t columns, int gzip,
               std::optional<Transposer> transposer)
      : rows_(rows),
        columns_(columns),
        group_(group),
        values_(group, "data", H5T_NATIVE_FLOAT, {0}, {{written_chunk_values}, gzip}),
        indices_(group, "indices", H5T_NATIVE_INT32, {0}, {{written_chunk_values}, gzip}),
        transposer_(std::move(transposer)) {
    set_encoding(group, transposer_ ? "csc_matrix" : "csr_matrix", "0.1.0");
    const std::array<std::uint64_t, 2> shape{rows, columns};
    group.attribute("shape", H5T_NATIVE_INT64, {shape.size()}, shape.data());
  }

  void append(const data::SparseRows& rows) override {
    transposer_ ? transposer_->append(rows) : write(rows);
    written_ += rows.rows();
  }

  void append(std::span<const float> rows) override {
    data::SparseRows sparse;
    for (std::size_t start = 0; start < rows.size(); start += columns_) {
      for (std::uint32_t column = 0; column < columns_; ++column) {
        if (rows[start + column] == 0) continue;
        sparse.indices.push_back(column);
        sparse.values.push_back(rows[start + column]);
      }
      sparse.offsets.push_back(sparse.values.size());
    }
    append(sparse);
  }

  void finish() override {
    require_all_rows(written_, rows_);
    if (transposer_) transposer_->drain([&](const data::SparseRows& columns) { write(columns); });
    group_.dataset("indptr", H5T_NATIVE_INT64, {offsets_.size()})
        .write_rows(0, offsets_.size(), H5T_NATIVE_INT64, offsets_.data());
    values_.close();
    indices_.close();
  }

 private:
  void write(const data::SparseRows& block) {
    const std::uint64_t base = offsets_.back();
    values_.append(block.values.data(), block.values.size());
    indices_.append(block.indices.data(), block.indices.size());
    for (std::size_t row = 1; row <= block.rows(); ++row) offsets_.push_back(base + block.offsets[row]);
  }

  std::size_t rows_;
  std::size_t columns_;
  std::size_t written_ = 0;
  Output group_;
  RowWriter values_;
  RowWriter indices_;
  std::vector<std::uint64_t> offsets_{0};
  std::optional<Transposer> transposer_;
};

}  // namespace

void set_encoding(const Output& element, const std::string& type, const std::string& version) {
  element.attribute("encoding-type", type);
  element.attribute("encoding-version", version);
}

std::unique_ptr<OpenH5adMatrix> start_h5ad_matrix(const Output& parent, const std::string& name,
                                                  std::size_t rows, std::size_t columns,
                                                  const H5adMatrixOptions& options,
                                                  const std::filesystem::path& beside) {
  using enum H5adMatrixOptions::Layout;
  if (options.layout == dense) return std::make_unique<DenseOutput>(parent, name, rows, columns, options);
  std::optional<Transposer> transposer;
  if (options.layout == csc) transposer.emplace(columns, beside.string() + ".columns");
  return std::make_unique<SparseOutput>(parent.group(name), rows, columns, options.gzip,
                                        std::move(transposer));
}

}  // namespace guidesweep::hdf5
