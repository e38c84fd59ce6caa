#pragma once

#include <cstddef>

#include "guidesweep/studies/screen/settings.hpp"
#include "guidesweep/sweep/study.hpp"

// Rough costs, for dealing work and for --dry-run. No result depends on them.
namespace guidesweep::studies::screen {

double search_step_seconds(const Training& training, std::size_t cells, std::size_t genes);

/// The cost of loading a comparison of `cells` from an input with `input_genes`.
sweep::UnitPlan plan_preparation(const Preparation& preparation, std::size_t cells, std::size_t input_genes);

/// Adds the cost of training on it under one setting.
void add_training(sweep::UnitPlan& plan, const Setting& setting, std::size_t cells, std::size_t input_genes,
                  bool calibration);

}  // namespace guidesweep::studies::screen
