"""Everyone's ten best items, from a model of 50 concepts of 30,000 people and 20,000 items."""

import subprocess
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars
import scipy.sparse
from threadpoolctl import threadpool_info, threadpool_limits

from harness import inputs
from harness.contenders import Command, Job, Peer, Stopwatch, Timing, launch, program
from harness.inputs import Array, Input
from harness.workload import Workload

PEOPLE, ITEMS, CONCEPTS, TOP = 30_000, 20_000, 50, 10


def evenly_liked() -> scipy.sparse.csr_array:
    """Returns ratings in which no item is more popular than another, so that none can be passed over."""
    return scipy.sparse.random_array((PEOPLE, ITEMS), density=50 / ITEMS, format="csr", rng=11)


def model_of(name: str, ratings: Callable[[], scipy.sparse.csr_array]) -> Input:
    """Returns the model that both sides start from."""

    def write(file: BinaryIO) -> None:
        with tempfile.NamedTemporaryFile(suffix=".npz") as data:
            scipy.sparse.save_npz(data.name, ratings(), compressed=False)
            fit = [program("eckart"), "concepts", data.name, "-k", str(CONCEPTS), "--tol", "0.01", "-q", "--model", "-"]
            subprocess.run(fit, stdout=file, check=True)

    return Input(f"{name}.model.npz", write)


class Lists(Command):
    """The command whose answer is the mean score at each rank of the table that it writes."""

    def run(self, job: Job) -> Timing:
        name, *flags = self.arguments.split()
        _, seconds, peak = launch([self.eckart(), name, str(job.input), *flags], job.scratch)
        scores = polars.read_csv(job.scratch / "lists.csv")["score"].to_numpy()
        return Timing(seconds, scores.reshape(-1, TOP).mean(axis=0).tolist(), peak)


def numpy_lists(dtype: type[np.floating], block: int, path: Path, watch: Stopwatch) -> Array:
    """Times the products and the selection, with a block of people for each thread at a time. It writes nothing."""
    model = np.load(path)
    people, items = model["coordinates"].astype(dtype), -model["components"].astype(dtype)
    offsets, rated = model["rated_offsets"], model["rated_columns"]
    rater = np.repeat(np.arange(len(people)), np.diff(offsets))
    best, scores = np.empty((len(people), TOP), np.intp), np.empty((len(people), TOP))
    threads = max(pool["num_threads"] for pool in threadpool_info())

    def work(thread: int) -> None:
        space = np.empty((block, items.shape[1]), dtype)
        for first in range(thread * block, len(people), threads * block):
            end = min(first + block, len(people))
            negated = np.matmul(people[first:end], items, out=space[: end - first])
            own = slice(offsets[first], offsets[end])
            negated[rater[own] - first, rated[own]] = np.inf
            chosen = np.argpartition(negated, TOP - 1)[:, :TOP]
            values = np.take_along_axis(negated, chosen, 1)
            order = np.argsort(values)
            best[first:end] = np.take_along_axis(chosen, order, 1)
            scores[first:end] = -np.take_along_axis(values, order, 1)

    with threadpool_limits(1), ThreadPoolExecutor(threads) as pool:
        watch.time(lambda: list(pool.map(work, range(threads))))
    means: Array = scores.mean(axis=0)
    return means


def true_means(path: Path) -> Array:
    """Returns the mean score at each rank, in float64."""
    return numpy_lists(np.float64, 64, path, Stopwatch())


RATINGS: dict[str, Callable[[], scipy.sparse.csr_array]] = {
    "lists": partial(inputs.topics, PEOPLE, ITEMS, 10),
    "lists-even": evenly_liked,
}

WORKLOADS = [
    Workload(
        name,
        model_of(name, ratings),
        truth=true_means,
        ours=Lists("recommend --all -o lists.csv"),
        peers=[
            Peer(f"float32 matmul, argpartition, blocks of {block}", partial(numpy_lists, np.float32, block))
            for block in (64, 128)
        ],
    )
    for name, ratings in RATINGS.items()
]
