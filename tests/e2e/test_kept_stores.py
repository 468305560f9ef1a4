"""A store that any version wrote opens whole, and its work goes on."""

import contextlib
import tempfile
import time
from pathlib import Path

import pytest

from api import Api
from harness import ABANDONED, wait_for
from kept_stores import DIALECTS, Store, kept_formats, load, open_on_its_own_host
from store_filling import ACCOUNT, JOBS, LOG, PEOPLE, SECRET, make_shop


def runs_of(api, job):
    """Oldest first."""
    return api("GET", f"/runs?job={job}").body["items"][::-1]


def await_states(api, job, *states):
    wait_for(lambda: [run["state"] for run in runs_of(api, job)][-len(states):] == list(states))


def run_again(api, job):
    api("POST", f"/jobs/{job}/runs", {}, 201)
    await_states(api, job, "succeeded")


def check_jobs_and_history(store):
    duly = store.duly
    jobs = duly.jobs()
    assert set(jobs) == set(JOBS) | ({"from-sql"} if store.dialect == "postgres" else set())
    assert not any(job["error"] for job in jobs.values())
    assert not jobs["off"]["enabled"] and jobs["paused"]["paused"]
    assert [job["name"] for job in duly.json("list", "--tag", "shop")] == ["nightly"]
    dumped = duly("dump").stdout
    assert all(text in dumped for text in ["Zoë's", "timeout: 2h", "holidays:", "slots: 2"])
    assert "America/New_York" in duly("config").stdout
    assert [entry["action"] for entry in duly.json("audit", "--job", "nightly")] == [
        "jobs.update", "jobs.create"]
    talked = duly.json("runs", duly.runs("talks")[0]["id"])
    assert (talked["counts"], talked["errors"]) == ({"rows": 7}, ["row 3"])
    assert duly("logs", "talks").stdout == LOG


def check_access(api, known):
    api("GET", "/jobs", role=None, headers={"Cookie": known["session"]})
    api("POST", "/login", ACCOUNT, role=None)
    assert [job["name"] for job in api("GET", "/jobs?search=ZO%C3%8B").body["items"]] == ["nightly"]
    api("GET", "/audit", status=403, role="operator")
    api("POST", known["ping"], role=None)
    await_states(api, "offsite", "succeeded")


def check_waiting_runs(api, known):
    await_states(api, "holds", "failed", "succeeded")
    assert runs_of(api, "holds")[0]["message"] == ABANDONED
    api("POST", f"/runs/{runs_of(api, 'asks')[0]['id']}/confirm", {})
    for job in "in-line", "retries", "chunks", "delivery", "asks":
        await_states(api, job, "succeeded")
        assert len(runs_of(api, job)) == 1
    assert runs_of(api, "retries")[0]["attempt"] == 2
    assert api.duly.lines("cursor") == ["17"]
    if "finish" in known:
        api("POST", known["finish"], {"result": "succeeded"}, role="worker")
        await_states(api, "remote", "succeeded")


def check_new_runs(api, shop):
    wait_for(lambda: "succeeded" in [run["state"] for run in runs_of(api, "hourly")])
    assert runs_of(api, "off") == []
    for job in "sealed", "prices", "first":
        run_again(api, job)
    await_states(api, "follows", "succeeded", "succeeded")
    assert api.duly.wait_for_lines("token") == [SECRET]
    wait_for(lambda: sorted(shop.rows("SELECT * FROM stock")) == [("kept", "1"), ("sent", "2")])


def check_mail(api, smtp):
    """The notice that was waiting goes out, the recovery follows, and nobody gets news twice."""
    assert "fails" in smtp.wait_for(1)[0]["Subject"]
    run_again(api, "fails")
    assert "recover" in smtp.wait_for(2)[1]["Subject"]
    api("POST", f"/runs/{runs_of(api, 'news')[0]['id']}/retry", {})
    await_states(api, "news", "succeeded")
    assert smtp.recipients == ["ops@example.org", "ops@example.org", PEOPLE[1][1]]


@pytest.fixture(params=DIALECTS)
def store(request, tmp_path):
    with contextlib.closing(Store(request.param, tmp_path)) as store:
        yield store


@pytest.mark.parametrize("number", kept_formats())
def test_a_kept_store_is_whole_and_its_work_goes_on(store, smtp, number):
    known, shop = load(store, number), make_shop(store.duly)
    open_on_its_own_host(store)
    check_jobs_and_history(store)
    smtp.use_for(store.duly)
    store.duly.touch("mended")
    api = Api(store.duly)
    api.tokens |= known["tokens"]
    check_access(api, known)
    check_waiting_runs(api, known)
    check_new_runs(api, shop)
    check_mail(api, smtp)
    api.service.stop()


def test_a_store_is_not_upgraded_under_an_older_process(store):
    load(store, 1)
    store.database.execute(f"UPDATE {store.prefix}process "
                           f"SET place = 'elsewhere', seen_at = {time.time_ns() // 1000}")
    assert "an older Duly is working on it" in store.duly.refuses("list", status=1)
    assert store.format() == 1


def test_the_newest_kept_store_has_the_tables_of_a_new_one(store, tmp_path):
    store.duly("config")
    advice = ("Run scripts/keep-store, and commit what it writes. If that format has been released,"
              " first undo the change to its step in src/store/schema.c, and add a step instead.")
    assert store.format() in kept_formats(), advice
    # Both go through a dump, since PostgreSQL words a view anew each time.
    new, kept = (Store(store.dialect, Path(tempfile.mkdtemp(dir=tmp_path))) for _ in range(2))
    new.database.execute(store.dump())
    load(kept, store.format())
    assert new.dump(with_rows=False) == kept.dump(with_rows=False), advice
