"""The Python package, in the process that holds the data."""

import os
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

import numpy as np

from harness import inputs, truth
from harness.contenders import Peer, RunError, Stopwatch
from harness.inputs import Array
from harness.workload import Workload
from workloads.components import scikit_learn


class Package(Peer):
    """A function that imports eckart, which is built from this checkout when the workload starts."""

    def python(self, scratch: Path) -> list[str]:
        root = Path(__file__).parents[2]
        package = shutil.copytree(root / "python" / "src" / "eckart", scratch / "eckart")
        library = package / ("libeckart.dylib" if sys.platform == "darwin" else "libeckart.so")
        build = ["go", "build", "-buildmode=c-shared", "-trimpath", "-tags=netgo,osusergo", "-ldflags=-s"]
        if subprocess.call([*build, "-o", library, "./python/capi"], cwd=root, env={**os.environ, "CGO_ENABLED": "1"}):
            raise RunError("the Python package could not be built; it needs a C compiler")
        return [sys.executable]  # which runs in scratch, and so finds it


def fit(path: Path, watch: Stopwatch) -> Array:
    """Times the fit. The peak shows whether the data was copied."""
    from eckart import PCA

    data = truth.held(path)
    return np.asarray(watch.time(lambda: PCA(50).fit(data)).singular_values_)


ANSWER = partial(truth.top_singular_values, k=50, centre=True)

WORKLOADS = [
    Workload("python", inputs.TALL, ANSWER, Package("eckart.PCA", fit), [scikit_learn(50, "covariance_eigh")], 1.9),
]
