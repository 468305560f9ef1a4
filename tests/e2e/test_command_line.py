"""Every command, as a person or a script meets it."""

import contextlib
import fcntl
import json
import os
import pty
import re
import shlex
import sqlite3
import struct
import subprocess
import termios
import unicodedata

import pytest

from api import Api
from harness import PATIENCE_S, seconds, wait_for

JOBS = {
    "backup": {"schedule": "30 2 29 2 *", "command": "echo saved", "tags": ["nightly"]},
    "broken": {"command": "echo no disk; exit 3"},
    "asks": {"command": '[ "$DULY_CONFIRMED" ] || echo "confirm=Sure?" >> "$DULY_REPORT"'},
    "idle": {"handler": "nobody-offers-this"},
}

# A command, its exit status, and something that it prints for people. In order, on one store.
TOUR = [
    ("check jobs.yaml", 0, "4 jobs, 1 warning"),
    ("apply jobs.yaml", 0, "4 added"),
    ("convert jobs.yaml", 0, "echo saved"),
    ("dump backup", 0, "30 2 29 2 *"),
    ("run broken --wait", 1, "Run 1 of broken failed"),
    ("retry 1 --wait", 1, "attempt 2"),
    ("runs 1", 0, "Exit code     3"),
    ("logs broken", 0, "no disk"),
    ("run asks --wait", 1, "needs confirmation: Sure?"),
    ("confirm 2 --wait", 0, "succeeded"),
    ("run asks --wait", 1, "Run 3"),
    ("reject 3", 0, "was cancelled"),
    ("run idle", 0, "Run 4 of idle is queued"),
    ("why idle", 0, "nobody-offers-this"),
    ("cancel 4", 0, "was cancelled"),
    ("runs --status cancelled", 0, "Rejected by"),
    ("add extra @yearly -- echo -n hi", 0, "Added extra"),
    ("edit extra --timeout 2h", 0, "Changed extra"),
    ("show extra", 0, "timeout: 2h"),
    ("edit broken --schedule -", 0, "No change"),
    ("copy extra spare", 0, "It is off"),
    ("enable spare", 0, "Enabled spare"),
    ("disable --tag nightly", 0, "Disabled backup"),
    ("list", 0, "echo -n hi"),
    ("pause spare --until 2h", 0, "Paused spare until 2"),
    ("resume spare", 0, "Resumed spare"),
    ("skip spare", 0, "spare skips"),
    ("backfill extra --from 2020-01-01 --to 2021-06-01", 0, "Queued 2 runs"),
    ("remove spare", 0, "Its history stays"),
    ("next @daily", 0, "every day"),
    ("agenda --from 2090-12-31", 0, "extra"),
    ("config set chunk.size 7", 0, "chunk.size is now 7"),
    ("config", 0, "tick.budget"),
    ("tick", 0, ""),
    ("status", 0, "Healthy"),
    ("nodes", 0, "live"),
]


@pytest.mark.parametrize("form", ["text", "json"])
@pytest.mark.parametrize("service", ["alone", "served", "remote"])
def test_every_command_works(duly, service, form):
    duly.write("jobs.yaml", {"jobs": JOBS})
    if service == "served":
        duly.serve()
    remote = Api(duly).environment() if service == "remote" else {}
    for line, status, expected in TOUR:
        env = {} if line.split()[0] in ("tick", "backup", "migrate", "doctor") else remote
        if form == "json":
            assert duly.json(*line.split(), status=status, env=env), line
        else:
            done = duly(*line.split(), status=status, env=env)
            assert expected in done.stdout + done.stderr, line


