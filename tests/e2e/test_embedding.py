"""The library as it is installed, the example server, and an application beside a service."""

import os
import re
import signal
import subprocess
import time
import urllib.request
from pathlib import Path

import pytest

import postgres_server
from harness import ROOT, Process, seconds, until_exists, wait_for

BUILD = Path(os.environ["DULY_BINARY"]).parent
EVERY_SECOND = "* * * * * *"
HOURS_AGO = {"wrapper": ["faketime", "-f", "-3h"], "env": {"DONT_FAKE_MONOTONIC": 1}}


class Shop:
    """examples/server: three workers, forked after duly_open."""

    def __init__(self, duly, program=BUILD / "example-shop-server", **variables):
        _, options = duly.invocation([], env={"DULY_NODE": "shop"} | variables)
        self.process = Process([program, duly.store, "0"], duly.folder / "shop.log", **options)
        duly.processes.append(self.process)
        self.process.wait_for_log("/\n")
        self.url = re.search(r"http://127\.0\.0\.1:\d+/", self.process.log)[0]

    def visit(self):
        with urllib.request.urlopen(self.url, timeout=30) as page:
            assert page.read() == b"Hello\n"
        return True


@pytest.fixture(params=["duly", "duly_on_postgres"])
def any_duly(request):
    return request.getfixturevalue(request.param)


def configure(duly, **settings):
    for key, value in settings.items():
        duly("config", "set", key if key == "use_service" else key.replace("_", "."), value)


def daily_job():
    """It was due two hours ago."""
    due = time.gmtime(time.time() - 7200)
    return {"schedule": f"{due.tm_min} {due.tm_hour} * * *", "timezone": "UTC", "command": "true"}


def apply_hours_ago(duly, jobs):
    duly("apply", duly.write("jobs.yaml", {"jobs": jobs}), **HOURS_AGO)


def test_the_example_works_from_requests_and_then_from_its_timer(any_duly):
    duly = any_duly
    configure(duly, app_interval="1s")
    shop = Shop(duly)
    wait_for(lambda: "Remove old carts" in duly("handlers").stdout)
    assert duly.runs("expire-carts") == []

    run = wait_for(lambda: shop.visit() and duly.runs("expire-carts", "succeeded"))[0]
    assert (run["counts"], run["node"]) == ({"expired": 1200}, "shop")
    assert "Expired carts 1001 to 1200, older than 30 days" in duly("logs", run["id"]).stdout
    assert duly.json("status")["scheduling"] == "application"

    done = len(duly.runs("expire-carts", "succeeded"))
    configure(duly, app_mode="timer")
    duly.wait_for_runs("expire-carts", "succeeded", done + 2)
    assert duly.run("expire-carts", "--dry-run")["state"] == "succeeded"
    shop.process.stop()
    assert "scheduler:" not in shop.process.log


def test_an_application_and_a_service_share_a_store(any_duly):
    duly = any_duly
    configure(duly, app_mode="timer", app_interval="exact")
    note = 'echo "$DULY_JOB $DULY_DUE_AT $DULY_NODE_NAME" >>ran'
    job = {"schedule": EVERY_SECOND, "command": note, "overlap": "allow"}
    service, shop = duly.serve("--node", "service"), Shop(duly)
    duly.apply(**{f"any{number}": job for number in range(10)},
               app=job | {"executor": "app"}, heavy=job | {"executor": "service"})

    def nodes_of(name):
        return [line.split()[2] for line in duly.lines("ran") if line.split()[0] == name]

    wait_for(lambda: len(nodes_of("heavy")) >= 3 and len(nodes_of("app")) >= 3)
    service.stop()
    wait_for(lambda: "a service (executor: service)" in duly("why", "heavy").stdout)
    assert set(nodes_of("heavy")) == {"service"}
    configure(duly, use_service="off")
    wait_for(lambda: "shop" in nodes_of("heavy"))
    shop.process.stop()

    assert set(nodes_of("app")) == {"shop"}
    due_times = [line.rpartition(" ")[0] for line in duly.lines("ran")]
    assert len(set(due_times)) == len(due_times)
    ran = [run for run in duly.runs(state="succeeded") if run["job"] != "expire-carts"]
    assert sorted(f"{run['job']} {run['due_at']}" for run in ran) == sorted(due_times)


@pytest.mark.parametrize("mode, state", [("request", "succeeded"), ("timer", "missed")])
def test_in_request_mode_nothing_is_too_late_unless_the_job_says_so(duly, mode, state):
    jobs = {"patient": daily_job(), "strict": daily_job() | {"grace": "10m"}}
    apply_hours_ago(duly, jobs)
    configure(duly, app_mode=mode)
    shop = Shop(duly)
    wait_for(lambda: shop.visit() and duly.runs("strict"))
    shop.process.stop()
    assert [duly.states(job) for job in jobs] == [[state], ["missed"]]


@pytest.mark.parametrize("driver, state", [("application", "queued"), ("page", "queued"),
                                           ("tick", "missed")])
def test_a_change_before_the_first_visit_keeps_the_run_of_the_night(duly, driver, state):
    jobs = {"nightly": daily_job()}
    apply_hours_ago(duly, jobs)
    if driver != "application":
        duly("tick", *["--page"] * (driver == "page"), **HOURS_AGO)
    else:
        shop = Shop(duly)
        wait_for(lambda: "Remove old carts" in duly("handlers").stdout)
        shop.process.stop()
    duly.apply(nightly=jobs["nightly"] | {"command": "echo changed"})
    assert duly.states("nightly") == [state]


