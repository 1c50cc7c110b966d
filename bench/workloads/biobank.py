"""Genotypes from a .bed file to ten components and their scores, against plink2."""

import os
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import BinaryIO

import numpy as np
import scipy.linalg

from harness import inputs, truth
from harness.contenders import Command, Fresh, Job, RunError, Timing, launch
from harness.inputs import Array
from harness.workload import Workload

SAMPLES, VARIANTS, K, MISSING = 5_000, 100_000, 10, 0.01
BATCH = 2_000
MAGIC = b"\x6c\x1b\x01"

# Each population's parent, the drift (F) since that, and its share of the samples. Population 0 is ancestral.
TREE = [
    (0, 0.04, 0.10),  # 1: Africa
    (0, 0.10, 0.00),  # 2: out of Africa
    (2, 0.04, 0.00),  # 3: western Eurasia
    (3, 0.003, 0.45),  # 4: northern Europe
    (3, 0.003, 0.15),  # 5: southern Europe
    (2, 0.02, 0.08),  # 6: South Asia
    (2, 0.07, 0.07),  # 7: East Asia
    (2, 0.15, 0.00),  # 8: the Americas, seen only in admixture
]
ADMIXED = [(1, 4), (5, 8)]  # these pairs share the other samples


def ancestry(random: np.random.Generator) -> Array:
    """Returns each sample's share of each population."""
    shares = [share for _, _, share in TREE]
    shares += [(1 - sum(shares)) / len(ADMIXED)] * len(ADMIXED)
    group = random.choice(len(shares), SAMPLES, p=shares)
    mix = np.zeros((SAMPLES, len(TREE) + 1))
    for i, g in enumerate(group):
        if g < len(TREE):
            mix[i, g + 1] = 1
        else:
            mix[i, list(ADMIXED[g - len(TREE)])] = random.dirichlet([4, 2])
    return mix


def write(bed: BinaryIO) -> None:
    """Draws unlinked variants, as after pruning, by the model of Balding and Nichols.

    Six ancestries give five components. The other five of the ten lie in the bulk of the noise, as the last ones do
    in a real cohort of this size, and are the hard case for any iteration.
    """
    random = np.random.default_rng(0)
    mix = ancestry(random)
    bed.write(MAGIC)
    for _ in range(VARIANTS // BATCH):
        frequencies = [random.uniform(0.05, 0.5, BATCH)]
        for parent, drift, _ in TREE:
            p, size = frequencies[parent].clip(1e-3, 1 - 1e-3), (1 - drift) / drift
            frequencies.append(random.beta(p * size, (1 - p) * size))
        own = (mix @ np.array(frequencies)).T.astype(np.float32)
        first, second, lost = (random.random(own.shape, np.float32) for _ in range(3))
        codes = np.array([3, 2, 0], np.uint8)[(first < own).astype(np.uint8) + (second < own)]
        codes[lost < MISSING] = 1
        bed.write((codes[:, 0::4] | codes[:, 1::4] << 2 | codes[:, 2::4] << 4 | codes[:, 3::4] << 6).tobytes())
    stem = inputs.folder() / "biobank"
    stem.with_suffix(".fam").write_text("".join(f"F{i} S{i} 0 0 0 -9\n" for i in range(SAMPLES)))
    stem.with_suffix(".bim").write_text(
        "".join(f"{1 + 22 * j // VARIANTS}\trs{j + 1}\t0\t{1000 * (j + 1)}\tA\tG\n" for j in range(VARIANTS))
    )


def standardized(path: Path) -> Iterator[Array]:
    """Yields (g - 2p)/sqrt(2p(1 - p)), with 0 for a missing call, for a batch of variants at a time."""
    packed = np.fromfile(path, np.uint8, offset=len(MAGIC)).reshape(VARIANTS, -1)
    of_byte = np.array([2, np.nan, 1, 0])[np.arange(256)[:, None] >> np.arange(0, 8, 2) & 3]
    for batch in np.split(packed, VARIANTS // BATCH):
        g = of_byte[batch].reshape(BATCH, -1)
        p = np.nanmean(g, axis=1, keepdims=True) / 2
        yield np.nan_to_num((g - 2 * p) / np.sqrt(2 * p * (1 - p)), copy=False)


def true_values(path: Path) -> Array:
    """Returns the singular values, from the whole Gram matrix."""
    gram = np.zeros((SAMPLES, SAMPLES))
    for z in standardized(path):
        gram += z.T @ z
    return np.sqrt(truth.descending(scipy.linalg.eigvalsh(gram, subset_by_index=[SAMPLES - K, SAMPLES - 1])))


@cache
def values_of(path: Path, eigenvec: str) -> list[float]:
    """Returns the singular values that go with plink2's vectors. The six digits that it prints of them are too few."""
    u = np.loadtxt(eigenvec.splitlines(), usecols=range(2, 2 + K))
    squares = np.sum([((z @ u) ** 2).sum(axis=0) for z in standardized(path)], axis=0)
    return [float(value) for value in np.sqrt(squares / (u**2).sum(axis=0))]


@dataclass(frozen=True)
class Plink(Fresh):
    """The whole plink2 process."""

    modifiers: str

    @property
    def label(self) -> str:
        return f"plink2 --pca {self.modifiers}"

    def run(self, job: Job) -> Timing:
        if not (plink := shutil.which(os.environ.get("BENCH_PLINK2", "plink2"))):
            raise RunError("install Debian's plink2 and libopenblas0-pthread, or name a plink2 in BENCH_PLINK2")
        threads = os.environ["OPENBLAS_NUM_THREADS"]
        options = ["--pca", str(K), *self.modifiers.split(), "--threads", threads, "--seed", "1"]
        _, seconds, peak = launch([plink, "--bfile", str(job.input.with_suffix("")), *options], job.scratch)
        return Timing(seconds, values_of(job.input, (job.scratch / "plink2.eigenvec").read_text()), peak)


WORKLOADS = [
    Workload(
        "biobank",
        inputs.Input("biobank.bed", write),
        true_values,
        ours=Command(f"pca -k {K} --scores scores.csv"),
        peers=[Plink("meanimpute"), Plink("approx")],
        target=3,
    ),
]
