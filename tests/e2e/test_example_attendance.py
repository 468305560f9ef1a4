"""examples/attendance, with a local server in the place of its two."""

import http.server
import json
import re
import shutil
import threading
import time

import pytest

import databases
from harness import ROOT

# What makes each check fail, and what it must then list.
FAULTS = {
    "check-licence-use": ("UPDATE licence SET seats = 2", "used=3, seats=2"),
    "check-inactive-records": ("DELETE FROM booking WHERE badge = '00522'", "number=0002"),
    "check-idle-sessions": ("UPDATE session SET seen_at = datetime('now', '-9 hours')",
                            "employee=0002"),
    "check-permissions": ("INSERT INTO permission VALUES ('0003', 'edit bookings')",
                          "employee=0003, permission=edit bookings"),
    "check-qualifications": ("UPDATE qualification SET valid_until = date('now', '+1 month')",
                             "number=0001, needs=forklift"),
    "check-data-protection": ("UPDATE booking_archive SET booked_at = '2001-01-01 08:00:00'",
                              "archived_bookings=1"),
}


class Partner(http.server.BaseHTTPRequestHandler):
    def answer(self, text):
        self.send_response(200)
        self.send_header("Content-Length", len(text))
        self.end_headers()
        self.wfile.write(text.encode())

    def do_GET(self):
        now = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime())
        self.answer(f"id,terminal,badge,booked_at,direction\n5,dock,00741,{now},in\n")

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/heartbeat":
            self.server.heartbeats.append((self.headers["Authorization"], json.loads(body)))
        self.answer('{"access_token": "granted", "token_type": "Bearer"}')


@pytest.fixture
def partner():
    with http.server.HTTPServer(("127.0.0.1", 0), Partner) as server:
        server.heartbeats = []
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield server
        server.shutdown()


def test_every_job_of_the_back_office_does_its_work(duly, partner):
    folder = duly.folder
    shutil.copytree(ROOT / "examples" / "attendance", folder, dirs_exist_ok=True)
    (folder / "out").mkdir()
    office = databases.Sqlite(folder, "office.db")
    office.execute((folder / "schema.sql").read_text() + (folder / "sample.sql").read_text())
    duly.write("jobs.yaml", re.sub(r"https://[^/]+", f"http://127.0.0.1:{partner.server_port}",
                                   (folder / "jobs.yaml").read_text()))
    duly("secret", "set", "licence-client", input="a client's password")
    duly("apply", "jobs.yaml")
    names = re.findall(r"^  ([a-z-]+):$", (folder / "jobs.yaml").read_text(), re.MULTILINE)
    jobs = duly.jobs()
    assert len(names) == 16 and all(jobs[name]["next_due_at"] for name in names)

    assert "everyone would count" in duly.run("consolidate-master-data", status=1)["message"]
    assert {duly.run(name)["state"] for name in names} == {"succeeded"}

    assert office.rows("SELECT number FROM employee WHERE left_on IS NOT NULL") == [("0003",)]
    assert [tuple(json.loads(line).values()) for line in duly.lines("out/clearances.jsonl")] == [
        ("dock", "00417", 450), ("dock", "00741", 240), ("gate", "00417", 450),
        ("gate", "00741", 240), ("lobby", "00522", 360)]
    assert [line.split(",")[:2] for line in duly.lines("out/bookings.csv")] == [
        ["id", "employee"], ["2", "0001"], ["3", "0002"], ["5", "0004"]]
    assert [line.split(",")[0] for line in duly.lines("out/deleted-bookings.csv")] == ["id", "4"]
    assert duly.run("export-deleted-bookings", status=None)["state"] == "skipped"
    assert office.rows("SELECT id FROM booking_archive") == [("1",)]
    assert partner.heartbeats == [("Bearer granted", {"product": "attendance"})]
    copy, = (folder / "backups").iterdir()
    assert databases.Sqlite(copy.parent, copy.name).value("SELECT count(*) FROM booking") == "4"

    for check, (fault, listed) in FAULTS.items():
        office.execute(fault)
        assert listed in duly.run(check, status=1)["message"]
