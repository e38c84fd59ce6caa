#pragma once

#include <span>
#include <vector>

#include "input.hpp"

// From the cells of one condition to its model.
namespace guidesweep::cycle {

/// One task of the first wave.
struct FitPlan {
  ring::Method method = ring::Method::gplvm;
  int seed = 0;  ///< Counted from the base seed.
  int restart = 0;
  int linear_dimensions = 0;
  int start = 0;  ///< Its place in the sequence of first angles.
};

/// Ordered by seed.
std::vector<FitPlan> plan_fits(const Options& options);

/// The prior that the known times put on these cells; empty unless the fits started from them.
ring::Prior time_prior(const Input& input, const Options& options, std::span<const std::uint32_t> cells);

std::vector<std::uint32_t> batches_of(const Input& input, std::span<const std::uint32_t> cells);

/// Brings every type to the mean of all rows. Returns types × columns, what was subtracted; nothing for one
/// type.
numerics::Matrix remove_type_means(numerics::Matrix& values, const ring::Types& types);

struct CyclingCells {
  Cells cells;
  ring::Types types;

  void add(std::uint32_t cell, std::uint32_t type) {
    cells.push_back(cell);
    types.push_back(type);
  }
};

/// Learns the types of one condition and which cells rest, and holds a prepared sample of the others.
class RingFitter {
 public:
  RingFitter(const Input& input, const Options& options, const std::string& condition, const Cells& cells);

  /// The model before any fit. If its status is not "ok", there can be none.
  const ConditionModel& blank() const { return blank_; }

  const CyclingCells& sample() const { return sample_; }
  bool has_sample() const { return std::ssize(sample_.cells) >= ring::fewest_cells; }

  ring::Fit fit(const FitPlan& plan) const;

  /// The consensus of the fits, oriented, with the verdict.
  ConditionModel combine(std::span<const ring::Fit> fits) const;

  /// The sample's angles by these fits alone; empty if they all diverged.
  ring::Angles angles_by(std::span<const ring::Fit> fits) const;

 private:
  void prepare(const Genes& genes, const numerics::Random& random);
  ring::Coverage coverage_of(const ring::Angles& angles) const;

  const Input& input_;
  const Options& options_;
  CyclingCells sample_;
  ConditionModel blank_;
  ring::Training training_;
};

}  // namespace guidesweep::cycle
