"""Encoding the embeddings with a fitted model, from file to file."""

import subprocess
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np
import sklearn
from sklearn.decomposition import PCA

from harness import inputs, truth
from harness.contenders import Command, Job, Peer, Stopwatch, Timing, launch, program
from harness.inputs import Array, Input
from harness.workload import Workload

K = 64


def write_model(file: BinaryIO) -> None:
    """Fits the model that both sides apply."""
    fit = [program("eckart"), "pca", str(inputs.EMBEDDINGS.path()), "-k", str(K), "--quiet", "--model", "-"]
    subprocess.run(fit, stdout=file, check=True)


MODEL = Input("embeddings.model.npz", write_model)


def lengths(path: Path) -> Array:
    """Returns the lengths of the columns of scores, which are the singular values."""
    return truth.descending(np.linalg.norm(np.load(path).astype(np.float64), axis=0))


class Transform(Command):
    """The command that takes a model before its input, and whose answer is a file."""

    def run(self, job: Job) -> Timing:
        name, *flags = self.arguments.split()
        _, seconds, peak = launch([self.eckart(), name, str(MODEL.path()), str(job.input), *flags], job.scratch)
        return Timing(seconds, lengths(job.scratch / "z.npy").tolist(), peak)


def scikit_learn(path: Path, watch: Stopwatch) -> Array:
    """Times the loading, the transform and the saving."""
    model, estimator = np.load(MODEL.path()), PCA(K)
    estimator.mean_ = model["mean"].astype(np.float32)
    estimator.components_ = model["components"].astype(np.float32)
    estimator.explained_variance_ = model["explained_variance"].astype(np.float32)
    with sklearn.config_context(assume_finite=True):
        watch.time(lambda: np.save("z.npy", estimator.transform(np.load(path))))
    return lengths(Path("z.npy"))


WORKLOADS = [
    Workload(
        "transform",
        inputs.EMBEDDINGS,
        partial(truth.top_singular_values, k=K, centre=True),
        ours=Transform("transform -o z.npy"),
        peers=[Peer("scikit-learn PCA.transform, saved", scikit_learn)],
        target=1,
        tolerance=1e-4,
    )
]
