"""True answers, worked out in float64 to far below any tolerance."""

from functools import cache
from pathlib import Path

import numpy as np
import polars
import scipy.linalg
import scipy.sparse
import scipy.sparse.linalg

from harness.inputs import Array


def load(path: Path) -> Array | scipy.sparse.csr_array:
    """Reads an input as a Python user would."""
    if path.suffix == ".csv":
        return polars.read_csv(path).to_numpy()
    if path.suffix == ".npz":
        return scipy.sparse.load_npz(path)
    return np.load(path)


@cache
def held(path: Path) -> Array | scipy.sparse.csr_array:
    """Returns an input that stays in memory for a peer's later turns."""
    return load(path)


def top_singular_values(path: Path, k: int, centre: bool) -> Array:
    """Returns the k largest. Squaring costs these no digit that matters."""
    a = load(path).astype(np.float64, copy=False)
    mean = np.asarray(a.mean(axis=0)).ravel() * centre
    if scipy.sparse.issparse(a):
        gram = scipy.sparse.linalg.LinearOperator(
            (len(mean), len(mean)), lambda v: a.T @ (a @ v) - a.shape[0] * (mean @ v) * mean, dtype=np.float64
        )
    else:
        a = a - mean
        gram = a.T @ a if a.shape[0] >= a.shape[1] else a @ a.T
    values = scipy.sparse.linalg.eigsh(gram, k + 5, tol=1e-13, return_eigenvectors=False, rng=0)
    return np.sqrt(descending(values)[:k])


def singular_values(path: Path) -> Array:
    """Returns them all, by QR iteration, which no contender but gonum uses."""
    return descending(scipy.linalg.svd(np.load(path), compute_uv=False, lapack_driver="gesvd"))


def eigenvalues(path: Path) -> Array:
    """Returns those of a symmetric matrix, by QR iteration."""
    return descending(scipy.linalg.eigvalsh(np.load(path), driver="ev"))


def descending(values: Array) -> Array:
    """Returns the values in float64, largest first."""
    return np.sort(values.astype(np.float64))[::-1]
