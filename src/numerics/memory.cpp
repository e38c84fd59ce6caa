#include "numerics/memory.hpp"

#include <sys/mman.h>

#include <new>

namespace guidesweep::numerics {
namespace {

constexpr std::size_t cache_line = 64;
constexpr std::size_t huge_page = 2 << 20;

/// For the huge pages that lie wholly in the range. This is only advice, so it may fail.
void ask_for_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (std::align(huge_page, huge_page, start, bytes))
    madvise(start, bytes - bytes % huge_page, MADV_HUGEPAGE);
#endif
}

}  // namespace

AlignedFloats allocate_floats(std::size_t count) {
  const std::size_t alignment = count * sizeof(float) >= huge_page ? huge_page : cache_line;
  const std::size_t bytes = (count * sizeof(float) / alignment + 1) * alignment;
  // glibc's aligned_alloc leaves splinters between its blocks, and the heap then grows with every fit.
  std::size_t room = bytes + alignment;
  void* const block = std::malloc(room);
  if (block == nullptr) throw std::bad_alloc();
  void* start = block;
  AlignedFloats values(static_cast<float*>(std::align(alignment, bytes, start, room)), {block});
  ask_for_huge_pages(start, bytes);
  return values;
}

Matrix large_matrix(std::size_t rows, std::size_t columns) {
  Matrix matrix(rows, columns);
  ask_for_huge_pages(matrix.data(), rows * columns * sizeof(float));
  return matrix;
}

}  // namespace guidesweep::numerics
