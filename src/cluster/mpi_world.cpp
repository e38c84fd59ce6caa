#include "cluster/mpi_world.hpp"

#include <mpi.h>

#include <iostream>
#include <list>
#include <thread>
#include <utility>

#include "engine/timing.hpp"
#include "guidesweep/base/error.hpp"
#include "guidesweep/base/version.hpp"
#include "hdf5/handle.hpp"
#include "launcher.hpp"
#include "watchdog.hpp"

namespace guidesweep::cluster {
namespace {

constexpr int message_tag = 1;

// MPI counts in int.
int mpi_count(std::uint64_t bytes) {
  if (std::in_range<int>(bytes)) return static_cast<int>(bytes);
  throw std::length_error("a message between ranks exceeds 2 GiB");
}

// Each test moves a transfer on by only a fragment or so.
bool completed(MPI_Request& request, int tests) {
  int done = 0;
  while (done == 0 && tests-- > 0) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
  return done != 0;
}

// MPI_Wait would spin.
void sleep_until_complete(MPI_Request& request) {
  engine::Backoff backoff(std::chrono::milliseconds(4));
  while (!completed(request, 16)) std::this_thread::sleep_for(backoff.next());
}

struct Transfer {
  MPI_Request request = MPI_REQUEST_NULL;
  engine::World::Message message;
};

class MpiWorld final : public engine::World {
 public:
  MpiWorld() : World(stop_requested) {
    configure_open_mpi();
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_dup(MPI_COMM_WORLD, &ranks_);
    MPI_Comm_dup(MPI_COMM_WORLD, &heartbeats_);
    MPI_Comm_rank(ranks_, &rank_);
    MPI_Comm_size(ranks_, &size_);
    sent_.resize(size_);
    require_one_version();
    if (provided == MPI_THREAD_MULTIPLE) watchdog_.emplace(heartbeats_, gather(name()));
  }

  // The launcher kills every rank as soon as one exits with an error, which must not cut its message off.
  ~MpiWorld() override {
    wait_for_all();
    watchdog_.reset();
    MPI_Comm_free(&ranks_);
    MPI_Comm_free(&heartbeats_);
    MPI_Finalize();
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }

  void share_file_access(std::int64_t list) const override {
    hdf5::check(H5Pset_fapl_mpio(list, ranks_, MPI_INFO_NULL), "use MPI-IO");
  }

  // Collectives that carry data first sleep in a barrier; once every rank is there, spinning is brief and
  // fastest.
  Bytes broadcast(Bytes bytes) const override {
    barrier();
    return spread(std::move(bytes), 0);
  }

  std::vector<Bytes> all_gather(const Bytes& bytes) const override {
    barrier();
    return gather(bytes);
  }

  void send(int to, Bytes&& bytes) const override {
    const int length = mpi_count(bytes.size());
    ++sent_[to];
    Transfer& transfer = outgoing_.emplace_back();
    transfer.message.bytes = std::move(bytes);
    MPI_Isend(transfer.message.bytes.data(), length, MPI_BYTE, to, message_tag, ranks_, &transfer.request);
  }

  std::optional<Message> receive() const override {
    outgoing_.remove_if([](Transfer& transfer) { return completed(transfer.request, 1); });

    // A probe that finds nothing also polls the network, so only a second one is conclusive.
    for (int misses = 0; misses < 2;) {
      int found = 0;
      int length = 0;
      MPI_Message probed = MPI_MESSAGE_NULL;
      MPI_Status status;
      MPI_Improbe(MPI_ANY_SOURCE, message_tag, ranks_, &found, &probed, &status);
      if (found == 0) {
        ++misses;
        continue;
      }
      MPI_Get_count(&status, MPI_BYTE, &length);
      Transfer& transfer = incoming_.emplace_back();
      transfer.message = {status.MPI_SOURCE, Bytes(length, '\0')};
      MPI_Imrecv(transfer.message.bytes.data(), length, MPI_BYTE, &probed, &transfer.request);
    }

    std::vector<int> unfinished_senders;
    for (auto transfer = incoming_.begin(); transfer != incoming_.end(); ++transfer) {
      const int from = transfer->message.from;
      if (std::ranges::count(unfinished_senders, from) == 0 && completed(transfer->request, 4)) {
        Message message = std::move(transfer->message);
        incoming_.erase(transfer);
        ++received_;
        return message;
      }
      unfinished_senders.push_back(from);
    }
    return std::nullopt;
  }

