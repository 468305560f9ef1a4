"""The sql kind and query preconditions, on real databases."""

import json
import os
import signal
import time

import pytest

from databases import only
from harness import seconds, wait_for
from postgres_server import PASSWORD


@pytest.fixture
def define(duly, database):
    """define(script, params=...) makes the job "job", on a database with the table t."""
    database.execute("CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT)")

    def define(script=None, job=None, **keys):
        sql = {"connection": "db", "script": script} | keys
        file = {"connections": {"db": database.url}, "jobs": {"job": {"sql": sql} | (job or {})}}
        duly("apply", duly.write("jobs.yaml", json.dumps(file, ensure_ascii=False)))
    return define


def ids(database):
    return [int(row[0]) for row in database.rows("SELECT id FROM t ORDER BY id")]


def log(duly):
    return duly("logs", "job").stdout


def slow_query(database):
    return database.pick(
        sqlite="WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) "
               "SELECT max(i) FROM n",
        postgres="SELECT pg_sleep(600)", mysql="SELECT SLEEP(600)")


def sleepers(database):
    return database.rows(database.pick(
        sqlite="SELECT 1 WHERE 0",
        postgres="SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep' "
                 "AND datname = current_database()",
        mysql="SELECT id FROM information_schema.processlist WHERE state = 'User sleep' "
              "AND db = database()"))


def test_parameters_are_bound_and_stay_text(duly, database, define):
    name = "x'); DROP TABLE t; -- \\ :id ? $1 Grüße 😀"
    define("""
        INSERT INTO t VALUES (:id, :name); -- it's :no parameter;
        INSERT INTO t VALUES (2, 'a;:b'), (3, :job), (4, :zip), (5, :nothing);
        /* ; */ UPDATE t SET name = name WHERE id <= :id + 1;;
        DELETE FROM t WHERE (SELECT 9) < :id
        """, params={"id": 1, "name": name, "zip": "01067", "nothing": None})
    assert duly.run("job")["counts"] == {"changed": 7}
    assert database.rows("SELECT name FROM t ORDER BY id") == [
        (name,), ("a;:b",), ("job",), ("01067",), (None,)]


def test_a_failure_names_its_line_and_undoes_the_rest(duly, database, define):
    define("INSERT INTO t VALUES (1, 'a');\n\n-- again\nINSERT INTO t\nVALUES (1, 'b');")
    run = duly.run("job", status=1)
    assert run["message"].startswith("The script, line 4: ")
    assert (ids(database), run["counts"]) == ([], {"changed": 0})

    define("INSERT INTO t VALUES (1, 'a'); SELECT * FROM nowhere", transaction=False)
    assert duly.run("job", status=1)["counts"] == {"changed": 1}
    assert ids(database) == [1]


@only("sqlite")
@pytest.mark.parametrize("rest, message", [
    ("SELECT :due_on", "line 2: :due_on has no value; did you mean :due_at?"),
    ("SELECT 'it's'", "line 2: a quote starts here and is never closed"),
])
def test_what_can_be_seen_is_refused_before_anything_runs(duly, database, define, rest, message):
    define("INSERT INTO t VALUES (1, 'a');\n" + rest, transaction=False)
    assert duly.run("job", status=1)["message"] == "The script, " + message
    assert ids(database) == []


@only("sqlite", "mysql")
def test_other_placeholders_are_not_taken_for_null(duly, define):
    define("DELETE FROM t WHERE name = ?")
    assert "write parameters as :name" in duly.run("job", status=1)["message"]


def test_a_script_may_have_its_own_transactions(duly, database, define):
    define("BEGIN; INSERT INTO t VALUES (1, 'a'); COMMIT; INSERT INTO t VALUES (2, 'b'); BEGIN;"
           "INSERT INTO t VALUES (2, 'c')")
    assert duly.run("job", status=1)["counts"] == {"changed": 1}
    define("BEGIN; INSERT INTO t VALUES (3, 'a')", transaction=False)
    assert "did not commit" in duly.run("job", status=1)["message"]
    assert ids(database) == [1]


@only("sqlite", "postgres")
def test_vacuum_needs_no_transaction(duly, database, define):
    script = database.pick(sqlite="PRAGMA temp_store = 2", postgres="SET work_mem = '8MB'")
    define(script + "; VACUUM")
    assert "give the job `transaction: false`" in duly.run("job", status=1)["message"]
    define(script + "; VACUUM", transaction=False)
    assert duly.run("job")["state"] == "succeeded"


