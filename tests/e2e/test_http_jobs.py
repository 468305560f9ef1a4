"""The `http` kind, against servers on loopback."""

import base64
import json
import socket
import urllib.parse

import pytest

from harness import wait_for
from http_mock import Site, make_certificate


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def other_site():
    with Site() as site:
        yield site


def call(duly, http, status=0, **keys):
    duly.apply(job={"http": http} | keys)
    return duly.run("job", status=status)


def log(duly):
    return duly("logs", "job").stdout


def redirect(location, status=302):
    return lambda request: request.reply("moved", status, Location=location)


def basic(pair):
    return "Basic " + base64.b64encode(pair.encode()).decode()


def test_a_url_is_requested_with_the_runs_facts_and_the_reply_is_the_log(duly, site):
    run = call(duly, site.url + "/warm?all=1")
    [request] = site.requests
    assert (request.method, request.path) == ("GET", "/warm?all=1")
    assert (run["state"], run["message"], log(duly).strip()) == ("succeeded", "HTTP 200", "ok")
    facts = {"Duly-Job": "job", "Duly-Run-Id": "1", "Duly-Attempt": "1", "Duly-Limit": "500",
             "Duly-Due-At": run["due_at"], "Idempotency-Key": "1-1", "Duly-Cursor": None,
             "Duly-Dry-Run": None}
    assert {name: request.headers[name] for name in facts} == facts


def test_methods_bodies_and_headers_arrive_as_written(duly, site):
    duly("apply", duly.write("jobs.yaml", f"""
jobs:
  form: {{http: {{url: "{site.url}", body: a=1&b=ü, headers: {{X-Shop: 007, X-Empty: ""}}}}}}
  json: {{http: {{url: "{site.url}", method: put, json: {{days: 3, all: true, sku: "007"}}}}}}
  bare: {{http: {{url: "{site.url}", method: DELETE}}}}
  head: {{http: {{url: "{site.url}", method: HEAD}}}}
"""))
    for job in ("form", "json", "bare", "head"):
        duly.run(job)
    form, typed, bare, head = site.requests
    assert [request.method for request in site.requests] == ["POST", "PUT", "DELETE", "HEAD"]
    assert (form.body, form.headers["X-Shop"], form.headers["X-Empty"]) == ("a=1&b=ü", "007", "")
    assert json.loads(typed.body) == {"days": 3, "all": True, "sku": "007"}
    assert typed.headers.get_all("Content-Type") == ["application/json"]
    assert (bare.body, bare.headers["Content-Type"]) == ("", None)


def test_an_unexpected_status_fails_and_a_retry_keeps_the_idempotency_key(duly, site):
    site.routes["/"] = lambda request: request.reply("busy\nmore", 503)
    run = call(duly, site.url, status=1, retry={"attempts": 2, "delay": "10ms"})
    assert (run["state"], run["message"]) == ("failed", "HTTP 503: busy")
    assert [(request.headers["Idempotency-Key"], request.headers["Duly-Attempt"])
            for request in site.requests] == [("1-1", "1"), ("1-1", "2")]
    assert call(duly, {"url": site.url, "expect": ["2xx", 503]})["state"] == "succeeded"


def test_a_reply_reports_chunks_and_asks_for_confirmation(duly, site):
    def work(request):
        if not request.headers["Duly-Cursor"]:
            report = {"cursor": 7, "count.sent": 2, "progress": "2/5"}
        elif not request.headers["Duly-Confirmed"]:
            report = {"confirm": "would delete 3 rows", "cursor": None}
        else:
            report = {"count": {"sent": 3}, "error": ["row 4", "row 5"], "message": "all sent"}
        request.reply("\ufeff" + json.dumps({"other": 1, "duly": report}))

    site.routes["/"] = work
    duly.apply(job={"http": site.url, "chunk": 2})
    asking = duly.run("job", status=None)
    assert (asking["state"], asking["message"]) == ("needs_confirmation", "would delete 3 rows")
    run = duly.json("confirm", 1, "--wait", status=None)
    assert (run["state"], run["counts"], run["message"]) == (
        "finished_with_errors", {"sent": 5}, "all sent")
    assert [[request.headers[name] for name in ("Duly-Cursor", "Duly-Limit", "Idempotency-Key")]
            for request in site.requests] == [[None, "2", "1-1"], *[["7", "2", "1-2"]] * 2]


@pytest.mark.parametrize("body, cause", [
    ('Notice: undefined index\n{"duly": {"cursor": 5}}', "is not JSON, at line 1"),
    ({"duly": {"cursor": "5\r\nX-Injected: 1"}}, "cannot go back in a header"),
    ({"duly": {"cursor": {"page": 2}}}, "cannot go back in a header"),
])
def test_a_report_that_cannot_be_used_never_passes_for_complete_work(duly, site, body, cause):
    site.routes["/"] = lambda request: request.reply(body)
    assert cause in call(duly, site.url, status=1)["message"]
    assert len(site.requests) == 1


