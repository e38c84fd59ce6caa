#pragma once

#include <cstddef>
#include <functional>

namespace guidesweep::numerics {
namespace detail {
void parallel_blocks(std::size_t blocks, std::size_t operations,
                     const std::function<void(std::size_t)>& body);
}

/// Calls body(block) for each block, with denormals flushed. The arena's idle threads help if `operations`
/// (roughly, the multiply-adds of all blocks) repays waking them. While it waits, the caller takes on no
/// unrelated task. Cut the blocks by the data alone, and results cannot depend on the thread count.
template <class Body>
void parallel_blocks(std::size_t blocks, std::size_t operations, const Body& body) {
  detail::parallel_blocks(blocks, operations, std::cref(body));
}

}  // namespace guidesweep::numerics