@only("postgres")
def test_a_flood_of_notices_and_rows_is_consumed(duly, database, define):
    define("""DO $$ BEGIN FOR i IN 1..20000 LOOP RAISE NOTICE 'step %;', i; END LOOP; END $$;
              SELECT generate_series(1, 20000) AS n; COPY (SELECT 1) TO STDOUT;
              INSERT INTO t VALUES ('1'::int, 'done')""")
    assert duly.run("job")["counts"] == {"rows": 20000, "changed": 1}
    assert "NOTICE: step 20000;\nn=1\n" in log(duly)
    define("COPY t FROM STDIN")
    assert "use an import job" in duly.run("job", status=1)["message"]


@only("mysql")
def test_all_results_of_a_procedure_are_consumed(duly, database, define):
    define("""CREATE PROCEDURE p(n INT) BEGIN
                SELECT 1 AS a; SELECT 'x', REPEAT('y', 9000);
                IF n > 0 THEN INSERT INTO t VALUES (n, 'p'); END IF;
              END;
              CALL p(1); CALL p(:two); CALL p(:two - 2); DROP TABLE IF EXISTS gone;
              PREPARE s FROM 'DO 1'; EXECUTE s""", params={"two": 2})
    duly.run("job")
    assert ids(database) == [1, 2]
    assert "Note: Unknown table" in log(duly)
    define("CALL p(1)")
    assert "Duplicate entry" in duly.run("job", status=1)["message"]
    define("CALL p(0)", fail_if_rows=True)
    assert duly.run("job", status=1)["message"] == "The check found 2 rows: a=1"
    define("PREPARE s FROM 'SELECT * FROM t'; EXECUTE s", fail_if_rows=True)
    assert duly.run("job", status=1)["counts"]["found"] == 2


@only("mysql")
def test_the_server_is_given_no_local_file(duly, database, define):
    path = duly.write("private.txt", "1\tsecret\n")
    define(f"LOAD DATA LOCAL INFILE '{path}' INTO TABLE t")
    duly.run("job", status=1)
    assert ids(database) == []


def test_a_check_lists_what_it_finds(duly, database, define):
    define(query="SELECT id, name FROM t ORDER BY id", fail_if_rows=True)
    assert duly.run("job")["counts"] == {"found": 0}
    database.insert("t", [(1, None), (2, "ä" * 2000), *((i, f"n{i}") for i in range(3, 251))])
    run = duly.run("job", status=1)
    assert run["message"].startswith("The check found 250 rows: id=1, name=NULL; id=2, name=ää")
    assert run["counts"] == {"found": 250}
    assert f"name={'ä' * 2000}\nid=3, name=n3\n" in log(duly)
    assert "id=100, name=n100\n... and 150 more\n" in log(duly)


def test_a_check_that_finds_rows_undoes_its_script(duly, database, define):
    define("INSERT INTO t VALUES (1, NULL); SELECT id FROM t WHERE name IS NULL; COMMIT",
           fail_if_rows=True)
    assert duly.run("job", status=1)["message"] == "The check found 1 row: id=1"
    assert ids(database) == []


def test_numbers_and_bytes_are_listed_exactly(duly, database, define):
    real = database.pick(sqlite="REAL", postgres="float8", mysql="DOUBLE")
    blob = database.pick(sqlite="x'0001'", postgres="'\\x0001'::bytea", mysql="x'0001'")
    define(f"SELECT -9223372036854775807 - 1 AS i, CAST(-0.05 AS {real}) AS r,"
           f" CAST(0.1 AS {real}) + CAST(0.2 AS {real}) AS s, {blob} AS b, '' AS e")
    duly.run("job")
    assert "i=-9223372036854775808, r=-0.05, s=0.30000000000000004, b=(2 bytes), e=\n" in log(duly)


def test_last_success_at_loses_no_row_in_any_zone(duly, database, define):
    if database.dialect == "postgres":
        database.execute(f"ALTER DATABASE {database.name} SET timezone = 'Asia/Tokyo'")
    kind = database.pick(sqlite="TEXT", postgres="timestamp", mysql="DATETIME")
    database.execute(f"CREATE TABLE b (id INT, at {kind} DEFAULT CURRENT_TIMESTAMP);"
                     "INSERT INTO b VALUES (1, '1900-01-01 00:00:00')")
    define("DELETE FROM t; INSERT INTO t (id) SELECT id FROM b WHERE at > :last_success_at")
    duly.run("job")
    assert ids(database) == [1]
    minute_ago = database.pick(sqlite="datetime('now', '-60 seconds')",
                               postgres="now() - interval '60 s'",
                               mysql="now() - INTERVAL 60 SECOND")
    database.execute(f"INSERT INTO b (id) VALUES (2); INSERT INTO b VALUES (3, {minute_ago})")
    duly.run("job")
    assert ids(database) == [2]


