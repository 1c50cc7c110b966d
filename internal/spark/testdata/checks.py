"""Holds fits on a real cluster to local ones. It runs in a scratch folder, with eckart on the PATH."""

import gzip
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from cluster import SETTINGS, cluster, session
from pyspark.sql import SparkSession

import eckart_spark


def agree(model: eckart_spark.Model, *arguments: str) -> None:
    """Compares a model with the local fit of the same rows."""
    subprocess.run(["eckart", "pca", *arguments, "--model=local.npz"], check=True, capture_output=True)
    model.save("cluster.npz")
    with np.load("cluster.npz") as got, np.load("local.npz") as want:
        np.testing.assert_allclose(got["singular_values"], want["singular_values"], rtol=1e-6)
        np.testing.assert_allclose(got["mean"], want["mean"], rtol=1e-12, atol=1e-15)
        np.testing.assert_allclose(np.sum(got["components"] * want["components"], axis=1), 1, rtol=1e-6)


def refusal(data: eckart_spark.Data, **options: eckart_spark.Option) -> str:
    try:
        eckart_spark.pca(data, **options)  # type: ignore[arg-type]
    except eckart_spark.EckartError as error:
        return str(error)
    raise AssertionError("the fit went on")


def hidden_folders() -> list[Path]:
    return list(Path().glob(".eckart-*"))


def roles(spark: SparkSession) -> None:
    """Files, here and behind Hadoop, a DataFrame and a table all give the model and the remarks of a local fit."""
    random = np.random.default_rng(1)
    for part in range(20):
        a, b, c = random.normal(size=(3, 30))
        columns = {
            "customer_id": 30 * part + np.arange(30),
            "a": a,
            "churned": b > 0,
            "b": a + b,
            "year": 2000 + (c > 0),
        }
        Path(f"sales/store={part}").mkdir(parents=True)
        nested = pa.StructArray.from_arrays([c], ["c"])
        pq.write_table(pa.table(columns | {"more": nested}), f"sales/store={part}/part-0.parquet")
    printed = subprocess.check_output(["eckart", "pca", "sales", "-k2", "--json", "-q", "--scores=local.parquet"])
    local, want = json.loads(printed), pq.read_table("local.parquet")
    assert local["variables"] == ["a", "b", "more.c"]

    def check(data: eckart_spark.Data, **options: eckart_spark.Option) -> tuple[eckart_spark.Model, str]:
        model = eckart_spark.pca(data, k=2, **options)  # type: ignore[arg-type]
        agree(model, "sales", "-k2")
        assert model.summary["variables"] == local["variables"]
        return model, json.dumps(model.summary["remarks"])

    _, remarks = check("sales", scores="scores.parquet")
    assert remarks == json.dumps(local["remarks"]), remarks
    spark.conf.set("fs.viewfs.mounttable.far.link./data", Path.cwd().as_uri())
    model, remarks = check("viewfs://far/data/sal?s", partitions=9)
    assert remarks.replace("viewfs://far/data/", "") == json.dumps(local["remarks"]), remarks
    model.transform("viewfs://far/data/sales", output="viewfs://far/data/far.parquet")
    for name in ("scores.parquet", "far.parquet"):
        got = pq.read_table(name)
        assert got.schema == want.schema and got.drop(["PC1", "PC2"]) == want.drop(["PC1", "PC2"]), got
        np.testing.assert_allclose(got["PC2"], want["PC2"], atol=1e-9)

    spark.sql(f"create table shop using parquet location '{Path('sales').resolve()}'")
    spark.catalog.recoverPartitions("shop")
    spark.conf.set("spark.sql.execution.arrow.useLargeVarTypes", "true")
    for _, remarks in (check(spark.read.parquet("sales")), check("shop", format="table", scores="shop.parquet")):
        assert r"\"customer_id\", \"year\" seem to identify" in remarks, remarks
    assert pq.read_table("shop.parquet").column_names == want.column_names and not hidden_folders()


def bad_data(spark: SparkSession) -> None:
    rows = [f"{x:.9f},{x * x:.9f}" for x in np.random.default_rng(1).normal(size=60_000)]
    rows[50_000] = "5,"
    Path("long.csv").write_text("\n".join(["a,b; c", *rows]))
    said = refusal("viewfs://far/data/long.csv", missing="error")
    assert said.startswith('viewfs://far/data/long.csv, line 50002, column "b; c": the value is missing'), said
    model = eckart_spark.pca("long.csv", k=None, missing="drop", model="long.npz")
    assert Path("long.npz").read_bytes() == model.npz and refusal([]) == "no path was given"
    agree(model, "long.csv", "--missing=drop")
    # A compressed file is not cut, so no second task is still writing when the job fails.
    Path("whole.csv.gz").write_bytes(gzip.compress(Path("long.csv").read_bytes(), 1))
    try:
        model.transform("whole.csv.gz", missing="error", output="never.parquet")
    except eckart_spark.EckartError as error:
        said = str(error)
    assert said.startswith("whole.csv.gz, line 50002"), said
    assert not Path("never.parquet").exists() and not hidden_folders()

    Path("words/day=1").mkdir(parents=True)
    Path("words/day=1/words.csv").write_text("a,b\n1,2\n3,4\n5,six\n")
    said = refusal("words", option="header=true")
    assert 'words.csv, row 3 of partition 0, column "b": "six" is not a number' in said, said
    spark.conf.unset("spark.sql.execution.arrow.useLargeVarTypes")


