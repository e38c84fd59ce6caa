// The bytes as a CSV matrix, as a cell table and as a guide table.
#include "harness.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  using namespace guidesweep;
  static const auto matrix =
      fuzzing::write_file("matrix.csv", "cell,guide,ACTB\nc1,NT_1,1\nc2,A_1,2\nc3,A_2|B_1,3\n");
  const auto file = fuzzing::write_file("input.csv", {bytes, size});

  io::ReadOptions options;
  options.inputs = {file};
  fuzzing::read_and_design(options);

  options.inputs = {matrix};
  if (size % 2 == 0) {
    options.cell_tables = {file};
  } else {
    options.guide_table = file;
  }
  fuzzing::read_and_design(options);
  return 0;
}
