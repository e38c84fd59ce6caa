import signal
import tarfile
import threading
import time
from pathlib import Path

import anndata
import guidesweep
import mudata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse


def views(folder):
    return {file.name: file.read_bytes() for file in folder.glob("*.tsv")}


@pytest.fixture(scope="module")
def expected(program, screen_file):
    program("screen", screen_file, "--out", screen_file.with_name("run"))
    return views(screen_file.with_name("run"))


def with_x(convert):
    def make(file):
        cells = anndata.read_h5ad(file)
        cells.X = convert(cells.X)
        return cells

    return make


def with_counts_in_a_layer(file):
    cells = anndata.read_h5ad(file)
    cells.layers["counts"], cells.X = cells.X, cells.X.astype(float).log1p()
    return cells


def as_a_view(file):
    cells = anndata.read_h5ad(file)
    return anndata.concat([cells[:7], cells], index_unique=None)[7:]


FORMS = {
    "path": Path,
    "csr": anndata.read_h5ad,
    "backed": lambda file: anndata.read_h5ad(file, backed="r"),
    "csc": with_x(sparse.csc_matrix),
    "csr of doubles": with_x(lambda x: sparse.csr_array(x, dtype=float)),
    "dense": with_x(lambda x: x.toarray().astype(np.int64)),
    "dense by column": with_x(lambda x: x.toarray(order="F")),
    "layer": with_counts_in_a_layer,
    "view": as_a_view,
    "mudata": lambda file: mudata.MuData({"rna": anndata.read_h5ad(file)}),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_input_gives_the_command_lines_tables(form, screen_file, expected, tmp_path):
    guidesweep.screen(FORMS[form](screen_file), threads=2, verbose=False).save(tmp_path)
    assert views(tmp_path) == expected


def test_papalexi_from_memory_gives_the_command_lines_tables(program, shared, tmp_path):
    file = shared / "data/screens/papalexi2021.h5ad"
    program("screen", file, "--library-size-column", "total_umis", "--out", tmp_path / "run")
    guidesweep.screen(anndata.read_h5ad(file), library_size_column="total_umis").save(tmp_path / "saved")
    assert views(tmp_path / "saved") == views(tmp_path / "run")
    assert "finished" in program("status", tmp_path / "saved").stdout


@pytest.mark.parametrize("layout", [sparse.csr_matrix, sparse.csc_matrix])
def test_guides_among_the_features_and_large_or_fractional_counts(layout, program, screen_file, tmp_path):
    cells = anndata.read_h5ad(screen_file)
    guides = pd.get_dummies(cells.obs["guide"])
    kinds = ["CRISPR Guide Capture"] * guides.shape[1] + ["Gene Expression"] * cells.n_vars
    counts = cells.X.toarray() * np.resize([1, 300, 0.5], cells.n_vars)
    var = pd.DataFrame({"feature_types": kinds}, index=[*guides.columns, *cells.var_names])
    both = anndata.AnnData(layout(np.hstack([20 * guides, counts])), cells.obs[[]], var)
    both.write_h5ad(tmp_path / "both.h5ad")
    program("screen", tmp_path / "both.h5ad", "--no-train", "--out", tmp_path / "run")
    guidesweep.screen(both, train=False).save(tmp_path / "saved")
    assert views(tmp_path / "saved") == views(tmp_path / "run")


def test_names_stay_as_they_are_and_cells_are_annotated(screen_file):
    cells = anndata.read_h5ad(screen_file)
    names = dict(zip(cells.uns["targets"], ["null", "=a\tb\\n", '00"1', "007"], strict=True))
    cells.obs["my/target"] = cells.obs.pop("target").astype(str).replace(names)
    result = guidesweep.screen(cells, target_column="my/target", sweep={"hidden": [4, 8]}, lambda_=0.0)
    assert set(result.targets["target"]) == set(result.signatures.obs["target"]) == set(names.values())
    assert len(result.summary["hits"]) == result.targets["hit"].sum() == 4
    assert result.at(setting=1).at(fdr=0.1).targets["auc"].ne(result.targets["auc"]).any()

    result.annotate(cells)
    assert (cells.obs["guidesweep_call"].eq("perturbed") == cells.obs["true_responder"]).mean() > 0.9
    is_control = cells.obs["my/target"] == "non-targeting"
    assert abs(cells.obs.loc[is_control, "guidesweep_score"].mean()) < 0.5
    result.annotate(cells, target="007")
    assert set(cells.obs.dropna(subset="guidesweep_probability")["my/target"]) == {"007"}
    assert "&lt;script" in result.report()._repr_html_()
    assert not hasattr(result, "pairs")


@pytest.mark.filterwarnings("ignore")
def test_odd_columns_do_no_harm_and_repeated_names_are_not_mixed_up(screen_file):
    cells = anndata.read_h5ad(screen_file)
    cells.obs_names = [f"barcode{i % 400}" for i in range(cells.n_obs)]
    cells.obs["lists"] = [[1, 2]] * cells.n_obs
    cells.uns["scalar"] = np.array(3)
    cells.obsm["guides"] = pd.get_dummies(cells.obs.pop("guide")).astype("boolean")
    del cells.obs["target"]
    result = guidesweep.screen(cells, seeds=1)
    result.annotate(cells)
    assert (cells.obs["guidesweep_call"].eq("perturbed") == cells.obs["true_responder"]).mean() > 0.9
    for others in (cells[400:], cells[np.arange(cells.n_obs)[::-1]]):
        with pytest.raises(guidesweep.InputError, match="repeated names"):
            result.annotate(others.copy())


def test_a_panel_takes_its_library_sizes_from_a_column(screen_file):
    cells = anndata.read_h5ad(screen_file)
    cells.obs["total_counts"] = np.ravel(cells.X.sum(axis=1))
    found, named, refused = (
        guidesweep.screen(cells[:, :60], train=False, **options).genes
        for options in ({}, {"library_size_column": "total_counts"}, {"library_size_column": "none"})
    )
    assert found.equals(named)
    assert not found.equals(refused)


def test_cycle_gives_the_command_lines_tables(program, screen_file, tmp_path):
    cells = anndata.read_h5ad(screen_file)
    program("cycle", screen_file, "--seeds", 1, "--restarts", 1, "--out", tmp_path / "run")
    result = guidesweep.cycle(cells, seeds=1, restarts=1)
    result.save(tmp_path / "saved")
    assert views(tmp_path / "saved") == views(tmp_path / "run")
    result.annotate(cells)
    np.testing.assert_array_equal(cells.obs["guidesweep_angle"], result.cells["angle"])
    with pytest.raises(guidesweep.InputError, match="not empty"):
        result.save(tmp_path / "run")


@pytest.mark.parametrize("option", [("folds", 1), ("tragets", "a"), ("control", "absent")])
def test_bad_input_raises_the_command_lines_message(option, program, screen_file, tmp_path):
    with pytest.raises(ValueError) as error:
        guidesweep.screen(screen_file, **dict([option]))
    refused = program("screen", screen_file, f"--{option[0]}", option[1], "--out", tmp_path, check=False)
    assert f"guidesweep: {error.value}" in refused.stderr


def test_ctrl_c_stops_a_study_while_other_threads_run(screen_file):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts with it ignored.
    main = threading.get_ident()
    threading.Thread(target=lambda: (time.sleep(1), signal.pthread_kill(main, signal.SIGINT))).start()
    with pytest.raises(KeyboardInterrupt):  # Left alone, it would take hours.
        guidesweep.screen(screen_file, protocol="paper", seeds=1000, folds=20, threads=1)


def test_the_first_releases_results_open(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "release/0.1.0/files.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    files = list(tmp_path.rglob("results.h5"))
    assert len(files) >= 2
    for file in files:
        cells = pd.read_csv(file.with_name("cells.tsv"), sep="\t")
        assert list(guidesweep.read(file.parent).cells["cell"]) == list(cells["cell"])


def test_the_options_are_documented():
    assert "batch_column" in guidesweep.screen.__doc__
    assert "load_model" in guidesweep.cycle.__doc__