def test_a_dry_run_is_refused_unless_the_job_honours_it(duly, site):
    duly.apply(plain={"http": site.url}, able={"http": site.url, "dry_run": True})
    assert "has no dry run" in duly.refuses("run", "plain", "--dry-run")
    duly.run("able", "--dry-run")
    assert [request.headers["Duly-Dry-Run"] for request in site.requests] == ["1"]


def trickle(request):
    request.start(Connection="close")
    while not request.handler.server.closing.wait(0.02):
        request.send(b".")


def test_a_reply_that_trickles_forever_is_cut_off_at_the_deadline(duly, site):
    site.routes["/"] = trickle
    run = call(duly, site.url, status=1, timeout="500ms")
    assert (run["state"], run["message"]) == ("timed_out", "Timed out after 500ms")


def test_a_request_can_be_followed_and_cancelled_while_others_go_on(duly, site):
    site.routes["/slow"] = trickle
    duly.apply(job={"http": site.url + "/slow"}, quick={"http": site.url})
    service = duly.serve()
    duly("run", "job")
    wait_for(lambda: ".." in duly("logs", "job", status=None).stdout)
    duly.run("quick")
    duly("cancel", 1)
    duly.wait_for_runs("job", "cancelled")
    service.stop()


def test_a_reply_may_be_as_large_as_the_limit_and_no_larger(duly, site):
    site.routes = {"/fits": lambda request: request.reply("x" * 2000),
                   "/over": lambda request: request.reply("x" * 2001)}
    call(duly, {"url": site.url + "/fits", "max_size": "2kB"})
    run = call(duly, {"url": site.url + "/over", "max_size": "2kB"}, status=1)
    assert run["message"] == "The reply is larger than the limit of 2000 bytes"


def test_a_post_that_is_accepted_and_hung_up_on_is_sent_once(duly, site):
    """The first two leave behind the connections on which libcurl would send it again."""
    site.routes["/pay"] = lambda request: request.hang_up()
    duly.apply(get={"http": site.url}, post={"http": {"url": site.url, "method": "POST"}},
               pay={"http": {"url": site.url + "/pay", "body": "sum=5"}})
    service = duly.serve()
    duly.run("get")
    duly.run("post")
    assert "may have been carried out" in duly.run("pay", status=1)["message"]
    assert len(site.to("/pay")) == 1
    service.stop()


def test_credentials_follow_a_redirect_only_within_the_origin(duly, site, other_site):
    site.routes = {"/": redirect("/next"), "/next": redirect(other_site.url + "/away")}
    other_site.routes["/away"] = redirect(site.url + "/back")
    duly("secret", "set", "key", "k-123456")
    call(duly, {"url": site.url, "auth": {"user": "ann", "password": {"secret": "key"}},
                "headers": {"X-Key": {"secret": "key"}, "Cookie": "a=b", "Accept": "text/csv"}})

    def seen(request):
        return [request.headers[name] for name in ("Authorization", "X-Key", "Cookie", "Accept")]

    assert seen(site.to("/next")[0]) == [basic("ann:k-123456"), "k-123456", "a=b", "text/csv"]
    assert seen(other_site.requests[0]) == seen(site.to("/back")[0]) == [None] * 3 + ["text/csv"]
    assert log(duly).strip() == "ok"


@pytest.mark.parametrize("scheme", ["http:", ""])
def test_a_password_in_the_url_stays_with_its_origin(duly, site, other_site, scheme):
    site.routes["/"] = redirect(other_site.url.replace("http:", scheme))
    call(duly, site.url.replace("//", "//ann:hunter2@"))
    assert site.requests[0].headers["Authorization"] == basic("ann:hunter2")
    assert other_site.requests[0].headers["Authorization"] is None


@pytest.mark.parametrize("status, method, body", [(303, "GET", ""), (307, "POST", "a=1")])
def test_the_status_of_a_redirect_says_what_becomes_of_a_post(duly, site, status, method, body):
    site.routes["/"] = redirect("/next", status)
    call(duly, {"url": site.url, "body": "a=1"})
    assert [(request.method, request.body) for request in site.to("/next")] == [(method, body)]


def test_redirects_that_would_do_harm_are_not_followed(duly, site, other_site):
    site.routes = {"/file": redirect(duly.write("private", "text").as_uri()),
                   "/loop": redirect("/loop"), "/moved": redirect("/new", 301),
                   "/away": redirect(other_site.url, 307)}
    duly("secret", "set", "form", "pin=1234")
    for path, keys, cause in [("/file", {}, "no http or https URL"),
                              ("/loop", {}, "max_redirects"),
                              ("/moved", {"method": "POST"}, "into a GET"),
                              ("/away", {"body": {"secret": "form"}}, "secret body")]:
        assert cause in call(duly, {"url": site.url + path} | keys, status=1)["message"]
    assert (len(site.to("/loop")), site.to("/new"), other_site.requests) == (6, [], [])


