"""The parts of the atlas workload that need scanpy's environment.

atlas.py make PBMC3K OUTPUT CELLS   writes an atlas
atlas.py truth ATLAS                prints its true singular values
atlas.py scanpy ATLAS               prints scanpy's time and answer for each line of the input
"""

import json
import resource
import sys
import time
from collections.abc import Iterator

import anndata
import h5py
import numpy as np
import scipy.sparse
from numpy.typing import NDArray

type Array = NDArray[np.float64]

MIN_GENES, MIN_CELLS, TOTAL, GENES, BINS, CLIP, K = 200, 3, 1e4, 2000, 20, 10, 50
BATCH = 100_000


def make(source: str, output: str, cells: int) -> None:
    """Draws cells with replacement, and then each count from a Poisson distribution with that mean."""
    pbmc, random = anndata.read_h5ad(source), np.random.default_rng(0)
    drawn = random.integers(pbmc.n_obs, size=cells)

    def noisy(rows: NDArray[np.int64]) -> scipy.sparse.csr_matrix:
        x = pbmc.X[rows]
        x.data = random.poisson(x.data).astype(np.float32)
        x.eliminate_zeros()
        return x

    obs = pbmc.obs.iloc[drawn].set_axis([f"cell{i}" for i in range(cells)])
    anndata.AnnData(obs=obs, var=pbmc.var).write_h5ad(output)
    with h5py.File(output, "r+") as file:
        anndata.io.write_elem(file, "X", noisy(drawn[:BATCH]))
        for start in range(BATCH, cells, BATCH):
            anndata.io.sparse_dataset(file["X"]).append(noisy(drawn[start : start + BATCH]))


def kept_cells(path: str) -> Iterator[scipy.sparse.csr_array]:
    """Yields the cells that have enough genes, some thousands at a time, in float64."""
    with h5py.File(path) as file:
        counts = anndata.io.sparse_dataset(file["X"])
        for start in range(0, counts.shape[0], 5000):
            x = scipy.sparse.csr_array(counts[start : start + 5000], dtype=np.float64)
            yield x[(x > 0).sum(axis=1) >= MIN_GENES]


def most_dispersed(mean: Array, variance: Array) -> NDArray[np.intp]:
    """Ranks genes by the z-score of their log dispersion among those of a like mean (Satija et al., 2015)."""
    dispersion, level = np.log(variance / mean), np.log1p(mean)
    bins = np.digitize(level, np.linspace(level.min(), level.max(), BINS + 1)[1:-1], right=True)
    score = np.ones_like(mean)  # that of a gene which is alone in its bin
    for peers in (bins == b for b in range(BINS)):
        if peers.sum() > 1:
            score[peers] = (dispersion[peers] - dispersion[peers].mean()) / dispersion[peers].std(ddof=1)
    return np.sort(np.argsort(-score)[:GENES])


def truth(path: str) -> Array:
    """Follows the recipe by its definition, in float64 and without scanpy."""
    expressed = np.sum([(x > 0).sum(axis=0) for x in kept_cells(path)], axis=0) >= MIN_CELLS

    def normalized() -> Iterator[scipy.sparse.csr_array]:
        for x in kept_cells(path):
            x = x[:, expressed]
            yield scipy.sparse.diags_array(TOTAL / x.sum(axis=1)) @ x

    def moments(blocks: Iterator[scipy.sparse.csr_array]) -> tuple[int, Array, Array]:
        counts, sums, squares = zip(*((x.shape[0], x.sum(axis=0), x.power(2).sum(axis=0)) for x in blocks), strict=True)
        n = sum(counts)
        mean = np.sum(sums, axis=0) / n
        return n, mean, (np.sum(squares, axis=0) - n * mean**2) / (n - 1)

    genes = most_dispersed(*moments(normalized())[1:])
    n, mean, variance = moments(x[:, genes].log1p() for x in normalized())
    sums, products = np.zeros(GENES), np.zeros((GENES, GENES))
    for x in normalized():
        z = np.clip((x[:, genes].log1p().toarray() - mean) / np.sqrt(variance), -CLIP, CLIP)
        sums += z.sum(axis=0)
        products += z.T @ z
    values: Array = np.sqrt(np.linalg.eigvalsh(products - np.outer(sums, sums) / n)[::-1][:K])
    return values


def with_scanpy(path: str) -> Array:
    """Goes from the file to the answer in float32 and in place, and drops the other genes before it scales."""
    import scanpy

    cells = scanpy.read_h5ad(path)
    scanpy.pp.filter_cells(cells, min_genes=MIN_GENES)
    scanpy.pp.filter_genes(cells, min_cells=MIN_CELLS)
    scanpy.pp.normalize_total(cells, target_sum=TOTAL)
    scanpy.pp.log1p(cells)
    scanpy.pp.highly_variable_genes(cells, n_top_genes=GENES, n_bins=BINS, subset=True)
    cells.X = cells.X.toarray()  # or scaling would make it dense in float64, which takes longer
    scanpy.pp.scale(cells, max_value=CLIP)
    scanpy.pp.pca(cells, K, svd_solver="covariance_eigh")
    values: Array = np.sqrt(cells.uns["pca"]["variance"].astype(np.float64) * (cells.n_obs - 1))
    return values


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["make", source, output, count]:
            make(source, output, int(count))
        case ["truth", atlas]:
            print(json.dumps(truth(atlas).tolist()))
        case ["scanpy", atlas]:
            for _ in sys.stdin:
                start = time.perf_counter()
                answer = with_scanpy(atlas)
                seconds = time.perf_counter() - start
                peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
                print(json.dumps({"seconds": seconds, "values": answer.tolist(), "peak_bytes": peak}), flush=True)
        case _:
            sys.exit(__doc__)
