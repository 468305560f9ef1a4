"""The backup kind."""

import os
import threading
from pathlib import Path

import pytest

import databases
from databases import only
from harness import Duly, is_alive
from postgres_server import PASSWORD, program

ROWS = [("1", "Grüße 😀 'x' \\ \n"), ("2", None)]


@pytest.fixture
def define(duly, database):
    database.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT)")
    database.insert("t", ROWS)

    def define(url=database.url, job=None, **keys):
        duly.apply({"connections": {"db": url}},
                   nightly={"backup": {"connection": "db", "to": "out"} | keys} | (job or {}))
    return define


def files(duly):
    return sorted(path.name for path in (duly.folder / "out").iterdir())


def file_of(run):
    return Path(run["message"].partition(" to ")[2])


def stand_in(duly, database, script):
    """Puts a shell script in the place of the dump program. $real is that, and $file its output."""
    name = database.pick(postgres="pg_dump", mysql="mariadb-dump")
    duly.write(f"bin/{name}", f"#!/bin/sh\nreal={program(name)} file=$(ls out/.*.partial)\n"
                              f"{script}\n").chmod(0o755)
    return {"env": {"PATH": f"{duly.folder}/bin:{os.environ['PATH']}"}}


def test_a_backup_is_private_and_can_be_restored(duly, database, define):
    blob, bytes_in_hex = database.pick(
        sqlite=("BLOB", "x'00ff27'"), mysql=("BLOB", "x'00ff27'"),
        postgres=("bytea", "decode('00ff27', 'hex')"))
    noting = "INSERT INTO noted VALUES (NEW.id)"
    database.execute(
        f"CREATE TABLE b (id INTEGER, data {blob}, "
        "twice INTEGER GENERATED ALWAYS AS (id * 2) STORED);"
        f"INSERT INTO b (id, data) VALUES (4, {bytes_in_hex}); CREATE TABLE noted (id INTEGER);"
        f"CREATE VIEW v AS SELECT twice FROM b WHERE data = {bytes_in_hex};" + database.pick(
            sqlite=f"CREATE TRIGGER n AFTER INSERT ON t BEGIN {noting}; END",
            mysql="CREATE PROCEDURE note(n INTEGER) INSERT INTO noted VALUES (n);"
                  "CREATE TRIGGER n AFTER INSERT ON t FOR EACH ROW CALL note(NEW.id)",
            postgres="CREATE FUNCTION note() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN "
                     f"{noting}; RETURN NEW; END $$;"
                     "CREATE TRIGGER n AFTER INSERT ON t FOR EACH ROW EXECUTE FUNCTION note()"))
    define()
    run = duly.run("nightly", umask=0)
    path = file_of(run)
    assert files(duly) == [path.name]
    assert path.name.startswith(f"nightly-{run['finished_at'][:4]}-")
    assert (path.stat().st_mode & 0o777, path.stat().st_size) == (0o600, run["counts"]["bytes"])

    restored = databases.new_database(database.dialect, duly.folder / "out")
    if database.dialect == "sqlite":
        restored.url = str(path)
    elif database.dialect == "postgres":
        databases.feed([program("pg_restore"), "--dbname", restored.url, path], "")
    else:
        restored.execute(path.read_text())
    assert restored.rows("SELECT * FROM t ORDER BY id") == ROWS
    restored.insert("t", [(3, "new")])
    assert restored.rows("SELECT * FROM v, noted") == [("8", "3")]


@only("sqlite")
def test_only_the_jobs_own_oldest_files_are_removed(duly, define):
    others = ["nightly-2-2020-01-01T000000Z-1.db", "nightly-2020-01-01T000000Z-1.db.gz",
              "nightly.db", ".nightly-2@1-1.partial"]
    own = ["nightly-2020-01-01T000000Z-10.db", "nightly-2020-01-01T000000Z-9.db",
           "nightly-2019-12-31T235959Z-11.db"]
    for name in others + own + [".nightly@7-1.partial"]:
        duly.write(f"out/{name}", "old")
    define(keep=2)
    run = duly.run("nightly")
    assert files(duly) == sorted([*others, own[0], file_of(run).name])
    assert run["counts"]["removed"] == 2

    duly.write("out/nightly-2999-01-01T000000Z-1.db", "from a clock that was wrong")
    define(keep=1)
    newest = file_of(duly.run("nightly")).name
    assert files(duly) == sorted([*others, newest])


def test_a_failure_leaves_the_folder_as_it_was(duly, database, define):
    old = [f"nightly-2020-01-0{day}T000000Z-{day}.db" for day in (1, 2)]
    for name in old:
        duly.write(f"out/{name}", "old")
    define(url=database.url + "_gone", keep=1)
    assert "_gone" in duly.run("nightly", status=1)["message"]
    assert files(duly) == old


