"""Times each reader beside scanpy's, on one simulated matrix that the field's own libraries wrote.

Ours is the whole `guidesweep inspect` process, which reads every value and totals each cell. The peer's is
its read call alone, in a Python that has already imported it. Both run on one core, from the page cache.
"""

import argparse
import gzip
import json
import os
import shutil
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import anndata
import h5py
import loompy
import mudata
import numpy as np
import scanpy
import scipy.io
import scipy.sparse
from common import guidesweep, print_table, scratch


def write_h5ad(data: anndata.AnnData, path: Path, layout: str = "csr", compression: str | None = None) -> None:
    matrix = data.X.toarray() if layout == "dense" else data.X.asformat(layout)
    anndata.AnnData(matrix, obs=data.obs, var=data.var).write_h5ad(path, compression=compression)


def write_h5mu(data: anndata.AnnData, path: Path) -> None:
    mudata.MuData({"rna": data}).write_h5mu(path, compression="gzip")


def write_loom(data: anndata.AnnData, path: Path) -> None:
    loompy.create(str(path), data.X.T.toarray(), {"Gene": list(data.var_names)}, {"CellID": list(data.obs_names)})


def write_10x_h5(data: anndata.AnnData, path: Path) -> None:
    genes = np.array(data.var_names, dtype="S")
    arrays = {
        "data": data.X.data.astype(np.int32),
        "indices": data.X.indices.astype(np.int64),
        "indptr": data.X.indptr.astype(np.int64),
    }
    with h5py.File(path, "w") as file:
        for name, array in arrays.items():
            options = {"chunks": (80_000,), "maxshape": (None,), "compression": "gzip", "shuffle": True}
            file.create_dataset(f"matrix/{name}", data=array, **options)
        file["matrix/shape"] = data.shape[::-1]
        file["matrix/barcodes"] = np.array(data.obs_names, dtype="S")
        file["matrix/features/id"] = genes
        file["matrix/features/name"] = genes
        file["matrix/features/genome"] = np.full(len(genes), b"GRCh38")
        file["matrix/features/feature_type"] = np.full(len(genes), b"Gene Expression")


def compress(path: Path, packed: Path) -> None:
    with path.open("rb") as plain, gzip.open(packed, "wb", compresslevel=4) as out:
        shutil.copyfileobj(plain, out)
    path.unlink()


def write_10x_folder(data: anndata.AnnData, path: Path, version: int) -> None:
    path.mkdir()
    scipy.io.mmwrite(path / "matrix.mtx", data.X.T.astype(np.int32))
    (path / "barcodes.tsv").write_text("".join(f"{cell}\n" for cell in data.obs_names))
    name, ending = ("features.tsv", "\tGene Expression") if version == 3 else ("genes.tsv", "")
    (path / name).write_text("".join(f"{gene}\t{gene}{ending}\n" for gene in data.var_names))
    for file in list(path.iterdir()) if version == 3 else []:
        compress(file, file.with_name(f"{file.name}.gz"))


def write_csv(data: anndata.AnnData, path: Path, logs: bool = False) -> None:
    plain = path.with_name("plain")
    texts = np.array([f"{np.log1p(count):.5g}" if logs else str(count) for count in range(int(data.X.max()) + 1)])
    with plain.open("w") as file:
        print("cell", *data.var_names, sep=",", file=file)
        for cell, row in zip(data.obs_names, data.X.toarray().astype(int), strict=True):
            print(cell, ",".join(texts[row].tolist()), sep=",", file=file)
    if path.suffix == ".gz":
        compress(plain, path)
    else:
        plain.rename(path)


@dataclass(frozen=True)
class Format:
    title: str
    file: str
    write: Callable[[anndata.AnnData, Path], None]
    peer: Callable[[Path], anndata.AnnData] = scanpy.read_h5ad


