"""Stores of each format, kept as SQL text in tests/stores. As a program, it writes those of
$DULY_BINARY: see scripts/keep-store."""

import base64
import contextlib
import json
import re
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import databases
import postgres_server
from harness import ROOT, Duly
from store_filling import fill

FOLDER = ROOT / "tests" / "stores"
DIALECTS = ["sqlite", "postgres"]
KEPT_FOLDER, KEPT_PLACE = "/srv/shop", "place-1"
HOUR_S, DAY_S = 3600, 86400

# Only PostgreSQL's functions write there.
EMPTY_IN_SQLITE = {"inbox"}


class Store:
    """An empty database of either kind, and a Duly for it that knows nothing of this machine."""

    def __init__(self, dialect, folder):
        self.dialect = dialect
        self.database = databases.new_database(dialect, folder)
        self.duly = Duly(folder, self.database.url)
        self.key = folder / "secret.key"
        self.duly.env |= {"DULY_NODE": "node-1", "DULY_HOST": "host-1", "SUDO_USER": None,
                          "DULY_SECRET_KEY_FILE": self.key}
        self.prefix = self.database.pick(sqlite="", postgres="duly.")

    def close(self):
        self.duly.close()

    def format(self):
        return int(self.database.value(f"SELECT version FROM {self.prefix}duly_store"))

    def tables(self):
        return {name for name, in self.database.rows(self.database.pick(
            sqlite="SELECT name FROM sqlite_schema WHERE type = 'table'"
                   " AND name NOT LIKE 'sqlite%'",
            postgres="SELECT tablename FROM pg_tables WHERE schemaname = 'duly'"))}

    def dump(self, with_rows=True):
        if self.dialect == "sqlite":
            with self.database.connect() as connection:
                return "".join(f"{statement}\n" for statement in connection.iterdump()
                               if with_rows or statement.startswith("CREATE"))
        text = subprocess.check_output(
            [postgres_server.program("pg_dump"), "--no-owner", "--inserts", "--schema=duly",
             *([] if with_rows else ["--schema-only"]), self.database.url], text=True)
        # What is left loads into any version of the server.
        return re.sub(r"^(--.*|\\(un)?restrict .*|SET (?!client_enc|standard_|check_f).*|)\n", "",
                      text, flags=re.MULTILINE)

    def places(self):
        """The links by which a host knows its own processes in a store on a server."""
        return [home / "place" for home in self.duly.folder.glob("state/duly/store-*")]


def kept_path(number, dialect):
    return FOLDER / f"format-{number}.{dialect}.sql"


def kept_formats():
    return sorted({int(re.search(r"\d+", path.name)[0]) for path in FOLDER.glob("format-*.sql")})


def move_in_time(text, written_s):
    """Notices, questions and sessions lapse. So times move on by whole days, until the store was
    written between an hour and a day and an hour ago."""
    shift_us = int((time.time() - HOUR_S - written_s) // DAY_S) * DAY_S * 10 ** 6

    def move(number):
        is_time = abs(int(number[0]) / 10 ** 6 - written_s) < 400 * DAY_S
        return str(int(number[0]) + shift_us) if is_time else number[0]

    return re.sub(r"\b\d{16}\b", move, text)


def load(store, number):
    """Fills an empty store. Returns what only the writer knew, such as its tokens."""
    head, _, text = kept_path(number, store.dialect).read_text().partition("\n\n")
    known = json.loads(head.partition("-- Known: ")[2])
    text = move_in_time(text, known["written_s"]).replace(KEPT_FOLDER, str(store.duly.folder))
    store.database.execute(text)
    store.key.touch(0o600)
    store.key.write_bytes(base64.b64decode(known["key"]))
    assert store.format() == number
    return known


def open_on_its_own_host(store):
    """There it is known at once that its processes are dead."""
    store.duly("config")
    for place in store.places():
        place.unlink()
        place.symlink_to(KEPT_PLACE)


def without_this_machine(store, text):
    boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    text = re.sub(boot + r" \d*", "boot-1", text).replace(str(store.duly.folder), KEPT_FOLDER)
    for place in store.places():
        text = text.replace(str(place.readlink()), KEPT_PLACE)
    blobs = [bytes.fromhex(digits).decode(errors="replace")
             for digits in re.findall(r"(?:X'|'\\x)([0-9a-fA-F]*)'", text)]
    for trace in tempfile.gettempdir(), str(ROOT), socket.gethostname():
        found = re.search(rf".*(?<![\w+/]){re.escape(trace)}(?![\w+]).*", "\n".join([text, *blobs]))
        assert not found, f"the text would name {trace}: {found[0]}"
    return text


def keep(dialect):
    with tempfile.TemporaryDirectory() as folder, contextlib.closing(
            Store(dialect, Path(folder))) as store:
        known = fill(store) | {"key": base64.b64encode(store.key.read_bytes()).decode(),
                               "written_s": int(time.time())}
        empty = {table for table in store.tables()
                 if not store.database.rows(f"SELECT 1 FROM {store.prefix}{table} LIMIT 1")}
        empty -= EMPTY_IN_SQLITE if dialect == "sqlite" else set()
        assert not empty, f"store_filling.py must do something that fills {sorted(empty)}"
        path = kept_path(store.format(), dialect)
        path.write_text("-- Written by scripts/keep-store. Its key and tokens are for tests only.\n"
                        f"-- Known: {json.dumps(known)}\n\n"
                        + without_this_machine(store, store.dump()))
    print(f"Wrote {path.relative_to(ROOT)}")


if __name__ == "__main__":
    for each in DIALECTS:
        keep(each)
