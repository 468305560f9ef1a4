"""What the benchmarks share: a store of their own, a service on it, and waiting."""

import contextlib
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

# No failure in a benchmark may mail whoever runs it.
os.environ["DULY_SENDMAIL"] = ""


class Store:
    def __init__(self, build_dir, folder):
        self.folder = Path(folder)
        self.path = self.folder / "duly.db"
        self.command = [str(Path(build_dir).resolve() / "duly"), "--store", str(self.path)]

    def run(self, *arguments):
        return subprocess.run([*self.command, *map(str, arguments)], check=True, text=True,
                              stdout=subprocess.PIPE).stdout

    def json(self, *arguments):
        return json.loads(self.run(*arguments, "--json"))

    def apply(self, jobs, **declarations):
        path = self.folder / "jobs.json"
        path.write_text(json.dumps({**declarations, "jobs": jobs}))
        self.run("apply", path)

    @contextlib.contextmanager
    def serving(self, *arguments):
        """A service with default settings, logging to a file as it would in production."""
        with open(self.folder / "serve.log", "a") as log:
            service = subprocess.Popen([*self.command, "serve", *arguments], stderr=log,
                                       env={"DULY_LISTEN": "127.0.0.1:0"} | os.environ)
        try:
            wait_for(lambda: self.json("nodes"))
            yield service
        finally:
            service.terminate()
            service.wait()


@contextlib.contextmanager
def fresh_store(build_dir):
    """On the disk that holds the build, since a temporary folder may be in memory."""
    with tempfile.TemporaryDirectory(dir=Path(build_dir).resolve(), prefix="bench-") as folder:
        yield Store(build_dir, folder)


def wait_for(condition, seconds=180, every=0.25):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise RuntimeError(f"gave up waiting after {seconds} s")
        time.sleep(every)
    return result


def once_at(second):
    return time.strftime("once at %Y-%m-%dT%H:%M:%SZ", time.gmtime(second))


def stamp_command(path):
    """A command that writes down when it started, so that no scheduler times itself."""
    return f"exec date +%s.%N >>{path}"


def read_stamps(path):
    return sorted(map(float, Path(path).read_text().split())) if os.path.exists(path) else []


def await_stamps(path, count):
    wait_for(lambda: len(read_stamps(path)) >= count)
    return read_stamps(path)
