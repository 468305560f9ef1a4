"""Services and ticks as processes: side by side, stopped, killed, and under a clock that jumps."""

import collections
import fcntl
import glob
import json
import os
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest

from api import Api
from harness import ABANDONED, is_alive, needs_root, seconds, until_exists, wait_for

FAMILY = "(setsid sleep 600 & echo $! >> pids); sleep 600 & echo $! >> pids; echo $$ >> pids; wait"


def beat(file="beats", **keys):
    return {"schedule": "every 1s", "catch_up": "all", "overlap": "allow",
            "command": f"echo $DULY_DUE_AT >> {file}"} | keys


def children(pid):
    return [int(child) for path in Path(f"/proc/{pid}/task").glob("*/children")
            for child in path.read_text().split()]


def test_a_service_sees_a_change_at_once(duly):
    service = duly.serve("--json")
    duly("add", "job", "every 1h starting now", "--", "echo added >> seen")
    duly.wait_for_lines("seen")
    duly("edit", "job", "--set", "command=echo edited >> seen")
    run = duly.run("job")
    assert duly.lines("seen") == ["added", "edited"]
    assert seconds(run["started_at"]) - seconds(run["due_at"]) < 10, "it waited for a heartbeat"
    service.stop()
    events = [json.loads(line).get("run") for line in service.log.splitlines()]
    assert [run["state"] for run in events if run] == ["running", "succeeded"] * 2


def test_twenty_ticks_beside_a_service_make_one_run_for_each_due_time(duly):
    names = [f"job{i}" for i in range(5)]
    duly.apply(**{name: beat(name) for name in names})
    wait_for(lambda: all(seconds(job["next_due_at"]) < time.time() for job in duly.jobs().values()))
    ticks = [duly.start("tick", "--budget", "2s") for _ in range(20)]
    service = duly.serve()
    for tick in ticks:
        tick.finish()
    duly.wait_for_lines(names[0], 3)
    service.stop()
    for name in names:
        due = sorted(map(seconds, duly.lines(name)))
        assert due == [due[0] + i for i in range(len(due))]
        assert sorted(seconds(run["due_at"]) for run in duly.runs(name, "succeeded")) == due


@pytest.mark.parametrize("heir", ["restart", "neighbour", "tick"])
def test_a_killed_service_leaves_no_process_and_no_stuck_run(duly, heir):
    duly.apply(job={"command": f"[ -e pids ] || {{ {FAMILY}; }}", "locks": ["db"]})
    service = duly.serve()
    duly("run", "job")
    pids = duly.wait_for_lines("pids", 3) + children(service.pid)
    if heir == "neighbour":
        duly.serve("--node", "neighbour")
    service.crash()
    killed_at = time.time()
    wait_for(lambda: not any(map(is_alive, pids)))
    if heir == "restart":
        duly.serve("--node", "renamed")
    elif heir == "tick":
        assert "dead" in duly("status", status=1).stdout
        duly("tick")
    run, = duly.wait_for_runs("job", "failed")
    assert run["message"] == ABANDONED
    assert heir != "neighbour" or seconds(run["finished_at"]) - killed_at < 5
    assert duly.run("job")["state"] == "succeeded"


def test_a_stopping_service_finishes_its_runs_while_its_successor_works(duly):
    duly.apply(long={"command": f"echo $DULY_NODE_NAME >> long; {until_exists('go')}"},
               short={"command": "true"})
    old = duly.serve("--node", "old")
    duly("run", "long")
    duly.wait_for_lines("long")
    old.terminate()
    old.wait_for_log("waiting for 1 run")
    duly("run", "short")
    duly("run", "long")
    duly.serve("--node", "new")
    assert duly.wait_for_runs("short", "succeeded")[0]["node"] == "new"
    assert duly.states("long") == ["running", "queued"]
    duly.touch("go")
    old.finish()
    duly.wait_for_runs("long", "succeeded", 2)
    assert duly.lines("long") == ["old", "new"]


@pytest.mark.parametrize("fate", ["removed", "replaced"])
def test_a_service_whose_store_is_taken_away_finishes_its_runs_and_fails(duly, fate):
    duly.apply(other=beat(), job={"command": f"echo >> job; {until_exists('go')}; echo >> job"})
    service = duly.serve()
    duly("run", "job")
    duly.wait_for_lines("job")
    for suffix in "", "-wal", "-shm":
        os.unlink(duly.store + suffix)
    if fate == "replaced":
        duly("add", "new", "@daily", "--", "true")
    service.wait_for_log("removed or replaced")
    duly.touch("go")
    service.finish(status=1)
    assert len(duly.lines("job")) == 2
    assert list(duly.jobs()) == (["new"] if fate == "replaced" else [])