@only("sqlite")
def test_a_damaged_database_is_not_taken_for_a_backup(duly, database, define):
    database.execute("CREATE INDEX i ON t (name); PRAGMA writable_schema = 1; UPDATE sqlite_schema "
                     "SET sql = 'CREATE INDEX i ON t (id)' WHERE name = 'i'")
    define()
    assert "fails its check" in duly.run("nightly", status=1)["message"]
    assert files(duly) == []


@only("sqlite")
def test_a_database_with_its_programs_own_collation_and_function_is_backed_up(
        duly, database, define):
    with database.connect() as connection:
        connection.create_collation("phonebook", lambda one, other: (one > other) - (one < other))
        connection.create_function("is_fine", 1, lambda name: 1, deterministic=True)
        connection.executescript(
            "CREATE INDEX i ON t (name COLLATE phonebook);"
            "CREATE TABLE checked (name CHECK (is_fine(name))); INSERT INTO checked VALUES ('a')")
    define()
    run = duly.run("nightly")
    assert "not its indexes" in duly("logs", run["id"]).stdout
    database.url = str(file_of(run))
    assert database.rows("SELECT * FROM t NOT INDEXED ORDER BY id") == ROWS


@only("postgres", "mysql")
def test_a_dump_that_is_cut_short_is_not_taken_for_a_backup(duly, database, define):
    define(job=stand_in(duly, database,
                        'echo "$@" > arguments; $real "$@" && truncate -s -220 "$file"'))
    message = duly.run("nightly", status=1)["message"]
    assert database.pick(postgres="pg_restore: error", mysql="cut short") in message
    assert files(duly) == []
    assert PASSWORD not in duly.lines("arguments")[0]


@only("mysql")
def test_a_dump_that_mysql_would_not_restore_is_not_taken_for_a_backup(duly, database, define):
    define(job=stand_in(duly, database,
                        '$real "$@" && sed -i "s/Server version.*/Server version 9.6/" $file'))
    database.execute("CREATE TABLE a (n INTEGER, twice INTEGER AS (n * 2))")
    kept = file_of(duly.run("nightly")).name
    database.execute("INSERT INTO a (n) VALUES (1)")
    assert "MySQL's own mysqldump" in duly.run("nightly", status=1)["message"]
    assert files(duly) == [kept]


@only("mysql")
def test_mysqls_own_program_is_used_where_it_comes_first(duly, database, define):
    define(job=stand_in(duly, database, 'echo "$@" > arguments; exit 1'))
    (duly.folder / "bin/mariadb-dump").rename(duly.folder / "bin/mysqldump")
    duly.run("nightly", status=1)
    assert "--set-gtid-purged=OFF" in duly.lines("arguments")[0]


@only("mysql")
def test_cancelling_ends_the_dump(duly, database, define):
    define(job=stand_in(duly, database, "echo $$ > pid; exec sleep 600"))
    duly.serve()
    duly("run", "nightly")
    pid, = duly.wait_for_lines("pid")
    duly("cancel", duly.runs("nightly")[0]["id"])
    duly.wait_for_runs("nightly", "cancelled")
    assert not is_alive(pid) and files(duly) == []


@only("sqlite")
@pytest.mark.parametrize("journal", ["wal", "delete"])
def test_a_busy_file_is_copied_as_of_one_moment(duly, database, define, journal):
    database.execute(f"PRAGMA journal_mode = {journal}; CREATE TABLE a (n); CREATE TABLE big (b);"
                     "INSERT INTO big VALUES (zeroblob(30000000)); CREATE TABLE z (n);"
                     "INSERT INTO a VALUES (0); INSERT INTO z VALUES (0)")
    done = threading.Event()

    def write():
        with database.connect() as connection:
            connection.execute("PRAGMA synchronous = OFF")
            while not done.wait(0.0005):
                connection.executescript("BEGIN IMMEDIATE; UPDATE a SET n = n + 1;"
                                         "UPDATE z SET n = n + 1; COMMIT")

    writer = threading.Thread(target=write)
    writer.start()
    try:
        define()
        path = file_of(duly.run("nightly"))
    finally:
        done.set()
        writer.join()
    database.url = str(path)
    assert database.rows("SELECT a.n > 0, a.n = z.n FROM a, z") == [("1", "1")]
    assert database.value("PRAGMA journal_mode") == "delete"
    assert files(duly) == [path.name]


@pytest.mark.parametrize("fixture", ["duly", "duly_on_postgres"])
def test_the_copy_of_dulys_store_is_a_store(request, fixture):
    duly = request.getfixturevalue(fixture)
    duly.apply(own={"backup": {"to": "out", "keep": 3}}, other={"command": "echo kept"})
    duly.run("other")
    path = file_of(duly.run("own"))
    assert files(duly) == [path.name]
    restored = Duly(duly.folder, str(path))
    assert list(restored.jobs()) == ["other", "own"]
    assert restored("logs", "other").stdout == "kept\n"
    restored.run("other")
