"""Who may do what through the API, and what no client can do to the service."""

import contextlib
import json
import re
import resource

from api import Api

# Whose routes each role may use.
REACH = {None: [None], "tick": [None], "worker": [None, "worker"], "viewer": [None, "viewer"],
         "operator": [None, "viewer", "operator"],
         "admin": [None, "worker", "viewer", "operator", "admin"]}

# The intended rights. Whatever is not here needs an admin.
LEAST_ROLES = {
    None: "health.show pings.report links.show sessions.login sessions.redeem "
          "triggers.tick triggers.pixel",
    "worker": "workers.register workers.poll workers.heartbeat workers.report workers.finish "
              "workers.leave",
    "viewer": "jobs.list jobs.show jobs.why runs.list runs.show runs.log runs.follow runs.changes "
              "config.context uploads.list status.show nodes.list agenda.show schedules.preview "
              "overview.show jobs.tags jobs.times runs.csv runs.output timeline.show queue.show "
              "metrics.show api.describe sessions.show sessions.logout notify.show "
              "handlers.list",
    "operator": "jobs.enable jobs.disable jobs.pause jobs.resume jobs.skip jobs.backfill jobs.run "
                "scheduler.check runs.deletions "
                "runs.cancel runs.retry runs.confirm runs.reject uploads.write uploads.discard",
}


def intended_role(operation):
    name = re.sub(r"\.\d+$", "", operation["operationId"])
    return next((role for role, names in LEAST_ROLES.items() if name in names.split()), "admin")


def test_every_route_admits_its_role_and_none_below(api):
    paths = api("GET", "/openapi.json").body["paths"]
    assert len(paths) > 40
    for path, methods in paths.items():
        for method, operation in methods.items():
            least = intended_role(operation)
            assert operation["x-role"] == (least or "public"), path
            for role, reach in REACH.items():
                # Input that cannot be read keeps those who are admitted from changing anything.
                with api.open(method.upper(), "/" + re.sub("{.*?}", "1", path) + "?%ff",
                              role=role) as answer:
                    is_admitted = least in reach
                    assert answer.status == (400 if is_admitted else 403 if role else 401), path


def test_empty_and_wrong_credentials_open_nothing(api):
    for headers in [{"Authorization": "Bearer "}, {"Authorization": "Bearer"},
                    {"Authorization": "Bearer " + api.token("admin")[:-1]},
                    {"Cookie": "duly_session="}, {"Cookie": "duly_session=" + api.token("admin")}]:
        api("GET", "/jobs", status=401, role=None, headers=headers)


def test_only_an_admin_reads_what_can_hold_a_password(api):
    api.duly.apply({"connections": {"shop": "postgresql://shop@127.0.0.1/hunter2"}},
                   job={"command": "true hunter2", "env": {"KEY": "hunter2"}})
    for path in ["/jobs", "/jobs/job", "/context"]:
        assert "hunter2" in json.dumps(api("GET", path).body)
        assert "hunter2" not in json.dumps(api("GET", path, role="operator").body)
    [job] = api("POST", "/jobs/job/disable", role="operator").body
    assert job["kind"] == "command" and "hunter2" not in json.dumps(job)


def log_in(api, **headers):
    code = re.search(r"/login#(\S+)", api.duly("login").stdout)[1]
    account = {"code": code, "email": "ops@example.org", "password": "a long enough password"}
    return api("POST", "/links/redeem", account, role=None, headers=headers)


def test_a_session_is_hidden_from_scripts_and_safe_from_forgery(api):
    answer = log_in(api)
    cookie, *attributes = answer.headers["Set-Cookie"].split("; ")
    assert {"HttpOnly", "SameSite=Strict"} <= set(attributes)
    assert cookie.partition("=")[2] not in json.dumps(answer.body)

    def as_session(method, path, status, **headers):
        return api(method, path, status=status, role=None, headers={"Cookie": cookie} | headers)

    proof = {"X-CSRF-Token": as_session("GET", "/me", 200).headers["X-CSRF-Token"]}
    as_session("POST", "/jobs/pause", 403)
    as_session("POST", "/jobs/pause", 403, **{"X-CSRF-Token": "guess"})
    as_session("POST", "/jobs/pause", 403, Origin="http://127.0.0.1:1", **proof)
    as_session("POST", "/jobs/pause", 403, Origin="null", **proof)
    assert not api.duly.json("status")["paused"]
    as_session("POST", "/jobs/pause", 200, Origin=api.url, **proof)
    assert api.duly.json("audit")[0]["actor"] == "ops@example.org"
    as_session("POST", "/logout", 200, **proof)
    as_session("GET", "/me", 401)


