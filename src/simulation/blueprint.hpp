#pragma once

#include <cstdint>
#include <numbers>
#include <string>
#include <vector>

#include "guidesweep/data/table.hpp"
#include "guidesweep/numerics/random.hpp"
#include "simulation/simulate.hpp"

namespace guidesweep::simulation {

using numerics::Random;

inline constexpr float full_turn = 2 * std::numbers::pi_v<float>;
inline constexpr double depth_spread = 0.35;  ///< Of a cell's natural log depth.

/// A change in one gene's natural log rate.
struct Change {
  std::uint32_t gene = 0;
  float size = 0;
};
using Signature = std::vector<Change>;

/// Everything about a simulated screen but its counts.
struct Blueprint {
  // Per gene.
  std::vector<std::string> genes;
  std::vector<float> log_rate;
  std::vector<float> amplitude;
  std::vector<float> peak;

  std::vector<Signature> programmes;  ///< Each cell has its own dose of each.
  std::vector<Signature> of_condition;
  std::vector<Signature> of_batch;
  std::vector<Signature> of_type;
  std::vector<std::string> targets;  ///< The controls are the last.
  std::vector<Signature> of_target;
  std::vector<Signature> of_twist;  ///< Per target: what is added where its twist applies.

  // Per cell. Several targets or guides are one label, A|B.
  data::Labels target;
  data::Labels guide;
  data::Labels condition;
  data::Labels batch;
  data::Labels type;
  std::vector<std::vector<std::int32_t>> responds_to;  ///< Targets.
  std::vector<std::vector<std::int32_t>> twisted_by;   ///< Some of those.
  std::vector<float> log_depth;                        ///< Empty if it is drawn with the counts.
  std::vector<float> phase;
};

Blueprint draw_blueprint(const Options& options);

/// Its last step, once there are genes and targets.
void draw_cells(const Options& options, Random random, Blueprint& plan);

const Kind& kind_of_target(const Options& options, std::size_t target);

float draw_between(Random& random, double low, double high);
float draw_angle(Random& random, float centre, double spread);

}  // namespace guidesweep::simulation
