"""The fixtures of the end-to-end tests. harness.py has what they can do."""

import contextlib

import pytest

import databases
import file_servers
import postgres_server
from api import Api
from harness import Duly
from mail_server import MailServer


@pytest.fixture
def duly(tmp_path):
    """Duly on a SQLite store of its own."""
    with contextlib.closing(Duly(tmp_path)) as duly:
        yield duly


@pytest.fixture
def duly_on_postgres(tmp_path):
    server = postgres_server.server()
    with contextlib.closing(Duly(tmp_path, server.url(server.new_database()))) as duly:
        yield duly


@pytest.fixture(params=databases.DIALECTS)
def database(request, tmp_path):
    """Each of the three in turn; see also databases.only."""
    return databases.new_database(request.param, tmp_path)


@pytest.fixture(params=["ftp", "ftpes", "ftps", "sftp"])
def file_server(request, tmp_path):
    with contextlib.closing(file_servers.new_file_server(request.param, tmp_path)) as server:
        yield server


@pytest.fixture
def smtp():
    with contextlib.closing(MailServer()) as server:
        yield server


def served(duly):
    """Stopping the service shows what it leaked."""
    api = Api(duly)
    yield api
    duly.touch("go")
    api.service.stop()


@pytest.fixture
def api(duly):
    yield from served(duly)


@pytest.fixture(params=["duly", "duly_on_postgres"])
def any_api(request):
    yield from served(request.getfixturevalue(request.param))
