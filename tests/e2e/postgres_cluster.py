"""Real Duly processes that share a store, each as if on a host of its own."""

import json
import os
import signal
import subprocess
import time

import postgres_server
from harness import PATIENCE_S, seconds, wait_for


class Cluster:
    def __init__(self, folder, store=None):
        self.folder = folder
        self.database = None if store else postgres_server.server().new_database()
        self.store = store or postgres_server.server().url(self.database)
        self.processes = []

    def options(self, host, store):
        return {"cwd": self.folder, "text": True, "env": os.environ | {
            "DULY_STORE": store or self.store, "DULY_HOST": host, "DULY_NODE": host,
            "XDG_STATE_HOME": str(self.folder / host), "TZ": "UTC"}}

    def duly(self, *arguments, host="desk", store=None, status=0):
        done = subprocess.run([os.environ["DULY_BINARY"], *map(str, arguments)], timeout=60,
                              capture_output=True, **self.options(host, store))
        assert done.returncode == status, done.stdout + done.stderr
        assert postgres_server.PASSWORD not in done.stdout + done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.duly(*arguments, "--json", **options).stdout)

    def start(self, *arguments, host, store=None, wrapper=(), **options):
        with open(self.folder / f"{host}.log", "a") as log:
            process = subprocess.Popen([*wrapper, os.environ["DULY_BINARY"], *arguments],
                                       stdout=log, stderr=log, start_new_session=True,
                                       **self.options(host, store), **options)
        self.processes.append(process)
        return process

    def serve(self, host, *arguments, **options):
        process = self.start("serve", "--listen", "off", *arguments, host=host, **options)
        wait_for(lambda: any(node["name"] == host and node["live"] for node in self.json("nodes")))
        return process

    def log(self, host):
        return (self.folder / f"{host}.log").read_text()

    def apply(self, **jobs):
        (self.folder / "jobs.yaml").write_text(json.dumps({"jobs": jobs}))
        self.duly("apply", "jobs.yaml")

    def runs(self, job, state=None, **options):
        runs = self.json("runs", "--job", job, "--limit", 0, **options)
        return [run for run in runs if state in (None, run["state"])]

    def sql(self, *statements):
        return postgres_server.sql(self.store, *statements)

    def add_heartbeat(self):
        """A job that notes each due time in a file, with the time at which it ran."""
        self.apply(beat={"schedule": "every 1s", "catch_up": "all", "overlap": "allow",
                         "command": f"echo $DULY_DUE_AT $(date +%s.%N) >> {self.folder}/beats"})

    def beats(self):
        path = self.folder / "beats"
        lines = path.read_text().splitlines() if path.exists() else []
        return sorted((seconds(due), float(ran)) for due, ran in map(str.split, lines))

    def wait_for_beat(self):
        """Until a time that is still to come has run."""
        now = time.time()
        wait_for(lambda: any(due > now for due, _ in self.beats()))

    def stop(self):
        for process in self.processes:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGTERM)
        for process in self.processes:
            process.wait(PATIENCE_S)

    def assert_each_beat_ran_once(self):
        self.wait_for_beat()
        assert all(process.poll() is None for process in self.processes)
        self.stop()
        due = [due for due, _ in self.beats()]
        assert due == [due[0] + i for i in range(len(due))]
        succeeded = self.runs("beat", "succeeded")
        assert sorted(seconds(run["due_at"]) for run in succeeded) == due

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        for log in self.folder.glob("*.log"):
            print(log.name, log.read_text(), sep="\n")
            assert postgres_server.PASSWORD not in log.read_text()
