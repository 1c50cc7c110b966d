"""Eckart's PCA and SVD for a Spark DataFrame, or for files that Spark can reach.

    import eckart_spark

    model = eckart_spark.pca(frame, k=50, scale=True)
    model.save("model.npz")
    scores = model.transform(frame, id=["customer"])
    model = eckart_spark.pca("hdfs:///data/embeddings", k=50)

A keyword is a flag of "eckart spark pca", with _ for -. This file only moves bytes: the eckart program decides which
passes to make, and copies of it on the executors do the arithmetic. "eckart spark" also submits it as its driver.
"""

import contextlib
import fcntl
import json
import os
import queue
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import threading
import time
import uuid
import warnings
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import IO, Protocol, TypedDict, cast

import numpy as np
import pyarrow as pa
from py4j.java_gateway import JavaObject
from pyspark import RDD, Broadcast, SparkConf, SparkContext, SparkFiles, TaskContext, cloudpickle
from pyspark.ml.linalg import VectorUDT
from pyspark.serializers import NoOpSerializer
from pyspark.sql import Column, DataFrame, SparkSession, functions, types

__all__ = ["EckartError", "Model", "load", "pca", "svd"]

Path_ = str | os.PathLike[str]
Option = bool | int | float | Path_ | Sequence[str] | None
Data = DataFrame | Path_ | Sequence[Path_]


class EckartError(Exception):
    """Bad data or a bad option, in one line."""


@dataclass(frozen=True)
class Model:
    """A fitted model."""

    npz: bytes = field(repr=False)
    """The model file, which numpy.load and the eckart command open."""
    summary: dict[str, object] = field(repr=False)
    """What the fit printed under --json, such as "singular_values"; empty for a model that was loaded."""
    binary: str = "eckart"
    worker_binary: str | None = None

    def save(self, path: Path_) -> None:
        """Writes the model to a file on the driver."""
        Path(path).write_bytes(self.npz)

    def transform(self, data: Data, **options: Option) -> DataFrame:
        """Returns the labels and the scores of each row.

        Those of a DataFrame are computed when an action needs them. Those of files are written at once, to the new
        folder that output= names.
        """
        if isinstance(data, str | os.PathLike | Sequence) and not options.get("output"):
            raise EckartError("the scores of files go to a new folder; name it with output=, or give a DataFrame")
        with tempfile.TemporaryDirectory() as folder:
            path = os.path.join(folder, "model.npz")
            self.save(path)
            driver, _ = _attach(data, self.binary, self.worker_binary, ["transform", path], options)
        return driver.spark.read.parquet(driver.output.name) if driver.output else driver.scores


def pca(data: Data, *, binary: str = "eckart", worker_binary: str | None = None, **options: Option) -> Model:
    """Fits a PCA. The binary runs on the driver, and on the executors too unless they need another build."""
    return _fit("pca", data, binary, worker_binary, options)


def svd(data: Data, *, binary: str = "eckart", worker_binary: str | None = None, **options: Option) -> Model:
    """Fits a truncated SVD, as pca does a PCA."""
    return _fit("svd", data, binary, worker_binary, options)


def load(path: Path_, *, binary: str = "eckart", worker_binary: str | None = None) -> Model:
    """Reads a model from a file on the driver, wherever it was fitted."""
    return Model(Path(path).read_bytes(), {}, binary, worker_binary)


def _fit(kind: str, data: Data, binary: str, worker_binary: str | None, options: dict[str, Option]) -> Model:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(str(options.pop("model", None) or Path(folder, "model.npz")))
        _, printed = _attach(data, binary, worker_binary, [kind, f"--model={path}"], options)
        return Model(path.read_bytes(), json.loads(printed), binary, worker_binary)


def _flags(options: dict[str, Option]) -> Iterator[str]:
    for name, value in options.items():
        if value is None:
            continue
        flag = "--components" if name == "k" else "--" + name.replace("_", "-")
        for item in [value] if isinstance(value, str) or not isinstance(value, Iterable) else value:
            yield f"{flag}={item}"