@pytest.mark.parametrize("service", ["alone", "remote"])
def test_mistakes_are_named(duly, service):
    duly.apply(**JOBS)
    duly.run("backup")
    if service == "remote":
        duly.env |= Api(duly).environment()
    for line, status, expected in [
        ("", 2, "Usage"),
        ("lsit", 2, 'did you mean "list"'),
        ("runs --limt 3", 2, "did you mean --limit"),
        ("runs --limit many", 2, "whole number"),
        ("runs --status done", 2, "succeeded"),
        ("runs --from 1/2/2027", 2, "ambiguous"),
        ("runs --from today --to yesterday", 2, "later than"),
        ("edit backup --set locks=[a,b]", 2, "written as JSON"),
        ("show backpu", 2, 'did you mean "backup"'),
        ("logs 99", 2, "no run 99"),
        ("logs broken", 1, "has not run yet"),
        ("cancel 1", 1, "succeeded"),
        ("next 30 2 '*' '*' '*'", 2, "quotes"),
        ("next '0 25 * * *'", 2, "(0-23)\n    0 25 * * *\n      ^~"),
        ("next daily --zone Mars/Olympus", 2, "Mars/Olympus"),
        ("add new daily ls -l", 2, "put -- before the command"),
        ("add new '0 0 31 4 *' -- true", 2, "never"),
        ("add backup daily -- true", 2, "already"),
        ("edit backup --set timout=1h", 2, 'did you mean "timeout"'),
        ("pause --tag ''", 2, "empty"),
        ("pause --until yesterday", 2, "past"),
        ("run backup --dry-run", 2, "no dry run"),
        ("config set tick.budget 5", 2, "unit"),
        ("check absent.yaml", 2, "absent.yaml: cannot be read"),
    ]:
        assert expected in duly.refuses(*shlex.split(line), status=status), line
    assert set(duly.jobs()) == set(JOBS)


def test_status_says_when_nothing_is_scheduling(duly):
    duly.apply(**JOBS)
    assert duly("status").stdout.startswith("Idle")


def test_a_file_that_is_no_store_is_left_alone(duly):
    path = duly.write("notes/jobs.yaml", {"jobs": JOBS})
    assert "not a database" in duly.refuses("list", "--store", path)
    assert os.listdir(path.parent) == ["jobs.yaml"]
    assert json.loads(path.read_text()) == {"jobs": JOBS}


def test_another_programs_database_is_left_alone(duly):
    path = duly.write("shop/shop.db", "")
    with contextlib.closing(sqlite3.connect(path)) as shop:
        shop.execute("CREATE TABLE customer (name TEXT)")
    before = path.read_bytes()
    assert "another program's database" in duly.refuses("list", "--store", path)
    assert os.listdir(path.parent) == ["shop.db"] and path.read_bytes() == before


def test_a_job_is_not_saved_with_text_other_than_was_given(duly):
    latin = os.fsdecode(b"caf\xe9")
    (duly.folder / latin).mkdir()
    for options, folder in [(["--set", f"env.NAME={latin}"], "."), (["--description", latin], "."),
                            (["--tag", latin], "."), ([], latin)]:
        assert "not valid UTF-8" in duly.refuses("add", "job", "daily", *options, "--", "true",
                                                 cwd=duly.folder / folder)
    assert duly.jobs() == {}


def test_the_default_store_is_private_and_made_on_first_use(duly):
    unset = {"DULY_STORE": None}
    duly("next", "daily", env=unset)
    assert not (duly.folder / "state").exists()
    duly("add", "job", "daily", "--", "true", env=unset)
    assert (duly.folder / "state/duly/duly.db").stat().st_mode & 0o077 == 0


def test_json_has_the_documented_fields(duly):
    duly.apply(**JOBS)
    duly.run("backup")
    duly.run("broken", status=1)
    failed, succeeded = duly.json("runs")
    expected = {"id": 2, "job": "broken", "state": "failed", "attempt": 1, "exit_code": 3,
                "message": "Exit code 3: no disk", "counts": {}, "node": os.uname().nodename}
    assert {key: failed[key] for key in expected} == expected
    assert re.fullmatch(r"[\d-]{10}T[\d:]{8}Z", failed["due_at"])
    assert re.fullmatch(r"[\d-]{10}T[\d:]{8}\.\d{6}Z", failed["started_at"])
    assert seconds(failed["started_at"]) < seconds(failed["finished_at"])
    job = duly.jobs()["backup"]
    assert (job["schedule"], job["enabled"], job["last_run"]) == ("30 2 29 2 *", True, succeeded)
    assert job["next_due_at"].endswith("-02-29T02:30:00Z")
    assert JOBS["backup"].items() <= duly.json("show", "backup").items()


