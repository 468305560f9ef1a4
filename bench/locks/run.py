"""Runs that wait on one lock: what they cost another job, and how long they take to drain."""

import statistics
import time

from harness import await_stamps, fresh_store, once_at, read_stamps, stamp_command, wait_for

SMALL = {"waiting": 8, "samples": 1}


def lateness_ms(stamps, samples):
    """Of an every-second job's next starts."""
    seen = len(read_stamps(stamps))
    fresh = await_stamps(stamps, seen + samples)[seen:]
    return statistics.median(stamp % 1 for stamp in fresh) * 1e3


def time_line(build_dir, waiting, samples):
    with fresh_store(build_dir) as store, store.serving():
        stamps, gate = store.folder / "stamps", store.folder / "gate"
        store.apply({
            "other": {"schedule": "* * * * * *", "command": stamp_command(stamps)},
            "holder": {"command": f"mkfifo {gate}; cat {gate}", "locks": ["one"]},
        })
        store.run("run", "holder")
        wait_for(gate.exists)
        alone_ms = lateness_ms(stamps, samples)

        waiter = {"schedule": once_at(int(time.time()) + 4), "command": ["true"], "locks": ["one"]}
        store.apply({f"waiter-{number}": waiter for number in range(waiting)})
        wait_for(lambda: store.json("status")["runs"]["queued"] >= waiting)
        beside_ms = lateness_ms(stamps, samples)

        store.run("disable", "other")
        began = time.monotonic()
        gate.write_text("")
        last = f"waiter-{waiting - 1}"
        wait_for(lambda: store.json("runs", last)[0]["state"] == "succeeded")
        return alone_ms, beside_ms, time.monotonic() - began


def measure(build_dir, waiting=10000, samples=10):
    _, _, quarter_s = time_line(build_dir, waiting // 4, samples)
    alone_ms, beside_ms, whole_s = time_line(build_dir, waiting, samples)
    return {"other_job_late_ms_alone": alone_ms, "other_job_late_ms_beside_the_line": beside_ms,
            "drain_a_quarter_s": quarter_s, "drain_all_s": whole_s,
            "all_over_a_quarter": whole_s / quarter_s}
