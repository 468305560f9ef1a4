"""A steady load of handler jobs, and what the store and /proc say of it."""

import os
import time
from collections import Counter

from application import handler_job
from harness import family, percentile, proc_text, wait_for

NEVER_PRINTS = 10 ** 15


def steady_jobs(rate, every_s=1):
    """`rate` of them are due in each second. `every_s` divides 60."""
    return {f"job-{n}": handler_job(f"{n % every_s}/{every_s} * * * * *")
            for n in range(rate * every_s)}


def await_runs(store, until):
    """Those that are due before that second."""
    time.sleep(max(until - time.time(), 0))
    wait_for(lambda: store.sql(
        "SELECT 1 FROM run WHERE finished_at = 0 AND job LIKE 'job-%'"
        f" AND due_at + 0 < {until}000000 UNION ALL SELECT 1 FROM job"
        f" WHERE next_due_at < {until}000000 AND name LIKE 'job-%' LIMIT 1") == "")


def tally(store, expression, since, until):
    """Of the good runs that were due in those seconds."""
    rows = store.sql(f"SELECT {expression}, count(*) FROM run WHERE due_at >= {since}000000"
                     f" AND due_at < {until}000000 AND state || '' = 'succeeded'"
                     " AND job LIKE 'job-%' GROUP BY 1")
    return Counter({value: int(count)
                    for value, count in (row.split("|") for row in rows.splitlines())})


def pace(store, since, until):
    """Lateness is up to a run's end, since its recorded start comes before the commit."""
    late_ms = [*map(int, tally(store, "(finished_at - due_at) / 1000", since, until).elements())]
    shares = {"late_p50_ms": 0.5, "late_p99_ms": 0.99, "late_most_ms": 1} if late_ms else {}
    return {"runs_per_s": len(late_ms) / (until - since)} | {
        name: percentile(late_ms, share) for name, share in shares.items()}


def cpu_s(*pids):
    """With that of their children, living or not."""
    fields = (proc_text(f"/proc/{member}/stat").rpartition(")")[2].split()[11:15]
              for pid in pids for member in family(pid))
    return sum(int(ticks) for four in fields for ticks in four) / os.sysconf("SC_CLK_TCK")
