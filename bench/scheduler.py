"""The scheduler's task rate with many ranks and sleeping tasks, and a projection to 8 nodes of 64 cores.

Needs build/scheduler_bench (cmake -DGUIDESWEEP_BENCH=ON).
"""

from dataclasses import dataclass

from common import PROGRAM, guidesweep, launcher, measure, print_table, scratch

TASKS_PER_UNIT = 24
TARGETS, CORES = 10_000, 8 * 64


@dataclass(frozen=True)
class Trial:
    ranks: int
    threads: int
    units: int
    task_seconds: float


@dataclass(frozen=True)
class Rate:
    tasks_per_second: float
    busy_share: float
    reducer_seconds_per_unit: float


def sweep(trial: Trial) -> Rate:
    with scratch() as folder:
        arguments = [folder, trial.threads, trial.units, TASKS_PER_UNIT, trial.task_seconds]
        output = measure([*launcher(trial.ranks), PROGRAM.with_name("scheduler_bench"), *arguments]).out
    wall, reducer_cpu = map(float, output.split())
    rate = trial.units * TASKS_PER_UNIT / wall
    return Rate(rate, rate * trial.task_seconds / (trial.ranks * trial.threads), reducer_cpu / trial.units)


def core_seconds_per_target(protocol: str, targets: int) -> float:
    """Of a whole run on one thread, in which every target has an effect and so goes through every round."""
    with scratch() as folder:
        screen = folder / "screen.h5ad"
        shape = ["--targets", targets, "--cells", 200, "--controls", 400, "--genes", 10_000]
        guidesweep("simulate", *shape, "--kinds", "strong", "--out", screen)
        options = ["--protocol", protocol, "--calibration-targets", 0, "--threads", 1]
        return guidesweep("screen", screen, *options, "--out", folder / "run").cpu / targets


def main() -> None:
    flat_out, full_size = Trial(8, 1, 100_000, 0), Trial(64, 8, 2_000, 0.05)
    trials = [flat_out, Trial(64, 1, 2_000, 0.005), Trial(64, 1, 16, 0.2), full_size]
    rates = {trial: sweep(trial) for trial in trials}
    print_table(
        ["ranks × threads", "comparisons", "task", "tasks a second", "threads busy", "reducer CPU per comparison"],
        (
            [
                f"{trial.ranks} × {trial.threads}",
                f"{trial.units:,}",
                f"{1000 * trial.task_seconds:g} ms",
                f"{rate.tasks_per_second:,.0f}",
                f"{rate.busy_share:.0%}" if trial.task_seconds else "",
                f"{1e6 * rate.reducer_seconds_per_unit:,.0f} µs",
            ]
            for trial, rate in rates.items()
        ),
    )

    dealing = TARGETS * rates[full_size].reducer_seconds_per_unit
    rows = []
    for protocol, targets in [("calibrated", 20), ("paper", 1)]:
        each = core_seconds_per_target(protocol, targets)
        computing = TARGETS * each / CORES / rates[full_size].busy_share
        rows.append([protocol, f"{each:.3g} s", f"{dealing:.2g} s", f"{max(computing, dealing):.3g} s"])
    print(f"A projection, not a measurement: the sweep of {TARGETS:,} targets on {CORES} cores.\n")
    print_table(["protocol", "CPU per target, measured", "reducer CPU, projected", "sweep, projected"], rows)


if __name__ == "__main__":
    main()
