"""A real PostgreSQL server and PgBouncer for tests, on free loopback ports.

To run a unit test program by hand: python3 tests/postgres_server.py PROGRAM [ARGUMENT...]
"""

import atexit
import functools
import itertools
import os
import pwd
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

USER, PASSWORD = "duly", "never-shown"
START_TIMEOUT_S = 60
LOOPBACK_ONLY = ("listen_addresses=127.0.0.1", "unix_socket_directories=")
QUICK_AND_SMALL = ("fsync=off", "shared_buffers=32MB")


def program(name):
    """Debian keeps the servers off the PATH."""
    versions = sorted(Path("/usr/lib/postgresql").glob("*/bin"), key=lambda p: -int(p.parent.name))
    path = os.pathsep.join([*map(str, versions), os.environ["PATH"], "/usr/sbin"])
    return shutil.which(name, path=path) or sys.exit(f"{name} is not installed")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def psql(url, *statements):
    """The command that runs each statement, or its standard input, and prints only the rows."""
    return [program("psql"), "-XqAt", "--set=ON_ERROR_STOP=1", url,
            *(f"--command={statement}" for statement in statements)]


def sql(url, *statements, timeout_s=60):
    done = subprocess.run(psql(url, *statements), capture_output=True, text=True, timeout=timeout_s)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return done.stdout.strip()


class Daemon:
    """Has a folder and a port of its own, runs unprivileged, and ends with this process."""

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="duly-postgres-"))
        self.port = free_port()
        self.process = None
        self.options = {"cwd": self.folder, "env": {"LC_ALL": "C", "PATH": os.defpath}}
        if os.geteuid() == 0:
            nobody = pwd.getpwnam("nobody")
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
            self.options.update(user=nobody.pw_uid, group=nobody.pw_gid, extra_groups=[])
        atexit.register(self.close)

    def url(self, database, user=USER):
        return f"postgresql://{user}:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def write(self, name, text):
        (self.folder / name).write_text(text)
        (self.folder / name).chmod(0o644)

    def launch(self, *command):
        with open(self.folder / "log", "a") as log:
            self.process = subprocess.Popen(["setpriv", "--pdeathsig=INT", *command],
                                            stdout=log, stderr=log, **self.options)
        deadline = time.monotonic() + START_TIMEOUT_S
        while subprocess.run(psql(self.url("postgres"), "SELECT"), capture_output=True).returncode:
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError((self.folder / "log").read_text())
            time.sleep(0.05)

    def stop(self):
        if self.process:
            self.process.send_signal(self.stop_signal)
            self.process.wait()

    def close(self):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)


class Server(Daemon):
    stop_signal = signal.SIGINT

    def __init__(self, settings=QUICK_AND_SMALL):
        super().__init__()
        self.settings = LOOPBACK_ONLY + settings
        self.numbers = itertools.count()
        self.write("password", PASSWORD)
        subprocess.run([program("initdb"), "--no-sync", "--encoding=UTF8", f"--username={USER}",
                        "--auth=password", "--pwfile=password", "data"],
                       check=True, stdout=subprocess.DEVNULL, **self.options)
        self.start()

    def start(self):
        self.launch(program("postgres"), "-D", "data", "-p", str(self.port),
                    *(f"--{setting}" for setting in self.settings))

    def new_database(self, options=""):
        """Returns its name."""
        name = f"test{next(self.numbers)}"
        sql(self.url("postgres"), f"CREATE DATABASE {name} {options}")
        return name


class Pooler(Daemon):
    """In transaction mode, and wiping each session between transactions."""

    stop_signal = signal.SIGTERM

    def __init__(self, server):
        super().__init__()
        self.write("users", f'"{USER}" "{PASSWORD}"\n')
        self.write("pgbouncer.ini", "\n".join([
            "[databases]", f"* = host=127.0.0.1 port={server.port}",
            "[pgbouncer]", "listen_addr = 127.0.0.1", f"listen_port = {self.port}",
            "unix_socket_dir =", "auth_type = plain", "auth_file = users",
            "pool_mode = transaction", "server_reset_query_always = 1", "server_idle_timeout = 2",
            ""]))
        self.launch(program("pgbouncer"), "pgbouncer.ini")


@functools.cache
def server():
    return Server()


@functools.cache
def pooler():
    return Pooler(server())


@functools.cache
def unit_test_environment():
    """One database, directly and through the pooler. Each test empties it first."""
    database = server().new_database()
    return {"DULY_TEST_POSTGRES": server().url(database),
            "DULY_TEST_PGBOUNCER": pooler().url(database)}


if __name__ == "__main__":
    sys.exit(subprocess.run(sys.argv[1:], env=os.environ | unit_test_environment()).returncode)
