"""The smallest eigenvalues of a sparse matrix, against SciPy's shift-invert. Neither side saves the vectors."""

from functools import partial
from pathlib import Path

import numpy as np
import scipy.sparse
from scipy.sparse.linalg import LinearOperator, eigsh, splu

from harness import inputs, truth
from harness.contenders import Command, Peer, Stopwatch
from harness.inputs import Array
from harness.mkl import on_each_blas
from harness.workload import Workload

ROWS, COLUMNS, K, TOLERANCE = 300, 330, 6, 1e-6


def laplacian() -> scipy.sparse.csr_array:
    """Returns the five-point Laplacian of the grid, with a fixed edge."""
    chains = [scipy.sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(n, n)) for n in (ROWS, COLUMNS)]
    return scipy.sparse.csr_array(scipy.sparse.kronsum(*chains))


def true_values(_: Path) -> Array:
    """Returns the least sums of a value of each chain, which are known."""
    down, across = (4 * np.sin(np.pi / 2 * np.arange(1, n + 1) / (n + 1)) ** 2 for n in (ROWS, COLUMNS))
    return truth.descending(np.add.outer(down, across).ravel())[-K:]


def shift_invert(symmetric: bool, path: Path, watch: Stopwatch) -> Array:
    """Runs ARPACK on SuperLU's factor: the default one, or one with a symmetric ordering and no pivoting."""
    a = scipy.sparse.csc_array(truth.held(path))

    def solve() -> Array:
        inverse = None
        if symmetric:
            factor = splu(a, permc_spec="MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})
            inverse = LinearOperator(a.shape, factor.solve, dtype=np.float64)
        values: Array = eigsh(a, K, sigma=0, OPinv=inverse, tol=TOLERANCE, return_eigenvectors=False)
        return values

    return truth.descending(watch.time(solve))


WORKLOADS = [
    Workload(
        "smallest",
        inputs.Input("grid.npz", lambda file: scipy.sparse.save_npz(file, laplacian(), compressed=False)),
        true_values,
        ours=Command(f"eigen -k {K} --which smallest", key="eigenvalues"),
        peers=[
            Peer("eigsh, sigma=0", partial(shift_invert, False)),
            *on_each_blas("eigsh with a symmetric splu", partial(shift_invert, True)),
        ],
        target=1.5,
    ),
]