def _attach(
    data: Data, binary: str, worker_binary: str | None, arguments: list[str], options: dict[str, Option]
) -> tuple["_Driver", bytes]:
    """Runs an eckart command on some data, and returns what served it and what it printed."""
    program = shutil.which(binary)
    if program is None:
        raise EckartError(f"the program {binary} is not on the PATH; give its path as binary=")
    worker = os.path.realpath(worker_binary or program)
    if isinstance(data, DataFrame):
        driver = _Driver(data.sparkSession, worker, data)
    elif isinstance(data, str | os.PathLike | Sequence):
        if not data:
            raise EckartError("no path was given")
        driver = _Driver(SparkSession.active(), worker)
        arguments = arguments + [os.fspath(path) for path in ([data] if isinstance(data, str | os.PathLike) else data)]
    else:
        given = f"{type(data).__module__}.{type(data).__name__}"
        raise EckartError(f"give a DataFrame of a classic Spark session, or paths, not a {given}")
    cloudpickle.register_pickle_by_value(sys.modules[__name__])  # type: ignore[no-untyped-call]
    ours, theirs = socket.socketpair()
    with ours, theirs, tempfile.TemporaryFile() as printed, tempfile.TemporaryFile() as remarks:
        command = [program, "spark", *arguments, "--json", f"--channel={theirs.fileno()}", *_flags(options)]
        with subprocess.Popen(command, pass_fds=[theirs.fileno()], stdout=printed, stderr=remarks) as process:
            theirs.close()
            try:
                driver.serve(ours, _requests(ours))
            except BaseException:
                process.terminate()
                raise
        if process.returncode != 0:
            raise _failure(process.returncode, remarks) from driver.cause
        for line in _contents(remarks).decode().splitlines():
            if line.startswith("warning: "):
                warnings.warn(line.removeprefix("warning: "), stacklevel=3)
        return driver, _contents(printed)


def _contents(file: IO[bytes]) -> bytes:
    file.seek(0)
    return file.read()


def _failure(status: int, remarks: IO[bytes]) -> EckartError:
    text = _contents(remarks).decode(errors="replace")
    if said := re.search(r"^eckart: (.*)", text, re.MULTILINE):
        return EckartError(said[1])
    return EckartError(f"the eckart program ended with status {status} {text.partition(chr(10))[0]}".strip())


# A message is its length, in 8 bytes with the lowest first, and then its bytes.


class _Pipe(Protocol):
    def read(self, size: int, /) -> bytes: ...
    def write(self, data: bytes, /) -> int: ...
    def flush(self) -> None: ...


def _send(pipe: _Pipe, *messages: bytes) -> None:
    for message in messages:
        pipe.write(len(message).to_bytes(8, "little"))
        pipe.write(message)
    pipe.flush()


def _receive(pipe: _Pipe) -> bytes:
    def exactly(size: int) -> bytes:
        if len(data := pipe.read(size)) < size:
            raise EOFError
        return data

    return exactly(int.from_bytes(exactly(8), "little"))


# On the executors.


@contextlib.contextmanager
def _worker(name: str, step: str) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """Starts the eckart program, and gives its input and output."""
    task = cast(TaskContext, TaskContext.get())
    command = [SparkFiles.get(name), "spark", "work", step, str(task.partitionId()), f"--threads={task.cpus()}"]
    with tempfile.TemporaryFile() as remarks:
        try:
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=remarks)
        except OSError as error:
            cure = "if its platform differs, name a build for it with --worker-binary"
            raise EckartError(f"an executor cannot run eckart: {error.strerror}; {cure}") from None
        to, back = cast(IO[bytes], process.stdin), cast(IO[bytes], process.stdout)
        with contextlib.suppress(OSError, AttributeError):  # only Linux has this, and it may refuse
            fcntl.fcntl(to, fcntl.F_SETPIPE_SZ, 1 << 20)
        try:
            yield to, back
        except (BrokenPipeError, EOFError):
            with contextlib.suppress(subprocess.TimeoutExpired):  # it lives, so the fault is Spark's
                raise _failure(process.wait(timeout=5), remarks) from None
            raise
        finally:
            process.kill()
            process.wait()
            back.close()
            with contextlib.suppress(BrokenPipeError):
                to.close()


