"""Secrets, and the passwords of connections."""

import os
import pty
import shutil
import stat
import urllib.parse

import pytest

from harness import needs_root, wait_for

MARKER = "mArK3r/one two&thr33"
ENV = {"TOKEN": {"secret": "token"}}


def key_path(duly):
    return duly.folder / "store.db.d" / "secret.key"


def test_a_secret_is_set_listed_and_removed(duly):
    duly("secret", "set", "token", input="from standard input\r\n")
    duly.apply(job={"command": 'printf %s "$TOKEN" > seen', "env": ENV})
    duly.run("job")
    assert (duly.folder / "seen").read_bytes() == b"from standard input"
    assert stat.S_IMODE(key_path(duly).stat().st_mode) == 0o600
    assert [secret["name"] for secret in duly.json("secret", "list")] == ["token"]
    duly("secret", "remove", "token")
    assert duly.json("secret", "list") == []
    assert 'no secret "token"' in duly.refuses("secret", "remove", "token", status=None)


def test_a_terminal_is_asked_without_echo(duly):
    ours, theirs = pty.openpty()
    process = duly.start("secret", "set", "token", stdin=theirs, stdout=theirs, stderr=theirs)
    shown = b""
    while b"Value of token: " not in shown:
        shown += os.read(ours, 1000)
    os.write(ours, b"typed\n")
    while b"Set the secret" not in shown:
        shown += os.read(ours, 1000)
    process.finish()
    os.close(ours)
    os.close(theirs)
    assert b"typed" not in shown
    duly.apply(job={"command": 'test "$TOKEN" = typed', "env": ENV})
    duly.run("job")


@pytest.mark.parametrize("value", [b"a\0b", b"\xff", b"x" * 65537], ids=["nul", "bytes", "long"])
def test_what_cannot_be_a_secret_is_refused(duly, value):
    assert b"at most 64 KiB" in duly.refuses("secret", "set", "token", input=value, text=False)
    assert duly.json("secret", "list") == []


def test_a_secret_is_found_nowhere(duly):
    """It is printed in halves, reported, URL-encoded, and cut where messages are."""
    duly("secret", "set", "token", MARKER)
    script = duly.write("leak.sh", f"""
        echo "error=$TOKEN" >> "$DULY_REPORT"
        echo "count.$TOKEN=1" >> "$DULY_REPORT"
        printf 'error=%1992s%s\\n' . "$TOKEN" >> "$DULY_REPORT"
        printf '%192s%s\\n' . "$TOKEN" >> "$DULY_REPORT"
        echo {urllib.parse.quote(MARKER, safe="")} {urllib.parse.quote_plus(MARKER)}
        printf 'half %s' "${{TOKEN% *}}"
        until [ -e go ]; do sleep 0.05; done
        echo " ${{TOKEN#* }} done"
        printf '%0192d%s\\n' 0 "$TOKEN"
        exit 1""")
    duly.apply(job={"command": ["sh", str(script)], "env": ENV})
    service = duly.serve()
    duly("run", "job")
    wait_for(lambda: "half" in duly("logs", "job", status=None).stdout)
    duly.touch("go")
    duly.wait_for_runs("job", "failed")
    assert "*** ***\nhalf *** done\n" in duly("logs", "job").stdout

    commands = [["logs", 1], ["runs"], ["show", 1], ["show", "job"], ["list"], ["dump"],
                ["why", "job"], ["status"], ["secret", "list"], ["audit"]]
    answers = [duly(*command, "--json", status=None) for command in commands]
    duly("backup", "store.db.copy")
    files = [path.read_bytes() for path in duly.folder.glob("store.db*") if path.is_file()]
    service.stop()
    texts = [service.log, *(answer.stdout + answer.stderr for answer in answers)]
    assert len(files) >= 3 and any(b"half" in content for content in files)
    for content in [*files, *(text.encode() for text in texts)]:
        assert b"mArK3r" not in content and b"thr33" not in content


def test_an_empty_secret_masks_nothing(duly):
    assert "empty" in duly("secret", "set", "token", input="").stderr
    duly.apply(job={"command": 'echo "[${TOKEN-unset}] as it is"', "env": ENV})
    duly.run("job")
    assert duly("logs", "job").stdout == "[] as it is\n"