def test_next_marks_what_daylight_saving_moved(duly):
    question = ["30 2 * * *", "--zone", "Europe/Berlin", "--after", "2027-03-27 12:00", "-n2"]
    answer = duly.json("next", *question)
    assert answer["description"] == "At 02:30 every day"
    assert answer["times"] == ["2027-03-28T01:00:00Z", "2027-03-29T00:30:00Z"]
    assert ["moved" in line for line in duly("next", *question).stdout.splitlines()] == [0, 1, 0]
    assert duly.json("next", "once at 2020-01-01 09:00")["times"] == []
    assert "No due times" not in duly("next", "daily", "--count", 0).stdout


def test_runs_are_filtered(duly):
    duly.apply(daily={"schedule": "@daily", "command": "true"}, other={"command": "true"})
    duly("backfill", "daily", "--from", "2020-01-01", "--to", "2020-02-29")
    duly.run("other")

    def days(*filters):
        return [run["due_at"][5:10] for run in duly.json("runs", *filters)]

    assert days("--from", "2020-01-30", "--to", "01.02.2020") == ["02-01", "01-31", "01-30"]
    assert days("--job", "daily", "--limit", 2) == ["02-29", "02-28"]
    assert [len(days()), len(days("--limit", 0)), len(days("--status", "succeeded"))] == [50, 61, 1]


