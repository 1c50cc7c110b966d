"""Calls to the shared library, whose interface is in eckart.h."""

import ctypes
import json
import os
import sys
import weakref
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from eckart._errors import ForkError, Remark, Wording

_POLL_MILLISECONDS = 50
"""How long a signal may wait for its handler."""

_started_in: int | None = None
"""The process that loaded the library."""

_lent: dict[int, object] = {}
"""Keeps memory alive while Go may read it, even if a second Ctrl-C abandons the call."""


class Buffer(NamedTuple):
    """Memory that is lent to a call, and the array that owns it."""

    address: int
    size: int
    owner: NDArray[Any]

    @classmethod
    def of(cls, array: NDArray[Any]) -> Self:
        """Returns the memory from an array's lowest element to its highest."""
        reach = [(n - 1) * stride for n, stride in zip(array.shape, array.strides, strict=True)]
        size = sum(map(abs, reach)) + array.itemsize if array.size else 0
        return cls(array.ctypes.data + sum(min(r, 0) for r in reach), size, array)


class _CBuffer(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("size", ctypes.c_size_t))


@cache
def _load() -> ctypes.CDLL:
    name = {"darwin": "libeckart.dylib", "win32": "eckart.dll"}.get(sys.platform, "libeckart.so")
    library = ctypes.CDLL(str(Path(__file__).with_name(name)))  # whose functions release the GIL
    handle, address, size = ctypes.c_uint64, ctypes.c_void_p, ctypes.c_size_t
    for function, result, arguments in (
        (library.eckart_start, None, (ctypes.c_char_p, address, size, ctypes.POINTER(handle))),
        (library.eckart_wait, ctypes.c_int, (handle, ctypes.c_int)),
        (library.eckart_cancel, None, (handle,)),
        (library.eckart_read, size, (handle, ctypes.c_int, address, size)),
        (library.eckart_free, None, (handle,)),
    ):
        function.restype, function.argtypes = result, arguments
    return library


def _library() -> ctypes.CDLL:
    """Loads the library when it is first needed, since that starts Go's threads, which a fork does not copy."""
    global _started_in
    _started_in = _started_in or os.getpid()
    if _started_in != os.getpid():
        raise ForkError(
            "this process was forked after Eckart had been used, and its Go runtime would hang here; "
            'use the "spawn" start method, as in multiprocessing.get_context("spawn")'
        )
    return _load()


def _free(handle: ctypes.c_uint64) -> None:
    if _started_in == os.getpid():
        _load().eckart_free(handle)


class Handle:
    """A call, and then the model that it made, which lives as long as this does."""

    def __init__(self) -> None:
        self.number = ctypes.c_uint64()
        weakref.finalize(self, _free, self.number).atexit = False  # type: ignore[misc]


@dataclass
class Reply:
    """The values and arrays that a call gave, by name."""

    facts: dict[str, Any]
    remarks: list[Remark]
    handle: Handle


class Content:
    """A model of any kind. It pickles as its file, which is opened again only when it is used."""

    def __init__(self, reply: Reply) -> None:
        self.facts, self.remarks = reply.facts, reply.remarks
        self._handle: Handle | None = reply.handle
        self._file: bytes | None = None

    def handle(self) -> Handle:
        """Returns the model in the library."""
        if self._handle is None:
            self._handle = call({"op": "load"}, [Buffer.of(np.frombuffer(self._file or b"", np.uint8))]).handle
        return self._handle

    def __getstate__(self) -> dict[str, object]:
        file = self._file or call({"op": "save", "model": self}).facts["file"].tobytes()
        return {**vars(self), "_handle": None, "_file": file}

    def __deepcopy__(self, memo: object) -> Self:
        return self  # it never changes


def encode_path(path: str | bytes | os.PathLike[str] | os.PathLike[bytes]) -> str | list[int]:
    """Returns the name of a file as a request gives it."""
    name = os.fsencode(path)
    try:
        return name.decode()
    except UnicodeDecodeError:
        return list(name)


def resources(threads: object, memory: object) -> dict[str, int]:
    """Returns the limits of a request. Joblib gives each of its workers a share of the threads in OMP_NUM_THREADS."""
    if threads is None:
        share = os.environ.get("OMP_NUM_THREADS", "")
        threads = int(share) if share.isdecimal() and int(share) > 0 else -1
    if isinstance(threads, bool) or not isinstance(threads, Integral) or not (threads == -1 or int(threads) > 0):
        raise ValueError(f"threads must be 1 or more, -1 for all, or None; got {threads!r}")
    if memory is not None and not (isinstance(memory, Real) and 1 <= float(memory) < 2**63):
        raise ValueError(f"memory must be a number of bytes, such as 2e9, or None; got {memory!r}")
    return {"threads": min(max(int(threads), 0), 2**20), "memory": int(float(memory or 0))}


def _encode(request: Mapping[str, object], models: list[Handle]) -> bytes:
    """Returns a request as JSON, and notes the models that it names."""

    def plain(value: object) -> object:
        content = getattr(value, "_model", value)
        if isinstance(content, Content):
            models.append(content.handle())
            return models[-1].number.value
        if isinstance(value, np.ndarray | np.generic):
            return value.tolist()
        if isinstance(value, os.PathLike):
            return os.fsdecode(value)
        if isinstance(value, range) or hasattr(value, "__array__"):
            return np.asarray(value).tolist()
        raise TypeError(f"an option cannot be {value!r}")

    return json.dumps(request, default=plain, allow_nan=False).encode()


def _run(request: Mapping[str, object], buffers: Sequence[Buffer]) -> Handle:
    """Waits for a request in short turns, between which Python handles its signals."""
    library, handle = _library(), Handle()
    models: list[Handle] = []
    text = _encode(request, models)
    lent = (_CBuffer * len(buffers))(*(_CBuffer(buffer.address, buffer.size) for buffer in buffers))
    _lent[id(handle)] = (handle, buffers, models)
    try:
        library.eckart_start(text, lent, len(lent), handle.number)
        while not library.eckart_wait(handle.number, _POLL_MILLISECONDS):
            pass
    except BaseException:
        library.eckart_cancel(handle.number)
        while not library.eckart_wait(handle.number, _POLL_MILLISECONDS):
            pass
        del _lent[id(handle)]
        raise
    del _lent[id(handle)]
    return handle


def call(
    request: Mapping[str, object], buffers: Sequence[Buffer] = (), parameters: Mapping[str, str] | None = None
) -> Reply:
    """Serves a request, or raises its error. Messages name the options by these parameters."""
    handle, library = _run(request, buffers), _library()
    text = ctypes.create_string_buffer(library.eckart_read(handle.number, 0, None, 0))
    library.eckart_read(handle.number, 0, text, len(text))
    reply = json.loads(text.raw)
    wording = Wording({}, ()) if request["op"] == "about" else wording_for(parameters or {})
    if "error" in reply:
        raise wording.exception(reply["error"])
    facts = reply["values"]
    for output, array in enumerate(reply["arrays"], 1):
        values = np.empty(array["shape"], array["type"])
        library.eckart_read(handle.number, output, values.ctypes.data, values.nbytes)
        facts[array["name"]] = values if values.ndim else values.item()
    return Reply(facts, [Remark(r["code"], r["level"], wording.text(r["text"])) for r in reply["remarks"]], handle)


def wording_for(parameters: Mapping[str, str]) -> Wording:
    """Returns the translator of messages for a caller that has these parameters."""
    return Wording(parameters, _reading_options())


@cache
def _reading_options() -> frozenset[str]:
    return frozenset(call({"op": "about"}).facts["reading_options"])
