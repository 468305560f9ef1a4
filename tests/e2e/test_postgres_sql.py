"""Jobs from SQL."""

import json
import random
import subprocess

import pytest

import postgres_server
from harness import wait_for
from postgres_cluster import Cluster


@pytest.fixture
def cluster(tmp_path):
    with Cluster(tmp_path) as cluster:
        cluster.duly("list")
        yield cluster


def put(name, definition=None, **keys):
    text = json.dumps({"command": "true", **keys} if definition is None else definition)
    return f"SELECT duly.put_job('{name}', '{text}')"


def errors(cluster):
    """The same in the command line and in the view."""
    listed = {job["name"]: job["error"] for job in cluster.json("list")}
    assert listed == json.loads(cluster.sql("SELECT json_object_agg(name, error) FROM duly.jobs"))
    return {name: error for name, error in listed.items() if error}


def test_a_job_shows_at_once_and_keeps_its_id(cluster):
    shown = "SELECT id, schedule, pending, next_due_at > now() FROM duly.jobs"
    job_id, row = cluster.sql("BEGIN", put("a", schedule="@daily"), shown, "COMMIT").split("\n")
    assert row == f"{job_id}|@daily|t|"
    assert cluster.json("show", "a")["id"] == int(job_id)
    assert cluster.sql(shown) == f"{job_id}|@daily|f|t"
    assert cluster.sql(put("a", schedule="@hourly")) == job_id
    assert cluster.json("show", "a")["schedule"] == "@hourly"
    assert cluster.sql("SELECT duly.remove_job('a')", "SELECT duly.remove_job('a')") == "t\nf"
    assert cluster.json("list") == []


