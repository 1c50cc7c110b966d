import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal

import eckart


@pytest.mark.parametrize("shape", [(300, 12), (5, 12), (1, 1)])
@pytest.mark.parametrize("full", [False, True])
def test_svd_has_numpys_shapes(x, shape, full):
    a = x[: shape[0], : shape[1]]
    u, s, vh = eckart.svd(a, full_matrices=full)
    expected = np.linalg.svd(a, full_matrices=full)
    assert (u.shape, vh.shape) == (expected.U.shape, expected.Vh.shape)
    assert_allclose(s, expected.S)
    assert_allclose(u[:, : len(s)] * s @ vh[: len(s)], a, atol=1e-12)
    assert_allclose(u.T @ u, np.eye(u.shape[1]), atol=1e-12)


def test_svd_of_a_singular_matrix_has_every_value():
    assert_allclose(eckart.svd(np.ones((4, 3)), compute_uv=False).S, [12**0.5, 0, 0], atol=1e-15)


def test_top_triplets(x):
    result = eckart.svd(scipy.sparse.csc_array(x), 3)
    u, s, vh = result
    assert_allclose(s, np.linalg.svd(x)[1][:3], rtol=1e-6)
    assert_allclose(result.frobenius_error, np.linalg.norm(x - u * s @ vh))


@pytest.mark.parametrize(
    ("arguments", "chosen"),
    [({}, slice(None)), ({"k": 2}, slice(10, 12)), ({"k": 2, "which": "smallest"}, slice(2))],
)
@pytest.mark.parametrize("form", [np.asarray, scipy.sparse.csr_array])
def test_eigh_ascends(x, arguments, chosen, form):
    a = np.cov(x.T)
    values, vectors = eckart.eigh(form(a), **arguments)
    assert_allclose(values, np.linalg.eigvalsh(a)[chosen], rtol=1e-6)
    assert_allclose(a @ vectors, vectors * values, atol=1e-6 * 16)


def test_eigh_takes_no_entry_of_a_file_for_a_code(tmp_path):
    a = np.random.default_rng(0).uniform(1, 2, size=(60, 60)).round(3)
    a[::3, 0] = a[0, ::3] = -999 / 2
    np.savetxt(tmp_path / "a.csv", a + a.T, delimiter=",", fmt="%.3f")
    with pytest.raises(eckart.AmbiguityError, match="-999"):
        eckart.svd(tmp_path / "a.csv")
    assert_allclose(eckart.eigh(tmp_path / "a.csv").eigenvalues, np.linalg.eigvalsh(a + a.T), atol=1e-9)


def test_eigh_near_zero():
    assert_allclose(eckart.eigh(np.diag([-5.0, 1, 7]), 1, near=0, eigvals_only=True).eigenvalues, [1])


def test_eigh_refuses_a_matrix_that_is_not_symmetric():
    with pytest.raises(ValueError, match="not symmetric; options={'symmetry': 'yes'}"):
        eckart.eigh([[1, 4], [0, 1]])
    assert_allclose(eckart.eigh([[1, 4], [0, 1]], options={"symmetry": "yes"})[0], [-1, 3])


@pytest.mark.parametrize("form", [np.asarray, np.asfortranarray, scipy.sparse.csr_array])
def test_cur(x, form):
    result = eckart.cur(form(x), 4, row_count=8)
    c, u, r = (m.toarray() if scipy.sparse.issparse(m) else m for m in result)
    assert scipy.sparse.issparse(result.C) == scipy.sparse.issparse(form(x))
    assert (c.shape, r.shape) == ((300, 4), (8, 12))
    assert_array_equal(c, x[:, result.column_indices])
    assert_array_equal(r, x[result.row_indices])
    assert_allclose(result.frobenius_error, np.linalg.norm(x - c @ u @ r))
