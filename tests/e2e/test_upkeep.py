"""Housekeeping, the doctor, and what systemd is told."""

import os
import socket
from pathlib import Path

import pytest

from harness import wait_for
from mail_server import text_of

HOUSEKEEPING = "duly.housekeeping"


def later(offset):
    return {"wrapper": ["faketime", "-f", offset], "env": {"DONT_FAKE_MONOTONIC": 1}}


@pytest.mark.parametrize("store", ["duly", "duly_on_postgres"])
def test_files_go_while_the_run_its_counts_and_its_errors_stay(request, store):
    duly = request.getfixturevalue(store)
    duly.write("precious/file", "kept")
    duly.apply(make={"keep": {"files": "1s"}, "command": (
        "echo $DULY_RUN_DIR | tee where; echo count.rows=3 >>$DULY_REPORT;"
        " mkdir -p $DULY_RUN_DIR/a/b; ln -s $PWD/precious $DULY_RUN_DIR/a/link")})
    run = duly.run("make")
    folder = Path(duly.lines("where")[0])
    assert (folder / "a/link/file").exists()

    # Folders are looked at first, so logs may come of age one round earlier.
    wait_for(lambda: duly.run(HOUSEKEEPING) and not folder.exists())
    assert not duly("logs", run["id"]).stdout
    assert (duly.folder / "precious/file").read_text() == "kept"
    assert duly.json("runs", run["id"])["counts"] == {"rows": 3}
    assert "no longer kept" in duly("logs", run["id"]).stderr


def test_ticks_alone_keep_house_and_it_shows_in_the_history_only(duly):
    duly.apply(job={"command": "true"})
    duly("config", "set", "keep.runs_per_job", 2)
    ids = [duly.run("job")["id"] for _ in range(4)]
    duly("tick", "--group", "other", **later("+2h"))
    assert [run["id"] for run in duly.runs("job")] == ids[2:]
    assert [run["counts"]["runs"] for run in duly.runs(HOUSEKEEPING, "succeeded")] == [2]
    assert list(duly.jobs()) == list(duly.json("dump")["jobs"]) == ["job"]
    assert "built in" in duly.refuses("remove", HOUSEKEEPING)


def test_an_upload_that_no_job_uses_goes_after_two_days(duly):
    duly("upload", "add", "spare", duly.write("spare.csv", "a\n1\n"))
    duly("tick", **later("+24h"))
    duly("tick", **later("+47h"))
    assert [upload["name"] for upload in duly.json("upload", "list")] == ["spare"]
    duly("tick", **later("+49h"))
    assert duly.json("upload", "list") == []


def test_the_doctor_finds_what_is_about_to_go_wrong(duly):
    def findings(**options):
        return {finding["check"]: finding for finding in duly.json("doctor", **options)["findings"]}

    duly.apply(job={"command": "true", "dir": "/no/such/folder"})
    assert "/no/such/folder" in findings()["jobs"]["message"]
    assert "A failure of job would reach nobody" in findings()["notices"]["message"]
    assert findings(env={"DULY_LAUNCHER": "/no/such"}, status=1)["launcher"]["level"] == "problem"
    os.chmod(duly.store, 0o666)
    assert "Other accounts may use" in duly("doctor", status=1).stdout


def test_systemd_hears_of_readiness_of_progress_and_of_stopping(duly):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd:
        systemd.bind(str(duly.folder / "notify"))
        systemd.settimeout(60)
        service = duly.serve(env={"NOTIFY_SOCKET": duly.folder / "notify", "WATCHDOG_USEC": 300000})
        heard = [systemd.recv(100) for _ in range(4)]
        assert heard.count(b"READY=1") == 1 and heard.count(b"WATCHDOG=1") == 3
        service.terminate()
        assert b"STOPPING=1" in iter(lambda: systemd.recv(100), None)
        service.finish()


def ping_path(api, *arguments):
    return "/" + api.duly("ping", "remote", *arguments).stdout.strip().removeprefix(api.url)


def test_pings_report_start_failure_and_recovery_and_silence_is_a_failure(any_api, smtp):
    api, duly = any_api, any_api.duly
    smtp.use_for(duly)
    job = {"ping": True, "notify": {"email": "ops@example.org"}}
    duly.apply(remote=job | {"schedule": "@yearly"})
    path = ping_path(api)
    api("GET", path + "/start", role=None)
    assert duly.states("remote") == ["running"]
    api("POST", path + "/fail?message=disk+full", b"any body", role=None)
    assert [(run["state"], run["message"]) for run in duly.runs("remote")] == [
        ("failed", "disk full")]
    api("HEAD", path, role=None)
    smtp.wait_for(2)

    duly.apply(remote=job | {"schedule": "every 1s", "grace": "1s"})
    assert "No ping came" in text_of(smtp.wait_for(3)[2])
    assert [subject.split("remote ")[1] for subject in smtp.subjects] == [
        "failed", "has recovered", "failed"]
    assert path.split("/")[-1] not in api.service.log + duly("audit", "--json").stdout


def test_an_address_ends_when_it_is_renewed_or_its_job_is_no_longer_that_ping(api):
    ping = {"ping": True, "schedule": "@yearly"}
    api.duly.apply(remote=ping)
    old, path = ping_path(api), ping_path(api, "--renew")
    api("GET", old, role=None, status=404)
    api("GET", path + "/stop", role=None, status=404)
    api.duly.apply(remote={"command": "true", "schedule": "@yearly"})
    api("GET", path, role=None, status=404)

    api.duly.apply(remote=ping)
    path = ping_path(api)
    api.duly("remove", "remote")
    api.duly.apply(remote=ping)
    api("GET", path, role=None, status=404)
    assert api.duly.runs("remote") == []
