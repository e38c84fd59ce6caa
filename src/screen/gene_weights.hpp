#pragma once

#include "background/kernels.hpp"

namespace guidesweep::screen {

/// Each gene's share of the error rate, with a mean of 1 (Genovese, Roeder and Wasserman, 2006). Most goes
/// where a change could be seen. A quarter is spread evenly, for the genes that are off until switched on.
/// A gene with no sensitivity is not tested, and gets none.
PerGene prior_weights(const PerGene& sensitivity);

}  // namespace guidesweep::screen
