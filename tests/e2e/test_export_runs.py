"""Paging, resuming and publishing: an export never loses a row, nor shows half a file."""

import gzip
import itertools
import os
import signal
import zlib
from pathlib import Path

import pytest

from exporting import define, failure, fill, filled_csv, names_in, on_sqlite, read_csv
from harness import needs_root, wait_for

AWKWARD = ['say "hi"', "a,b", "two\r\nlines", "\n", "", None, " edge ", "back\\slash", "é€😀", "007"]
IN_TENS = {"key": "id", "job": {"chunk": 10}}


def crashing(duly, point, number=signal.SIGKILL):
    """The environment for crash_points.c."""
    library = Path(duly.binary).parent / "tests/unit/libcrash-points.so"
    return {"LD_PRELOAD": library, "CRASH_AT": point, "CRASH_SIGNAL": int(number)}


def begin(duly, database, **keys):
    """Leaves a run of 25 rows queued after its first chunk of 10."""
    fill(database, 25)
    out = define(duly, database, **IN_TENS | keys)
    (out / "feed.csv").write_text("old")
    duly("run", "feed")
    duly("tick", "--chunks", 1)
    assert duly.states("feed") == ["queued"] and len(names_in(out)) == 2
    return out


def assert_complete(duly, out):
    run = duly.runs("feed")[-1]
    assert (run["state"], run["counts"]) == (
        "succeeded", {"rows": 25, "bytes": len(filled_csv(25))})
    assert names_in(out) == ["feed.csv"] and (out / "feed.csv").read_bytes() == filled_csv(25)


