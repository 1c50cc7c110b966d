"""NumPy on Intel's MKL, as a peer. It has an environment of its own, since an environment has only one BLAS."""

import platform
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from harness.contenders import Peer, RunError, Stopwatch, installed
from harness.inputs import Array

# MKL keeps its best kernels for Intel's processors. Until 2025 a preloaded function can vouch for any other.
PACKAGES = ("mkl<2025", "libblas=*=*mkl", "python>=3.12", "scikit-learn", "polars")
VOUCHER = "int mkl_serv_intel_cpu_true(void) { return 1; }"


class OnMKL(Peer):
    """A peer that gets MKL's best kernels on any x86 processor."""

    def python(self, scratch: Path) -> list[str]:
        python = installed("mkl", "python", "BENCH_MKL_PYTHON", *PACKAGES)
        if "GenuineIntel" in Path("/proc/cpuinfo").read_text():
            return [python]
        library = scratch / "voucher.so"
        build = ["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", str(library)]
        if not shutil.which("cc") or subprocess.run(build, input=VOUCHER, text=True, check=False).returncode != 0:
            raise RunError("MKL needs a C compiler, cc, to get its best kernels on this processor")
        return ["/usr/bin/env", f"LD_PRELOAD={library}", python]


def on_each_blas(label: str, solve: Callable[[Path, Stopwatch], Array]) -> list[Peer]:
    """Returns a peer on OpenBLAS, and one on MKL where that exists."""
    peers = [Peer(f"{label}, OpenBLAS", solve)]
    if (platform.system(), platform.machine()) == ("Linux", "x86_64"):
        peers.append(OnMKL(f"{label}, MKL", solve))
    return peers
