"""CUR beside the SVD that it starts from, and one recommendation over 50,000 items."""

from functools import partial
from pathlib import Path
from typing import Literal

import numpy as np

from harness import inputs, truth
from harness.contenders import Command, InMemory, Peer, Stopwatch
from harness.inputs import Array
from harness.workload import Workload

ITEMS, CONCEPTS, RATED, TOP = 50_000, 50, 20, 10
RATED_ITEMS = np.arange(RATED) * (ITEMS // RATED)
RATINGS = 1.0 + np.arange(RATED) % 5


def true_scores(path: Path) -> Array:
    """Projects the query onto the rows by least squares, with no SVD."""
    a, query = np.load(path), np.zeros(ITEMS)
    query[RATED_ITEMS] = RATINGS
    return truth.descending(np.delete(np.linalg.solve(a @ a.T, a @ query) @ a, RATED_ITEMS))[:TOP]


def recommend(order: Literal["C", "F"], path: Path, watch: Stopwatch) -> Array:
    """Times a matrix-vector product and the choice of the best ten."""
    components = np.array(np.linalg.svd(np.load(path), full_matrices=False).Vh, order=order)

    def query() -> Array:
        scores: Array = (components[:, RATED_ITEMS] @ RATINGS) @ components
        scores[RATED_ITEMS] = -np.inf
        return truth.descending(scores[np.argpartition(scores, -TOP)[-TOP:]])

    watch.repeat(query)
    return query()


WORKLOADS = [
    Workload(
        "cur",
        inputs.TOPICS,
        truth=partial(truth.top_singular_values, k=50, centre=False),
        ours=Command("cur -k 50"),
        peers=[Command("svd -k 50")],
        target=1 / 2,
    ),
    Workload(
        "query",
        inputs.npy("items", lambda: inputs.normal(CONCEPTS, ITEMS, 9)),
        truth=true_scores,
        ours=InMemory("Query, Recommend", f"-k {CONCEPTS} -repeat recommend"),
        peers=[
            Peer("matmul, argpartition", partial(recommend, "C")),
            Peer("the same, with an item's values together", partial(recommend, "F")),
        ],
        target=1 / 1.5,
    ),
]
