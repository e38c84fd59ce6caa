#pragma once

#include "background/background.hpp"

// What the background learns from the controls, once its model stands.
namespace guidesweep::screen {

/// The plain sums of some controls. Those of all of them, added up, become the reference.
Reference sum_controls(const Condition& condition, const Terms& terms, const Model& model,
                       std::span<const std::uint32_t> controls);
void add_sums(Reference& total, const Reference& part);
Reference finish_reference(const Condition& condition, const Terms& terms, const Model& model,
                           Reference sums);

PairMoments pair_moments(const Background& background);

}  // namespace guidesweep::screen
