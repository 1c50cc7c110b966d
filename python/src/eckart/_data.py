"""Describes arrays, sparse matrices, frames and files to the library, without copying them."""

import os
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from eckart._native import Buffer, encode_path

Array: TypeAlias = NDArray[np.floating[Any]]
PathName: TypeAlias = str | os.PathLike[str]


class File:
    """One or more files or folders that are read as one data set, with the command's options for reading.

    An option has its flag's name with underscores: `File("plant.csv", id="time", na=-200, skip_footer=1)`.
    """

    def __init__(self, path: PathName, /, *more: PathName, **options: object) -> None:
        self.paths = tuple(os.fspath(p) for p in (path, *more))
        self.options = options

    def __repr__(self) -> str:
        return f"File({', '.join([*map(repr, self.paths), *(f'{k}={v!r}' for k, v in self.options.items())])})"


class Sparse(Protocol):
    """A sparse matrix or array of SciPy."""

    def tocoo(self) -> object: ...


Data: TypeAlias = ArrayLike | Sparse | File | PathName


@dataclass
class Rows:
    """Data as a request describes it. Its shape is None if it is in files."""

    description: dict[str, object]
    buffers: list[Buffer] = field(default_factory=list)
    shape: tuple[int, int] | None = None
    names: list[str] | None = None
    single: bool = False
    """Whether the values are float32, so that the results are too."""
    index: object = None
    """That of a pandas frame."""

    def request(self) -> Mapping[str, object]:
        """Returns the "data" of a request."""
        if self.shape is None:
            return self.description
        return {**self.description, "rows": self.shape[0], "cols": self.shape[1], "names": self.names}

    def lend(self, array: NDArray[Any]) -> dict[str, object]:
        """Adds an array's memory to the buffers."""
        self.buffers.append(Buffer.of(array))
        return {"buffer": len(self.buffers) - 1, "type": array.dtype.str[1:].replace("b", "u")}


def as_file(data: object) -> File | None:
    """Returns the files that data names, if it does."""
    if isinstance(data, str | os.PathLike):
        return File(data)
    if isinstance(data, list | tuple) and data and all(isinstance(name, str | os.PathLike) for name in data):
        return File(*data)
    return data if isinstance(data, File) else None


def _is(data: object, module: str, kind: str) -> bool:
    """Tests a type without importing its module: an object of it can only exist once that is loaded."""
    return isinstance(data, getattr(sys.modules.get(module), kind, ()))


def _is_arrow(data: object) -> bool:
    return _is(data, "pyarrow", "Table") or _is(data, "pyarrow", "RecordBatch")


def describe(data: object, *, skip_text: bool = False, known: list[str] | None = None) -> Rows:
    """Returns the rows of any input. A frame's columns of text are an error, unless they are to be skipped.

    One that a model needs, being among its `known` names, is never skipped.
    Labels that are not strings, such as 0 and 1, are names only if they spell all the `known` ones.
    """
    if file := as_file(data):
        return Rows({"files": [encode_path(path) for path in file.paths], "options": file.options})
    if _is(data, "scipy.sparse", "sparray") or _is(data, "scipy.sparse", "spmatrix"):
        return _sparse(data)
    if _is(data, "pandas", "DataFrame") or _is(data, "polars", "DataFrame") or _is_arrow(data):
        return _frame(data, skip_text, known)
    if isinstance(data, np.ma.MaskedArray) and data.mask.any():
        data = np.where(data.mask, np.nan, data.data)
    array = np.asarray(data)
    if _holds_vectors(array):
        raise ValueError("each element is a vector; np.stack(x) makes a matrix of them")
    return _dense([_numbers(array)], _shape(array.shape))


def _holds_vectors(array: NDArray[Any]) -> bool:
    return array.dtype == object and array.ndim == 1 and any(isinstance(v, list | np.ndarray) for v in array[:100])


def _shape(shape: tuple[int, ...]) -> tuple[int, int]:
    if len(shape) != 2:
        raise ValueError(
            f"Expected a 2D array, got a {len(shape)}D array. Reshape your data, so that each row is a sample: "
            "x.reshape(-1, 1) for one feature, or x.reshape(1, -1) for one sample."
        )
    for count, thing in zip(shape, ("sample", "feature"), strict=True):
        if count == 0:
            raise ValueError(f"Found array with 0 {thing}(s) (shape={shape}) while a minimum of 1 is required.")
    return int(shape[0]), int(shape[1])


def _numbers(array: NDArray[Any]) -> NDArray[Any]:
    """Returns an array that the library can read, which is the same one if it is of any usual type."""
    kind = array.dtype.kind
    if kind == "c":
        raise ValueError("Complex data not supported")
    if kind not in "biufO":
        raise ValueError(f"the data must be numbers, not {array.dtype}")
    if kind == "O" or array.itemsize > 8:
        return array.astype(np.float64)
    if not (array.dtype.isnative and array.flags.aligned) or any(s % array.itemsize for s in array.strides):
        return array.astype(array.dtype.newbyteorder("="), order="C")
    return array


