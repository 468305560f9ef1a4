"""The worker API, with the test itself as the worker."""

import concurrent.futures
import json
import os
import sqlite3

from api import Api
from harness import ABANDONED, wait_for
from test_embedding import Shop


class Worker:
    def __init__(self, api, name="one", handlers=("greet",), **more):
        self.api = api
        offered = [{"name": handler, "description": f"Does {handler}"} for handler in handlers]
        answer = api("POST", "/workers", {"name": name, "handlers": offered} | more, 201,
                     role="worker")
        self.path = f"/workers/{answer.body['worker']}"

    def ask(self, verb, status=200, **body):
        return self.api("POST", f"{self.path}/{verb}", body, status, role="worker").body

    def poll(self, *running, **body):
        return self.ask("poll", running=[call["call"] for call in running], **body)

    def take(self, *running):
        [call] = wait_for(lambda: self.poll(*running)["calls"])
        return call

    def report(self, call, **body):
        return self.ask(f"calls/{call['call']}/report", **body)

    def finish(self, call, result="succeeded", **body):
        return self.ask(f"calls/{call['call']}/finish", result=result, **body).get("state")

    def hold_poll(self, *running):
        """Returns a future, once the poll has renewed the worker's leases."""
        before = self.store_time()
        future = concurrent.futures.ThreadPoolExecutor().submit(self.poll, *running)
        wait_for(lambda: self.store_time() != before or future.done())
        return future

    def store_time(self):
        with sqlite3.connect(self.api.duly.store) as store:
            return store.execute("SELECT seen_at FROM process WHERE id = ?",
                                 [self.path.rpartition("/")[2]]).fetchone()


def start(api, job="job", **body):
    api("POST", f"/jobs/{job}/runs", body, status=None)


def show(api, call):
    return api("GET", f"/runs/{call['run']}").body


def test_a_call_is_told_its_facts_and_what_it_reports_is_kept_once_and_masked(any_api):
    api, duly = any_api, any_api.duly
    duly("secret", "set", "key", input="hunter2-hunter2")
    duly.apply(job={"handler": {"name": "greet", "args": {"days": 3}},
                    "as": {"user": "ann", "password": {"secret": "key"}}},
               other={"handler": "unknown"})
    worker = Worker(api)
    start(api, "other")
    start(api)
    call = worker.take()
    assert (call["job"], call["args"], call["attempt"]) == ("job", {"days": 3}, 1)
    assert call["as"] == {"user": "ann", "password": "hunter2-hunter2"}

    for _ in range(2):
        assert worker.report(call, sequence=1, log=["as hunter2-hunter2"], report=[
            "progress=1/2", "count.sent=1", "error=no address"]) == {"stop": None}
    assert show(api, call)["counts"] == {"sent": 1}
    worker.report(call, status=400, report=["cursor=1"])
    assert worker.finish(call, log=["done"], report=["count.read=2"],
                         message="hunter2-hunter2 works") == "finished_with_errors"
    run = show(api, call)
    assert (run["counts"], run["errors"]) == ({"sent": 1, "read": 2}, ["no address"])
    assert (run["node"], run["message"]) == ("worker:one", "*** works")
    assert duly("logs", call["run"]).stdout == "as ***\ndone\n"
    worker.finish(call, "failed", status=409)


def test_chunks_retries_confirmation_and_dry_runs_go_as_for_any_job(any_api):
    api = any_api
    api.duly.apply(job={"handler": "greet", "chunk": {"size": 7, "pause": "50ms"}, "dry_run": True,
                        "retry": {"attempts": 3, "delay": "50ms"}})
    worker = Worker(api)
    start(api)
    assert worker.finish(worker.take(), report=["cursor=a", "count.rows=7"]) == "queued"
    failing = worker.take()
    assert (failing["cursor"], failing["limit"]) == ("a", 7)
    assert worker.finish(failing, "failed", report=["count.rows=3"]) == "queued"
    again = worker.take()
    assert (again["attempt"], again["idempotency_key"]) == (2, failing["idempotency_key"])
    worker.finish(failing, status=409)
    assert worker.finish(again, report=["confirm=sure?"]) == "needs_confirmation"
    api("POST", f"/runs/{again['run']}/confirm")
    last = worker.take()
    assert last["confirmed"] and not last["dry_run"]
    assert worker.finish(last, report=["count.rows=1"]) == "succeeded"
    assert show(api, last)["counts"] == {"rows": 8}

    start(api, dry_run=True)
    dry = worker.take()
    assert dry["dry_run"] and dry["last_success_at"] and worker.finish(dry) == "succeeded"
    start(api)
    refused = worker.take()
    assert worker.finish(refused, "refused", message="not today") == "failed"
    assert show(api, refused)["message"] == "Refused: not today"


