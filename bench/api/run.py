"""Pages of a large store through the API, and how late a job is while clients press on it."""

import contextlib
import http.client
import json
import re
import resource
import socket
import statistics
import subprocess
import time

from harness import await_stamps, fresh_store, new_database, read_stamps, stamp_command
from history import RUNS_PER_SECOND, add_history

SMALL = {"jobs": 100, "runs": 110000, "pressure_s": 1}
PAGE = 50


class Client:
    def __init__(self, store):
        self.port = int(re.findall(r"Listening on \S+:(\d+)", log_of(store))[-1])
        token = store.run("token", "create", "bench", "--role", "admin").strip()
        self.headers = {"Authorization": "Bearer " + token}
        self.connection = http.client.HTTPConnection("127.0.0.1", self.port)

    def page_ms(self, path):
        """The median of nine, of a page that is not empty."""
        times = []
        for _ in range(9):
            began = time.perf_counter()
            self.connection.request("GET", f"/api/v1{path}&limit={PAGE}", headers=self.headers)
            body = self.connection.getresponse().read()
            times.append(time.perf_counter() - began)
            assert json.loads(body)["items"], path
        return 1000 * statistics.median(times)


def log_of(store):
    return (store.folder / "serve.log").read_text()


@contextlib.contextmanager
def client_of(store):
    with store.serving():
        yield Client(store)


def time_pages(build_dir, jobs, runs, postgres):
    def at(share):
        return time.strftime("%FT%TZ", time.gmtime(first_second + share * runs / RUNS_PER_SECOND))

    with fresh_store(build_dir, new_database() if postgres else None) as store:
        store.apply({f"job-{number}": {"schedule": "0 3 29 2 *", "command": ["true"]}
                     for number in range(jobs)})
        first_second = add_history(store, jobs, runs)
        paths = {
            "jobs": "/jobs?", "jobs_from_the_middle": "/jobs?after=job-5",
            "runs": "/runs?", "runs_of_a_job": "/runs?job=job-77",
            "runs_in_a_rare_state": "/runs?status=timed_out",
            "runs_in_three_states": "/runs?status=failed,timed_out,missed",
            "runs_of_a_rare_node": "/runs?node=rare",
            "runs_of_an_early_period": f"/runs?from={at(0.1)}&to={at(0.11)}",
            "runs_before_an_early_time": f"/runs?to={at(0.05)}",
            "runs_of_a_few_seconds": f"/runs?from={at(0.5)}&to={at(0.5 + 20 / runs)}",
            "runs_by_state_node_and_time": f"/runs?status=failed&node=node-1&to={at(0.5)}",
        }
        with client_of(store) as client:
            return {name: client.page_ms(path) for name, path in paths.items()}


def lateness_ms(stamps, pressure):
    known = len(read_stamps(stamps))
    figures = pressure() or {}
    late = [1000 * (stamp % 1) for stamp in await_stamps(stamps, known + 1)[known:]]
    return {"starts": len(late), "median_late_ms": statistics.median(late),
            "worst_late_ms": max(late)} | figures


def press_with_wrk(client, seconds, path, is_refused=False):
    credentials = "Authorization: " + client.headers["Authorization"]
    report = subprocess.run(["wrk", "-t1", "-c64", f"-d{seconds}s", "-H", credentials,
                             f"http://127.0.0.1:{client.port}{path}"],
                            check=True, text=True, stdout=subprocess.PIPE).stdout
    assert ("Non-2xx" in report) == is_refused and "errors" not in report, report
    return {"requests_per_s": float(re.search(r"Requests/sec: *(\S+)", report)[1])}


def press_with_stalled_clients(client, seconds, count=1000):
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    with contextlib.ExitStack() as stack:
        for _ in range(count):
            stack.enter_context(socket.create_connection(("127.0.0.1", client.port))).send(b"GET /")
        time.sleep(seconds)
        return {"page_ms": client.page_ms("/jobs?")}


def time_lateness(build_dir, seconds):
    pressures = {
        "alone": lambda: time.sleep(seconds),
        "under_wrk": lambda: press_with_wrk(client, seconds, "/api/v1/jobs"),
        "under_wrk_with_false_pings": lambda: press_with_wrk(client, seconds, "/ping/false", True),
        "with_stalled_clients": lambda: press_with_stalled_clients(client, seconds),
    }
    with fresh_store(build_dir) as store:
        stamps = store.folder / "stamps"
        store.apply({"beat": {"schedule": "* * * * * *", "command": stamp_command(stamps)}})
        with client_of(store) as client:
            return {name: lateness_ms(stamps, pressure) for name, pressure in pressures.items()}


def measure(build_dir, jobs=100000, runs=5000000, postgres=0, pressure_s=10):
    return {"page_ms": time_pages(build_dir, jobs, runs, postgres),
            "every_second_job": time_lateness(build_dir, pressure_s)}
