"""Imports from FTP and SFTP servers."""

import subprocess

import pytest

from exporting import on_sqlite
from file_servers import only

pytestmark = on_sqlite
ROWS = [("1", "Grüße"), ("2", "two\nlines")]
NAME = "the é list.csv"


@pytest.fixture
def fetch(duly, database, file_server):
    """Runs an import of NAME, with more keys under `from`."""
    database.execute("CREATE TABLE item (id integer PRIMARY KEY, name text)")
    (file_server.folder / NAME).write_text('id,name\n1,Grüße\n2,"two\nlines"\n')

    def fetch(name=NAME, status=0, **keys):
        duly.apply({"connections": {"shop": database.url}}, items={"import": {
            "connection": "shop", "table": "item", "from": file_server.remote(name) | keys}})
        return duly.run("items", status=status)["message"]
    return fetch


def test_a_file_is_fetched_and_a_missing_one_or_a_folder_changes_nothing(
        database, file_server, fetch):
    fetch()
    (file_server.folder / "folder").mkdir()
    for name in "missing.csv", "folder":
        assert "cannot download" in fetch(name, status=1)
    assert database.rows("SELECT * FROM item") == ROWS


@only("ftps", "ftpes")
def test_no_data_travels_in_the_clear_if_the_server_will_not_protect_it(file_server, fetch):
    file_server.handler.tls_data_required = False
    file_server.handler.ftp_PROT = lambda handler, level: handler.respond("536 Not here.")
    assert "does not protect" in fetch(status=1)
    assert not any(line.startswith("RETR") for line in file_server.commands)


@only("sftp")
def test_a_password_logs_in_over_ssh(database, fetch):
    assert "refused the login" in fetch(status=1, key_file=None, password="another")
    fetch(key_file=None)
    assert database.rows("SELECT * FROM item") == ROWS


@only("sftp")
@pytest.mark.parametrize("is_hashed", [False, True])
def test_known_hosts_is_read_as_ssh_reads_it(duly, file_server, fetch, is_hashed):
    ssh = file_server.ssh
    here = f"[127.0.0.1]:{ssh.port}"

    def listing(*entries):
        path = duly.write("known_hosts", "# A comment\n" + "".join(
            f"{hosts} {(ssh.folder / f'{key}.pub').read_text()}" for hosts, key in entries))
        if is_hashed:
            subprocess.run(["ssh-keygen", "-H", "-f", path], check=True, capture_output=True)
        return str(path)

    fetch(known_hosts=listing(("other.example.org", "ecdsa"), ("@cert-authority *", "stranger"),
                              (here, "rsa"), (f"alias,{here}", "host")))
    for entries in [("127.0.0.2", "host")], [(here, "host"), ("@revoked *", "host")]:
        assert "is not listed" in fetch(status=1, known_hosts=listing(*entries))


@only("sftp")
def test_an_rsa_key_works_or_the_message_says_what_does(file_server, fetch):
    message = fetch(status=None, key_file=str(file_server.ssh.folder / "rsa"))
    assert "2 created" in message or "Ed25519" in message
