"""Runs `screen` on a CSR matrix of more than 2^31 non-zeros, whose only real cells lie past that mark.

The other cells have no target, and are one compressed chunk written many times. The results must
equal those from a file of the real cells alone. Needs 2.5 GB under TMPDIR.
"""

import zlib
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
from common import guidesweep, print_table, read_table, scratch

GENES = 8192
CHUNK_CELLS = 128
REAL_CELLS = 4 * CHUNK_CELLS
FILLER_CELLS = 2**31 // GENES + CHUNK_CELLS
PLANTED_GENE = GENES - 1


def write_screen(path: Path, filler_cells: int) -> int:
    """Every entry is stored. Returns their number."""
    cells = filler_cells + REAL_CELLS
    targets = [None] * filler_cells + ["non-targeting", "planted"] * (REAL_CELLS // 2)
    names = [f"filler{i}" for i in range(filler_cells)] + [f"cell{i}" for i in range(REAL_CELLS)]
    obs = pd.DataFrame({"target": pd.Categorical(targets)}, index=names)
    anndata.AnnData(obs=obs, var=pd.DataFrame(index=[f"gene{i}" for i in range(GENES)])).write_h5ad(path)

    real = (1 + np.random.default_rng(1).poisson(3, (REAL_CELLS, GENES))).astype(np.uint8)
    real[1::2, PLANTED_GENE] += 20
    filler = np.tile(real[0], CHUNK_CELLS)
    columns = np.tile(np.arange(GENES, dtype=np.uint16), CHUNK_CELLS)
    with h5py.File(path, "a") as file:
        matrix = file.create_group("X")
        matrix.attrs.update({"encoding-type": "csr_matrix", "encoding-version": "0.1.0", "shape": (cells, GENES)})
        matrix["indptr"] = np.arange(cells + 1, dtype=np.int64) * GENES
        for name, chunk in (("indices", columns), ("data", filler)):
            stored = matrix.create_dataset(name, (cells * GENES,), chunk.dtype, chunks=chunk.shape, compression="gzip")
            packed = zlib.compress(chunk.tobytes())
            for start in range(0, cells * GENES, chunk.size):
                stored.id.write_direct_chunk((start,), packed)
        matrix["data"][filler_cells * GENES :] = real.ravel()
    return cells * GENES


def main() -> None:
    rows, results = [], []
    for filler_cells in (0, FILLER_CELLS):
        with scratch() as folder:
            screen, out = folder / "screen.h5ad", folder / "run"
            non_zeros = write_screen(screen, filler_cells)
            run = guidesweep("screen", screen, "--targets", "planted", "--threads", 1, "--out", out)
            results.append([read_table(out / f"{name}.tsv") for name in ("genes", "cells")])
            top_gene = results[-1][0][0]["gene"]
            rows.append([f"{non_zeros:,}", f"{run.wall:.1f} s", f"{run.peak_mb:.0f} MB", top_gene])
    print_table(["non-zeros", "time", "peak memory", "top gene"], rows)
    if results[0] != results[1] or top_gene != f"gene{PLANTED_GENE}":
        raise SystemExit("The cells past 2^31 non-zeros were misread.")


if __name__ == "__main__":
    main()
