"""Pages of a large store through the API, and how late a job is while clients press on it."""

import contextlib
import http.client
import json
import re
import resource
import socket
import statistics
import subprocess
import sys
import time
from pathlib import Path

from harness import fresh_store, read_stamps, stamp_command

sys.path.append(str(Path(__file__).resolve().parents[2] / "tests"))

PAGE = 50
RUNS_PER_SECOND = 2
PRESSURE_S = 10


def history_sql(jobs, runs, first_second, numbers):
    """One in 1,000 runs has failed and one in 100,000 has timed out; one node has hardly any."""
    due = f"({first_second} + n / {RUNS_PER_SECOND}) * 1000000"
    zeros = ("dry_run tie priority position wake_at has_turn lock_ticket definition_id process_id "
             "token lease_us failures chunk confirmed has_files has_warned exit_code cpu_us "
             "peak_memory_bytes log_size progress_done progress_total kept_error_count error_count")
    columns = dict.fromkeys(zeros.split(), "0") | {
        "id": "n", "job": f"'job-' || (n % {jobs})", "target": "''", "origin": "'schedule'",
        "due_at": due, "last_due_at": due, "created_at": due, "started_at": due,
        "attempt_started_at": due, "finished_at": f"{due} + 5000", "due_count": "1", "attempt": "1",
        "stage": "'filed'",
        "state": "CASE WHEN n % 100000 = 7 THEN 'timed_out' WHEN n % 1000 = 1 THEN 'failed'"
                 " ELSE 'succeeded' END",
        "node": "CASE WHEN n % 100000 = 9 THEN 'rare' ELSE 'node-' || (n % 3) END",
    }
    return [f"INSERT INTO run ({', '.join(columns)}) SELECT {', '.join(columns.values())}"
            f" FROM (SELECT CAST(value AS BIGINT) AS n FROM {numbers}) AS numbers",
            "INSERT INTO run_block SELECT id / 1024, min(due_at), max(due_at) FROM run GROUP BY 1",
            f"UPDATE job SET last_run_id = {runs - jobs} + id WHERE id <= {jobs}",
            f"UPDATE duly_store SET last_run_id = {runs}"]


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
    first_second = int(time.time()) - runs // RUNS_PER_SECOND - 3600
    sql = history_sql(jobs, runs, first_second,
                      f"generate_series(1, {runs})" + (" AS value" if postgres else ""))

    def at(share):
        return time.strftime("%FT%TZ", time.gmtime(first_second + share * runs / RUNS_PER_SECOND))

    with fresh_store(build_dir) as store:
        if postgres:
            import postgres_server
            postgres_server.SETTINGS += ["shared_buffers=512MB", "max_wal_size=4GB"]
            server = postgres_server.server()
            store.command[-1] = server.url(server.new_database())
        store.apply({f"job-{number}": {"schedule": "0 3 29 2 *", "command": ["true"]}
                     for number in range(jobs)})
        if postgres:
            subprocess.run(postgres_server.psql(store.command[-1], "SET search_path = duly", *sql,
                                                "ANALYZE"), check=True)
        else:
            subprocess.run(["sqlite3", store.path, "PRAGMA cache_size = -1000000", *sql],
                           check=True)
        paths = {
            "jobs": "/jobs?", "jobs_from_the_middle": "/jobs?after=job-5",
            "runs": "/runs?", "runs_of_a_job": "/runs?job=job-77",
            "runs_in_a_rare_state": "/runs?status=timed_out",
            "runs_in_three_states": "/runs?status=failed,timed_out,missed",
            "runs_of_a_rare_node": "/runs?node=rare",
            "runs_of_an_early_period": f"/runs?from={at(0.1)}&to={at(0.11)}",
            "runs_before_an_early_time": f"/runs?to={at(0.05)}",
            "runs_of_a_few_seconds": f"/runs?from={at(0.5)}&to={at(0.500004)}",
            "runs_by_state_node_and_time": f"/runs?status=failed&node=node-1&to={at(0.5)}",
        }
        with client_of(store) as client:
            return {name: client.page_ms(path) for name, path in paths.items()}


def lateness_ms(stamps, pressure):
    known = len(read_stamps(stamps))
    figures = pressure() or {}
    late = [1000 * (stamp % 1) for stamp in read_stamps(stamps)[known:]]
    return {"starts": len(late), "median_late_ms": statistics.median(late),
            "worst_late_ms": max(late)} | figures


def press_with_wrk(client, path, is_refused=False):
    credentials = "Authorization: " + client.headers["Authorization"]
    report = subprocess.run(["wrk", "-t1", "-c64", f"-d{PRESSURE_S}s", "-H", credentials,
                             f"http://127.0.0.1:{client.port}{path}"],
                            check=True, text=True, stdout=subprocess.PIPE).stdout
    assert ("Non-2xx" in report) == is_refused and "errors" not in report, report
    return {"requests_per_s": float(re.search(r"Requests/sec: *(\S+)", report)[1])}


def press_with_stalled_clients(client, count=1000):
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    with contextlib.ExitStack() as stack:
        for _ in range(count):
            stack.enter_context(socket.create_connection(("127.0.0.1", client.port))).send(b"GET /")
        time.sleep(PRESSURE_S)
        return {"page_ms": client.page_ms("/jobs?")}


def time_lateness(build_dir):
    with fresh_store(build_dir) as store:
        stamps = store.folder / "stamps"
        store.apply({"beat": {"schedule": "* * * * * *", "command": stamp_command(stamps)}})
        with client_of(store) as client:
            return {"alone": lateness_ms(stamps, lambda: time.sleep(PRESSURE_S)),
                    "under_wrk":
                        lateness_ms(stamps, lambda: press_with_wrk(client, "/api/v1/jobs")),
                    "under_wrk_with_false_pings":
                        lateness_ms(stamps, lambda: press_with_wrk(client, "/ping/false", True)),
                    "with_stalled_clients":
                        lateness_ms(stamps, lambda: press_with_stalled_clients(client))}


def measure(build_dir, jobs=100000, runs=5000000, postgres=0):
    return {"page_ms": time_pages(build_dir, jobs, runs, postgres),
            "every_second_job": time_lateness(build_dir)}
