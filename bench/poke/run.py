"""What duly_poke costs a request when there is nothing to do, through the shared library."""

import subprocess
from pathlib import Path

from harness import fresh_store

SMALL = {"pokes": 1000}


def poke_ns(build_dir, threads, pokes):
    with fresh_store(build_dir) as store:
        program = Path(build_dir).resolve() / "bench" / "bench-poke"
        return float(subprocess.check_output([program, store.path, str(threads), str(pokes)]))


def measure(build_dir, pokes=100_000_000):
    return {"one_thread_ns": poke_ns(build_dir, 1, pokes),
            "eight_threads_ns": poke_ns(build_dir, 8, pokes // 8 + 1)}
