import copy
import pickle

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import scipy.stats
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import decomposition
from sklearn.datasets import load_iris
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline
from sklearn.utils import estimator_checks as checks

import eckart
from eckart import PCA, TruncatedSVD

ATTRIBUTES = ("components_", "singular_values_", "explained_variance_", "explained_variance_ratio_")
both = pytest.mark.parametrize("kind", [PCA, TruncatedSVD])


def assert_same(ours, theirs, more=()):
    for name in (*ATTRIBUTES, "n_features_in_", *more):
        assert_allclose(getattr(ours, name), getattr(theirs, name), rtol=1e-9, atol=1e-10, err_msg=name)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("estimator", [PCA(), PCA(2, whiten=True, scale=True), TruncatedSVD()], ids=repr)
def test_check_estimator(estimator):
    checks.check_estimator(estimator)


@pytest.mark.filterwarnings("ignore")
@both
@pytest.mark.parametrize(
    "check",
    [
        checks.check_dataframe_column_names_consistency,
        checks.check_get_feature_names_out_error,
        checks.check_transformer_get_feature_names_out,
        checks.check_transformer_get_feature_names_out_pandas,
        checks.check_set_output_transform,
        checks.check_set_output_transform_pandas,
        checks.check_global_output_transform_pandas,
        checks.check_set_output_transform_polars,
        checks.check_global_set_output_transform_polars,
    ],
)
def test_checks_of_names_and_containers(kind, check):
    check(kind.__name__, kind())


@both
def test_parameters_are_scikit_learns(kind):
    assert getattr(decomposition, kind.__name__)().get_params().items() <= kind().get_params().items()


def test_cross_validation_finds_a_planted_rank():
    random = np.random.default_rng(0)
    x = random.normal(size=(100, 3)) @ random.normal(size=(3, 20)) + random.normal(size=(100, 20))
    fitted = PCA("cv").fit(x)
    assert fitted.n_components_ == fitted.cross_validation_.argmin() == 3
    assert not hasattr(PCA(3).fit(x), "cross_validation_")


@pytest.mark.parametrize("n_components", [None, 3, 0.8, "mle"])
@pytest.mark.parametrize("whiten", [False, True])
def test_pca_agrees_with_scikit_learn(x, n_components, whiten):
    ours = PCA(n_components, whiten=whiten).fit(x)
    theirs = decomposition.PCA(n_components, whiten=whiten, svd_solver="full").fit(x)
    assert_same(ours, theirs, ["mean_", "noise_variance_", "n_components_", "n_samples_"])
    assert (abs(ours.singular_values_ - theirs.singular_values_) <= ours.error_estimates_ + 1e-13).all()
    scores = theirs.transform(x)
    assert_allclose(ours.transform(x), scores, atol=1e-10)
    assert_allclose(ours.inverse_transform(scores), theirs.inverse_transform(scores), atol=1e-10)
    if not whiten:
        assert_allclose(ours.get_covariance(), theirs.get_covariance(), atol=1e-10)
        assert_allclose(ours.get_precision(), theirs.get_precision(), atol=1e-10)
        assert_allclose(ours.score_samples(x), theirs.score_samples(x), rtol=1e-10)


def test_all_components_of_wide_data(x):
    assert PCA().fit(x[:5]).components_.shape == (5, 12)


def test_the_density_is_in_the_units_of_the_data(x):
    pca = PCA(4, scale=True, whiten=True).fit(x)
    assert_allclose(pca.score_samples(x), scipy.stats.multivariate_normal(pca.mean_, pca.get_covariance()).logpdf(x))
    assert_allclose(pca.get_covariance() @ pca.get_precision(), np.eye(12), atol=1e-10)
    assert_allclose(PCA(scale=True).fit(x).get_covariance(), np.cov(x.T), atol=1e-10)
    with pytest.raises(ValueError, match="n_components: .* no density"):
        PCA().fit(x[:5]).score(x)


