import os
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(autouse=True)
def own_caches(tmp_path, monkeypatch):
    monkeypatch.setenv("TRITON_CACHE_DIR", str(tmp_path / "triton"))
    monkeypatch.setenv("CACHEDB", str(tmp_path / "tinygrad.db"))


@pytest.fixture
def python(tmp_path):
    """Runs a program in a process of its own, and gives what it printed."""

    def run(program, succeeds=True, **environment):
        (tmp_path / "program.py").write_text(program)
        if not (tmp_path / "examples").exists():
            (tmp_path / "examples").symlink_to(EXAMPLES)
        command = [sys.executable, "program.py"]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True, check=False
        )
        assert (done.returncode == 0) == succeeds, done.stderr
        return done.stdout + done.stderr

    return run
