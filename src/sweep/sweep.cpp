#include "guidesweep/sweep/sweep.hpp"

#include <cereal/types/variant.hpp>

#include "guidesweep/base/serialise.hpp"
#include "guidesweep/sweep/stop.hpp"
#include "sweep/backoff.hpp"
#include "sweep/dealer.hpp"
#include "sweep/failure.hpp"
#include "sweep/journal.hpp"
#include "sweep/lanes.hpp"
#include "sweep/workload.hpp"

namespace guidesweep::sweep {
namespace {

// Polling takes time from the lanes, so a rank whose lanes all have work polls rarely.
constexpr std::chrono::milliseconds longest_pause{4};
constexpr double chore_seconds = 0.1;

// On a slow file system checkpoints become rarer, rather than take more than this share of the time.
constexpr double checkpoint_share = 0.02;

/// One rank's main thread during a sweep: it carries messages and writes the journal while the crew computes.
class Coordinator {
 public:
  Coordinator(const World& world, const Study& study, const SweepOptions& options, Journal& journal,
              const std::vector<int>& lanes)
      : world_(world),
        options_(options),
        journal_(journal),
        checkpoint_seconds_(options.checkpoint_seconds),
        workload_(study, options.resources.memory / 3),
        crew_(workload_, options.resources.threads, lanes[world.rank()]) {
    if (world.is_reducer()) dealer_.emplace(study, journal.finished(), lanes);
  }

  void run() {
    guarded([&] { do_chores(); });
    Backoff backoff(longest_pause);
    while (!ended_) {
      bool active = false;
      guarded([&] { active = exchange(); });
      guarded([&] { watch(); });
      if (active || ended_) {
        backoff.reset();
        continue;
      }
      const bool expecting = world_.size() > 1 && (world_.in_transit() || crew_.has_idle_lane());
      if (crew_.wait_for_news(expecting ? backoff.next() : longest_pause)) backoff.reset();
    }

    // Saving comes before waiting for the running steps too, since a kill may follow a stop request closely.
    crew_.halt();
    guarded([&] { save(0); });
    crew_.wait_until_idle();
    guarded([&] { save(0); });
    guarded([&] { do_chores(); });
    world_.discard_letters();
    world_.together([&] {
      if (!failure_.empty()) throw_packed(failure_);
    });
  }

 private:
  // After an error this rank does no more work, but goes on listening until the dealer ends the sweep.
  void guarded(const std::function<void()>& action) {
    try {
      action();
    } catch (const std::exception&) {
      if (!failure_.empty()) return;
      failure_ = pack_current_exception();
      crew_.halt();
      send(message::dealer_rank, message::Halt{});
    }
  }

  // Returns whether a message came.
  bool exchange() {
    auto letter = world_.receive();
    const bool arrived = letter.has_value();
    if (letter) deliver(letter->from, from_bytes<message::Any>(std::move(letter->bytes)));
    pass_on_output();
    if (dealer_) {
      for (auto& [to, message] : dealer_->take_outbox()) send(to, std::move(message));
    }
    if (own_letters_.empty()) return arrived;
    while (!own_letters_.empty()) {
      message::Any message = std::move(own_letters_.front());
      own_letters_.pop_front();
      deliver(world_.rank(), std::move(message));
    }
    return true;
  }

  void send(int to, message::Any message) {
    if (to == world_.rank()) return own_letters_.push_back(std::move(message));
    world_.send(to, to_bytes(message));
  }

  void deliver(int from, message::Any any) {
    std::visit([&](auto& message) { handle(from, std::move(message)); }, any);
  }

  void handle(int /*from*/, message::End /*end*/) { ended_ = true; }

  void handle(int /*from*/, message::Deal deal) {
    std::optional<UnitState> state;
    if (auto saved = journal_.checkpoint(deal.unit)) state = from_bytes<UnitState>(std::move(*saved));
    crew_.update([&] { workload_.own(deal.unit, std::move(state)); });
  }

  void handle(int from, auto message) {
    if constexpr (requires { dealer_->handle(from, message); }) {
      dealer_->handle(from, message);
    } else {
      crew_.update([&] { workload_.handle(from, std::move(message)); });
    }
  }

  void pass_on_output() {
    Workload::Output output;
    crew_.update([&] { output = workload_.take_output(); });
    for (auto& [to, message] : output.messages) send(to, std::move(message));
    for (const auto& [unit, result] : output.results) {
      journal_.append(unit, result);
      send(message::dealer_rank, message::Finished{unit});
    }
  }

  void save(double older_than) {
    pass_on_output();
    std::vector<std::pair<std::size_t, UnitState>> checkpoints;
    crew_.update([&] { checkpoints = workload_.take_checkpoints(older_than); });
    if (checkpoints.empty()) return;

    const Stopwatch writing;
    for (const auto& [unit, state] : checkpoints) {
      journal_.save_checkpoint(unit, to_bytes(state));
      send(message::dealer_rank, message::Advanced{unit, state.tasks_finished});
    }
    checkpoint_seconds_ = std::max(options_.checkpoint_seconds, writing.seconds() / checkpoint_share);
  }

  void watch() {
    if (!failure_.empty()) return;
    if (const Bytes failure = crew_.failure(); !failure.empty()) throw_packed(failure);
    throw_if_stop_requested();
    if (since_chores_.seconds() > chore_seconds) do_chores();
  }

  void do_chores() {
    since_chores_.restart();
    save(checkpoint_seconds_);
    if (dealer_) options_.report(dealer_->progress());
  }

  const World& world_;
  const SweepOptions& options_;
  Journal& journal_;
  double checkpoint_seconds_;
  std::optional<Dealer> dealer_;
  Workload workload_;
  Crew crew_;  // After the workload, so that its lanes stop first.
  std::deque<message::Any> own_letters_;
  Stopwatch since_chores_;
  bool ended_ = false;
  Bytes failure_;
};

}  // namespace

std::unique_ptr<UnitResults> run_sweep(const World& world, const Study& study, const SweepOptions& options) {
  auto journal = std::make_unique<Journal>(world, options.journal, study.units());
  std::vector<int> lanes;
  for (Bytes& part : world.all_gather(to_bytes(choose_lanes(study, options.resources, world.size())))) {
    lanes.push_back(from_bytes<int>(std::move(part)));
  }
  Coordinator(world, study, options, *journal, lanes).run();
  journal->close();
  return journal;
}

}  // namespace guidesweep::sweep
