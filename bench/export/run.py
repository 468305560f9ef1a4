"""Exports to CSV beside `sqlite3 -csv` and psql's \\copy; memory; another job's lateness."""

import datetime
import os
import statistics
import subprocess
import time
from pathlib import Path

from harness import (fresh_store, new_database, postgres_server, read_stamps, stamp_command,
                     wait_for)

SMALL = {"rows": 100, "repeats": 1, "scale": 0, "busy_s": 0}
QUERY = "SELECT id, sku, name, price, stock, description FROM product"
TABLE = """CREATE TABLE product (id integer PRIMARY KEY, sku text NOT NULL UNIQUE, name text,
               price numeric(10, 2), stock integer, description text);
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {rows})
    INSERT INTO product SELECT i, 'SKU-' || (100000000 + i), 'Größe ' || i % 50 || ' shirt',
        i % 10000 / 100.0, i % 300, 'A "classic" cut, in cotton, number ' || i FROM n;
    ANALYZE product;"""


def sqlite_source(folder, rows):
    """Returns the connection, and the database's own command that prints the query as CSV."""
    path = str(folder / "shop.db")
    subprocess.run(["sqlite3", path, TABLE.format(rows=rows)], check=True)
    return path, ["sqlite3", "-csv", "-header", path, QUERY]


def postgres_source(folder, rows):
    url = new_database()
    subprocess.run(postgres_server.psql(url, TABLE.format(rows=rows), "VACUUM FREEZE"), check=True)
    return url, postgres_server.psql(url, f"\\copy ({QUERY}) TO STDOUT CSV HEADER")


def time_command(command, path):
    """Seconds from start to end, and the process's CPU seconds."""
    with open(path, "w") as output:
        began = time.monotonic()
        process = subprocess.Popen(command, stdout=output, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{command} failed")
    return time.monotonic() - began, usage.ru_utime + usage.ru_stime


def define(store, url, **more_jobs):
    export = {"connection": "shop", "query": QUERY, "to": "feed.csv"}
    keys = {"integer_key": "id", "text_key": "sku", "no_key": None}
    store.apply({name: {"export": export | {"key": key}, "chunk": 10000}
                 for name, key in keys.items()} | more_jobs, connections={"shop": url})
    return list(keys)


def speed(store, url, peer, repeats):
    commands = {"peer": peer} | {name: [*store.command, "run", name, "--wait"]
                                 for name in define(store, url)}
    samples = {name: [] for name in commands}
    for _ in range(repeats):
        for name, command in commands.items():
            samples[name].append(time_command(command, store.folder / f"{name}.out"))
    figures = {}
    for name, times in samples.items():
        wall_s, cpu_s = map(statistics.median, zip(*times))
        figures[name] = {"s": wall_s, "client_cpu_s": cpu_s}
        figures[name]["over_peer"] = wall_s / figures["peer"]["s"]
    return figures


def in_a_service(store, url, rows, busy_s):
    """Exports back to back for `busy_s`, beside an every-second job."""
    stamps = store.folder / "stamps"
    define(store, url, other={"schedule": "* * * * * *", "command": stamp_command(stamps)})
    with store.serving("--listen", "off") as service:
        seen = len(wait_for(lambda: read_stamps(stamps)))
        began = time.monotonic()
        while time.monotonic() - began < busy_s or len(read_stamps(stamps)) == seen:
            time_command([*store.command, "run", "integer_key", "--wait"], store.folder / "out")
        late_ms = [stamp % 1 * 1e3 for stamp in read_stamps(stamps)[seen:]]
        status = Path(f"/proc/{service.pid}/status").read_text()
    run = store.json("runs", "integer_key")[0]
    assert run["counts"]["rows"] == rows
    ended, started = (datetime.datetime.fromisoformat(run[key].rstrip("Z"))
                      for key in ("finished_at", "started_at"))
    return {"last_export_s": (ended - started).total_seconds(),
            "peak_rss_mb": int(status.partition("VmHWM:")[2].split()[0]) / 1024,
            "other_job_late_ms_median": statistics.median(late_ms),
            "other_job_late_ms_worst": max(late_ms)}


def measure(build_dir, rows=1000000, repeats=5, scale=10, busy_s=10):
    """With scale=0 the larger table is left out."""
    figures = {}
    for name, source in ("sqlite", sqlite_source), ("postgres", postgres_source):
        for count in filter(None, (rows, rows * scale)):
            with fresh_store(build_dir) as store:
                url, peer = source(store.folder, count)
                timings = speed(store, url, peer, repeats) if count == rows else {}
                served = in_a_service(store, url, count, busy_s)
                figures[f"{name}, {count} rows"] = timings | served
    return figures
