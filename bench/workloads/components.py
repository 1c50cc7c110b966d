"""The leading components or singular triplets of a large matrix."""

import os
from collections.abc import Sequence
from contextlib import AbstractContextManager
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import BinaryIO

import numpy as np
import sklearn
from numpy.typing import NDArray
from scipy.sparse import load_npz
from scipy.sparse.linalg import svds
from sklearn.decomposition import PCA, TruncatedSVD

from harness import inputs, truth
from harness.contenders import Command, Contender, Job, Peer, Stopwatch, Turn, installed, kept_alive
from harness.inputs import Array, Input
from harness.workload import Workload


def fit(estimator: PCA | TruncatedSVD, path: Path, watch: Stopwatch) -> Array:
    """Times an estimator at its best, which is without its check for NaN."""
    data = truth.held(path)
    if getattr(estimator, "svd_solver", "") == "arpack" and isinstance(data, np.ndarray):
        # This solver overwrites the data, so each turn gets them again, in the same memory.
        np.copyto(data, np.load(path, mmap_mode="r"))
    with sklearn.config_context(assume_finite=True):
        return truth.descending(watch.time(lambda: estimator.fit(data)).singular_values_)


def scikit_learn(k: int, solver: str, tol: float = 1e-6) -> Peer:
    """Returns scikit-learn's PCA, which may centre the data in place."""
    estimator = PCA(k, svd_solver=solver, tol=tol, copy=False, random_state=0)
    return Peer(f"scikit-learn PCA, {solver}", partial(fit, estimator))


def onedal(k: int, path: Path, watch: Stopwatch) -> Array:
    """Fits Intel's replacement for scikit-learn's PCA."""
    from sklearnex.decomposition import PCA

    threads = int(os.environ["OMP_NUM_THREADS"])
    return fit(PCA(k, svd_solver="covariance_eigh", copy=False, n_jobs=threads), path, watch)


@cache
def single(path: Path) -> NDArray[np.float32]:
    """Returns the data in the only type that faiss takes."""
    return np.asarray(np.load(path), np.float32)


def faiss_pca(k: int, path: Path, watch: Stopwatch) -> Array:
    """Fits every row, where faiss would draw a sample. Its eigenvalues are those of the centred AᵀA."""
    import faiss

    data = single(path)
    estimator = faiss.PCAMatrix(data.shape[1], k)
    estimator.max_points_per_d = len(data)
    watch.time(lambda: estimator.train(data))
    return np.sqrt(truth.descending(faiss.vector_to_array(estimator.eigenvalues))[:k])


def covariance_peers(k: int) -> list[Peer]:
    """Returns the peers for tall data that are installed. oneDAL exists only for x86-64."""
    optional = {
        "sklearnex": Peer("oneDAL PCA", partial(onedal, k)),
        "faiss": Peer("faiss PCAMatrix", partial(faiss_pca, k)),
    }
    return [scikit_learn(k, "covariance_eigh"), *(peer for module, peer in optional.items() if find_spec(module))]


def from_csv(path: Path, watch: Stopwatch) -> Array:
    """Times the reading too, since that is the job."""
    with sklearn.config_context(assume_finite=True):
        return truth.descending(watch.time(lambda: PCA(10, copy=False).fit(truth.load(path))).singular_values_)


def propack(path: Path, watch: Stopwatch) -> Array:
    """Finds 50 triplets with SciPy's fastest accurate solver."""
    data = truth.held(path)
    return truth.descending(watch.time(lambda: svds(data, 50, solver="propack", tol=1e-6, rng=0))[1])


class RSpectra:
    """Finds 50 triplets of a sparse matrix in R. Its memory is not measured."""

    label = "RSpectra svds"

    def start(self, job: Job) -> AbstractContextManager[Turn]:
        def write(file: BinaryIO) -> None:
            a = load_npz(job.input).tocsc()
            np.concatenate([a.shape, [a.nnz], a.indptr, a.indices]).astype(np.int32).tofile(file)
            a.data.tofile(file)

        rscript = installed("r", "Rscript", "BENCH_RSCRIPT", "r-rspectra")
        script, columns = Path(__file__).parent.with_name("rspectra.R"), Input(f"{job.input.stem}.csc", write)
        return kept_alive([rscript, str(script), str(columns.path()), "50"], job.scratch)


def top(
    name: str, source: Input, job: str, k: int, peers: Sequence[Contender], target: float, tol: float = 1e-6
) -> Workload:
    """Returns the workload of "eckart JOB -k K"."""
    answer = partial(truth.top_singular_values, k=k, centre=job == "pca")
    return Workload(name, source, answer, Command(f"{job} -k {k}"), peers, target, tol)


PROPACK = Peer("SciPy svds, PROPACK", propack)
RANDOMIZED = Peer("scikit-learn TruncatedSVD", partial(fit, TruncatedSVD(50, random_state=0)))

WORKLOADS = [
    top("tall", inputs.TALL, "pca", 50, covariance_peers(50), 2),
    top("embeddings", inputs.EMBEDDINGS, "pca", 64, covariance_peers(64), 1.8, tol=1e-4),
    top("bytes", inputs.BYTES, "pca", 50, [scikit_learn(50, "covariance_eigh")], 3),
    top("wide", inputs.WIDE, "pca", 20, [scikit_learn(20, "arpack")], 6),
    top("square", inputs.SQUARE, "svd", 50, [PROPACK, RANDOMIZED], 7),
    top("sparse-svd", inputs.TOPICS, "svd", 50, [PROPACK, RSpectra(), RANDOMIZED], 8),
    top("sparse-pca", inputs.TOPICS, "pca", 50, [scikit_learn(50, "arpack")], 10),
    top("csv", inputs.CSV, "pca", 10, [Peer("polars, then scikit-learn PCA", from_csv)], 4),
]
