"""The default analysis, whole process, beside pertpy's Mixscape. Mixscape needs about 10 GB."""

import json
from collections.abc import Iterator
from pathlib import Path

from common import guidesweep, print_table, scratch, shared_file, tool


def compare(name: str, screen: Path, folder: Path, options: str = "") -> list[str]:
    peer = tool("mixscape_baseline.py", screen, folder / "mixscape")
    # Only Mixscape's own two calls count, not its reading or normalising.
    seconds = json.loads(peer.out.splitlines()[-1])["mixscape_seconds"]
    ours = guidesweep("screen", screen, *options.split(), "--threads", 1, "--out", folder / "run", "--overwrite")
    return [
        name,
        f"{seconds:.1f} s, {peer.peak_mb:,.0f} MB",
        f"{ours.wall:.1f} s, {ours.peak_mb:,.0f} MB",
        f"{seconds / ours.wall:.1f}×",
        f"1/{peer.peak_mb / ours.peak_mb:.0f}",
    ]


def rows(folder: Path) -> Iterator[list[str]]:
    tool("make_screen.py", folder / "screen.h5ad")
    yield compare("30 simulated targets, 10,000 genes", folder / "screen.h5ad", folder)
    papalexi = shared_file("data/screens/papalexi2021.h5ad")
    yield compare("Papalexi", papalexi, folder, "--batch-column replicate --library-size-column total_umis")


def main() -> None:
    with scratch() as folder:
        print_table(["default analysis, 1 thread", "Mixscape", "guidesweep", "speed", "memory"], rows(folder))


if __name__ == "__main__":
    main()
