"""Runs each test of web/tests in a browser of its own."""

import os
import re

import pytest

from harness import ROOT, Process

CASES = [pytest.param(file, name, id=f"{file.name.split('.')[0]}: {name}")
         for file in sorted((ROOT / "web" / "tests").glob("*.test.ts"))
         for _, name in re.findall(r"""^test\(\s*(['"])(.+?)\1""", file.read_text(), re.MULTILINE)]


@pytest.mark.parametrize("file, name", CASES)
def test_in_a_browser(file, name, duly):
    """The fixture ends what a test that hangs leaves behind."""
    runner = Process([ROOT / "web" / "run", file, name], duly.folder / "browser.log",
                     env=os.environ | {"DULY_TEST_FOLDER": str(duly.folder)})
    duly.processes.append(runner)
    assert runner.wait() == 0 and f"ok: {name}\n" in runner.log, runner.log
