import gzip
import os
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

import eckart
from eckart import PCA, File, TruncatedSVD


def by_columns(a):
    return pd.DataFrame({f"v{j}": a[:, j].copy() for j in range(a.shape[1])}, copy=False)


LAYOUTS = {
    "rows": lambda a: a,
    "columns": np.asfortranarray,
    "inner": lambda a: np.pad(a, 3)[3:-3, 3:-3],
    "inner columns": lambda a: np.asfortranarray(np.pad(a, 3))[3:-3, 3:-3],
    "strided": lambda a: a.repeat(2, 0).repeat(3, 1)[::2, ::3],
    "reversed": lambda a: a[::-1, ::-1].copy()[::-1, ::-1],
    "frame": pd.DataFrame,
    "frame of columns": by_columns,
}
CONVERTED = {
    "swapped": lambda a: a.astype(a.dtype.newbyteorder()),
    "unaligned": lambda a: np.frombuffer(b"." + a.tobytes(), a.dtype, offset=1).reshape(a.shape),
    "lists": lambda a: a.tolist(),
    "objects": lambda a: a.astype(object),
    "nullable": lambda a: by_columns(a).convert_dtypes(),
    "mixed": lambda a: by_columns(a).astype({"v1": "i2", "v2": "f4", "v3": "f2", "v4": object}),
    "polars": lambda a: pl.DataFrame(a, orient="row"),
    "arrow": lambda a: pa.concat_tables([pa.table(by_columns(part)) for part in (a[:7], a[7:])]),
    "arrow batch": lambda a: pa.RecordBatch.from_pandas(by_columns(a).astype({"v1": "i2", "v2": "f4"})),
}


def check(data, dense, tol):
    centred = dense - dense.mean(axis=0)
    pca = PCA(3)
    scores = pca.fit_transform(data)
    values = np.linalg.svd(centred, compute_uv=False)[:3]
    assert_allclose(pca.singular_values_, values, rtol=tol)
    assert_allclose(scores, centred @ pca.components_.T, atol=tol * values[0])


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", ["f8", "f4", "f2", "i8", "i4", "i2", "i1", "u8", "u4", "u2", "u1", "?"])
def test_every_layout_and_type(x, layout, dtype):
    a = np.round(abs(x[:299, :11]) if dtype[0] in "u?" else x[:299, :11]).astype(dtype)
    check(LAYOUTS[layout](a), a.astype(float), 1e-4 if dtype in ("f4", "f2") else 1e-6)


@pytest.mark.parametrize("form", CONVERTED)
def test_other_containers(x, form):
    check(CONVERTED[form](np.round(x)), np.round(x), 1e-6)


def test_an_arrow_table_is_held_to_its_names(x, tmp_path):
    table = pa.table(by_columns(x))
    backwards = table.select(table.column_names[::-1])
    pca = PCA(3).fit(table)
    assert list(pca.feature_names_in_) == table.column_names
    with pytest.raises(ValueError, match="same order"):
        pca.transform(backwards)
    labelled = backwards.append_column("id", pa.array(["7"] * 300))
    pca.save(tmp_path / "m.npz")
    assert_allclose(eckart.load(tmp_path / "m.npz").transform(labelled), pca.transform(table), atol=1e-12)
    with pytest.raises(ValueError, match="column 'id' holds string"):
        PCA(3).fit(labelled)
    with pytest.raises(ValueError, match="column 'v' holds vectors"):
        PCA(3).fit(pa.table({"v": x.tolist()}))


@pytest.mark.parametrize("values", [[True, False, None, True], [1, 0, None, 1]])
@pytest.mark.parametrize("make", [pa.table, pa.record_batch, pl.DataFrame, lambda c: pd.DataFrame(c).convert_dtypes()])
def test_a_null_is_a_missing_value(make, values):
    with pytest.raises(ValueError, match='row 3, column "a" .* missing'):
        PCA(1).fit(make({"a": values}))


def test_wide_data_by_columns(x):
    wide = np.random.default_rng(0).normal(size=(70, 3001))
    pca = PCA(3, svd_solver="krylov")
    assert_array_equal(pca.fit_transform(np.asfortranarray(wide)), pca.fit_transform(wide))


@pytest.mark.parametrize("form", ["csr", "csc", "coo", "lil", "dok", "bsr"])
@pytest.mark.parametrize("dtype", ["f8", "f4", "i8"])
def test_sparse(x, form, dtype):
    a = np.where(x > 4, np.round(x), 0)
    check(scipy.sparse.csr_array(a.astype(dtype)).asformat(form), a, 1e-4 if dtype == "f4" else 1e-6)


def test_sparse_entries_in_any_order_are_left_as_they_are():
    indices = np.array([2, 0, 2, 1, 0, 1], np.int64)
    a = scipy.sparse.csr_matrix((np.arange(1.0, 7), indices, [0, 3, 4, 6]), shape=(3, 3))
    a.indices, a.indptr = indices.copy(), a.indptr.astype(np.int64)
    assert_allclose(eckart.svd(a, 3).S, np.linalg.svd([[2, 0, 4], [0, 4, 0], [5, 6, 0]])[1])
    assert_array_equal(a.indices, indices)


@pytest.mark.parametrize("layout", [*LAYOUTS, "csr"])
def test_no_copy_on_either_side(layout):
    """Python's allocations are traced, and the library is allowed less than the data takes."""
    a = np.random.default_rng(0).normal(size=(60_000, 20))
    data = LAYOUTS.get(layout, scipy.sparse.csr_array)(a)
    tracemalloc.start()
    try:
        PCA(2, memory=a.nbytes / 2, svd_solver="covariance").fit(data)
        assert tracemalloc.get_traced_memory()[1] < a.nbytes / 10
    finally:
        tracemalloc.stop()


