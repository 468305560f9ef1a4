"""The JSON Schema of job files, against a validator and against Duly's own reading."""

import json
import os
import re
import subprocess

import jsonschema
import pytest
import yaml

import manual
from harness import ROOT


class Loader(yaml.SafeLoader):
    """As in YAML 1.2, which editors read, `on` and dates are text."""


Loader.add_constructor("tag:yaml.org,2002:timestamp", Loader.construct_scalar)
Loader.add_constructor("tag:yaml.org,2002:bool", lambda _, node: {
    "true": True, "false": False}.get(node.value.lower(), node.value))


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(subprocess.check_output([os.environ["DULY_BINARY"], "schema"]))
    jsonschema.Draft7Validator.check_schema(schema)
    return jsonschema.Draft7Validator(schema)


def faults(validator, document):
    return {"/".join(map(str, error.absolute_path)): error.message
            for error in validator.iter_errors(document)}


def test_the_examples_and_the_manuals_job_files_are_valid(validator):
    texts = [path.read_text() for path in ROOT.glob("examples/**/*.yaml")]
    texts += [example.text for page in manual.PAGES for example in manual.examples(page, "yaml")
              if not example.excuse]
    assert len(texts) > 15
    texts.append("{defaults: {command: x}, jobs: {a: {schedule: hourly}, b: }, x-b: [1]}")
    for text in texts:
        assert faults(validator, yaml.load(text, Loader)) == {}, text


@pytest.mark.parametrize("text, place", [
    ("job: {}", ""),
    ("jobs: [a]", "jobs"),
    ("jobs: {a b: {command: x}}", "jobs"),
    ("jobs: {a: {comand: x}}", "jobs/a"),
    ("jobs: {a: {command: x, ping: true}}", "jobs/a"),
    ("jobs: {a: {command: {b: c}}}", "jobs/a/command"),
    ("jobs: {a: {command: x, timeout: 30}}", "jobs/a/timeout"),
    ("jobs: {a: {command: x, overlap: never}}", "jobs/a/overlap"),
    ("jobs: {a: {command: x, enabled: maybe}}", "jobs/a/enabled"),
    ("jobs: {a: {command: x, retry: 0}}", "jobs/a/retry"),
    ("jobs: {a: {command: x, retry: {delay: 1m}}}", "jobs/a/retry"),
    ("jobs: {a: {command: x, env: [A=1]}}", "jobs/a/env"),
    ("jobs: {a: {command: x, env: {A: {secert: b}}}}", "jobs/a/env/A"),
    ("jobs: {a: {command: x, after: [{job: b, on: sunday}]}}", "jobs/a/after/0/on"),
    ("jobs: {a: {http: {url: 'http://localhost', method: FETCH}}}", "jobs/a/http/method"),
    ("jobs: {a: {export: everything}}", "jobs/a/export"),
    ("defaults: {time_zone: UTC}", "defaults"),
    ("groups: {a: {slots: many}}", "groups/a/slots"),
    ("formats: {a: {row: x}}", "formats/a"),
])
def test_a_bad_file_is_refused_by_both(duly, validator, text, place):
    assert list(faults(validator, yaml.load(text, Loader))) == [place]
    (duly.folder / "bad.yaml").write_text(text)
    duly.refuses("check", "bad.yaml")


URL = "http://localhost/a.csv"
SAMPLES = [None, True, "Yes", 0, 200, "7", "word", "1h 30m", "Forever", "ALL", URL, "a@example.org",
           ["a", "b"], [200], ["@daily"], ["2027-12-24"], ["a@example.org"], {}, {"a": "b"},
           {"secret": "a"}, {"upload": "a"}, {"url": "sftp://localhost/a.csv"}]
WHOLE = {
    "handler": {"name": "a"},
    "http": {"url": URL},
    "sql": {"connection": "word", "script": "select 1"},
    "export": {"connection": "word", "query": "select 1", "to": "a.csv"},
    "import": {"connection": "word", "table": "a"},
    "mail": {"to": "a@example.org", "subject": "a", "body": "a"},
    "backup": {"to": "a"},
}


def test_what_duly_accepts_for_any_key_the_schema_accepts(duly, validator):
    """Fails when a key gets a reader of its own and no `shape`."""
    definitions = []
    for path in re.findall(r"^\.B ([a-z_.]+)(?::.*)?$", duly("man", "jobs").stdout, re.MULTILINE):
        key, *inner = path.split(".")
        for value in SAMPLES:
            for name in reversed(inner):
                value = {name: value}
            kind = {} if key in [*WHOLE, "ping"] else {"command": "true"}
            definitions.append(kind | {key: WHOLE.get(key, {}) | value if inner else value})
    accepted = 0
    for start in range(0, len(definitions), 500):
        jobs = {f"j{n}": job for n, job in enumerate(definitions[start:start + 500])}
        (duly.folder / "all.json").write_text(
            json.dumps({"connections": {"word": "a.db"}, "jobs": jobs}, indent=1))
        for problem in duly.json("check", "all.json", status=None)["problems"]:
            if problem["severity"] == "error":
                jobs.pop(problem["job"], None)
        accepted += len(jobs)
        assert faults(validator, {"jobs": jobs}) == {}
    assert accepted > 500
