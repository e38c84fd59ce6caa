"""The cell-cycle study on one thread: against PyTorch on pc3, and from 10,000 to 100,000 cells."""

from collections.abc import Iterator
from pathlib import Path

from common import ROOT, Measurement, guidesweep, print_table, python, scratch, shared_file


def cycle(matrix: Path, folder: Path, *options: object) -> Measurement:
    return guidesweep("cycle", matrix, "--out", folder / "run", "--overwrite", "--threads", 1, *options)


def against_torch(folder: Path) -> Iterator[list[str]]:
    pc3 = shared_file("data/cycle/pc3.csv")
    torch = float(python(ROOT / "bench" / "torch_cyclum.py", pc3).out)
    yield ["PyTorch: one Cyclum fit of 1,000 epochs, training alone", f"{torch:.2f} s", ""]
    runs: dict[str, list[object]] = {
        "the same fit, whole process": ["--job", ROOT / "jobs" / "cycle-cyclum.ini"],
        "`--model cyclum` (80 fits), whole process": ["--model", "cyclum"],
        "the default (144 GPLVM fits), whole process": [],
    }
    for name, options in runs.items():
        seconds = min(cycle(pc3, folder, *options).wall for _ in range(2))
        yield [name, f"{seconds:.2f} s", f"{torch / seconds:.1f}×"]


def scaling(folder: Path) -> Iterator[list[str]]:
    for cells in (10_000, 100_000):
        matrix = folder / f"{cells}.h5ad"
        size = ["--targets", 1, "--cells", cells // 2, "--controls", cells // 2, "--genes", 5000]
        guidesweep("simulate", "--out", matrix, "--kinds", "null", *size)
        run = cycle(matrix, folder)
        yield [f"{cells:,}", f"{run.wall:.1f} s", f"{run.peak_mb:.0f} MB"]


if __name__ == "__main__":
    with scratch() as work:
        print_table(["pc3", "time", "speed"], against_torch(work))
        print_table(["cells × 5,000 genes", "whole process", "peak memory"], scaling(work))
