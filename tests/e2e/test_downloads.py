"""Fetching an import's file from a server."""

import pytest

from exporting import on_sqlite
from http_mock import Site, make_certificate

pytestmark = on_sqlite
FILE = "id\n1\n2\n"


@pytest.fixture
def fetch(duly, database):
    database.execute("CREATE TABLE item (id integer PRIMARY KEY)")

    def run(source, status=0):
        load = {"connection": "shop", "from": source, "table": "item", "key": "id",
                "mode": "upsert"}
        duly.apply({"connections": {"shop": database.url}}, load={"import": load})
        return duly.run("load", status=status)

    return run


def test_a_file_comes_from_each_kind_of_server(fetch, file_server):
    assert "cannot download" in fetch(file_server.remote("in.csv"), status=1)["message"]
    (file_server.folder / "in.csv").write_text(FILE)
    assert fetch(file_server.remote("in.csv"))["counts"]["created"] == 2


def test_credentials_do_not_follow_a_redirect_to_another_origin(fetch):
    with Site() as first, Site() as second:
        first.routes["/"] = lambda request: request.reply(status=302, Location=second.url)
        second.routes["/"] = lambda request: request.reply(FILE)
        fetch({"url": first.url + "/", "user": "me", "password": "hush-hush"})
        fetch({"url": first.url.replace("//", "//me@") + "/", "password": "hush-hush"})
    assert ["Authorization" in request.headers for request in first.requests + second.requests] == [
        True, True, False, False]


def test_https_is_verified_and_never_left(fetch, tmp_path):
    certificate = str(make_certificate(tmp_path / "site.pem"))
    with Site(certificate) as safe, Site() as plain:
        safe.routes["/a"] = lambda request: request.reply(FILE)
        safe.routes["/b"] = lambda request: request.reply(status=302, Location=plain.url)
        assert "certificate" in fetch(safe.url + "/a", status=1)["message"]
        fetch({"url": safe.url + "/a", "ca_file": certificate})
        fetch({"url": safe.url + "/b", "ca_file": certificate}, status=1)
    assert len(safe.to("/b")) == 1 and plain.requests == []


def test_only_a_whole_file_within_the_limit_is_taken(fetch, database):
    def promising(size):
        def answer(request):
            request.start(**{"Content-Length": size})
            request.send(FILE.encode())
            request.hang_up()
        return answer

    with Site() as site:
        for answer, cause in [(promising(100), "bytes remaining"),
                              (promising(2 ** 50), "larger than the limit"),
                              (lambda request: request.reply(FILE, status=206), "status 206")]:
            site.routes["/a?token=hush"] = answer
            message = fetch(site.url + "/a?token=hush", status=1)["message"]
            assert cause in message and "hush" not in message
    assert database.rows("SELECT * FROM item") == []
