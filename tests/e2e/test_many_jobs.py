"""What keeps a large store quick gives the answers that reading every job would."""

import json
import os
import pty
import random
import subprocess

import pytest
import yaml

from harness import wait_for

TAGS = ["red", "green", "grün"]


def draw_job(source):
    work = source.choice([{"command": "true"}, {"command": "true", "dir": "/no/such/folder"},
                          {"handler": {"name": "absent", "args": {"tags": ["red"]}}}])
    quiet = {"notify": {"when": "never"}} if source.random() < 0.3 else {}
    return work | quiet | {"tags": source.sample(TAGS, source.randint(1, 2)),
                           "enabled": source.random() < 0.7}


def check_answers(duly):
    jobs = duly.jobs()
    enabled = {name: job for name, job in jobs.items() if job["enabled"]}
    for tags in TAGS[:1], TAGS[1:]:
        listed = duly.json("list", *(f"--tag={tag}" for tag in tags))
        assert [job["name"] for job in listed] == [
            name for name, job in jobs.items() if set(tags) & set(job["tags"])]
    stranded = [name for name, job in enabled.items() if "handler" in job]
    status = duly.json("status", status=None)
    assert (status["jobs"]["total"], status["jobs"]["enabled"]) == (len(jobs), len(enabled))
    assert status["stranded"]["count"] == len(stranded)
    assert [item["job"] for item in status["stranded"]["jobs"]] == stranded[:10]
    unheard = [name for name, job in enabled.items() if "notify" not in job]
    notices = duly.json("notify")
    assert (notices["unheard_jobs"], notices["unheard_count"]) == (unheard, len(unheard))
    findings = duly.json("doctor", status=None)["findings"]
    assert [item["message"].split()[1] for item in findings if "would fail" in item["message"]] == [
        name for name, job in enabled.items() if job.get("dir") == "/no/such/folder"][:20]


@pytest.mark.parametrize("fixture", ["duly", "duly_on_postgres"])
def test_questions_about_all_jobs_follow_every_change(request, fixture):
    duly, source, files = request.getfixturevalue(fixture), random.Random(1), {}
    for path in "a.yaml", "b.yaml", "a.yaml":
        jobs = {f"job-{number}": draw_job(source) for number in source.sample(range(90), 60)}
        duly("apply", "--prune", duly.write(path, {"jobs": jobs}))
        files = {name: file for name, file in files.items() if file != path}
        files |= dict.fromkeys(jobs, path)
    assert sorted(duly.jobs()) == sorted(files)
    check_answers(duly)
    duly("enable", "--tag", "red")
    duly("disable", "--tag", "green")
    duly("remove", "--tag", "grün")
    check_answers(duly)


def test_a_dump_of_several_batches_is_one_file(duly):
    jobs = {f"job-{number}": {"command": "cat", "stdin": "text\n\n"} for number in range(1002)}
    duly.apply({"groups": {"few": {"slots": 1}}}, **jobs)
    dumped = duly.json("dump")
    assert sorted(dumped["jobs"]) == sorted(jobs) and dumped["groups"] == {"few": {"slots": 1}}
    assert yaml.safe_load(duly("dump").stdout) == dumped


def test_a_large_file_has_a_progress_bar_and_an_agenda_that_says_where_it_ends(duly):
    jobs = {f"job-{number}": {"schedule": "every 1h", "command": "true"} for number in range(10001)}
    command, options = duly.invocation(["apply", "--json", duly.write("jobs.json", {"jobs": jobs})],
                                       env={"TERM": "xterm"})
    ours, theirs = pty.openpty()
    with open(ours, "rb", buffering=0) as screen, open(theirs, "wb") as terminal:
        output = subprocess.check_output(command, stderr=terminal, **options)
        os.write(theirs, b"\0")
        shown = b""
        while not shown.endswith(b"\0"):
            shown += screen.read(4096)
    assert b"Applying [#########           ] 49%" in shown and shown.endswith(b"100%\r\x1b[K\0")
    assert len(json.loads(output)["changes"]) == len(jobs)
    assert "Too many jobs" in duly("agenda", "--hours", 1).stdout


def test_an_idle_tick_is_on_record_without_a_write_to_the_store(duly):
    def tick(*options):
        duly("tick", *options)
        [node] = duly.json("nodes")
        assert node["live"] and not node["processes"]
        return node

    duly.apply(once={"command": "true"})
    first_at = tick()["last_tick_at"]
    written_at = os.stat(duly.store).st_mtime_ns
    wait_for(lambda: tick()["last_tick_at"] > first_at)
    assert os.stat(duly.store).st_mtime_ns == written_at
    assert tick("--tag", "new")["tags"] == ["new"]
    duly("run", "once")
    tick("--tag", "new")
    assert duly.states("once") == ["succeeded"]
