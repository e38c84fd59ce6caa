#pragma once

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <vector>

namespace guidesweep::publish {

/// Calls use(i, make(i)) for each i from `first` to before `end`, in order. The arena's threads share `make`.
/// The caller's runs `use` while no `make` is running.
void in_order(std::size_t first, std::size_t end, const auto& make, const auto& use) {
  const std::size_t batch = 8 * static_cast<std::size_t>(tbb::this_task_arena::max_concurrency());
  for (; first < end; first += batch) {
    std::vector<decltype(make(first))> made(std::min(batch, end - first));
    tbb::task_group_context context(tbb::task_group_context::isolated);
    tbb::this_task_arena::isolate([&] {
      tbb::parallel_for(
          std::size_t{0}, made.size(), [&](std::size_t i) { made[i] = make(first + i); }, context);
    });
    for (std::size_t i = 0; i < made.size(); ++i) use(first + i, std::move(made[i]));
  }
}

}  // namespace guidesweep::publish