def test_a_second_signal_cancels_the_runs(duly):
    duly.apply(job={"command": FAMILY})
    service = duly.serve()
    duly("run", "job")
    pids = duly.wait_for_lines("pids", 3)
    service.terminate()
    service.wait_for_log("Signal again")
    service.stop()
    assert duly.states() == ["cancelled"] and not any(map(is_alive, pids))


def test_a_wait_outlives_the_service_that_had_its_run(duly):
    duly.apply(job={"command": "echo $DULY_ATTEMPT >> tries; [ $DULY_ATTEMPT = 2 ] || sleep 600",
                    "retry": {"attempts": 2, "delay": "10ms"}})
    service = duly.serve()
    waiter = duly.start("run", "job", "--wait")
    duly.wait_for_lines("tries")
    service.crash()
    waiter.finish()
    assert duly.lines("tries") == ["1", "2"]


def test_interrupting_a_wait_cancels_the_run_that_it_executes(duly):
    duly.apply(job={"command": FAMILY})
    waiter = duly.start("run", "job", "--wait")
    pids = duly.wait_for_lines("pids", 3)
    os.killpg(waiter.pid, signal.SIGINT)
    waiter.finish(status=1)
    assert duly.states() == ["cancelled"] and not any(map(is_alive, pids))


@needs_root
def test_as_the_first_process_it_reaps_orphans_and_passes_signals_on(duly):
    container = ["unshare", "--pid", "--fork", "--mount-proc", "--kill-child"]
    if subprocess.run([*container, "true"], capture_output=True).returncode:
        pytest.skip("no process namespaces here")
    orphan = f"({until_exists('go')}) & echo $! >> orphans"
    duly.apply(job={"command": f"{orphan}; exit 7"})
    service = duly.serve(wrapper=container)
    first, = children(service.pid)
    assert duly.run("job", status=1)["exit_code"] == 7
    subprocess.run(["nsenter", "--pid", f"--target={first}", "sh", "-c", orphan], cwd=duly.folder,
                   check=True)
    orphans = [Path(f"/proc/{first}/root/proc/{pid}") for pid in duly.lines("orphans")]
    assert [path.exists() for path in orphans] == [True, True]
    duly.touch("go")
    wait_for(lambda: not any(path.exists() for path in orphans))
    os.kill(first, signal.SIGTERM)
    service.finish()


def test_a_log_that_nobody_reads_holds_nothing_up(duly):
    duly.apply(job={"schedule": "@daily", "command": "echo >> ran", "overlap": "allow"})
    duly("backfill", "job", "--from", "2020-01-01", "--to", "2020-04-09")
    reader, writer = os.pipe()
    with open(reader), open(writer):
        fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 4096)
        service = duly.start("serve", "--listen", "off", stderr=writer)
        duly.wait_for_lines("ran", 100)
        duly.run("job")
        service.stop()


def test_a_burst_on_few_slots_is_all_accounted_for_and_leaks_nothing(duly):
    service = duly.serve("--slots", 4)
    duly.apply(first={"command": "true"})
    duly.run("first")
    descriptors = f"/proc/{service.pid}/fd"
    before = len(os.listdir(descriptors))
    duly.apply(**{f"job{code}": {"schedule": "every 1h starting now", "command": f"exit {code}"}
                  for code in range(1, 101)})
    runs = duly.wait_for_runs(None, "failed", 100)
    assert all(run["job"] == f"job{run['exit_code']}" for run in runs)
    # SQLite keeps the descriptor of a checkpoint's second connection, and uses it for the next.
    assert len(os.listdir(descriptors)) <= before + 1
    launcher, = children(service.pid)
    wait_for(lambda: all(map(is_alive, children(launcher))))


def test_changed_zone_files_apply_without_a_restart(duly):
    zones = duly.folder / "zones"
    (zones / "Test").mkdir(parents=True)
    shutil.copy("/usr/share/zoneinfo/UTC", zones)
    shutil.copy("/usr/share/zoneinfo/Etc/GMT-1", zones / "Test/Town")
    duly.env["TZDIR"] = zones
    duly.apply(job={"schedule": "0 12 29 2 *", "timezone": "Test/Town", "command": "true"},
               other=beat())
    service = duly.serve()
    assert "T11:00" in duly.jobs()["job"]["next_due_at"]
    shutil.copy("/usr/share/zoneinfo/Etc/GMT-2", zones / "Test/Town")
    service.send_signal(signal.SIGHUP)
    wait_for(lambda: "T10:00" in duly.jobs()["job"]["next_due_at"], patience_s=20)
    (zones / "Test/Town").unlink()
    service.send_signal(signal.SIGHUP)
    wait_for(lambda: "Test/Town" in duly("status", status=None).stdout, patience_s=20)
    assert "Test/Town" in duly.jobs()["job"]["error"]
    service.send_signal(signal.SIGHUP)
    duly.wait_for_lines("beats", len(duly.lines("beats")) + 1)
    duly("edit", "job", "--set", "timezone=UTC")
    service.send_signal(signal.SIGHUP)
    service.wait_for_log("Every job can be used again")
    told, = [line for line in service.log.splitlines() if "job cannot be used" in line]
    assert "Test/Town" in told


