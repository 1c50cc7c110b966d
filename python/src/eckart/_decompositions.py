"""The functions svd, eigh and cur."""

import importlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from eckart import _settings
from eckart._data import Data, Rows, describe
from eckart._errors import Remark, warn
from eckart._native import call, resources
from eckart._settings import Options, RandomState

Floats: TypeAlias = NDArray[np.float64]


@dataclass(frozen=True, eq=False, kw_only=True)
class _Result:
    error_estimates: Floats
    """A realistic absolute error for each value."""
    solver: str
    remarks: list[Remark]


@dataclass(frozen=True, eq=False)
class SVDResult(_Result):
    """A ≈ U @ diag(S) @ Vh. It unpacks as `U, S, Vh`, which have no vectors if none were asked for."""

    U: Floats
    S: Floats
    Vh: Floats
    frobenius_error: float

    def __iter__(self) -> Iterator[Floats]:
        return iter((self.U, self.S, self.Vh))

    def __getitem__(self, i: int) -> Floats:
        return tuple(self)[i]


@dataclass(frozen=True, eq=False)
class EighResult(_Result):
    """A @ eigenvectors = eigenvectors * eigenvalues. It unpacks as `eigenvalues, eigenvectors`."""

    eigenvalues: Floats
    eigenvectors: Floats

    def __iter__(self) -> Iterator[Floats]:
        return iter((self.eigenvalues, self.eigenvectors))

    def __getitem__(self, i: int) -> Floats:
        return tuple(self)[i]


@dataclass(frozen=True, eq=False)
class CURResult(_Result):
    """A ≈ C @ U @ R. It unpacks as `C, U, R`. C and R are SciPy's CSR arrays if A is sparse."""

    C: Floats
    U: Floats
    R: Floats
    column_indices: NDArray[np.intp]
    row_indices: NDArray[np.intp]
    singular_values: Floats
    frobenius_error: float
    best_frobenius_error: float
    """That of the truncated SVD of rank k."""

    def __iter__(self) -> Iterator[Floats]:
        return iter((self.C, self.U, self.R))


def _decompose(
    op: str, rows: Rows, own: Mapping[str, object], names: Mapping[str, str], options: Options, limits: dict[str, int]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Returns the facts of a decomposition, and the fields that every result has."""
    parameters = {name: names.get(name, name) for name in own} | {"seed": "random_state"}
    own = {**own, "solver": "" if own["solver"] == "auto" else own["solver"]}
    request = {"op": op, "data": rows.request(), "options": _settings.merge(own, options, parameters), **limits}
    reply = call(request, rows.buffers, parameters)
    if rows.shape and own["k"] == min(rows.shape):  # all were asked for, whatever the rank
        reply.remarks = [remark for remark in reply.remarks if remark.code != "k-above-rank"]
    warn(reply.remarks)
    facts = reply.facts
    return facts, {"error_estimates": facts["error_estimates"], "solver": facts["solver"], "remarks": reply.remarks}


def _optional(name: str, value: int | None) -> int:
    return 0 if value is None else _settings.count(name, value)


def svd(
    a: Data,
    k: int | None = None,
    *,
    full_matrices: bool = False,
    compute_uv: bool = True,
    tol: float = 0.0,
    solver: str = "auto",
    random_state: RandomState = None,
    threads: int | None = None,
    memory: float | None = None,
    options: Options = None,
) -> SVDResult:
    """Returns the k largest singular values in descending order, and their vectors.

    Without k, an array gives all min(m, n) of them, and a sparse matrix or a file what `eckart svd` would.
    `options` takes the other fields of the Go library's svd.Options; see `PCA` for the rest.
    """
    rows, wanted = describe(a), _optional("k", k)
    chosen = full_matrices or {"energy", "compact"} & set(options or ())
    if k is None and rows.shape and "dense" in rows.description and not chosen:
        wanted = min(rows.shape)
    own = {"k": wanted, "full": full_matrices, "tol": tol, "solver": solver, "seed": _settings.seed(random_state)}
    own |= {"no_u": not compute_uv, "no_v": not compute_uv}
    names = {"full": "full_matrices", "no_u": "compute_uv", "no_v": "compute_uv"}
    facts, common = _decompose("svd", rows, own, names, options, resources(threads, memory))
    u, v = (facts.get(name, np.empty((0, 0))) for name in "uv")
    return SVDResult(u, facts["values"], v.T, facts["frobenius_error"], **common)


def eigh(
    a: Data,
    k: int | None = None,
    *,
    which: Literal["largest", "smallest", "magnitude"] | None = None,
    near: float | None = None,
    eigvals_only: bool = False,
    tol: float = 0.0,
    solver: str = "auto",
    random_state: RandomState = None,
    threads: int | None = None,
    memory: float | None = None,
    options: Options = None,
) -> EighResult:
    """Returns the eigenvalues of a symmetric matrix in ascending order, as NumPy does, and their vectors as columns.

    With k, they are the k largest, those that `which` names, or those nearest to `near`. A matrix that is not
    symmetric up to its rounding is an error. `options` takes the other fields of the Go library's eigen.Options.
    """
    own = {"k": _optional("k", k), "which": which or (None if near is None else "nearest"), "near": near}
    rest = {"no_vectors": eigvals_only, "tol": tol, "solver": solver, "seed": _settings.seed(random_state)}
    names = {"no_vectors": "eigvals_only"}
    facts, common = _decompose("eigh", describe(a), own | rest, names, options, resources(threads, memory))
    common["error_estimates"] = common["error_estimates"][::-1].copy()
    return EighResult(facts["values"][::-1].copy(), facts.get("vectors", np.empty((0, 0)))[:, ::-1].copy(), **common)


def cur(
    a: Data,
    k: int | None = None,
    *,
    method: Literal["deim", "leverage", "norm", "textbook"] = "deim",
    row_count: int | None = None,
    column_count: int | None = None,
    tol: float = 0.0,
    solver: str = "auto",
    random_state: RandomState = None,
    threads: int | None = None,
    memory: float | None = None,
    options: Options = None,
) -> CURResult:
    """Approximates a matrix by k of its own columns and k of its rows, or by as many as the counts say.

    `options` takes the other fields of the Go library's cur.Options, such as {"pick_rows": [0, 5]}.
    """
    counts = {"k": k, "row_count": row_count, "column_count": column_count}
    own: dict[str, object] = {name: _optional(name, value) for name, value in counts.items()}
    own |= {"method": method, "tol": tol, "solver": solver, "seed": _settings.seed(random_state)}
    facts, common = _decompose("cur", describe(a), own, {}, options, resources(threads, memory))
    common |= {key: facts[key] for key in ("column_indices", "row_indices", "frobenius_error", "best_frobenius_error")}
    return CURResult(_factor(facts, "c"), facts["u"], _factor(facts, "r"), singular_values=facts["values"], **common)


def _factor(facts: Mapping[str, Any], name: str) -> Floats:
    if name in facts:
        factor: Floats = facts[name]
    else:
        arrays = tuple(facts[f"{name}_{part}"] for part in ("values", "indices", "offsets"))
        factor = importlib.import_module("scipy.sparse").csr_array(arrays, shape=tuple(facts[f"{name}_shape"]))
    return factor
