#include "read/scans.hpp"

#include <cmath>
#include <vector>

#include "support/instruction_sets.hpp"

namespace guidesweep::io {
namespace {

TEST_CASE("a row's totals are exact for counts, and equal on every instruction set for any values") {
  std::vector<float> counts(GENERATE(0, 1, 15, 16, 17, 1003)), spread(counts.size());
  RowTotals expected;
  for (std::size_t at = 0; at < counts.size(); ++at) {
    counts[at] = at % 3 == 0 ? 0 : static_cast<float>(16'000'001 - at);
    spread[at] = std::exp(30 * std::sin(static_cast<float>(at)));
    expected.sum += counts[at];
    expected.non_zeros += at % 3 == 0 ? 0 : 1;
  }
  const double spread_sum = total_row(spread).sum;
  testing::for_each_instruction_set([&] {
    CHECK(total_row(counts).sum == expected.sum);
    CHECK(total_row(counts).non_zeros == expected.non_zeros);
    CHECK(total_row(spread).sum == spread_sum);
    CHECK(total_row(std::vector<float>(counts.size(), NAN)).non_zeros == counts.size());
  });
}

}  // namespace
}  // namespace guidesweep::io
