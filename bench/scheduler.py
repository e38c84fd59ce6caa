"""The scheduler's task rate with many ranks and sleeping tasks.

Needs build/scheduler_bench (cmake -DGUIDESWEEP_BENCH=ON).
"""

from dataclasses import dataclass

from common import PROGRAM, launcher, measure, print_table, scratch

TASKS_PER_UNIT = 24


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


def main() -> None:
    trials = [Trial(8, 1, 100_000, 0), Trial(64, 1, 2_000, 0.005), Trial(64, 1, 16, 0.2), Trial(64, 8, 2_000, 0.05)]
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


if __name__ == "__main__":
    main()