@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_array])
def test_truncated_svd_agrees_with_scikit_learn(x, form):
    data = form(np.where(x > 3, x, 0))
    ours, theirs = TruncatedSVD(4, tol=1e-12), decomposition.TruncatedSVD(4, algorithm="arpack", random_state=0)
    assert_allclose(ours.fit_transform(data), theirs.fit_transform(data), atol=1e-9)
    assert_same(ours, theirs)


@both
def test_partial_fit_is_exact(x, kind):
    estimator = kind(4).partial_fit(x[:1])
    with pytest.raises(eckart.NotFittedError, match="more rows"):
        estimator.transform(x)
    for batch in (x[1:3], x[3:100], scipy.sparse.csr_array(x[100:])):
        estimator = pickle.loads(pickle.dumps(estimator.partial_fit(batch)))
    assert_same(estimator, kind(4).fit(x), ["n_samples_"])
    assert_same(kind(4).fit(x[:50]).partial_fit(x[50:]), estimator)


def test_a_bad_batch_changes_nothing(x):
    pca = PCA(3).partial_fit(x[:100])
    with pytest.raises(ValueError, match="NaN"):
        pca.partial_fit(x[100:] * np.nan)
    assert_same(pca.partial_fit(x[100:]), PCA(3).fit(x))


def test_partial_fit_never_forgets_a_fit(x):
    large = np.tile(x, (300, 1))
    with pytest.raises(ValueError, match="give the first rows to partial_fit"):
        PCA(2).fit(large).partial_fit(x)


@both
def test_copies_give_the_same_bytes(x, kind):
    fitted = kind(3).fit(x)
    for other in (pickle.loads(pickle.dumps(fitted)), copy.deepcopy(fitted)):
        assert_array_equal(other.transform(x), fitted.transform(x))
        assert_array_equal(other.error_estimates_, fitted.error_estimates_)


def test_attributes_cannot_part_from_the_model(x):
    pca = PCA(2).fit(x)
    with pytest.raises(ValueError, match="read-only"):
        pca.components_[0] *= -1
    with pytest.raises(AttributeError, match="cannot be changed"):
        pca.mean_ = 0


def test_grid_search_in_two_processes():
    x, y = load_iris(return_X_y=True, as_frame=True)
    PCA(2).fit(x)  # the workers start from a process that has used the library

    def scores(*kinds):
        pipeline = Pipeline([("reduce", kinds[0]()), ("classify", RidgeClassifier())]).set_output(transform="pandas")
        grid = {"reduce": [kind(random_state=0) for kind in kinds], "reduce__n_components": [1, 3]}
        return GridSearchCV(pipeline, grid, cv=3, n_jobs=2, error_score="raise").fit(x, y).cv_results_

    expected = scores(decomposition.PCA, decomposition.TruncatedSVD)["mean_test_score"]
    assert_allclose(scores(PCA, TruncatedSVD)["mean_test_score"], expected)


def test_set_output_survives_a_clone_and_keeps_the_index(x):
    frame = pd.DataFrame(x, index=range(5, 305)).add_prefix("v")
    pca = sklearn.clone(PCA(2).set_output(transform="pandas"))
    scores = pca.fit_transform(frame)
    assert list(scores) == ["pca0", "pca1"] and scores.index.equals(frame.index)
    assert_array_equal(pca.inverse_transform(scores), pca.inverse_transform(scores.to_numpy()))


def test_options_reach_the_library(x):
    counts = np.round(x**2)
    logged = np.log1p(counts / counts.sum(axis=1, keepdims=True) * 1e4)
    pca = PCA(3, options={"normalize": "total", "log1p": True})
    assert_allclose(pca.fit_transform(counts), PCA(3).fit_transform(logged), atol=1e-10)
    assert (PCA(3, options={"sign": "first"}).fit(x).components_[:, 0] > 0).all()
