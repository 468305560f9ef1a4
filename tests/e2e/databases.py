"""A fresh database for jobs to work on, of each kind. The fixture `database` gives all three."""

import contextlib
import functools
import itertools
import re
import signal
import sqlite3
import subprocess
import time

import pytest

import postgres_server
from postgres_server import PASSWORD, START_TIMEOUT_S, USER, Daemon, program

DIALECTS = ["sqlite", "postgres", "mysql"]
MARIADB_SETTINGS = ["--innodb-buffer-pool-size=32M", "--innodb-log-file-size=16M",
                    "--innodb-flush-log-at-trx-commit=0", "--innodb-flush-method=nosync",
                    "--debug-no-sync", "--skip-name-resolve", "--character-set-server=utf8mb4"]
ESCAPES = dict(zip("0bfnrtv", "\0\b\f\n\r\t\v"))
OFFSET_HOURS = 2  # of the MariaDB server's zone, which is not UTC so that a mix-up shows


class MariadbServer(Daemon):
    stop_signal = signal.SIGKILL

    def __init__(self):
        super().__init__()
        self.numbers = itertools.count()
        settings = [f"--datadir={self.folder}/data", f"--tmpdir={self.folder}", *MARIADB_SETTINGS]
        subprocess.run([program("mariadb-install-db"), "--no-defaults", "--skip-test-db",
                        *settings], check=True, capture_output=True, **self.options)
        self.write("init.sql", f"GRANT ALL ON *.* TO {USER}@'127.0.0.1' IDENTIFIED BY "
                               f"'{PASSWORD}' WITH GRANT OPTION;\n")
        with open(self.folder / "log", "a") as log:
            self.process = subprocess.Popen(
                ["setpriv", "--pdeathsig=KILL", program("mariadbd"), "--no-defaults", *settings,
                 "--bind-address=127.0.0.1", f"--port={self.port}",
                 f"--socket={self.folder}/socket", f"--init-file={self.folder}/init.sql",
                 f"--default-time-zone=+{OFFSET_HOURS:02}:00"],
                stdout=log, stderr=log, **self.options)
        deadline = time.monotonic() + START_TIMEOUT_S
        while subprocess.run(self.client("mysql"), input=b"", capture_output=True).returncode:
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError((self.folder / "log").read_text())
            time.sleep(0.05)

    def url(self, database, user=USER):
        return f"mysql://{user}:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def client(self, database):
        return [program("mariadb"), "--no-defaults", "--host=127.0.0.1", f"--port={self.port}",
                f"--user={USER}", f"--password={PASSWORD}", "--default-character-set=utf8mb4",
                "--batch", "--binary-mode", "--skip-column-names", database]

    def new_database(self):
        """Returns its name."""
        name = f"test{next(self.numbers)}"
        feed(self.client("mysql"), f"CREATE DATABASE {name}")
        return name


@functools.cache
def mariadb_server():
    return MariadbServer()


def feed(command, text):
    done = subprocess.run(command, input=text.encode(), capture_output=True, timeout=120)
    if done.returncode:
        raise RuntimeError(done.stderr.decode())
    return done.stdout.decode()


def read_lines(output, null):
    """Rows in the text form that COPY and the mariadb client share."""
    def value(text):
        return None if text == null else re.sub(
            r"\\(.)", lambda escape: ESCAPES.get(escape[1], escape[1]), text)

    return [tuple(map(value, line.split("\t"))) for line in output.split("\n")[:-1]]


class Database:
    """`url` goes under `connections`. execute(script) runs statements. rows(query) returns tuples
    in which each value is text or None."""

    def value(self, query):
        (value,), = self.rows(query)
        return value

    def pick(self, **by_dialect):
        """database.pick(sqlite="BLOB", postgres="bytea", mysql="BLOB")"""
        return by_dialect[self.dialect]

    def literal(self, value):
        if value is None:
            return "NULL"
        text = str(value).replace("\\", "\\\\") if self.dialect == "mysql" else str(value)
        return "'" + text.replace("'", "''") + "'"

    def insert(self, table, rows):
        values = ",".join(f"({','.join(map(self.literal, row))})" for row in rows)
        self.execute(f"INSERT INTO {table} VALUES {values}")


class Sqlite(Database):
    dialect = "sqlite"

    def __init__(self, folder, name="data.db"):
        self.url = str(folder / name)
        self.execute("VACUUM")

    def connect(self):
        return contextlib.closing(sqlite3.connect(self.url, timeout=60, isolation_level=None))

    def execute(self, script):
        with self.connect() as connection:
            connection.executescript(script)

    def rows(self, query):
        with self.connect() as connection:
            return [tuple(None if value is None else str(value) for value in row)
                    for row in connection.execute(query)]


class Postgres(Database):
    dialect = "postgres"

    def __init__(self, folder):
        self.server = postgres_server.server()
        self.name = self.server.new_database()
        self.url = self.server.url(self.name)

    def execute(self, script):
        return feed(postgres_server.psql(self.url + "?client_encoding=UTF8"), script)

    def rows(self, query):
        return read_lines(self.execute(f"COPY ({query}) TO STDOUT"), "\\N")


class Mysql(Database):
    dialect = "mysql"

    def __init__(self, folder):
        self.server = mariadb_server()
        self.name = self.server.new_database()
        self.url = self.server.url(self.name)

    def execute(self, script):
        return feed(self.server.client(self.name), script)

    def rows(self, query):
        """The client prints the text "NULL" and a NULL alike."""
        return read_lines(self.execute(query), "NULL")


def new_database(dialect, folder):
    return {"sqlite": Sqlite, "postgres": Postgres, "mysql": Mysql}[dialect](folder)


def only(*dialects):
    """Marks a test that wants the fixture `database` for these alone."""
    return pytest.mark.parametrize("database", dialects, indirect=True)
