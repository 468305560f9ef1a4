"""A command's surroundings, output, processes and account."""

import grp
import os
import pwd
import re
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import Duly, is_alive, needs_root, until_exists

MIB = 1024 * 1024


def test_a_command_gets_the_same_surroundings_however_it_is_started(duly):
    duly.apply(job={"schedule": "every 1h starting now", "command":
                    "env | sort; pwd; umask; ls /proc/self/fd; grep ^Sig[BI] /proc/self/status"})

    def spoil():
        os.umask(0o077)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])

    with open(duly.folder / "stray", "w") as stray:
        duly("tick", env={"PATH": "/odd", "STRAY": 1}, cwd="/", preexec_fn=spoil,
             pass_fds=[stray.fileno()])
    duly.run("job")
    scheduled, manual = (re.sub(r"(?m)^(DULY_\w+)=.*", r"\1", duly("logs", run).stdout)
                         for run in (1, 2))
    assert scheduled == manual
    assert manual.endswith(f"{duly.folder}\n0022\n0\n1\n2\n3\nSigBlk:\t{0:016}\nSigIgn:\t{0:016}\n")


def test_a_run_is_told_about_itself(duly):
    duly.apply(job={"command": "echo $DULY_JOB $DULY_RUN_ID $DULY_ATTEMPT $DULY_DUE_AT "
                               "$DULY_LAST_SUCCESS_AT >> seen"})
    first, second = duly.run("job"), duly.run("job")
    assert duly.lines("seen") == [f"job 1 1 {first['due_at']}",
                                  f"job 2 1 {second['due_at']} {first['started_at'][:19]}Z"]


def test_what_cannot_start_says_why(duly):
    duly.apply(text={"command": "no-such-program"}, list={"command": ["no-such-program"]},
               lost={"command": "true", "dir": "no-such-folder"})
    for job, clue in ("text", "/usr/bin:"), ("list", "/usr/bin:"), ("lost", "no-such-folder"):
        assert clue in duly.run(job, status=1)["message"]


def test_a_flood_of_output_keeps_its_head_and_tail(duly):
    flood = f"head -c {100 * MIB} /dev/zero"
    duly.apply(job={"command": rf"printf 'first\377'; {flood}; {flood} >&2; printf last"})
    service = duly.serve()
    duly("run", "job")
    run, = duly.wait_for_runs("job", "succeeded")
    assert run["output_bytes"] == 200 * MIB + 10
    assert run["cpu_seconds"] > 0 and run["peak_memory_bytes"] > 0
    log = duly("logs", "job", text=False).stdout
    assert log.startswith(b"first\xff\0") and log.endswith(b"\0last")
    assert b"bytes left out" in log and len(log) < 3 * MIB
    assert int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{service.pid}/status").read_text())[1]) \
        < 150 * 1024


def test_a_log_is_followed_while_it_grows(duly):
    duly.apply(job={"command": f"echo early; {until_exists('go')}; echo late"})
    duly.serve()
    duly("run", "job")
    follower = duly.start("logs", "job", "--follow", stderr=subprocess.DEVNULL)
    follower.wait_for_log("early")
    duly.touch("go")
    follower.finish()
    assert follower.log == "early\nlate\n"


def test_a_timeout_ends_even_a_grandchild_that_ignores_it(duly):
    duly.apply(job={"timeout": "1s", "command":
                    "trap '' TERM; (setsid sleep 600 & echo $! > pid); trap - TERM; sleep 600"})
    assert duly.run("job", status=1)["state"] == "timed_out"
    assert not is_alive(duly.lines("pid")[0])


def test_a_run_ends_though_a_background_child_holds_its_output(duly):
    duly.apply(job={"command": "sleep 600 & echo $! > pid"})
    duly.run("job")
    os.kill(int(duly.lines("pid")[0]), signal.SIGKILL)


def test_cancelling_stops_a_running_command(duly):
    duly.apply(job={"command": "echo $$ > pid; sleep 600", "retry": 3})
    duly.serve()
    duly("run", "job")
    pid, = duly.wait_for_lines("pid")
    duly("cancel", 1)
    duly.wait_for_runs("job", "cancelled")
    assert not is_alive(pid)


