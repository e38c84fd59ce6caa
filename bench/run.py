"""Times every feature, beside its peer where one exists, and prints the tables of docs/benchmarks.md.

Run scripts/build.sh first, and use a Python with the shared folder's tools/environment.yml.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path

from common import PROGRAM, measure

TIMINGS = (
    "published",
    "wilcoxon",
    "mixscape",
    "cycle_speed",
    "features",
    "kernels",
    "readers",
    "scale",
    "parallel",
    "publishing",
    "scheduler",
    "genome_scale",
)
ON_REQUEST = (
    "interfaces",
    "forecast",
    "planted",
    "many_guides",
    "quality",
    "cycle_quality",
    "cycle_tissue",
    "calibration",
    "comparing",
    "peers",
    "oracle",
    "cycle_removal",
    "kills",
    "many_non_zeros",
)

# The sections that need a program besides guidesweep.
HELPERS = {"kernels": "kernel_bench", "publishing": "publish_bench", "scheduler": "scheduler_bench"}


def build(targets: list[str]) -> None:
    measure(["cmake", "-DGUIDESWEEP_BENCH=ON", PROGRAM.parent])
    measure(["cmake", "--build", PROGRAM.parent, "--target", *targets])


def run_section(name: str) -> bool:
    print(f"## {name}\n", flush=True)
    command = (
        [PROGRAM.parent / HELPERS[name]]
        if name == "kernels"
        else [Path(sys.executable), Path(__file__).with_name(f"{name}.py")]
    )
    start = time.perf_counter()
    passed = subprocess.run(command, check=False).returncode == 0
    print(f"{name} took {time.perf_counter() - start:.0f} s", file=sys.stderr)
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("section", nargs="*", help=f"by default {', '.join(TIMINGS)}; also {', '.join(ON_REQUEST)}")
    sections = parser.parse_args().section or TIMINGS
    if unknown := [name for name in sections if name not in TIMINGS + ON_REQUEST]:
        parser.error(f"there is no section {unknown[0]}")
    if not PROGRAM.exists():
        parser.error(f"{PROGRAM} is absent. Run scripts/build.sh, or set GUIDESWEEP_PROGRAM.")
    if targets := [HELPERS[name] for name in sections if name in HELPERS]:
        build(targets)
    if failed := [name for name in sections if not run_section(name)]:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
