#include <algorithm>
#include <cmath>
#include <map>

#include "initial_state.hpp"

namespace guidesweep::ring {
namespace {

struct Edge {
  Index from = 0;
  Index to = 0;
  float membership = 0;
};

/// Memberships of neighbours at the ascending `distances`: 1 for the nearest, and log2(k) in all.
Eigen::ArrayXf memberships(const Eigen::ArrayXf& distances) {
  const Eigen::ArrayXf beyond = distances - distances[0];
  const float wanted = std::log2(static_cast<float>(distances.size()));
  float low = 0;
  float high = 100 * beyond.maxCoeff() + 1e-6F;
  for (int halving = 0; halving < 24; ++halving) {
    const float width = (low + high) / 2;
    ((-beyond / width).exp().sum() > wanted ? high : low) = width;
  }
  return (-beyond / high).exp();
}

/// The fuzzy union of each point's neighbourhood, with every edge in both directions.
std::vector<Edge> neighbour_graph(const Matrix& points) {
  const Index neighbours = std::min<Index>(15, points.rows() - 1);
  std::map<std::pair<Index, Index>, float> joined;
  std::vector<std::pair<float, Index>> others;
  for (Index from = 0; from < points.rows(); ++from) {
    others.clear();
    for (Index to = 0; to < points.rows(); ++to) {
      if (to != from) others.emplace_back((points.row(to) - points.row(from)).squaredNorm(), to);
    }
    std::ranges::partial_sort(others, others.begin() + neighbours);
    const Eigen::ArrayXf strengths = memberships(
        Eigen::ArrayXf::NullaryExpr(neighbours, [&](Index k) { return std::sqrt(others[k].first); }));
    for (Index k = 0; k < neighbours; ++k) {
      const Index to = others[k].second;
      for (float* edge : {&joined[{from, to}], &joined[{to, from}]}) *edge += strengths[k] * (1 - *edge);
    }
  }
  std::vector<Edge> edges;
  edges.reserve(joined.size());
  for (const auto& [ends, membership] : joined) edges.push_back({ends.first, ends.second, membership});
  return edges;
}

}  // namespace

Angles umap_on_circle(const Matrix& points, Angles angles, Random random) {
  // Similarity on the circle is 1 / (1 + d²), UMAP's curve with a = b = 1, for the arc d at this radius.
  constexpr float radius = 3;
  constexpr float first_rate = 0.05F;  // Points cannot pass each other on a circle, so long steps tie knots.
  constexpr int epochs = 50;
  constexpr int repulsions = 5;
  const auto arc = [&](Index from, Index to) {
    const float difference = angles[from] - angles[to];
    return radius * (difference - turn * std::rint(difference / turn));
  };

  const std::vector<Edge> edges = neighbour_graph(points);
  for (int epoch = 0; epoch < epochs; ++epoch) {
    const float rate = first_rate * (1 - static_cast<float>(epoch) / epochs) / radius;
    for (const Edge& edge : edges) {
      if (random.uniform() >= edge.membership) continue;
      const float apart = arc(edge.from, edge.to);
      const float pull = rate * 2 * apart / (1 + apart * apart);
      angles[edge.from] -= pull;
      angles[edge.to] += pull;
      for (int repulsion = 0; repulsion < repulsions; ++repulsion) {
        const float gap = arc(edge.from, static_cast<Index>(random.below(angles.size())));
        angles[edge.from] +=
            rate * std::clamp(2 * gap / ((1e-3F + gap * gap) * (1 + gap * gap)), -4.0F, 4.0F);
      }
    }
  }
  return angles.unaryExpr(&wrap);
}

}  // namespace guidesweep::ring
