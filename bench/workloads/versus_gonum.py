"""The library against gonum, which is what a Go program would otherwise call."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from harness import inputs, truth
from harness.contenders import InMemory
from harness.inputs import Array, Input
from harness.workload import Workload


def versus(name: str, job: str, source: Input, answer: Callable[[Path], Array], theirs: str, flags: str) -> Workload:
    """Returns a workload that runs one job in both libraries."""
    ours, peer = InMemory(f"eckart {job}", f"{flags} {job}"), InMemory(f"gonum {theirs}", f"{flags} gonum-{job}")
    return Workload(f"gonum-{name}", source, answer, ours, [peer])


def decompositions(n: int) -> list[Workload]:
    """Returns the eigen-decomposition and the SVD of order n, with their vectors."""
    symmetric = inputs.npy(f"symmetric-{n}", lambda: inputs.symmetric(n, 9))
    normal = inputs.npy(f"normal-{n}", lambda: inputs.normal(n, n, 10))
    flags = "-repeat" if n < 1000 else ""
    return [
        versus(f"eigen-{n}", "eigen", symmetric, truth.eigenvalues, "mat.EigenSym", flags),
        versus(f"svd-{n}", "svd", normal, truth.singular_values, "mat.SVD", flags),
    ]


TALL_CUT = inputs.npy("tall-5000", lambda: inputs.fashion_mnist()[:5000].astype(np.float64))

WORKLOADS = [
    versus("pca", "pca", TALL_CUT, partial(truth.top_singular_values, k=50, centre=True), "stat.PC", "-k 50"),
    *(workload for n in (4, 32, 200, 1000) for workload in decompositions(n)),
]
