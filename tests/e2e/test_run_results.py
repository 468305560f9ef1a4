"""What runs leave behind, through the API: logs, files, the history as CSV, and timings."""

import base64
import csv
import hashlib
import http.client
import io
import os
import subprocess
import urllib.parse
from pathlib import Path

import pytest

from harness import needs_root, seconds, timestamp

MIB = 2 ** 20


def download(api, path, **options):
    with api.open("GET", path, **options) as response:
        assert response.status == 200, response.read()
        return response.headers, response.read()


def file_path(run, path):
    return f"/runs/{run['id']}/file?path={urllib.parse.quote(path, safe='')}"


def leave(api, script):
    """Runs a script in its run's folder, with $HERE for the test's own."""
    api.duly.apply(job={"command": f'cd "$DULY_RUN_DIR" && {script}',
                        "env": {"HERE": str(api.duly.folder)}})
    return api.duly.run("job")


def folder_of(api, run):
    return Path(f"{api.duly.store}.d/runs/{run['id']}")


def test_the_tail_and_the_download_of_a_log_that_was_cut(any_api):
    run = leave(any_api, "seq 1 600000")
    whole = "".join(f"{number}\n" for number in range(1, 600001)).encode()
    pieces = any_api("GET", f"/runs/{run['id']}/log?tail=1000", role="viewer").body["pieces"]
    assert pieces[0]["start"] == len(whole) - 1000
    assert b"".join(base64.b64decode(piece["data"]) for piece in pieces) == whole[-1000:]
    headers, text = download(any_api, f"/runs/{run['id']}/output", role="viewer")
    assert headers["Content-Disposition"] == f"attachment; filename*=UTF-8''job-{run['id']}.log"
    assert text.startswith(whole[:MIB]) and text.endswith(whole[-MIB:])
    assert b"bytes left out" in text and text.decode() == any_api.duly("logs", run["id"]).stdout


def test_files_are_listed_and_come_whole_as_attachments(any_api):
    run = leave(any_api, "mkdir sub && head -c 3000000 /dev/urandom > sub/big && : > empty && "
                         "printf '<b>' > 'ä \"x\".html' && sha256sum < sub/big")
    listing = any_api("GET", f"/runs/{run['id']}/files").body
    assert [(file["path"], file["bytes"]) for file in listing["items"]] == [
        ("empty", 0), ("sub/big", 3000000), ('ä "x".html', 3)]
    assert (listing["withheld"], listing["is_complete"]) == (0, True)
    headers, big = download(any_api, file_path(run, "sub/big"))
    assert headers["Content-Length"] == "3000000"
    assert hashlib.sha256(big).hexdigest() in any_api.duly("logs", run["id"]).stdout
    assert download(any_api, file_path(run, "empty"))[1] == b""
    headers, page = download(any_api, file_path(run, 'ä "x".html'))
    assert (page, headers["Content-Type"]) == (b"<b>", "application/octet-stream")
    assert headers["Content-Disposition"] == "attachment; filename*=UTF-8''%C3%A4%20%22x%22.html"
    for env in None, any_api.environment():
        assert any_api.duly("files", run["id"], "sub/big", text=False, env=env).stdout == big
        assert "sub/big" in any_api.duly("files", run["id"], env=env).stdout


def test_no_link_or_path_leads_out_of_a_runs_folder(api):
    outside = api.duly.write("outside/private", "private")
    run = leave(api, 'echo own > own && ln -s "$HERE/outside/private" soft && ln -s own near && '
                     'ln -s "$HERE/outside" door && ln -s .. up && mkfifo pipe && mkdir sub && '
                     'ln "$HERE/outside/private" sub/hard && ln -s ../door sub/door')
    listing = api("GET", f"/runs/{run['id']}/files").body
    assert ([file["path"] for file in listing["items"]], listing["withheld"]) == (["own"], 7)
    for path in ["soft", "near", "door/private", "sub/door/private", "sub/hard", "pipe", "sub", "",
                 f"up/{run['id']}/own", str(outside), "../../../outside/private", "/own", "own/",
                 "sub/../../../../outside/private", ".", ".."]:
        api("GET", file_path(run, path), status=404)
    assert download(api, file_path(run, "own"))[1] == b"own\n"


def test_a_folder_that_was_swapped_for_a_link_has_no_files(api):
    api.duly.write("outside/private", "private")
    run = leave(api, "touch own")
    folder = folder_of(api, run)
    folder.rename(api.duly.folder / "outside" / folder.name)
    folder.symlink_to(api.duly.folder / "outside")
    api("GET", file_path(run, "private"), status=404)
    folder.parent.rename(api.duly.folder / "former")
    folder.parent.symlink_to(api.duly.folder / "outside")
    api("GET", file_path(run, "own"), status=404)
    assert "not here" in api("GET", f"/runs/{run['id']}/files", status=404).body["detail"]


@needs_root
def test_a_file_of_another_account_is_withheld(api):
    run = leave(api, "touch moved-in")
    os.chown(folder_of(api, run) / "moved-in", 12345, -1)
    api("GET", file_path(run, "moved-in"), status=404)


def test_a_list_of_files_is_bounded(api):
    run = leave(api, "seq 1200 | xargs touch")
    listing = api("GET", f"/runs/{run['id']}/files").body
    assert (len(listing["items"]), listing["is_complete"]) == (1000, False)


