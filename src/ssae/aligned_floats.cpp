#include "ssae/aligned_floats.hpp"

#include <sys/mman.h>

#include <new>

namespace guidesweep::ssae {

AlignedFloats allocate_floats(std::size_t count) {
  constexpr std::size_t cache_line = 64;
  constexpr std::size_t huge_page = 2 << 20;
  const std::size_t alignment = count * sizeof(float) >= huge_page ? huge_page : cache_line;
  const std::size_t bytes = (count * sizeof(float) / alignment + 1) * alignment;
  AlignedFloats values(static_cast<float*>(std::aligned_alloc(alignment, bytes)));
  if (!values) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
  if (alignment == huge_page) madvise(values.get(), bytes, MADV_HUGEPAGE);  // Only advice, so it may fail.
#endif
  return values;
}

}  // namespace guidesweep::ssae