def _reduce_partition(name: str, task: Broadcast[bytes], batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    batches = iter(batches)
    if (first := next(batches, None)) is None:
        return
    with _worker(name, "reduce") as (to, back):
        _send(to, task.value)
        with pa.ipc.new_stream(to, first.schema) as writer:
            for batch in chain([first], batches):
                writer.write_batch(batch)
        to.flush()
        yield pa.record_batch([pa.array([_receive(back)], pa.large_binary())], ["part"])


def _merge(name: str, numbered: Iterable[tuple[int, tuple[int, bytes]]]) -> Iterator[bytes]:
    """Merges parts in the order of the tasks that they came from."""
    with _worker(name, "merge") as (to, back):
        _send(to, *(part for _, (_, part) in sorted(numbered)))
        to.close()
        yield _receive(back)


def _score_partition(
    name: str, task: Broadcast[bytes], labels: int, batches: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    """Keeps the first columns of each batch, and turns the others into scores."""
    with _worker(name, "score") as (to, back):
        _send(to, task.value)
        writer = None
        for batch in batches:
            if batch.num_rows == 0:
                continue
            rows = batch.select(range(labels, batch.num_columns))
            writer = writer or pa.ipc.new_stream(to, rows.schema)
            writer.write_batch(rows)
            to.flush()
            scores = np.frombuffer(_receive(back), "<f8").reshape(-1, batch.num_rows)
            columns = batch.columns[:labels] + [pa.array(score, mask=np.isnan(score)) for score in scores]
            yield pa.record_batch(columns, _numbered(len(columns)))


# On the driver.


class _Source(TypedDict):
    paths: list[str]
    format: str
    options: dict[str, str]
    output: str


class _Selection(TypedDict):
    variables: list[int]
    weights: list[int]
    labels: list[int]
    type: str


class _Request(TypedDict):
    do: str
    source: _Source
    selection: _Selection
    command: str
    step: str
    shares: int
    batch: int
    partitions: int
    cache: bool
    names: list[str]


_SAMPLE_VECTORS = 100
_SAMPLE_CELLS = 1 << 17
_MOST_PARTITIONS_PER_TASK = 32
_MOST_PARTS_AT_ONCE = 8
_LISTS = ("vector", "floats", "numbers")


def _numbered(count: int) -> list[str]:
    """Returns column names that need no quoting, to stand in for the user's."""
    return [f"c{i}" for i in range(count)]


def _kind(of: types.DataType) -> str:
    if isinstance(of, VectorUDT) or type(of).__name__ == "VectorUDT":  # the older MLlib has its own
        return "vector"
    if isinstance(of, types.ArrayType):
        return {"float": "floats", "number": "numbers"}.get(_kind(of.elementType), "other")
    if isinstance(of, types.FloatType):
        return "float"
    if isinstance(of, types.NumericType | types.BooleanType):
        return "number"
    return "text" if isinstance(of, types.StringType) else "other"


def _leaves(column: Column, name: str, of: types.DataType) -> Iterator[tuple[Column, str]]:
    """Names the fields of a struct as our readers of files do."""
    if not isinstance(of, types.StructType):
        yield column, name
        return
    for child in of:
        yield from _leaves(column.getField(child.name), f"{name}.{child.name}", child.dataType)


def _partition_keys(frame: DataFrame) -> set[str]:
    """Returns the columns that come from the names of folders."""
    keys: set[str] = set()
    leaves = frame._jdf.queryExecution().analyzed().collectLeaves()
    for leaf in (leaves.apply(i) for i in range(leaves.size())):
        if leaf.nodeName() == "HiveTableRelation":
            keys.update(leaf.tableMeta().partitionSchema().fieldNames())
        elif leaf.nodeName() == "LogicalRelation" and leaf.relation().getClass().getSimpleName() == "HadoopFsRelation":
            keys.update(leaf.relation().partitionSchema().fieldNames())
    return keys


def _for_arrow(column: Column, of: types.DataType) -> Column:
    if _kind(of) == "vector":
        return functions.unwrap_udt(column)
    known = types.ArrayType | types.MapType | types.DateType | types.TimestampType | types.TimestampNTZType
    known |= types.DayTimeIntervalType | types.BinaryType | types.NullType
    return column if _kind(of) != "other" or isinstance(of, known) else column.cast("string")


def _as_stream(sample: pa.Table, kinds: list[str], marks: str) -> bytes:
    """Encodes the first rows."""
    if sample.num_rows == 0:  # only a row shows which column has the vectors
        fillers = {"vector": {"values": [0]}, "floats": [0], "numbers": [0]}
        cells = [pa.array([fillers.get(kind)], f.type) for kind, f in zip(kinds, sample.schema, strict=True)]
        sample = pa.table(cells, sample.column_names)
    sample, sink = sample.replace_schema_metadata({"pandas": marks}), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, sample.schema) as writer:
        writer.write_table(sample.combine_chunks())
    return bytes(sink.getvalue())


def _explain(error: Exception) -> str:
    """Returns the line of an error that matters: a worker's own, or else Spark's first and its root cause."""
    text = str(error)
    if ours := re.search(r"EckartError: (.*)", text):
        return ours[1]
    if isinstance(error, EckartError):
        return text
    if "spark.driver.maxResultSize" in text:
        return "a task's result is larger than spark.driver.maxResultSize allows; start the session with that set to 0"
    said = re.findall(r"^(?:: |Caused by: )?[\w.$]*(?:Exception|Error)\w*: (.+)", text, re.MULTILINE)
    named = re.findall(r"\[[A-Z][A-Z_.]{5,}\] .+", text)
    whole = text.strip().splitlines() or [type(error).__name__]
    if not said and "Traceback (most recent call last)" in text:  # a Python error without a message
        said = [whole[-1].strip()]
    lines = (named or said or whole)[:1] + said[-1:]
    lines = [re.sub(r"\s*SQLSTATE: \w+", "", line)[:400] for line in lines]
    return "Spark: " + (lines[0] if lines[-1] in lines[0] else ": ".join(line.rstrip(".") for line in lines))


def _requests(channel: socket.socket) -> Iterator[tuple[_Request, bytes]]:
    with channel.makefile("rwb") as pipe, contextlib.suppress(EOFError, ConnectionError):
        while True:
            yield json.loads(_receive(pipe)), _receive(pipe)


class _Output:
    """A folder of scores. It is filled under a hidden name, and then renamed."""

    def __init__(self, spark: SparkSession, name: str) -> None:
        self.name, self.new_path = name, spark._jvm.org.apache.hadoop.fs.Path  # type: ignore[union-attr]
        self.system = self.new_path(name).getFileSystem(_hadoop(spark))
        self.path = self.system.makeQualified(self.new_path(name))
        self.refuse("exists already")
        self.hidden = self.new_path(self.path.getParent(), f".eckart-{uuid.uuid4().hex}.tmp")
        self.draft = self.hidden

    def refuse(self, why: str) -> None:
        if self.system.exists(self.path):
            raise EckartError(f"{self.name} {why}; remove it, or give another name")

    def begin(self) -> str:
        """Returns a new, empty folder, which tasks of a job that failed cannot write to."""
        self.draft = self.new_path(self.hidden, uuid.uuid4().hex)
        if not self.system.mkdirs(self.draft):
            raise EckartError(f"cannot make a folder beside {self.name}")
        return str(self.draft.toString())

    def publish(self) -> None:
        self.system.create(self.new_path(self.draft, "_SUCCESS"), True).close()
        self.refuse("appeared meanwhile")
        if not self.system.rename(self.draft, self.path):
            raise EckartError(f"cannot give the scores the name {self.name}")

    def discard(self) -> None:
        self.system.delete(self.hidden, True)


def _hadoop(spark: SparkSession) -> JavaObject:
    return spark._jsparkSession.sessionState().newHadoopConf()


_compiled: dict[tuple[SparkContext, bytes], JavaObject] = {}


def _compile(context: SparkContext, source: bytes) -> JavaObject:
    """Returns the class in Files.java, and sends it to the executors."""
    if (context, source) not in _compiled:
        compiler = context._jvm.org.codehaus.janino.SimpleCompiler()  # type: ignore[union-attr]
        compiler.setParentClassLoader(context._jsc.getClass().getClassLoader())
        compiler.cook(source.decode())
        jar = Path(SparkFiles.getRootDirectory(), f"eckart-{uuid.uuid4().hex}", f"eckart-{uuid.uuid4().hex}.jar")
        jar.parent.mkdir()  # Spark removes it in the end
        with zipfile.ZipFile(jar, "w") as archive:
            for name, code in compiler.getBytecodes().items():
                archive.writestr(name.replace(".", "/") + ".class", code)
        context._jsc.addJar(jar.as_uri())
        _compiled[context, source] = compiler.getClassLoader().loadClass("eckart.Files")
    return _compiled[context, source]


class _Driver:
    """Does what the eckart program asks. Each answer is a JSON object, and then the parts that it counts."""

    frame: DataFrame
    selected: DataFrame
    scores: DataFrame
    files: JavaObject
    names: list[str]

    def __init__(self, spark: SparkSession, program: str, frame: DataFrame | None = None) -> None:
        self.spark, self.context = spark, spark.sparkContext
        self.program, self.worker = program, os.path.basename(program)
        if frame is not None:
            self.frame = frame
        self.cause: Exception | None = None
        self.output: _Output | None = None
        self.tasks = 0
        self.large_parts = False
        self.places: list[Column] = []
        self.labels: list[str] = []
        self.rows: DataFrame | None = None
        self.undo = contextlib.ExitStack()

    def serve(self, channel: socket.socket, requests: Iterable[tuple[_Request, bytes]]) -> None:
        with self.undo, contextlib.suppress(ConnectionError), channel.makefile("rwb") as pipe:
            for request, task in requests:
                try:
                    answer, parts = self.answer(request, task)
                except Exception as error:
                    self.cause, answer, parts = error, {"error": _explain(error)}, []
                _send(pipe, json.dumps(answer | {"parts": len(parts)}).encode(), *parts)

    def answer(self, request: _Request, task: bytes) -> tuple[dict[str, object], list[bytes]]:
        match request["do"]:
            case "describe":
                return self.describe(request["source"]), []
            case "ship":
                if not any(shipped.endswith("/" + self.worker) for shipped in self.context.listFiles):
                    self.context.addFile(Path(self.program).as_uri())
            case "compile":
                self.files = _compile(self.context, task).newInstance()
                self.files.configure(self.context._jsc, _hadoop(self.spark), self.worker)
                self.undo.callback(self.files.close)
            case "fetch":
                return {}, [bytes(self.files.answer(request["command"], None))]
            case "count":
                return {"cores": self.cores()}, []
            case "read":
                return {}, self.read(request, task)
            case "open":
                return self.open(request["source"])
            case "select":
                return self.select(request["selection"]), []
            case "reduce":
                return {}, self.reduce(request, task)
            case "score":
                self.score(request, task)
            case "draft":
                return {"draft": cast(_Output, self.output).begin()}, []
            case "publish":
                cast(_Output, self.output).publish()
            case _:
                raise EckartError("this module is of another version; write it again with 'eckart spark module'")
        return {}, []

    def describe(self, source: _Source) -> dict[str, object]:
        if source["output"]:
            self.output = _Output(self.spark, source["output"])
            self.undo.callback(self.output.discard)
        own_files = _hadoop(self.spark).get("fs.defaultFS", "file:").startswith("file:")
        return {"cluster": {"local": self.context._jsc.isLocal(), "own_files": own_files, "worker": self.program}}

    def cores(self) -> int:
        """Counts the cores, once the first executors have joined."""
        inner = self.context._jsc
        if not inner.isLocal() and inner.sc().getExecutorMemoryStatus().size() < 2:  # the driver is one
            inner.parallelize([0], 1).count()
        return self.context.defaultParallelism

    def read(self, request: _Request, messages: bytes) -> list[bytes]:
        """Runs a task for each share of the files. No row is built in the JVM, and none passes through Python."""
        with tempfile.NamedTemporaryFile() as file:  # Py4J is slow with bytes
            file.write(messages)
            file.flush()
            job = self.files.job(self.context._jsc, request["step"], file.name, request["shares"])
        try:
            parts: RDD[bytes] = RDD(job, self.context, NoOpSerializer())
            return self.gather(request["shares"], parts.collect, lambda: parts)
        finally:
            self.files.endJob()

    def gather(self, tasks: int, collect: Callable[[], list[bytes]], parts: Callable[[], RDD[bytes]]) -> list[bytes]:
        """Brings a job's parts to the driver, in order. Many or large ones are first merged on the executors."""
        if tasks <= _MOST_PARTS_AT_ONCE and not self.large_parts:
            try:
                return [bytes(part) for part in collect()]
            except Exception as error:
                if "spark.driver.maxResultSize" not in str(error) or tasks == 1:
                    raise
                self.large_parts = True
        worker, level = self.worker, parts()
        while (count := level.getNumPartitions()) > 1:
            numbered = level.mapPartitionsWithIndex(lambda i, own: ((i // _MOST_PARTS_AT_ONCE, (i, p)) for p in own))
            groups = numbered.partitionBy(-(-count // _MOST_PARTS_AT_ONCE), int)
            level = groups.mapPartitions(lambda group: _merge(worker, group))
        return [bytes(part) for part in level.collect()]

    def open(self, source: _Source) -> tuple[dict[str, object], list[bytes]]:
        """Describes the columns, and gives the first rows: as Arrow, or for CSV as text."""
        reader = self.spark.read.options(**source["options"])
        if source["paths"]:
            table = source["format"] == "table"
            self.frame = reader.table(source["paths"][0]) if table else reader.load(source["paths"], source["format"])
        keys, fields, places = _partition_keys(self.frame), self.frame.schema.fields, {}
        if source["format"] in ("parquet", "csv", "json", "orc"):
            about = self.frame.metadataColumn("_metadata")
            places = {"file": "file_path"} | ({"row": "row_index"} if source["format"] == "parquet" else {})
            self.frame = self.frame.select("*", *(about[name] for name in places.values()))
        self.places = [functions.col(name) for name in places]
        self.frame = self.frame.toDF(*_numbered(len(fields)), *places)
        self.names = [f.name for f in fields]
        if any(isinstance(f.dataType, types.StructType) for f in fields):
            leaves = [x for j, f in enumerate(fields) for x in _leaves(functions.col(f"c{j}"), f.name, f.dataType)]
            self.names = [name for _, name in leaves]
            flat = self.frame.select(*(column for column, _ in leaves), *places)
            self.frame = flat.toDF(*_numbered(len(leaves)), *places)
        return self.sample(keys, text=source["format"] == "csv")

    def sample(self, keys: set[str], text: bool) -> tuple[dict[str, object], list[bytes]]:
        fields = self.frame.schema.fields[: len(self.names)]
        kinds = [_kind(f.dataType) for f in fields]
        count = _SAMPLE_VECTORS if set(kinds) & set(_LISTS) else min(max(_SAMPLE_CELLS // len(fields), 200), 10_000)
        columns = [
            f.name if k in ("float", "number") else _for_arrow(functions.col(f.name), f.dataType)
            for f, k in zip(fields, kinds, strict=True)
        ]
        first = self.frame.select(*columns).toDF(*_numbered(len(fields))).limit(count).toArrow()
        described = [{"name": name, "text": kind == "text"} for name, kind in zip(self.names, kinds, strict=True)]
        answer: dict[str, object] = {"columns": described, "whole": first.num_rows < count}
        # Marked as categories, in the way of pandas, the keys of partitions are labels unless an option names them.
        marks = json.dumps({"columns": [{"field_name": key, "pandas_type": "categorical"} for key in keys]})
        if not text:
            return answer, [_as_stream(first.rename_columns(self.names), kinds, marks)]
        cells = [["" if cell is None else str(cell) for cell in column.to_pylist()] for column in first.columns]
        return answer | {"sample": list(zip(*cells, strict=True)), "marks": marks}, []

    def select(self, selection: _Selection) -> dict[str, object]:
        """Brings the rows into the shape that a worker reads, and describes the first vectors."""
        fields, variables = self.frame.schema.fields, selection["variables"]
        kind = _kind(fields[variables[0]].dataType)

        def array(columns: list[int], element: str) -> Column:
            cells = (f"int(c{j})" if fields[j].dataType == types.BooleanType() else f"c{j}" for j in columns)
            return functions.expr(f"array({', '.join(f'cast({cell} as {element})' for cell in cells)})")

        if kind == "vector":
            vector = functions.unwrap_udt(functions.col(f"c{variables[0]}"))
            columns = [vector[name].alias(name) for name in ("values", "indices", "size")]
        elif kind in ("floats", "numbers"):
            columns = [functions.col(f"c{variables[0]}").cast(f"array<{selection['type']}>").alias("values")]
        else:
            columns = [array(variables, selection["type"]).alias("values")]
        for j in selection["weights"]:
            columns.append(array([j], "string" if _kind(fields[j].dataType) == "text" else "double").alias("weight"))
        self.labels = [self.names[j] for j in selection["labels"]]
        labels = [_for_arrow(functions.col(f"c{j}"), fields[j].dataType).alias(f"l{j}") for j in selection["labels"]]
        self.selected = self.frame.select(*labels, *columns, *self.places)
        if kind not in _LISTS:
            return {}
        shapes = self.selected.where("values is not null").selectExpr(
            "size(values)", "size" if kind == "vector" else "cast(null as int)"
        )
        return {"vectors": [{"stored": stored, "size": size} for stored, size in shapes.take(_SAMPLE_VECTORS)]}

    def set_batch(self, rows: int) -> None:
        """Bounds the rows in a batch, until the command ends."""
        for key in ("spark.sql.execution.arrow.maxRecordsPerBatch", "spark.sql.inMemoryColumnarStorage.batchSize"):
            self.undo.callback(self.spark.conf.set, key, str(self.spark.conf.get(key)))
            self.spark.conf.set(key, rows)

    def reduce(self, request: _Request, task: bytes) -> list[bytes]:
        """Makes one pass. Spark takes one result for each partition, however often it has to try."""
        context, worker = self.context, self.worker
        if self.rows is None:
            self.set_batch(request["batch"])
            self.rows = self.selected.select(self.selected.columns[len(self.labels) :])
            # Every task returns a large part, so there should be about one for each core. But more cores may yet
            # join, and a retry should not repeat hours of work.
            given = self.rows.rdd.getNumPartitions()
            wanted = request["partitions"] or max(context.defaultParallelism, given // _MOST_PARTITIONS_PER_TASK)
            self.tasks = request["partitions"] or min(wanted, given)
            if wanted < given:
                self.rows = self.rows.coalesce(wanted)
            elif request["partitions"] > given:
                self.rows = self.rows.repartition(wanted)
        if request["cache"] and not self.rows.is_cached:
            self.undo.callback(self.rows.persist().unpersist)
        shared = context.broadcast(task)
        try:
            results = self.rows.mapInArrow(lambda batches: _reduce_partition(worker, shared, batches), "part binary")
            return self.gather(
                self.tasks, lambda: [r[0] for r in results.collect()], lambda: results.rdd.map(lambda r: r[0])
            )
        finally:
            shared.destroy()

    def score(self, request: _Request, task: bytes) -> None:
        worker, shared, labels = self.worker, self.context.broadcast(task), len(self.labels)
        kinds = [f.dataType for f in self.selected.schema][:labels] + [types.DoubleType()] * len(request["names"])
        schema = types.StructType([types.StructField(*f) for f in zip(_numbered(len(kinds)), kinds, strict=True)])
        scores = self.selected.mapInArrow(lambda batches: _score_partition(worker, shared, labels, batches), schema)
        self.scores = scores.toDF(*self.labels, *request["names"])
        if self.output:
            self.set_batch(request["batch"])
            self.scores.write.parquet(self.output.draft.toString(), mode="append")


def _session() -> SparkSession:
    SparkContext._ensure_initialized()  # only then does SparkConf see what spark-submit was told
    conf = SparkConf().setIfMissing("spark.driver.maxResultSize", "0")
    conf.setIfMissing("spark.ui.showConsoleProgress", "false")
    conf.setIfMissing("spark.sql.csv.parser.columnPruning.enabled", "false")  # it hides rows of the wrong length
    if conf.get("spark.master", "local").startswith("local"):
        conf.setIfMissing("spark.driver.host", "127.0.0.1").setIfMissing("spark.driver.bindAddress", "127.0.0.1")
        conf.setIfMissing("spark.ui.enabled", "false")
    return SparkSession.builder.config(conf=conf).getOrCreate()


def _watched(channel: socket.socket, cancel: Callable[[], None]) -> Iterator[tuple[_Request, bytes]]:
    """Gives the requests, and cancels the work as soon as the program that sends them hangs up."""
    waiting: queue.Queue[tuple[_Request, bytes] | None] = queue.Queue()

    def watch() -> None:
        for request in _requests(channel):
            waiting.put(request)
        waiting.put(None)
        with contextlib.suppress(Exception):  # the session has stopped
            while True:
                cancel()
                time.sleep(0.5)

    threading.Thread(target=watch, daemon=True).start()
    return iter(waiting.get, None)


def _main(address: str, program: str) -> None:
    with socket.socket(socket.AF_UNIX) as channel, _session() as spark:
        channel.connect(address)
        _Driver(spark, program).serve(channel, _watched(channel, spark.sparkContext.cancelAllJobs))


if __name__ == "__main__":
    _main(*sys.argv[1:])
