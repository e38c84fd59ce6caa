"""A screen of the size of Replogle's K562 essential screen, from a gzipped h5ad, and a projection from it.

It needs 5 GB under TMPDIR.
"""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from common import guidesweep, print_table, scratch, stage_seconds

SCREEN = "--targets 2000 --cells 150 --controls 10000 --genes 8500 --depth 12000 --batches 48 --seed 7"
RANKS = 2

# The projection is to 10,000 targets, on 8 nodes of 64 cores as 64 ranks of 8 threads.
GROWTH = 5

# Per stage, the power of the screen's size by which its work grows, and the cores that share it there. For a
# stage that is not listed, the work grows with the screen and no more cores help.
SHARING = {
    "staging": (1, 64),  # One for each rank.
    "background": (0, RANKS),  # The controls stay as many.
    "fitting": (1, 0.94 * 512),  # As busy as scheduler.py finds them.
    "profiling": (1, 313),  # Jobs of 32 comparisons.
    "matching": (2, 313),
    "correlating": (1.5, RANKS),  # Every rank lays out the whole map.
}


def megabytes(*files: Path) -> float:
    total = 0
    for file in files:
        with suppress(FileNotFoundError):
            total += file.stat().st_size
    return total / 1e6


def peak_megabytes(folder: Path, done: threading.Event) -> float:
    peak = 0.0
    while not done.wait(0.5):
        with suppress(FileNotFoundError):
            peak = max(peak, megabytes(*folder.rglob("*")))
    return peak


def projected(stage: str, seconds: float) -> float:
    power, cores = SHARING.get(stage, (1, RANKS))
    return float(seconds * GROWTH**power * RANKS / cores)


def main() -> None:
    with scratch() as folder, ThreadPoolExecutor() as pool:
        screen, out, done = folder / "screen.h5ad", folder / "run", threading.Event()
        guidesweep(
            "simulate", *SCREEN.split(), "--kinds", "null", "strong", "weak", "rare", "--gzip", 1, "--out", screen
        )
        peak = pool.submit(peak_megabytes, out, done)
        try:
            run = guidesweep("screen", screen, "--threads", 1, "--out", out, ranks=RANKS)
        finally:
            done.set()
        sizes = {
            "input": megabytes(screen),
            "memory of a rank": run.peak_mb,
            "most on disk": peak.result(),
            "results.h5": megabytes(out / "results.h5"),
            "signatures.h5ad": megabytes(out / "signatures.h5ad"),
            "all results": megabytes(*out.iterdir()),
        }
    stages = {stage: (seconds, projected(stage, seconds)) for stage, seconds in stage_seconds(run.err).items()}
    stages["all"] = (run.wall, sum(later for _, later in stages.values()))
    print_table(
        ["", *stages],
        (
            [name, *(f"{times[column]:.1f} s" for times in stages.values())]
            for column, name in enumerate(("measured, on 2 ranks", "projected, not measured"))
        ),
    )
    print_table(list(sizes), [[f"{size:,.0f} MB" for size in sizes.values()]])


if __name__ == "__main__":
    main()
