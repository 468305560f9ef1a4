"""The first table of docs/performance.md: Duly beside its peers, and whether it meets each target.
"""

import math

HEADING = ("Work", "Duly", "Beside it", "Ratio", "Target")


def rounded(value):
    """To two significant digits."""
    places = 1 - math.floor(math.log10(value)) if value > 0 else 0
    return f"{round(value, places):,.{max(places, 0)}f}"


def verdict(target, is_met):
    return f"{target}: {'met' if is_met else '**missed**'}"


def ahead(work, own, unit, peer, other, times):
    return (work, f"{rounded(own)} {unit}", f"{peer}: {rounded(other)} {unit}",
            f"1/{rounded(other / own)}", verdict(f"1/{times}", other / own >= times))


def within(work, own, unit, floor, other, times):
    return (work, f"{rounded(own)} {unit}", f"{floor}: {rounded(other)} {unit}",
            rounded(own / other), verdict(times, own / other <= times))


def burst(figures):
    on_sqlite, on_postgres = figures["sqlite"]["s"], figures["postgres"]["s"]
    yield ahead("10,000 handler jobs due in one second, until the last result is stored; SQLite",
                on_sqlite, "s", "APScheduler", figures["apscheduler_s"], 30)
    yield ahead("", on_sqlite, "s", "Quartz in memory", figures["quartz_in_memory_s"], 2)
    yield ahead("The same on PostgreSQL", on_postgres, "s", "graphile-worker",
                figures["graphile_worker_s"], 12)
    yield ahead("", on_postgres, "s", "Quartz", figures["quartz_on_postgres_s"], 40)


def commands(figures):
    yield ahead("1,000 commands due together, until the last has started", figures["duly_s"], "s",
                "Debian cron", figures["cron_s"], 6)
    yield within("", figures["duly_s"], "s", "Bare `posix_spawn`", figures["bare_s"], 1.5)


def http_jobs(figures):
    yield within("10,000 HTTP jobs due together, on loopback", figures["duly_s"], "s",
                 "Bare libcurl", figures["bare_s"], 3)


def lateness(figures):
    own, croner, commit = (figures[name]["p99_ms"] for name in ("duly", "croner", "commit"))
    yield ("Lateness of an every-second handler, p99 of 300", f"{rounded(own)} ms",
           f"croner, not durable: {rounded(croner)} ms. A commit: {rounded(commit)} ms",
           rounded(own / croner), verdict("1/2, plus a commit", own <= croner / 2 + commit))


def next_due(figures):
    yield ahead("Next due time of 20 expressions in Europe/Berlin", figures["duly_ns"], "ns",
                "Quartz", figures["quartz_ns"], 25)


def idle(figures):
    for size, work, times in (("few", "Idle memory (PSS) with 10 jobs, launcher included", 4),
                              ("many", "The same with 10,000 jobs", 3)):
        yield ahead(work, figures["duly"][size]["pss_mb"], "MB", "APScheduler",
                    figures["apscheduler"][size]["pss_mb"], times)
    own, cron = (figures[name]["many"]["wake_ups_per_minute"] for name in ("duly", "cron"))
    yield ("Idle wake-ups a minute, on SQLite", f"{own:g}", f"Debian cron: {cron:g}", "",
           verdict("4", own <= 4))


ROWS = {rows.__name__: rows for rows in (burst, commands, http_jobs, lateness, next_due, idle)}


def format_table(figures):
    """`figures` has the result of each benchmark in ROWS."""
    rows = [row for name, make in ROWS.items() for row in make(figures[name])]
    return "\n".join(f"| {' | '.join(row)} |" for row in [HEADING, ("---",) * len(HEADING), *rows])
