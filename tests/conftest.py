"""Runs the GLib test programs as pytest tests, fails on sanitizer reports and prints the total."""

import collections
import contextlib
import functools
import json
import os
import re
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

import postgres_server

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.setdefault("DULY_BINARY", str(ROOT / "build-check" / "duly"))).parent
UNIT_TIMEOUT_S = 120
ALSO_ON_POSTGRES = {f"test-engine-{name}"
                    for name in ("due_times", "edits", "faults", "queues", "results")}

# The exit code is one that no test expects. The link order is not verified because faketime is
# preloaded ahead of the sanitizer.
ASAN_OPTIONS = "exitcode=99:detect_stack_use_after_return=1:verify_asan_link_order=0"
os.environ.update(
    DULY_SENDMAIL="",
    ASAN_OPTIONS=ASAN_OPTIONS,
    UBSAN_OPTIONS="exitcode=99:halt_on_error=1:print_stacktrace=1",
    TSAN_OPTIONS="exitcode=99:halt_on_error=1",
    G_SLICE="always-malloc",
)


@functools.cache
def unit_programs():
    """The test programs that the build defines, by their first source file."""
    programs = collections.defaultdict(list)
    for target in json.loads((BUILD / "meson-info" / "intro-targets.json").read_text()):
        if target["type"] == "executable" and target["name"].startswith("test-"):
            source = Path(target["target_sources"][0]["sources"][0]).resolve()
            programs[source].append(target["filename"][0])
    return programs


def run_program(*command, env=None):
    """Returns what went wrong, or None, and the output. Leaves nothing of its group running."""
    with tempfile.TemporaryFile("w+", errors="replace") as output:
        process = subprocess.Popen(command, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=output,
                                   stderr=output, start_new_session=True, env=env)
        try:
            status = process.wait(UNIT_TIMEOUT_S)
            fault = f"ended with status {status}" if status else None
        except subprocess.TimeoutExpired:
            fault = f"hung for {UNIT_TIMEOUT_S} s"
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        output.seek(0)
        return fault, output.read()


class UnitFile(pytest.File):
    def collect(self):
        for program in self.programs:
            fault, listing = run_program(program, "-l")
            cases = re.findall(r"^(?:# )?/(.+)$", listing, re.MULTILINE)
            if fault or not cases:
                raise self.CollectError(f"{program} -l {fault or 'listed no test'}\n{listing}")
            for case in cases:
                yield UnitCase.from_parent(self, name=case, program=program, case=case)
                if Path(program).name.startswith("test-lib-"):
                    twin = ROOT / "build-threads" / "tests" / "unit" / Path(program).name
                    yield UnitCase.from_parent(self, name=f"threads/{case}", program=str(twin),
                                               case=case)
                if Path(program).name in ALSO_ON_POSTGRES:
                    yield UnitCase.from_parent(self, name=f"postgres/{case}", program=program,
                                               case=case)


class UnitCase(pytest.Item):
    """One case in a process of its own, so that a crash hides no other case's result."""

    def __init__(self, *, program, case, **arguments):
        super().__init__(**arguments)
        self.command = [program, "--tap", "-p", "/" + case]

    def runtest(self):
        if not os.path.exists(self.command[0]):
            pytest.skip("scripts/test builds it")
        wants_server = re.search("postgres|pgbouncer", self.nodeid)
        servers = postgres_server.unit_test_environment() if wants_server else {}
        fault, output = run_program(*self.command, env=os.environ | servers)
        result = re.search(r"^ok \d+ .*?(?: # SKIP ?(.*))?$", output, re.MULTILINE)
        if fault or not result:
            pytest.fail(f"{' '.join(self.command)} {fault or 'gave no result'}\n{output}",
                        pytrace=False)
        if result[1] is not None:
            pytest.skip(result[1])

    def reportinfo(self):
        return self.command[0], 0, self.name


def unit_file(source, parent, **location):
    if source.suffix != ".c" or source not in unit_programs():
        return None
    file = UnitFile.from_parent(parent, **location)
    file.programs = unit_programs()[source]
    return file


# Ubuntu 22.04 has pytest 6, whose paths are of another type and go by other names.
if hasattr(pytest, "version_tuple"):
    def pytest_collect_file(file_path, parent):
        return unit_file(file_path, parent, path=file_path)
else:
    def pytest_collect_file(path, parent):
        return unit_file(Path(path), parent, fspath=path)


@pytest.fixture(autouse=True)
def no_sanitizer_reports(tmp_path_factory, monkeypatch):
    """Catches the reports of background processes too, whose exit status a test may not see."""
    folder = tmp_path_factory.mktemp("sanitizer")
    monkeypatch.setenv("ASAN_OPTIONS", f"{ASAN_OPTIONS}:log_path={folder}/report")
    yield
    reports = [report.read_text(errors="replace") for report in folder.iterdir()]
    if any("ERROR" in report or "runtime error" in report for report in reports):
        pytest.fail("\n".join(reports), pytrace=False)


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter is None or hasattr(config, "workerinput"):
        return

    def tests(*outcomes):
        return {report.nodeid for outcome in outcomes for report in reporter.stats.get(outcome, [])}

    failed = tests("failed", "error")
    passed = tests("passed", "xpassed") - failed
    skipped = tests("skipped", "xfailed") - failed
    print(f"{len(passed)} passed, {len(failed)} failed"
          + (f", {len(skipped)} skipped" if skipped else ""))
