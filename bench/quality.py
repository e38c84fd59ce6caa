"""How sensitive the default analysis is: on simulated screens with planted answers, and on real ones."""

import json
from collections.abc import Iterator
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from common import guidesweep, print_table, scratch, shared_file, tool

KINDS = ("strong", "weak", "rare", "diffuse")
HARD_SCREENS = ("--seed 12 --depth 10000", "--seed 14 --cells 150 --conditions 2 --each 3")
SCREENS = (
    "",
    "--seed 11",
    "--seed 13 --cells 400 --controls 1500 --each 3",
    "--seed 15 --depth 30000 --conditions 2 --each 3",
    *HARD_SCREENS,
)
QUIET_TARGETS = ["ATF2", "CAV1", "CD86", "ETV7", "IRF7", "MARCH8", "PDCD1LG2", "STAT5A"]
SHOWN_TARGETS = "IFNGR1 IFNGR2 JAK2 STAT1 SMAD4 STAT2 CMTM6 NFKBIA STAT3 TNFRSF14 UBE2L6".split()  # noqa: SIM905
PAPALEXI_OPTIONS = ("--batch-column", "replicate", "--library-size-column", "total_umis")


def table(folder: Path, name: str) -> pd.DataFrame:
    return pd.read_csv(folder / f"{name}.tsv", sep="\t")


def scores_of(screen: Path, results: Path) -> dict[str, dict[str, float]]:
    return json.loads(tool("score_screen.py", screen, results).out.splitlines()[-1])


def pair(scores: dict[str, float]) -> str:
    return f"{scores['responder_auc']:.3f} / {scores['gene_ap']:.3f}"


def share_errors(screen: Path, results: Path) -> pd.Series:
    """Per kind, the estimated share of responders less the true one, where they differ most."""
    cells = anndata.read_h5ad(screen, backed="r").obs
    truth = cells.groupby(["target", "condition"], observed=True)["true_responder"].mean()
    errors = (table(results, "targets").set_index(["target", "condition"])["perturbed_fraction"] - truth).dropna()
    return errors.groupby(lambda key: key[0].split("_")[0]).agg(lambda values: max(values, key=abs))


def simulated_rows() -> Iterator[list[str]]:
    for options in SCREENS:
        with scratch() as folder:
            screen, results = folder / "screen.h5ad", folder / "run"
            tool("make_screen.py", screen, *options.split())
            guidesweep("screen", screen, "--out", results)
            scores, errors = scores_of(screen, results), share_errors(screen, results)
        found = [scores[kind]["genes_found"] for kind in KINDS]
        false_share = np.average([scores[kind]["gene_fdr"] or 0 for kind in KINDS], weights=found)
        yield [
            f"`{options}`" if options else "defaults",
            *(f"{pair(scores[kind])} / {scores[kind]['hit']:.0%}" for kind in KINDS),
            f"{scores['null']['hit']:.0%}",
            f"{false_share:.1%}",
            f"{errors['strong']:+.3f}, {errors['rare']:+.3f}",
        ]


def real_rows(name: str, targets: list[str], *options: str) -> Iterator[list[str]]:
    with scratch() as folder:
        guidesweep("screen", shared_file(f"data/screens/{name}.h5ad"), "--out", folder, *options)
        summary, genes, fakes = (table(folder, view) for view in ("targets", "genes", "calibration"))
    hits = summary.loc[summary["hit"] == 1, "target"]
    top = genes[genes["rank"] <= 4].groupby("target")["gene"].agg(" ".join)
    quiet = ", ".join(hits[hits.isin(QUIET_TARGETS)]) or "none"
    yield [name, "hits", f"{len(hits)} of {len(summary)}; among the quiet targets: {quiet}"]
    yield [name, "calibration hits", f"{fakes['hit'].sum()} of {len(fakes)}"]
    for target in targets:
        yield [name, f"{target}, {'a' if target in hits.to_numpy() else 'no'} hit", top[target]]


def main() -> None:
    print_table(["screen", *KINDS, "null hits", "false genes", "worst share error"], simulated_rows())
    real = [*real_rows("papalexi2021", SHOWN_TARGETS, *PAPALEXI_OPTIONS), *real_rows("scmageck_dox", ["TP53"])]
    print_table(["screen", "what", "found (top four genes)"], real)


if __name__ == "__main__":
    main()
