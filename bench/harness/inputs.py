"""The input files, each made once from a fixed seed."""

import gzip
import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
import polars
import scipy.sparse
from numpy.typing import NDArray

Array = NDArray[np.float64]

FASHION_MNIST = Path(os.environ.get("BENCH_FASHION_MNIST", "/usr/share/datasets/fashion-mnist"))


def folder() -> Path:
    """Returns the folder that holds the inputs."""
    return Path(os.environ["BENCH_DATA"])


@dataclass(frozen=True)
class Input:
    """A file in the input folder, and how to write it."""

    name: str
    write: Callable[[BinaryIO], object]

    def path(self) -> Path:
        """Returns the file's path, after making the file if it is absent."""
        path = folder() / self.name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
            try:
                with partial.open("wb") as file:
                    self.write(file)
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)
        return path


def npy(name: str, make: Callable[[], NDArray[np.generic]]) -> Input:
    """Returns an input that holds one array."""
    return Input(f"{name}.npy", lambda file: np.save(file, make()))


def fashion_mnist() -> NDArray[np.uint8]:
    """Returns the training and test images, one per row."""
    parts = []
    for part in ("train", "t10k"):
        path = FASHION_MNIST / f"{part}-images-idx3-ubyte.gz"
        if not path.exists():
            raise SystemExit(
                f"{path} is missing: install Debian's dataset-fashion-mnist, "
                "or name the folder of the images in BENCH_FASHION_MNIST"
            )
        parts.append(np.frombuffer(gzip.decompress(path.read_bytes()), np.uint8, offset=16))
    return np.concatenate(parts).reshape(-1, 28 * 28)


def noisy_images() -> Array:
    """Returns Fashion-MNIST plus uniform noise in [0, 1), so that no narrower type holds the values exactly."""
    images = fashion_mnist()
    return images + np.random.default_rng(0).random(images.shape)


def normal(rows: int, columns: int, seed: int) -> Array:
    """Returns standard normal values."""
    return np.random.default_rng(seed).standard_normal((rows, columns))


def symmetric(n: int, seed: int) -> Array:
    """Returns a symmetric matrix of normal values."""
    a = normal(n, n, seed)
    return (a + a.T) / 2


def decay(rows: int, columns: int, seed: int, dtype: type[np.floating] = np.float64) -> NDArray[np.floating]:
    """Returns G diag(i^-1/2) H plus noise, where G and H are normal."""
    random = np.random.default_rng(seed)
    rank = min(1000, columns)
    right = random.standard_normal((rank, columns)) / np.sqrt(rows * columns * np.arange(1.0, rank + 1))[:, None]
    noise = 0.001 / np.sqrt(max(rows, columns))
    result = np.empty((rows, columns), dtype)
    for block in np.array_split(result, 1 + result.size // 2**23):
        block[:] = random.standard_normal((len(block), rank)) @ right + noise * random.standard_normal(block.shape)
    return result


def topics(documents: int, words: int, seed: int) -> scipy.sparse.csr_array:
    """Returns log(1 + count) for documents of 50 words on 100 topics."""
    random = np.random.default_rng(seed)
    count, length = 100, 50

    def zipf(n: int, exponent: float, shape: tuple[int, int]) -> NDArray[np.int64]:
        weights = np.arange(1.0, n + 1) ** -exponent
        return random.choice(n, shape, p=weights / weights.sum())

    orderings = np.stack([random.permutation(words) for _ in range(count + 1)]).astype(np.int32)
    topic = zipf(count, 0.7, (documents, 1))
    ordering = np.where(random.random((documents, length)) < 0.5, topic, count)
    drawn = orderings[ordering, zipf(words, 0.9, (documents, length))].ravel()
    starts = np.arange(0, drawn.size + 1, length, dtype=np.int32)
    matrix = scipy.sparse.csr_array((np.ones(drawn.size), drawn, starts), shape=(documents, words))
    matrix.sum_duplicates()
    matrix.data = np.log1p(matrix.data)
    return matrix


def write_correlated_csv(file: BinaryIO) -> None:
    """Writes 500,000 rows of 100 correlated normal values, under a header."""
    polars.from_numpy(normal(500_000, 100, 2) @ normal(100, 100, 3)).write_csv(file, float_precision=6)


TALL = npy("tall-noisy", noisy_images)
BYTES = npy("bytes", fashion_mnist)
EMBEDDINGS = npy("embeddings", lambda: decay(500_000, 384, 1, np.float32))
CSV = Input("table.csv", write_correlated_csv)
WIDE = npy("wide", lambda: decay(2_000, 50_000, 4))
SQUARE = npy("square", lambda: decay(10_000, 10_000, 5))
TOPICS = Input("topics.npz", lambda file: scipy.sparse.save_npz(file, topics(200_000, 50_000, 6), compressed=False))
SYMMETRIC = npy("symmetric", lambda: symmetric(2_000, 7))
NORMAL = npy("normal", lambda: normal(2_000, 2_000, 8))
