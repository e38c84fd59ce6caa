#pragma once

#include <optional>

// What mpirun and srun tell a process through its environment.
namespace guidesweep::cluster {

/// The whole number that an environment variable starts with.
std::optional<int> environment_number(const char* name);

/// Whether a launcher started this process as one of several.
bool launched_with_peers();

/// How many tasks the launcher started, whether or not MPI can join them.
int launched_tasks();

/// Sets Open MPI's parameters. Call it before MPI starts.
void configure_open_mpi();

/// Whether mpirun's default bound the ranks, with no binding or mapping asked for. Nothing if this rank
/// cannot tell.
std::optional<bool> bound_by_default();

/// The CPUs that SLURM granted to each of this node's `ranks`.
std::optional<int> slurm_cpus(int ranks);

/// The bytes that SLURM granted on this node.
std::optional<double> slurm_memory();

}  // namespace guidesweep::cluster
