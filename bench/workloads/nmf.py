"""Non-negative factorization, to the error of scikit-learn's converged fit."""

import warnings
from functools import cache, partial
from pathlib import Path

import numpy as np
import scipy.sparse
import sklearn
from numpy.typing import NDArray
from sklearn.decomposition import NMF
from sklearn.exceptions import ConvergenceWarning

from harness import inputs, truth
from harness.contenders import Command, Peer, Stopwatch
from harness.inputs import Array, Input
from harness.workload import Workload

K = 20


class Factoring(Workload):
    """A fit may end in another local minimum, so only an error above the reference counts as a miss."""

    def error(self, values: Array) -> float:
        return max(float(np.nan_to_num(values[0] / self.true_values()[0] - 1, nan=np.inf)), 0)


@cache
def single(path: Path) -> NDArray[np.float32] | scipy.sparse.csr_array:
    """Returns the data in float32, in which scikit-learn is fastest."""
    return truth.held(path).astype(np.float32)


def fit(path: Path, watch: Stopwatch, *, iterations: int, tol: float = 0) -> Array:
    """Times coordinate descent from the NNDSVD start, and then measures its error in float64."""
    estimator, data = NMF(K, init="nndsvd", max_iter=iterations, tol=tol, random_state=0), single(path)
    with (
        sklearn.config_context(assume_finite=True),
        warnings.catch_warnings(category=ConvergenceWarning, action="ignore"),
    ):
        w = watch.time(lambda: estimator.fit_transform(data)).astype(np.float64)
    a, h = truth.held(path).astype(np.float64), estimator.components_.astype(np.float64)
    square = (a * a).sum() - 2 * ((a @ h.T) * w).sum() + ((w.T @ w) * (h @ h.T)).sum()
    return np.array([np.sqrt(square)])


def converged(path: Path) -> Array:
    """Returns the error at which scikit-learn stops by its default tolerance."""
    return fit(path, Stopwatch(), iterations=2000, tol=1e-4)


def workload(name: str, source: Input, iterations: int, tolerance: float, target: float | None = None) -> Workload:
    """The peer is told the fewest iterations that bring it within the tolerance. Eckart stops by its own rule."""
    peer = Peer(f"scikit-learn NMF, {iterations} iterations", partial(fit, iterations=iterations))
    ours = Command(f"nmf -k {K} --scores w.npy --vectors h.npy", key="frobenius_error")
    return Factoring(name, source, converged, ours, [peer], target, tolerance)


IMAGES = inputs.npy("bytes-10000", lambda: inputs.fashion_mnist()[-10_000:])

# On the images the two end in different minima, and that of Eckart is 0.03% higher.
WORKLOADS = [workload("nmf", inputs.TOPICS, 8, 1e-6, target=3), workload("nmf-dense", IMAGES, 210, 1e-3)]
