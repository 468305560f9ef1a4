"""Handler jobs that are due in the same second, until the last result is stored.

Every round saves the jobs anew, with a daily schedule. Figures are medians, in seconds from the
due time.
"""

import statistics
import time

from application import application, handler_job
from disks import slow_disk
from harness import daily_at, fresh_store, make_log_files, new_database, numbers_from, wait_for
from history import add_history
from peers import commands

SMALL = {"count": 10, "rounds": 1, "peers": 0, "flush_ms": 1, "past_runs": 100}
QUARTZ_THREADS = (10, 50)
QUARTZ_WARM_UP_ROUNDS = 2


def has_stored_all(client):
    print("SELECT count(*) FROM (SELECT 1 FROM run WHERE finished_at = 0 LIMIT 1) AS live;",
          file=client.stdin, flush=True)
    return int(client.stdout.readline()) == 0


def time_round(store, host, client, disk, jobs_at):
    due = int(time.time()) + 3 + len(jobs_at(0)) // 10000
    store.apply(jobs_at(due))
    if time.time() > due - 0.2:
        return time_round(store, host, client, disk, jobs_at)
    flushes = disk.flushes()
    float(host.stdout.readline())
    wait_for(lambda: has_stored_all(client), every=0.001)
    return time.time() - due, disk.flushes() - flushes


def time_duly(build_dir, url, disk, count, rounds, past_runs, distinct):
    def jobs_at(second):
        return {f"job-{n}": handler_job(daily_at(second), **({"n": n} if distinct else {}))
                for n in range(count)}

    with fresh_store(build_dir, url) as store:
        store.apply(jobs_at(time.time() - 3600))
        if past_runs:
            add_history(store, count, past_runs)
        with application(build_dir, store, count, disk.environment) as host, \
                store.sql_client() as client:
            seconds, flushes = zip(*(time_round(store, host, client, disk, jobs_at)
                                     for _ in range(rounds)))
        succeeded = store.sql(f"SELECT count(*) FROM run WHERE id > {past_runs}"
                              " AND state = 'succeeded' AND job LIKE 'job-%'")
    assert int(succeeded) == count * rounds, succeeded
    figures = {"s": statistics.median(seconds), "slowest_s": max(seconds)}
    return figures | ({"flushes_per_run": statistics.median(flushes) / count} if disk.tally else {})


def time_peers(build_dir, server, disk, count, rounds):
    def quartz_in_memory(threads):
        times = numbers_from(commands.quartz(count, QUARTZ_WARM_UP_ROUNDS + rounds, threads))
        return statistics.median(times[QUARTZ_WARM_UP_ROUNDS:])

    with fresh_store(build_dir) as store:
        slowed = ["env", *(f"{name}={value}" for name, value in disk.environment.items())]
        once = {
            "apscheduler_s": [*slowed, *commands.apscheduler(store.folder, "burst", count)],
            "quartz_on_postgres_s": commands.quartz(count, 1, 50, new_database(server)),
            "graphile_worker_s": commands.graphile(new_database(server), "burst", count),
        }
        return {name: numbers_from(command)[0] for name, command in once.items()} | {
            "quartz_in_memory_s": min(map(quartz_in_memory, QUARTZ_THREADS))}


def measure(build_dir, count=10000, rounds=5, peers=1, flush_ms=0, past_runs=0, distinct=0):
    """With `distinct`, no two jobs have the same arguments."""
    with slow_disk(build_dir, flush_ms) as disk, disk.postgres() as server:
        make_log_files(server, count * (rounds + 2 * peers + 1))
        figures = {name: time_duly(build_dir, url, disk, count, rounds, past_runs, distinct)
                   for name, url in (("sqlite", None), ("postgres", new_database(server)))}
        return figures | (time_peers(build_dir, server, disk, count, rounds) if peers else {})