def test_tls_is_verified(duly, site):
    with Site(make_certificate(duly.folder / "ca.pem")) as secure, \
            Site(make_certificate(duly.folder / "other.pem", "127.0.0.2")) as misnamed:
        assert "certificate" in call(duly, secure.url, status=1)["message"]
        run = call(duly, {"url": misnamed.url, "ca_file": "other.pem"}, status=1)
        assert "subject name" in run["message"]
        assert secure.requests == misnamed.requests == []
        call(duly, {"url": secure.url, "ca_file": "ca.pem"})
        secure.routes["/"] = redirect(site.url)
        assert "from https to http" in duly.run("job", status=1)["message"]


def test_only_the_jobs_own_proxy_is_used(duly, site, other_site):
    duly.env |= {"http_proxy": other_site.url, "ALL_PROXY": other_site.url, "no_proxy": "",
                 "NO_PROXY": ""}
    call(duly, site.url)
    assert (len(site.requests), other_site.requests) == (1, [])
    duly.env["no_proxy"] = "*"
    call(duly, {"url": site.url + "/x", "proxy": other_site.url})
    assert [request.path for request in other_site.requests] == [site.url + "/x"]


def test_a_server_that_is_down_fails_the_run_with_the_cause(duly):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        run = call(duly, "http://%s:%d" % unheard.getsockname(), status=1)
    assert "connect" in run["message"]


def test_a_secret_cannot_add_a_header_or_change_the_protocol(duly, site):
    duly("secret", "set", "two-lines", "a\r\nX-Injected: 1")
    duly("secret", "set", "file", duly.write("private", "text").as_uri())
    for http, cause in [({"headers": {"X-Key": {"secret": "two-lines"}}}, "line break"),
                        ({"auth": {"bearer": {"secret": "two-lines"}}}, "line break"),
                        ({"url": {"secret": "file"}}, "starts with http://")]:
        assert cause in call(duly, {"url": site.url} | http, status=1)["message"]
    assert site.requests == []


def test_credentials_that_a_server_echoes_are_masked(duly, site):
    site.routes["/"] = lambda request: request.reply("no " + request.headers["Authorization"], 403)
    run = call(duly, {"url": site.url, "auth": {"user": "a", "password": "hunter2"}}, status=1)
    assert (run["message"], log(duly).strip()) == ("HTTP 403: no Basic ***", "no Basic ***")


def issue_tokens(site, life_s=3600):
    site.routes["/token"] = lambda request: request.reply(
        {"access_token": f"token-{len(site.to('/token'))}", "expires_in": life_s})
    return {"token_url": site.url + "/token", "client_id": "duly", "client_secret": "a b:c"}


def test_a_token_is_shared_until_it_is_refused(duly, site):
    job = {"http": {"url": site.url, "auth": issue_tokens(site) | {"scope": "read write"}}}
    duly.apply(a=job, b=job, c=job)
    for name in "abc":
        duly("run", name)
    service = duly.serve()
    duly.wait_for_runs(None, "succeeded", 3)
    duly.run("a")
    [asked] = site.to("/token")
    assert asked.headers["Authorization"] == basic("duly:a%20b%3Ac")
    assert asked.body == "grant_type=client_credentials&scope=read%20write"

    site.routes["/"] = lambda request: request.reply(
        status=401 if request.headers["Authorization"] == "Bearer token-1" else 200)
    duly.run("a")
    site.routes["/"] = lambda request: request.reply(status=401)
    assert duly.run("a", status=1)["message"] == "HTTP 401"
    assert [request.headers["Authorization"][-1] for request in site.to("/")] == list("11111223")
    service.stop()


def test_a_users_token_is_fetched_again_once_it_has_expired(duly, site):
    auth = issue_tokens(site, life_s="0") | {"user": "ann", "password": "p&q",
                                             "client_auth": "body"}
    site.routes["/"] = lambda request: request.reply(
        {"duly": {"cursor": None if request.headers["Duly-Cursor"] else "more"}})
    call(duly, {"url": site.url, "auth": auth})
    assert dict(urllib.parse.parse_qsl(site.to("/token")[0].body)) == {
        "grant_type": "password", "username": "ann", "password": "p&q", "client_id": "duly",
        "client_secret": "a b:c"}
    assert [request.headers["Authorization"] for request in site.to("/")] == [
        "Bearer token-1", "Bearer token-2"]


def test_without_a_token_nothing_is_requested(duly, site):
    http = {"url": site.url, "auth": issue_tokens(site)}
    site.routes["/token"] = lambda request: request.reply({"error": "invalid_client"}, 401)
    assert call(duly, http, status=1)["message"] == "Cannot get a token: HTTP 401, invalid_client"
    site.routes["/token"] = trickle
    assert call(duly, http, status=1, timeout="200ms")["state"] == "timed_out"
    assert site.to("/") == []
