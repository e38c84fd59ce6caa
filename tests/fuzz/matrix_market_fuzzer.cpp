// The bytes as the three files of a 10x folder, separated by '@'.
#include "harness.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  using namespace guidesweep;
  std::string_view rest(bytes, size);
  for (const char* name : {"barcodes.tsv", "features.tsv"}) {
    const std::string_view part = rest.substr(0, rest.find('@'));
    fuzzing::write_file(name, part);
    rest.remove_prefix(std::min(part.size() + 1, rest.size()));
  }
  io::ReadOptions options;
  options.inputs = {fuzzing::write_file("matrix.mtx", rest)};
  fuzzing::read_and_design(options);
  return 0;
}
