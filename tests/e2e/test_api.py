"""The REST API, its events, its monitoring, and commands that go through it."""

import socket
import sqlite3
import ssl
import subprocess

import pytest

from api import Api, events
from harness import PATIENCE_S, until_exists, wait_for


def test_a_job_is_made_edited_run_and_removed(any_api):
    api = any_api
    job = {"name": "greet", "definition": {"command": "echo hello"}}
    tag = api("POST", "/jobs", job, 201).headers["ETag"]
    assert api("POST", "/jobs", job, 409).body["code"] == "exists"

    edit = {"definition": {"command": "echo héllo"}}
    newer = api("PUT", "/jobs/greet", edit, headers={"If-Match": tag}).headers["ETag"]
    stale = api("PUT", "/jobs/greet", edit, 412, headers={"If-Match": tag})
    assert stale.headers["Content-Type"] == "application/problem+json"
    api("DELETE", "/jobs/greet", status=412, headers={"If-Match": tag})
    assert api("GET", "/jobs/greet").headers["ETag"] == newer != tag

    [run] = api("POST", "/jobs/greet/runs", status=201, role="operator").body
    with api.open("GET", f"/runs/{run['id']}/events", role="viewer") as stream:
        told = list(events(stream))
    assert "".join(data["text"] for name, data in told if name == "log") == "héllo\n"
    assert (told[-1][0], told[-1][1]["state"]) == ("end", "succeeded")
    [listed] = api("GET", "/runs?status=failed,succeeded&job=greet&from=yesterday").body["items"]
    assert listed["id"] == run["id"]

    api("DELETE", "/jobs/greet", headers={"If-Match": newer})
    api("GET", "/jobs/greet", status=404)


def test_lists_come_in_pages(api):
    api.duly.apply(**{f"job{number}": {"command": "true"} for number in range(5)})
    pages, after = [], ""
    while after is not None:
        page = api("GET", f"/jobs?limit=2&after={after}").body
        pages.append([job["name"] for job in page["items"]])
        after = page["next"]
    assert pages == [["job0", "job1"], ["job2", "job3"], ["job4"]]


def test_bad_input_is_refused_with_its_cause(api):
    def applied(**file):
        return {"files": [{"path": "f", "source": "f"} | file]}

    for method, path, body, status, cause in [
        ("GET", "/jobs?limt=2", None, 400, "no parameter `limt`; it takes tags, search, "),
        ("GET", "/jobs?limit=-1", None, 400, "`limit` must be a whole number"),
        ("GET", "/jobs?limit=1&limit=2", None, 400, "given twice"),
        ("GET", "/jobs/a%00b", None, 400, "UTF-8"),
        ("GET", "/jobs/%ff", None, 400, "UTF-8"),
        ("GET", "/runs/seven", None, 400, "`run` must be"),
        ("GET", "/runs?from=soon", None, 400, "`from`: "),
        ("GET", "/nothing", None, 404, "openapi.json"),
        ("GET", "/runs/1/cancel", None, 405, "takes POST"),
        ("POST", "/jobs", {"name": "a"}, 400, "`definition` is missing"),
        ("POST", "/jobs", {"name": "a", "definition": {"comand": "x"}}, 400, "command"),
        ("POST", "/jobs", b'{"name": "a",', 400, "not JSON: 1:13"),
        ("POST", "/jobs", b'{"name": "a", "name": "b"}', 400, "duplicate"),
        ("POST", "/jobs", [], 400, "JSON object"),
        ("POST", "/jobs", b"[" * 65, 400, "more than 64 deep"),
        ("POST", "/jobs/pause", {"job": "a"}, 400, "no parameter `job`"),
        ("POST", "/jobs/apply", applied(jobs=[{"name": 1}]), 400, "files[0]: jobs[0]: `name`"),
        ("POST", "/login", {"name": "a" * 17000}, 413, "16384 bytes"),
    ]:
        assert cause in api(method, path, body, status).body["detail"], path
    for file in [applied(groups={"g": {"slots": -1}}), applied(calendars={"c": ["never ever"]}),
                 applied(jobs=[{"name": "a", "definition": "{"}]),
                 applied(jobs=[{"name": "a b\n", "definition": '{"command": "true"}'}])]:
        assert not api("POST", "/jobs/apply", file).body["valid"], file
    api("POST", "/jobs", b"{}", 415, headers={"Content-Type": "text/plain"})
    assert api("GET", "/jobs").body["items"] == []


def test_events_tell_of_runs_until_the_token_is_revoked(api):
    api.duly.apply(slow={"command": until_exists("go")})
    with api.open("GET", "/events", role="viewer") as stream:
        told = events(stream)
        api.duly("run", "slow")
        assert any(run["state"] == "running" for _, run in told)
        api.duly.touch("go")
        assert any(run["state"] == "succeeded" for _, run in told)
        api.duly("token", "revoke", "viewer")
        assert [(name, data["status"]) for name, data in told] == [("problem", 401)]


def test_a_live_log_resumes_and_ends_with_the_service(api):
    api.duly.apply(slow={"command": f"echo one; {until_exists('go')}; echo two"})
    path = f"/runs/{api('POST', '/jobs/slow/runs', status=201).body[0]['id']}/events"
    with api.open("GET", path) as stream:
        assert next(data["text"] for name, data in events(stream) if name == "log") == "one\n"
    api.duly.touch("go")
    with api.open("GET", path, headers={"Last-Event-ID": "4"}) as stream:
        assert [data["text"] for name, data in events(stream) if name == "log"] == ["two\n"]
    with api.open("GET", "/events") as stream:
        api.service.stop()
        assert list(events(stream)) == []


