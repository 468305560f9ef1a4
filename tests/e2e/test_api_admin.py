"""The timeline, the queue, declarations and settings, through the API."""

import json
import os

import pytest

from api import Api
from harness import seconds, until_exists

NIGHTLY = {"schedule": "0 2 * * *", "command": "true"}
FUTURE = "/timeline?from=2090-01-01&span=24h"


def rows(page):
    return {row["name"]: row for row in page["items"]}


def test_the_timeline_shows_coming_runs_with_collisions_and_peak_hours(any_api):
    any_api.duly.apply({"calendars": {"peak": ["17:00-22:00"]}},
                       first=NIGHTLY | {"locks": ["db"]}, second=NIGHTLY | {"locks": ["db"]},
                       evening={"schedule": "0 17,22 * * *", "command": "true", "tags": ["late"]},
                       often={"schedule": "* 3 * * *", "command": "true"},
                       off=NIGHTLY | {"enabled": False})
    page = any_api("GET", FUTURE, role="viewer").body
    assert list(rows(page)) == ["evening", "first", "often", "second"]
    assert page["peak"] == [{"from": "2090-01-01T17:00:00Z", "to": "2090-01-01T22:00:00Z"}]
    assert {bar["from"][11:16]: bar["peak"] for bar in rows(page)["evening"]["bars"]} == {
        "17:00": True, "22:00": False}
    assert [bar["count"] for bar in rows(page)["often"]["bars"]] == [60]
    assert page["collisions"]["jobs"] == 2 and page["collisions"]["all_examined"]

    # A job that is filtered out is still in the way.
    [first] = any_api("GET", FUTURE + "&search=FIR").body["items"]
    assert first["bars"][0]["collision"] == {"job": "second", "over": "the lock db"}
    assert list(rows(any_api("GET", FUTURE + "&tags=late").body)) == ["evening"]
    assert any_api("GET", FUTURE + "&search=%25").body["items"] == []
    page = any_api("GET", FUTURE + "&limit=3").body
    last = any_api("GET", FUTURE + "&limit=3&after=" + page["next"]).body
    assert list(rows(last)) == ["second"] and last["next"] is None
    any_api("GET", "/timeline?span=32d", status=400)


def test_the_timeline_says_what_it_leaves_out(api):
    api.duly.apply(beat={"schedule": "* * * * * *", "start": "2090-01-01", "command": "true"},
                   **{f"job{number}": NIGHTLY for number in range(301)})
    page = api("GET", FUTURE).body
    [bar] = rows(page)["beat"]["bars"]
    assert seconds(rows(page)["beat"]["more_from"]) == seconds(bar["from"]) + bar["count"]
    assert len(page["items"]) == 40 and not page["collisions"]["all_examined"]


def test_the_timeline_and_the_queue_show_past_runs_and_who_holds_a_lock(any_api):
    duly = any_api.duly
    duly.apply(good={"command": "true"}, bad={"command": "false"}, idle={"command": "true"},
               holder={"command": until_exists("go"), "locks": ["db"]},
               waiter={"command": "true", "locks": ["db", "files"]})
    for job, state in ("good", "succeeded"), ("bad", "failed"), ("holder", "running"):
        duly("run", job)
        duly.wait_for_runs(job, state)
    duly("run", "waiter")
    duly.run("good")

    page = rows(any_api("GET", "/timeline").body)
    assert {name: [(bar["state"], bar["count"]) for bar in row["bars"]]
            for name, row in page.items()} == {
        "good": [("succeeded", 2)], "bad": [("failed", 1)], "holder": [("running", 1)],
        "waiter": [("queued", 1)]}
    assert page["bad"]["bars"][0]["run"] == duly.runs("bad")[0]["id"]
    assert page["good"]["usual_duration_seconds"] > 0
    assert any_api("GET", "/timeline?from=2020-01-01").body["items"] == []

    queue = any_api("GET", "/queue", role="viewer").body
    assert [run["job"] for run in queue["running"]["items"]] == ["holder"]
    assert 'the lock "db"' in queue["queued"]["items"][0]["waiting_for"]
    assert [(lock["name"], lock["holder"] and lock["holder"]["job"], lock["waiting_count"],
             lock["waiting"][0]["job"]) for lock in queue["locks"]["items"]] == [
        ("db", "holder", 1, "waiter"), ("files", None, 1, "waiter")]
    assert "held by run" in duly("queue").stdout


def declare(api, kind, name, value, status=201):
    return api("POST", f"/declarations/{kind}", {"name": name, "value": value}, status).body


