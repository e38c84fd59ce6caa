#pragma once

#include <optional>

// What mpirun and srun tell a process through its environment.
namespace guidesweep::sweep {

/// The whole number that an environment variable starts with.
std::optional<int> environment_number(const char* name);

/// Whether a launcher started this process as one of several.
bool launched_with_peers();

/// Spares Open MPI its search for network hardware when all ranks share a node. The user's settings win.
void shorten_mpi_startup();

}  // namespace guidesweep::sweep
