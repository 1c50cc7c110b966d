"""The square of a matrix, in memory and into a result that is already allocated."""

from pathlib import Path

import numpy as np

from harness import inputs
from harness.contenders import InMemory, Peer, Stopwatch
from harness.inputs import Array, Input
from harness.workload import Workload


def digest(a: Array, square: Array) -> Array:
    """Returns the length of each row of a² + a, which a wrong sign or place would change."""
    lengths: Array = np.linalg.norm(square.astype(np.float64) + a, axis=1)
    return lengths


def true_digest(path: Path) -> Array:
    """Multiplies in float64, with NumPy's own loops and not OpenBLAS."""
    a = np.load(path).astype(np.float64)
    return digest(a, np.einsum("ik,kj->ij", a, a))


def matmul(path: Path, watch: Stopwatch) -> Array:
    """Multiplies with OpenBLAS."""
    a = np.load(path)
    square = np.empty_like(a)
    watch.repeat(lambda: np.matmul(a, a, out=square))
    return digest(a, square)


def multiply(name: str, source: Input, tolerance: float) -> Workload:
    """Returns the workload for one precision."""
    ours, peer = InMemory("blas.Gemm", "-repeat multiply"), Peer("numpy.matmul", matmul)
    return Workload(name, source, true_digest, ours, [peer], target=1.1, tolerance=tolerance)


WORKLOADS = [
    multiply("multiply-64", inputs.NORMAL, 1e-13),
    multiply("multiply-32", inputs.npy("normal32", lambda: np.load(inputs.NORMAL.path()).astype(np.float32)), 1e-5),
]
