"""Whether `screen --cycle` finds arrests, and tells them from direct effects."""

from collections.abc import Iterator

from common import guidesweep, print_table, scratch, tool
from quality import table


def rows() -> Iterator[list[object]]:
    with scratch() as folder:
        screen = folder / "screen.h5ad"
        tool("make_screen.py", screen, "--kinds", "null", "strong", "arrest", "--each", 12, "--seed", 41)
        runs = {}
        for use in ("test", "remove"):
            guidesweep("screen", screen, "--out", folder / use, "--cycle", use)
            runs[use] = table(folder / use, "targets")
    for kind in ("arrest", "strong", "null"):
        tested, removed = (run[run["target"].str.startswith(kind)] for run in runs.values())
        shifted = (tested["cycle_q_value"] < 0.05).sum()
        yield [kind, len(tested), shifted, tested["hit"].sum(), removed["hit"].sum()]


if __name__ == "__main__":
    print_table(["kind", "targets", "significant shifts", "hits with `test`", "hits with `remove`"], rows())
