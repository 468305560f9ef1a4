"""How late an every-second handler starts, in Duly on SQLite and in croner, in the same seconds."""

import contextlib
import os
import statistics
import time

from application import application, handler_job
from harness import fresh_store, percentile, running
from peers import commands

SMALL = {"count": 1, "peers": 0}


def summarise(process, count):
    """The first start is left out, since it pays for all that is set up once."""
    late_ms = [(float(process.stdout.readline()) + 0.1) % 1 * 1e3 - 100 for _ in range(count + 1)]
    return {"median_ms": statistics.median(late_ms[1:]), "p99_ms": percentile(late_ms[1:], 0.99)}


def time_commits(path, count):
    """What the disk takes to flush a page that it already holds.

    On the second, as jobs are due: a disk can be slower then, when much else falls due too.
    """
    times_ms = []
    with open(path, "wb", buffering=0) as file:
        for _ in range(count + 1):
            time.sleep(1 - time.time() % 1)
            began = time.perf_counter()
            os.pwrite(file.fileno(), bytes(4096), 0)
            os.fdatasync(file.fileno())
            times_ms.append((time.perf_counter() - began) * 1e3)
    return {"median_ms": statistics.median(times_ms[1:]), "p99_ms": percentile(times_ms[1:], 0.99)}


def time_starts(build_dir, store, count, peers):
    with contextlib.ExitStack() as stack:
        processes = {"croner": stack.enter_context(running(commands.croner(count + 1)))
                     } if peers else {}
        processes["duly"] = stack.enter_context(application(build_dir, store, 1))
        # Or reading each line would compete with the starts.
        time.sleep(count)
        return {name: summarise(process, count) for name, process in processes.items()}


def measure(build_dir, count=300, peers=1):
    """The disk is timed afterwards, since two flushes at once would slow each other."""
    with fresh_store(build_dir) as store:
        store.apply({"beat": handler_job("* * * * * *")})
        return time_starts(build_dir, store, count, peers) | {
            "commit": time_commits(store.folder / "page", count)}