def test_a_declaration_stays_while_a_job_needs_it(any_api):
    api = any_api
    declare(api, "connections", "shop", {"url": "postgresql://shop:hunter2@127.0.0.1/shop"})
    declare(api, "connections", "shop", {"url": "/tmp/other.db"}, 409)
    declare(api, "formats", "feed", {"escape": "xml", "row": "<a>{sku}</a>"})
    declare(api, "calendars", "closed", {"entries": ["2090-12-24"]})
    declare(api, "groups", "slow", {"slots": 2})
    api.duly.apply(bystander={"command": "true", "tags": ["shop", "feed", "closed", "slow"]},
                   user={"except": "closed", "group": "slow", "export": {
                       "connection": "shop", "query": "SELECT 1", "format": "feed", "to": "x"}})
    paths = [f"/declarations/{path}" for path in
             ("connections/shop", "formats/feed", "calendars/closed", "groups/slow")]
    for path in paths:
        assert api("GET", path).body["jobs"] == ["user"]
    for path in paths[:3]:
        assert "used by the job user" in api("DELETE", path, status=409).body["detail"]
    assert "hunter2" not in api.duly("connection").stdout + json.dumps(api.duly.json("audit"))
    api.duly("group", "remove", "slow")
    api.duly("remove", "user")
    for path in paths[:3]:
        api("DELETE", path)
        api("GET", path, status=404)
    api("GET", "/declarations/secrets", status=404)


def test_changing_a_calendar_moves_due_times_at_once(any_api):
    declare(any_api, "calendars", "closed", {"entries": ["2090-01-01"]})
    any_api.duly.apply(job=NIGHTLY | {"start": "2090-01-01", "except": "closed"})
    any_api("PUT", "/declarations/calendars/closed",
            {"value": {"entries": ["2090-01-01..2090-01-04"]}})
    assert any_api("GET", "/jobs/job").body["next_due_at"] == "2090-01-05T02:00:00Z"


def test_a_check_names_the_field_and_shows_a_format_at_work(api):
    def check(kind, name, value):
        return api("POST", f"/declarations/{kind}/check", {"name": name, "value": value}).body

    result = check("calendars", "a b", {"entries": ["2090-01-01", "soon"]})
    assert [problem["key"] for problem in result["problems"]] == ["/name", "/1"]
    assert check("formats", "f", {"escape": "xml", "row": "x"})["problems"][0]["key"] == "/row"
    assert check("formats", "f", {"escape": "json", "header": "[", "row": "[{a}, \"{a|url}\"]",
                                  "separator": ",", "footer": ",{rows}]"})["sample"] == (
        '[["a 1", "a%201"],["a 2", "a%202"],2]')
    declare(api, "groups", "g", {"slots": 0}, 400)
    assert api("GET", "/declarations/formats").body == []


def test_a_connection_is_tested_before_and_after_it_is_saved(api, database):
    database.execute("CREATE TABLE product (sku INTEGER);")
    result = api("POST", "/connections/shop/test", {"value": {"url": database.url}}).body
    assert result["connected"] and result["server"].split()[0] in ("SQLite", "PostgreSQL", "MySQL")
    api("POST", "/connections/shop/test", status=404)
    declare(api, "connections", "shop", {"url": database.url + "_missing"})
    assert "_missing" in api.duly("connection", "test", "shop", status=1).stdout


def test_a_connections_test_says_why_it_fails(api):
    def cause(**value):
        return api("POST", "/connections/shop/test", {"value": value}).body["error"]

    api.duly.write("notes.txt", "plain text, and long enough to have a header" * 9)
    assert "not a database" in cause(url=str(api.duly.folder / "notes.txt"))
    assert "is not set" in cause(url="postgresql://127.0.0.1:1/x", password={"secret": "none"})
    assert "hunter2" not in cause(url="postgresql://u:hunter2%zz@127.0.0.1:1/x")


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_a_node_that_denies_root_tests_no_connection_as_root(duly):
    duly.write("empty.db", "")
    result = Api(duly, "--deny-run-as", "root")(
        "POST", "/connections/shop/test", {"value": {"url": str(duly.folder / "empty.db")}}).body
    assert "deny_run_as" in result["error"]


def test_settings_are_described_and_templates_are_tried_without_saving(api):
    api.duly("config", "set", "keep.runs", "30d")
    settings = {row["key"]: row for row in api("GET", "/settings").body}
    assert (settings["keep.runs"]["value"], settings["keep.runs"]["default"]) == ("30d", "90d")
    mail = api("POST", "/notify/preview", {"subject": "[prod] {job}: {result}"}).body
    assert mail["subject"] == "[prod] backup: failed" and "No space left" in mail["body"]
    assert "{jbo}" in api("POST", "/notify/preview", {"body": "{jbo}"}, 400).body["detail"]
    assert api("GET", "/config/mail.subject").body == {
        "mail.subject": settings["mail.subject"]["default"]}
    assert api("GET", "/notify/outbox").body["waiting"] == 0
