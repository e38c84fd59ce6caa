"""What the hardest simulated screens allow: cells scored with the true signature, genes with the true responders."""

from collections.abc import Iterator

import anndata
import numpy as np
from common import print_table, scratch, tool
from quality import HARD_SCREENS, KINDS
from sklearn.metrics import average_precision_score, roc_auc_score
from sklearn.utils.extmath import randomized_svd


def told_the_answers(screen: anndata.AnnData) -> Iterator[tuple[str, float, float]]:
    """Each target's kind, responder AUC and gene average precision, in one condition."""
    counts = screen.X.toarray().astype(np.float32)
    expected = np.outer(counts.sum(1), counts.sum(0) / counts.sum()) + 1e-6
    spread = np.sqrt(expected * (1 + expected / 10))
    residuals = ((counts - expected) / spread).clip(-6, 6)
    cells, sizes, genes = randomized_svd(residuals, 10, random_state=1)
    residuals -= cells * sizes @ genes
    residuals /= residuals.std(0) + 1e-6
    information = (expected / spread).mean(0)

    for target, signature in zip(screen.uns["targets"], screen.varm["true_log2fc"].T, strict=True):
        if not signature.any():
            continue
        own = (screen.obs["target"] == target).to_numpy()
        responder = own & screen.obs["true_responder"].to_numpy()
        rest = (own & ~responder) | (screen.obs["target"] == "non-targeting").to_numpy()
        difference = np.abs(residuals[responder].mean(0) - residuals[rest].mean(0))
        listed = np.maximum(difference, np.sort(difference)[-201])
        auc = roc_auc_score(responder[own], residuals[own] @ (signature * information))
        yield target.split("_")[0], auc, average_precision_score(signature != 0, listed)


def rows() -> Iterator[list[str]]:
    for options in HARD_SCREENS:
        with scratch() as folder:
            tool("make_screen.py", folder / "screen.h5ad", *options.split())
            screen = anndata.read_h5ad(folder / "screen.h5ad")
        condition = screen.obs["condition"]
        scores = [score for name in condition.unique() for score in told_the_answers(screen[condition == name])]
        means = (np.mean([score[1:] for score in scores if score[0] == kind], axis=0) for kind in KINDS)
        yield [f"`{options}`", *(f"{auc:.3f} / {precision:.3f}" for auc, precision in means)]


if __name__ == "__main__":
    print_table(["screen", *KINDS], rows())