@pytest.mark.parametrize("change", ["truncate -s 0 big", "truncate -s 200M new && mv new big"])
def test_a_file_that_changes_under_its_download_breaks_it_off(api, change):
    run = leave(api, "truncate -s 200M big")
    with api.open("GET", file_path(run, "big")) as response:
        assert response.read(10) == bytes(10)
        subprocess.run(change, shell=True, check=True, cwd=folder_of(api, run))
        with pytest.raises((http.client.IncompleteRead, ConnectionResetError)):
            response.read()
    with api.open("GET", file_path(run, "big")) as abandoned:
        assert abandoned.status == 200


def sheet(api, query):
    text = download(api, "/history.csv?" + query, role="viewer")[1].decode()
    assert text.startswith("\ufeffrun,job,")
    return list(csv.DictReader(io.StringIO(text[1:], newline="")))


def test_the_history_as_csv_has_no_formulas(any_api):
    messages = ["=1+1", "@SUM(A1)", "-2+3", '+cmd|"x", y', "plain"]
    any_api.duly.apply(**{f"job{number}": {"command": 'echo "message=$TEXT" >> "$DULY_REPORT"',
                                           "env": {"TEXT": text}}
                          for number, text in enumerate(messages)})
    runs = [any_api.duly.run(f"job{number}") for number in range(len(messages))]
    rows = sheet(any_api, "status=succeeded&zone=Asia/Tokyo")
    rows = [row for row in reversed(rows) if row["job"].startswith("job")]
    assert [row["message"] for row in rows] == ["'" + text for text in messages[:-1]] + ["plain"]
    in_tokyo = timestamp(seconds(runs[0]["due_at"]) + 9 * 3600)[:-1].replace("T", " ")
    assert (rows[0]["due_at"], rows[0]["time_zone"]) == (in_tokyo, "Asia/Tokyo")
    query = urllib.parse.urlencode({"job": "job0", "to": in_tokyo})
    assert len(sheet(any_api, query + "&zone=Asia/Tokyo")) == 1
    assert sheet(any_api, query + "&zone=Pacific/Kiritimati") == []
    any_api("GET", "/history.csv?zone=Nowhere", status=400)


def test_the_csv_goes_on_past_a_page(api):
    api.duly.apply(job={"command": "true", "schedule": "* * * * *", "hosts": ["nowhere"]},
                   other={"command": "true", "schedule": "* * * * *", "hosts": ["nowhere"]})
    for job in "job", "other":
        api.duly("backfill", job, "--from", "2020-01-01 00:00", "--to", "2020-01-01 09:59")
    rows = sheet(api, "from=2020-01-01&to=2020-01-01")
    assert len({row["run"] for row in rows}) == len(rows) == 1200
    for env in None, api.environment():
        assert api.duly("runs", "--csv", "--to", "2020-01-01", env=env).stdout.count("\n") == 1201


def test_a_jobs_times_leave_out_dry_runs_and_excepted_days(any_api):
    any_api.duly.apply(job={"command": "true", "dry_run": True, "schedule": "0 0 1 1 *",
                            "start": "2090-06-01", "except": ["2092-01-01"]})
    run = any_api.duly.run("job")
    any_api.duly.run("job", "--dry-run")
    times = any_api("GET", "/jobs/job/times", role="viewer").body
    assert [time[:4] for time in times["next"][:2]] == ["2091", "2093"] and len(times["next"]) == 10
    [point] = times["past"]
    took = seconds(run["finished_at"]) - seconds(run["started_at"])
    assert point["id"] == run["id"] and point["duration_seconds"] == pytest.approx(took, abs=0.002)
    any_api.duly("disable", "job")
    assert any_api("GET", "/jobs/job/times").body["next"] == []


def test_a_confirmation_holds_only_for_the_question_that_was_seen(api):
    api.duly.apply(job={"command": 'echo "{\\"rows\\": []}" > "$DULY_RUN_DIR/deletions.json"; '
                                   '[ "$DULY_CONFIRMED" ] || echo confirm=all? >> "$DULY_REPORT"'})
    run = api.duly.run("job", status=None)
    api("GET", f"/runs/{run['id']}/deletions", role="operator", status=404)
    api("POST", f"/runs/{run['id']}/confirm", {"question": "one?"}, status=412)
    api("POST", f"/runs/{run['id']}/confirm", {"question": "all?"})
    api.duly.wait_for_runs("job", "succeeded")


def test_a_jobs_changes_leave_out_its_runs(any_api):
    any_api.duly.apply(job={"command": "false", "schedule": "every 9h"})
    any_api.duly("retry", any_api.duly.run("job", status=1)["id"])
    any_api.duly("pause", "job")
    changes = any_api("GET", "/audit?job=job&changes=true").body["items"]
    assert [change["action"] for change in changes] == ["jobs.pause", "jobs.create"]
    job = any_api("GET", "/jobs/job", role="viewer").body
    assert (job["has_interval"], job["paused_alone"], job["can_dry_run"]) == (True, True, False)


def test_the_message_of_a_failure_has_no_colour_codes(duly):
    duly.apply(job={"command": r"printf '\033[1;31merror\033(B\033[m: [x]\n\033[0m'; exit 2"})
    assert duly.run("job", status=1)["message"] == "Exit code 2: error: [x]"


def test_why_speaks_in_the_zone_that_is_asked_for(api):
    api.duly.apply(job={"command": "true", "schedule": "once at 2090-01-01 00:00"})
    assert "2090-01-01 09:00:00 JST" in api("GET", "/jobs/job/why?zone=Asia/Tokyo").body["answer"]
