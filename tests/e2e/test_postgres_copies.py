"""duly migrate and duly backup."""

import stat

import pytest

import postgres_server
from postgres_cluster import Cluster


@pytest.fixture
def cluster(tmp_path):
    with Cluster(tmp_path) as cluster:
        yield cluster


def contents(cluster, store):
    return (cluster.json("list", store=store), cluster.runs("hello", store=store),
            cluster.duly("logs", "hello", store=store).stdout,
            cluster.json("config", "list", store=store))


def test_migrating_carries_everything_between_all_kinds_of_store(cluster):
    server = postgres_server.server()
    stores = ["first.db", cluster.store, server.url(server.new_database()), "back.db", "last.db"]
    cluster.store = stores[0]
    cluster.duly("config", "set", "timezone", "Asia/Tokyo")
    cluster.apply(hello={"schedule": "@yearly", "command": "echo grüß dich"})
    for number, target in enumerate(stores[1:]):
        cluster.duly("run", "hello", "--wait")
        cluster.duly("add", f"more{number}", "@yearly", "--", "true")
        copied = cluster.json("migrate", "--to", target)
        assert (copied["jobs"], copied["runs"]) == (number + 2, number + 1)
        assert contents(cluster, target) == contents(cluster, cluster.store)
        cluster.store = target


def test_migrating_refuses_a_used_target_and_a_live_source(cluster):
    cluster.duly("add", "mine", "@daily", "--", "true", store="used.db")
    assert "jobs or runs" in cluster.duly("migrate", "--to", "used.db", status=1).stderr
    assert [job["name"] for job in cluster.json("list", store="used.db")] == ["mine"]
    cluster.serve("one")
    assert "Stop every" in cluster.duly("migrate", "--to", "new.db", status=1).stderr
    assert not (cluster.folder / "new.db").exists()


@pytest.mark.parametrize("store", [None, "live.db"], ids=["postgres", "sqlite"])
def test_a_backup_of_a_live_store_is_a_private_store(tmp_path, store):
    with Cluster(tmp_path, store) as cluster:
        cluster.serve("one")
        cluster.apply(hello={"command": "echo hello"})
        cluster.duly("run", "hello", "--wait")
        cluster.duly("backup", "copy.db")
        [copy] = tmp_path.glob("copy.db*")
        assert stat.S_IMODE(copy.stat().st_mode) == 0o600
        assert contents(cluster, "copy.db") == contents(cluster, None)

        assert "--force" in cluster.duly("backup", "copy.db", status=1).stderr
        cluster.duly("run", "hello", "--wait")
        assert cluster.json("backup", "copy.db", "--force")["runs"] == 2
        if store:
            assert "in use" in cluster.duly("backup", store, "--force", status=1).stderr
