#include "cluster/mpi_world.hpp"

#include <fmt/core.h>
#include <malloc.h>
#include <oneapi/tbb/global_control.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <mutex>
#include <set>
#include <shared_mutex>

#include "base/serialise.hpp"
#include "launcher.hpp"
#include "node.hpp"

namespace guidesweep::cluster {
namespace {

// The CPUs of every rank on this node.
std::vector<CpuList> neighbours_cpus(const engine::World& world, const std::vector<Bytes>& hosts) {
  std::vector<Bytes> masks = world.all_gather(to_bytes(allowed_cpus()));
  std::vector<CpuList> neighbours;
  for (int rank = 0; rank < world.size(); ++rank) {
    if (hosts[rank] == hosts[world.rank()]) neighbours.push_back(from_bytes<CpuList>(std::move(masks[rank])));
  }
  return neighbours;
}

// A CPU counts as a fraction when several ranks may run on it.
int share_of_cpus(const CpuList& own, const std::vector<CpuList>& neighbours) {
  double share = 0;
  for (const int cpu : own) {
    const auto uses_it = [&](const CpuList& cpus) { return std::ranges::binary_search(cpus, cpu); };
    share += 1.0 / std::ranges::count_if(neighbours, uses_it);
  }
  return static_cast<int>(share + 1e-6);
}

// With one or two ranks, mpirun binds each to a single core however large the node is.
void undo_default_binding(const engine::World& world, int ranks_on_node, int threads) {
  const std::vector<Bytes> answers = world.all_gather(to_bytes(bound_by_default()));
  const auto any_says = [&](bool answer) {
    return std::ranges::count(answers, to_bytes(std::optional(answer))) > 0;
  };
  const auto mpirun = any_says(true) && !any_says(false) ? mpirun_process() : std::nullopt;
  if (!mpirun) return;
  const CpuList offered = allowed_cpus(*mpirun);
  const auto wanted = std::max<std::ptrdiff_t>(threads, std::ssize(offered) / ranks_on_node);
  if (!offered.empty() && std::ssize(allowed_cpus()) < wanted) bind_to(offered);
}

// TBB starts its threads late and from each other, where a failure cannot be caught. So try as many now.
void rehearse_threads(int count) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes,
                            tbb::global_control::active_value(tbb::global_control::thread_stack_size));
  std::shared_mutex gate;
  const auto wait = [](void* closed) -> void* {
    const std::shared_lock passing(*static_cast<std::shared_mutex*>(closed));
    return nullptr;
  };
  std::vector<pthread_t> started(count);
  int running = 0, error = 0;
  {
    const std::scoped_lock closed(gate);
    while (running < count && (error = pthread_create(&started[running], &attributes, wait, &gate)) == 0)
      ++running;
  }
  for (int thread = 0; thread < running; ++thread) pthread_join(started[thread], nullptr);
  pthread_attr_destroy(&attributes);
  if (error == 0) return;
  throw std::runtime_error(
      fmt::format("only {} of {} threads could start: {}. Give fewer --threads, or raise ulimit -u or -v.",
                  running, count, std::strerror(error)));
}

}  // namespace

engine::Resources claim_resources(const engine::World& world, int threads) {
  const std::vector<Bytes> hosts = world.all_gather(host_name());
  const int ranks_on_node = static_cast<int>(std::ranges::count(hosts, hosts[world.rank()]));
  undo_default_binding(world, ranks_on_node, threads);

  const CpuList cpus = allowed_cpus();
  const CgroupLimits cgroup = cgroup_limits();
  engine::Resources resources;
  resources.nodes = static_cast<int>(std::set(hosts.begin(), hosts.end()).size());
  resources.threads = share_of_cpus(cpus, neighbours_cpus(world, hosts));
  resources.threads_source = "the CPUs available";
  const auto limit_threads = [&](int limit, const char* source) {
    if (limit > resources.threads) return;
    resources.threads = limit;
    resources.threads_source = source;
  };
  if (cgroup.cpus)
    limit_threads(static_cast<int>(std::lround(*cgroup.cpus)) / ranks_on_node, "the CPU quota");
  if (const auto granted = slurm_cpus(ranks_on_node)) limit_threads(*granted, "SLURM");
  resources.threads = threads > 0 ? threads : std::max(resources.threads, 1);
  if (threads > 0) resources.threads_source = "--threads";
  rehearse_threads(resources.threads);
  // glibc would let every thread keep the large blocks that it frees, which can more than double a rank's
  // memory.
  if (resources.threads > 2) {
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 8 << 20);
  }

  const double installed = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  const double memory =
      std::min({installed, cgroup.memory.value_or(installed), slurm_memory().value_or(installed)});
  resources.memory = static_cast<std::uint64_t>(memory / ranks_on_node);

  const Cache cache = last_level_cache(cpus.empty() ? 0 : cpus.front());
  resources.cache = cache.bytes;
  resources.cache_sharers = cache.sharers;
  return resources;
}

bool writes_to_terminal() {
  const auto mpirun = environment_number("OMPI_COMM_WORLD_SIZE") ? mpirun_process() : std::nullopt;
  if (!mpirun) return isatty(STDERR_FILENO) != 0;
  std::error_code ignored;
  const auto device = std::filesystem::read_symlink(fmt::format("/proc/{}/fd/2", *mpirun), ignored).string();
  return device.starts_with("/dev/pts/") || device.starts_with("/dev/tty");
}

}  // namespace guidesweep::cluster
