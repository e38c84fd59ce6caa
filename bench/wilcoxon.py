"""The default analysis, whole process, beside illico's Wilcoxon tests alone. illico needs about 3 GB."""

import importlib.util
import json

from common import guidesweep, print_table, scratch, tool

SCREEN = (
    "--targets 200 --cells 150 --controls 10000 --genes 8000 --depth 12000 --batches 4 --kinds null strong weak rare"
)


def main() -> None:
    if importlib.util.find_spec("illico") is None:
        print("Skipped: illico is not installed.")
        return
    with scratch() as folder:
        screen = folder / "screen.h5ad"
        guidesweep("simulate", *SCREEN.split(), "--out", screen)
        peer = tool("illico_baseline.py", screen)
        run = ["screen", screen, "--threads", 1]
        ours = {
            "the default run": guidesweep(*run, "--out", folder / "default"),
            "`--no-train`": guidesweep(*run, "--no-train", "--out", folder / "tests"),
        }
    seconds = json.loads(peer.out.splitlines()[-1])["seconds"]
    rows = [
        [name, f"{one.cpu:.1f} s", f"{one.peak_mb:,.0f} MB", f"{seconds / one.cpu:.1f}×"] for name, one in ours.items()
    ]
    print_table(
        ["", "CPU time", "peak memory", "speed"],
        [["illico's tests alone", f"{seconds:.1f} s", f"{peer.peak_mb:,.0f} MB", ""], *rows],
    )


if __name__ == "__main__":
    main()