def on_terminal(duly, *arguments, env=None):
    """What the command shows on a terminal of 80 columns."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
    command, options = duly.invocation(arguments, env={"TERM": "xterm", "NO_COLOR": env})
    with open(ours, "rb", buffering=0) as screen, open(theirs, "wb") as terminal:
        subprocess.run(command, stdout=terminal, check=True, timeout=PATIENCE_S, **options)
        os.write(theirs, b"\0")
        shown = b""
        while not shown.endswith(b"\0"):
            shown += screen.read(4096)
    return shown[:-1].decode()


def width(line):
    return sum(1 + (unicodedata.east_asian_width(character) == "W") for character in line)


def test_tables_fit_a_terminal_and_honour_no_color(duly):
    duly.apply(**{"warm-the-product-cache": {
        "schedule": "every 15m between 06:00 and 22:00 on mon-sat", "warn_exit_codes": [1],
        "description": "日本語 \033[2J" * 20, "command": "echo three rows had no price; exit 1"}})
    duly.run("warm-the-product-cache", status=1)
    for command in "list", "runs", "agenda", "config", "nodes":
        plain = on_terminal(duly, command, env="1")
        assert "\033" not in plain + duly(command).stdout
        assert max(map(width, plain.splitlines())) <= 80, plain
        assert "\033[1m" in on_terminal(duly, command)
    assert "three rows had no price" in on_terminal(duly, "runs")


def test_the_agenda_shows_collisions_and_peak_hours(duly):
    duly.apply({"calendars": {"peak": ["17:00-22:00"]}},
               first={"schedule": "0 2 * * *", "command": "true", "locks": ["db"]},
               second={"schedule": "0 2 * * *", "command": "true", "locks": ["db"]},
               evening={"schedule": "0 18 * * *", "command": "true"})
    duly.run("first")
    duly.run("second")
    text = duly("agenda", "--from", "2090-01-01").stdout
    assert re.search(r"(first|second) at 2090-01-01 02:00:00 UTC collides with .*db", text)
    assert "evening at 2090-01-01 18:00:00 UTC falls in peak hours" in text


def edit(duly, script, **options):
    drafts = duly.folder / "drafts"
    drafts.mkdir(exist_ok=True)
    return duly("edit", "job", env={"EDITOR": script, "VISUAL": None, "TMPDIR": drafts}, **options)


def test_a_job_is_edited_in_the_editor(duly):
    duly("add", "job", "daily", "--", "echo old")
    assert "No change" in edit(duly, "true").stdout
    edit(duly, "sed -i s/old/new/")
    assert duly.jobs()["job"]["command"] == "echo new"
    for typed, meant in ("logs", "logs"), (duly.folder / "drafts", "drafts"):
        edit(duly, f"sed -i 's|dir: .*|dir: {typed}|'")
        assert duly.jobs()["job"]["dir"] == str(duly.folder / meant)
    assert os.listdir(duly.folder / "drafts") == []


def test_an_edit_that_cannot_be_saved_is_kept(duly):
    duly("add", "job", "daily", "--", "echo old")
    meanwhile = f"{duly.binary} edit job --timeout 1h; sed -i s/old/dayly/"
    for script, status in ("sed -i s/daily/dayly/", 2), (meanwhile, 1):
        kept = re.search("kept in (.*)", edit(duly, script, status=status).stderr)[1]
        assert "dayly" in (duly.folder / kept).read_text()
        job = duly.jobs()["job"]
        assert (job["schedule"], job["command"]) == ("daily", "echo old")


def test_a_removed_jobs_run_is_not_retried(duly):
    duly.apply(job={"command": "false"})
    run = duly.run("job", status=1)
    duly("remove", "job")
    assert 'job "job" has been removed' in duly.refuses("retry", run["id"], status=1)
    assert [run["state"] for run in duly.runs()] == ["failed"]


def test_a_wait_says_why_the_attempt_failed(duly):
    duly.apply(job={"command": "exit 7", "retry": {"attempts": 2, "delay": "1h"}})
    wait = duly.start("run", "job", "--wait")
    wait.wait_for_log("Exit code 7")
    assert "Waiting for its next attempt" in wait.log


def test_a_run_that_was_just_queued_blames_no_lack_of_slots(duly):
    duly.apply(job={"command": "true"})
    duly.serve()
    wait_for(lambda: "live" in duly("nodes").stdout)
    assert 'Waiting for its turn in the group "default"' in duly("run", "job").stdout


def test_a_runs_summary_says_each_thing_once(duly):
    report = ["message=Wrote 4 rows, 14 bytes", "progress=4/4", "count.rows=4", "count.bytes=4"]
    duly.apply(job={"command": f"printf '%s\\n' {shlex.join(report)} >> $DULY_REPORT"})
    assert duly("run", "job", "--wait").stderr.endswith(": Wrote 4 rows, 14 bytes; bytes 4\n")


def test_runs_show_their_nodes_where_they_differ(duly):
    duly.apply(job={"command": "true"})
    duly.run("job", "--node", "east")
    duly("run", "job")
    assert "NODE" not in duly("runs").stdout
    duly.run("job", "--node", "west")
    assert {"NODE", "east", "west"} <= set(duly("runs").stdout.split())


def test_a_crontabs_job_is_suggested_for_its_programs_name(duly):
    duly("apply", "-", input="0 2 * * * backup\n")
    assert 'did you mean "backup-ee39c06e"' in duly.refuses("show", "backup")


def test_a_copy_of_the_store_says_that_it_lacks_the_key(duly):
    duly.apply(job={"command": "true"})
    assert "DULY_SECRET_KEY_FILE" not in duly("backup", "first.db").stdout
    duly("secret", "set", "token", "value")
    assert "DULY_SECRET_KEY_FILE" in duly("backup", "second.db").stdout
    assert "DULY_SECRET_KEY_FILE" in duly("migrate", "--to", "third.db").stdout


def test_a_job_with_nothing_else_to_say_is_listed_with_its_kind(duly):
    duly.apply(nightly={"backup": {"to": "copies"}})
    assert duly("list").stdout.split()[-1] == "backup"


def test_a_change_of_the_stores_zone_moves_only_the_jobs_that_have_none(duly):
    at_noon = {"schedule": "0 12 * * *", "command": "true"}
    duly("config", "set", "timezone", "UTC")
    duly.apply(follows=at_noon, own=at_noon | {"timezone": "Asia/Kolkata"},
               nested={"schedule": "0 12 * * *",
                       "handler": {"name": "report", "args": {"timezone": "UTC"}}})
    duly("config", "set", "timezone", "Asia/Tokyo")
    assert {name: job["next_due_at"][11:16] for name, job in duly.jobs().items()} == {
        "follows": "03:00", "nested": "03:00", "own": "06:30"}
