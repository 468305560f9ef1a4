"""The workers in examples/workers, as their page of the manual runs them."""

import os
import sqlite3
import sys

from api import Api
from harness import ROOT, Process

EXAMPLE = ROOT / "examples" / "workers"


def start_worker(api, *command):
    duly = api.duly
    env = {"PATH": os.environ["PATH"], "PYTHONDONTWRITEBYTECODE": "1"} | api.environment("worker")
    duly.processes.append(Process(command, duly.folder / "worker.log", cwd=duly.folder, env=env))
    duly.processes[-1].wait_for_log("Working as")
    return duly.processes[-1]


def start_analytics(api):
    api.duly("secret", "set", "analytics", input="sample-reports")
    return start_worker(api, sys.executable, EXAMPLE / "analytics.py", "analytics.db")


def query(duly, statement):
    with sqlite3.connect(duly.folder / "analytics.db") as db:
        return db.execute(statement).fetchall()


def recalculation(handler, user="reports", password="sample-reports", **args):
    return {"handler": {"name": handler, "args": args}, "retry": 3,
            "as": {"user": user, "password": password}}


def test_the_analytics_application_does_its_three_tasks_and_refuses_what_it_should(api):
    duly, worker = api.duly, start_analytics(api)
    duly("apply", EXAMPLE / "jobs.yaml")
    assert duly.run("revenue", "--dry-run")["message"] == "sales/revenue = 500"
    assert query(duly, "SELECT name FROM node WHERE value IS NOT NULL") == []
    assert duly.run("archive")["counts"] == {"changed": 2}
    duly.run("revenue")
    clone = f"monthly-close-{duly.run('monthly-close')['id']}"
    assert query(duly, "SELECT project, value FROM node ORDER BY project") == [
        ("monthly-close", None), (clone, 300), ("sales", 380)]

    duly.apply(developer=recalculation("recalculate-node", "builder", "sample-builder"),
               stranger=recalculation("recalculate-node", password="a guess"),
               plain=recalculation("recalculate-in-clone", template="sales", node="revenue"))
    for job, reason in [("developer", "builder has the developer role"),
                        ("stranger", "wrong user or password"),
                        ("plain", "the project sales is not a template")]:
        run = duly.run(job, status=1)
        assert run["message"].startswith(f"Refused: {reason}") and run["attempt"] == 1
    worker.stop()
    assert not any(handler["live"] for handler in duly.json("handlers"))


def test_the_python_worker_rides_out_a_restart_and_heeds_a_cancellation(duly):
    api = Api(duly)
    worker = start_analytics(api)
    query(duly, "INSERT INTO node VALUES ('sales', 'endless', 'WITH RECURSIVE n (i) AS"
                " (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT max(i) FROM n', NULL)")
    duly.apply(job=recalculation("recalculate-node", project="sales", node="endless"))
    duly("run", "job")
    [run] = duly.wait_for_runs("job", "running")
    api.service.stop()
    duly.serve(listen=f"127.0.0.1:{api.port}")
    duly("cancel", run["id"])
    assert duly.wait_for_runs("job", "cancelled")[0]["attempt"] == 1
    worker.stop()


def test_the_java_worker_asks_and_then_removes_old_files_in_chunks(api):
    duly = api.duly
    for name in ["a", 'b "quoted" \\ $1', "c", "d", "e"]:
        os.utime(duly.write(f"reports/{name}", "old"), (1e9, 1e9))
    duly.write("reports/new", "new")
    start_worker(api, "java", "-XX:TieredStopAtLevel=1", EXAMPLE / "Cleaner.java", "reports")
    duly("apply", EXAMPLE / "jobs.yaml")
    duly("run", "old-reports")
    [run] = duly.wait_for_runs("old-reports", "needs_confirmation")
    assert run["message"] == "would remove 5 files"
    duly("confirm", run["id"])
    assert duly.wait_for_runs("old-reports", "succeeded")[0]["counts"] == {"removed": 5}
    assert os.listdir(duly.folder / "reports") == ["new"]
    assert 'Removed b "quoted" \\ $1\n' in duly("logs", run["id"]).stdout
