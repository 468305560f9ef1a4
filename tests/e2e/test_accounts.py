"""Tokens, accounts, the audit log and the store's privacy, from the command line."""

import re
import stat

import pytest

from harness import wait_for
from postgres_server import USER, sql

PASSWORD = "correct horse"


@pytest.fixture(params=["duly", "duly_on_postgres"])
def either(request):
    duly = request.getfixturevalue(request.param)
    duly.env["SUDO_USER"] = None
    return duly


def trail(duly, *options):
    """Oldest first."""
    return duly.json("audit", "--limit", 0, *options)[::-1]


def actions(duly, *options):
    return [(entry["action"], entry["job"]) for entry in trail(duly, *options)]


def test_a_token_is_printed_once_and_alone(either):
    done = either("token", "create", "deploy", "--role", "operator", "--expires", "90d")
    assert re.fullmatch(r"duly_[0-9a-f]{64}\n", done.stdout) and not done.stderr
    [token] = either.json("token", "list")
    assert (token["name"], token["role"], "token" in token) == ("deploy", "operator", False)
    assert "already" in either.refuses("token", "create", "deploy", "--role", "admin", status=1)
    either("token", "revoke", "deploy")
    assert "no tokens" in either("token").stdout


@pytest.mark.parametrize("arguments, cause", [
    (["token", "create", "a"], "give --role"),
    (["token", "create", "a", "--role", "local"], "not viewer, operator, admin, tick or worker"),
    (["token", "create", "a\n", "--role", "admin"], "a token's name"),
    (["token", "create", "a", "--role", "admin", "--expires", "30"], "--expires"),
    (["token", "create", "a", "--role", "admin", "--expires", "0"], "above 0"),
    (["token", "revoke", "a"], "no token"),
    (["user", "add", "ann", "--role", "admin"], "e-mail address"),
    (["user", "add", "Ann <ann@example.org>", "--role", "admin"], "e-mail address"),
    (["user", "add", "ann\u200b@example.org", "--role", "admin"], "e-mail address"),
    (["user", "password", "ann@example.org", PASSWORD], "usage"),
    (["user", "logout", "7"], "no session 7"),
])
def test_bad_input_is_named_and_changes_nothing(duly, arguments, cause):
    assert cause in duly.refuses(*arguments)
    assert trail(duly) == []


def test_accounts_are_managed_in_any_letter_case(either):
    assert either.json("user", "list") == []
    either("user", "add", "Ann@Example.org", "--role", "viewer")
    assert "already" in either.refuses("user", "add", "ANN@example.org", "--role", "admin",
                                       status=1)
    either("user", "role", "ann@EXAMPLE.org", "admin")
    assert "10 characters" in either.refuses("user", "password", "ann@example.org", input="a\n")
    either("user", "password", "ann@example.org", input=PASSWORD + "\r\n")
    [ann] = either.json("user", "list")
    assert (ann["email"], ann["role"], ann["has_password"]) == ("ann@example.org", "admin", True)
    assert either.json("login")["email"] == "ann@example.org"
    either("user", "add", "bob@example.org", "--role", "admin")
    assert "name one" in either.refuses("login")
    either("user", "remove", "ann@example.org")
    assert [user["email"] for user in either.json("user")] == ["bob@example.org"]


def test_no_secret_reaches_the_store_or_the_audit_log(duly):
    token = duly("token", "create", "a", "--role", "admin").stdout.strip()
    code = duly("login").stdout.strip().partition("#")[2]
    duly("user", "add", "ann@example.org", "--role", "admin")
    duly("user", "password", "ann@example.org", input=PASSWORD)
    duly("secret", "set", "shop", input="sealed-value")
    stored = b"".join(path.read_bytes() for path in duly.folder.glob("store.db*") if path.is_file())
    assert b"ann@example.org" in stored
    assert not [text for text in (token, code, PASSWORD, "sealed-value") if text.encode() in stored]
    assert [action for action, _ in actions(duly)] == [
        "tokens.create", "links.create", "users.add", "users.password", "secrets.set"]


def test_links_start_at_the_public_url_and_settings_are_recorded_without_passwords(duly):
    duly("config", "set", "public_url", "https://example.org/duly/")
    assert re.fullmatch(r"https://example.org/duly/login#\w+\n", duly("login").stdout)
    duly("config", "set", "mail.url", "smtp://ann@127.0.0.1:25")
    assert [entry["details"].get("value") for entry in trail(duly)] == [
        "https://example.org", None, "(a URL)"]


