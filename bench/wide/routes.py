"""Every route of the API, with what the service spends on it."""

import http.client
import json
import re
import urllib.parse

from wide.ledger import require

PASSWORD = "a long enough password"
CRONTAB = "30 2 * * * true backup\n*/5 9-17 * * mon-fri true poll\n"
JOB = {"schedule": "30 2 * * *", "command": ["true"]}
EMAIL = "ann@example.org"


class Routes:
    def __init__(self, site, pid, port, token):
        self.site = site
        self.pid = pid
        self.connection = http.client.HTTPConnection("127.0.0.1", port)
        self.headers = {"Authorization": f"Bearer {token}"}
        self.routes = {}
        self.connection.request("GET", "/api/v1/openapi.json", headers=self.headers)
        for path, methods in json.load(self.connection.getresponse())["paths"].items():
            for method, route in methods.items():
                self.routes[route["operationId"]] = method.upper(), path
        self.covered = set()

    def call(self, operation, rows=1, label="", headers=None, statuses=(200, 201), **given):
        """`operation` is the route's id in the OpenAPI document. `label` tells cases apart."""
        method, template = self.routes[operation]
        path = re.sub(r"{(\w+)}", lambda name: str(given.pop(name[1])), template)
        body = json.dumps(given) if method in ("POST", "PUT") else None
        path += "?" + urllib.parse.urlencode(given) if given and not body else ""
        surface = "a request" if method == "GET" else "a request that commits"
        self.covered.add(operation)
        name = f"{method} {template.removeprefix('/api/v1')} {label}".strip()
        with self.site.ledger.watching(self.pid, name, surface, rows):
            self.connection.request(method, path, body, {"Content-Type": "application/json"} |
                                    (self.headers if headers is None else headers))
            self.answer = self.connection.getresponse()
            is_stream = "event-stream" in self.answer.headers["Content-Type"]
            text = self.answer.readline() if is_stream else self.answer.read()
        if is_stream:
            self.connection.close()
        if self.answer.status not in statuses:
            raise RuntimeError(f"{method} {path}: {text}")
        return json.loads(text) if "json" in self.answer.headers["Content-Type"] else text

    def each(self, operations, rows=1, **given):
        for operation in operations.split():
            self.call(operation, rows, **given)

    def look(self):
        self.each("sessions.show config.list config.describe config.context secrets.list "
                  "uploads.list tokens.list users.list sessions.list notify.outbox notify.preview "
                  "handlers.list nodes.list triggers.show triggers.pixel runs.changes")
        self.each("status.show overview.show doctor.examine notify.show queue.show jobs.tags "
                  "definitions.keys api.describe", 50)
        self.each("jobs.show jobs.why jobs.times definitions.show runs.list.2", 10, job="job-77")
        self.each("jobs.list jobs.dump runs.list audit.list", 50, limit=50)
        self.call("health.show", statuses=(200, 503))
        self.call("config.list.2", key="timezone")
        self.call("schedules.preview", schedule="last friday of the month at 18:00")
        self.call("metrics.show", 2 * min(self.site.jobs, 10000))
        self.call("agenda.show", self.site.jobs / 80, span="1h")
        self.call("runs.csv", 100, status="timed_out")
        for search in ({}, {"tags": "rare"}, {"tags": "rare,resting"}, {"tags": "team-7"},
                       {"search": "vouchers"}, {"search": "customer 99999999"},
                       {"state": "failing"}, {"state": "paused"}, {"state": "off"}):
            label = urllib.parse.urlencode(search, safe=",")
            self.call("jobs.list", 500, f"recent {label}", limit=50, recent=10, **search)
            if "state" not in search:
                self.call("timeline.show", 1000, label, **search)

    def edit_jobs(self):
        self.call("definitions.check", name="extra", form=JOB)
        self.call("jobs.create", name="extra", definition=JOB)
        self.call("jobs.update", job="extra", definition=JOB | {"timeout": "1h"})
        self.call("jobs.copy", job="extra", name="extra-2")
        self.call("jobs.skip", job="extra")
        self.call("jobs.backfill", job="extra", **{"from": "3 days ago"})
        self.each("jobs.pause.2 jobs.resume.2 jobs.disable.2 jobs.enable.2 jobs.remove.2",
                  jobs="extra")
        self.each("jobs.pause jobs.resume jobs.disable jobs.enable", 10, tags=["rare"])
        self.call("jobs.apply", files=[{"path": "extra", "source": "extra", "prune": True, "jobs": [
            {"name": "extra-3", "definition": json.dumps(JOB)}]}])
        self.call("crontabs.explain", text=CRONTAB)
        made = self.call("crontabs.import", text=CRONTAB, start_off=True)
        self.call("jobs.remove", jobs=["extra-2", "extra-3", *made["added"]])

    def edit_the_rest(self):
        calendar = {"kind": "calendars", "name": "extra"}
        self.each("declarations.check declarations.create", **calendar,
                  value={"entries": ["2031-01-01"]})
        self.call("declarations.update", **calendar, value={"entries": ["2031-01-02"]})
        self.each("declarations.show declarations.remove", **calendar)
        self.call("declarations.list", kind="calendars")
        self.call("connections.test", name="shop")
        self.call("config.set", key="chunk.size")
        self.call("secrets.set", name="key", value="value")
        self.call("secrets.remove", name="key")
        spare, kept = (self.call("uploads.write", data="YQ==")["upload"] for _ in range(2))
        self.call("uploads.discard", upload=spare)
        self.call("uploads.keep", name="a", upload=kept)
        self.call("uploads.remove", name="a")
        self.call("notify.discard")
        self.call("notify.test", email=EMAIL)

    def log_in(self):
        self.call("users.add", email=EMAIL, role="viewer")
        self.call("users.role", email=EMAIL, role="operator")
        self.call("users.password", None, email=EMAIL, password=PASSWORD)
        code = self.call("links.create", email=EMAIL)["url"].rpartition("#")[2]
        self.each("links.show sessions.redeem", code=code, headers={})
        self.call("sessions.revoke", session_id=self.call("sessions.list.2", email=EMAIL)[0]["id"])
        self.call("sessions.login", None, name=EMAIL, password=PASSWORD, headers={})
        self.call("sessions.logout", headers={
            "Cookie": self.answer.headers["Set-Cookie"].partition(";")[0],
            "X-CSRF-Token": self.answer.headers["X-CSRF-Token"]})
        self.each("users.logout users.remove", email=EMAIL)

    def handle_runs(self, run_with_files):
        self.each("runs.show runs.log runs.output runs.files runs.follow", run=run_with_files)
        self.call("runs.file", run=run_with_files, path="count")
        self.call("runs.deletions", run=run_with_files, statuses=(200, 404, 409))
        token = self.call("pings.address", job="probe-ping")["url"].rpartition("/")[2]
        self.call("pings.report.2", token=token, signal="start")
        self.call("pings.report", token=token)

    def work(self):
        def ask():
            [run] = self.call("jobs.run", job="probe-handler")
            [call] = self.call("workers.poll", worker=worker, running=[], wait_s=30)["calls"]
            self.call("workers.heartbeat", worker=worker, running=[call["call"]])
            self.call("workers.report", worker=worker, call=call["call"], log=["Counted"])
            self.call("workers.finish", worker=worker, call=call["call"], result="succeeded",
                      report=["confirm=Sure?"])
            return run["id"]

        worker = self.call("workers.register", name="bench", handlers=[{"name": "probe"}])["worker"]
        self.call("runs.reject", run=ask())
        self.each("runs.confirm runs.cancel runs.retry runs.cancel", run=ask())
        self.call("workers.leave", worker=worker)

    def start_ticks(self):
        """Last, since the service goes on with the ticks after it has answered."""
        token = self.call("tokens.create", name="extra", role="tick")["token"]
        self.call("triggers.tick", token=token, headers={})
        self.call("tokens.revoke", name="extra")
        self.call("scheduler.check")

    def require_all(self):
        require(self.covered, self.routes, "routes")
