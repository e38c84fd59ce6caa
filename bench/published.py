"""The published protocol, whole process, beside the same fits in PyTorch: 600 cells × 10,000 genes, 4 folds."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from common import guidesweep, print_table, read_table, scratch, tool

FITS = 4
TARGET = "weak_01"


class Run(NamedTuple):
    seconds: float
    peak_mb: float
    auc: float


def torch_run(screen: Path, seed: int, threads: int) -> Run:
    """Counts only the fits, not PyTorch's start-up or its reading."""
    run = tool("torch_baseline.py", screen, TARGET, "--seed", seed, "--threads", threads, threads=threads)
    result = json.loads(run.out.splitlines()[-1])
    return Run(FITS * result["seconds_per_fit"], run.peak_mb, result["auc"])


def our_run(screen: Path, seed: int, options: str, ranks: int = 1) -> Run:
    out = screen.parent / "run"
    protocol = f"--protocol paper --folds {FITS} --seeds 1 --rounds 1 --seed {seed} --overwrite {options}"
    run = guidesweep("screen", screen, "--out", out, *protocol.split(), ranks=ranks)
    return Run(run.wall, run.peak_mb, float(read_table(out / "targets.tsv")[0]["auc"]))


def row(name: str, run: Run, ratio: str = "") -> list[str]:
    return [name, f"{run.seconds:.1f} s", f"{run.peak_mb:.0f} MB", f"{run.auc:.3f}", ratio]


def rows(screen: Path) -> Iterator[list[str]]:
    """The runs differ in seed, so that the AUC column shows the noise between seeds."""
    torch = torch_run(screen, 1, threads=1)
    yield row("PyTorch, 1 thread", torch)
    one = our_run(screen, 1, "--threads 1")
    yield row("guidesweep, 1 thread", one, f"{torch.seconds / one.seconds:.1f}× PyTorch's speed")
    torch = torch_run(screen, 2, threads=2)
    yield row("PyTorch, 2 threads", torch)
    two = our_run(screen, 2, "--threads 2")
    yield row("guidesweep, 2 threads", two, f"{torch.seconds / two.seconds:.1f}× PyTorch's speed")
    ranks = our_run(screen, 3, "--threads 1", ranks=2)
    yield row("2 ranks", ranks, f"{one.seconds / ranks.seconds:.2f}× the speed of 1")


def main() -> None:
    with scratch() as folder:
        screen = folder / "screen.h5ad"
        tool("make_screen.py", screen, "--kinds", "weak", "--each", 1, "--seed", 21)
        print_table(["published protocol, 4 fits", "time", "peak memory", "AUC", "ratio"], rows(screen))


if __name__ == "__main__":
    main()
