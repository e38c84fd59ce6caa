#include "guidesweep/sweep/world.hpp"

#include <cmath>
#include <iostream>
#include <limits>
#include <list>
#include <thread>
#include <utility>

#include "guidesweep/base/error.hpp"
#include "guidesweep/sweep/stop.hpp"
#include "guidesweep/sweep/stopwatch.hpp"
#include "sweep/backoff.hpp"
#include "sweep/failure.hpp"
#include "sweep/launcher.hpp"

namespace guidesweep::sweep {
namespace {

constexpr int letter_tag = 1;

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

// MPI_Wait would spin. Returns false if the time ran out.
bool sleep_until_complete(MPI_Request& request, double seconds = std::numeric_limits<double>::infinity()) {
  const Stopwatch waited;
  Backoff backoff(std::chrono::milliseconds(4));
  while (!completed(request, 16)) {
    if (waited.seconds() > seconds) return false;
    std::this_thread::sleep_for(backoff.next());
  }
  return true;
}

struct Transfer {
  MPI_Request request = MPI_REQUEST_NULL;
  World::Letter letter;
};

}  // namespace

struct World::State {
  int rank = 0;
  int size = 1;
  MPI_Comm ranks = MPI_COMM_NULL;
  MPI_Comm failures = MPI_COMM_NULL;  // Apart, since other ranks may be inside a collective on `ranks`.
  std::list<Transfer> outgoing;       // Lists, because MPI holds pointers into their elements.
  std::list<Transfer> incoming;
  std::vector<std::uint64_t> sent;  // Letters, per rank.
  std::uint64_t received = 0;
};

World::World() : state_(std::make_unique<State>()) {
  if (!launched_with_peers()) return;
  shorten_mpi_startup();
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  MPI_Comm_dup(MPI_COMM_WORLD, &state_->ranks);
  MPI_Comm_dup(MPI_COMM_WORLD, &state_->failures);
  MPI_Comm_rank(state_->ranks, &state_->rank);
  MPI_Comm_size(state_->ranks, &state_->size);
  state_->sent.resize(state_->size);
}

World::~World() {
  if (state_->ranks == MPI_COMM_NULL) return;
  MPI_Comm_free(&state_->ranks);
  MPI_Comm_free(&state_->failures);
  MPI_Finalize();
}

int World::rank() const {
  return state_->rank;
}

int World::size() const {
  return state_->size;
}

std::optional<MPI_Comm> World::communicator() const {
  if (size() == 1) return std::nullopt;
  return state_->ranks;
}

void World::barrier() const {
  if (size() == 1) return;
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(state_->ranks, &request);
  sleep_until_complete(request);
}

// Collectives that carry data first sleep in a barrier; once every rank is there, spinning is brief and
// fastest.
Bytes World::broadcast(Bytes bytes) const {
  if (size() == 1) return bytes;
  barrier();
  std::uint64_t length = bytes.size();
  MPI_Bcast(&length, 1, MPI_UINT64_T, 0, state_->ranks);
  bytes.resize(length);
  MPI_Bcast(bytes.data(), mpi_count(length), MPI_BYTE, 0, state_->ranks);
  return bytes;
}

std::vector<Bytes> World::all_gather(const Bytes& bytes) const {
  if (size() == 1) return {bytes};
  barrier();
  const int length = mpi_count(bytes.size());
  std::vector<int> lengths(size());
  MPI_Allgather(&length, 1, MPI_INT, lengths.data(), 1, MPI_INT, state_->ranks);

  std::vector<int> offsets{0};
  for (const int part : lengths) offsets.push_back(mpi_count(std::uint64_t{0} + offsets.back() + part));
  Bytes joined(offsets.back(), '\0');
  if (!joined.empty()) {
    MPI_Allgatherv(bytes.data(), length, MPI_BYTE, joined.data(), lengths.data(), offsets.data(), MPI_BYTE,
                   state_->ranks);
  }
  std::vector<Bytes> parts(size());
  for (int from = 0; from < size(); ++from) parts[from] = joined.substr(offsets[from], lengths[from]);
  return parts;
}

void World::together(const std::function<void()>& work) const {
  Bytes failure;
  try {
    work();
  } catch (const std::exception&) {
    failure = pack_current_exception();
  }
  for (const Bytes& reported : all_gather(failure)) {
    if (!reported.empty()) throw_packed(reported);
  }
}

Bytes World::on_reducer(const std::function<Bytes()>& work) const {
  Bytes result;
  together([&] {
    if (is_reducer()) result = work();
  });
  return broadcast(std::move(result));
}

void World::send(int to, Bytes bytes) const {
  const int length = mpi_count(bytes.size());
  ++state_->sent[to];
  Transfer& transfer = state_->outgoing.emplace_back();
  transfer.letter.bytes = std::move(bytes);
  MPI_Isend(transfer.letter.bytes.data(), length, MPI_BYTE, to, letter_tag, state_->ranks, &transfer.request);
}

std::optional<World::Letter> World::receive() const {
  if (size() == 1) return std::nullopt;
  state_->outgoing.remove_if([](Transfer& transfer) { return completed(transfer.request, 1); });

  // A probe that finds nothing also polls the network, so only a second one is conclusive.
  for (int misses = 0; misses < 2;) {
    int found = 0;
    int length = 0;
    MPI_Message message = MPI_MESSAGE_NULL;
    MPI_Status status;
    MPI_Improbe(MPI_ANY_SOURCE, letter_tag, state_->ranks, &found, &message, &status);
    if (found == 0) {
      ++misses;
      continue;
    }
    MPI_Get_count(&status, MPI_BYTE, &length);
    Transfer& transfer = state_->incoming.emplace_back();
    transfer.letter = {status.MPI_SOURCE, Bytes(length, '\0')};
    MPI_Imrecv(transfer.letter.bytes.data(), length, MPI_BYTE, &message, &transfer.request);
  }

  std::vector<int> unfinished_senders;
  for (auto transfer = state_->incoming.begin(); transfer != state_->incoming.end(); ++transfer) {
    const int from = transfer->letter.from;
    if (std::ranges::count(unfinished_senders, from) == 0 && completed(transfer->request, 4)) {
      Letter letter = std::move(transfer->letter);
      state_->incoming.erase(transfer);
      ++state_->received;
      return letter;
    }
    unfinished_senders.push_back(from);
  }
  return std::nullopt;
}

bool World::in_transit() const {
  return !state_->outgoing.empty() || !state_->incoming.empty();
}

void World::discard_letters() const {
  if (size() == 1) return;
  barrier();
  std::uint64_t expected = 0;
  MPI_Reduce_scatter_block(state_->sent.data(), &expected, 1, MPI_UINT64_T, MPI_SUM, state_->ranks);
  Backoff backoff(std::chrono::milliseconds(1));
  while (state_->received < expected || in_transit()) {
    if (!receive()) std::this_thread::sleep_for(backoff.next());
  }
}

void World::report_failure(std::string_view message, int status) const {
  // Unlike fmt::print, a stream does not throw if the log is on the disk that filled.
  const auto print = [&] { std::cerr << fmt::format("{}\n", message); };
  if (size() == 1) return print();

  // Higher ranks wait longer, so that one message appears when several ranks, but not all, have failed.
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Ibarrier(state_->failures, &request);
  const bool all_failed = sleep_until_complete(request, 2 + std::log2(rank() + 1));
  if (is_reducer() || !all_failed) print();
  if (!all_failed) MPI_Abort(state_->failures, status);

  // The launcher kills every rank as soon as one exits, which must not cut the message off.
  MPI_Barrier(state_->failures);
}

}  // namespace guidesweep::sweep
