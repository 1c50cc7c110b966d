"""Writes files with NumPy, SciPy and pyarrow, and says what those libraries read.

Usage: oracle.py made|public|written FOLDER [DATA]. It prints a list of cases. The
numbers of each are in a file of float64 triplets (row, column, value) without zeros.
"""

import datetime
import decimal
import gzip
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import scipy.io
import scipy.sparse as sp

folder = Path(sys.argv[2])
cases: list[dict[str, Any]] = []


def expect(path: Path, values: Any, labels: Any = None, **options: Any) -> None:
    if not sp.issparse(values):
        values = np.asarray(values, dtype=float)
        values = values.reshape(len(values), -1)
    rows = sp.csr_array(values, dtype=float)
    rows.sum_duplicates()
    rows.eliminate_zeros()
    entries = rows.tocoo()
    want = folder / f"{len(cases)}.want"
    np.column_stack([entries.row, entries.col, entries.data]).astype("<f8").tofile(want)
    case = {"Path": str(path), "Want": str(want), "Shape": rows.shape}
    cases.append(case | {"Labels": labels, "Options": options})


def refuse(path: Path, message: str, **options: Any) -> None:
    cases.append({"Path": str(path), "Refusal": message, "Options": options})


def numbers(table: Any, names: list[str]) -> Any:
    columns = [table[name].to_pylist() for name in names]
    return np.array([[np.nan if v is None else float(v) for v in c] for c in columns]).T


def expect_columns(path: Path, table: Any) -> None:
    kinds = (pa.types.is_integer, pa.types.is_floating, pa.types.is_decimal)
    names = [f.name for f in table.schema if any(kind(f.type) for kind in kinds)]
    expect(path, numbers(table, names))


def made_arrays() -> None:
    base = np.random.default_rng(1).normal(size=(5, 3, 4)) * 40
    for code in [
        "f2",
        "f4",
        "f8",
        "i1",
        "i2",
        "i4",
        "i8",
        "u1",
        "u2",
        "u4",
        "u8",
        "b1",
    ]:
        for end, order in ("<C", "<F", ">C", ">F"):
            values = abs(base) if code[0] == "u" else base
            path = folder / f"{code}{order}{ord(end)}.npy"
            np.save(
                path, values.astype(end + code).copy(order="C" if order == "C" else "F")
            )
            expect(path, np.load(path))
    with open(folder / "v3.npy", "wb") as file:
        np.lib.format.write_array(file, np.asfortranarray(base[0]), version=(3, 0))
    expect(folder / "v3.npy", base[0])
    expect(folder / "v3.npy", base[0].T, Transpose=True)
    np.save(
        folder / "halves.npy", np.arange(65536, dtype="u2").view("f2").reshape(-1, 256)
    )
    expect(folder / "halves.npy", np.load(folder / "halves.npy"))
    np.save(folder / "objects.npy", np.array([[1, None]]))
    refuse(folder / "objects.npy", "pickled")
    np.savez(folder / "pair.npz", y=np.arange(5), x=base)
    expect(folder / "pair.npz", base)
    expect(folder / "pair.npz", np.arange(5), Array="y")
    refuse(folder / "pair.npz", 'the names are "y", "x"', Array="z")

    sparse = sp.random_array((8, 6), density=0.4, rng=2)
    for layout in ("csr", "csc", "coo", "dia", "bsr"):
        for code in ("f4", "f8"):
            path = folder / f"{layout}{code}.npz"
            stored = (
                sparse.tobsr((4, 2)) if layout == "bsr" else sparse.asformat(layout)
            )
            sp.save_npz(path, stored.astype(code), compressed=code == "f4")
            expect(path, sparse.astype(code))
            expect(
                path,
                sparse.astype(code).tocsr()[:, 1:].T,
                Transpose=True,
                Exclude=["1"],
            )
    csr = {"format": b"csr", "shape": (1, 3), "data": [1, 2, 4], "indptr": [0, 3]}
    np.savez(folder / "unsorted.npz", indices=[2, 0, 2], **csr)  # type: ignore[arg-type]
    expect(folder / "unsorted.npz", [[2, 0, 5]])
    np.savez(folder / "outside.npz", indices=[0, 1, 2**32 + 2], **csr)  # type: ignore[arg-type]
    refuse(folder / "outside.npz", "is outside")


