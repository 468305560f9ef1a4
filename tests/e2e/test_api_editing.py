"""What an editor asks of the API: keys, checks, YAML and pasted crontabs."""

import pathlib

import pytest

from harness import seconds

EXAMPLES = pathlib.Path(__file__).parents[2] / "examples"

CRONTAB = """\ufeff# Nightly\r
MAILTO=ops@example.org\r
\r
30 2 * * * true backup\r
*/5 * * * * true poll\r
"""


def check(api, **input):
    return api("POST", "/definitions/check", {"name": "new"} | input).body


def places(answer, *members):
    return [tuple(problem[member] for member in members) for problem in answer["problems"]]


def test_the_table_of_keys_has_types_choices_members_and_kinds(api):
    keys = {key["name"]: key for key in api("GET", "/definitions/keys").body["keys"]}
    assert keys["overlap"]["choices"] == ["queue", "skip", "replace", "allow"]
    assert keys["timeout"]["type"] == "duration" and keys["stdin"]["kinds"] == ["command"]
    assert [key["name"] for key in keys["import"]["members"] if key["required"]] == [
        "connection", "table"]


def test_a_faulty_draft_keeps_its_keys_and_still_shows_its_times_and_defaults(any_api):
    form = {"schedule": "every day at 02:00", "timezone": "Europe/Berlin", "start": "2100-03-27",
            "http": {}, "retry": {"attempts": "many"}, "colour": "red", "after": ["nobody"]}
    answer = check(any_api, form=form)
    assert not answer["valid"] and answer["form"] == form
    assert places(answer, "key") == [("/colour",), ("/http",), ("/retry/attempts",), ("/after",)]
    assert len(answer["schedule"]["times"]) == 10
    assert answer["schedule"]["daylight_saving"] == {"2100-03-28T01:00:00Z": "moved"}
    assert (answer["values"]["/timeout"], answer["values"]["/http/method"]) == ("5m", "GET")
    assert check(any_api, yaml=answer["yaml"])["form"] == form
    assert any_api.duly.json("list") == []


def test_names_and_schedules_are_judged_as_saving_would(api):
    api.duly.apply(taken={"command": "true", "schedule": "every 1h"})
    for name, cause in [("", "needs a name"), ("a b", "letters"), ("taken", "already")]:
        answer = check(api, name=name, form={"command": "true"})
        assert cause in answer["name_problem"] and not answer["valid"] and not answer["problems"]
    assert check(api, form={"command": "true", "schedule": "0 25 * * *"})["schedule"] is None
    over = check(api, form={"command": "true", "schedule": "once at 2001-01-01 09:00"})
    assert places(over, "key", "severity") == [("/schedule", "error")]
    shown = api("GET", "/jobs/taken/definition").body
    assert shown["source"].endswith(".yaml")
    due_at = api("GET", "/jobs/taken").body["next_due_at"]
    assert seconds(shown["schedule"]["times"][1]) == seconds(due_at) + 3600


@pytest.mark.parametrize("yaml, line, cause, is_readable", [
    ("command: 'true'\nretry:\n  attempts: 0\n", 3, "whole number", True),
    ("command: 'true'\ndir: relative\n", 2, "absolute", True),
    ("command: a\ncommand: b\n", 2, "already", False),
    ("command: a\nschedule: */5 * * * *\n", 2, "quotes", False),
    ("command: a\n---\ncommand: b\n", 2, "one YAML document", False),
    ("jobs:\n  a: {command: b}\n", 1, "without \"jobs:\"", False),
    ("- a\n", 1, "one job's keys", False),
])
def test_a_fault_in_yaml_has_its_line(api, yaml, line, cause, is_readable):
    answer = check(api, yaml=yaml)
    [(found_line, message)] = places(answer, "line", "message")
    assert found_line == line and cause in message and ("form" in answer) == is_readable
    refusal = api("POST", "/jobs", {"name": "new", "yaml": yaml}, status=400)
    assert cause in refusal.body["detail"]


