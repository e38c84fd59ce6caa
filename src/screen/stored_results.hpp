#pragma once

#include "engine/study.hpp"
#include "guidesweep/screen/results.hpp"

// A unit's result is a row of parts: a serialised ComparisonResult without effects for each setting, and
// then the packed effects that they share. Each part can be read alone.
namespace guidesweep::screen {

/// Gives a comparison's result, with its effects in the order of its background's genes.
using ReadResult = std::function<ComparisonResult(std::size_t comparison)>;

Bytes pack_effects(const GeneEffects& effects);
GeneEffects unpack_effects(Bytes packed);

Bytes join_parts(std::span<const Bytes> parts);
std::vector<engine::Slice> find_parts(const Bytes& joined);

}  // namespace guidesweep::screen