def test_either_order_takes_the_narrow_arithmetic_of_a_file(tmp_path):
    random = np.random.default_rng(0)
    a = random.random((120_000, 256))
    a[:, :4] *= [9, 7, 5, 3]
    np.save(tmp_path / "a.npy", a)
    file = PCA(3).fit(tmp_path / "a.npy")
    assert (file.error_estimates_ > 100 * PCA(3, tol=1e-10).fit(a).error_estimates_).all()
    for data in (a, np.asfortranarray(a)):
        pca = PCA(3).fit(data)
        assert_array_equal(pca.components_, file.components_)
        assert_array_equal(pca.error_estimates_, file.error_estimates_)


def test_files_with_labels_and_options(x, tmp_path):
    frame = by_columns(x).set_axis(pd.Index([f"r{i}" for i in range(300)], name="id"))
    frame[:100].to_csv(tmp_path / "a.csv")
    frame[100:].to_csv(tmp_path / "b.csv.gz")
    files = [tmp_path / "a.csv", str(tmp_path / "b.csv.gz")]
    for kind in (PCA, TruncatedSVD):
        fitted = kind(3).set_output(transform="pandas")
        scores = fitted.fit_transform(File(*files, exclude="v0"))
        assert scores.index.equals(frame.index) and scores.index.name == "id"
        expected = kind(3)
        assert_allclose(scores, expected.fit_transform(x[:, 1:]), atol=1e-10)
        assert_allclose(fitted.explained_variance_ratio_, expected.explained_variance_ratio_)
        assert list(fitted.feature_names_in_) == list(frame)[1:]
        assert_allclose(fitted.transform(frame.iloc[:, ::-1].reset_index()), scores, atol=1e-10)
        assert kind(3).fit(files).n_samples_ == 300


def test_a_file_is_streamed(tmp_path):
    a = np.random.default_rng(0).normal(size=(200_000, 10))
    with gzip.open(tmp_path / "a.npy.gz", "wb", compresslevel=0) as file:
        np.save(file, a)
    assert_allclose(PCA(2, memory=a.nbytes / 2).fit(tmp_path / "a.npy.gz").mean_, a.mean(axis=0))


@pytest.mark.filterwarnings("ignore::eckart.EckartWarning")
@pytest.mark.parametrize(("flags", "scale"), [((), None), (("--scale=false",), False)])
def test_the_recipe_for_cells(command, tmp_path, flags, scale):
    anndata = pytest.importorskip("anndata")
    random = np.random.default_rng(0)
    counts = random.poisson(random.gamma(1, 3, (3, 400)).repeat(40, 0)).astype("f4")
    counts[7, 100:] = 0
    cells = anndata.AnnData(scipy.sparse.csr_matrix(counts))
    cells.obs_names, cells.var_names = [f"c{i}" for i in range(120)], [f"g{j}" for j in range(400)]
    cells.write_h5ad(tmp_path / "a.h5ad")
    command("pca", "a.h5ad", "--recipe", "cells", "--top-variable", 90, *flags, "--model", "m.npz", "--scores", "z.npy")
    expected, saved = np.load(tmp_path / "z.npy"), eckart.load(tmp_path / "m.npz")
    assert expected.shape == (120, 50) and np.isnan(expected).any(axis=1).nonzero()[0].tolist() == [7]
    for data in (tmp_path / "a.h5ad", cells.X, cells.to_df()):
        pca = PCA(recipe="cells", scale=scale, options={"top_variable": 90}, tol=1e-6)
        for scores in (pca.fit_transform(data), saved.transform(data)):
            assert_allclose(scores, expected, atol=1e-4)
        assert_array_equal(pca.kept_features_, saved.kept_features_)
    with pytest.warns(eckart.EckartWarning, match=r"use recipe='cells', or .* with options=\{'values': 'counts'\} "):
        PCA(2).fit(tmp_path / "a.h5ad")
    assert pca.kept_features_.shape == (90,) and pca.inverse_transform(expected[:5]).shape == (5, 90)
    assert_allclose(PCA(**saved.get_params()).fit_transform(counts), expected, atol=1e-2)


def test_genotypes_with_missing_calls(command, tmp_path):
    codes = np.random.default_rng(0).choice(4, (30, 10, 4), p=[0.3, 0.05, 0.35, 0.3])
    (tmp_path / "g.bed").write_bytes(b"\x6c\x1b\x01" + (codes @ [1, 4, 16, 64]).astype("u1").tobytes())
    (tmp_path / "g.bim").write_text("".join(f"1 rs{j} 0 {j + 1} A G\n" for j in range(30)))
    (tmp_path / "g.fam").write_text("".join(f"f s{i} 0 0 1 -9\n" for i in range(40)))
    command("pca", "g.bed", "-k", 3, "--maf", 0.42, "--scores", "z.npy")
    with pytest.warns(eckart.EckartWarning):
        scores = PCA(3, options={"maf": 0.42}).set_output(transform="pandas").fit_transform(tmp_path / "g.bed")
    assert_allclose(scores, np.load(tmp_path / "z.npy"), atol=1e-10)
    assert scores.index[-1] == "s39"


@pytest.mark.skipif(os.uname().sysname != "Linux", reason="other systems require Unicode")
def test_a_name_that_is_not_unicode(x, tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9.npy")
    np.save(path, x)
    assert PCA(2).fit(path).n_samples_ == 300
