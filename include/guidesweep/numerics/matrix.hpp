#pragma once

#include <Eigen/Core>

namespace guidesweep::numerics {

/// Row-major, so that one cell's values are contiguous in a cells × genes matrix.
using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using MatrixView = Eigen::Ref<Matrix, 0, Eigen::OuterStride<>>;
using ConstMatrixView = Eigen::Ref<const Matrix, 0, Eigen::OuterStride<>>;

}  // namespace guidesweep::numerics
