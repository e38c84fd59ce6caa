#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cluster/mpi_world.hpp"

// What Linux says about this machine and this process's limits.
namespace guidesweep::cluster {

using CpuList = std::vector<int>;

/// The CPUs that a process may run on, in order; 0 is this thread. Empty if it cannot be asked.
CpuList allowed_cpus(int process = 0);

/// Binds this thread, and the threads that it starts later, as far as its cpuset allows.
void bind_to(const CpuList& cpus);

/// The nearest ancestor that is mpirun or its daemon.
std::optional<int> mpirun_process();

struct CgroupLimits {
  std::optional<double> cpus;
  std::optional<double> memory;
};

/// The tightest limits of this process's control groups (version 1 or 2) and their ancestors.
CgroupLimits cgroup_limits(const std::filesystem::path& root = "/");

struct ProcessMemory {
  double in_use = 0;  ///< Bytes, without what the allocator merely keeps.
  double peak = 0;
};

ProcessMemory own_memory();

struct Cache {
  std::uint64_t bytes = 0;
  int sharers = 1;
};

Cache last_level_cache(int cpu);

}  // namespace guidesweep::cluster