def _dense(pieces: Iterable[NDArray[Any]], shape: tuple[int, int]) -> Rows:
    described: list[dict[str, object]] = []
    rows = Rows({"dense": described}, shape=shape, single=True)
    for piece in pieces:
        span = rows.lend(piece)
        offset = piece.ctypes.data - rows.buffers[-1].address
        offset, down, across = (n // piece.itemsize for n in (offset, *piece.strides))
        described.append({**span, "cols": piece.shape[1], "offset": offset, "row_stride": down, "col_stride": across})
        rows.single &= piece.dtype == np.float32
    return rows


def _sparse(matrix: Any) -> Rows:  # noqa: ANN401
    """Leaves sorting and checking to the library, because SciPy's own routines trust the indices."""
    shape = _shape(matrix.shape)
    if matrix.format not in ("csr", "csc", "coo"):
        if matrix.format == "bsr":
            matrix.check_format()
        matrix = matrix.tocoo()
    outer, inner = (matrix.row, matrix.col) if matrix.format == "coo" else (matrix.indptr, matrix.indices)
    values = _numbers(matrix.data)
    rows = Rows({}, shape=shape, single=values.dtype == np.float32)
    rows.description["sparse"] = {
        "format": matrix.format,
        "outer": rows.lend(np.require(outer, np.int32 if outer.dtype == np.int32 else np.int64, ["C", "A"])),
        "inner": rows.lend(np.require(inner, np.int32 if inner.dtype == np.int32 else np.int64, ["C", "A"])),
        "values": rows.lend(np.require(values, np.float32 if rows.single else np.float64, ["C", "A"])),
    }
    return rows


def _column(series: Any) -> NDArray[Any]:  # noqa: ANN401
    """Returns a column of pandas, polars or Arrow as numbers, with NaN where it has no value."""
    if _is(series, "polars", "Series"):
        if not (series.dtype.is_numeric() or str(series.dtype) == "Boolean"):
            raise TypeError
    elif not _is(series, "pandas", "Series"):
        if not str(series.type).startswith(("int", "uint", "halffloat", "float", "double", "decimal", "bool")):
            raise TypeError
        return _numbers(np.asarray(series))
    elif series.dtype.kind not in "biufc" and series.dtype != object:
        raise TypeError
    elif series.dtype == object or not isinstance(series.dtype, np.dtype) and series.hasnans:
        return _numbers(series.to_numpy(np.float64, na_value=np.nan))
    return _numbers(series.to_numpy())


def _one_block(frame: Any) -> bool:  # noqa: ANN401
    """Tells whether a pandas frame is a view of one array of numbers."""
    head = frame.iloc[:1]
    values, first = head.to_numpy(), head.iloc[:, 0]
    plain = isinstance(first.dtype, np.dtype) and values.dtype.kind in "biufc"
    return plain and np.may_share_memory(values, np.asarray(first))


def _frame(frame: Any, skip_text: bool, known: list[str] | None) -> Rows:  # noqa: ANN401
    count, _ = _shape(frame.shape)
    pandas, arrow = _is(frame, "pandas", "DataFrame"), _is_arrow(frame)
    names = list(frame.schema.names if arrow else frame.columns)
    if known and set(known) <= set(map(str, names)):
        names = [str(name) for name in names]
    named = all(isinstance(name, str) for name in names)
    if pandas and _one_block(frame):
        pieces = [_numbers(frame.to_numpy())]
    else:
        held = (series for _, series in frame.items()) if pandas else frame.columns if arrow else frame.get_columns()
        columns, needed = zip(names, held, strict=True), set(known or ())
        pieces, names = [], []
        for name, series in columns:
            try:
                pieces.append(_column(series)[:, np.newaxis])
                names.append(name)
            except (TypeError, ValueError) as error:
                if skip_text and named and name not in needed:
                    continue
                if _holds_vectors(np.asarray(series[:100]) if arrow else series.head(100).to_numpy()):
                    column = f"frame[{name!r}]" + ".to_pylist()" * arrow
                    raise ValueError(f"column {name!r} holds vectors; give np.stack({column})") from error
                problem = f"column {name!r} holds {series.type if arrow else series.dtype}, not real numbers"
                if name in needed:
                    problem += ", and the model needs it; convert it, or for a model of categories give a file"
                    raise ValueError(problem) from error
                raise ValueError(f"{problem}; leave it out") from error
    rows = _dense(pieces, _shape((count, len(names))))
    rows.names = names if named else None
    rows.index = frame.index if pandas else None
    return rows