def test_a_held_poll_hears_of_new_runs_cancellations_and_timeouts(api):
    api.duly.apply(job={"handler": "greet"}, slow={"handler": "greet", "timeout": "300ms"})
    worker = Worker(api)
    poll = worker.hold_poll()
    api.duly("run", "job")
    [call] = poll.result()["calls"]
    poll = worker.hold_poll(call)
    api.duly("cancel", call["run"])
    assert poll.result()["stop"] == [{"call": call["call"], "cause": "cancelled"}]
    assert worker.poll(call, stopping=[call["call"]], wait_s=0)["stop"] == []
    assert worker.finish(call, "failed") == "cancelled"

    start(api, "slow")
    call = worker.take()
    assert worker.poll(call)["stop"] == [{"call": call["call"], "cause": "timed_out"}]
    assert worker.report(call) == {"stop": "timed_out"}
    assert worker.finish(call, "failed") == "timed_out"


def test_held_polls_take_no_threads_and_one_of_them_gets_the_run(api):
    api.duly.apply(job={"handler": "greet"})
    polls = [Worker(api, f"w{i}").hold_poll() for i in range(20)]
    assert len(os.listdir(f"/proc/{api.service.pid}/task")) < len(polls)
    start(api)
    concurrent.futures.wait(polls, return_when=concurrent.futures.FIRST_COMPLETED)
    api("DELETE", "/tokens/worker")
    assert sum(len(poll.result()["calls"]) for poll in polls if not poll.exception()) == 1
    assert sum("revoked" in str(poll.exception()) for poll in polls) == 19


def test_a_lost_answer_is_repeated_but_work_that_may_have_begun_is_not(api):
    api.duly.apply(job={"handler": "greet"})
    worker = Worker(api)
    start(api)
    call = worker.take()
    assert worker.take() == call
    assert worker.ask("heartbeat", running=[call["call"]])["stop"] == []
    assert worker.poll(wait_s=0)["calls"] == []
    assert (show(api, call)["state"], show(api, call)["message"]) == ("failed", ABANDONED)


def test_a_poll_whose_client_has_gone_claims_nothing(api):
    api.duly.apply(job={"handler": "greet"})
    dead = Worker(api, "dead")
    before, body = dead.store_time(), json.dumps({"running": []})
    with api.connect(f"POST /api/v1{dead.path}/poll HTTP/1.1\r\nHost: localhost\r\n"
                     f"Authorization: Bearer {api.token('worker')}\r\nContent-Length: {len(body)}"
                     f"\r\nContent-Type: application/json\r\n\r\n{body}".encode()):
        wait_for(lambda: dead.store_time() != before)
    start(api)
    assert Worker(api).take()["attempt"] == 1


def test_slots_limits_locks_and_hosts_hold(api):
    api.duly.apply(**{name: {"handler": "greet"} for name in "abc"},
                   **{name: {"handler": "greet", "group": "other", "locks": ["x"], "hosts": ["gpu"]}
                      for name in "de"})
    for name in "abcde":
        start(api, name)
    plain = Worker(api, slots=2)
    [first] = plain.poll(limit=1)["calls"]
    second = plain.take(first)
    assert plain.poll(first, second, wait_s=0)["calls"] == []
    assert "a free slot" in api("GET", "/jobs/c/why").body["answer"]
    assert "matches its hosts (gpu)" in api("GET", "/jobs/d/why").body["answer"]
    tagged = Worker(api, "two", slots=5, tags=["gpu"], groups=["other"])
    assert tagged.take()["job"] == "d"
    assert api("DELETE", tagged.path, role="worker").body == {"abandoned": 1}
    tagged.poll(status=404)


def test_a_job_with_a_precondition_is_left_to_an_application(api):
    duly = api.duly
    duly.apply(job={"handler": {"name": "expire-carts", "args": {"days": 1}},
                    "precondition": "touch checked"})
    start(api)
    assert Worker(api, handlers=["expire-carts"]).poll(wait_s=0)["calls"] == []
    cause = "not a worker, which cannot check a precondition"
    assert cause in duly("why", "job").stdout and cause in duly("status", status=None).stdout
    shop = Shop(duly)
    wait_for(lambda: shop.visit() and duly.runs("job", "succeeded"))
    assert (duly.folder / "checked").exists()
    shop.process.stop()


def test_a_silent_workers_run_is_given_up_and_its_late_result_is_fenced(api):
    api.duly.apply(job={"handler": "greet", "lease": "10s",
                        "retry": {"attempts": 2, "delay": "1ms"}})
    silent, other = Worker(api), Worker(api, "two")
    start(api)
    lost = silent.take()
    other.finish(lost, status=409)
    call = other.take()
    assert (call["run"], call["attempt"]) == (lost["run"], 2)
    silent.finish(lost, "failed", status=409)
    assert silent.poll(lost)["stop"] == [{"call": lost["call"], "cause": "gone"}]
    assert other.finish(call) == "succeeded"


