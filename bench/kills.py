"""Kills runs at random moments, resumes each with other ranks and threads, and compares the tables."""

import argparse
import os
import random
import re
import signal
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from common import PROGRAM, guidesweep, launcher, print_table, scratch

SHAPES = [(1, 1), (1, 2), (2, 1), (3, 1)]


def published(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in folder.glob("*.tsv")}


def kill_with_ranks(process: subprocess.Popen[bytes]) -> None:
    """mpirun puts each rank in a process group of its own."""
    lists = Path(f"/proc/{process.pid}/task").glob("*/children")
    ranks = []
    with suppress(OSError):
        ranks = [int(word) for children in lists for word in children.read_text().split()]
    for pid in [process.pid, *ranks]:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    process.wait()


def phase_of(out: Path) -> str:
    status = subprocess.run([PROGRAM, "status", out], capture_output=True, text=True, check=False).stdout
    found = re.search(r"^(\w+): \d+%", status, re.MULTILINE)
    return found[1] if found else "starting"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    chance = random.Random(arguments.seed)
    killed: Counter[str] = Counter()
    identical: Counter[str] = Counter()

    with scratch() as folder:
        screen = folder / "screen.h5ad"
        guidesweep("simulate", "--targets", 10, "--conditions", 2, "--cells", 100, "--controls", 4000, "--out", screen)
        # Light training, so that staging and publishing get their share of the kills.
        analysis = ["screen", str(screen), "--max-controls=200", "--calibration-targets=0", "--seeds=1"]
        seconds = {
            (ranks, threads): guidesweep(
                *analysis, "--threads", threads, "--out", folder / "plain", "--overwrite", ranks=ranks
            ).wall
            for ranks, threads in SHAPES
        }
        expected = published(folder / "plain")
        # A killed mpirun cannot remove its own files.
        env = {**os.environ, "TMPDIR": str(folder), "OMPI_MCA_btl_vader_backing_directory": str(folder)}

        attempt = 0
        while killed.total() < arguments.kills:
            attempt += 1
            out = folder / f"run-{attempt}"
            first, second = chance.sample(SHAPES, 2)
            command = [
                *launcher(first[0]),
                str(PROGRAM),
                *analysis,
                f"--threads={first[1]}",
                f"--out={out}",
            ]
            process = subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL)
            time.sleep(chance.uniform(0, seconds[first]))
            kill_with_ranks(process)
            if process.returncode == 0:
                continue

            phase = phase_of(out)
            left_whole = published(out).items() <= expected.items()
            if (out / "results.h5").exists():
                guidesweep("report", out)
                left_whole &= published(out) == expected
            guidesweep(*analysis, "--threads", second[1], "--out", out, ranks=second[0])
            killed[phase] += 1
            identical[phase] += left_whole and published(out) == expected

    rows = [[phase, count, identical[phase]] for phase, count in killed.most_common()]
    print_table(
        ["killed while", "kills", "resumed to identical tables"], [*rows, ["all", killed.total(), identical.total()]]
    )
    sys.exit(identical.total() != killed.total())


if __name__ == "__main__":
    main()
