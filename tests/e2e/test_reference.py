"""Help, man pages and completions, which all come from the tables of commands."""

import os
import re
import select
import shlex
import subprocess

import pytest

from harness import PATIENCE_S, ROOT

COMPLETIONS = ROOT / "packaging/completions"
PAST_PARSING = "--server, not both|a web server runs this|cannot be read: No such file"


def words_of(example):
    """What the shell would hand to duly."""
    return shlex.split(re.search(r"\bduly ([^|<>]*)", example)[1])


def test_every_command_and_subcommand_has_an_example_that_parses(duly):
    duly.touch("prices.csv")
    page = duly("man").stdout.replace("\\-", "-").replace("\\(aq", "'")
    for command in re.findall(r"^  (\w+) ", duly("--help").stdout, re.MULTILINE):
        text = duly(command, "--help").stdout
        examples = re.search(r"^Examples?:\n((?:  .*\n)+)", text, re.MULTILINE)[1].splitlines()
        usage = re.search(r"Usage:\n(.*)", text)[1]
        verbs = set(re.findall(r"(?:\[|\| )([a-z]+)", usage))
        assert verbs <= {word for line in examples for word in words_of(line)[1:2]}, usage
        for line in examples:
            assert words_of(line)[0] == command and line.strip() in page
            # This conflict stops it after parsing, when it reaches for the store.
            done = duly(command, "--store", duly.store, "--server", "http://127.0.0.1:1",
                        *words_of(line)[1:], input="a long password\n", status=None)
            assert done.returncode == 0 or re.search(PAST_PARSING, done.stderr), line + done.stderr
    assert not os.path.exists(duly.store)


@pytest.mark.parametrize("page, expected", [
    ("commands", ["duly user role EMAIL ROLE", "-n, --limit N", "tick.budget"]),
    ("jobs", ["overlap: queue | skip | replace | allow", "http.auth.bearer", "calendars"]),
])
def test_a_man_page_is_well_formed(duly, page, expected):
    def mandoc(*options):
        return subprocess.run(["mandoc", *options], input=duly("man", page).stdout, text=True,
                              capture_output=True).stdout

    assert mandoc("-Tlint", "-Wwarning") == ""
    shown = re.sub(".\b", "", mandoc("-Tascii"))
    assert [text for text in expected if text not in shown] == []


def test_completion_follows_the_line(duly):
    def offers(line):
        answer = duly("complete", "--", *line.split(" ")).stdout
        return [row.split("\t")[0] for row in answer.splitlines()]

    assert offers("run ") == []
    assert not os.path.exists(duly.store)
    duly.apply(backup={"command": "true"}, rollback={"command": "true"})
    for line, expected in [
        ("run back", ["backup"]),
        ("run backup ", []),
        ("--json disable backup r", ["rollback"]),
        ("runs -n 5 b", ["backup"]),
        ("runs --limit ", []),
        ("run --store other.db ", []),
        ("notify test b", ["backup"]),
        ("notify discard b", []),
        ("upload add prices ", [":files"]),
        ("add job @daily -- ls -", [":files"]),
        ("nonsense -x= --", ["--store", "--server", "--json", "--help"]),
    ]:
        assert offers(line) == expected, line


SHELLS = {
    "bash": (["bash", "--norc", "-i"], f"source {COMPLETIONS}/duly.bash"),
    "zsh": (["zsh", "-f", "-i"], f"fpath+=({COMPLETIONS}); autoload compinit; compinit -uD"),
    "fish": (["fish", "--no-config", "-i"], f"source {COMPLETIONS}/duly.fish"),
}
TYPED = {
    "backf\t": "backfill",
    "run back\t--wa\t": "run backup --wait",
    "runs --job=back\t": "runs --job=backup",
    "config un\ttick.bu\t": "config unset tick.budget",
    "check nigh\t": "check nightly.yaml",
    "list --store=nigh\t": "list --store=nightly.yaml",
}


def read_until(terminal, pattern):
    seen = ""
    while not (match := re.search(pattern, seen)):
        assert select.select([terminal], [], [], PATIENCE_S)[0], seen
        seen += os.read(terminal, 4096).decode(errors="replace")
    return match


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_in_the_shell(duly, shell):
    command, set_up = SHELLS[shell]
    duly.apply(backup={"command": "true"})
    duly.touch("nightly.yaml")
    stand_in = duly.folder / "bin/duly"
    stand_in.parent.mkdir()
    stand_in.write_text(f'#!/bin/sh\n[ "$1" = complete ] && exec {duly.binary} "$@"\n'
                        'echo "<<$*>>"\n')
    stand_in.chmod(0o755)
    (duly.folder / ".local/share/fish/generated_completions").mkdir(parents=True)
    _, options = duly.invocation([], env={"PATH": f"{stand_in.parent}:/usr/bin:/bin",
                                          "HOME": duly.folder, "TERM": "xterm"})
    terminal, side = os.openpty()
    process = subprocess.Popen(["setsid", "--ctty", *command], stdin=side, stdout=side,
                               stderr=side, **options)
    try:
        os.write(terminal, f"{set_up}; duly ready\n".encode())
        read_until(terminal, "<<ready>>")
        for keys, expected in TYPED.items():
            os.write(terminal, f"duly {keys}\n".encode())
            assert read_until(terminal, "<<(.*)>>")[1] == expected
    finally:
        process.kill()
        process.wait()
        os.close(terminal)
        os.close(side)
