#!/usr/bin/env python3
"""An analytics application that lets Duly call three of its functions, as its own users.

    DULY_TOKEN=... python3 analytics.py analytics.db

A project has data nodes, each a query whose result is kept, and solution scripts. A new database
is filled from analytics.sql.
"""

import contextlib
import hashlib
import hmac
import socket
import sqlite3
import sys
from pathlib import Path

from worker import Refused, Worker

HASH_ROUNDS = 100_000
STEPS_BETWEEN_CHECKS = 100_000

worker = Worker(f"analytics@{socket.gethostname()}", slots=2)


def connect():
    db = sqlite3.connect(sys.argv[1], timeout=60, isolation_level=None)
    db.row_factory = sqlite3.Row
    return contextlib.closing(db)


def log_in(db, acting_as):
    if not acting_as:
        raise Refused("the job must name a user with `as`")
    name = acting_as["user"]
    user = db.execute("SELECT * FROM user WHERE name = ?", [name]).fetchone()
    shown = hashlib.pbkdf2_hmac("sha256", (acting_as["password"] or "").encode(),
                                user["salt"].encode() if user else b"", HASH_ROUNDS).hex()
    if not user or not hmac.compare_digest(shown, user["password_hash"]):
        raise Refused(f"wrong user or password for {name}")
    if user["role"] == "developer":
        raise Refused(f"{name} has the developer role, which may not run scheduled tasks")


@contextlib.contextmanager
def session(call):
    """One transaction as the job's user. A stop breaks off its query, and a dry run is undone."""
    with connect() as db:
        log_in(db, call.facts["as"])
        db.execute("BEGIN IMMEDIATE")
        db.set_progress_handler(call.check, STEPS_BETWEEN_CHECKS)
        yield db
        call.check()
        db.execute("ROLLBACK" if call.facts["dry_run"] else "COMMIT")


def argument(call, name):
    if name not in call.facts["args"]:
        raise Refused(f"the argument `{name}` is missing")
    return call.facts["args"][name]


def find_project(db, name):
    project = db.execute("SELECT * FROM project WHERE name = ?", [name]).fetchone()
    if not project:
        raise Refused(f"there is no project {name}")
    return project


def recalculate(call, db, project, name):
    key = {"project": project, "name": name}
    node = db.execute("SELECT query FROM node WHERE project = :project AND name = :name",
                      key).fetchone()
    if not node:
        raise Refused(f"the project {project} has no data node {name}")
    call.log(f"Recalculating {name} in {project}")
    call.flush()
    [value] = db.execute(node["query"]).fetchone()
    db.execute("UPDATE node SET value = :value WHERE project = :project AND name = :name",
               key | {"value": value})
    call.report("message", f"{project}/{name} = {value}")


@worker.handler("recalculate-node")
def recalculate_node(call):
    """Recalculate a data node (project, node)"""
    with session(call) as db:
        project = find_project(db, argument(call, "project"))
        recalculate(call, db, project["name"], argument(call, "node"))


@worker.handler("recalculate-in-clone")
def recalculate_in_clone(call):
    """Recalculate a data node in a clone of a template project (template, node)"""
    with session(call) as db:
        template = find_project(db, argument(call, "template"))
        if not template["is_template"]:
            raise Refused(f"the project {template['name']} is not a template")
        # Named after the run, so that another attempt makes no second clone.
        clone = f"{template['name']}-{call.facts['run']}"
        db.execute("INSERT OR IGNORE INTO project VALUES (?, false)", [clone])
        db.execute("INSERT OR IGNORE INTO node SELECT ?, name, query, value FROM node"
                   " WHERE project = ?", [clone, template["name"]])
        recalculate(call, db, clone, argument(call, "node"))


@worker.handler("run-script")
def run_script(call):
    """Run a named solution script (script)"""
    with session(call) as db:
        name = argument(call, "script")
        steps = db.execute("SELECT statement FROM script WHERE name = ? ORDER BY step",
                           [name]).fetchall()
        if not steps:
            raise Refused(f"there is no solution script {name}")
        for done, step in enumerate(steps, 1):
            db.execute(step["statement"])
            call.report("progress", f"{done}/{len(steps)}")
            call.flush()
        call.report("count.changed", db.total_changes)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    if not Path(sys.argv[1]).exists():
        with connect() as new:
            new.executescript(Path(__file__).with_suffix(".sql").read_text())
    worker.run()