def test_a_stopping_service_breaks_off_a_request_that_takes_too_long(duly):
    api = Api(duly)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"postgresql://127.0.0.1:{silent.getsockname()[1]}/shop?connect_timeout=600"
        duly.apply({"connections": {"shop": url}})
        client = duly.start("connection", "test", "shop", env=api.environment())
        with silent.accept()[0]:
            api.service.stop()
    assert "breaking off an API request" in api.service.log
    client.finish(status=1)
    assert "gone" in duly("nodes").stdout


@pytest.fixture
def set_clock(duly):
    """Sets the time of day for Duly's processes, whose monotonic clocks stay true."""
    library = glob.glob("/usr/lib/*/faketime/libfaketime.so.1")
    if not library:
        pytest.skip("faketime is not installed")
    offset = duly.folder / "offset"
    duly.env.update(LD_PRELOAD=library[0], FAKETIME_TIMESTAMP_FILE=offset, FAKETIME_NO_CACHE=1,
                    FAKETIME_DONT_FAKE_MONOTONIC=1, NO_FAKE_STAT=1)
    return lambda text: duly.write(
        "new-offset", f"{round(seconds(text + 'Z') - time.time()):+d}").rename(offset)


def test_a_running_service_follows_the_clock_through_a_nights_sleep(duly, set_clock):
    set_clock("2030-03-01 12:00:00")
    duly.apply(lunch={"schedule": "0 13 * * *", "command": "true"},
               beat={"schedule": "every 1s", "command": "echo $DULY_DUE_AT >> beats"})
    duly.serve()
    duly.wait_for_lines("beats")
    set_clock("2030-03-01 22:00:00")
    wait_for(lambda: "T22:" in duly.lines("beats")[-1])
    assert duly.states("lunch") == ["missed"]


def test_a_clock_that_steps_back_repeats_nothing_and_one_far_ahead_parks_nothing(duly, set_clock):
    set_clock("2030-03-01 11:30:00")
    duly.apply(job={"schedule": "@hourly", "command": "echo $DULY_DUE_AT >> ran"})
    for moment in ["2030-03-01 12:01:00", "2030-03-01 11:51:00", "2030-03-01 12:02:00",
                   "2098-01-01 00:30:00", "2030-03-01 12:30:00", "2030-03-01 13:01:00"]:
        set_clock(moment)
        duly("tick")
    assert duly.lines("ran") == ["2030-03-01T12:00:00Z", "2030-03-01T13:00:00Z"]


def test_late_due_times_run_within_their_grace_and_are_on_record_beyond_it(duly, set_clock):
    set_clock("2030-03-01 11:30:00")
    duly.apply(job={"schedule": "@hourly", "command": "echo $DULY_DUE_AT >> ran"})
    set_clock("2030-03-01 12:09:00")
    assert "overdue" in duly("status", status=1).stdout
    for moment in "2030-03-01 12:09:00", "2030-03-01 13:11:00", "2030-03-01 22:01:00":
        set_clock(moment)
        duly("tick")
    assert duly.lines("ran") == ["2030-03-01T12:00:00Z", "2030-03-01T22:00:00Z"]
    counts = collections.Counter()
    for run in duly.runs("job"):
        counts[run["state"]] += run["count"]
    assert counts == {"succeeded": 2, "missed": 9}
    assert "missed" in duly("why", "job", "--at", "17:00").stdout


def test_a_years_downtime_of_an_every_second_job_is_one_record(duly, set_clock):
    set_clock("2030-01-01 00:00:00")
    duly.apply(job={"schedule": "* * * * * *", "command": "true"})
    set_clock("2031-01-01 00:00:00")
    duly("tick", "--max-jobs", 1)
    assert max(run["count"] for run in duly.runs("job", "missed")) > 364 * 86400
    assert len(duly.runs()) < 100


def test_a_restart_keeps_an_intervals_rhythm_and_repeats_no_boot_job(duly):
    duly.write("jobs.yaml", {"jobs": {"boot": {"schedule": "@reboot", "command": "echo >> boots"},
                                      "slow": {"schedule": "every 6h", "command": "true"}}})
    service = duly.serve("jobs.yaml")
    duly.wait_for_lines("boots")
    service.stop()
    due = duly.jobs()["slow"]["next_due_at"]
    wait_for(lambda: time.time() > seconds(due) - 6 * 3600 + 2)
    duly.serve("jobs.yaml")
    duly.run("slow")
    assert duly.jobs()["slow"]["next_due_at"] == due and len(duly.runs("boot")) == 1
    duly.run("slow", "--reset-interval")
    assert duly.jobs()["slow"]["next_due_at"] > due
