"""Kernel PCA."""

from pathlib import Path

import numpy as np
import scipy.sparse.linalg
from sklearn.decomposition import KernelPCA

from harness.contenders import Command, Peer, Stopwatch
from harness.inputs import Array, decay, npy
from harness.truth import descending, held
from harness.workload import Workload

K = 10
GAMMA = 0.01


def standardized() -> Array:
    """Returns 10,000 rows of 100 correlated columns, each with a variance of 1, for which gamma is the usual one."""
    x = decay(10_000, 100, 9).astype(np.float64)
    result: Array = (x - x.mean(axis=0)) / x.std(axis=0)
    return result


def eigenvalues(path: Path) -> Array:
    """Returns the largest of the centred kernel matrix."""
    x = np.load(path)
    squares = (x * x).sum(axis=1)
    kernel = 2 * x @ x.T
    kernel -= squares
    kernel -= squares[:, None]
    kernel *= GAMMA
    np.exp(kernel, out=kernel)
    kernel -= kernel.mean(axis=0)
    kernel -= kernel.mean(axis=1)[:, None]
    return descending(scipy.sparse.linalg.eigsh(kernel, K, which="LA", tol=1e-13, return_eigenvectors=False, rng=0))


def arpack(tol: float) -> Peer:
    """Returns scikit-learn, stopping at a relative residual."""

    def solve(path: Path, watch: Stopwatch) -> Array:
        x = held(path)
        model = KernelPCA(K, kernel="rbf", gamma=GAMMA, eigen_solver="arpack", tol=tol, copy_X=False, random_state=0)
        return descending(watch.time(lambda: model.fit(x)).eigenvalues_)

    return Peer(f"scikit-learn, ARPACK, tol={tol:g}", solve)


WORKLOADS = [
    Workload(
        "kpca",
        npy("kpca", standardized),
        eigenvalues,
        Command(f"kpca -k {K} --gamma {GAMMA}", key="eigenvalues"),
        [arpack(1e-6), arpack(1e-4)],
        target=3,
    )
]
