"""docs/limits.md has the code's figures, and past each one the refusal is quick and names it."""

import os
import re
from pathlib import Path

import pytest

from api import Api
from limits import LIMITS, UNITS, constant, documented

CPU_S = 10
MEMORY_MIB = 400

DOCUMENTED = documented()
PROBES = {what: row[1] for what, row in LIMITS.items() if len(row) > 1}
ON_SERVICE = [what for what, probe in PROBES.items() if hasattr(probe, "needs_service")]


@pytest.fixture
def capped(duly):
    """AddressSanitizer reserves terabytes of addresses, so it has to keep the cap itself."""
    duly.wrapper = ["prlimit", f"--cpu={CPU_S}"]
    duly.env["ASAN_OPTIONS"] = (f"{os.environ['ASAN_OPTIONS']}:quarantine_size_mb=16:"
                                f"hard_rss_limit_mb={MEMORY_MIB}")
    if b"__asan_init" not in Path(duly.binary).read_bytes():
        duly.wrapper.append(f"--data={MEMORY_MIB << 20}")
    return duly


def figures_in(message):
    said = re.sub(r"(?m)^\S*?: |^\S*?:\d+(:\d+)?: ", "", message)
    return {int(number) * UNITS.get(unit, 1)
            for number, unit in re.findall(r"(\d+) ?([KMG]iB)?", said)}


def test_the_table_has_the_figures_of_the_code():
    assert {what: figure for what, (figure, _) in DOCUMENTED.items()} == {
        what: constant(row[0]) for what, row in LIMITS.items()}


def test_every_refusal_in_the_table_is_tried():
    assert PROBES.keys() == {what for what, (_, past) in DOCUMENTED.items()
                             if re.match("Refused|The (run fails|row is rejected)|4", past)}


@pytest.mark.parametrize("what", [what for what in PROBES if what not in ON_SERVICE])
def test_input_past_a_limit_is_refused_with_the_figure(capped, what):
    limit = DOCUMENTED[what][0]
    message = PROBES[what](capped, limit)
    assert limit in figures_in(message), message[:500]


def test_requests_past_a_limit_are_refused_and_the_service_goes_on(capped):
    api = Api(capped)
    for what in ON_SERVICE:
        limit, past = DOCUMENTED[what]
        answer = PROBES[what](api, limit)
        assert answer[:3] == past[:3], (what, answer[:500])
        assert "HTML" in past or limit in figures_in(answer), (what, answer[:500])
    api.service.stop()


@pytest.mark.parametrize("name, text, status", [
    ("a.yaml", "".join(f"key{i}: 1\n" for i in range(200000)), 2),
    ("a.yaml", "".join(f"%TAG !t{i}! a\n" for i in range(100000)) + "---\n", 2),
    ("a.cron", "#" + "\xa0a" * 2 ** 23, 0),
], ids=["errors", "directives", "comment"])
def test_an_absurd_file_within_the_limits_stays_under_the_caps(capped, name, text, status):
    capped("check", capped.write(name, text), status=status)