def test_why_tells_of_a_run_whose_application_was_killed(duly):
    duly.apply(job={"command": until_exists("never"), "executor": "app"})
    duly("run", "job")
    shop = Shop(duly)
    wait_for(lambda: shop.visit() and duly.runs("job", "running"))
    assert "dead" not in duly("why", "job").stdout
    os.killpg(shop.process.pid, signal.SIGKILL)
    wait_for(lambda: "but its process is dead or silent" in duly("why", "job").stdout)


def test_an_idle_application_rides_out_a_restart_of_its_server(duly_on_postgres):
    duly, shop = duly_on_postgres, Shop(duly_on_postgres)
    wait_for(lambda: "Remove old carts" in duly("handlers").stdout)
    postgres_server.server().stop()
    try:
        wait_for(lambda: shop.visit() and "scheduler:" in shop.process.log)
    finally:
        postgres_server.server().start()
    configure(duly, app_mode="timer", app_interval="exact")
    duly.wait_for_runs("expire-carts", "succeeded", 2)
    shop.process.wait_for_log("scheduler: working again")
    shop.process.stop()


def test_a_service_at_0_finishes_its_runs_and_starts_nothing(api):
    duly = api.duly
    duly.apply(long={"command": until_exists("end")}, other={"command": "true"})
    duly("run", "long")
    duly.wait_for_runs("long", "running")
    configure(duly, service_interval="0")
    duly("add", "often", EVERY_SECOND, "--", "true")
    duly("run", "other")
    wait_for(lambda: "It was due" in duly("why", "often").stdout)
    duly.touch("end")
    duly.wait_for_runs("long", "succeeded")
    assert (duly.states("often"), duly.states("other")) == ([], ["queued"])
    assert duly.json("status", status=None)["scheduling"] == "none"
    for job in ("often", "other"):
        assert "service.interval is 0" in duly("why", job).stdout

    configure(duly, service_interval="exact")
    duly.wait_for_runs("often", "succeeded")
    duly.wait_for_runs("other", "succeeded")


def test_a_service_on_an_interval_fires_only_at_its_checks(duly):
    configure(duly, service_interval="2s")
    service = duly.serve()
    duly.apply(odd={"schedule": "1-59/2 * * * * *", "command": "true"})
    for run in duly.wait_for_runs("odd", "succeeded", 2):
        assert seconds(run["started_at"]) >= seconds(run["due_at"]) + 1
    service.stop()


def test_a_due_time_that_waits_for_a_rare_check_is_neither_overdue_nor_missed(duly):
    def at(clock):
        return {"wrapper": ["faketime", "-f", f"@2031-03-03 {clock}"],
                "env": {"DONT_FAKE_MONOTONIC": "1"}}

    duly("config", "set", "service.interval", "1h", **at("02:00:00"))
    duly("add", "early", "10 2 * * *", "--", "true", **at("02:00:00"))
    duly("add", "later", "31 2 * * *", "--", "true", **at("02:00:00"))
    duly.serve(**at("02:30:30"))
    wait_for(lambda: duly.json("runs", "early", "--status", "succeeded", **at("02:30:40")))
    assert duly.json("status", **at("02:31:50"))["healthy"]
    answer = duly("why", "later", **at("02:31:50")).stdout
    assert "the check for that is at 2031-03-03 03:00:00" in answer


def symbols(*arguments):
    listing = subprocess.check_output(["nm", "--defined-only", *arguments], text=True)
    return set(re.findall(r"^\w+ \w (\S+)$", listing, re.MULTILINE))


def test_the_libraries_export_what_the_header_declares_and_nothing_else():
    header = (ROOT / "include" / "duly.h").read_text()
    declared = set(re.findall(r"^DULY_API .*?\b(duly_\w+)\(", header, re.MULTILINE))
    assert "duly_poke" in declared
    assert symbols("--dynamic", BUILD / "libduly.so") == declared
    assert symbols("--extern-only", BUILD / "libduly.a") == declared


@pytest.mark.parametrize("compiler", [["cc", "-std=c99"], ["c++", "-std=c++11", "-xc++"]])
def test_the_header_stands_alone(compiler):
    subprocess.run([*compiler, "-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only",
                    ROOT / "include" / "duly.h"], check=True)


@pytest.mark.parametrize("linking", ["shared", "static"])
def test_the_example_builds_against_what_is_installed(duly, linking):
    staged = duly.folder / "staged"
    subprocess.run(["meson", "install", "-C", BUILD, "--no-rebuild", "--quiet", "--destdir",
                    staged], check=True)
    description = next(staged.rglob("duly.pc"))
    libraries = description.parent.parent
    prefix = next(staged.rglob("duly.h")).parent.parent
    flags = subprocess.check_output(
        ["pkg-config", f"--define-variable=prefix={prefix}", "--cflags", "--libs",
         *(["--static"] if linking == "static" else []), description], text=True).split()
    if linking == "static":
        flags[flags.index("-lduly")] = "-l:libduly.a"
    program = duly.folder / "server"
    subprocess.run(["cc", "-fsanitize=address,undefined", ROOT / "examples/server/server.c", *flags,
                    "-o", program], check=True)
    needed = subprocess.check_output(["readelf", "--dynamic", program], text=True)
    assert ("[libduly.so.0]" in needed) == (linking == "shared")

    shop = Shop(duly, program, LD_LIBRARY_PATH=libraries)
    shop.visit()
    duly.wait_for_runs("expire-carts", "succeeded")
    shop.process.stop()