  bool in_transit() const override { return !outgoing_.empty() || !incoming_.empty(); }

  void discard_messages() const override {
    barrier();
    std::uint64_t expected = 0;
    MPI_Reduce_scatter_block(sent_.data(), &expected, 1, MPI_UINT64_T, MPI_SUM, ranks_);
    engine::Backoff backoff(std::chrono::milliseconds(1));
    while (received_ < expected || in_transit()) {
      if (!receive()) std::this_thread::sleep_for(backoff.next());
    }
  }

 private:
  std::string name() const { return fmt::format("rank {} on {}", rank_, host_name()); }

  void wait_for_all() const {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(ranks_, &request);
    sleep_until_complete(request);
  }

  Bytes first_failure(Bytes failure) const override {
    int first = failure.empty() ? size_ : rank_;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, ranks_, &request);
    sleep_until_complete(request);
    return first == size_ ? Bytes() : spread(fmt::format("{} ({})", failure, name()), first);
  }

  Bytes spread(Bytes bytes, int from) const {
    std::uint64_t length = bytes.size();
    MPI_Bcast(&length, 1, MPI_UINT64_T, from, ranks_);
    bytes.resize(length);
    MPI_Bcast(bytes.data(), mpi_count(length), MPI_BYTE, from, ranks_);
    return bytes;
  }

  std::vector<Bytes> gather(const Bytes& bytes) const {
    const int length = mpi_count(bytes.size());
    std::vector<int> lengths(size_);
    MPI_Allgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, ranks_);

    std::vector<int> offsets{0};
    for (const int part : lengths) offsets.push_back(mpi_count(std::uint64_t{0} + offsets.back() + part));
    Bytes joined(offsets.back(), '\0');
    if (!joined.empty()) {
      MPI_Allgatherv(bytes.data(), length, MPI_BYTE, joined.data(), lengths.data(), offsets.data(), MPI_BYTE,
                     ranks_);
    }
    std::vector<Bytes> parts(size_);
    for (int from = 0; from < size_; ++from) parts[from] = joined.substr(offsets[from], lengths[from]);
    return parts;
  }

  // Up to here every release makes the same MPI calls, and must go on doing so. 0.1.0 sends nothing.
  void require_one_version() const {
    wait_for_all();
    const std::vector<Bytes> versions = gather(Bytes(version()));
    const auto other = std::ranges::find_if(versions, [](const Bytes& text) { return text != version(); });
    if (other == versions.end()) return;
    std::cerr << fmt::format(
        "guidesweep: {} runs version {}, but rank {} runs {}. Give every node the same program.\n", name(),
        version(), other - versions.begin(), other->empty() ? "0.1.0" : *other);
    MPI_Abort(ranks_, 2);
  }

  int rank_ = 0;
  int size_ = 1;
  MPI_Comm ranks_ = MPI_COMM_NULL;
  MPI_Comm heartbeats_ = MPI_COMM_NULL;
  std::optional<Watchdog> watchdog_;
  mutable std::list<Transfer> outgoing_;  // Lists, because MPI holds pointers into their elements.
  mutable std::list<Transfer> incoming_;
  mutable std::vector<std::uint64_t> sent_;  // Messages, per rank.
  mutable std::uint64_t received_ = 0;
};

}  // namespace

std::unique_ptr<engine::World> join_ranks() {
  if (launched_with_peers()) return std::make_unique<MpiWorld>();
  return std::make_unique<engine::World>(stop_requested);
}

void require_all_joined(const engine::World& world) {
  if (world.size() >= launched_tasks()) return;
  throw InputError(
      "{} tasks were started, but MPI has not joined them, so they would be separate runs. Give srun "
      "--mpi=pmix "
      "(srun --mpi=list shows the choices), or use mpirun. If separate runs are meant, unset "
      "SLURM_STEP_NUM_TASKS.",
      launched_tasks());
}

}  // namespace guidesweep::cluster
