#include "sweep/launcher.hpp"

#include <charconv>
#include <cstdlib>
#include <string_view>

namespace guidesweep::sweep {

std::optional<int> environment_number(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr) return std::nullopt;
  const std::string_view text = value;
  int number = 0;
  if (std::from_chars(text.begin(), text.end(), number).ec != std::errc{}) return std::nullopt;
  return number;
}

bool launched_with_peers() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE"}) {
    if (const auto size = environment_number(name)) return *size > 1;
  }
  return environment_number("PMIX_RANK") && environment_number("SLURM_STEP_NUM_TASKS") != 1;
}

void shorten_mpi_startup() {
  const auto size = environment_number("OMPI_COMM_WORLD_SIZE");
  const bool one_node = size ? size == environment_number("OMPI_COMM_WORLD_LOCAL_SIZE")
                             : environment_number("SLURM_STEP_NUM_NODES") == 1;
  if (!one_node || std::getenv("OMPI_MCA_mtl") != nullptr) return;
  setenv("OMPI_MCA_pml", "ob1", 0);
  setenv("OMPI_MCA_btl", "self,vader", 0);
}

}  // namespace guidesweep::sweep