def test_due_at_is_the_runs_due_time(duly, database, define):
    epoch = database.pick(sqlite="strftime('%s', :due_at)", mysql="unix_timestamp(:due_at)",
                          postgres="extract(epoch FROM :due_at)::bigint")
    define(f"INSERT INTO t VALUES (:run_id, {epoch})")
    run = duly.run("job")
    assert database.rows("SELECT * FROM t") == [(str(run["id"]), str(int(seconds(run["due_at"]))))]


def test_a_timeout_ends_the_query_on_the_server(duly, database, define):
    define(f"INSERT INTO t VALUES (1, 'a'); {slow_query(database)}", job={"timeout": "500ms"})
    assert duly.run("job", status=1)["state"] == "timed_out"
    wait_for(lambda: not sleepers(database))
    assert ids(database) == []


@only("postgres", "mysql")
def test_cancelling_ends_the_query_on_the_server(duly, database, define):
    define(slow_query(database) + "; INSERT INTO t VALUES (1, 'a')", transaction=False)
    duly.serve()
    duly("run", "job")
    wait_for(lambda: sleepers(database))
    duly("cancel", duly.runs("job")[0]["id"])
    duly.wait_for_runs("job", "cancelled")
    wait_for(lambda: not sleepers(database))
    assert ids(database) == []


@only("postgres")
def test_a_frozen_server_does_not_hold_a_cancelled_run(duly, database, define):
    define(slow_query(database))
    duly.serve()
    duly("run", "job")
    backend = int(wait_for(lambda: sleepers(database))[0][0])
    os.kill(backend, signal.SIGSTOP)
    try:
        duly("cancel", duly.runs("job")[0]["id"])
        duly.wait_for_runs("job", "cancelled")
    finally:
        os.kill(backend, signal.SIGCONT)


@only("postgres")
def test_a_node_that_outslept_its_time_does_not_commit(duly, database, define):
    define("""INSERT INTO t VALUES (1, 'a');
              DO $$ BEGIN WHILE NOT EXISTS (SELECT FROM t WHERE id = 2) LOOP
                PERFORM pg_sleep(0.05); END LOOP; END $$""", job={"timeout": "1s"})
    service = duly.serve()
    duly("run", "job")
    wait_for(lambda: sleepers(database) or duly.runs("job", "timed_out"))
    service.send_signal(signal.SIGSTOP)
    database.insert("t", [(2, "lets the script end")])
    time.sleep(1)
    service.send_signal(signal.SIGCONT)
    duly.wait_for_runs("job", "timed_out")
    assert ids(database) == [2]


@only("sqlite")
def test_waiting_for_a_locked_file_ends_with_the_timeout(duly, database, define):
    define("DELETE FROM t", job={"timeout": "200ms"})
    with database.connect() as holder:
        holder.execute("BEGIN IMMEDIATE")
        assert duly.run("job", status=1)["state"] == "timed_out"
        define("SELECT * FROM t")
        assert duly.run("job")["state"] == "succeeded"


def test_a_dry_run_counts_and_rolls_back(duly, database, define):
    define("INSERT INTO t VALUES (1, 'a'), (2, 'b'); DELETE FROM t WHERE id = 1 AND :dry_run;"
           "CREATE TEMPORARY TABLE scratch (id INT)")
    assert duly.run("job", "--dry-run")["counts"] == {"changed": 3}
    assert ids(database) == []


@pytest.mark.parametrize("database, statement", [
    ("sqlite", "END"), ("sqlite", "PRAGMA journal_mode = OFF"), ("postgres", "commit"),
    ("postgres", "SELECT setval('s', 1)"), ("mysql", "TRUNCATE t"), ("mysql", "CALL p()"),
    ("mysql", "SET @a = 1, autocommit = 1"), ("mysql", "/*!50000 DROP TABLE t */"),
], indirect=["database"])
def test_a_dry_run_is_refused_where_it_would_last(duly, database, define, statement):
    define("INSERT INTO t VALUES (1, 'a');\n" + statement)
    message = duly.run("job", "--dry-run", status=1)["message"]
    assert message.startswith("No dry run was made") and message.endswith("on line 2")
    assert ids(database) == []


@only("sqlite")
def test_there_is_no_dry_run_without_a_transaction(duly, define):
    define("DELETE FROM t", transaction=False, job={"dry_run": True})
    assert "nothing can be rolled back" in duly.refuses("run", "job", "--dry-run")