def test_a_service_runs_what_is_committed_and_waits_for_no_caller(cluster):
    cluster.serve("one")
    with subprocess.Popen(postgres_server.psql(cluster.store), text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as caller:
        print("BEGIN;", put("a", command="false"), ";", put("ghost"), ";",
              "SELECT duly.run_job('a'), 'open';", file=caller.stdin, flush=True)
        while "open" not in caller.stdout.readline():
            assert caller.poll() is None
        cluster.sql(put("a", command="echo count.rows=3 >> $DULY_REPORT"),
                    "SELECT duly.run_job('a')")
        wait_for(lambda: cluster.sql("SELECT state FROM duly.runs") == "succeeded")
        caller.communicate("ROLLBACK;")
    assert [job["name"] for job in cluster.json("list")] == ["a"]
    assert cluster.sql("SELECT job, trigger, node, exit_code, counts, started_at <= finished_at,"
                       " finished_at BETWEEN now() - interval '1 min' AND now()"
                       " FROM duly.runs") == 'a|manual|one|0|{"rows": 3}|t|t'


def test_a_time_that_passes_before_anyone_looks_still_fires(cluster):
    soon = "to_char(now() at time zone 'UTC' + '1.5 s', 'YYYY-MM-DD HH24:MI:SS')"
    cluster.sql("SELECT duly.put_job('a', jsonb_build_object('command', 'true', 'timezone', 'UTC',"
                f" 'schedule', 'once at ' || {soon}))", "SELECT pg_sleep(1.6)")
    cluster.duly("tick")
    assert cluster.sql("SELECT state FROM duly.runs") == "succeeded"


def test_a_bad_definition_is_that_jobs_error_and_nobody_elses(cluster):
    cluster.sql("BEGIN", put("hour", schedule="0 25 * * *"), put("bad name"), put("list", [1]),
                put("number", 7), put("past", schedule="once at 2001-01-01 00:00"),
                put("orphan", after="nobody"), put("good"),
                "SELECT duly.run_job('hour'), duly.run_job('good')", "COMMIT")
    cluster.duly("tick")
    found = errors(cluster)
    assert set(found) == {"hour", "bad name", "list", "number", "past", "orphan"}
    assert "25" in found["hour"]
    assert found["hour"] in cluster.duly("show", "hour").stdout
    assert found["hour"] in cluster.duly("status", status=1).stdout
    assert cluster.sql("SELECT job, state FROM duly.runs ORDER BY id") == (
        "hour|skipped\ngood|succeeded")

    cluster.sql(put("hour", schedule="0 23 * * *"), put("nobody"))
    cluster.duly("remove", "bad name", "list", "number", "past")
    assert errors(cluster) == {}
    cluster.duly("status")


def test_after_may_look_ahead_but_not_in_a_circle(cluster):
    cluster.sql("BEGIN", put("c", after="b"), put("b", after="a"), put("a"), "COMMIT")
    assert errors(cluster) == {}
    cluster.sql(put("a", after="c"))
    [(name, error)] = errors(cluster).items()
    assert name == "a" and "cycle" in error
    cluster.apply(other={"command": "true", "after": "b"})

    cluster.sql(put("b"))
    assert errors(cluster) == {}
    cluster.sql("SELECT duly.run_job('b')")
    cluster.duly("tick")
    assert cluster.sql("SELECT string_agg(job, ' ' ORDER BY job) FROM duly.runs"
                       " WHERE state = 'succeeded'") == "a b c other"


def test_a_removed_job_leaves_its_name_while_another_follows_it(cluster):
    cluster.sql(put("a", schedule="@daily"), put("b", after="a"), "SELECT duly.remove_job('a')")
    assert errors(cluster) == {"a": 'it was removed, but job "b" still runs after it'}
    cluster.sql("SELECT duly.remove_job('b')")
    assert cluster.json("list") == []


def test_more_jobs_than_one_batch_all_arrive(cluster):
    cluster.sql("""SELECT count(duly.put_job('job' || n, '{"command": "true"}'))"""
                " FROM generate_series(1, 2500) n")
    assert cluster.json("status")["jobs"]["total"] == 2500


@pytest.mark.parametrize("call, cause", [
    ("run_job('a')", 'there is no job "a"'),
    ("put_job('', '{}')", "needs a name"),
    ("put_job(repeat('x', 5000), '{}')", "needs a name"),
    ("put_job('a', NULL)", "needs a definition"),
])
def test_what_cannot_be_kept_is_refused_at_once(cluster, call, cause):
    with pytest.raises(RuntimeError, match=cause):
        cluster.sql(f"SELECT duly.{call}")


def test_nobody_may_call_until_granted(cluster):
    role = f"shop_{cluster.database}"
    cluster.sql(f"CREATE ROLE {role} LOGIN PASSWORD '{postgres_server.PASSWORD}'",
                f"GRANT USAGE ON SCHEMA duly TO {role}")
    url = postgres_server.server().url(cluster.database, role)
    calls = [put("a"), "SELECT duly.run_job('a')", "SELECT duly.remove_job('b')"]
    for statement in *calls, "TABLE duly.jobs", "TABLE duly.runs":
        with pytest.raises(RuntimeError, match="permission denied"):
            postgres_server.sql(url, statement)

    cluster.sql(f"GRANT EXECUTE ON FUNCTION duly.put_job, duly.remove_job, duly.run_job TO {role}")
    postgres_server.sql(url, *calls)
    cluster.duly("tick")
    cluster.sql(f"GRANT SELECT ON duly.jobs, duly.runs TO {role}")
    assert postgres_server.sql(url, "SELECT creator, state FROM duly.jobs JOIN duly.runs"
                                    " ON job_id = jobs.id") == f"{role}|succeeded"


def test_the_longest_hosts_fit_the_queue_and_longer_ones_are_refused(cluster):
    noise = random.Random(1)
    hosts = [noise.randbytes(33).hex()[:65] for _ in range(31)]
    cluster.sql(put("most", hosts=[*hosts[:30], "x" * 20], group=noise.randbytes(64).hex()),
                put("more", hosts=hosts), "SELECT duly.run_job('most')")
    assert list(errors(cluster)) == ["more"]
    assert cluster.sql("SELECT state FROM duly.runs") == "queued"
