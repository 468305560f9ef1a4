"""Three nodes and 200 every-second jobs under faults, judged from the files that the jobs write.

Usage: faults.py SECONDS [SEED [SABOTAGE]], with DULY_BINARY set.
"""

import collections
import contextlib
import io
import random
import signal
import sys
import tempfile
import time
from pathlib import Path

import postgres_server
from harness import seconds
from postgres_cluster import Cluster
from postgres_proxy import Proxy

HOSTS = ["a", "b", "c"]
PLAIN_JOBS, RETRIED_JOBS, LOCKING_JOBS, LONG_JOBS = 95, 95, 8, 2
LEASE_S = 10
CALM_S = 2
CATCH_UP_PATIENCE_S = 120
ABANDONED = "The run stopped without finishing"

WRITE_LOCK = "SELECT pg_advisory_xact_lock(1685417081, 1);"

# Each takes out a safeguard, to show that the test can fail.
SABOTAGES = {
    "key": "DROP INDEX duly.run_once",
    # A cut-off node's runs are given up long before its work is stopped.
    "fence": """
        CREATE FUNCTION duly.cut_lease() RETURNS trigger LANGUAGE plpgsql
            AS 'BEGIN NEW.lease_us := 2000000; RETURN NEW; END';
        CREATE TRIGGER cut_lease BEFORE UPDATE ON duly.run
            FOR EACH ROW EXECUTE FUNCTION duly.cut_lease()""",
}

Start = collections.namedtuple("Start", "job due attempt at")


def define_jobs(folder):
    note = 'echo "$DULY_JOB $DULY_DUE_AT $DULY_ATTEMPT" >>starts'
    every_second = {"schedule": "* * * * * *", "catch_up": "all", "max_queued": 1000,
                    "lease": f"{LEASE_S}s", "dir": str(folder), "command": note}
    timed = {**every_second, "command": note.replace('" >>', ' $(date +%s.%N)" >>')}

    def guarded(lock, duration):
        """The kernel's lock is free exactly when no process of an earlier run is left."""
        check = f'flock -n -E 75 {lock} sleep {duration}; [ $? != 75 ] || echo $DULY_JOB >>overlaps'
        return {**every_second, "locks": [lock], "command": f"{note}; {check}"}

    retried = {**every_second, "retry": {"attempts": 50, "delay": "100ms"}}
    jobs = {f"plain-{n}": {**timed, "overlap": "allow"} for n in range(PLAIN_JOBS)}
    jobs |= {f"retried-{n}": retried for n in range(RETRIED_JOBS)}
    jobs |= {f"locking-{n}": guarded(f"lock-{n % 4}", 0.02) for n in range(LOCKING_JOBS)}
    # These outlast a lease, so they overlap unless a cut-off node's work is ended in time.
    jobs |= {f"long-{n}": {**guarded("long", 2 * LEASE_S), "overlap": "skip", "catch_up": "latest"}
             for n in range(LONG_JOBS)}
    return jobs