def test_metrics_and_health_show_when_scheduling_has_stopped(api):
    api.duly.apply(bad={"command": "false", "schedule": "@yearly"})
    api.duly.run("bad", status=1)
    metrics = api("GET", "//metrics", role="viewer").body.splitlines()
    assert {"duly_scheduling 1", 'duly_job_last_run_failed{name="bad"} 1'} <= set(metrics)
    assert api("GET", "//healthz", role=None).body == {"healthy": True}

    # While this holds the store, the service cannot deal with what is due.
    store = sqlite3.connect(api.duly.store, timeout=PATIENCE_S, isolation_level=None)

    def stall():
        store.executescript("UPDATE job SET next_due_at = 1; BEGIN IMMEDIATE")
        return api("GET", "//healthz", role=None, status=None).body.get("detail")

    assert wait_for(stall) == "scheduling is not advancing"
    api("GET", "//healthz", role=None, status=503)
    store.close()


def test_a_load_balancer_checks_health_without_a_host(api):
    wait_for(lambda: api.raw("GET /healthz HTTP/1.0\r\n\r\n").startswith("HTTP/1.0 200"))
    assert api.raw("GET /api/v1/jobs HTTP/1.0\r\n\r\n").startswith("HTTP/1.0 401")
    assert api.raw("GET /healthz HTTP/1.1\r\n\r\n").startswith("HTTP/1.1 400")


def test_a_ping_needs_only_its_address(api):
    api.duly.apply(elsewhere={"ping": True, "schedule": "@yearly"})
    url = api("POST", "/jobs/elsewhere/ping-url").body["url"]
    api("GET", "/" + url.removeprefix(api.url) + "/fail?nocache=1", role=None)
    assert api.duly.states("elsewhere") == ["failed"]


def test_a_draining_service_lets_its_successor_have_the_port(api):
    api.duly.apply(slow={"command": "touch started; " + until_exists("go")})
    api.duly("run", "slow")
    wait_for((api.duly.folder / "started").exists)
    address = f"127.0.0.1:{api.port}"
    assert "in use" in api.duly.refuses("serve", "--listen", address, status=1)
    api.service.terminate()

    def is_closed():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", api.port)) != 0

    wait_for(is_closed)
    api.duly.serve(listen=address)
    assert api("GET", "/runs").body["items"][0]["state"] == "running"


def test_a_taken_default_port_stops_no_job_and_is_taken_later(duly):
    try:
        holder = socket.create_server(("127.0.0.1", 7447))
    except OSError:
        pytest.skip("another program has the default port")
    with holder:
        duly.apply(job={"command": "true", "schedule": "every 1h starting now"})
        service = duly.start("serve")
        service.wait_for_log("Address already in use")
        duly.wait_for_runs("job", "succeeded")
    service.wait_for_log("Listening on http://127.0.0.1:7447")


def test_commands_through_a_server_are_its_tokens_and_execute_nothing(api):
    duly, remote = api.duly, api.environment()
    duly("apply", duly.write("jobs.yaml", "jobs: {who: {command: echo $DULY_JOB}}"), env=remote)
    assert duly.json("show", "who")["owner"] == "token:admin"
    assert duly("run", "who", "--wait", env=api.environment("operator")).stdout == "who\n"
    assert "Last run" in duly("show", "who", env=api.environment("viewer")).stdout
    assert "role operator" in duly.refuses("run", "who", env=api.environment("viewer"), status=1)
    editor = {"EDITOR": "sed -i s/echo/printf/", "VISUAL": None}
    duly("edit", "who", "--server", api.url, env=remote | editor)
    assert duly.json("show", "who")["command"] == "printf $DULY_JOB"
    assert "store itself" in duly.refuses("backup", "copy.db", env=remote)
    assert "store itself" in duly.refuses("--server", api.url, "tick")
    assert "DULY_TOKEN" in duly.refuses("--server", api.url, "list", status=1)
    api.service.stop()
    assert "no answer from" in duly.refuses("list", env=remote, status=1)


def test_a_large_file_and_a_large_upload_pass_through_a_server(api):
    jobs = {f"job{number}": {"command": "true " + "x" * 1000} for number in range(1100)}
    api.duly("apply", api.duly.write("jobs.yaml", {"jobs": jobs}), env=api.environment())
    assert set(api.duly.json("dump", env=api.environment())["jobs"]) == set(jobs)
    api.duly("upload", "add", "big", api.duly.write("big", "x" * 2500000), env=api.environment())
    assert api("GET", "/uploads").body[0]["size"] == 2500000


def test_tls_is_checked_by_the_client_and_renewed_without_a_restart(duly):
    def make_certificate():
        subprocess.run("openssl req -x509 -newkey ed25519 -nodes -keyout key.pem -out cert.pem "
                       "-subj /CN=duly -addext subjectAltName=IP:127.0.0.1".split(),
                       cwd=duly.folder, check=True, capture_output=True)

    make_certificate()
    assert "cert.pem for TLS" in duly.refuses("serve", "--tls-cert", "cert.pem", "--tls-key",
                                              "cert.pem", "--listen", "127.0.0.1:0")
    api = Api(duly, "--tls-cert", "cert.pem", "--tls-key", "key.pem")
    trusting = api.environment() | {"DULY_CA_FILE": "cert.pem"}
    assert duly.json("list", env=trusting) == []
    assert "certificate" in duly.refuses("list", env=api.environment(), status=1)
    context = ssl.create_default_context(cafile=duly.folder / "cert.pem")
    with context.wrap_socket(api.connect(), server_hostname="127.0.0.1") as connection:
        connection.sendall(b"BREW / HTTP/1.1\r\n\r\n")
        assert b"problem+json" in connection.recv(1000)
    make_certificate()
    assert duly.json("list", env=trusting) == []
    api.service.stop()
