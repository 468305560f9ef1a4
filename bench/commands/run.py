"""1,000 commands due together, until the last has started: Duly, Debian's cron, bare spawning.

Cron runs in a mount namespace that hides the machine's own crontabs, which needs root.
"""

import os
import statistics
import subprocess
import time
from pathlib import Path

from disks import slow_disk
from harness import await_stamps, fresh_store, once_at, running, stamp_command
from peers import commands

SMALL = {"count": 10, "rounds": 1, "cron_rounds": 0}


def time_duly(build_dir, count, environment):
    with fresh_store(build_dir) as store, store.serving(environment=environment):
        stamps = store.folder / "stamps"
        due = int(time.time()) + 3
        job = {"schedule": once_at(due), "command": stamp_command(stamps)}
        store.apply({f"job-{number}": job for number in range(count)})
        return await_stamps(stamps, count)[-1] - due


def time_cron(build_dir, count):
    with fresh_store(build_dir) as store:
        stamps = store.folder / "stamps"
        due = (int(time.time()) + 3) // 60 * 60 + 60
        local = time.localtime(due)
        command = stamp_command(stamps).replace("%", r"\%")
        line = f"{local.tm_min} {local.tm_hour} * * * root {command}\n"
        with running(commands.cron(store.folder / "cron.d", [line] * count)):
            return await_stamps(stamps, count)[-1] - due


def time_bare(build_dir, count):
    with fresh_store(build_dir) as store:
        stamps, workers = store.folder / "stamps", os.cpu_count()
        each = -(-count // workers)
        began = time.time()
        subprocess.run([Path(build_dir) / "bench" / "bench-spawn", str(workers), str(each),
                        stamp_command(stamps)], check=True)
        return await_stamps(stamps, count)[count - 1] - began


def measure(build_dir, count=1000, rounds=5, cron_rounds=2, flush_ms=0):
    """Medians, in seconds from the due time."""
    with slow_disk(build_dir, flush_ms) as disk:
        duly, bare = zip(*((time_duly(build_dir, count, disk.environment),
                            time_bare(build_dir, count)) for _ in range(rounds)))
    result = {"duly_s": statistics.median(duly), "bare_s": statistics.median(bare)}
    if cron_rounds:
        result["cron_s"] = statistics.median(time_cron(build_dir, count)
                                             for _ in range(cron_rounds))
    return result
