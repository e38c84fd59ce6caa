"""The time, memory and space that publishing takes, and how long the report takes to open.

Needs build/publish_bench (cmake -DGUIDESWEEP_BENCH=ON), and chromium on PATH for the last column.
"""

import os
import shutil
from pathlib import Path

from common import PROGRAM, launcher, measure, print_table, scratch

# Targets, conditions, genes and ranks.
TRIALS = [
    (30, 1, 10_000, 1),
    (30, 1, 10_000, 2),
    (10_000, 1, 20_000, 1),
    (10_000, 1, 20_000, 2),
    (10_000, 3, 2_000, 1),
]

BROWSER_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--window-size=1440,900",
]


def megabytes(*files: Path) -> str:
    size = sum(file.stat().st_size for file in files) / 1e6
    return f"{size:.3g} MB" if size < 1000 else f"{size:,.0f} MB"


def opening_time(folder: Path) -> str:
    """From the browser's start to a screenshot of the drawn page."""
    browser = shutil.which("chromium")
    if browser is None:
        return "no chromium"
    flags = [*BROWSER_FLAGS, f"--user-data-dir={folder / 'profile'}", f"--screenshot={folder / 'page.png'}"]
    if os.geteuid() == 0:
        flags.append("--no-sandbox")
    return f"{measure([browser, *flags, (folder / 'report.html').as_uri()]).wall:.1f} s"


def publish(targets: int, conditions: int, genes: int, ranks: int) -> list[object]:
    with scratch() as folder:
        done = measure([*launcher(ranks), PROGRAM.with_name("publish_bench"), folder, targets, conditions, genes])
        return [
            f"{targets:,} × {conditions} × {genes:,}",
            ranks,
            f"{float(done.out):.2g} s",
            f"{done.peak_mb:,.0f} MB",
            megabytes(folder / "results.h5"),
            megabytes(*folder.glob("*.tsv")),
            megabytes(folder / "signatures.h5ad"),
            megabytes(folder / "report.html"),
            opening_time(folder),
        ]


def main() -> None:
    costs = ["targets × conditions × genes", "ranks", "publishing", "peak memory"]
    files = ["results.h5", "tables", "signatures.h5ad", "report.html", "opens in"]
    print_table([*costs, *files], (publish(*trial) for trial in TRIALS))


if __name__ == "__main__":
    main()
