"""Time and peak memory of `screen` on a screen and on one ten times its size, in each matrix layout."""

import argparse
import hashlib
from collections.abc import Iterator

from common import Measurement, guidesweep, print_table, scratch

SIZES = {"small": (70, 2_000), "large": (700, 20_000)}


def analyse(size: str, layout: str, args: argparse.Namespace) -> tuple[Measurement, float, str]:
    """Returns the measurement, the input's megabytes and a digest of the tables."""
    targets, controls = SIZES[size]
    with scratch() as folder:
        screen = folder / "screen.h5ad"
        design = ["--targets", targets, "--controls", controls, "--cells", args.cells]
        counts = ["--genes", args.genes, "--depth", 2 * args.genes, "--layout", layout]
        guidesweep("simulate", "--out", screen, *design, *counts)
        run = guidesweep("screen", screen, "--out", folder / "run", "--threads", 1)
        tables = b"".join((folder / "run" / f"{name}.tsv").read_bytes() for name in ("targets", "genes", "cells"))
        return run, screen.stat().st_size / 1e6, hashlib.sha256(tables).hexdigest()


def rows(args: argparse.Namespace) -> Iterator[list[str]]:
    digests = set()
    for layout in args.layouts:
        small, _, small_digest = analyse("small", layout, args)
        large, megabytes, large_digest = analyse("large", layout, args)
        digests.add((small_digest, large_digest))
        if len(digests) > 1:
            raise SystemExit(f"The tables from the {layout} layout differ from the others.")
        yield [
            layout,
            f"{megabytes:.0f} MB",
            f"{small.wall:.2f} s, {small.peak_mb:.0f} MB",
            f"{large.wall:.1f} s, {large.peak_mb:.0f} MB",
            f"{large.wall / small.wall:.1f}×",
            f"{large.peak_mb / small.peak_mb:.2f}×",
        ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=int, default=100, help="per target")
    parser.add_argument("--genes", type=int, default=1000)
    parser.add_argument("--layouts", nargs="+", default=["csr", "dense", "csc"])
    header = ["layout", "large input", "70 targets", "700 targets", "time", "peak memory"]
    print_table(header, rows(parser.parse_args()))


if __name__ == "__main__":
    main()
