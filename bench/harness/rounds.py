"""Runs the contenders of a workload in turns, and sums up their rounds."""

import os
import statistics
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from harness.contenders import Command, Contender, Job, Timing, Turn
from harness.workload import Workload


@dataclass(frozen=True)
class Score:
    """One contender's median time, worst error and highest peak. It has no time unless its answers were right."""

    label: str
    seconds: float | None
    error: float
    peak_bytes: int | None
    round_seconds: list[float]


@dataclass(frozen=True)
class Result:
    """A workload's outcome. A ratio is the fastest peer's time over Eckart's, and absent if either has no time."""

    workload: str
    tolerance: float
    target: float | None
    ratio: float | None
    ours: Score
    peers: list[Score]
    """Fastest first."""
    before_ratio: float | None
    before: Score | None


@dataclass
class Entry:
    """A contender that has started, and its runs so far. The first run only warms it up."""

    workload: Workload
    label: str
    job: Job
    turn: Turn
    timings: list[Timing] = field(default_factory=list)
    error: float = 0

    def run(self) -> None:
        """Takes a turn and checks its answer, unless an earlier answer was wrong."""
        workload, scratch = self.workload, self.job.scratch
        if self.error > workload.tolerance:
            return
        self.timings.append(self.turn())
        values = np.array(self.timings[-1].values, np.float64)
        error = workload.error(values)
        if workload.residual and error <= workload.tolerance:
            error = max(error, np.nan_to_num(workload.residual(self.job.input, scratch, values), nan=np.inf))
        self.error = max(self.error, float(error))
        for output in scratch.glob("*.npy"):
            output.unlink()

    def score(self) -> Score:
        """Sums up the runs."""
        seconds = [t.seconds for t in self.timings[1:]]
        median = statistics.median(seconds) if self.error <= self.workload.tolerance else None
        peak = max((t.peak_bytes for t in self.timings if t.peak_bytes), default=None)
        return Score(self.label, median, self.error, peak, seconds)


@contextmanager
def enter(workload: Workload, contender: Contender) -> Iterator[Entry]:
    """Starts a contender and warms it up, which also brings the input into the page cache."""
    with tempfile.TemporaryDirectory(prefix="eckart-bench-") as scratch:
        job = Job(workload.name, workload.input.path(), Path(scratch))
        with contender.start(job) as turn:
            entry = Entry(workload, contender.label, job, turn)
            entry.run()
            yield entry


def measure(workload: Workload, rounds: int, other_build: Path | None) -> Result:
    """Runs the rounds, each in the opposite order to the last."""
    contenders = [workload.ours, *workload.peers]
    if other_build and isinstance(workload.ours, Command):
        contenders.append(replace(workload.ours, other_build=other_build))
    with ExitStack() as stack:
        entries = [stack.enter_context(enter(workload, contender)) for contender in contenders]
        for i in range(rounds):
            for entry in entries[:: -1 if i % 2 else 1]:
                entry.run()
    ours, *peers = (entry.score() for entry in entries)
    before = peers.pop() if len(peers) > len(workload.peers) else None
    peers.sort(key=lambda peer: peer.seconds or np.inf)

    def ratio(mine: Score | None) -> float | None:
        return peers[0].seconds / mine.seconds if peers and peers[0].seconds and mine and mine.seconds else None

    return Result(workload.name, workload.tolerance, workload.target, ratio(ours), ours, peers, ratio(before), before)


def serial_share(workload: Workload, threads: int, rounds: int) -> tuple[float, float, float]:
    """Returns our times on one thread and on many, and the serial share that Amdahl's law infers from them.

    That share includes whatever else keeps threads from adding up, such as the memory's bandwidth.
    """
    seconds: dict[int, list[float]] = {1: [], threads: []}
    with enter(workload, workload.ours) as entry:
        for _ in range(rounds):
            for count, times in seconds.items():
                os.environ["GOMAXPROCS"] = str(count)
                times.append(entry.turn().seconds)
    one, many = statistics.median(seconds[1]), statistics.median(seconds[threads])
    return one, many, (threads * many / one - 1) / (threads - 1)