def images(spark: SparkSession) -> None:
    path = sys.argv[1]
    pixels = np.frombuffer(gzip.decompress(Path(path).read_bytes()), np.uint8, offset=16).reshape(-1, 784)
    Path("images").mkdir()
    for i, ids in enumerate(np.array_split(np.arange(len(pixels)), 4)):
        vectors = pa.FixedSizeListArray.from_arrays(pixels[ids].ravel(), 784)
        pq.write_table(pa.table({"an `id.": ids, "pixels": vectors}), f"images/{i}.parquet")
    frame = spark.read.parquet("images")
    spark.sparkContext._conf.set("spark.driver.maxResultSize", "7m")  # for one task's result, but not for two
    model = eckart_spark.pca(frame, k=50)
    spark.sparkContext._conf.set("spark.driver.maxResultSize", "1g")
    agree(model, path, "-k", "50")
    ids, *scores = model.transform(frame, k=2).toArrow().columns
    with np.load("local.npz") as local:
        want = (pixels[ids.to_numpy()] - local["mean"]) @ local["components"][:2].T
    assert len(ids) == len(pixels)
    np.testing.assert_allclose(np.array(scores).T, want, atol=1e-6)


def wide(spark: SparkSession) -> None:
    random, columns = np.random.default_rng(1), 200_000
    with open("wide.libsvm", "w") as file:
        for i in range(2000):
            entries = dict.fromkeys(random.integers(1, columns, 20).tolist(), 1.0)
            entries |= {1: 90 * random.normal(), 70_000: 60 * (i % 2), columns: 20 * random.normal()}
            print(0, *(f"{j}:{value}" for j, value in sorted(entries.items())), file=file)
    frame = spark.read.load("wide.libsvm", "libsvm", numFeatures=columns).repartition(2)
    model = eckart_spark.pca(frame, k=3)
    assert (model.summary["solver"], model.summary["columns"]) == ("krylov", columns)
    agree(model, "wide.libsvm", "-k", "3")


def faults(spark: SparkSession) -> None:
    fuse = os.path.abspath("fuse")

    def killing(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """Kills the executor under it, after passing on some rows, if it is the one to take the fuse."""
        for batch in batches:
            yield batch
            try:
                os.remove(fuse)
            except FileNotFoundError:
                continue
            executor = subprocess.check_output(["ps", "-o", "ppid=", "-p", str(os.getppid())], text=True).strip()
            assert b"CoarseGrainedExecutorBackend" in subprocess.check_output(
                ["ps", "-ww", "-p", executor, "-o", "args"]
            )
            os.kill(int(executor), signal.SIGKILL)

    # The rows of the last partition are filtered away.
    rows = spark.range(0, 90_000, 1, 3).where("id < 60000").selectExpr("sin(id) a", "sqrt(id) b", "id % 7 c")
    frame = rows.mapInArrow(killing, rows.schema)
    calm = eckart_spark.svd(frame, k=2, partitions=3)
    Path(fuse).touch()
    assert eckart_spark.svd(frame, k=2, partitions=3).npz == calm.npz and calm.summary["rows"] == 60_000
    assert not os.path.exists(fuse)


def interrupt(url: str) -> None:
    """Presses Ctrl-C while one task has written its scores and another has not."""
    here, name = Path.cwd(), "it's $(odd).csv"
    Path(name).write_text("a,b\n1,2\n3,4\n5,7\n")
    Path("mine.txt").write_text("shipped")
    Path("worker").write_text(f"""#!/bin/sh
        [ -f mine.txt ] || {{ echo "eckart: spark.files was lost" >&2; exit 1; }}
        [ "$3 $4" = "score 1" ] || exec {shutil.which("eckart")} "$@"
        echo $$ >{here}/pid && mv {here}/pid {here}/stuck
        exec sleep 600""")
    settings = SETTINGS | {"spark.files": str(here / "mine.txt")}
    arguments = ["eckart", "spark", "pca", name, f"./{name}", "--model=m.npz", "--scores=cut.parquet", "--partitions=2"]
    arguments += ["--worker-binary=worker", "--master", url, "--"]
    arguments += [word for setting in settings.items() for word in ("--conf", "=".join(setting))]
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would pass on that it is ignored
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True, start_new_session=True) as command:
        while command.poll() is None and not (Path("stuck").exists() and list(here.glob(".eckart-*/*/part-*"))):
            time.sleep(0.05)
        assert command.returncode is None, command.communicate()
        os.killpg(command.pid, signal.SIGINT)  # as a terminal does
        _, said = command.communicate()
    assert command.returncode == -signal.SIGINT, said
    assert not (hidden_folders() or Path("cut.parquet").exists() or Path("m.npz").exists())
    # The executor ends its workers in its own time, which may be after the driver has gone.
    state, deadline = ["ps", "-o", "stat=", "-p", Path("stuck").read_text().strip()], time.monotonic() + 120
    while subprocess.run(state, capture_output=True).stdout.strip()[:1] not in (b"", b"Z"):
        assert time.monotonic() < deadline, "a worker lives on"
        time.sleep(0.05)


if __name__ == "__main__":
    start = time.monotonic()
    with cluster(Path.cwd()) as master:
        with session(master) as job:
            for check in (roles, bad_data, images, wide, faults):
                check(job)
                print(f"{check.__name__}: {time.monotonic() - start:.0f} s", flush=True)
        interrupt(master)
