import pickle
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import decomposition
from sklearn.exceptions import NotFittedError
from sklearn.utils import estimator_checks as checks

import eckart
from eckart import KernelPCA


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", [KernelPCA(), KernelPCA(2, kernel="rbf", scale=True)], ids=repr)
def test_check_estimator(estimator):
    checks.check_estimator(estimator)
    checks.check_dataframe_column_names_consistency("KernelPCA", estimator)
    checks.check_set_output_transform_pandas("KernelPCA", estimator)


def test_parameters_are_scikit_learns():
    assert decomposition.KernelPCA().get_params().items() <= KernelPCA().get_params().items()
    assert not hasattr(KernelPCA(), "partial_fit")


@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly", "sigmoid", "cosine"])
def test_agrees_with_scikit_learn(x, kernel):
    old, new = (x[:200] - 3) / 4, (x[200:] - 3) / 4
    settings = {"kernel": kernel, "coef0": 0.5, "degree": 2, "fit_inverse_transform": True, "alpha": 5}
    ours = KernelPCA(4, **settings).fit(old)
    theirs = decomposition.KernelPCA(4, eigen_solver="dense", **settings).fit(old)
    assert_allclose(ours.eigenvalues_, theirs.eigenvalues_, rtol=1e-10)
    assert_allclose(ours.eigenvectors_, theirs.eigenvectors_, atol=1e-10)
    scores = theirs.transform(new)
    assert_allclose(ours.transform(new), scores, atol=1e-10)
    assert_allclose(ours.inverse_transform(scores), theirs.inverse_transform(scores), atol=1e-9)


@pytest.mark.filterwarnings("ignore:the axes are approximate")
def test_a_model_is_kept(x, tmp_path):
    fitted = KernelPCA(3, kernel="poly", coef0=0, scale=True, landmarks=200).fit(x)
    fitted.save(tmp_path / "model.npz")
    loaded = eckart.load(tmp_path / "model.npz")
    assert (loaded.kernel, loaded.coef0, loaded.landmarks, loaded.gamma_) == ("poly", 0, 200, 1 / 12)
    for other in loaded, pickle.loads(pickle.dumps(fitted)):
        assert_array_equal(other.transform(x), fitted.transform(x))
    with pytest.raises(NotFittedError, match="fit_inverse_transform"):
        fitted.inverse_transform(fitted.transform(x))


@pytest.mark.filterwarnings("ignore:values 2 and 3 are tied")
@pytest.mark.parametrize(("size", "code"), [(10, "kernel-too-narrow"), (1e-3, "kernel-too-wide")])
def test_the_advice_for_gamma_can_be_followed(x, size, code):
    with pytest.warns(eckart.EckartWarning, match=code) as caught:
        KernelPCA(2, kernel="rbf").fit(size * x)
    (gamma,) = re.findall(r"use gamma=(\S+),", " ".join(str(w.message) for w in caught))
    assert KernelPCA(2, kernel="rbf", gamma=float(gamma)).fit(size * x).remarks_ == []


@pytest.mark.filterwarnings(r"ignore:.*\[rows-(dropped|incomplete)\]")
def test_incomplete_rows(x):
    gaps = x.copy()
    gaps[0, 2] = np.nan
    scores = KernelPCA(2, options={"missing": "drop"}).fit_transform(gaps)
    assert np.isnan(scores[0]).all()
    assert_allclose(scores[1:], KernelPCA(2).fit_transform(x[1:]), atol=1e-10)
    with pytest.raises(ValueError, match="needs complete rows"):
        KernelPCA(2, fit_inverse_transform=True, options={"missing": "zero"}).fit(gaps)
