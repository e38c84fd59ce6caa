#pragma once

#include <filesystem>

#include "guidesweep/staging/stage.hpp"
#include "staging/ledger.hpp"

namespace guidesweep::staging {

/// The store and the summary of a folder with no part left to read and no bucket left to merge.
Staged open_staged(const std::filesystem::path& folder, const Ledger& ledger, const io::Dataset& dataset);

}  // namespace guidesweep::staging
