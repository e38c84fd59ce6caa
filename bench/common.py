"""What every benchmark needs: the program, the shared folder, measured commands and Markdown tables."""

import argparse
import csv
import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SHARED = Path(os.environ.get("GUIDESWEEP_SHARED", ROOT.parent / "shared")).resolve()
PROGRAM = Path(os.environ.get("GUIDESWEEP_PROGRAM", ROOT / "build" / "guidesweep")).resolve()

THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")

Environment = Mapping[str, str]


@dataclass(frozen=True)
class Measurement:
    wall: float
    """Seconds from start to exit."""
    cpu: float
    """User and system seconds, children included."""
    peak_mb: float
    """The peak resident memory of the largest single process."""
    out: str
    err: str


def shared_file(relative: str) -> Path:
    """A file of the shared folder. Without it, the benchmark says that it skipped and ends."""
    path = SHARED / relative
    if not path.exists():
        print(f"Skipped: {path} is absent. Set GUIDESWEEP_SHARED.")
        sys.exit(0)
    return path


@contextmanager
def scratch() -> Iterator[Path]:
    """A folder under TMPDIR that is removed afterwards."""
    with tempfile.TemporaryDirectory(prefix="guidesweep-bench-") as folder:
        yield Path(folder)


def measure(command: Sequence[object], env: Environment | None = None, status: int = 0) -> Measurement:
    """Runs a command to its end. Any other exit status ends the benchmark, with the command's messages."""
    words = [str(word) for word in command]
    with scratch() as folder:
        # A child forked from Python would start with Python's peak memory, so GNU time measures it.
        usage = folder / "usage"
        timed = ["time", "--quiet", "--format=%U %S %M", f"--output={usage}", *words]
        start = time.perf_counter()
        done = subprocess.run(timed, env={**os.environ, **(env or {})}, capture_output=True, text=True, check=False)
        wall = time.perf_counter() - start
        if done.returncode != status:
            sys.exit(f"{shlex.join(words)} ended with status {done.returncode}:\n{done.stderr}")
        user, system, peak_kib = map(float, usage.read_text().split())
    return Measurement(wall, user + system, peak_kib * 1024 / 1e6, done.stdout, done.stderr)


def launcher(ranks: int) -> list[str]:
    """The words that start `ranks` ranks, also as root and on fewer cores."""
    return ["mpirun", "--allow-run-as-root", "--oversubscribe", "-n", str(ranks)] if ranks > 1 else []


def guidesweep(*arguments: object, ranks: int = 1) -> Measurement:
    return measure([*launcher(ranks), PROGRAM, *arguments])


def stage_seconds(messages: str) -> dict[str, float]:
    """From the line that a run ends with."""
    stages = re.findall(r"(\w+) (?:(\d+) min )?([\d.]+) s[,)]", messages[messages.rindex("finished in") :])
    return {name: 60 * float(minutes or 0) + float(seconds) for name, minutes, seconds in stages}


def python(script: Path, *arguments: object, threads: int = 1) -> Measurement:
    """Runs a script, such as a peer, with its numerical libraries held to `threads` threads."""
    return measure([sys.executable, script, *arguments], dict.fromkeys(THREAD_VARIABLES, str(threads)))


def tool(name: str, *arguments: object, threads: int = 1) -> Measurement:
    """Runs one of the shared folder's tools."""
    return python(shared_file(f"tools/{name}"), *arguments, threads=threads)


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Prints Markdown, each row as soon as it is known."""
    print("|", " | ".join(header), "|")
    print("|", " | ".join("---" for _ in header), "|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)
    print()


def print_cases(
    description: str | None, cases: Iterable[str], header: Sequence[str], row: Callable[[str, Path], list[str]]
) -> None:
    """A row for each case, or for those named by --case. `row` gets a scratch folder."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--case", action="append", choices=cases)
    with scratch() as folder:
        print_table(header, (row(case, folder) for case in parser.parse_args().case or cases))
