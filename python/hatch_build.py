"""Builds the Go library into a wheel, and puts its source into a source distribution."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.config import BuilderConfig
from hatchling.builders.hooks.plugin.interface import BuildHookInterface

LIBRARY = {"darwin": "libeckart.dylib", "win32": "eckart.dll"}.get(sys.platform, "libeckart.so")
MACOS = "12.0"
"""The oldest release that Go supports."""


def go(module: Path, *arguments: str) -> str:
    """Runs Go with cgo, and returns what it prints."""
    if not (program := shutil.which("go")):
        raise RuntimeError("building Eckart takes Go 1.26 or later on PATH (https://go.dev/dl), and a C compiler")
    environment = {**os.environ, "CGO_ENABLED": "1", "MACOSX_DEPLOYMENT_TARGET": MACOS}
    return subprocess.check_output([program, *arguments], cwd=module, env=environment, text=True)


def platform_tag(module: Path, library: Path) -> str:
    """Names the oldest system that can load the library, which is for Go's target and not for Python's."""
    system, processor = go(module, "env", "GOOS", "GOARCH").split()
    if system == "darwin":
        return f"macosx_{MACOS.replace('.', '_')}_{'x86_64' if processor == 'amd64' else processor}"
    if system == "windows":
        return f"win_{processor}"
    machine = {"amd64": "x86_64", "arm64": "aarch64"}.get(processor)
    # It links the C library alone, so the newest of its symbols decides (PEP 600).
    needed = [int(minor) for minor in re.findall(rb"\0GLIBC_2\.(\d+)", library.read_bytes())]
    if system == "linux" and machine and needed:
        return f"manylinux_2_{max(17, *needed)}_{machine}"
    return re.sub(r"[-.]", "_", sysconfig.get_platform())


class Hook(BuildHookInterface[BuilderConfig]):
    """Adds what comes from the Go module: the folder above this one or, in a source distribution, go/."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        here = Path(self.root)
        module = here / "go" if (here / "go").is_dir() else here.parent
        included = build_data["force_include"]
        self.scratch = tempfile.TemporaryDirectory()
        if self.target_name == "sdist":
            ours = "{{if and .Module .Module.Main}}{{.Dir}}{{end}}"
            folders = filter(None, go(module, "list", "-deps", "-f", ours, "./python/capi").splitlines())
            sources = [f for folder in folders for f in Path(folder).iterdir() if f.is_file()]
            for file in [*sources, module / "go.mod", module / "go.sum", module / "LICENSE"]:
                if not file.name.endswith("_test.go"):
                    included[str(file)] = f"go/{file.resolve().relative_to(module.resolve()).as_posix()}"
            return
        library = Path(self.scratch.name) / LIBRARY
        flags = ["-buildmode=c-shared", "-trimpath", "-tags=netgo,osusergo", "-ldflags=-s"]
        go(module, "build", *flags, "-o", str(library), "./python/capi")
        if version == "editable":
            shutil.move(library, here / "src" / "eckart" / LIBRARY)
            return
        included[str(library)] = f"eckart/{LIBRARY}"
        included[str(module / "python" / "capi" / "eckart.h")] = "eckart/eckart.h"
        build_data["extra_metadata"][str(module / "LICENSE")] = "LICENSE"
        build_data.update(pure_python=False, tag=f"py3-none-{platform_tag(module, library)}")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
