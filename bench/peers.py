"""Both protocols beside the methods that the SSAE paper compares with, on one simulated screen."""

from collections.abc import Iterator
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
from common import guidesweep, print_table, scratch, tool
from quality import KINDS, pair, scores_of
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold

OURS = {
    "guidesweep, calibrated": "",
    "guidesweep, published protocol (one seed)": "--protocol paper --seeds 1",
    "The same with no projection, one round": "--protocol paper --seeds 1 --projection none --rounds 1",
}


def run_random_forest(path: Path, results: Path) -> None:
    """Held-out probabilities and mean importances of 400 trees, in the tables that the scorer reads."""
    screen = anndata.read_h5ad(path)
    targets, genes, cells = [], [], []
    for target in screen.uns["targets"]:
        both = screen[screen.obs["target"].isin([target, "non-targeting"])]
        x, y = np.log1p(both.X.toarray()), (both.obs["target"] == target).to_numpy()
        score, importance = np.zeros(len(y)), np.zeros(x.shape[1])
        for train, test in StratifiedKFold(4, shuffle=True, random_state=1).split(x, y):
            forest = RandomForestClassifier(400, random_state=1, n_jobs=-1).fit(x[train], y[train])
            score[test] = forest.predict_proba(x[test])[:, 1]
            importance += forest.feature_importances_
        rank = pd.Series(-importance).rank(method="first")
        calls = np.where(score[y] > 0.5, "perturbed", "unperturbed")
        targets.append(pd.DataFrame({"target": [target], "hit": np.nan}))
        genes.append(pd.DataFrame({"target": target, "gene": both.var_names, "rank": rank, "q_value": 1})[rank <= 200])
        cells.append(pd.DataFrame({"target": target, "cell": both.obs_names[y], "score": score[y], "call": calls}))
    results.mkdir()
    for name, parts in {"targets": targets, "genes": genes, "cells": cells}.items():
        pd.concat(parts).assign(condition="all").to_csv(results / f"{name}.tsv", sep="\t", index=False)


def row(name: str, screen: Path, results: Path) -> list[str]:
    scores = scores_of(screen, results)
    return [name, *(pair(scores[kind]) for kind in KINDS), f"{scores['null']['cells_called']:.0%}"]


def rows() -> Iterator[list[str]]:
    with scratch() as folder:
        screen = folder / "screen.h5ad"
        tool("make_screen.py", screen, "--each", 3, "--seed", 31)
        for name, options in OURS.items():
            guidesweep("screen", screen, "--out", folder / "ours", "--overwrite", *options.split())
            yield row(name, screen, folder / "ours")

        tool("mixscape_baseline.py", screen, folder / "mixscape")
        # Every method lists its first 200 genes, as guidesweep does by default.
        genes = folder / "mixscape" / "genes.tsv"
        pd.read_csv(genes, sep="\t").query("rank <= 200").to_csv(genes, sep="\t", index=False)
        yield row("Mixscape (cells), Wilcoxon (genes)", screen, folder / "mixscape")

        run_random_forest(screen, folder / "forest")
        yield row("Random forest, 400 trees", screen, folder / "forest")


if __name__ == "__main__":
    print_table(["method", *KINDS, "cells called in null targets"], rows())
