"""Applying a file of many jobs, as a whole `duly apply` process, on both databases."""

import json
import sys
import time
from pathlib import Path

from harness import fresh_store

sys.path.append(str(Path(__file__).resolve().parents[2] / "tests"))


def time_applies(store, count):
    def apply(command, *options, kept=count):
        jobs = {f"job-{n}": {"schedule": f"{n % 60} {n % 24} 1 7 *", "command": f"{command} {n}"}
                for n in range(kept)}
        path = store.folder / "jobs.json"
        path.write_text(json.dumps({"jobs": jobs}))
        began = time.monotonic()
        store.run("apply", path, *options)
        return time.monotonic() - began

    store.run("list")
    return {"new_s": apply("echo"), "unchanged_s": apply("echo"),
            "dry_run_all_changed_s": apply("printf", "--dry-run"), "all_changed_s": apply("printf"),
            "all_but_one_pruned_s": apply("printf", "--prune", kept=1)}


def measure(build_dir, jobs=10000):
    import postgres_server

    with fresh_store(build_dir) as store:
        figures = {"sqlite": time_applies(store, jobs)}
        server = postgres_server.server()
        store.command = ["env", f"XDG_STATE_HOME={store.folder}", store.command[0],
                         "--store", server.url(server.new_database())]
        return figures | {"postgres_without_fsync": time_applies(store, jobs)}
