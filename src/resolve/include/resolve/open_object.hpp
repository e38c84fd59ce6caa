#pragma once

#include "guidesweep/io/dataset.hpp"
#include "read/object.hpp"

namespace guidesweep::resolve {

/// Only the note on renamed cells has these words. It is all that a results.h5 of any release keeps of that
/// fact, so they must not change.
inline constexpr const char* repeated_cell_names = "repeated cell names";

/// As open_dataset(), but reads any `object` in place of the one input, which only names it.
io::Dataset open_object(const io::ReadOptions& options, const std::shared_ptr<const io::Object>& object);

}  // namespace guidesweep::resolve
