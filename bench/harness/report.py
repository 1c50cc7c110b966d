"""Describes the machine, and lays results out as a table."""

import importlib.metadata
import json
import platform
import subprocess
import sys
from pathlib import Path

from harness.contenders import program
from harness.rounds import Result, Score

LAYOUT = "{:<18} {:<40} {:>9} {:>8} {:>8} {:>7} {:>7}"
HEADING = LAYOUT.format("workload", "contender", "time", "error", "peak", "ratio", "target")
PEERS = ("numpy", "scipy", "scikit-learn", "scikit-learn-intelex", "faiss", "polars")


def output(*command: str) -> str:
    """Returns what a command prints."""
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def machine(threads: int) -> dict[str, str]:
    """Names the processor, and the kernels and versions that new processes get."""
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    models = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    pools = json.loads(output(sys.executable, "-m", "threadpoolctl", "--import", "numpy", "scipy.linalg"))
    libraries = {
        f"{pool['internal_api']} {pool['version']}, kernel {pool.get('architecture')}, {pool['num_threads']} threads"
        for pool in pools
        if pool["user_api"] == "blas"
    }
    return {
        "processor": f"{models[0] if models else platform.machine()}, {threads} threads",
        "eckart": output(program("inmemory"), "-version"),
        "blas": "; ".join(sorted(libraries)),
        "peers": ", ".join(f"{p} {d.version}" for p in PEERS for d in importlib.metadata.distributions(name=p)),
    }


def duration(seconds: float | None) -> str:
    """Returns a time to three digits."""
    if seconds is None:
        return ""
    scale, unit = next((s, u) for s, u in ((1, "s"), (1e-3, "ms"), (0, "µs")) if seconds >= s)
    return f"{seconds / (scale or 1e-6):.3g} {unit}"


def times(ratio: float | None) -> str:
    """Returns a ratio, or nothing."""
    return "" if ratio is None else f"{ratio:.2f}x"


def table(result: Result) -> str:
    """Returns a line for each contender, with the ratio beside Eckart's."""

    def line(s: Score, name: str = "", ratio: float | None = None, target: float | None = None) -> str:
        peak = f"{s.peak_bytes / 1e6:.0f} MB" if s.peak_bytes else ""
        text = LAYOUT.format(name, s.label, duration(s.seconds), f"{s.error:.1e}", peak, times(ratio), times(target))
        if s.error > result.tolerance:
            return f"{text.rstrip()}  misses the tolerance {result.tolerance:g}"
        return f"{text}  below target" if ratio and target and ratio < target else text.rstrip()

    lines = [line(result.ours, result.workload, result.ratio, result.target)]
    if result.before:
        lines.append(line(result.before, ratio=result.before_ratio))
    return "\n".join([*lines, *map(line, result.peers)])