def test_killed_at_every_step_an_export_equals_an_uninterrupted_one(duly, database):
    rows = [(n // 7, f"k'{n % 7}é", AWKWARD[n % len(AWKWARD)]) for n in range(1003)]
    database.execute("CREATE TABLE item (a integer, b varchar(9), t text, PRIMARY KEY (a, b))")
    database.insert("item", reversed(rows))
    gzip = database.dialect == "sqlite"
    out = define(duly, database, key=["a", "b"], gzip=gzip, job={"chunk": 100})
    counts = duly.run("feed")["counts"]
    whole = (out / "feed.csv").read_bytes()
    # Unlike the gzip module, zlib reads only a file's first member.
    text = zlib.decompress(whole, 31) if gzip else whole
    assert read_csv(text)[1:] == [[str(a), b, t or ""] for a, b, t in rows]

    (out / "feed.csv").write_text("old")
    duly("run", "feed")
    kills = 0
    while (out / "feed.csv").read_bytes() == b"old":
        for point in itertools.count(1):
            tick = duly("tick", "--chunks", 1, env=crashing(duly, point), status=None)
            assert tick.returncode in (0, -signal.SIGKILL), tick.stderr
            kills += tick.returncode != 0
            if tick.returncode == 0 or (out / "feed.csv").read_bytes() != b"old":
                break
    assert kills >= 11 * 4 + 2 and (out / "feed.csv").read_bytes() == whole

    duly("tick")
    run = duly.runs("feed")[-1]
    assert (run["state"], run["attempt"], run["counts"]) == ("succeeded", kills + 1, counts)
    assert names_in(out) == ["feed.csv"] and (out / "feed.csv").read_bytes() == whole


@on_sqlite
def test_resuming_cuts_off_what_came_after_the_checkpoint(duly, database):
    out = begin(duly, database)
    duly("tick", env=crashing(duly, 2), status=-signal.SIGKILL)
    database.execute("DELETE FROM item WHERE id >= 12")
    duly("tick")
    assert (out / "feed.csv").read_bytes() == filled_csv(12)


@on_sqlite
@pytest.mark.parametrize("damage", [os.remove, lambda path: os.truncate(path, 20)])
def test_a_run_starts_over_without_its_unfinished_file(duly, database, damage):
    out = begin(duly, database)
    damage(out / names_in(out)[0])
    duly("tick", "--chunks", 1, "--node", "second")
    duly("tick", "--node", "first")
    assert duly.states("feed") == ["queued"], "having lost one file, it stays where it is"
    duly("tick", "--node", "second")
    assert_complete(duly, out)
    assert "starting over" in duly("logs", "feed").stdout


@on_sqlite
def test_a_frozen_node_cannot_publish_after_another_has(duly, database):
    fill(database, 5)
    out = define(duly, database, job={"lease": "10s"})
    frozen = duly.serve("--node", "frozen", env=crashing(duly, 1, signal.SIGSTOP))
    duly("run", "feed")
    wait_for(lambda: names_in(out))
    database.insert("item", [(n, f"item {n}") for n in range(5, 25)])
    duly.serve("--node", "awake")
    duly.wait_for_runs("feed", "succeeded")
    frozen.send_signal(signal.SIGCONT)
    frozen.stop()
    assert_complete(duly, out)


@on_sqlite
def test_a_retry_goes_on_from_the_checkpoint(duly, database):
    out = begin(duly, database, job={"chunk": 10, "retry": {"attempts": 2, "delay": "1ms"}})
    os.rename(database.url, database.url + ".away")
    duly("tick", "--chunks", 1)
    os.rename(database.url + ".away", database.url)
    duly("tick")
    assert_complete(duly, out)
    assert duly.runs("feed")[0]["attempt"] == 2 and "over" not in duly("logs", "feed").stdout


@on_sqlite
def test_a_change_of_columns_fails_the_run_and_leaves_nothing(duly, database):
    out = begin(duly, database)
    database.execute("ALTER TABLE item ADD price")
    duly("tick")
    assert "changed during the run" in duly.runs("feed", "failed")[0]["message"]
    assert names_in(out) == ["feed.csv"] and (out / "feed.csv").read_text() == "old"


@on_sqlite
def test_the_next_run_clears_up_after_a_cancel_between_chunks(duly, database):
    out = begin(duly, database)
    duly("cancel", duly.runs("feed")[0]["id"])
    duly.run("feed")
    assert_complete(duly, out)


@on_sqlite
def test_a_cancel_stops_an_endless_query_and_leaves_nothing(duly, database):
    out = define(duly, database, "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
                                 "SELECT i FROM n WHERE i < 10")
    duly.serve()
    duly("run", "feed")
    wait_for(lambda: names_in(out))
    duly("cancel", duly.runs("feed")[0]["id"])
    duly.wait_for_runs("feed", "cancelled")
    assert names_in(out) == []


def test_a_repeated_or_null_key_fails_the_run(duly, database):
    if database.dialect == "postgres":
        database.execute("CREATE COLLATION nocase "
                         "(provider = icu, locale = 'und-u-ks-level2', deterministic = false)")
    collation = database.pick(sqlite="nocase", postgres="nocase", mysql="utf8mb4_general_ci")
    database.execute(f"""CREATE TABLE item (id integer, within integer, across integer,
                         gap integer, word varchar(9) COLLATE {collation})""")
    database.insert("item", zip([1, 1, 1, 2, 2, 2], [1, 2, 3, 3, 4, 5], [1, 2, 3, 4, 4, 5],
                                [1, 2, None, 3, 4, 5], "abcdDe"))
    for key, message in [("within", "(within) is the same in several rows: 3."),
                         ("across", "(across) is the same in several rows: 4."),
                         ("word", "(word) is the same in several rows: d."),
                         ("gap", "(gap) is null in a row"),
                         (["id", "gap"], "(id, gap) is null in a row"),
                         ("sku", 'names the column "sku", but the query has only id, within')]:
        out = define(duly, database, key=key, job={"chunk": 2})
        assert message in failure(duly).lower()
        assert names_in(out) == []


def test_keys_of_other_types_lose_no_row(duly, database):
    binary = database.pick(sqlite="blob", postgres="bytea", mysql="varbinary(9)")
    database.execute(f"""CREATE TABLE item (big bigint, exact decimal(9,2), near double precision,
                         moment timestamp(6), bytes {binary})""")
    database.insert("item", [(2 ** 62 + n, f"{n}.10", n / 3, f"2027-03-01 02:30:00.00000{n}",
                              "a" * n) for n in range(5)])
    for key in "big", "exact", "near", "moment", "bytes":
        define(duly, database, key=key, job={"chunk": 1})
        assert duly.run("feed")["counts"]["rows"] == 5, key


@pytest.mark.parametrize("database", ["mysql"], indirect=True)
def test_an_enum_is_refused_as_a_key_since_it_sorts_one_way_and_compares_another(duly, database):
    database.execute("CREATE TABLE item (size enum('s', 'm', 'l'), id uuid, code char(3))")
    database.execute("INSERT INTO item VALUES ('s', uuid(), 'x'), ('m', uuid(), '1'), "
                     "('l', uuid(), '2y')")
    define(duly, database, key="size", job={"chunk": 1})
    assert "CAST(size AS char)" in failure(duly)
    for key in "size", "id", "code":
        define(duly, database, "SELECT CAST(size AS char) AS size, id, code FROM item", key=key,
               job={"chunk": 1})
        assert duly.run("feed")["counts"]["rows"] == 3


def test_a_query_takes_parameters_and_cannot_write(duly, database):
    fill(database, 25)
    out = define(duly, database, "SELECT * FROM item WHERE id < :most AND :job = 'feed'",
                 params={"most": 20}, **IN_TENS)
    duly.run("feed")
    assert (out / "feed.csv").read_bytes() == filled_csv(20)
    define(duly, database, "DELETE FROM item RETURNING id")
    failure(duly)
    assert database.value("SELECT count(*) FROM item") == "25"


@on_sqlite
def test_an_empty_result_asks_before_it_replaces_rows(duly, database):
    fill(database, 3)
    out = define(duly, database, key="id")
    duly.run("feed")
    database.execute("DELETE FROM item")
    assert "Would ask" in duly.run("feed", "--dry-run")["message"]
    run = duly.run("feed", status=None)
    assert run["state"] == "needs_confirmation" and "no rows" in run["message"]
    assert names_in(out) == ["feed.csv"] and (out / "feed.csv").read_bytes() == filled_csv(3)
    duly("confirm", run["id"])
    duly("tick")
    assert (out / "feed.csv").read_bytes() == filled_csv(0)
    assert duly.run("feed")["state"] == "succeeded"


@on_sqlite
@pytest.mark.parametrize("name", ["feed.txt", "feed.txt.gz"])
def test_a_feed_has_rows_by_its_content_and_not_its_length(duly, database, name):
    database.execute("CREATE TABLE item (name text)")
    formats = {"own": {"escape": "none", "header": "run {run_id}\n", "row": "{name}\n"}}
    feed = define(duly, database, formats=formats, format="own", to=f"out/{name}") / name
    pack = gzip.compress if name.endswith(".gz") else bytes
    feed.write_bytes(pack(b"run 98765\n"))
    assert duly.run("feed")["state"] == "succeeded"
    feed.write_bytes(pack(b"item\n\n"))
    assert duly.run("feed", status=None)["state"] == "needs_confirmation"


@on_sqlite
def test_a_dry_run_counts_and_writes_nothing(duly, database):
    fill(database, 25)
    out = define(duly, database, to="out/{year}/feed.csv.gz", **IN_TENS)
    dry = duly.run("feed", "--dry-run")
    assert names_in(out) == [] and dry["message"].startswith("Would write 25 rows to /")
    live = duly.run("feed")
    assert dry["counts"] == live["counts"]


@on_sqlite
def test_the_target_may_hold_the_due_date_in_the_jobs_zone(duly, database):
    out = define(duly, database, "SELECT 1", to="out/{year}/{month}/{job}-{date}-{time}.csv",
                 job={"schedule": "30 0 1 3 *", "timezone": "Asia/Tokyo"})
    duly("backfill", "feed", "--from", "2020-02-01", "--to", "2020-04-01")
    duly("tick")
    assert names_in(out / "2020/03") == ["feed-2020-03-01-003000.csv"]


@on_sqlite
def test_a_new_file_is_readable_by_all_and_an_old_one_keeps_its_mode(duly, database):
    feed = define(duly, database, "SELECT 1") / "feed.csv"
    duly.run("feed", umask=0o077)
    assert feed.stat().st_mode & 0o777 == 0o644
    feed.chmod(0o640)
    duly.run("feed")
    assert feed.stat().st_mode & 0o777 == 0o640


@needs_root
@on_sqlite
def test_an_old_file_keeps_its_owner(duly, database):
    feed = define(duly, database, "SELECT 1") / "feed.csv"
    feed.touch()
    os.chown(feed, 12345, 23456)
    duly.run("feed")
    assert (feed.stat().st_uid, feed.stat().st_gid, feed.stat().st_size) == (12345, 23456, 6)


@on_sqlite
def test_only_a_plain_file_in_a_folder_that_exists_is_replaced(duly, database):
    out = define(duly, database, "SELECT 1")
    (out / "feed.csv").symlink_to("other.csv")
    assert "is a link" in failure(duly)
    define(duly, database, "SELECT 1", to="out", format="csv")
    assert "is not a plain file" in failure(duly)
    define(duly, database, "SELECT 1", to="missing/feed.csv")
    assert failure(duly).endswith("/missing: No such file or directory")


@on_sqlite
def test_a_database_is_never_the_target(duly, database):
    database.execute("CREATE TABLE item (id integer); INSERT INTO item VALUES (1)")
    for path, name in (database.url, "the database itself"), (duly.store, "Duly's store"):
        define(duly, database, to=path, format="csv")
        assert f"is {name}" in failure(duly)
    assert database.rows("SELECT id FROM item") == [("1",)]
