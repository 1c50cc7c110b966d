import pickle
import re

import numpy as np
import pandas as pd
import pytest
import scipy.sparse

import eckart
from eckart import PCA, File, TruncatedSVD
from eckart._errors import Wording


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (PCA(13), "n_components=13 must be between 1 and n_features=12"),
        (PCA(0), "n_components must be a whole number of at least 1"),
        (PCA(1.5), "n_components must be"),
        (PCA("best"), "n_components: "),
        (PCA(tol=3), "tol: "),
        (PCA(tol=np.nan), "tol must be finite"),
        (PCA(whiten="yes"), 'whiten: "yes" is not true or false'),
        (PCA(missing="guess"), "missing: "),
        (PCA(svd_solver="fast"), "svd_solver must be one of auto, "),
        (PCA(random_state=2**70), "random_state: "),
        (PCA(threads=0), "threads must be"),
        (PCA(memory="2GB"), "memory must be a number of bytes"),
        (PCA(options={"rank_tol": -1}), "options={'rank_tol': ...}: "),
        (PCA(options={"colour": 1}), 'there is no option "colour"; there are '),
        (PCA(options={"k": 1}), "use the parameter n_components"),
        (TruncatedSVD(algorithm=None), "algorithm must be"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_messages_name_the_parameter(x, estimator, message):
    with pytest.raises(ValueError, match=re.escape(message)):
        estimator.fit(x)


def test_missing_values(x):
    frame = pd.DataFrame(x).add_prefix("v")
    frame.iloc[4, 2] = np.nan
    for data in (frame, frame.astype("Float64"), np.ma.masked_array(x, frame.isna())):
        with pytest.raises(ValueError, match=r'row 5, column (3|"v2") \(counting from 1\): .*NaN.*set missing'):
            PCA(2).fit(data)
    with pytest.warns(eckart.EckartWarning, match=r"\(see missing\) \[rows-dropped\]") as caught:
        pca = PCA(missing="drop").fit(frame)
    assert (pca.n_samples_, caught[0].filename, caught[0].message.code) == (299, __file__, "rows-dropped")
    assert pickle.loads(pickle.dumps(caught[0].message)).code == "rows-dropped"
    assert "rows-dropped" in [remark.code for remark in pca.remarks_]


def test_advice_names_the_parameter(x):
    with pytest.warns(eckart.EckartWarning, match=r"\bscale\b.*\[dominant-column\]"):
        PCA(2).fit(x * ([1e4] + [1] * 11))


@pytest.mark.parametrize("value", ["0.02", "1e-05", "1.02e-05", "-3", "12"])
def test_advice_keeps_a_number_whole(value):
    assert Wording({}, ()).text(f"use Options.Rare {value}.") == f"use options={{'rare': {value}}}."


def test_each_reading_can_be_pasted(x, tmp_path):
    coded = x.copy()
    coded[::20, 1] = -999
    path = tmp_path / "Options.K.csv"
    np.savetxt(path, coded, delimiter=",")
    with pytest.raises(eckart.AmbiguityError, match=r"Options\.K\.csv") as caught:
        PCA(2).fit(path)
    cures = re.findall(r"use File\((.*?)\)", str(caught.value))
    assert cures == ["na=-999", "real=-999"]
    with pytest.warns(eckart.EckartWarning):
        rows = [PCA(2, missing="drop").fit(File(path, **eval(f"dict({cure})"))).n_samples_ for cure in cures]
    assert rows == [285, 300]


def test_bad_data(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.csv"):
        PCA().fit(tmp_path / "absent.csv")
    with pytest.raises(ValueError, match="column 'name' holds"):
        PCA().fit(pd.DataFrame({"a": [1, 2], "name": ["p", "q"]}))
    with pytest.raises(ValueError, match="reads its data twice"):
        PCA().fit_transform("-")


@pytest.mark.parametrize("form", ["csr", "csc"])
@pytest.mark.parametrize(
    ("part", "damage"),
    [
        ("indices", [0, 1, 10**9]),
        ("indices", [0, -1, 2]),
        ("indices", np.array([0, 1, 2**32 + 2])),
        ("indices", [0]),
        ("indptr", [0, 2, 1, 3]),
        ("indptr", [0, 1, 2, 10**9]),
        ("indptr", [-5, 1, 2, 3]),
        ("indptr", [0, 1]),
        ("indptr", []),
        ("data", [1]),
    ],
)
def test_damaged_sparse_matrices(form, part, damage):
    a = scipy.sparse.eye_array(3, format=form)
    model = PCA(2).fit([[1, 2, 4], [3, 1, 1], [0, 7, 2]])
    setattr(a, part, np.array(damage, getattr(damage, "dtype", getattr(a, part).dtype)))
    for use in (PCA(1).fit, model.transform, model.inverse_transform, eckart.svd, eckart.eigh):
        with pytest.raises(ValueError):
            use(a)


@pytest.mark.parametrize(
    "data",
    [
        np.broadcast_to(1.0, (10**6, 10**6)),
        np.broadcast_to(np.uint8(1), (2**31 - 4, 2**24)),
        scipy.sparse.coo_array(([1.0], ([5], [7])), shape=(2**31 - 4, 2**31 - 4)),
        scipy.sparse.csr_array(([1.0], [7], [0, 1, 1, 1]), shape=(3, 2**31 - 4)),
    ],
    ids=["square", "bytes", "coo", "csr"],
)
def test_work_beyond_the_machine_is_refused(data):
    for use in (PCA(memory=4e9).fit, PCA(memory=4e9).partial_fit, lambda a: eckart.svd(a, memory=4e9)):
        with pytest.raises(MemoryError, match="raise memory"):
            use(data)


def test_a_limit_above_the_machines_is_cut():
    with pytest.raises(MemoryError):
        eckart.eigh(np.broadcast_to(1.0, (10**7, 10**7)), memory=1e18)
