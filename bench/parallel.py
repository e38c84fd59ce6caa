"""Two ranks and two threads against one."""

from pathlib import Path

from common import guidesweep, print_cases

# The simulated screen, and the analysis.
CASES = {
    "default, 100 targets": ("--targets 100 --cells 200 --controls 800 --genes 10000", ""),
    "default, 1 target of 20,000 cells": ("--targets 1 --kinds weak --cells 20000 --controls 1000 --genes 10000", ""),
    "paper, 1 target": (
        "--targets 1 --kinds strong --cells 200 --controls 200 --genes 10000",
        "--protocol paper --seeds 1",
    ),
}


def compare(case: str, folder: Path) -> list[str]:
    shape, options = CASES[case]
    guidesweep("simulate", *shape.split(), "--out", folder / "screen.h5ad", "--overwrite")
    screen = ["screen", folder / "screen.h5ad", *options.split(), "--out"]
    one = guidesweep(*screen, folder / f"{case} 1", "--threads", 1)
    ranks = guidesweep(*screen, folder / f"{case} 2", "--threads", 1, ranks=2)
    threads = guidesweep(*screen, folder / f"{case} 3", "--threads", 2)
    return [
        case,
        f"{one.wall:.1f} s",
        f"{one.wall / ranks.wall:.2f}×",
        f"{one.wall / threads.wall:.2f}×",
    ]


if __name__ == "__main__":
    print_cases(__doc__, CASES, ["run", "1 thread", "2 ranks", "2 threads"], compare)
