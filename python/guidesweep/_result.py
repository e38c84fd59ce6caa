"""A results.h5, and the views of it that the program writes when they are first asked for."""

import html
import json
import os
import re
import shutil
import threading
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import anndata
import h5py
import pandas as pd

from . import _core

HDF5_LOCK = threading.RLock()
"""HDF5 is not thread-safe."""

TABLES = {name.removesuffix(".tsv") for name in _core.view_names() if name.endswith(".tsv")}
NAMES = {
    "target",
    "target_a",
    "target_b",
    "condition",
    "reference",
    "gene",
    "cell",
    "guide",
    "gene_set",
    "cell_type",
    "donor",
}
ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "\\": "\\"}


def original_name(field: str) -> str:
    """Undoes what keeps a name one field of text in a spreadsheet."""
    name = re.sub(r"^'(?= *[-+=@])", "", field)
    return re.sub(r"\\(x..|.)", lambda match: ESCAPES.get(match[1]) or chr(int(match[1][1:], 16)), name)


def read_table(file: Path) -> pd.DataFrame:
    columns = pd.read_csv(file, sep="\t", nrows=0).columns
    # Only a guide can be missing. Any other NA among the names is a name.
    missing = {name: ["NA"] for name in columns if name not in NAMES or name == "guide"}
    kinds = dict.fromkeys(NAMES, "category")
    table = pd.read_csv(
        file,
        sep="\t",
        dtype=kinds,
        na_values=missing,
        keep_default_na=False,
        float_precision="round_trip",
        low_memory=False,
    )
    for name in NAMES.intersection(columns):
        table[name] = table[name].cat.rename_categories(original_name).astype(object)
    return table


class Result:
    """A finished study. Each of its tables is an attribute, such as `targets`, `genes` and `cells`."""

    def __init__(
        self, path: str | os.PathLike[str], fdr: float | None = None, setting: int = 0, owner: object = None
    ) -> None:
        self.path = Path(path).absolute() if Path(path).is_file() else Path(path).absolute() / "results.h5"
        self._choice, self._owner = (fdr, setting), owner
        self._views = TemporaryDirectory(prefix="guidesweep-")
        self.summary: dict[str, Any] = json.loads(self._view("summary.json").read_bytes())

    def _view(self, name: str) -> Path:
        file = Path(self._views.name, name)
        with HDF5_LOCK:
            if not file.exists():
                _core.write_view(self.path if self.path.exists() else self.path.parent, file, *self._choice)
        if not file.exists():
            raise AttributeError(f"this run has no {name}")
        return file

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name not in TABLES:
            raise AttributeError(f"a Result has no attribute or table {name!r}")
        return vars(self).setdefault(name, read_table(self._view(f"{name}.tsv")))

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *TABLES})

    def __repr__(self) -> str:
        return "\n".join([f"guidesweep {self.summary['study']} of {self.summary['input']}", *self.summary["findings"]])

    @cached_property
    def signatures(self) -> anndata.AnnData:
        """Comparisons × genes: the fold changes, with their errors, p-values and q-values in layers."""
        return anndata.read_h5ad(self._view("signatures.h5ad"))

    def report(self, height: int = 800) -> "Report":
        """The report, which a notebook shows."""
        return Report(self._view("report.html").read_text("utf-8"), height)

    def at(self, fdr: float | None = None, setting: int | None = None) -> "Result":
        """The same run at another false discovery rate or another setting of its sweep, with no refit."""
        return Result(self.path, fdr or self._choice[0], self._choice[1] if setting is None else setting, self._owner)

    def annotate(self, data: Any, target: str | None = None) -> None:
        """Adds columns named guidesweep_* to `data.obs`, by the cells' names.

        A screen gives score, probability and call: those for `target`, or else for each cell's likeliest target. A
        sampled control cell has the score of one of its comparisons. A cycle gives angle, phase and the like.
        """
        cells = self.cells
        if cells.empty:
            raise _core.InputError("this run scored no cells. Run it without train=False.")
        if self.summary["study"] == "screen":
            cells = cells.sort_values(["probability", "score"] if "probability" in cells else "score", ascending=False)
            cells = pd.concat([cells, self.controls.sample(frac=1, random_state=0)])
            cells = cells if target is None else cells[cells["target"] == target]
            cells = cells.drop_duplicates("cell").filter(["cell", "score", "probability", "call"])
        names = anndata.utils.make_index_unique(data.obs_names.astype(str))
        self._require_same_cells_if_renamed(names)
        if not cells["cell"].isin(names).any():
            raise _core.InputError(
                f"none of these cells is among the run's{f' cells of {target!r}' if target else ''}."
            )
        for name, values in cells.set_index("cell").drop(columns="condition", errors="ignore").reindex(names).items():
            data.obs[f"guidesweep_{name}"] = values.to_numpy() if values.dtype.kind == "f" else pd.Categorical(values)

    def _require_same_cells_if_renamed(self, names: pd.Index) -> None:
        """The ending that keeps a repeated name apart depends on the cells before it."""
        if not any(_core.REPEATED_CELL_NAMES in note for note in self.summary["notes"]):
            return
        with h5py.File(self.path, locking=False) as results:
            if names.equals(pd.Index(results["input_cells/name"].asstr("utf-8")[:])):
                return
        raise _core.InputError(
            "the run's cells had repeated names, so only the whole input, in its own order, can be annotated."
        )

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Writes a run's folder, as the command line does. The folder must be new or empty."""
        folder = Path(folder)
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise _core.InputError(f"{folder} is not empty. Save into a new folder.")
        shutil.copyfile(self.path, folder / "results.h5")
        with HDF5_LOCK:
            _core.write_views(folder, *self._choice)


class Report:
    def __init__(self, page: str, height: int) -> None:
        self.page, self.height = page, height

    def _repr_html_(self) -> str:
        # Without a base of its own, the page's links would lead to the notebook's address.
        page = self.page.replace("<head>", '<head><base href="about:srcdoc">', 1)
        return f'<iframe srcdoc="{html.escape(page)}" style="width:100%;height:{self.height}px;border:0"></iframe>'


def read(path: str | os.PathLike[str], fdr: float | None = None, setting: int = 0) -> Result:
    """Opens a finished run of any release, from its folder or its results.h5."""
    return Result(path, fdr, setting)
