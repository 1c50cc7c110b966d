"""Whole decompositions. Eckart's time includes the saving of any vectors, and the peer's does not."""

from pathlib import Path

import numpy as np

from harness import inputs, truth
from harness.contenders import Command, Stopwatch
from harness.inputs import Array
from harness.mkl import on_each_blas
from harness.workload import Workload


def eigh(path: Path, watch: Stopwatch) -> Array:
    """Saves the eigenvectors, in NumPy's ascending order."""
    a = truth.held(path)
    values, vectors = watch.time(lambda: np.linalg.eigh(a))
    np.save("v.npy", vectors)
    return truth.descending(values)


def eigvalsh(path: Path, watch: Stopwatch) -> Array:
    """Finds the values alone."""
    a = truth.held(path)
    return truth.descending(watch.time(lambda: np.linalg.eigvalsh(a)))


def svd(path: Path, watch: Stopwatch) -> Array:
    """Saves both sets of singular vectors."""
    a = truth.held(path)
    u, values, vt = watch.time(lambda: np.linalg.svd(a))
    np.save("u.npy", u)
    np.save("v.npy", vt.T)
    return truth.descending(values)


def residual(a: Array, u: Array, values: Array, v: Array) -> float:
    """Returns the worst of ‖Av - su‖ over the largest s, and of VᵀV - I."""
    misfit = np.linalg.norm(a @ v - u * values, axis=0).max() / np.abs(values).max()
    return float(np.max([misfit, np.abs(v.T @ v - np.eye(len(values))).max()]))


def eigen_residual(path: Path, folder: Path, values: Array) -> float:
    """Checks saved eigenvectors, in ascending or descending order."""
    a, v = np.load(path), np.load(folder / "v.npy")
    ascending = v[:, 0] @ a @ v[:, 0] < v[:, -1] @ a @ v[:, -1]
    return residual(a, v, values[::-1] if ascending else values, v)


def svd_residual(path: Path, folder: Path, values: Array) -> float:
    """Checks saved singular vectors."""
    return residual(np.load(path), np.load(folder / "u.npy"), values, np.load(folder / "v.npy"))


WORKLOADS = [
    Workload(
        "full-eigen",
        inputs.SYMMETRIC,
        truth.eigenvalues,
        ours=Command("eigen --vectors v.npy", key="eigenvalues"),
        peers=on_each_blas("numpy.linalg.eigh", eigh),
        residual=eigen_residual,
        target=1.3,
    ),
    Workload(
        "eigenvalues",
        inputs.npy("symmetric-large", lambda: inputs.symmetric(5_000, 10)),
        truth.eigenvalues,
        ours=Command("eigen", key="eigenvalues"),
        peers=on_each_blas("numpy.linalg.eigvalsh", eigvalsh),
        target=1.3,
    ),
    Workload(
        "full-svd",
        inputs.NORMAL,
        truth.singular_values,
        ours=Command("svd --u u.npy --v v.npy"),
        peers=on_each_blas("numpy.linalg.svd", svd),
        residual=svd_residual,
        target=1.7,
    ),
]
