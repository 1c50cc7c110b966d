"""The programs that can be timed. Each has a scratch folder of its own to run in."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Protocol

from harness.inputs import Array

SETTLE = 0.25
"""The seconds for which a peer's idle threads may spin after its turn. OpenMP's spin for 0.2."""


@dataclass(frozen=True)
class Job:
    """What a contender is given."""

    workload: str
    input: Path
    scratch: Path


@dataclass(frozen=True)
class Timing:
    """What one run took, and its answer."""

    seconds: float
    values: list[float]
    peak_bytes: int | None = None


type Turn = Callable[[], Timing]


class Contender(Protocol):
    """One way to do a workload."""

    @property
    def label(self) -> str:
        """Names the contender within its workload."""

    def start(self, job: Job) -> AbstractContextManager[Turn]:
        """Gives a function that does the job once for each call."""


class RunError(Exception):
    """A contender's process failed."""


def program(name: str) -> str:
    """Returns the path of a program that bench/run built."""
    return str(Path(os.environ["BENCH_PROGRAMS"]) / name)


def installed(name: str, executable: str, variable: str, *packages: str) -> str:
    """Returns the program that the variable names, or else installs it in an environment with a BLAS of its own."""
    if named := os.environ.get(variable):
        return named
    prefix = Path(os.environ["BENCH_CACHE"]) / name
    path = prefix / "bin" / executable
    if not path.exists():
        create = ["micromamba", "create", "--yes", "--quiet", "--prefix", str(prefix)]
        channel = ["--override-channels", "--channel", "conda-forge"]
        if not shutil.which("micromamba") or subprocess.call([*create, *channel, *packages], stdout=sys.stderr) != 0:
            raise RunError(f"micromamba could not install {packages[0]}; name a {executable} that has it in {variable}")
    return str(path)


def launcher(scratch: Path) -> list[str]:
    """Returns what goes before a command, so that its seconds and peak are written to usage.txt."""
    return [sys.executable, "-I", "-S", str(Path(__file__).with_name("launch.py")), str(scratch / "usage.txt")]


def launch(command: Sequence[str], scratch: Path) -> tuple[str, float, int]:
    """Returns a command's output, seconds and peak resident bytes."""
    done = subprocess.run([*launcher(scratch), *command], cwd=scratch, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RunError(f"{' '.join(command)} failed: {done.stderr.strip()}")
    seconds, peak = (scratch / "usage.txt").read_text().split()
    return done.stdout, float(seconds), int(peak)


def self_timed(command: Sequence[str], scratch: Path) -> Timing:
    """Runs a program that prints its own time, which leaves out its start-up."""
    output, _, peak = launch(command, scratch)
    return Timing(**json.loads(output), peak_bytes=peak)


@contextmanager
def kept_alive(command: Sequence[str], scratch: Path) -> Iterator[Turn]:
    """Starts a program that answers each line of its input with a Timing in JSON. It ends with its input."""
    pipe = subprocess.PIPE
    with subprocess.Popen([*launcher(scratch), *command], cwd=scratch, stdin=pipe, stdout=pipe, bufsize=0) as process:

        def turn() -> Timing:
            assert process.stdin and process.stdout
            with suppress(BrokenPipeError):
                process.stdin.write(b"\n")
            if not (line := process.stdout.readline()):
                raise RunError(f"{' '.join(command)} failed")
            time.sleep(SETTLE)
            return Timing(**json.loads(line))

        yield turn


class Fresh(ABC):
    """A contender that keeps nothing between its turns."""

    @abstractmethod
    def run(self, job: Job) -> Timing:
        """Does the job once."""

    def start(self, job: Job) -> AbstractContextManager[Turn]:
        return nullcontext(partial(self.run, job))


@dataclass(frozen=True)
class Command(Fresh):
    """The whole eckart process. The input follows the first argument."""

    arguments: str
    key: str = "singular_values"
    other_build: Path | None = None

    @property
    def label(self) -> str:
        return f"{self.other_build.name if self.other_build else 'eckart'} {self.arguments}"

    def eckart(self) -> str:
        """Returns the program to run."""
        return str(self.other_build or program("eckart"))

    def run(self, job: Job) -> Timing:
        name, *flags = self.arguments.split()
        output, seconds, peak = launch([self.eckart(), name, str(job.input), *flags, "--json"], job.scratch)
        answer = json.loads(output)[self.key]
        return Timing(seconds, answer if isinstance(answer, list) else [answer], peak)


@dataclass(frozen=True)
class InMemory(Fresh):
    """A call from Go on data already loaded: the arguments of bench/inmemory."""

    label: str
    arguments: str

    def run(self, job: Job) -> Timing:
        return self_timed([program("inmemory"), *self.arguments.split(), str(job.input)], job.scratch)


class Stopwatch:
    """Holds the time of the part of a peer's work that counts."""

    seconds: float

    def time[T](self, call: Callable[[], T]) -> T:
        """Times one call."""
        start = time.perf_counter()
        result = call()
        self.seconds = time.perf_counter() - start
        return result

    def repeat(self, call: Callable[[], object]) -> None:
        """Times a short call as "inmemory -repeat" does."""
        call()
        seconds: list[float] = []
        while sum(seconds) < 0.3:
            self.time(call)
            seconds.append(self.seconds)
        self.seconds = statistics.median(seconds)


@dataclass(frozen=True)
class Peer:
    """A Python function from the input's path to the answer. All its turns are in one process."""

    label: str
    solve: Callable[[Path, Stopwatch], Array]

    def python(self, scratch: Path) -> list[str]:
        """Returns the command that starts its Python, and may put files in scratch for it."""
        return [sys.executable]

    def start(self, job: Job) -> AbstractContextManager[Turn]:
        return kept_alive([*self.python(job.scratch), "-m", "harness.peer", job.workload, self.label], job.scratch)