FORMATS = [
    Format("h5ad, CSR", "csr.h5ad", write_h5ad),
    Format("h5ad, CSR, gzip", "gzip.h5ad", partial(write_h5ad, compression="gzip")),
    Format("h5ad, CSR, lzf", "lzf.h5ad", partial(write_h5ad, compression="lzf")),
    Format("h5ad, CSC", "csc.h5ad", partial(write_h5ad, layout="csc")),
    Format("h5ad, dense", "dense.h5ad", partial(write_h5ad, layout="dense")),
    Format("h5ad, dense, gzip", "dense_gzip.h5ad", partial(write_h5ad, layout="dense", compression="gzip")),
    Format("h5mu, gzip (mudata)", "gzip.h5mu", write_h5mu, lambda path: mudata.read_h5mu(path)["rna"]),
    Format("loom", "data.loom", write_loom, scanpy.read_loom),
    Format("10x h5", "10x.h5", write_10x_h5, scanpy.read_10x_h5),
    Format("10x folder, plain", "v2", partial(write_10x_folder, version=2), scanpy.read_10x_mtx),
    Format("10x folder, gzip", "v3", partial(write_10x_folder, version=3), scanpy.read_10x_mtx),
    Format("CSV of counts", "counts.csv", write_csv, scanpy.read_csv),
    Format("CSV of counts, gzip", "counts.csv.gz", write_csv, scanpy.read_csv),
    Format("CSV of log values", "logs.csv", partial(write_csv, logs=True), scanpy.read_csv),
]


def compare(form: Format, path: Path, repeats: int) -> list[str]:
    ours = min((guidesweep("inspect", path, "--json") for _ in range(repeats)), key=lambda run: run.wall)
    peer_seconds = float("inf")
    for _ in range(repeats):
        start = time.perf_counter()
        data = form.peer(path)
        peer_seconds = min(peer_seconds, time.perf_counter() - start)
        if peer_seconds > 3:
            break

    start = time.perf_counter()
    data.X.sum(axis=1)
    totalling_seconds = time.perf_counter() - start

    found = json.loads(ours.out)
    total = (data.X.data if scipy.sparse.issparse(data.X) else data.X).sum(dtype=np.float64)
    if (found["cells"], found["genes"]) != data.shape or not np.isclose(found["total_count"], total, rtol=1e-9):
        raise SystemExit(f"{form.title}: the two readers disagree.")
    speeds = [f"{seconds / ours.wall:.1f}×" for seconds in (peer_seconds, peer_seconds + totalling_seconds)]
    return [form.title, f"{ours.wall:.3f}", f"{peer_seconds:.3f}", *speeds, f"{ours.peak_mb:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cells", type=int, default=10_000)
    parser.add_argument("--genes", type=int, default=10_000)
    parser.add_argument("--repeats", type=int, default=3, help="the best counts; a peer that takes over 3 s runs once")
    parser.add_argument("--files", type=Path, help="keep the inputs in this folder, and use them again")
    args = parser.parse_args()
    warnings.simplefilter("ignore")
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

    with scratch() as temporary:
        folder = args.files or temporary
        folder.mkdir(parents=True, exist_ok=True)
        source = folder / "simulated.h5ad"
        if not source.exists():
            size = ["--targets", 9, "--cells", args.cells // 10, "--controls", args.cells // 10, "--genes", args.genes]
            guidesweep("simulate", "--out", source, *size)
        data = anndata.read_h5ad(source)
        data = anndata.AnnData(data.X.astype(np.float32), obs=data.obs[["target"]], var=data.var[[]])
        for form in FORMATS:
            if not (folder / form.file).exists():
                form.write(data, folder / form.file)

        print(f"{data.n_obs:,} cells × {data.n_vars:,} genes, {data.X.nnz:,} non-zeros\n")
        rows = (compare(form, folder / form.file, args.repeats) for form in FORMATS)
        print_table(
            ["format", "guidesweep (s)", "scanpy (s)", "speed", "speed, peer totalling too", "our peak (MB)"], rows
        )


if __name__ == "__main__":
    main()
