#include "launcher.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <fstream>
#include <string_view>

#include "node.hpp"

namespace guidesweep::cluster {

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

bool is_later_rank() {
  return launched_with_peers() && (environment_number("PMIX_RANK") > 0 || environment_number("PMI_RANK") > 0);
}

int launched_tasks() {
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    if (const auto size = environment_number(name)) return *size;
  }
  return 1;
}

void configure_open_mpi() {
  // This kind of shared file pointer is a semaphore, which a kill leaves in the way of other users' runs.
  setenv("OMPI_MCA_sharedfp", "^sm", 1);

  // Ranks that share a node are spared the search for network hardware, unless the user says otherwise.
  const auto size = environment_number("OMPI_COMM_WORLD_SIZE");
  const bool one_node = size ? size == environment_number("OMPI_COMM_WORLD_LOCAL_SIZE")
                             : environment_number("SLURM_STEP_NUM_NODES") == 1;
  if (!one_node || std::getenv("OMPI_MCA_mtl") != nullptr) return;
  setenv("OMPI_MCA_pml", "ob1", 0);
  setenv("OMPI_MCA_btl", "self,vader", 0);
}

std::optional<bool> bound_by_default() {
  const auto is_set = [](const char* name) { return std::getenv(name) != nullptr; };
  constexpr std::array variables{"OMPI_MCA_hwloc_base_binding_policy",
                                 "OMPI_MCA_rmaps_base_mapping_policy",
                                 "OMPI_MCA_hwloc_base_cpu_set",
                                 "OMPI_MCA_hwloc_base_cpu_list",
                                 "OMPI_MCA_orte_rankfile",
                                 "OMPI_MCA_rmaps_base_cpus_per_rank",
                                 "PRTE_MCA_hwloc_default_binding_policy",
                                 "PRTE_MCA_hwloc_default_cpu_list",
                                 "PRTE_MCA_rmaps_default_mapping_policy"};
  const auto mpirun = mpirun_process();
  if (!mpirun) return std::nullopt;
  if (std::ranges::any_of(variables, is_set)) return false;
  if (!is_set("PRTE_LAUNCHED")) return true;

  // Open MPI 5 exports no such option, so only the ranks on mpirun's own node can see one.
  constexpr std::array options{"-bind-to",    "-map-by",        "-bindto",       "-mapby",
                               "-rankfile",   "-cpu-set",       "-cpu-list",     "-cpus-per-",
                               "-npersocket", "binding_policy", "mapping_policy"};
  std::ifstream words(fmt::format("/proc/{}/cmdline", *mpirun));
  for (std::string word; std::getline(words, word, '\0');) {
    if (word.ends_with("prted")) return std::nullopt;
    const auto is_in_word = [&](const char* option) { return word.find(option) != std::string::npos; };
    if (std::ranges::any_of(options, is_in_word)) return false;
  }
  return true;
}

std::optional<int> slurm_cpus(int ranks) {
  const auto per_task = environment_number("SLURM_CPUS_PER_TASK");
  const bool started_by_srun =
      environment_number("SLURM_STEP_NUM_TASKS") && !environment_number("OMPI_COMM_WORLD_SIZE");
  if (per_task && started_by_srun) return per_task;
  if (const auto on_node = environment_number("SLURM_CPUS_ON_NODE")) return *on_node / ranks;
  return per_task;
}

std::optional<double> slurm_memory() {
  constexpr double mebibyte = 1U << 20U;
  const double per_node = environment_number("SLURM_MEM_PER_NODE").value_or(0);
  const double per_cpu = environment_number("SLURM_MEM_PER_CPU").value_or(0);
  const double granted =
      per_node > 0 ? per_node : per_cpu * environment_number("SLURM_CPUS_ON_NODE").value_or(0);
  return granted > 0 ? std::optional(granted * mebibyte) : std::nullopt;
}

}  // namespace guidesweep::cluster
