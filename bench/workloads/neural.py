"""One epoch of an autoencoder on Fashion-MNIST, against PyTorch with the same network and batch."""

from pathlib import Path

import numpy as np

from harness import inputs, truth
from harness.contenders import Command, Fresh, Job, Timing, installed, self_timed
from harness.inputs import Array
from harness.workload import Workload

K, HIDDEN, BATCH = 8, 256, 256


class Training(Workload):
    """Training has no one true answer. The error is the held-out error over PCA's, which both sides must beat."""

    def error(self, values: Array) -> float:
        return float(np.nan_to_num(values[0] / self.true_values()[0], nan=np.inf))


def pca_error(path: Path) -> Array:
    """Returns the mean squared error per entry that K components leave."""
    data = np.load(path)
    kept = np.square(truth.top_singular_values(path, k=K, centre=True)).sum()
    return np.array([data.var(axis=0).mean() - kept / data.size])


class PyTorch(Fresh):
    """The epoch and the held-out error, on data already loaded, after a short epoch to warm up."""

    label = "PyTorch, fused Adam"

    def run(self, job: Job) -> Timing:
        python = installed("torch", "python", "BENCH_TORCH_PYTHON", "pytorch-cpu", "numpy")
        script = Path(__file__).parent.with_name("torch_epoch.py")
        return self_timed([python, str(script), str(job.input), *map(str, (K, HIDDEN, BATCH))], job.scratch)


# Our process also checks the data, and fits a PCA to compare with.
OURS = Command(f"autoencoder -k {K} --hidden {HIDDEN} --batch {BATCH} --epochs 1", key="mse")
WORKLOADS = [Training("autoencoder", inputs.BYTES, pca_error, OURS, [PyTorch()], target=1.2, tolerance=1)]
