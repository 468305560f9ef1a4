"""The console's first load, and how soon each screen is usable on a large store, in Chromium."""

import json
import subprocess
from pathlib import Path

from harness import fresh_store, new_database, wait_for
from history import add_history

SMALL = {"jobs": 100, "runs": 2000, "log_lines": 100, "rounds": 1}
WEB = Path(__file__).resolve().parents[2] / "web"
LAST_LINE = "that-was-all"


def definition(number):
    """Daily jobs at all times of the day, so that some are running during the measurement."""
    return {"schedule": f"{number % 60} {number // 60 % 24} * * *", "command": ["true"],
            "description": f"Sends the orders of branch {number} to the warehouse",
            "tags": [f"region-{number % 12}"], "expect": "26h"}


def screens(jobs, log_run):
    """For each, its path and a text that it shows when it is usable."""
    return {
        "overview": ["/", "Up next"],
        "jobs": ["/jobs", "job-0"],
        "jobs_with_a_tag": ["/jobs?tag=region-7", "region-7"],
        "jobs_that_fail": ["/jobs?state=failing", "Jobs"],
        "jobs_search_through_all": [f"/jobs?search=branch+{jobs - 1}", f"job-{jobs - 1}"],
        "editor": ["/jobs/chatty/edit", "chatty"],
        "job": ["/jobs/job-77", "job-77"],
        "run": ["/runs/1001", "Failed"],
        "largest_log": [f"/runs/{log_run}", LAST_LINE],
        "history": ["/runs", "job-"],
        "history_of_failures": ["/runs?status=failed", "job-"],
        "timeline": ["/timeline", "job-"],
        "queue": ["/queue", "Queue"],
        "nodes": ["/nodes", "Nodes"],
        "settings": ["/settings", "Settings"],
    }


def measure(build_dir, jobs=100000, runs=5000000, log_lines=5000000, rounds=5, postgres=0):
    with fresh_store(build_dir, new_database() if postgres else None) as store:
        store.apply({f"job-{number}": definition(number) for number in range(jobs)})
        add_history(store, jobs, runs)
        store.run("add", "chatty", "-", "--", f"seq -f 'line %.0f' {log_lines}; echo {LAST_LINE}")
        with store.serving("--quiet"):
            store.run("run", "chatty")
            [ended] = wait_for(lambda: store.json("runs", "--job=chatty", "--status=succeeded"))
            link = store.run("login", "bench@example.org").strip()
            return json.loads(subprocess.check_output(
                [WEB / "run", WEB / "tools" / "timing.ts", link, str(rounds),
                 json.dumps(screens(jobs, ended["id"]))]))
