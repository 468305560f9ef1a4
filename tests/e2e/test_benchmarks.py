"""Each benchmark still runs, at a size that says nothing about speed."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

BENCH = Path(__file__).resolve().parents[2] / "bench"


@pytest.mark.parametrize("name", sorted(path.parent.name for path in BENCH.glob("*/run.py")))
def test_a_benchmark_runs_and_prints_figures(name):
    build_dir = Path(os.environ["DULY_BINARY"]).parent
    done = subprocess.run([sys.executable, BENCH / "main.py", build_dir, f"{name}:small"],
                          capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert any(line.rpartition(": ")[2][:1].isdigit() for line in done.stdout.splitlines()[1:])
