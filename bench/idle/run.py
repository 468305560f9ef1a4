"""Memory (PSS) and wake-ups of a scheduler whose jobs are all far off, its children included.

One runs at a time, since processes that share pages also share their cost.
"""

import contextlib
import re
import time
from pathlib import Path

from harness import daily_at, fresh_store, new_database, running
from peers import commands

SMALL = {"many": 20, "settle_s": 0, "watch_s": 1, "peers": 0}
FEW = 10


def family(pid):
    children = [int(child) for path in Path(f"/proc/{pid}/task").glob("*/children")
                for child in path.read_text().split()]
    return [pid, *(member for child in children for member in family(child))]


def total(pid, pattern, field):
    return sum(int(re.search(rf"^{field}:\s+(\d+)", path.read_text(), re.MULTILINE)[1])
               for member in family(pid) for path in Path(f"/proc/{member}").glob(pattern))


def observe(pid, settle_s, watch_s):
    time.sleep(settle_s)
    figures = {"pss_mb": total(pid, "smaps_rollup", "Pss") / 1024}
    if watch_s:
        before = total(pid, "task/*/status", "voluntary_ctxt_switches")
        time.sleep(watch_s)
        after = total(pid, "task/*/status", "voluntary_ctxt_switches")
        figures["wake_ups_per_minute"] = (after - before) * 60 / watch_s
    return figures


@contextlib.contextmanager
def duly(store, count):
    """With the API and console listening, and after a command, so that the launcher is up."""
    later = int(time.time()) + 12 * 3600
    store.apply({f"job-{n}": {"schedule": daily_at(later), "command": f"true {n}"}
                 for n in range(count)}, defaults={"timezone": "UTC"})
    with store.serving() as service:
        store.run("run", "job-0", "--wait")
        yield service


@contextlib.contextmanager
def once_ready(command):
    with running(command) as process:
        assert process.stdout.readline() == "ready\n"
        yield process


def apscheduler(store, count):
    return once_ready(commands.apscheduler(store.folder, "idle", count))


def graphile_worker(_, count):
    return once_ready(commands.graphile(new_database(), "idle", count))


def cron(store, count):
    hour = (time.localtime().tm_hour + 12) % 24
    return running(commands.cron(store.folder / "cron.d",
                                 [f"0 {hour} * * * root true {n}\n" for n in range(count)]))


def measure(build_dir, many=10000, settle_s=15, watch_s=60, peers=1):
    """Wake-ups are watched for Duly with many jobs, and for cron."""
    figures = {}
    for scheduler in (duly, apscheduler, graphile_worker, cron) if peers else (duly,):
        for size, count in ("few", FEW), ("many", many):
            is_watched = size == "many" and scheduler in (duly, cron)
            with fresh_store(build_dir) as store, scheduler(store, count) as process:
                figures.setdefault(scheduler.__name__, {})[size] = observe(
                    process.pid, settle_s, watch_s if is_watched else 0)
    return figures
