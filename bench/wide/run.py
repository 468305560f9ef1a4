"""Every command, route, library call and kind of job, ranked by distance from its least cost.

The least cost is that of the cheapest work which takes the same way in, such as a process that
commits, plus reading each job or run that the work concerns. On SQLite, costs are processor time.
On PostgreSQL they are elapsed time, since the server does much of the work.
"""

import contextlib
import re
import resource
import statistics
import subprocess
import sys
import time
import types
from pathlib import Path

from harness import Store, fresh_store, new_database, output_of, wait_for
from http_jobs.run import web_server
from wide import commands, estate
from wide.ledger import Figure, Ledger, cpu_ms_of, peak_mb_of, require
from wide.routes import Routes

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/e2e"))
from mail_server import MailServer  # noqa: E402

SMALL = {"small": 0, "middle": 0, "large": 100, "rounds": 1}
RUNS_PER_JOB = 10


@contextlib.contextmanager
def filled_store(build_dir, jobs, postgres, keep):
    """With `keep`, the store stays in the build folder for the next time."""
    with fresh_store(build_dir, new_database() if postgres else None) as store:
        if keep and not postgres:
            store = Store(build_dir, Path(build_dir).resolve() / f"wide-{jobs}", None)
            store.folder.mkdir(exist_ok=True)
        if not store.path.exists():
            estate.build(store, jobs, max(RUNS_PER_JOB * jobs, 2000))
        yield store


@contextlib.contextmanager
def mail_server(store):
    with contextlib.closing(MailServer()) as server:
        store.run("config", "set", "mail.url", f"smtp://{server.address}")
        try:
            yield
        finally:
            store.run("config", "unset", "mail.url")


def catch_up(store):
    """Puts on record what has fallen due, so that no case pays for it."""
    subprocess.run([*store.command, "tick", "--group", "probe", "--budget", "1h"], check=True,
                   stderr=subprocess.DEVNULL)


def time_routes(site):
    store = site.store
    token = store.run("token", "create", f"bench-{time.time_ns()}", "--role", "admin").strip()
    run_with_files = store.json("runs", "probe-asking")[0]["id"]
    log = store.folder / "serve.log"
    log.write_text("")
    began = time.perf_counter()
    with store.serving("--group", "probe") as service:
        wait_for(lambda: "Serving " in log.read_text(), every=0.002)
        port = wait_for(lambda: re.search(r"Listening on \S+:(\d+)", log.read_text()))[1]
        site.ledger.note("duly serve", Figure(1e3 * (time.perf_counter() - began),
                         cpu_ms_of(service.pid), peak_mb_of(service.pid), "a process", 1))
        routes = Routes(site, service.pid, int(port), token)
        for _ in range(site.rounds):
            for step in routes.look, routes.edit_jobs, routes.edit_the_rest, routes.log_in:
                step()
            routes.handle_runs(run_with_files)
            routes.work()
        routes.start_ticks()
        routes.require_all()


def time_library(site, build_dir):
    lines = output_of([Path(build_dir) / "bench/bench-wide-library", site.store.location])
    for name, wall_ns, cpu_ns, uses_store in map(str.split, lines.splitlines()):
        surface = "a call on the store" if int(uses_store) else "a call"
        site.ledger.note(name, Figure(float(wall_ns) / 1e6, float(cpu_ns) / 1e6, 0, surface, 1))
    site.ledger.note("kind handler", site.ledger.figures["duly_tick"])
    require(site.ledger.figures, re.findall(r"^DULY_API .*?(duly_\w+)\(",
                                            (ROOT / "include/duly.h").read_text(), re.M), "calls")


def time_a_row_ms(store, jobs):
    """What the database's own client spends on printing one of the jobs."""
    def clock():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter() if store.url else usage.ru_utime + usage.ru_stime

    count = min(jobs, 100000)
    began = clock()
    store.sql(f"SELECT * FROM job JOIN definition ON definition.id = definition_id LIMIT {count}")
    return 1e3 * (clock() - began) / count


def survey(build_dir, store, jobs, rounds, whole):
    site = types.SimpleNamespace(store=store, jobs=jobs, runs=RUNS_PER_JOB * jobs, rounds=rounds,
                                 ledger=Ledger())
    cli = commands.Commands(site)
    # The service then answers requests and nothing else.
    store.run("config", "set", "service.interval", "0")
    store.run("config", "set", "trigger.pixel", "on")
    with web_server(build_dir) as web_address:
        commands.add_probes(store, web_address)
        catch_up(store)
        with mail_server(store):
            for _ in range(rounds):
                for step in cli.look, cli.steer, cli.handle_runs, cli.apply_files, cli.run_kinds:
                    step()
                time_library(site, build_dir)
            time_routes(site)
    if whole:
        cli.go_through_everything(migrates=whole > 1)
    if whole > 1:
        commands.require_all(site)
    return site.ledger


def rank(ledgers, row_ms, cost):
    """The farthest first. `ledgers` has one for each number of jobs, rising."""
    *_, (most, large) = ledgers.items()
    floors = next(iter(ledgers.values())).floors(cost)
    distances = {name: getattr(figure, cost) / (floors[figure.surface] + figure.rows * row_ms)
                 for name, figure in large.figures.items() if figure.rows is not None}

    def describe(name):
        figures = [ledger.figures[name] for ledger in ledgers.values()]
        return (f"{distances.get(name, 1):.1f} times the least; "
                + " / ".join(f"{getattr(figure, cost):.4g}" for figure in figures) + " ms; "
                + " / ".join(f"{figure.peak_mb:.0f}" for figure in figures) + " MB; "
                + f"{figures[-1].wall_ms:.4g} ms elapsed")

    order = sorted(large.figures, key=lambda name: -distances.get(name, 1))
    return {name: describe(name) for name in order}


def growth(middle, large, cost):
    """The cases whose time or memory grows the most.

    Most cases do the same work on both stores, so their median shows how the machine has drifted.
    """
    def ratios(member):
        return {name: getattr(figure, member) / getattr(middle.figures[name], member)
                for name, figure in large.figures.items() if figure.peak_mb}

    def worst(member, count):
        return dict(sorted(ratios(member).items(), key=lambda item: -item[1])[:count])

    return {"median_time": statistics.median(ratios(cost).values()), "time": worst(cost, 10),
            "memory": worst("peak_mb", 5)}


def measure(build_dir, small=1000, middle=100000, large=1000000, rounds=3, postgres=0, keep=0,
            whole=2):
    """The sizes are numbers of jobs, or 0.

    whole=1 leaves out `duly migrate`, and whole=0 all else that goes through the whole store.
    """
    ledgers = {}
    for jobs in filter(None, (small, middle, large)):
        with filled_store(build_dir, jobs, postgres, keep) as store:
            ledgers[jobs] = survey(build_dir, store, jobs, rounds, whole)
            row_ms = time_a_row_ms(store, jobs)
    cost = "wall_ms" if postgres else "cpu_ms"
    figures = {"row_us": 1e3 * row_ms,
               f"with {' / '.join(map(str, ledgers))} jobs": rank(ledgers, row_ms, cost)}
    if middle and large:
        figures[f"growth from {middle} to {large} jobs"] = growth(ledgers[middle], ledgers[large],
                                                                  cost)
    return figures