def test_the_audit_log_has_who_did_what_with_the_earlier_definition(either):
    either("add", "backup", "@yearly", "--", "old.sh")
    either("edit", "backup", "--set", "command=new.sh")
    either("run", "backup", env={"SUDO_USER": "behind-sudo"})
    either("cancel", 1)
    either.refuses("cancel", 1, status=1)
    for verb in "pause", "resume", "skip", "disable", "disable", "remove":
        either(verb, "backup")
    either("config", "set", "chunk.size", 7)

    entries = trail(either, "--diff")
    assert [entry["action"] for entry in entries] == [
        "jobs.create", "jobs.update", "jobs.run", "runs.cancel", "jobs.pause", "jobs.resume",
        "jobs.skip", "jobs.disable", "jobs.remove", "config.set"]
    assert trail(either, "--diff", "--job", "backup") == entries[:-1]
    assert entries[-1]["details"] == {"key": "chunk.size", "value": "7"}
    assert (entries[-2]["before"]["command"], entries[-2]["after"]) == ("new.sh", None)
    [run] = trail(either, "--actor", "Behind-Sudo")
    assert (run["via"], run["origin"], run["details"]) == ("cli", "behind-sudo", {"run": 1})
    assert actions(either, "--from", "1h ago", "--to", "in 1h") == actions(either)
    assert actions(either, "--to", "1h ago") == actions(either, "--from", "in 1h") == []
    assert "    - command: old.sh\n    + command: new.sh\n" in either("audit", "--diff").stdout
    assert len(either("audit", "--limit", 2).stdout.splitlines()) == 1 + 2


def test_a_large_apply_records_what_differs_and_no_more(either):
    awkward = 'echo "{a,b}" \\ NULL \u00fc'
    jobs = {f"job-{n}": {"command": f"{awkward} {n}"} for n in range(1100)}
    path = either.write("jobs.json", {"jobs": jobs})
    either("apply", path)
    either("apply", path)
    created = actions(either)
    assert created == [("jobs.create", name) for name in jobs]

    jobs["job-250"]["command"] = "changed"
    del jobs["job-999"]
    either.write("jobs.json", {"jobs": jobs, "groups": {"data": {"slots": 7}}})
    changes = either.json("apply", path, "--prune", "--dry-run")["changes"]
    assert [changes[1][side]["command"] for side in ("before", "after")] == [
        f"{awkward} 250", "changed"]
    either("apply", path, "--prune")
    assert actions(either)[len(created):] == [
        ("jobs.apply", None), ("jobs.update", "job-250"), ("jobs.remove", "job-999")]
    stored = either.json("dump")["jobs"]
    assert {name: {"command": job["command"]} for name, job in stored.items()} == jobs


def test_a_change_of_a_followed_file_is_recorded_as_that(duly):
    path = duly.write("jobs.yaml", {"jobs": {"a": {"command": "old"}}})
    duly.serve(path)
    duly.write("jobs.yaml", {"jobs": {"a": {"command": "new"}}})
    wait_for(lambda: len(trail(duly, "--job", "a")) == 2)
    change = trail(duly, "--job", "a")[-1]
    assert (change["action"], change["via"], change["origin"]) == ("jobs.update", "file", str(path))


def test_requests_from_sql_are_recorded_with_their_role(duly_on_postgres):
    duly = duly_on_postgres
    duly("list")
    sql(duly.store, """SELECT duly.put_job('a', '{"command": "true"}')""",
        """SELECT duly.put_job('a', '{"comand": "true"}')""",
        "SELECT duly.run_job('a')", "SELECT duly.remove_job('a')")
    assert [(entry["action"], entry["actor"], entry["via"]) for entry in trail(duly)] == [
        (f"jobs.{action}", USER, "sql") for action in ("create", "update", "run", "remove")]


def test_tokens_accounts_and_the_audit_log_survive_a_migration(duly, duly_on_postgres):
    duly("token", "create", "a", "--role", "admin")
    duly("user", "add", "ann@example.org", "--role", "viewer")
    duly("migrate", "--to", duly_on_postgres.store)
    for command in "token", "user":
        assert duly_on_postgres.json(command) == duly.json(command) != []
    *copied, last = trail(duly_on_postgres)
    assert (copied, last["action"]) == (trail(duly), "store.migrate")
    duly_on_postgres("token", "revoke", "a")


def test_the_store_and_run_folders_are_private_whatever_the_umask(either):
    private = either.folder / "private"
    either.env["XDG_STATE_HOME"] = private / "state"
    if "://" not in either.store:
        either.store = private / "deep" / "store.db"
    either.serve(umask=0)
    either("add", "a", "@yearly", "--", "mkdir -m 700 $DULY_RUN_DIR/kept", umask=0)
    either.run("a", umask=0)
    either("secret", "set", "a", "b", umask=0)
    either("user", "add", "ann@example.org", "--role", "admin", umask=0)
    either("user", "password", "ann@example.org", input=PASSWORD, umask=0)
    either("backup", private / "copy.db", umask=0)

    paths = [path for path in (private, *private.rglob("*")) if not path.is_symlink()]
    expected = {"kept", "copy.db", "secret.key"}
    if "://" not in str(either.store):
        expected |= {"store.db", "store.db-wal", "store.db-shm", "store.db.d"}
    assert expected <= {path.name for path in paths}
    assert not [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077]
