#pragma once

#include <string>

namespace guidesweep {

/// An opaque serialised value, as sent between ranks and kept in the journal.
using Bytes = std::string;

}  // namespace guidesweep
