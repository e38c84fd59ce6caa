#pragma once

#include "test/comparison_data.hpp"

// Whether a guide did anything. No setting of the network has a say.
namespace guidesweep::screen {

double two_sided_p_value(double z);

/// The better of two p-values, with Šidák's correction for their shares of the error rate.
double join_tests(double first, double share_of_first, double second);

/// Of genes' z-scores in the cells that seem to have responded. `p_value` is the comparison's.
std::vector<double> responder_p_values(const PerGene& z, double p_value);

/// That any gene changed clearly, by Simes' test with the genes weighted by their sensitivity.
double test_genes(const PerGene& z, const PerGene& sensitivity);

/// The p-value of some of the comparison's cells. It joins tests for a clear change in a few genes, a small
/// one in many, and a shift along a component.
double test_means(const ComparisonData& data, const Contrast& contrast, const PerGene& gene_z);

/// The comparison's p-value, which adds to those a test for a large change in a few cells.
double test_cells(const ComparisonData& data, double p_value_of_means);

/// The most turns of the mixture model that the tests take. A faint and rare response needs them all.
inline constexpr std::uint32_t mixture_turns = 10;

}  // namespace guidesweep::screen