@pytest.fixture
def public(duly):
    """Duly in a folder that every account can use, with a /var/lib of its own."""
    private_mounts = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs -o mode=755 none /var/lib '
                      '&& umask 077 && exec "$@"', "-"]
    if subprocess.run([*private_mounts, "true"], capture_output=True).returncode:
        pytest.skip("no mount namespaces here")
    with tempfile.TemporaryDirectory(prefix="duly-") as folder:
        os.chmod(folder, 0o777)
        public = Duly(Path(folder))
        for program in "duly", "duly-launcher":
            shutil.copy(Path(duly.binary).with_name(program), folder)
        public.binary = f"{folder}/duly"
        public.wrapper = private_mounts
        yield public
        public.close()


def identity_job(**keys):
    return {"command": 'echo message=$(id -un) $(id -G) $HOME >> "$DULY_REPORT"'} | keys


def identity(user):
    groups = subprocess.check_output(["id", "-G", user], text=True).strip()
    return f"{user} {groups} {pwd.getpwnam(user).pw_dir}"


def as_user(user):
    account = pwd.getpwnam(user)
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": [], "wrapper": []}


@needs_root
def test_root_switches_to_the_accounts_that_the_node_allows(public):
    public.apply(**{user: identity_job(user=user) for user in ("daemon", "nobody", "no-such-user")})
    assert public.run("daemon", extra_groups=[4242])["message"] == identity("daemon")
    assert public.run("nobody", "--allow-run-as", "nobody")["message"] == identity("nobody")
    group = subprocess.check_output(["id", "-gn", "nobody"], text=True).strip()
    for arguments, reason in [(["daemon", "--allow-run-as", "nobody"], "allow_run_as"),
                              (["daemon", "--allow-run-as=daemon", "--deny-run-as=daemon"], "deny"),
                              (["nobody", "--deny-run-as", group], "deny_run_as"),
                              (["no-such-user"], "no such account")]:
        run = public.run(*arguments, status=1)
        assert reason in run["message"] and run["exit_code"] is None


@needs_root
def test_the_files_of_another_accounts_run_are_served_but_not_what_is_mounted_there(public):
    public.write("outside/private", "private")
    public.write("jobs.yaml", {"jobs": {"job": {
        "user": "nobody", "command": 'cd "$DULY_RUN_DIR"; echo own > own; mkdir door'}}})
    script = ('"$0" apply jobs.yaml >&2 && "$0" run job --wait && chown -R nobody outside && '
              'mount --bind outside /var/lib/duly-runs/*/1/door && "$0" files 1 own && '
              '! "$0" files 1 door/private')
    done = public(wrapper=[*public.wrapper, "sh", "-c", script])
    assert done.stdout == "own\n" and 'no file "door/private"' in done.stderr


@needs_root
def test_a_job_gets_all_the_groups_of_its_account(public):
    members = [member for group in grp.getgrall() for member in group.gr_mem if member != "root"]
    if not members:
        pytest.skip("no account has a second group")
    public.apply(job=identity_job(user=members[0]))
    assert public.run("job")["message"] == identity(members[0])


@needs_root
def test_a_private_store_in_the_usual_place_keeps_no_account_from_its_run_folder(public):
    public.write("jobs.yaml", {"jobs": {"job": identity_job(user="nobody")}})
    public.store = "/var/lib/duly/duly.db"
    public.wrapper += ["sh", "-c", '"$0" apply jobs.yaml >&2 && exec "$0" "$@"']
    assert public.run("job")["message"] == identity("nobody")


@needs_root
def test_another_accounts_store_gives_it_no_more_than_it_has(public):
    jobs = {"plain": identity_job(), "root": identity_job(user="root")}
    public("apply", public.write("jobs.yaml", {"jobs": jobs}), **as_user("daemon"))
    assert public.run("plain")["message"] == identity("daemon")
    assert "allow_run_as" in public.run("root", status=1)["message"]
    assert public.run("plain", **as_user("daemon"))["message"] == identity("daemon")
    assert "cannot switch user" in public.run("root", status=1, **as_user("daemon"))["message"]
