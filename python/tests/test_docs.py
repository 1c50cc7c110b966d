"""Runs the pages whose examples need the package, which Go's test of the docs leaves out."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import ROOT

import eckart

BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.M | re.S)
IMPORT = re.compile(r"^(import|from) eckart\b", re.M)
PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if IMPORT.search(page.read_text())]


def test_the_pages_are_found():
    assert {"README.md", "python.md"} <= {page.name for page in PAGES}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, command, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in BLOCK.findall(page.read_text()):
        if language == "python":
            exec(code, names)
        elif language == "sh":
            subprocess.run(["bash", "-e", "-o", "pipefail", "-c", code], check=True)


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_the_c_example(tmp_path):
    blocks = dict(BLOCK.findall((ROOT / "docs" / "c-interface.md").read_text()))
    (tmp_path / "main.c").write_text(blocks["c"])
    folder = Path(eckart.__file__).parent
    flags = ["-Wall", "-Werror", f"-I{folder}", f"-I{ROOT}/python/capi", f"-L{folder}", f"-Wl,-rpath,{folder}"]
    subprocess.run(["cc", "main.c", *flags, "-leckart"], cwd=tmp_path, check=True)
    assert subprocess.check_output([tmp_path / "a.out"], text=True) == "7.615773 1.414214\n"
