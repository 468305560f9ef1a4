"""The manual's examples work and its links lead somewhere. manual.py says how pages are marked."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest

import postgres_server
from harness import ROOT, Process
from manual import PAGES, anchors, examples, links, prose

TESTED_LANGUAGES = {"sh", "console", "yaml", "c", "php", "json", "sql"}
OUTSIDE = re.compile(r"\w+://(?!127\.0\.0\.1:7447)|(?<![\w./])/(etc|var|srv|usr|home|opt)\b|~/|"
                     r"\b(sudo|crontab -|systemctl)")
CHANGING = re.compile(r"\d{4}-\d\d-\d\d[ T][\d:.]+Z?|\b(in )?([\d.]+(ms|s|m|h|d) ?)+(ago)?\b|"
                      r"\b(just )?now\b")
BORDER = "--- next example ---"

# The reader's `duly serve` has a terminal of its own.
PRELUDE = """
set -o pipefail
trap 'status=$?; kill $(jobs -p) 2>/dev/null || true; wait; exit $status' EXIT
duly() {
    [ "$1" = serve ] || { command duly "$@"; return; }
    kill $(jobs -p) 2>/dev/null || true
    wait
    : >service.log
    "$(type -P duly)" "$@" 2>service.log &
    await grep -q Serving service.log
}
await() { until "$@" >/dev/null 2>&1; do kill -0 $! || exit; sleep 0.05; done; }
"""


def pages_with(*languages):
    pages = [page for page in PAGES
             if any(not example.excuse for example in examples(page, *languages))]
    return pytest.mark.parametrize("page", pages, ids=lambda page: str(page.relative_to(ROOT)))


def shell_steps(page):
    """Each is shell text, and the output that the page shows for it or None."""
    for example in examples(page):
        if example.file:
            yield f"printf %s {shlex.quote(example.text)} >{example.file}", None
        elif example.language == "sh" and not example.excuse:
            yield example.text, None
        elif example.language == "console" and not example.excuse:
            for line, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", example.text, re.M):
                yield f"{{ {line}\n}} || true" if shown else line, shown


def looks_like(output, shown, has_fixed_times):
    """Padding does not count, since it follows the times."""
    def steady(text):
        return " ".join((text if has_fixed_times else CHANGING.sub(" TIME ", text)).split())

    pattern = ".*".join(re.escape(steady(part)) for part in shown.split("..."))
    return re.fullmatch(pattern, steady(output))


@pages_with("sh", "console")
def test_the_shell_examples_run(duly, page):
    steps = list(shell_steps(page))
    script = "".join(f"{text}\necho; echo '{BORDER}'\n" for text, _ in steps)
    assert not OUTSIDE.search(script), "mark the example as not run"
    address = f"127.0.0.1:{postgres_server.free_port()}"
    _, options = duly.invocation([], env={"ROOT": ROOT, "DULY_LISTEN": address, "no_proxy": "*"})
    options["env"]["PATH"] = f"{Path(duly.binary).parent}:{options['env']['PATH']}"
    shell = Process(["bash", "-ec", PRELUDE + script.replace("127.0.0.1:7447", address)],
                    duly.folder / "shell.log", **options)
    duly.processes.append(shell)
    shell.finish()
    outputs = shell.log.replace(f"{duly.folder}/", "").split(BORDER)
    assert len(outputs) == len(steps) + 1
    for (text, shown), output in zip(steps, outputs):
        assert shown is None or looks_like(output, shown, "--after" in text), f"{text}\n{output}"


@pages_with("yaml")
def test_the_job_files_pass_the_check(duly, page):
    for example in examples(page, "yaml"):
        if not example.excuse:
            assert duly.json("check", duly.write("jobs.yaml", example.text))["jobs"] > 0


@pages_with("c", "php", "json")
def test_the_code_compiles(page):
    compilers = {"php": ["php", "-l"],
                 "c": ["cc", "-std=c99", "-Wall", "-Wextra", "-Werror", f"-I{ROOT}/include",
                       "-fsyntax-only", "-xc", "-"]}
    for language, text, _, _ in examples(page, "c", "php", "json"):
        if language == "json":
            json.loads(text)
        else:
            opening = "<?php\n" if language == "php" else ""
            subprocess.run(compilers[language], input=opening + text, text=True, check=True)


@pages_with("sql")
def test_the_sql_runs_on_a_cluster(duly_on_postgres, page):
    duly = duly_on_postgres
    duly("list")
    postgres_server.sql(duly.store, "CREATE TABLE customer (id integer, name text)",
                        *(example.text.replace("TO shop", "TO PUBLIC")
                          for example in examples(page, "sql")))
    assert {job["error"] for job in duly.jobs().values()} == {None}


def test_every_example_is_tested_or_marked():
    for page in PAGES:
        assert "```" not in prose(page), f"{page} has a fence that the tests do not see"
        marked = [example for example in examples(page) if example.excuse or example.file]
        assert len(marked) == len(re.findall("<!-- (?!given: )", prose(page))), page
        for example in examples(page):
            assert example in marked or example.language in TESTED_LANGUAGES, (page, example)
            if example.language == "sh" and example.excuse:
                subprocess.run(["sh", "-n"], input=example.text, text=True, check=True)


def test_the_commands_and_flags_that_pages_name_exist(duly):
    """Also in prose, and in the examples that are not run."""
    commands = re.findall(r"^  (\w+) ", duly("--help").stdout, re.MULTILINE)
    helps = {}
    for page in PAGES:
        mentions = re.findall(r"(?:^|^\$ |`|\$\(|sudo )duly ([a-z]+)\b([^`|#)\n]*)",
                              page.read_text(), re.MULTILINE)
        for command, rest in mentions:
            assert command in commands, (page, command)
            for flag in re.findall(r" (--[a-z-]+)", rest.split(" -- ")[0]):
                if command not in helps:
                    helps[command] = duly(command, "--help").stdout
                assert re.search(flag + r"[\s=]", helps[command]), (page, command, flag)


def test_every_link_and_anchor_resolves():
    dead = [f"{page.name}: {path}#{anchor}" for page in PAGES for path, anchor in links(page)
            if not path.exists() or anchor and anchor not in anchors(path)]
    assert dead == []


def test_the_index_lists_every_page():
    index = ROOT / "docs/README.md"
    assert set(ROOT.glob("docs/*.md")) - {path for path, _ in links(index)} == {index}