class Trial:
    def __init__(self, cluster, server, seed):
        self.cluster, self.server = cluster, server
        self.random = random.Random(seed)
        self.proxies = {host: Proxy(server.port) for host in HOSTS}
        self.nodes = {}
        self.faults = collections.Counter()
        self.kills = []

    def serve(self, host):
        store = self.cluster.store.replace(f":{self.server.port}/", f":{self.proxies[host].port}/")
        self.nodes[host] = self.cluster.start("serve", "--listen", "off", "--quiet", host=host,
                                              store=store)

    def busiest_host(self):
        """The one with the long run, if any: trouble there tests the most."""
        running = self.cluster.json("runs", "--status", "running", "--limit", 0)
        return next((run["node"] for run in running if run["job"].startswith("long-")),
                    self.random.choice(HOSTS))

    def duration_s(self):
        return self.random.choice([1, 3, LEASE_S + 3])

    def kill(self):
        host = self.random.choice(HOSTS)
        self.nodes[host].kill()
        self.nodes[host].wait()
        self.kills.append(time.time())
        time.sleep(CALM_S)
        self.serve(host)

    def freeze(self):
        node = self.nodes[self.busiest_host()]
        node.send_signal(signal.SIGSTOP)
        time.sleep(self.duration_s() if self.faults["freeze"] else LEASE_S + 3)
        node.send_signal(signal.SIGCONT)

    def restart_database(self):
        self.server.stop()
        time.sleep(self.random.uniform(0, 2))
        self.server.start()

    def go_silent(self):
        proxy = self.proxies[self.busiest_host()]
        proxy.go_silent()
        time.sleep(self.duration_s() if self.faults["go_silent"] else 3)
        proxy.speak()

    def repeat_due_times(self):
        """As after a step back of the clock, which a test cannot make on a shared machine."""
        self.cluster.sql(WRITE_LOCK + "UPDATE duly.job SET settled_at = settled_at - 2000000,"
                         " next_due_at = next_due_at - 2000000 WHERE name LIKE 'plain-%'")

    def starts(self):
        path = self.cluster.folder / "starts"
        due_times = {}
        for line in path.read_text().splitlines() if path.exists() else []:
            job, due, attempt, *at = line.split()
            due_times[due] = due_times.get(due) or int(seconds(due))
            yield Start(job, due_times[due], int(attempt), float(at[0]) if at else None)

    def wait_until_settled(self, due):
        """Until every short run that was due by then has ended."""
        deadline = time.monotonic() + CATCH_UP_PATIENCE_S
        while time.monotonic() < deadline:
            jobs = self.cluster.json("list")
            live = self.cluster.json("runs", "--status", "queued,running", "--limit", 0)
            if (all(seconds(job["next_due_at"]) > due for job in jobs) and
                    all(seconds(run["due_at"]) > due or "long-" in run["job"] for run in live)):
                return
            time.sleep(1)
        raise AssertionError("the cluster never caught up")

    def run(self, duration_s):
        """Each kind of fault comes at least once. Returns the due times that were tried."""
        for host in HOSTS:
            self.serve(host)
        self.cluster.apply(**define_jobs(self.cluster.folder))
        first = int(time.time()) + 1
        kinds = [self.kill, self.freeze, self.restart_database, self.go_silent,
                 self.repeat_due_times]
        while len(self.faults) < len(kinds) or time.time() < first + duration_s:
            fault = next((kind for kind in kinds if kind.__name__ not in self.faults), None)
            fault = fault or self.random.choice(kinds)
            time.sleep(CALM_S + self.random.random())
            fault()
            self.faults[fault.__name__] += 1
        last = int(time.time())
        self.wait_until_settled(last)
        assert all(node.poll() is None for node in self.nodes.values()), "a node gave up"
        return range(first, last + 1)

    def judge(self, due_times):
        """Only the excuse for a time that left no trace comes from Duly's own history."""
        starts = list(self.starts())
        seen = collections.Counter((start.job, start.due, start.attempt if "retried" in start.job
                                    else 1) for start in starts)
        ran = {(start.job, start.due) for start in starts}
        jobs = [job for job in define_jobs(self.cluster.folder) if not job.startswith("long-")]
        absent = {(job, due) for job in jobs for due in due_times} - ran
        abandoned = {(run["job"], int(seconds(run["due_at"])))
                     for run in self.cluster.json("runs", "--status", "failed", "--limit", 0)
                     if run["message"] == ABANDONED and "retried" not in run["job"]}
        overlaps = self.cluster.folder / "overlaps"
        delays = [max((start.at - start.due for start in starts
                       if start.at and killed < start.due < killed + CALM_S), default=0)
                  for killed in self.kills]
        return {"faults": dict(self.faults), "due_times": len(jobs) * len(due_times),
                "starts": len(starts), "abandoned_before_starting": len(absent & abandoned),
                "worst_delay_after_a_kill_s": round(max(delays), 3),
                "doubled": sorted(key for key, count in seen.items() if count > 1),
                "unaccounted": sorted(absent - abandoned),
                "overlaps": overlaps.read_text().split() if overlaps.exists() else []}


def try_faults(folder, duration_s, seed, sabotage=None):
    server = postgres_server.Server()
    try:
        with Cluster(folder, server.url(server.new_database())) as cluster:
            trial = Trial(cluster, server, seed)
            if sabotage:
                cluster.duly("list")
                cluster.sql(SABOTAGES[sabotage])
            try:
                return trial.judge(trial.run(duration_s))
            finally:
                for proxy in trial.proxies.values():
                    proxy.close()
    finally:
        server.close()


def main(duration_s, seed=None, sabotage=None):
    seed = int(seed or random.randrange(1 << 30))
    print(f"Seed {seed}", flush=True)
    with tempfile.TemporaryDirectory() as folder, contextlib.redirect_stdout(io.StringIO()):
        verdict = try_faults(Path(folder), float(duration_s), seed, sabotage)
    for name, value in verdict.items():
        print(f"{name}:", *((len(value), *value[:3]) if isinstance(value, list) else [value]))
    return 1 if verdict["doubled"] or verdict["unaccounted"] or verdict["overlaps"] else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