def test_pages_and_errors_cannot_be_made_to_run_markup(api):
    page = api("GET", "//login", role=None)
    error = api("GET", "/jobs/%3Cb%3E", status=404)
    assert error.headers["Content-Type"] == "application/problem+json"
    for answer in page, error:
        assert "default-src 'none'" in answer.headers["Content-Security-Policy"]
        assert answer.headers["X-Content-Type-Options"] == "nosniff"


def test_a_host_name_and_a_prefix_work_once_public_url_names_them(api):
    proxied = {"Host": "ops.example.org"}
    assert "public_url" in api("GET", "/jobs", status=403, headers=proxied).body["detail"]
    api.duly("config", "set", "public_url", "https://ops.example.org/duly/")
    api("GET", "/jobs", headers=proxied)
    api("GET", "//duly/api/v1/jobs", headers=proxied)
    api("GET", "/jobs", status=403, headers=proxied | {"Origin": "http://ops.example.org"})
    cookie = log_in(api, Origin="https://ops.example.org").headers["Set-Cookie"]
    assert "; Secure" in cookie and "; Path=/duly/" in cookie
    assert "; Path=/;" in log_in(api, Origin=api.url).headers["Set-Cookie"]


def test_ambiguous_and_oversized_requests_end_their_connection(api):
    for lines, status in [
        ("Host: localhost", 400),
        ("Content-Length: 0\r\ncontent-length: 0", 400),
        ("Content-Length: +0", 400),
        ("Content-Length : 0", 400),
        ("Transfer-Encoding: gzip", 400),
        (f"Content-Length: {32 * 2 ** 20 + 1}", 413),
        ("Expect: miracles\r\nContent-Length: 1", 417),
        ("No colon", 400),
    ]:
        answer = api.raw(f"POST /api/v1/login HTTP/1.1\r\nHost: localhost\r\n{lines}\r\n\r\n")
        assert answer.startswith(f"HTTP/1.1 {status} "), lines
        assert json.loads(answer.partition("\n\n")[2])["status"] == status
    with api.connect(b"GET /healthz HTTP/1.1\r\nX: " + b"x" * 17000) as connection:
        assert b"over 16384 bytes" in connection.recv(1000)
    first, second = api.raw("GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n"
                            "BREW / HTTP/1.1\r\n\r\n").split("HTTP/1.1 ")[1:]
    assert first.startswith("200") and second.startswith("501") and "problem+json" in second


def test_bodies_that_never_end_cannot_fill_the_memory(api):
    head = f"POST /api/v1/login HTTP/1.1\r\nHost: localhost\r\nContent-Length: {2 ** 25}\r\n\r\n"
    with contextlib.ExitStack() as stack:
        first, *_ = [stack.enter_context(api.connect(head.encode() + bytes(mebibytes * 2 ** 20)))
                     for mebibytes in (31, 25, 25, 25, 25)]
        assert b"too many large requests" in first.recv(1000)
        api("GET", "/jobs")


def test_a_thousand_stalled_clients_stop_neither_jobs_nor_other_clients(duly):
    resource.setrlimit(resource.RLIMIT_NOFILE, [resource.getrlimit(resource.RLIMIT_NOFILE)[1]] * 2)
    duly.apply(job={"command": "true"})
    api = Api(duly, wrapper=["prlimit", "--nofile=256"])
    with contextlib.ExitStack() as stack:
        stalled = [stack.enter_context(api.connect(b"GET /healthz HT")) for _ in range(1000)]
        assert b"too many connections" in stalled[0].recv(1000)
        assert duly.run("job", env=api.environment())["state"] == "succeeded"
        streams = [stack.enter_context(api.open("GET", "/events")) for _ in range(65)]
        assert [stream.status for stream in streams] == [200] * 64 + [503]
        api.service.stop()