def test_a_worker_goes_on_with_another_node(duly_on_postgres):
    duly = duly_on_postgres
    duly.apply(job={"handler": "greet"})
    first = Api(duly, "--node", "first")
    worker = Worker(first)
    start(first)
    call = worker.take()
    worker.report(call, log=["before"])
    first.service.crash()
    worker.api = Api(duly, "--node", "second")
    worker.api.tokens = first.tokens
    assert worker.finish(call, log=["after"]) == "succeeded"
    assert duly("logs", call["run"]).stdout == "before\nafter\n"


def test_a_worker_is_its_tokens_own_and_bad_offers_are_refused(api):
    worker = Worker(api)
    api("POST", worker.path + "/poll", {"running": []}, 404, role="admin")
    greet = {"name": "greet"}
    for change, cause in [({"name": "a b"}, "cannot name a worker"), ({"slots": 0}, "from 1 to"),
                          ({"handlers": []}, "1 to 1000 handlers"),
                          ({"handlers": [greet, greet]}, "given twice"),
                          ({"handlers": [{"name": "a\tb"}]}, "one line"),
                          ({"handlers": [greet | {"description": "x" * 1001}]}, "1000 bytes")]:
        answer = api("POST", "/workers", {"name": "w", "handlers": [greet]} | change, 400,
                     role="worker")
        assert cause in answer.body["detail"]
    assert "not viewer" in api.duly.refuses("user", "add", "a@example.org", "--role", "worker")


def test_a_token_that_is_limited_to_handlers_gets_no_other_jobs(any_api):
    api, duly = any_api, any_api.duly
    duly.apply(job={"handler": "pay", "as": {"user": "ann", "password": "hunter2-hunter2"}})
    start(api)
    earlier = Worker(api, handlers=["pay"])
    duly("token", "revoke", "worker")
    create = "token", "create", "worker", "--role"
    assert "only a worker's" in duly.refuses(*create, "admin", "--handler", "greet")
    assert "one line" in duly.refuses(*create, "worker", "--handler", "a\nb")
    api("POST", "/tokens", {"name": "none", "role": "worker", "handlers": []}, 400)
    made = duly.json(*create, "worker", "--handler", "greet", "--handler", "export-*")
    api.tokens["worker"] = made["token"]
    assert "worker for greet, export-*" in duly("token", "list").stdout

    earlier.poll(status=403)
    for name in "pay", "greeter", "*":
        offer = {"name": "w", "handlers": [{"name": "greet"}, {"name": name}]}
        refusal = api("POST", "/workers", offer, 403, role="worker").body["detail"]
        assert f'may not offer the handler "{name}"' in refusal
    assert Worker(api, handlers=["greet", "export-all"]).poll(wait_s=0)["calls"] == []
    assert duly.states("job") == ["queued"]


def test_handlers_check_why_and_status_say_what_nobody_offers(any_api):
    api, duly = any_api, any_api.duly
    duly.apply(job={"handler": "greet"}, typo={"handler": "great"})
    assert 'nobody offers the handler "greet"' in duly("check", "jobs.yaml").stderr
    assert duly.json("handlers") == [] and "No application" in duly("handlers").stdout
    worker = Worker(api)
    [handler] = duly.json("handlers")
    assert (handler["name"], handler["description"]) == ("greet", "Does greet") and handler["live"]
    assert [maker["node"] for maker in handler["offered_by"]] == ["worker:one"]
    warnings = duly("check", "jobs.yaml").stderr
    assert warnings.count("nobody offers") == 1 and 'did you mean "greet"' in warnings
    assert "Nothing present" not in duly("why", "job").stdout
    assert 'it needs an application that offers the handler "great"' in duly("why", "typo").stdout
    assert [job["job"] for job in duly.json("status")["stranded"]["jobs"]] == ["typo"]

    api("DELETE", worker.path, role="worker")
    start(api)
    assert "gone" in duly("handlers").stdout
    assert "worker:one was last seen" in duly("why", "job").stdout
    assert 'Runs are waiting for an application that offers the handler "greet"' in duly(
        "status", status=1).stdout


def test_workers_are_served_while_the_service_does_not_schedule(api):
    api.duly("config", "set", "service.interval", "0")
    api.duly.apply(job={"handler": "greet", "chunk": {"pause": "200ms"}})
    worker = Worker(api)
    poll = worker.hold_poll()
    api.duly("run", "job")
    [call] = poll.result()["calls"]
    worker.finish(call, report=["cursor=a"])
    [call] = worker.poll()["calls"]
    assert worker.finish(call) == "succeeded"


def test_a_node_without_the_key_hands_out_no_job_that_needs_it(duly):
    duly("secret", "set", "key", input="hunter2")
    duly.apply(job={"handler": "greet", "as": {"user": "ann", "password": {"secret": "key"}}})
    api = Api(duly, env={"DULY_SECRET_KEY_FILE": duly.folder / "missing"})
    start(api)
    assert Worker(api).poll(wait_s=0)["calls"] == []
    assert "has the key" in duly("why", "job").stdout
