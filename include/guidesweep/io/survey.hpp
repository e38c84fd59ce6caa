#pragma once

#include "guidesweep/data/matrix_summary.hpp"
#include "guidesweep/io/dataset.hpp"

namespace guidesweep::io {

/// One pass over the matrix that stores nothing and accepts any value. It leaves the fingerprint out.
data::MatrixSummary survey_matrix(const Dataset& dataset);

}  // namespace guidesweep::io
