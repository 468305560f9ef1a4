"""Drives the real program as a user would, on a store and in a folder of its own."""

import contextlib
import datetime
import json
import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PATIENCE_S = 60
FINAL_STATES = {"succeeded", "finished_with_errors", "failed", "timed_out", "cancelled", "skipped",
                "missed"}
ABANDONED = "The run stopped without finishing"

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can do this")


def wait_for(condition, patience_s=PATIENCE_S):
    """Returns the first true value of condition()."""
    deadline = time.monotonic() + patience_s
    while not (result := condition()):
        assert time.monotonic() < deadline, f"still false after {patience_s} s"
        time.sleep(0.05)
    return result


def seconds(text):
    return datetime.datetime.fromisoformat(text.replace("Z", "+00:00")).timestamp()


def timestamp(epoch_seconds):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(epoch_seconds))


def is_alive(pid):
    """A zombie counts as dead."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def until_exists(name):
    """Shell text that holds a job until the test makes this file."""
    return f"until [ -e {name} ]; do sleep 0.05; done"


class Process(subprocess.Popen):
    """Duly in the background, with both of its streams in one file."""

    def __init__(self, command, log_path, **options):
        self.log_path = log_path
        with open(log_path, "w") as log:
            streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
            super().__init__(command, start_new_session=True, **streams | options)

    @property
    def log(self):
        return self.log_path.read_text(errors="replace")

    def wait_for_log(self, text, count=1):
        wait_for(lambda: self.poll() is not None or self.log.count(text) >= count)
        assert self.log.count(text) >= count, self.log

    def finish(self, status=0):
        assert self.wait(PATIENCE_S) == status, self.log

    def stop(self):
        """Asks it to stop, and waits for that."""
        self.terminate()
        self.finish()

    def crash(self):
        self.kill()
        self.wait()


class Duly:
    """duly("run", "backup", status=1) runs a command. Jobs work in `folder`.

    Whatever starts a process takes `env` (more variables; None unsets one), `wrapper` (words to
    put first) and the options of subprocess.
    """

    def __init__(self, folder, store=None):
        self.folder = folder
        self.binary = os.environ["DULY_BINARY"]
        self.store = store or str(folder / "store.db")
        self.env = {"XDG_STATE_HOME": str(folder / "state"), "TZ": "UTC", "LC_ALL": "C.UTF-8",
                    "DULY_SENDMAIL": "", "DULY_ENV_FILE": ""}
        self.wrapper = []
        self.processes = []

    def invocation(self, arguments, wrapper=None, env=None, **options):
        inherited = {name: value for name, value in os.environ.items()
                     if not name.startswith("DULY_")}
        merged = inherited | {"DULY_STORE": self.store} | self.env | (env or {})
        variables = {name: str(value) for name, value in merged.items() if value is not None}
        wrapper = self.wrapper if wrapper is None else wrapper
        command = [*map(str, wrapper), self.binary, *map(str, arguments)]
        return command, {"cwd": self.folder, "env": variables} | options

    def __call__(self, *arguments, status=0, **options):
        """Returns the finished process. With status=None, any exit status will do."""
        command, options = self.invocation(arguments, **{"text": True} | options)
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        done = subprocess.run(command, capture_output=True, timeout=PATIENCE_S, **options)
        assert status in (None, done.returncode), f"{command}\n{done.stdout}{done.stderr}"
        return done

    def json(self, command, *arguments, **options):
        return json.loads(self(command, "--json", *arguments, **options).stdout)

    def refuses(self, *arguments, status=2, **options):
        """Returns the message."""
        return self(*arguments, status=status, **options).stderr

    def start(self, *arguments, **options):
        command, options = self.invocation(arguments, **options)
        log_path = self.folder / f"process-{len(self.processes)}.log"
        self.processes.append(Process(command, log_path, **options))
        return self.processes[-1]

    def serve(self, *arguments, listen="off", **options):
        """Returns once the service is up."""
        service = self.start("serve", "--listen", listen, *arguments, **options)
        service.wait_for_log("Serving ")
        return service

    def write(self, name, content):
        """Text as it is; anything else as JSON, which is also YAML."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content))
        return path

    def touch(self, name):
        (self.folder / name).touch()

    def apply(self, sections=None, /, **jobs):
        """Writes and applies jobs.yaml. `sections` holds its other keys, such as groups."""
        self("apply", self.write("jobs.yaml", {"jobs": jobs} | (sections or {})))

    def lines(self, name):
        """The whole lines that jobs have written to a file so far."""
        path = self.folder / name
        return path.read_text().split("\n")[:-1] if path.exists() else []

    def wait_for_lines(self, name, count=1):
        wait_for(lambda: len(self.lines(name)) >= count)
        return self.lines(name)

    def jobs(self):
        return {job["name"]: job for job in self.json("list")}

    def runs(self, job=None, state=None):
        """Oldest first."""
        filters = [*(["--job", job] if job else []), *(["--status", state] if state else [])]
        return sorted(self.json("runs", "--limit", 0, *filters), key=lambda run: run["id"])

    def states(self, job=None):
        return [run["state"] for run in self.runs(job)]

    def wait_for_runs(self, job, state, count=1):
        return wait_for(lambda: len(runs := self.runs(job, state)) >= count and runs)

    def run(self, job, *arguments, status=0, **options):
        """Runs a job now, and returns the run as it ended."""
        return self.json("run", job, "--wait", *arguments, status=status, **options)

    def close(self):
        """A launcher ends its commands when its client dies, so no job outlives this."""
        for process in self.processes:
            if process.poll() is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                process.wait()
            print(*process.args, "\n" + process.log[-8000:])
