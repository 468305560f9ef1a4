"""Exports to FTP and SFTP servers."""

import contextlib
import socket

from exporting import define, failure, fill, filled_csv, names_in, on_sqlite
from file_servers import FtpServer, only
from http_mock import make_certificate

pytestmark = on_sqlite


def test_a_feed_is_sent_replaced_and_guarded_against_an_empty_result(duly, database, file_server):
    fill(database, 25)
    name = 'the "é" feed.csv'
    define(duly, database, to=file_server.remote(name), key="id", job={"chunk": 10})
    for count in 25, 5:
        database.execute(f"DELETE FROM item WHERE id >= {count}")
        assert duly.run("feed")["counts"]["rows"] == count
        assert (file_server.folder / name).read_bytes() == filled_csv(count)
    database.execute("DELETE FROM item")
    assert duly.run("feed", status=None)["state"] == "needs_confirmation"
    assert names_in(file_server.folder) == [name]
    (file_server.folder / name).unlink()
    duly.run("feed")
    assert (file_server.folder / name).read_bytes() == filled_csv(0)
    duly.run("feed")
    (file_server.folder / name).write_bytes(b"id\r\n123\r\n")
    assert duly.run("feed", status=None)["state"] == "needs_confirmation"
    assert list(duly.folder.rglob("*.part")) == []


@only("ftp")
def test_the_target_is_never_written_to_but_renamed_to(duly, database, file_server):
    (file_server.folder / "in").mkdir()
    define(duly, database, "SELECT 1", to=file_server.remote("in/feed.csv"))
    temporary = f"feed.csv.duly-{duly.run('feed')['id']}-1.part"
    assert [line for line in file_server.commands if "feed" in line] == [
        f"STOR {temporary}", f"RNFR {temporary}", "RNTO feed.csv"]
    assert names_in(file_server.folder / "in") == ["feed.csv"]


def test_the_old_file_stays_where_renaming_is_not_allowed(duly, database):
    with contextlib.closing(FtpServer(duly.folder / "ftp", rights="elrdw")) as server:
        (server.folder / "feed.csv").write_text("old")
        define(duly, database, "SELECT 1", to=server.remote("feed.csv"))
        assert "cannot replace ftp://127.0.0.1" in failure(duly)
    assert names_in(server.folder) == ["feed.csv"]
    assert (server.folder / "feed.csv").read_text() == "old"


@only("ftp")
def test_a_wrong_password_is_tried_once_and_never_shown(duly, database, file_server):
    duly("secret", "set", "ftp", input="a-wrong-one")
    define(duly, database, "SELECT 1",
           to=file_server.remote("feed.csv") | {"password": {"secret": "ftp"}})
    assert failure(duly) == (f"cannot upload to ftp://127.0.0.1:{file_server.port}/feed.csv: "
                             "the server refused the login")
    assert file_server.commands.count("PASS a-wrong-one") == 1


@only("ftpes")
def test_an_unknown_certificate_gets_no_password(duly, database, file_server):
    for trusted in None, str(make_certificate(duly.folder / "other.pem")):
        define(duly, database, "SELECT 1", to=file_server.remote("a.csv") | {"ca_file": trusted})
        assert "certificate" in failure(duly)
    assert not any(line.startswith("PASS") for line in file_server.commands)


@only("sftp")
def test_the_host_key_must_be_listed_or_pinned(duly, database, file_server):
    ssh = file_server.ssh

    def trusting(**keys):
        define(duly, database, "SELECT 1", to=file_server.remote("feed.csv") | keys)

    for keys, message in [
            ({"known_hosts": ssh.known_hosts("stranger")}, "not the one in `known_hosts`"),
            ({"known_hosts": str(duly.write("empty", ""))}, "is not listed"),
            ({"known_hosts": "missing"}, "needs a `host_key` or `known_hosts`"),
            ({"host_key": ssh.fingerprint("stranger")}, ssh.fingerprint("ecdsa")[7:]),
            ({"key_file": str(ssh.folder / "stranger")}, "refused the login")]:
        trusting(**keys)
        assert message in failure(duly)
    assert names_in(file_server.folder) == []
    trusting(known_hosts=None, host_key=ssh.fingerprint("ecdsa"),
             url=f"sftp://127.0.0.1:{ssh.port}/~/{file_server.folder.name}/feed.csv")
    duly.run("feed")
    assert names_in(file_server.folder) == ["feed.csv"]


def test_a_cancel_ends_the_wait_for_a_silent_server(duly, database):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(60)
        define(duly, database, "SELECT 1", to=f"ftp://127.0.0.1:{silent.getsockname()[1]}/a.csv")
        duly.serve()
        duly("run", "feed")
        with silent.accept()[0]:
            duly("cancel", duly.runs("feed")[0]["id"])
            duly.wait_for_runs("feed", "cancelled")
    assert list(duly.folder.rglob("*.part")) == []
