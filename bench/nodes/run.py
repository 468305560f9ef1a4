"""1, 2 and 4 nodes on one PostgreSQL: a burst, a steady load, and what each run asks of the server.

The counts are pg_stat_statements'. `spread` is each node's percentage of the runs.
"""

import contextlib
import os
import time

from application import application, handler_job
from harness import (POSTGRES_SETTINGS, daily_at, fresh_store, make_log_files, new_database,
                     postgres_server, wait_for)
from steady import NEVER_PRINTS, await_runs, cpu_s, pace, steady_jobs, tally

SMALL = {"fewest": 2, "most": 2, "count": 10, "rounds": 1, "rate": 5, "seconds": 1}
COUNTING = ("shared_preload_libraries=pg_stat_statements",)

# What one call of a statement adds to each count. The server does not count a prepared BEGIN or
# COMMIT, so the query that reads the clock stands for them.
OPENS_TURN = "query LIKE '%clock_timestamp()) *%'"
WEIGHTS = {
    "statements": f"CASE WHEN {OPENS_TURN} THEN 3 ELSE 1 END",
    "commits": f"({OPENS_TURN})::int",
    "commits_that_wrote": "(query LIKE 'UPDATE duly_store %')::int",
    "executing_us": "(query NOT LIKE '%pg_advisory%')::int * mean_exec_time * 1000",
}
OF_NODES = " FROM public.pg_stat_statements WHERE query !~ 'job LIKE|pg_stat_statements|^SET '"


class Cluster:
    def __init__(self, store, server, hosts, top):
        self.store, self.server, self.hosts, self.top = store, server, hosts, top

    def cpu_us(self):
        return {"nodes_cpu_us": 1e6 * cpu_s(*(host.pid for host in self.hosts)),
                "server_cpu_us": 1e6 * cpu_s(self.server.process.pid)}

    def counts(self):
        sums = ", ".join(f"coalesce(sum(calls * {weight}), 0)" for weight in WEIGHTS.values())
        return dict(zip(WEIGHTS, map(float, self.store.sql(f"SELECT {sums}{OF_NODES}").split("|"))))

    def costliest(self):
        rows = self.store.sql("SELECT format('%s calls, %s rows, %s pages|%s .. %s', calls, rows,"
                              f" shared_blks_hit, left(query, 70), right(query, 70)){OF_NODES}"
                              f" ORDER BY shared_blks_hit + 10 * calls DESC LIMIT {self.top}")
        return {"costliest": dict(row.split("|", 1) for row in rows.splitlines())} if rows else {}

    def watch(self, since, until):
        self.store.sql("SELECT public.pg_stat_statements_reset()")
        before = self.cpu_us()
        await_runs(self.store, until)
        spent = {name: us - before[name] for name, us in self.cpu_us().items()} | self.counts()
        costliest = self.costliest()
        by_node = tally(self.store, "node", since, until)
        runs = by_node.total()
        return pace(self.store, since, until) | {
            "spread": " ".join(f"{100 * by_node[f'node-{n}'] / runs:.0f}"
                               for n in range(len(self.hosts))),
            "per_run": {name: amount / runs for name, amount in spent.items()}} | costliest

    def burst(self, count, spare_s):
        """Counts from before the due time, since nodes prepare for a burst."""
        due = int(time.time() + 1.5 + spare_s)
        self.store.apply({f"job-{n}": handler_job(daily_at(due)) for n in range(count)})
        if time.time() > due - 0.3 - spare_s / 3:
            return self.burst(count, spare_s + 1)
        figures = self.watch(due, due + 1)
        assert figures.pop("runs_per_s") == count, figures
        return {"s": figures["late_most_ms"] / 1000} | {
            name: value for name, value in figures.items() if not name.startswith("late_")}

    def steady(self, rate, seconds):
        self.store.apply(steady_jobs(rate))
        since = int(time.time()) + 1
        return self.watch(since, since + seconds)


@contextlib.contextmanager
def cluster_of(build_dir, server, size, top):
    with fresh_store(build_dir, new_database(server)) as store, contextlib.ExitStack() as stack:
        store.sql("CREATE EXTENSION pg_stat_statements SCHEMA public")
        hosts = [stack.enter_context(application(build_dir, store, NEVER_PRINTS,
                                                 {"DULY_NODE": f"node-{n}"})) for n in range(size)]
        wait_for(lambda: store.sql("SELECT count(*) FROM process") == str(size))
        yield Cluster(store, server, hosts, top)
    # Or vacuuming it would count against the next cluster.
    postgres_server.sql(server.url("postgres"),
                        f"DROP DATABASE {store.url.rpartition('/')[2]} WITH (FORCE)")


def measure(build_dir, fewest=1, most=4, count=10000, rounds=3, rate=2000, seconds=20,
            top=0):
    """The burst's figures are those of its median round. `top` lists so many statements."""
    figures = {}
    with contextlib.closing(postgres_server.Server(POSTGRES_SETTINGS + COUNTING)) as server:
        for size in (size for size in (1, 2, 4, 8, 16) if fewest <= size <= most):
            make_log_files(server, count * rounds + rate * seconds)
            with cluster_of(build_dir, server, size, top) as cluster:
                bursts = sorted((cluster.burst(count, count // 4000) for _ in range(rounds)),
                                key=lambda burst: burst["s"])
                figures[f"nodes_{size}"] = {"burst": bursts[rounds // 2],
                                            "steady": cluster.steady(rate, seconds),
                                            "load": os.getloadavg()[0]}
    return figures
