"""What the benchmarks share: a store of their own, a service on it, and waiting."""

import contextlib
import functools
import glob
import json
import math
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
import postgres_server  # noqa: E402

# Durability is PostgreSQL's default.
POSTGRES_SETTINGS = ("shared_buffers=512MB", "min_wal_size=1GB", "max_wal_size=4GB")
RUNS_PER_LOG_FILE = 2500

# No failure in a benchmark may mail whoever runs it.
os.environ["DULY_SENDMAIL"] = ""


@functools.cache
def postgres():
    return postgres_server.Server(POSTGRES_SETTINGS)


def new_database(server=None):
    """Returns its URL."""
    server = server or postgres()
    return server.url(server.new_database())


def make_log_files(server, runs):
    """A server that has been at work reuses its log's files. A new one would stop to make each."""
    next_file = "SELECT pg_logical_emit_message(false, '', ''), pg_switch_wal()"
    postgres_server.sql(server.url("postgres"), *[next_file] * (runs // RUNS_PER_LOG_FILE),
                        "CHECKPOINT")


class Store:
    def __init__(self, build_dir, folder, url):
        self.folder = Path(folder)
        self.path = self.folder / "duly.db"
        self.sqlite = ["sqlite3", "-cmd", ".timeout 60000", self.path]
        self.url = url
        self.location = url or str(self.path)
        self.command = [str(Path(build_dir).resolve() / "duly"), "--store", self.location]

    def sql(self, *statements):
        """Returns the rows as text."""
        if self.url:
            return postgres_server.sql(self.url, "SET search_path = duly", *statements,
                                       timeout_s=None)
        return output_of([*self.sqlite, "PRAGMA cache_size = -1000000", *statements]).strip()

    def sql_client(self):
        """Stays connected, so that asking takes no time worth counting."""
        return running(postgres_server.psql(self.url + "?options=--search_path%3Dduly") if self.url
                       else self.sqlite, stdin=subprocess.PIPE)

    def run(self, *arguments):
        return output_of([*self.command, *arguments])

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json"))

    def apply(self, jobs, **declarations):
        path = self.folder / "jobs.json"
        path.write_text(json.dumps({**declarations, "jobs": jobs}))
        self.run("apply", path)

    @contextlib.contextmanager
    def serving(self, *arguments, environment=None):
        """A service with default settings, logging to a file as it would in production."""
        environment = {"DULY_LISTEN": "127.0.0.1:0"} | os.environ | (environment or {})
        with open(self.folder / "serve.log", "a") as log:
            service = subprocess.Popen([*self.command, "serve", *arguments], stderr=log,
                                       env=environment)
        try:
            wait_for(lambda: self.json("nodes"))
            yield service
        finally:
            service.terminate()
            service.wait()


@contextlib.contextmanager
def fresh_store(build_dir, url=None):
    """On the disk that holds the build, since a temporary folder may be in memory."""
    with tempfile.TemporaryDirectory(dir=Path(build_dir).resolve(), prefix="bench-") as folder:
        os.environ["XDG_STATE_HOME"] = folder
        yield Store(build_dir, folder, url)


def output_of(command):
    return subprocess.check_output([*map(str, command)], text=True)


def numbers_from(command):
    return [float(word) for word in output_of(command).split()]


@contextlib.contextmanager
def running(command, **options):
    """A process whose output can be read, and which is ended afterwards."""
    with subprocess.Popen([*map(str, command)], stdout=subprocess.PIPE, text=True,
                          **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def family(pid):
    members = [pid]
    for path in glob.glob(f"/proc/{pid}/task/*/children"):
        for child in proc_text(path).split():
            members += family(int(child))
    return members


def proc_text(path):
    """Empty if the process or thread has just ended."""
    try:
        return Path(path).read_text()
    except (FileNotFoundError, ProcessLookupError):
        return ""


def total(pid, pattern, field):
    """Of a field in the files of /proc, over a process and its children."""
    return sum(int(value) for member in family(pid)
               for path in glob.glob(f"/proc/{member}/{pattern}")
               for value in re.findall(rf"^{field}:\s+(\d+)", proc_text(path), re.MULTILINE))


def percentile(values, share):
    """By nearest rank."""
    return sorted(values)[math.ceil(len(values) * share) - 1]


def wait_for(condition, seconds=180, every=0.25):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise RuntimeError(f"gave up waiting after {seconds} s")
        time.sleep(every)
    return result


def once_at(second):
    return time.strftime("once at %Y-%m-%dT%H:%M:%SZ", time.gmtime(second))


def daily_at(second):
    return time.strftime("%S %M %H * * *", time.gmtime(second))


def stamp_command(path):
    """A command that writes down when it started, so that no scheduler times itself."""
    return f"exec date +%s.%N >>{path}"


def read_stamps(path):
    return sorted(map(float, Path(path).read_text().split())) if os.path.exists(path) else []


def await_stamps(path, count):
    wait_for(lambda: len(read_stamps(path)) >= count)
    return read_stamps(path)
