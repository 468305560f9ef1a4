"""A worker for Duly, with the standard library only. analytics.py shows its use.

One thread polls, and each call gets a thread of its own.
"""

import http.client
import json
import os
import signal
import sys
import threading
import time
import traceback
import urllib.error
import urllib.request

RETRY_S = 0.5
REQUEST_PATIENCE_S = 45  # a poll is held for up to 30 s
LEASE_SHARE_FOR_WORK = 0.8


class Refused(Exception):
    """The application will not do this, or not as this user. The run is not retried."""


class Stopped(Exception):
    """The call was cancelled, has timed out or has lost its lease."""


class Rejected(Exception):
    """Duly has said no, so asking again would not help."""

    def __init__(self, status, detail):
        super().__init__(detail)
        self.status = status


class Call:
    """One call of a job. `facts` is what the poll gave: args, as, cursor, limit, dry_run ..."""

    def __init__(self, worker, facts):
        self.worker, self.facts = worker, facts
        self.path = f"{worker.path}/calls/{facts['call']}"
        self.stop_cause = None
        self.sequence = 0
        self.lines = {"log": [], "report": []}

    def log(self, line):
        self.lines["log"].append(line)

    def report(self, key, value):
        """progress, count.NAME, error, message; and last of all cursor or confirm."""
        self.lines["report"].append(f"{key}={value}")

    def flush(self):
        """Shows what was logged and reported so far. Whatever is left goes with the result."""
        self.sequence += 1
        news = self.lines | {"sequence": self.sequence}
        answer = self.worker.ask("POST", self.path + "/report", news)
        self.lines = {"log": [], "report": []}
        self.stop_cause = self.stop_cause or answer["stop"]

    def check_lease(self):
        silent_s = time.monotonic() - self.worker.renewed_at
        if silent_s > LEASE_SHARE_FOR_WORK * self.facts["lease_s"]:
            self.stop_cause = self.stop_cause or "its lease ended"

    def check(self):
        """Raises Stopped if the work must end. Call it often, and before each commit."""
        self.check_lease()
        if self.stop_cause:
            raise Stopped(f"Stopped: {self.stop_cause}")

    def carry_out(self, handler):
        try:
            self.check()
            handler(self)
            return {"result": "succeeded"}
        except Refused as refusal:
            return {"result": "refused", "message": str(refusal)}
        except Stopped as stop:
            return {"result": "failed", "message": str(stop)}
        except Exception as failure:
            self.log(traceback.format_exc())
            return {"result": "failed", "message": f"{type(failure).__name__}: {failure}"}

    def finish(self, outcome):
        try:
            self.worker.ask("POST", self.path + "/finish", outcome | self.lines)
        except Rejected as rejection:
            if rejection.status not in (400, 413) or not any(self.lines.values()):
                raise
            self.lines = {}
            self.finish({"result": "failed", "message": f"Its report was rejected: {rejection}"})


class Worker:
    def __init__(self, name, slots=1):
        self.url = os.environ.get("DULY_SERVER", "http://127.0.0.1:7447").rstrip("/") + "/api/v1"
        self.token = os.environ["DULY_TOKEN"]
        self.name, self.slots = name, slots
        self.handlers = {}
        self.calls = {}  # by name, until they are finished
        self.path = None
        self.renewed_at = 0
        self.draining = False

    def handler(self, name):
        """A decorator. The function's docstring is the handler's description."""
        return lambda function: self.handlers.setdefault(name, function)

    def ask_once(self, method, path, body):
        """None if asking again may help."""
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        request = urllib.request.Request(self.url + path, json.dumps(body).encode(), headers,
                                         method=method)
        try:
            with urllib.request.urlopen(request, timeout=REQUEST_PATIENCE_S) as answer:
                return json.load(answer)
        except urllib.error.HTTPError as error:
            if error.code < 500:
                raise Rejected(error.code, error.read().decode(errors="replace")) from None
        except (OSError, http.client.HTTPException):
            pass
        time.sleep(RETRY_S)
        return None

    def ask(self, method, path, body):
        while (answer := self.ask_once(method, path, body)) is None:
            pass
        return answer

    def register(self):
        offered = [{"name": name, "description": function.__doc__}
                   for name, function in self.handlers.items()]
        answer = self.ask_once("POST", "/workers", {"name": self.name, "handlers": offered,
                                                    "slots": self.slots, "pid": os.getpid()})
        if answer:
            self.path = f"/workers/{answer['worker']}"
            print("Working as", answer["node"], flush=True)

    def work_on(self, call):
        try:
            call.finish(call.carry_out(self.handlers[call.facts["handler"]]))
        except Rejected as rejection:
            print(f"Run {call.facts['run']}: {rejection}", file=sys.stderr)
        finally:
            del self.calls[call.facts["call"]]

    def poll(self):
        calls, asked_at = dict(self.calls), time.monotonic()
        answer = self.ask_once("POST", self.path + "/poll", {
            "running": list(calls), "draining": self.draining,
            "stopping": [name for name, call in calls.items() if call.stop_cause]})
        if answer is None:
            return
        # A lease that has run out stays so, since the run may have been given up meanwhile.
        for call in calls.values():
            call.check_lease()
        self.renewed_at = asked_at
        new = {facts["call"]: Call(self, facts) for facts in answer["calls"]}
        for stop in answer["stop"]:
            (calls | new)[stop["call"]].stop_cause = stop["cause"]
        self.calls.update(new)
        for call in new.values():
            threading.Thread(target=self.work_on, args=[call], daemon=True).start()

    def keep_polling(self):
        while self.calls or not self.draining:
            if not self.path:
                self.register()
                continue
            try:
                self.poll()
            except Rejected as rejection:
                if rejection.status != 404:
                    raise
                self.path = None

    def drain(self, *_):
        """Calls that are going may finish. The heartbeat also ends the poll that is held."""
        self.draining = True
        if self.path:
            self.ask_once("POST", self.path + "/heartbeat", {"running": [], "draining": True})

    def run(self):
        """Works until SIGTERM or SIGINT."""
        signal.signal(signal.SIGTERM, self.drain)
        signal.signal(signal.SIGINT, self.drain)
        try:
            self.keep_polling()
            if self.path:
                self.ask_once("DELETE", self.path, {})
        except Rejected as rejection:
            sys.exit(f"Duly says: {rejection}")
