"""Odd shapes near the main workloads, to show that the gains do not depend on a size."""

from functools import partial

import numpy as np

from harness import inputs
from harness.workload import Workload
from workloads.components import scikit_learn, top


def shape(rows: int, columns: int, k: int, solver: str, dtype: type[np.floating] = np.float64) -> Workload:
    """Returns a PCA of decaying data, against the peer's fastest solver that is accurate there."""
    single = dtype == np.float32
    name, tol = f"{rows}x{columns}" + "f" * single, 1e-4 if single else 1e-6
    source = inputs.npy(name, partial(inputs.decay, rows, columns, rows + columns, dtype))
    return top(f"shape-{name}-k{k}", source, "pca", k, [scikit_learn(k, solver, tol)], 1, tol)


WORKLOADS = [
    shape(2_000_003, 11, 2, "covariance_eigh"),
    shape(300_007, 101, 7, "covariance_eigh"),
    shape(100_003, 769, 129, "covariance_eigh", np.float32),
    shape(30_011, 1531, 300, "covariance_eigh"),
    shape(12_007, 4001, 2, "arpack"),
    shape(12_007, 4001, 300, "covariance_eigh"),
    shape(503, 60_013, 33, "arpack"),
]
