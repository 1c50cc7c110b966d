"""Times PCA with k = 50, ours and MLlib's in turns, for the benchmark. It runs in a scratch folder."""

import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from cluster import cluster, session
from pyspark.ml.feature import PCA
from pyspark.ml.functions import array_to_vector
from pyspark.sql import DataFrame
from pyspark.sql.functions import col

import eckart_spark

WARM_UPS, TURNS = 1, 5

if __name__ == "__main__":
    rows = np.load(sys.argv[1])
    total = rows.var(axis=0, dtype=np.float64).sum() * len(rows)
    Path("lists").mkdir()
    for i, part in enumerate(np.array_split(rows, 2)):
        table = pa.table({"x": pa.FixedSizeListArray.from_arrays(part.ravel(), rows.shape[1])})
        pq.write_table(table, f"lists/{i}.parquet", use_dictionary=False, compression="none")
    # MLlib gets the OpenBLAS that NumPy uses, with one thread for each one-core executor.
    libraries = (f"-Ddev.ludovic.netlib.{n}.nativeLibPath={sys.prefix}/lib/lib{n}.so.3" for n in ("blas", "lapack"))
    os.environ.update(JAVA_TOOL_OPTIONS=" ".join(libraries), OPENBLAS_NUM_THREADS="1")
    with cluster(Path.cwd()) as master, session(master) as spark:
        assert spark.sparkContext._jvm is not None
        blas = spark.sparkContext._jvm.dev.ludovic.netlib.blas.BLAS.getInstance().getClass().getSimpleName()
        assert blas == "JNIBLAS", f"MLlib would use {blas}, not OpenBLAS"
        spark.conf.set("spark.sql.files.maxPartitionBytes", "1g")
        spark.conf.set("spark.sql.parquet.columnarReaderBatchSize", "256")  # rows that stay in the processor's cache
        # Both read a file for each core, of MLlib's own vectors, which it reads sooner than lists.
        vectors = spark.read.parquet("lists").select(array_to_vector(col("x")).alias("x"))
        vectors.write.option("parquet.enable.dictionary", "false").parquet("rows")

        def ours() -> object:
            return eckart_spark.pca("rows", k=50, binary=sys.argv[2]).summary["singular_values"]

        def mllib(frame: DataFrame) -> object:
            return np.sqrt(total * PCA(k=50, inputCol="x").fit(frame).explainedVariance.toArray())

        def caching() -> object:
            """MLlib makes several passes, so it may do well to keep the rows of the first."""
            frame = spark.read.parquet("rows").cache()
            try:
                return mllib(frame)
            finally:
                frame.unpersist()

        cached = vectors.cache()
        cached.count()
        fits: dict[str, Callable[[], object]] = {
            "eckart_spark.pca": ours,
            "MLlib PCA": lambda: mllib(spark.read.parquet("rows")),
            "MLlib PCA, caching": caching,
            "MLlib PCA, cached": lambda: mllib(cached),
        }
        seconds: dict[str, list[float]] = {label: [] for label in fits}
        values = {}
        for _ in range(WARM_UPS + TURNS):
            for label, fit in fits.items():
                start = time.perf_counter()
                values[label] = np.array(fit()).tolist()
                seconds[label].append(time.perf_counter() - start)
                print(label, seconds[label][-1], file=sys.stderr)
        print(json.dumps({label: {"seconds": seconds[label][WARM_UPS:], "values": values[label]} for label in fits}))
