#include <cmath>

#include "numerics/simd_targets.hpp"
#include "read/scans.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "scans_simd.cpp"
#include <hwy/foreach_target.h>

#include "numerics/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace guidesweep::io::HWY_NAMESPACE {

using namespace numerics::HWY_NAMESPACE;

constexpr hn::RebindToUnsigned<Floats> words;

std::size_t pack(const float* dense, std::size_t count, std::uint32_t first, std::uint32_t* indices,
                 float* values) {
  std::size_t kept = 0;
  std::size_t at = 0;
  // On AVX2, Highway 1.0 copies a table of 1 KiB for each Compress, which is slower than the plain loop.
  constexpr bool compress_pays = HWY_TARGET != HWY_AVX2;
  for (auto position = hn::Iota(words, first); compress_pays && at + vector_width <= count;
       at += vector_width) {
    const Vector next = hn::LoadU(floats, dense + at);
    const auto keep = hn::Not(hn::Eq(next, hn::Zero(floats)));  // Keeps NaN, for the consumer to refuse.
    hn::StoreU(hn::Compress(next, keep), floats, values + kept);
    hn::StoreU(hn::Compress(position, hn::RebindMask(words, keep)), words, indices + kept);
    kept += hn::CountTrue(floats, keep);
    position = hn::Add(position, hn::Set(words, vector_width));
  }
  for (; at < count; ++at) {
    indices[kept] = first + at;
    values[kept] = dense[at];
    kept += dense[at] != 0 ? 1 : 0;
  }
  return kept;
}

std::size_t seek_between(const std::uint32_t* indices, std::size_t count, std::uint32_t low,
                         std::uint32_t high) {
  std::size_t at = 0;
  for (; at + vector_width <= count; at += vector_width) {
    const auto above_low = hn::Sub(hn::LoadU(words, indices + at), hn::Set(words, low));
    if (!hn::AllTrue(words, hn::Gt(above_low, hn::Set(words, high - low)))) break;
  }
  while (at < count && indices[at] - low > high - low) ++at;
  return at;
}

std::size_t seek_non_count(const float* values, std::size_t count) {
  std::size_t at = 0;
  for (; at + vector_width <= count; at += vector_width) {
    const Vector next = hn::LoadU(floats, values + at);
    if (!hn::AllTrue(floats, hn::Eq(hn::Sub(hn::Abs(hn::Trunc(next)), next), hn::Zero(floats)))) break;
  }
  while (at < count && std::abs(std::trunc(values[at])) - values[at] == 0) ++at;
  return at;
}

void add_up(const float* values, std::size_t count, RowTotals* totals) {
  // As many separate sums on every instruction set, so that all round alike.
  constexpr std::size_t ways = 16;
  constexpr hn::ScalableTag<double> doubles;
  constexpr hn::Rebind<float, decltype(doubles)> narrow;
  constexpr std::size_t width = hn::MaxLanes(doubles);
  hn::Vec<decltype(doubles)> sums[ways / width];
  for (auto& sum : sums) sum = hn::Zero(doubles);
  auto zeros = hn::Zero(words);

  std::size_t at = 0;
  for (; at + ways <= count; at += ways) {
#pragma GCC unroll 16
    for (std::size_t way = 0; way < ways; way += width) {
      const auto next = hn::PromoteTo(doubles, hn::LoadU(narrow, values + at + way));
      sums[way / width] = hn::Add(sums[way / width], next);
    }
#pragma GCC unroll 16
    for (std::size_t way = 0; way < ways; way += vector_width) {
      const auto is_zero = hn::Eq(hn::LoadU(floats, values + at + way), hn::Zero(floats));
      zeros = hn::Sub(zeros, hn::BitCast(words, hn::VecFromMask(floats, is_zero)));  // True is -1.
    }
  }
  RowTotals found{0, static_cast<std::uint32_t>(at) - hn::GetLane(hn::SumOfLanes(words, zeros))};
  for (; at < count; ++at) {
    found.sum += values[at];
    found.non_zeros += values[at] != 0 ? 1 : 0;
  }
  double of_way[ways];
#pragma GCC unroll 16
  for (std::size_t way = 0; way < ways; way += width) hn::StoreU(sums[way / width], doubles, of_way + way);
  for (const double sum : of_way) found.sum += sum;
  *totals = found;
}

}  // namespace guidesweep::io::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace guidesweep::io {

HWY_EXPORT(pack);
HWY_EXPORT(seek_between);
HWY_EXPORT(seek_non_count);
HWY_EXPORT(add_up);

std::size_t pack_non_zeros(std::span<const float> dense, std::uint32_t first_index, std::uint32_t* indices,
                           float* values) {
  return HWY_DYNAMIC_DISPATCH(pack)(dense.data(), dense.size(), first_index, indices, values);
}

std::size_t find_between(std::span<const std::uint32_t> indices, std::uint32_t low, std::uint32_t high) {
  return HWY_DYNAMIC_DISPATCH(seek_between)(indices.data(), indices.size(), low, high);
}

std::size_t find_non_count(std::span<const float> values) {
  return HWY_DYNAMIC_DISPATCH(seek_non_count)(values.data(), values.size());
}

RowTotals total_row(std::span<const float> values) {
  RowTotals totals;
  HWY_DYNAMIC_DISPATCH(add_up)(values.data(), values.size(), &totals);
  return totals;
}

}  // namespace guidesweep::io
#endif
