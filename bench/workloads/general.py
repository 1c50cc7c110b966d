"""A general matrix, with its vectors saved. Eckart's time includes the saving, and the peer's does not."""

from pathlib import Path

import numpy as np
import scipy.linalg

from harness import inputs, truth
from harness.contenders import Command, Stopwatch
from harness.inputs import Array
from harness.mkl import on_each_blas
from harness.workload import Workload


def real_parts(path: Path) -> Array:
    """Returns those of the eigenvalues, in complex arithmetic, which no contender uses."""
    return truth.descending(scipy.linalg.eigvals(np.load(path).astype(np.complex128)).real)


def eig(path: Path, watch: Stopwatch) -> Array:
    """Saves the eigenvectors, in descending order of the real parts of their values."""
    a = truth.held(path)
    values, vectors = watch.time(lambda: np.linalg.eig(a))
    vectors = vectors[:, np.argsort(-values.real)]
    np.save("re.npy", vectors.real)
    np.save("im.npy", vectors.imag)
    return truth.descending(values.real)


def residual(path: Path, folder: Path, values: Array) -> float:
    """Returns the worst of ‖Av - λv‖ over the largest value, and of ‖v‖ - 1. Im λ is taken from vᴴAv."""
    v = np.load(folder / "re.npy") + 1j * np.load(folder / "im.npy")
    images = np.load(path) @ v
    misfit = np.linalg.norm(images - v * (values + 1j * (v.conj() * images).sum(axis=0).imag), axis=0).max()
    return float(np.max([misfit / np.abs(values).max(), np.abs(np.linalg.norm(v, axis=0) - 1).max()]))


WORKLOADS = [
    Workload(
        "general",
        inputs.npy("general", lambda: inputs.normal(1_000, 1_000, 9)),
        real_parts,
        ours=Command("eigen --vectors re.npy --vectors-imag im.npy", key="eigenvalues"),
        peers=on_each_blas("numpy.linalg.eig", eig),
        residual=residual,
        target=1,
    ),
]
