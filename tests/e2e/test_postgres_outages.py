"""A store that goes away, is locked or is full: the service recovers, and doubles nothing."""

import contextlib
import os
import resource
import sqlite3
import subprocess

import pytest

import postgres_server
from harness import wait_for
from postgres_cluster import Cluster
from postgres_proxy import Proxy


@pytest.fixture
def cluster(tmp_path):
    with Cluster(tmp_path) as cluster:
        yield cluster


@pytest.fixture
def proxy(cluster):
    """With a service behind it, which runs the heartbeat."""
    port = postgres_server.server().port
    with contextlib.closing(Proxy(port)) as proxy:
        cluster.serve("one", store=cluster.store.replace(f":{port}/", f":{proxy.port}/"))
        cluster.add_heartbeat()
        cluster.wait_for_beat()
        yield proxy


@pytest.mark.parametrize("when", ["before", "after"])
def test_a_connection_cut_at_a_commit_costs_nothing(cluster, proxy, when):
    for marker in b"running", b"succeeded":
        proxy.cut_commit(marker, when)
        wait_for(lambda: proxy.cut is None)
    cluster.assert_each_beat_ran_once()


def test_a_silent_server_ends_no_run(cluster, proxy):
    cluster.apply(long={"command": "touch began; until [ -e go ]; do sleep 0.1; done; touch done"})
    cluster.duly("run", "long")
    wait_for((cluster.folder / "began").exists)
    proxy.go_silent()
    wait_for(lambda: "no answer from the server" in cluster.log("one"))
    (cluster.folder / "go").touch()
    wait_for((cluster.folder / "done").exists)
    proxy.speak()
    cluster.assert_each_beat_ran_once()
    assert [run["state"] for run in cluster.runs("long")] == ["succeeded"]


def test_a_restart_of_the_server_costs_nothing(cluster):
    cluster.serve("one")
    cluster.add_heartbeat()
    cluster.wait_for_beat()
    postgres_server.server().stop()
    try:
        wait_for(lambda: "postgresql://" in cluster.log("one").partition("\n")[2])
    finally:
        postgres_server.server().start()
    cluster.assert_each_beat_ran_once()


@pytest.fixture
def small_disk():
    """A folder on a file system of its own, which holds the tablespace "small"."""
    server = postgres_server.server()
    disk = server.folder / "small"
    disk.mkdir()
    options = f"size=16m,mode=700,uid={server.folder.stat().st_uid}"
    if subprocess.run(["mount", "-t", "tmpfs", "-o", options, "none", disk]).returncode:
        pytest.skip("cannot mount here")
    try:
        postgres_server.sql(server.url("postgres"), f"CREATE TABLESPACE small LOCATION '{disk}'")
        yield disk
    finally:
        subprocess.run(["umount", "--lazy", disk], check=True)


def test_a_full_disk_under_the_server_costs_nothing(tmp_path, small_disk):
    server = postgres_server.server()
    store = server.url(server.new_database("TABLESPACE small"))
    with Cluster(tmp_path, store) as cluster:
        cluster.serve("one")
        cluster.add_heartbeat()
        cluster.apply(loud={"command": "touch began; until [ -e go ]; do sleep 0.1; done; "
                                       "seq 100000; touch done"})
        cluster.duly("run", "loud")
        wait_for((cluster.folder / "began").exists)
        with pytest.raises(OSError, match="No space"):
            (small_disk / "filler").write_bytes(bytes(16 << 20))
        (cluster.folder / "go").touch()
        wait_for((cluster.folder / "done").exists)
        wait_for(lambda: "No space left" in cluster.log("one"))
        (small_disk / "filler").unlink()
        cluster.assert_each_beat_ran_once()
        assert [run["state"] for run in cluster.runs("loud")] == ["succeeded"]
        assert cluster.duly("logs", "loud").stdout.split() == [str(n + 1) for n in range(100000)]
    postgres_server.sql(server.url("postgres"), f"DROP DATABASE {store.rpartition('/')[2]} (FORCE)",
                        "DROP TABLESPACE small")


def test_a_silent_host_in_the_url_is_passed_over(cluster):
    port = postgres_server.server().port
    with contextlib.closing(Proxy(port)) as proxy:
        proxy.go_silent()
        url = cluster.store.replace("@", f"@127.0.0.1:{proxy.port},") + "?connect_timeout=2"
        assert cluster.json("list", store=url) == []


def test_a_writer_that_stops_reading_is_ended(cluster):
    cluster.duly("list")
    command = postgres_server.psql(cluster.store, "BEGIN",
                                   "SELECT pg_advisory_xact_lock(1685417081, 1)",
                                   "COPY (SELECT generate_series(1, 1e9)) TO STDOUT")
    with subprocess.Popen(command, stdout=subprocess.PIPE) as holder:
        wait_for(lambda: cluster.sql("SELECT pid FROM pg_stat_activity WHERE"
                                     " wait_event = 'ClientWrite' AND query LIKE 'COPY%'"))
        cluster.duly("add", "a", "@daily", "--", "true")
        holder.kill()


def test_status_names_the_holder_of_a_sqlite_store(tmp_path):
    with Cluster(tmp_path, "duly.db") as cluster:
        cluster.serve("one")
        cluster.add_heartbeat()
        with contextlib.closing(sqlite3.connect(tmp_path / "duly.db")) as holder:
            holder.execute("BEGIN IMMEDIATE")
            assert f"(pid {os.getpid()})" in cluster.duly("status", status=1).stdout
            wait_for(lambda: "holding the store" in cluster.log("one"))
        cluster.assert_each_beat_ran_once()


def test_a_sqlite_store_that_cannot_grow_is_waited_for(tmp_path):
    with Cluster(tmp_path, "duly.db") as cluster:
        service = cluster.serve("one")
        cluster.add_heartbeat()
        cluster.wait_for_beat()
        limit = (tmp_path / "duly.db-wal").stat().st_size, resource.RLIM_INFINITY
        before = resource.prlimit(service.pid, resource.RLIMIT_FSIZE, limit)
        wait_for(lambda: "disk" in cluster.log("one"))
        resource.prlimit(service.pid, resource.RLIMIT_FSIZE, before)
        cluster.assert_each_beat_ran_once()