def test_free_values_are_text_in_a_form_and_keep_every_digit(any_api):
    args = {"id": 2 ** 63 - 1, "share": 1.0, "zip": "01234", "no": "no", "none": None}
    any_api("POST", "/jobs", {"name": "job", "definition": {"handler": {"name": "h", "args": args}},
                              "start_off": True}, status=201)
    shown = any_api("GET", "/jobs/job/definition").body
    assert "id: 9223372036854775807\n" in shown["form"]["handler"]["args"]
    edited = check(any_api, job="job", form=shown["form"] | {"timeout": "1h"})
    saved = any_api("PUT", "/jobs/job", {"yaml": edited["yaml"], "version": shown["version"]}).body
    assert repr(saved["handler"]["args"]) == repr(args) and not saved["enabled"]
    broken = check(any_api, form={"handler": {"name": "h", "args": "a: [1"}})
    assert broken["problems"][0]["key"] == "/handler/args"
    assert broken["form"]["handler"]["args"] == "a: [1"


def test_every_example_passes_through_form_and_yaml_unchanged(api):
    count = 0
    for path in sorted(EXAMPLES.glob("**/*.yaml")):
        api.duly("pause")
        api.duly("apply", path)
        for job in api("GET", "/jobs").body["items"]:
            name = job["name"]
            if job["source"] != str(path):
                continue
            form = api("GET", f"/jobs/{name}/definition").body["form"]
            yaml = check(api, job=name, form=form)["yaml"]
            assert api("PUT", f"/jobs/{name}", {"yaml": yaml}).body["version"] == job["version"]
            count += 1
    assert count > 5


def test_a_mail_jobs_parameters_are_typed_by_their_spelling(api):
    api.duly.apply({"connections": {"shop": "shop.db"}})
    answer = check(api, yaml="mail: {connection: shop, query: q, params: {days: 3, zip: '3'}}")
    assert answer["form"]["mail"]["params"] == "days: 3\nzip: '3'\n"


def test_a_crontab_is_explained_and_imported_once_as_jobs_of_no_file(any_api):
    lines = any_api("POST", "/crontabs/explain", {"text": CRONTAB}).body["lines"]
    assert [line["kind"] for line in lines[:5]] == ["comment", "variable", "blank", "job", "job"]
    assert lines[3]["job"]["schedule"]["description"] == "At 02:30 every day"
    names = [line["job"]["name"] for line in lines[3:5]]
    for expected in [{"added": names, "existing": []}, {"added": [], "existing": names}]:
        imported = any_api("POST", "/crontabs/import", {"text": CRONTAB, "start_off": True})
        assert imported.body == expected
    jobs = any_api("GET", "/jobs").body["items"]
    assert [(job["enabled"], job["source"]) for job in jobs] == [(False, None)] * 2


def test_a_faulty_or_oversized_crontab_imports_nothing(api):
    text = CRONTAB + "0 25 * * * true late\n"
    assert places(api("POST", "/crontabs/explain", {"text": text}).body, "line") == [(6,)]
    timer = "[Timer]\nOnCalendar=daily\nUnit=other.service\n"
    for text, cause in [(text, "hour 25"), ("\n" * 2001, "2000 lines"), (timer, "a minute")]:
        assert cause in api("POST", "/crontabs/import", {"text": text}, status=400).body["detail"]
    assert api("GET", "/jobs").body["items"] == []


def test_no_value_of_the_wrong_shape_is_lost_or_stops_a_check(api):
    def forms(keys, value):
        yield {key["name"]: value for key in keys if not key.get("is_kind")} | {"command": "true"}
        for key in keys:
            members = {member["name"]: value for member in key.get("members", [])}
            if key["is_kind"] or members:
                yield {key["name"]: members or value}

    keys = api("GET", "/definitions/keys").body["keys"]
    for value in ["", -1, ["x", [None]], {"secret": {}}]:
        for form in forms(keys, value):
            answer = check(api, form=form)
            assert answer["valid"] or answer["form"].keys() == form.keys(), form
            assert check(api, yaml=answer["yaml"])["form"].keys() == answer["form"].keys(), form
