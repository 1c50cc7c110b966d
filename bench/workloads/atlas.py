"""The standard recipe for single cells, from an .h5ad file to the components, against scanpy."""

import json
import os
import subprocess
from contextlib import AbstractContextManager
from pathlib import Path

import numpy as np

from harness.contenders import Command, Job, Turn, installed, kept_alive
from harness.inputs import Array, Input
from harness.workload import Workload

USUAL_CELLS = 100_000
CELLS = int(os.environ.get("BENCH_ATLAS_CELLS", USUAL_CELLS))
PBMC3K = os.environ.get("BENCH_PBMC3K", "")


def script(*arguments: str) -> list[str]:
    """Returns the command that runs atlas.py in scanpy's environment."""
    python = installed("scanpy", "python", "BENCH_SCANPY_PYTHON", "scanpy", "libblas=*=*openblas")
    return [python, str(Path(__file__).parent.with_name("atlas.py")), *arguments]


def true_values(path: Path) -> Array:
    """Returns the singular values of the cells after the recipe."""
    return np.array(json.loads(subprocess.check_output(script("truth", str(path)))), np.float64)


class Scanpy:
    """Reading and the whole recipe, in a process that has done both before."""

    label = "scanpy, covariance_eigh"

    def start(self, job: Job) -> AbstractContextManager[Turn]:
        os.environ["NUMBA_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"]
        return kept_alive(script("scanpy", str(job.input)), job.scratch)


def atlas(name: str, *peers: Scanpy) -> Workload:
    """Returns the workload of CELLS cells."""
    cells = Input(f"{name}.h5ad", lambda file: subprocess.check_call(script("make", PBMC3K, file.name, str(CELLS))))
    return Workload(name, cells, true_values, Command("pca --recipe cells"), peers, 8 if peers else None, 1e-4)


# Other sizes show how our memory and time grow. scanpy sits them out: it needs 37 kB for each cell.
ATLAS = atlas("atlas", Scanpy()) if CELLS == USUAL_CELLS else atlas(f"atlas-{CELLS}")
WORKLOADS = [ATLAS] if PBMC3K else []
