"""Memory (PSS) and wake-ups of a scheduler whose jobs are all far off, its children included.

One runs at a time, since processes that share pages also share their cost. RSS counts
shared pages in full, so it is what PSS comes to at worst. A wait for the disk counts as a wake-up.
"""

import contextlib
import re
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor

from harness import daily_at, fresh_store, new_database, running, total, wait_for
from peers import commands

SMALL = {"many": 20, "settle_s": 0, "watch_s": 1, "peers": 0, "after_use": 1, "rest_s": 0}
FEW = 10
SCREENS = ("me", "context", "overview", "status", "agenda", "jobs", "tags", "jobs/job-0", "runs",
           "timeline", "queue", "nodes", "settings", "audit", "doctor")
BROWSER_CONNECTIONS = 6


def observe(pid, settle_s, watch_s):
    time.sleep(settle_s)
    figures = {"pss_mb": total(pid, "smaps_rollup", "Pss") / 1024,
               "rss_mb": total(pid, "smaps_rollup", "Rss") / 1024}
    if watch_s:
        before = total(pid, "task/*/status", "voluntary_ctxt_switches")
        time.sleep(watch_s)
        after = total(pid, "task/*/status", "voluntary_ctxt_switches")
        figures["wake_ups_per_minute"] = (after - before) * 60 / watch_s
    return figures


def apply_jobs(store, count, schedule):
    store.apply({f"job-{n}": {"schedule": schedule, "command": f"true {n}"} for n in range(count)},
                defaults={"timezone": "UTC"})


def after_burst(store, count):
    apply_jobs(store, count, daily_at(time.time() + 2 + count // 3000))
    wait_for(lambda: int(store.sql("SELECT count(*) FROM run WHERE finished_at > 0")) > count,
             seconds=600)


def after_console(store, _):
    """Asks for what a browser would, on the way through the console's screens."""
    def fetch(path):
        with urllib.request.urlopen(urllib.request.Request(origin + path, headers=headers)) as page:
            return page.read()

    origin = re.search(r"Listening on (\S+:\d+)", (store.folder / "serve.log").read_text())[1]
    token = store.run("token", "create", "bench", "--role", "admin").strip()
    headers = {"Authorization": f"Bearer {token}"}
    assets = re.findall(r'(?:src|href)="\.?/?([\w/.-]+\.\w+)"', fetch("/").decode())
    paths = [f"/{asset}" for asset in assets] + [f"/api/v1/{screen}" for screen in SCREENS]
    with ThreadPoolExecutor(BROWSER_CONNECTIONS) as browser:
        assert all(browser.map(fetch, paths * 3))


@contextlib.contextmanager
def duly(store, count, use=None):
    """With the API and console listening, and after a command, so that the launcher is up."""
    later = int(time.time()) + 12 * 3600
    apply_jobs(store, count, daily_at(later))
    with store.serving() as service:
        store.run("run", "job-0", "--wait")
        if use:
            use(store, count)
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


def measure(build_dir, many=10000, settle_s=15, watch_s=60, peers=1, after_use=0, rest_s=75):
    """Wake-ups are watched for Duly with many jobs, and for cron.

    With `after_use`, also `rest_s` after all jobs have run at once, and after a console visit.
    """
    figures = {}
    for scheduler in (duly, apscheduler, graphile_worker, cron) if peers else (duly,):
        for size, count in ("few", FEW), ("many", many):
            is_watched = size == "many" and scheduler in (duly, cron)
            with fresh_store(build_dir) as store, scheduler(store, count) as process:
                figures.setdefault(scheduler.__name__, {})[size] = observe(
                    process.pid, settle_s, watch_s if is_watched else 0)
    for use in (after_burst, after_console) if after_use else ():
        with fresh_store(build_dir) as store, duly(store, many, use) as process:
            figures["duly"][use.__name__] = observe(process.pid, rest_s, watch_s)
    return figures