@only("mysql")
def test_a_dry_run_is_refused_if_it_reaches_a_table_without_transactions(duly, database, define):
    database.execute("CREATE TABLE Trail (id INT) ENGINE = MyISAM")
    define("INSERT INTO t VALUES (1, 'Trail')")
    duly.run("job", "--dry-run")
    database.execute("CREATE VIEW v AS SELECT id FROM Trail;"
                     "CREATE TRIGGER g AFTER INSERT ON t FOR EACH ROW INSERT INTO `v` VALUES (1)")
    assert 'the MyISAM table "Trail"' in duly.run("job", "--dry-run", status=1)["message"]
    assert database.rows("SELECT * FROM Trail") == []


@only("sqlite")
def test_a_script_file_is_read_as_editors_save_it(duly, database, define):
    define(file="sql/fill.sql")
    assert "No such file" in duly.run("job", status=1)["message"]
    path = duly.write("sql/fill.sql", "\ufeff-- fill\r\nINSERT INTO t VALUES (1, 'ä');\r\n")
    duly.run("job", cwd="/")
    assert duly.run("job", status=1)["message"].startswith("sql/fill.sql, line 2: UNIQUE")
    path.write_text("SELECT 'ä'", encoding="latin-1")
    assert "is not UTF-8" in duly.run("job", status=1)["message"]


@pytest.mark.parametrize("keys, message", [
    ({}, 'exactly one of "script"'),
    ({"script": "SELECT 1", "file": "a.sql"}, 'exactly one of "script"'),
    ({"script": " "}, "there is no SQL here"),
    ({"script": "SELECT 1", "params": {":days": 1}}, "colon only in the SQL"),
    ({"script": "SELECT 1", "params": {"due_at": 1}}, "is a fact of the run"),
])
def test_mistakes_in_the_job_are_named(duly, keys, message):
    file = {"connections": {"db": "a.db"}, "jobs": {"job": {"sql": {"connection": "db"} | keys}}}
    assert message in duly.refuses("check", duly.write("jobs.yaml", file))


def test_a_missing_sqlite_file_is_not_created(duly):
    duly.apply({"connections": {"db": "typo.db"}},
               job={"sql": {"connection": "db", "script": "SELECT 1"}})
    assert "typo.db: No such file" in duly.run("job", status=1)["message"]
    assert not (duly.folder / "typo.db").exists()


@only("postgres", "mysql")
def test_a_password_may_be_a_secret_and_is_never_shown(duly, database):
    job = {"sql": {"connection": "db", "script": "SELECT :word AS w",
                   "params": {"word": {"secret": "pw"}}}}
    url = database.url.replace(":" + PASSWORD, "")
    duly("secret", "set", "pw", input=PASSWORD)
    duly.apply({"connections": {"db": {"url": url, "password": {"secret": "pw"}}}}, job=job)
    duly.run("job")
    assert "w=" in log(duly) and PASSWORD not in log(duly)
    for wrong in ("un-known", "un@known", "un/known"):
        duly.apply({"connections": {"db": database.url.replace(PASSWORD, wrong)}}, job=job)
        message = duly.run("job", status=1)["message"]
        assert message.startswith('Cannot open the connection "db"') and "known" not in message


@only("mysql")
def test_a_server_without_tls_is_refused_when_the_url_asks_for_it(duly, database):
    duly.apply({"connections": {"db": database.url + "?ssl=true"}},
               job={"sql": {"connection": "db", "script": "SELECT 1"}})
    assert "SSL" in duly.run("job", status=1)["message"]


def test_a_query_is_a_precondition_for_any_job(duly, database):
    def guarded(query, **keys):
        return {"command": "echo >> ran",
                "precondition": {"connection": "db", "query": query} | keys}

    database.execute("CREATE TABLE t (id INT)")
    duly.apply({"connections": {"db": database.url}},
               holds=guarded("SELECT 2 > 1, 0;"), no=guarded("SELECT 1 > 2", otherwise="skip"),
               empty=guarded("SELECT id FROM t"), null=guarded("SELECT max(id) FROM t",
                                                               message="Nothing to do"),
               writes=guarded("INSERT INTO t VALUES (1) RETURNING id", otherwise="skip"))
    runs = {name: duly.run(name, status=None) for name in ("holds", "no", "empty", "null",
                                                           "writes")}
    assert [run["state"] for run in runs.values()] == [
        "succeeded", "skipped", "failed", "failed", "failed"]
    assert runs["empty"]["message"] == "The precondition does not hold: the query returned no row"
    assert runs["null"]["message"] == "Nothing to do"
    assert runs["writes"]["message"].startswith("The precondition failed: ")
    assert (len(duly.lines("ran")), ids(database)) == (1, [])