def save(name: str, table: Any) -> list[Path]:
    paths = [
        folder / f"{name}{end}"
        for end in (".parquet", "2.parquet", ".feather", ".arrow")
    ]
    small = {"row_group_size": 70, "data_page_size": 64, "write_batch_size": 7}
    pq.write_table(table, paths[0], compression="lz4", **small)
    pq.write_table(
        table, paths[1], data_page_version="2.0", use_dictionary=False, **small
    )
    packed = pa.ipc.IpcWriteOptions(compression="lz4")
    with pa.ipc.new_file(paths[2], table.schema, options=packed) as writer:
        writer.write_table(table, 70)
    with pa.ipc.new_stream(paths[3], table.schema) as writer:
        writer.write_table(table, 70)
    return paths


def made_tables() -> None:
    n = 150
    random = np.random.default_rng(3)
    values = random.normal(size=(n, 9)).astype("f4")
    nulls = random.random(n) < 0.2
    cents = [decimal.Decimal(int(v * 1e4)).scaleb(-2) for v in values[:, 0]]
    names = [f"é{i % 4}" for i in range(n)]
    columns = {
        "name": pa.array(names).dictionary_encode(),
        "day": [datetime.date(2020, 2, 29)] * n,
        "flag": nulls,
        "id": np.arange(n) + 2**60,
        "f2": values[:, 0].astype("f2"),
        "f8": pa.array(values[:, 1].astype("f8"), mask=nulls),
        "i1": pa.array((values[:, 2] * 20).astype("i1"), mask=~nulls),
        "u4": random.integers(2**32, size=n, dtype="u4"),
        "u8": random.integers(2**64, size=n, dtype="u8"),
        "cents": pa.array(cents, pa.decimal128(30, 20)),
    }
    table = pa.table(columns)
    ids = [str(2**60 + i) for i in range(n)]
    labels = [[names[i], "2020-02-29", str(nulls[i]).lower(), ids[i]] for i in range(n)]
    for path in save("columns", table):
        expect(path, numbers(table, list(columns)[4:]), labels, ID=["id"])
        expect(path, numbers(table, ["flag", "f8"]), Columns=["flag,f8"])
        refuse(path, "does not hold single numbers", Columns=["name"])
    indexed = table.select(["id", "f8"]).replace_schema_metadata(
        {"pandas": '{"index_columns": ["id"]}'}
    )
    for path in save("indexed", indexed):
        expect(path, numbers(table, ["f8"]), [[i] for i in ids])

    lists: list[Any] = values.tolist()
    lists[:80], lists[100][3] = [None] * 80, None
    want = np.array([row or [None] * 9 for row in lists], dtype=float)
    for name, kind in (
        ("list", pa.list_(pa.float32())),
        ("large", pa.large_list(pa.float64())),
    ):
        for path in save(
            name, pa.table({"id": columns["id"], "v": pa.array(lists, kind)})
        ):
            expect(path, want, [[i] for i in ids])
    fixed = pa.array(values.tolist(), pa.list_(pa.float32(), 9))
    for path in save(
        "two", pa.table({"a": fixed, "b": [[1.0], [1.0, 2.0]] * (n // 2)})
    ):
        expect(path, values, Field="a")
        refuse(path, "choose one with Options.Field")
        refuse(path, "row 2: the list in", Field="b")

    dense = {"type": 1, "size": None, "indices": None, "values": [1.0, 2.0, 3.0]}
    sparse = {"type": 0, "size": 3, "indices": [2], "values": [5.0]}
    zeros = sparse | {"indices": [], "values": []}
    for path in save("sparse", pa.table({"features": [sparse, dense, zeros]})):
        expect(path, [[0, 0, 5], [1, 2, 3], [0, 0, 0]])
    for path in save("dense", pa.table({"features": [dense, sparse, zeros, None]})):
        expect(path, [[1, 2, 3], [0, 0, 5], [0, 0, 0], [np.nan] * 3])
    for path in save("outside", pa.table({"features": [sparse | {"indices": [3]}]})):
        refuse(path, "rising and below 3")

    parts = folder / "parts"
    parts.mkdir()
    for number, (start, length) in enumerate([(0, 0), (0, 100), (100, 50)]):
        pq.write_table(
            pa.table({"v": fixed}).slice(start, length),
            parts / f"part-{number}.parquet",
        )
    expect(parts, values)


REFUSALS = {
    "65x65-complex64.npy": "complex",
    "data_float64_scalar_corder.npy": "a single number",
    "structured.npy": "structured",
    "data_float64_forder.npz": "choose one with Options.Array",
    "hadoop_lz4_compressed.parquet": "obsolete",
    "young1c.mtx": "complex",
}


def public(data: Path) -> None:
    for path in sorted([*data.glob("formats/*/*"), *data.glob("sparse/*/*")]):
        if path.name in REFUSALS:
            refuse(path, REFUSALS[path.name])
        elif path.suffix == ".npy":
            expect(path, np.load(path))
        elif path.name == "compressed.npz":
            expect(path, np.load(path)["floats"])
        elif path.suffix == ".npz":
            expect(path, sp.load_npz(path))
        elif ".mtx" in path.suffixes:
            expect(path, scipy.io.mmread(path, spmatrix=False))
        elif path.suffix in (".fvecs", ".ivecs"):
            expect(
                path, np.fromfile(path, f"<{path.suffix[1]}4").reshape(100, -1)[:, 1:]
            )
        elif path.name == "duckdb2557.parquet":
            refuse(path, "row 3: the list in")
        elif path.name == "list_columns.parquet":
            refuse(path, "all need the same length")
        elif path.name == "nulls.snappy.parquet":
            expect_columns(path, pq.read_table(path).flatten())
        elif path.name == "nullable.impala.parquet":
            expect(
                path, numbers(pq.read_table(path).flatten(), ["id", "nested_struct.A"])
            )
        elif path.suffix == ".parquet":
            expect_columns(path, pq.read_table(path))
    tenx = data / "sparse/10x_v3"
    barcodes = [
        [code]
        for code in gzip.decompress((tenx / "barcodes.tsv.gz").read_bytes())
        .decode()
        .split()
    ]
    expect(tenx, scipy.io.mmread(tenx / "matrix.mtx.gz", spmatrix=False).T, barcodes)
    heart = data / "sparse/libsvm/heart_scale"
    lines = [line.split() for line in heart.read_text().splitlines()]
    pairs = [dict(pair.split(":") for pair in line[1:]) for line in lines]
    expect(
        heart,
        [[row.get(str(j + 1), 0) for j in range(13)] for row in pairs],
        [line[:1] for line in lines],
    )


def written() -> None:
    readers = {
        ".parquet": pq.read_table,
        ".arrow": lambda p: pa.ipc.open_file(p).read_all(),
    }
    readers[".arrows"] = lambda p: pa.ipc.open_stream(p).read_all()
    for path in sorted(folder.iterdir()):
        if path.suffix in readers:
            table = readers[path.suffix](path)
            labels = [[label] for label in table["who"].to_pylist()]
            assert table.column_names == ["who", "z", "a", "m"]
            expect(path, numbers(table, ["z", "a", "m"]), labels)
        elif path.suffix == ".npz":
            expect(
                path,
                sp.load_npz(path) if "sparse" in path.name else np.load(path)["arr_0"],
            )
        elif ".mtx" in path.suffixes:
            expect(path, scipy.io.mmread(path, spmatrix=False))
        elif path.suffix == ".gz":
            with gzip.open(path) as file:
                expect(path, np.load(file))
        else:
            expect(path, np.load(path))


with np.errstate(invalid="ignore"):
    if sys.argv[1] == "made":
        made_arrays()
        made_tables()
    elif sys.argv[1] == "public":
        public(Path(sys.argv[3]))
    else:
        written()
json.dump(cases, sys.stdout)