def test_a_missing_secret_is_warned_of_and_fails_the_run_by_name(duly):
    duly("secret", "set", "tokens", "x")
    path = duly.write("jobs.yaml", {"jobs": {"job": {"command": "touch ran", "env": ENV}}})
    for command in ("check", "apply"):
        warnings = duly(command, path).stderr
        assert warnings.count('the secret "token" is not set') == 1
        assert 'did you mean "tokens"?' in warnings
    assert 'The secret "token" is not set' in duly.run("job", status=1)["message"]
    assert not (duly.folder / "ran").exists()


@pytest.mark.parametrize("store", ["duly", "duly_on_postgres"])
def test_a_node_without_the_key_leaves_the_run_until_it_has_it(request, store):
    duly = request.getfixturevalue(store)
    first, second = duly.folder / "first.key", duly.folder / "second.key"
    duly("secret", "set", "token", "x", env={"DULY_SECRET_KEY_FILE": first})
    duly.env["DULY_SECRET_KEY_FILE"] = second
    duly.apply(needy={"command": 'test "$TOKEN" = x', "env": ENV}, plain={"command": "true"})
    duly("run", "needy")
    duly("tick")
    assert "has the key" in duly("why", "needy").stdout
    service = duly.serve()
    duly.run("plain")
    assert duly.states("needy") == ["queued"]
    assert "has the key" in duly("why", "needy").stdout
    shutil.copy(first, second)
    duly.run("plain")
    duly.wait_for_runs("needy", "succeeded")
    service.stop()


def test_a_secret_cannot_be_set_with_another_key(duly):
    duly("secret", "set", "one", "x")
    key_path(duly).unlink()
    assert "there is no key" in duly.refuses("secret", "set", "two", "y", status=1)
    key_path(duly).write_text("A" * 43 + "=\n")
    assert "is not the key" in duly.refuses("secret", "set", "two", "y", status=1)
    duly("secret", "remove", "one")
    duly("secret", "set", "two", "y")


@needs_root
def test_the_key_that_root_makes_belongs_to_the_stores_owner(duly):
    duly("list")
    os.chown(duly.store, 65534, 65534)
    duly("secret", "set", "token", "x")
    assert key_path(duly).stat().st_uid == 65534


def test_connections_are_stored_compared_and_dumped(duly):
    shop = {"url": "mysql://shop@localhost/shop", "password": {"secret": "shop"}}
    path = duly.write("app/jobs.yaml", {"connections": {"local": "data/app.db", "shop": shop}})
    assert 'the secret "shop" is not set' in duly("apply", path).stderr
    assert duly.json("dump")["connections"] == {
        "local": {"url": str(duly.folder / "app/data/app.db")}, "shop": shop}
    assert duly.json("apply", duly.write("dump.yaml", duly("dump").stdout))["changes"] == []


def test_a_password_in_a_url_is_masked_in_differences_and_errors(duly):
    good = duly.write("good.yaml", "connections: {shop: 'postgresql://ann:hunter2@db/shop'}")
    bad = duly.write("bad.yaml", "connections: {shop: 'oracle://ann:hunter2@db/shop'}")
    for shown in (duly("apply", good, "--dry-run").stdout, duly.refuses("check", bad),
                  duly("apply", good, "--dry-run", "--json").stdout,
                  duly("check", bad, "--json", status=2).stdout):
        assert "ann:*******@db" in shown and "hunter2" not in shown


def test_a_job_may_name_a_connection_from_anywhere_but_not_an_unknown_one(duly):
    def job(connection):
        return {"jobs": {"job": {"sql": {"connection": connection, "script": "SELECT 1"}}}}

    duly("apply", duly.write("late.yaml", job("shop") | {"connections": {"shop": "shop.db"}}))
    duly("check", duly.write("other.yaml", job("shop")))
    assert 'there is no connection named "shpo"; did you mean "shop"?' in duly.refuses(
        "check", duly.write("typo.yaml", job("shpo")))
