"""Two ranks and two threads against one, and the dry run's forecast against the real run."""

import argparse
import re
from pathlib import Path

from common import guidesweep, print_table, scratch

# The simulated screen, and the analysis.
CASES = {
    "default, 100 targets": ("--targets 100 --cells 200 --controls 800 --genes 10000", ""),
    "paper, 1 target": ("--targets 1 --kinds strong --cells 200 --controls 200 --genes 10000", "--protocol paper"),
}


def figure(label: str, text: str) -> float:
    found = re.search(rf"^{label}: (\S+)", text, re.MULTILINE)
    assert found, f"the dry run printed no {label}"
    return float(found[1])


def compare(case: str, folder: Path) -> list[str]:
    shape, options = CASES[case]
    guidesweep("simulate", *shape.split(), "--out", folder / "screen.h5ad", "--overwrite")
    screen = ["screen", folder / "screen.h5ad", *options.split(), "--out", folder / "run", "--overwrite"]
    forecast = guidesweep(*screen, "--threads", 1, "--dry-run").out
    one = guidesweep(*screen, "--threads", 1)
    ranks = guidesweep(*screen, "--threads", 1, ranks=2)
    threads = guidesweep(*screen, "--threads", 2)
    return [
        case,
        f"{one.wall:.1f} s",
        f"{one.wall / ranks.wall:.2f}×",
        f"{one.wall / threads.wall:.2f}×",
        f"{3600 * figure('core-hours', forecast) / one.wall:.2f}",
        f"{figure('memory per rank', forecast) * 2**20 / 1e6 / one.peak_mb:.2f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", action="append", choices=CASES)
    cases = parser.parse_args().case or CASES
    with scratch() as folder:
        print_table(
            ["run", "1 thread", "2 ranks", "2 threads", "forecast ÷ real time", "forecast ÷ real memory"],
            (compare(case, folder) for case in cases),
        )


if __name__ == "__main__":
    main()
