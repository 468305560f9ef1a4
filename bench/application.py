"""Drives application.c, which schedules through libduly in timer mode."""

import os
import subprocess
from pathlib import Path

from harness import running


def application(build_dir, store, calls, environment=None):
    """Prints the time once in every `calls` calls of its handler, which is named `nothing`."""
    store.run("config", "set", "app.mode", "timer")
    store.run("config", "set", "app.interval", "exact")
    return running([Path(build_dir) / "bench/bench-application", store.location, calls],
                   stdin=subprocess.PIPE, env=os.environ | (environment or {}))


def handler_job(schedule, **arguments):
    return {"schedule": schedule, "timezone": "UTC",
            "handler": {"name": "nothing"} | ({"args": arguments} if arguments else {})}
