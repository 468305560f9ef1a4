"""Applying a file of many jobs, as a whole `duly apply` process, on both databases."""

import json
import time

from harness import fresh_store, new_database

SMALL = {"jobs": 20}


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
    with fresh_store(build_dir) as file, fresh_store(build_dir, new_database()) as server:
        return {"sqlite": time_applies(file, jobs), "postgres": time_applies(server, jobs)}
