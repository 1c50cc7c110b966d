import os
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(os.environ.get("ECKART_CHECKOUT", Path(__file__).parents[2]))


@pytest.fixture
def x():
    """Rows with distinct variances and a mean, which nothing may write to."""
    random = np.random.default_rng(1)
    rows = random.normal(size=(300, 12)) * np.linspace(4, 1, 12) @ np.linalg.qr(random.normal(size=(12, 12)))[0] + 3
    rows.flags.writeable = False
    return rows


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def command(tmp_path):
    """Runs the eckart command in the test's folder."""
    if not shutil.which("eckart"):
        (pytest.fail if os.environ.get("ECKART_TEST_ALL") else pytest.skip)("the eckart command is not on PATH")
    return lambda *words: subprocess.check_output(["eckart", *map(str, words)], cwd=tmp_path, text=True)


@pytest.fixture
def script(tmp_path):
    """Runs code in a new interpreter that cannot import scikit-learn, and returns what it prints."""

    def run(code, **environment):
        path = tmp_path / "script.py"
        path.write_text("import sys\nsys.modules['sklearn'] = None\n" + textwrap.dedent(code))
        done = subprocess.run(
            [sys.executable, path], cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run
