"""A Spark master and two one-core workers on this machine, for the tests and the benchmark."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from pyspark.sql import SparkSession

HOST = "127.0.0.1"
SETTINGS = {
    "spark.driver.host": HOST,
    "spark.driver.bindAddress": HOST,
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.executor.memory": "2g",
    "spark.cores.max": "2",
    "spark.scheduler.minRegisteredResourcesRatio": "1",
}


@contextlib.contextmanager
def daemon(log: Path, name: str, *arguments: str) -> Iterator[subprocess.Popen[bytes]]:
    """Runs one of Spark's classes on ports that the system picks, and ends it with its children."""
    command = ["spark-class", f"org.apache.spark.deploy.{name}", "--host", HOST, "--port", "0", "--webui-port", "0"]
    with log.open("w") as file:
        process = subprocess.Popen([*command, *arguments], stdout=file, stderr=file, start_new_session=True)
    try:
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):  # it failed to start
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def address(master: subprocess.Popen[bytes], log: Path) -> str:
    """Waits until a master listens, and returns its URL."""
    deadline = time.monotonic() + 300
    while not (found := re.search(r"Starting Spark master at (spark://\S+)\n", log.read_text(errors="replace"))):
        assert master.poll() is None and time.monotonic() < deadline, f"no master started:\n{log.read_text()}"
        time.sleep(0.05)
    return found[1]


@contextlib.contextmanager
def cluster(folder: Path) -> Iterator[str]:
    """Gives the master's URL."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("terminated"))
    os.environ.update(SPARK_LOCAL_IP=HOST, SPARK_LOCAL_HOSTNAME=HOST, PYSPARK_PYTHON=sys.executable)
    os.environ.update(SPARK_LOCAL_DIRS=str(folder), SPARK_MASTER_OPTS="-Dspark.master.rest.enabled=false")
    os.environ.update(SPARK_CONF_DIR=str(folder))  # the machine's own settings might silence the master's log
    with contextlib.ExitStack() as running:
        log = folder / "master.log"
        url = address(running.enter_context(daemon(log, "master.Master")), log)
        for name in "ab":
            resources = ["--cores", "1", "--memory", "2g", "--work-dir", str(folder / name)]
            running.enter_context(daemon(folder / f"{name}.log", "worker.Worker", *resources, url))
        yield url


def session(url: str) -> SparkSession:
    builder = SparkSession.builder.master(url).config("spark.driver.memory", "2g")
    for key, value in SETTINGS.items():
        builder = builder.config(key, value)
    return builder.getOrCreate()
