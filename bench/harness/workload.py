"""What a workload is. Every module in workloads/ lists its own in WORKLOADS."""

import importlib
import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import workloads
from harness.contenders import Contender
from harness.inputs import Array, Input, npy


@dataclass(frozen=True)
class Workload:
    """One job, the ways to do it, and how to judge their answers."""

    name: str
    input: Input
    truth: Callable[[Path], Array]
    ours: Contender
    peers: Sequence[Contender]
    """The fastest that meets the tolerance is the one that we are judged against."""
    target: float | None = None
    """The least ratio of the peer's time to ours that we aim for."""
    tolerance: float = 1e-6
    residual: Callable[[Path, Path, Array], float] | None = None
    """The relative error of the files that a contender saves, from the input, their folder and the answer."""

    def true_values(self) -> Array:
        """Returns the true answer, which is kept with the input and worked out again only if that is newer."""
        kept = npy(f"{self.name}.truth", lambda: self.truth(self.input.path()))
        if self.input.path().stat().st_mtime > kept.path().stat().st_mtime:
            kept.path().unlink()
        values: Array = np.load(kept.path())
        return values

    def error(self, values: Array) -> float:
        """Returns the largest relative error. Rounding of the largest value is within the tolerance."""
        truth = self.true_values()
        if values.shape != truth.shape or not np.isfinite(values).all():
            return float("inf")
        rounding = 16 * np.finfo(np.float64).eps * np.abs(truth).max()
        return float((np.abs(values - truth) / np.maximum(np.abs(truth), rounding / self.tolerance)).max())


def discover() -> dict[str, Workload]:
    """Returns every workload by name."""
    modules = [importlib.import_module(f"workloads.{m.name}") for m in pkgutil.iter_modules(workloads.__path__)]
    return {workload.name: workload for module in modules for workload in module.WORKLOADS}
