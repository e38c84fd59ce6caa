#include <guidesweep/io/dataset.hpp>
#include <iostream>

int main(int argc, char** argv) {
  guidesweep::io::ReadOptions options;
  options.inputs.assign(argv + 1, argv + argc);
  const auto dataset = guidesweep::io::open_dataset(options);
  std::cout << dataset.cells.size() << " cells, " << dataset.genes.size() << " genes\n";
}
