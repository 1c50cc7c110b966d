import pickle

import numpy as np
import pytest
import scipy.optimize
import scipy.sparse
import scipy.special
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import decomposition
from sklearn.utils import estimator_checks as checks

import eckart
from eckart import NMF


@pytest.fixture
def counts():
    random = np.random.default_rng(2)
    return random.poisson(random.gamma(0.5, 2, (80, 3)) @ random.gamma(0.5, 2, (3, 15))).astype(float)


@pytest.mark.filterwarnings("ignore")
def test_check_estimator():
    checks.check_estimator(NMF(max_iter=20))


def test_parameters_are_scikit_learns():
    assert decomposition.NMF().get_params().keys() <= NMF().get_params().keys()


@pytest.mark.parametrize(("loss", "solver"), [("frobenius", "cd"), ("kullback-leibler", "mu")])
def test_error_is_no_worse_than_scikit_learns(counts, loss, solver):
    parameters = {"beta_loss": loss, "solver": solver, "max_iter": 1000}
    theirs = decomposition.NMF(3, random_state=0, **parameters).fit(counts)
    for x in (counts, scipy.sparse.csr_array(counts)):
        ours = NMF(3, **parameters)
        back = ours.inverse_transform(ours.fit_transform(x))
        square = np.square(counts - back) if solver == "cd" else 2 * scipy.special.kl_div(counts, back)
        assert_allclose(ours.reconstruction_err_, np.sqrt(square.sum()), rtol=1e-6)
        assert ours.converged_
        assert ours.reconstruction_err_ <= theirs.reconstruction_err_ * (1 + 1e-5)
        assert_allclose(ours.best_frobenius_error_, np.linalg.norm(np.linalg.svd(counts)[1][3:]))


def test_scores_are_scipys(counts):
    ours = NMF(5).fit(counts)
    assert_allclose(ours.transform(counts), [scipy.optimize.nnls(ours.components_.T, r)[0] for r in counts], atol=1e-9)


def test_saved_and_pickled(counts, tmp_path):
    ours = NMF(3, beta_loss="kullback-leibler", options={"tfidf": True}).fit(counts)
    ours.save(tmp_path / "parts.npz")
    for other in (eckart.load(tmp_path / "parts.npz"), pickle.loads(pickle.dumps(ours))):
        assert isinstance(other, NMF)
        assert_array_equal(other.transform(counts), ours.transform(counts))
        assert_array_equal(other.fit(counts).components_, ours.components_)


def test_what_it_cannot_do_is_said(counts):
    with pytest.warns(eckart.EckartWarning, match="max_iter.*not-converged"):
        assert not NMF(3, max_iter=1).fit(counts).converged_
    for parameters in ({"alpha_W": 0.1}, {"init": "custom"}, {"beta_loss": "itakura-saito"}, {"n_components": 16}):
        with pytest.raises(ValueError, match=next(iter(parameters))):
            NMF(**parameters).fit(counts)
    counts[4, 2] = -1
    with pytest.raises(ValueError, match="row 5, column 3.*negative"):
        NMF(3).fit(counts)
