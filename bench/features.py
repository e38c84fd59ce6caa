"""Each feature through the command line, on awkward sizes: 1 thread, 2 threads and 2 ranks."""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from common import PROGRAM, guidesweep, launcher, measure, print_table, scratch, shared_file, stage_seconds

STOPPED = 75

SCREENS = {
    "700 × 30 × 72": "--targets 700 --cells 30 --controls 600 --genes 72 --depth 900",
    "1 × 5,000 × 20,000": "--targets 1 --kinds weak --cells 5000 --controls 1000 --genes 20000",
    "11 × 203 × 4,001": "--targets 11 --cells 203 --controls 611 --genes 4001",
    "3 × 101 × 72": "--targets 3 --cells 101 --controls 151 --genes 72 --depth 900",
    "1 × 101 × 1,003": "--targets 1 --kinds strong --cells 101 --controls 151 --genes 1003",
}
MANY, DEEP, MEDIUM, PANEL, SINGLE = SCREENS


@dataclass(frozen=True)
class Machine:
    threads: int = 1
    ranks: int = 1


MACHINES = (Machine(), Machine(threads=2), Machine(ranks=2))


@cache
def simulated(screen: str, folder: Path) -> Path:
    path = folder / f"{list(SCREENS).index(screen)}.h5ad"
    guidesweep("simulate", *SCREENS[screen].split(), "--seed", 31, "--out", path)
    return path


def run(arguments: list[object], out: Path, machine: Machine) -> tuple[float, str]:
    """The seconds of a fresh run, and its messages."""
    extra = ["--out", out, "--overwrite", "--threads", machine.threads]
    done = guidesweep(*arguments, *extra, ranks=machine.ranks)
    return done.wall, done.err


def phase_seconds(messages: str, *phases: str) -> float:
    return sum(stage_seconds(messages)[phase] for phase in phases)


def stopped_and_resumed(screen: Path, out: Path, machine: Machine, after: float) -> float:
    """The seconds of both halves together."""
    command = [*launcher(machine.ranks), PROGRAM, "screen", screen, "--out", out, "--threads", machine.threads]
    stopper = ["timeout", "--foreground", "--preserve-status", "--signal=USR1", after]
    first = measure([*stopper, *command, "--overwrite"], status=STOPPED)
    return first.wall + measure(command).wall


def row(feature: str, screen: str, seconds: list[float]) -> list[str]:
    one, threads, ranks = seconds
    return [feature, screen, f"{one:.2f} s", f"{one / threads:.2f}×", f"{one / ranks:.2f}×"]


def timed(feature: str, screen: str, folder: Path, command: str) -> list[str]:
    name, *options = command.split()
    arguments: list[object] = [name, simulated(screen, folder), *options]
    return row(feature, screen, [run(arguments, folder / "run", machine)[0] for machine in MACHINES])


def default_protocol(folder: Path) -> Iterator[list[str]]:
    yield timed("default protocol", MANY, folder, "screen")
    yield timed("default protocol", MEDIUM, folder, "screen")
    arguments: list[object] = ["screen", simulated(DEEP, folder), "--genes", "all"]
    runs = [run(arguments, folder / "run", machine) for machine in MACHINES]
    yield row("default protocol, all genes", DEEP, [seconds for seconds, _ in runs])
    yield row("its staging", DEEP, [phase_seconds(messages, "staging") for _, messages in runs])
    yield timed("one fixed η", MEDIUM, folder, "screen --eta 50")
    yield timed("sweep of 2 widths × 2 projections", MEDIUM, folder, "screen --sweep hidden=4,9 projection=l11,l21")
    radii = ",".join(map(str, range(10, 310)))
    runs = [run(["screen", simulated(PANEL, folder), "--sweep", f"eta={radii}"], folder / "run", m) for m in MACHINES]
    yield row("sweep of 300 radii", PANEL, [seconds for seconds, _ in runs])
    yield row("its publishing", PANEL, [phase_seconds(messages, "publishing") for _, messages in runs])
    yield timed("`--cycle remove`", MEDIUM, folder, "screen --cycle remove")


def projections(folder: Path) -> Iterator[list[str]]:
    for projection in ("l1inf", "l21", "l1", "none"):
        yield timed(f"projection {projection}", MEDIUM, folder, f"screen --projection {projection}")


def published_protocol(folder: Path) -> Iterator[list[str]]:
    paper = "screen --protocol paper"
    yield timed("published protocol", PANEL, folder, paper)
    yield timed("published protocol", SINGLE, folder, paper)
    for batch in (7, 13):
        options = f"--hidden 50 --first-batch-size {batch} --second-batch-size {batch}"
        yield timed(f"the same, 50 units, batch {batch}", SINGLE, folder, f"{paper} {options}")


def cycle_models(folder: Path) -> Iterator[list[str]]:
    for model in ("gplvm", "cyclum", "residual"):
        yield timed(f"cycle, {model}", SINGLE, folder, f"cycle --model {model}")


def around_the_fits(folder: Path) -> Iterator[list[str]]:
    screen, out = simulated(MANY, folder), folder / "run"
    runs = [run(["screen", screen], out, machine) for machine in MACHINES]
    yield row("publishing", MANY, [phase_seconds(messages, "publishing") for _, messages in runs])
    yield ["`report`", MANY, f"{guidesweep('report', out).wall:.2f} s", "", ""]
    totals = [
        stopped_and_resumed(screen, out, machine, 0.6 * whole)
        for machine, (whole, _) in zip(MACHINES, runs, strict=True)
    ]
    yield row("default protocol, stopped and resumed", MANY, totals)
    raw = shared_file("data/screens/papalexi2021_10x")
    arguments: list[object] = ["screen", raw, "--guide-table", raw / "guide_targets.csv"]
    runs = [run(arguments, out, machine) for machine in MACHINES]
    before_fitting = [phase_seconds(messages, "reading", "staging", "resolving") for _, messages in runs]
    yield row("reading, guide assignment and resolving", "Papalexi, 10x", before_fitting)


GROUPS: dict[str, Callable[[Path], Iterator[list[str]]]] = {
    "default": default_protocol,
    "projections": projections,
    "published": published_protocol,
    "cycle": cycle_models,
    "around": around_the_fits,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--group", action="append", choices=GROUPS)
    groups = parser.parse_args().group or GROUPS
    header = ["feature", "targets × cells × genes", "1 thread", "2 threads", "2 ranks"]
    with scratch() as folder:
        print_table(header, (line for group in groups for line in GROUPS[group](folder)))


if __name__ == "__main__":
    main()
