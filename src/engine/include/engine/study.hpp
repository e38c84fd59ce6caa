#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "guidesweep/base/bytes.hpp"

// The contract between the engine and a study. A study is a list of independent units (comparisons, say).
// A unit is a chain of waves, a wave is a set of independent tasks (fits), and a task is a chain of steps
// (of a search). Every function is pure, so the engine may run any of them on any rank, or again after a
// kill.
namespace guidesweep::engine {

struct Wave {
  Bytes state;              ///< What the tasks need; the unit's result if there are no tasks.
  std::uint32_t tasks = 0;  ///< Zero: the unit is finished.
};

struct Step {
  Bytes output;  ///< The task's result if finished, else what its next step needs.
  bool finished = true;
};

/// One unit with its data loaded on this rank.
class Unit {
 public:
  virtual ~Unit() = default;

  virtual Wave start() const = 0;

  /// `carried` is empty on a task's first step. Called concurrently for different tasks.
  virtual Step run(const Bytes& state, std::uint32_t task, const Bytes& carried) const = 0;

  /// `outputs` are in task order, whatever order they arrived in.
  virtual Wave reduce(const Bytes& state, std::span<const Bytes> outputs) const = 0;
};

/// What the engine may know about a unit before loading it.
struct UnitPlan {
  double seconds = 1;                  ///< Expected time on one core; weighs progress and dealing.
  std::uint64_t tasks = 1;             ///< Expected over all waves.
  std::uint64_t memory = 0;            ///< Bytes held while the unit is loaded.
  std::uint64_t task_memory = 0;       ///< Bytes that one running task keeps hot; large tasks share threads.
  std::uint64_t task_cold_memory = 0;  ///< Further bytes that it holds.
  double undivided_seconds = 0;        ///< Of `seconds`, those in which only threads can share the work.
};

class Study {
 public:
  virtual ~Study() = default;

  virtual std::size_t units() const = 0;
  virtual UnitPlan plan(std::size_t unit) const = 0;

  /// May be called concurrently for different units.
  virtual std::unique_ptr<Unit> load(std::size_t unit) const = 0;
};

/// Some bytes of a unit's result, and their hash_bytes().
struct Slice {
  std::uint64_t offset = 0, size = 0, checksum = 0;

  void serialize(auto& archive) { archive(offset, size, checksum); }
};

/// The results of finished units, readable on every rank.
class UnitResults {
 public:
  virtual ~UnitResults() = default;
  virtual Bytes read(std::size_t unit) const = 0;

  /// Costs only the slice, however large the result.
  virtual Bytes read(std::size_t unit, const Slice& slice) const = 0;
};

}  // namespace guidesweep::engine
