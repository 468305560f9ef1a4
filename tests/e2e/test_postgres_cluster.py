"""Several nodes on one PostgreSQL database."""

import subprocess
import time

import pytest

import postgres_server
from harness import wait_for
from postgres_cluster import Cluster


@pytest.fixture
def cluster(tmp_path):
    with Cluster(tmp_path) as cluster:
        yield cluster


def test_ten_processes_make_the_tables_once(cluster):
    processes = [cluster.start("add", f"job{i}", "@daily", "--", "true", host=f"host{i}")
                 for i in range(10)]
    assert [process.wait() for process in processes] == [0] * 10
    assert cluster.sql("SELECT count(*) FROM duly.duly_store", "SELECT count(*) FROM duly.jobs",
                       r"\dt public.*") == "1\n10"


def test_a_newer_store_is_refused(cluster):
    cluster.duly("list")
    cluster.sql("UPDATE duly.duly_store SET version = version + 1")
    assert "upgrade Duly" in cluster.duly("tick", status=1).stderr


def test_a_database_that_cannot_hold_all_text_is_refused(cluster):
    server = postgres_server.server()
    url = server.url(server.new_database("TEMPLATE template0 ENCODING 'LATIN1'"))
    assert "LATIN1" in cluster.duly("list", store=url, status=2).stderr


def test_a_role_that_owns_only_the_schema_can_work(cluster):
    role = f"owner_{cluster.database}"
    cluster.sql(f"CREATE ROLE {role} LOGIN PASSWORD '{postgres_server.PASSWORD}'",
                f"CREATE SCHEMA duly AUTHORIZATION {role}")
    cluster.store = postgres_server.server().url(cluster.database, role)
    cluster.apply(hello={"command": "echo hello"})
    assert "hello" in cluster.duly("run", "hello", "--wait").stdout


def test_runs_go_to_the_nodes_that_their_jobs_name(cluster):
    cluster.serve("web-1")
    cluster.serve("web-2")
    cluster.serve("db-1", "--tag", "big")
    cluster.apply(tagged={"command": "echo from the big one", "hosts": ["big"]},
                  everywhere={"command": "true", "hosts": ["web-*"], "run_on": "all"},
                  nowhere={"command": "true", "hosts": ["mars"]})
    for job in "nowhere", "tagged", "everywhere":
        cluster.duly("run", job)

    wait_for(lambda: len(cluster.runs("everywhere", "succeeded")) == 2)
    assert sorted(run["node"] for run in cluster.runs("everywhere")) == ["web-1", "web-2"]
    [run] = wait_for(lambda: cluster.runs("tagged", "succeeded"))
    assert run["node"] == "db-1"
    assert cluster.duly("logs", run["id"], host="web-1").stdout == "from the big one\n"
    [run] = cluster.runs("nowhere", "queued")
    assert "mars" in run["message"]
    nodes = {node["name"]: node["tags"] for node in cluster.json("nodes") if node["live"]}
    assert nodes == {"db-1": ["big"], "web-1": [], "web-2": []}


def test_only_one_host_may_use_a_node_name(cluster):
    cluster.serve("one")
    cluster.duly("tick", host="one")
    refused = cluster.duly("serve", "--listen", "off", "--node", "one", host="two", status=1)
    assert "in use on another host" in refused.stderr


def test_nodes_share_due_times_and_a_fast_clock_fires_none_early(cluster):
    library = subprocess.check_output(["faketime", "now", "printenv", "LD_PRELOAD"], text=True)
    cluster.serve("fast", wrapper=["env", f"LD_PRELOAD={library.strip()}", "FAKETIME=+1h",
                                   "FAKETIME_DONT_FAKE_MONOTONIC=1"])
    cluster.add_heartbeat()
    cluster.wait_for_beat()
    cluster.serve("right")
    cluster.wait_for_beat()
    cluster.assert_each_beat_ran_once()
    assert all(due <= ran <= time.time() for due, ran in cluster.beats())


def test_everything_works_through_pgbouncer(cluster):
    cluster.store = postgres_server.pooler().url(cluster.database)
    cluster.serve("one")
    cluster.serve("two")
    cluster.sql("""SELECT duly.put_job('hello', '{"command": "echo hello"}')""")
    assert "hello" in cluster.duly("run", "hello", "--wait").stdout
    cluster.add_heartbeat()
    cluster.wait_for_beat()
    cluster.assert_each_beat_ran_once()
