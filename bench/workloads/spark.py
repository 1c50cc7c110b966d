"""PCA of Parquet files on a warm Spark cluster, against MLlib. It is listed only where Spark is installed."""

import functools
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness import inputs, truth
from harness.contenders import Fresh, Job, RunError, Timing, program
from harness.workload import Workload

SPARK = Path(__file__).parents[2] / "internal" / "spark"


@functools.cache
def session(images: Path) -> dict[str, dict[str, list[float]]]:
    """Runs the turns of both contenders, all in one session, since they must share its cluster."""
    with tempfile.TemporaryDirectory(prefix="eckart-bench-") as scratch:
        subprocess.run([program("eckart"), "spark", "module", "-o", "eckart_spark.py"], cwd=scratch, check=True)
        script = SPARK / "testdata" / "versus_mllib.py"
        environment = os.environ | {"PYTHONPATH": scratch, "PYTHONDONTWRITEBYTECODE": "1"}
        command = [sys.executable, str(script), str(images), program("eckart")]
        done = subprocess.run(command, cwd=scratch, env=environment, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RunError(f"{script} failed: {done.stderr.strip()}")
    turns: dict[str, dict[str, list[float]]] = json.loads(done.stdout)
    return turns


@dataclass(frozen=True)
class OnSpark(Fresh):
    """The median of one contender's turns in the session. Its memory is not measured."""

    label: str

    def run(self, job: Job) -> Timing:
        turns = session(job.input)[self.label]
        return Timing(statistics.median(turns["seconds"]), turns["values"])


TRUTH = functools.partial(truth.top_singular_values, k=50, centre=True)
OURS = OnSpark("eckart_spark.pca")
FROM_FILES = Workload(
    "spark", inputs.TALL, TRUTH, OURS, [OnSpark("MLlib PCA"), OnSpark("MLlib PCA, caching")], target=3
)
# We still read the files, but MLlib has the rows in a cached DataFrame.
FROM_CACHE = Workload("spark-cached", inputs.TALL, TRUTH, OURS, [OnSpark("MLlib PCA, cached")])
WORKLOADS = [FROM_FILES, FROM_CACHE] if shutil.which("spark-submit") else []
