"""Handler runs at a steady rate with housekeeping on: lateness, memory and size must level off.

It prints a row for each period. Sizes are the largest that were seen in it. The figures that follow
compare the last third of the periods with the third before.
"""

import os
import signal
import statistics
import time

from application import application
from harness import fresh_store, new_database, postgres, total
from steady import NEVER_PRINTS, await_runs, cpu_s, pace, steady_jobs

SMALL = {"rate": 5, "periods": 2, "period_s": 1}
MB = 1024 * 1024
LOOK_EVERY_S = 0.5
LEVELLED = ("late_p50_ms", "late_p99_ms", "memory_mb", "store_mb")


def watch_sizes(store, host, until):
    readers = {"memory_mb": lambda: total(host.pid, "status", "RssAnon") / 1024}
    if not store.url:
        readers["log_mb"] = lambda: os.path.getsize(f"{store.path}-wal") / MB
    largest = dict.fromkeys(readers, 0)
    while True:
        largest = {name: max(largest[name], read()) for name, read in readers.items()}
        if time.time() >= until:
            return largest
        time.sleep(LOOK_EVERY_S)


def store_sizes(store):
    if not store.url:
        return {"store_mb": store.path.stat().st_size / MB}
    sizes = store.sql("SELECT sum(pg_total_relation_size(relid)), sum(pg_indexes_size(relid))"
                      " FROM pg_stat_user_tables").split("|")
    return {name: int(size) / MB for name, size in zip(("store_mb", "indexes_mb"), sizes)}


def watch_period(store, host, since, until):
    spenders = {"cpu_s": host.pid} | ({"server_cpu_s": postgres().process.pid} if store.url else {})
    before = {name: cpu_s(pid) for name, pid in spenders.items()}
    sizes = watch_sizes(store, host, until)
    spent = {name: cpu_s(pid) - before[name] for name, pid in spenders.items()}
    await_runs(store, until)
    return pace(store, since, until) | spent | sizes | store_sizes(store) | {
        "runs_kept": int(store.sql("SELECT count(*) FROM run")), "load": os.getloadavg()[0]}


def freeze(host, seconds):
    host.send_signal(signal.SIGSTOP)
    time.sleep(seconds)
    host.send_signal(signal.SIGCONT)


def print_row(cells):
    print(" ", *(f"{cell:>12}" for cell in cells), flush=True)


def growth(rows, name):
    third = max(len(rows) // 3, 1)
    earlier, last = (statistics.mean(row[name] for row in part)
                     for part in (rows[-2 * third:-third], rows[-third:]))
    return last / max(earlier, 1)


def measure(build_dir, rate=2000, every_s=1, periods=10, period_s=60, keep=100, on_postgres=0,
            stall_s=0):
    """`keep` is keep.runs_per_job, or 0 for its default. It must cover a period.

    With `stall_s`, the application is frozen for so long in the second period, and must catch up.
    """
    rows = []
    with fresh_store(build_dir, new_database() if on_postgres else None) as store:
        if keep:
            store.run("config", "set", "keep.runs_per_job", keep)
        with application(build_dir, store, NEVER_PRINTS) as host:
            store.apply(steady_jobs(rate, every_s))
            first = int(time.time()) + 1
            for since in range(first, first + periods * period_s, period_s):
                if len(rows) == 1 and stall_s:
                    freeze(host, stall_s)
                rows.append(watch_period(store, host, since, since + period_s))
                if since == first:
                    print_row(rows[0])
                print_row(round(value, 1) for value in rows[-1].values())
        tidied = store.sql("SELECT (finished_at - started_at) / 1000 FROM run WHERE finished_at > 0"
                           " AND job = 'duly.housekeeping' ORDER BY id").split()
    return {"runs_per_s": statistics.mean(row["runs_per_s"] for row in rows),
            "housekeeping_ms": " ".join(tidied) or "none",
            "growth": {name: growth(rows, name) for name in LEVELLED}}
