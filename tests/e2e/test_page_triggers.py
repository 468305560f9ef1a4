"""The secret URL and the image: in a service, through `duly cgi`, and from PHP."""

import concurrent.futures
import contextlib
import fcntl
import http.client
import os
import shutil
import socket
import sqlite3
import time
from pathlib import Path

import pytest

from api import Api
from harness import PATIENCE_S, ROOT, Process, until_exists, wait_for

STARTING = "A tick is starting.\n"
HELD = {"command": f"echo >>started; {until_exists('go')}"}
QUICK = {"command": "echo >>done"}


def fetch(port, path):
    client = http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE_S)
    with contextlib.closing(client):
        client.request("GET", path)
        answer = client.getresponse()
        return answer.status, answer.headers, answer.read()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def start_server(duly, command_for_port):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    path = f"{Path(duly.binary).parent}:{os.environ['PATH']}:/usr/sbin"
    _, options = duly.invocation([], env={"PATH": path, "DULY_STORE": None})
    duly.processes.append(Process(command_for_port(port), duly.folder / f"{port}.log", **options))
    wait_for(lambda: is_listening(port))
    return port


def start_php(duly, folder):
    return start_server(duly, lambda port: ["php", "-S", f"127.0.0.1:{port}", "-t", folder])


def configure(duly, **settings):
    for key, value in settings.items():
        duly("config", "set", key.replace("_", ".", 1), value)


def new_token(duly):
    return duly.json("token", "create", "pages", "--role", "tick")


def ticks(duly):
    return [process for node in duly.json("nodes") for process in node["processes"]
            if process["role"] == "tick"]


def wait_for_ticks_to_end(duly):
    wait_for(lambda: not ticks(duly))


def cgi(duly, path, method="GET", **options):
    """Returns when the last holder of its pipes has let go of them, as a web server does."""
    done = duly("cgi", env={"REQUEST_METHOD": method, "PATH_INFO": path} | options, text=False)
    head, _, body = done.stdout.partition(b"\r\n\r\n")
    headers = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
    return int(headers["Status"][:3]), headers, body


@pytest.fixture(autouse=True)
def release_jobs(tmp_path):
    """A detached tick is not among the processes that the harness ends."""
    yield
    (tmp_path / "go").touch()


@pytest.mark.parametrize("store", ["duly", "duly_on_postgres"])
def test_the_url_drives_a_service_that_does_not_watch_the_clock(request, store):
    duly = request.getfixturevalue(store)
    configure(duly, service_interval=0, app_interval="1s", tick_budget="1s")
    duly.apply(held=HELD | {"schedule": "every 1h starting now"}, quick=QUICK)
    path = "//tick/" + new_token(duly)["token"]
    api = Api(duly)
    wait_for(lambda: api("GET", path, role=None).body == STARTING)
    duly.wait_for_lines("started")

    # A run that outlasts its tick's budget holds up no other.
    wait_for(lambda: ticks(duly)[0]["draining"])
    duly("run", "quick")
    wait_for(lambda: api("POST", path, role=None) and duly.lines("done"))

    api.service.terminate()
    wait_for(lambda: not is_listening(api.port))
    duly.touch("go")
    api.service.finish()
    assert duly.states("held") == duly.states("quick") == ["succeeded"]
    assert "held: run" in api.service.log


def test_a_second_signal_cancels_the_runs_of_a_services_tick(duly):
    configure(duly, service_interval=0)
    duly.apply(held=HELD | {"schedule": "every 1h starting now"})
    path = "//tick/" + new_token(duly)["token"]
    api = Api(duly)
    wait_for(lambda: api("GET", path, role=None) and duly.lines("started"))
    api.service.terminate()
    wait_for(lambda: not is_listening(api.port))
    api.service.stop()
    assert duly.states("held") == ["cancelled"]


def test_the_url_takes_only_a_tick_token_and_is_idle_beside_an_exact_service(api):
    printed = api.duly("token", "create", "pages", "--role", "tick")
    token = printed.stdout.strip()
    assert f"{api.url}/tick/{token}\n" in printed.stderr
    assert f"{api.url}/tick.gif" in printed.stderr
    wait_for(lambda: api.duly.json("status")["scheduling"] == "service")
    assert api("GET", f"//tick/{token}?job=any", role=None).body == ""
    shown = api("GET", "/triggers").body
    assert (shown["url"], shown["last_tick_at"]) == (f"{api.url}/tick/TOKEN", None)
    api("GET", f"//tick/{api.token('admin')}", status=403, role=None)
    api("GET", f"//tick/{token[:-1]}", status=401, role=None)
    api.duly("token", "revoke", "pages")
    api("GET", f"//tick/{token}", status=401, role=None)


def test_the_image_is_off_at_first_and_never_cached(api):
    assert fetch(api.port, "/tick.gif")[0] == cgi(api.duly, "/tick.gif")[0] == 404
    configure(api.duly, trigger_pixel="on")
    for status, headers, body in fetch(api.port, "/tick.gif?1"), cgi(api.duly, "/tick.gif"):
        assert (status, headers["Content-Type"]) == (200, "image/gif")
        assert headers["Cache-Control"] == "no-store"
        assert body.startswith(b"GIF89a\1\0\1\0") and body.endswith(b";") and len(body) == 43
    assert cgi(api.duly, "/tick.gif", "HEAD")[2] == b""


def test_a_crowd_of_requests_starts_one_tick_and_none_waits_for_it(duly):
    configure(duly, app_interval="exact", tick_budget="1h", tick_max_jobs=1)
    duly.apply(held=HELD | {"overlap": "allow"})
    for _ in range(3):
        duly("run", "held")
    path = "/tick/" + new_token(duly)["token"]
    with concurrent.futures.ThreadPoolExecutor(6) as crowd:
        answers = list(crowd.map(lambda _: cgi(duly, path)[2], range(6)))
    assert STARTING.encode() in answers
    duly.wait_for_lines("started")
    interval_ends = time.monotonic() + 1
    while time.monotonic() < interval_ends + 0.3:
        assert cgi(duly, path)[2] == b""
    assert len(ticks(duly)) == len(duly.lines("started")) == 1
    duly.touch("go")
    wait_for_ticks_to_end(duly)
    assert sorted(duly.states("held")) == ["queued", "queued", "succeeded"]


def test_work_starts_at_most_once_in_an_interval_and_looking_does_not_count(duly):
    configure(duly, app_interval="1h")
    duly.apply(quick=QUICK)
    assert duly.json("tick", "--page")["started"] == 0
    assert duly.json("status")["scheduling"] == "ticks"
    for started in 1, 0:
        duly("run", "quick")
        assert duly.json("tick", "--page")["started"] == started
    # Nor does setting the clock back hold work up.
    with contextlib.closing(sqlite3.connect(duly.store)) as store, store:
        store.execute("UPDATE setting SET value = value + 86400000000 WHERE section = 'trigger'")
    assert duly.json("tick", "--page")["started"] == 1


def test_an_interval_of_0_turns_the_triggers_off(duly):
    configure(duly, app_interval=0, trigger_pixel="on")
    duly.apply(quick=QUICK)
    duly("run", "quick")
    made = duly("token", "create", "pages", "--role", "tick")
    assert "start nothing while app.interval is 0" in made.stderr
    assert cgi(duly, "/tick/" + made.stdout.strip())[::2] == (200, b"")
    assert cgi(duly, "/tick.gif")[0] == 200
    assert duly.json("tick", "--page")["started"] == 0
    assert duly.json("tick")["started"] == 1


def test_sampling_acts_on_one_request_in_so_many(duly):
    configure(duly, service_interval=0, trigger_sample=10)
    duly.apply(elsewhere=QUICK | {"hosts": ["another"]})
    duly("run", "elsewhere")
    path = "/tick/" + new_token(duly)["token"]
    api = Api(duly)
    # With a lock in the way no tick starts, so each request that is acted on says so.
    with open(duly.store + ".d/ticking", "w") as lock:
        fcntl.lockf(lock, fcntl.LOCK_EX)
        assert 10 <= sum(fetch(api.port, path)[2] != b"" for _ in range(400)) <= 80
    api.service.stop()


def test_nothing_is_too_late_for_a_page_request_unless_the_job_says_so(duly):
    due = time.gmtime(time.time() - 7200)
    daily = {"schedule": f"{due.tm_min} {due.tm_hour} * * *", "timezone": "UTC"}
    jobs = {"patient": QUICK | daily, "strict": QUICK | daily | {"grace": "10m"},
            "elsewhere": {"ping": True} | daily}
    duly("apply", duly.write("jobs.yaml", {"jobs": jobs}), wrapper=["faketime", "-f", "-3h"],
         env={"DONT_FAKE_MONOTONIC": 1})
    duly("tick", "--page")
    assert [duly.states(job) for job in jobs] == [["succeeded"], ["missed"], ["missed"]]


def test_cgi_tells_strangers_nothing_and_makes_no_store(duly):
    status, _, body = cgi(duly, "/tick.gif")
    assert (status, body) == (503, b"the store cannot be used\n")
    assert not Path(duly.store).exists()
    new_token(duly)
    assert [cgi(duly, path)[0] for path in ["", "/api/v1/jobs", "/tick/", "/tick/x"]] == [
        404, 404, 401, 401]
    assert "a web server runs this" in duly.refuses("cgi")


def test_a_tick_from_a_web_server_outlives_it_and_logs_failures(duly):
    duly.apply(held={"command": HELD["command"] + "; exit 3", "notify": {"when": "never"}})
    duly("run", "held")
    script = duly.write("www/duly.cgi", f"#!/bin/sh\nexec {duly.binary} cgi --store {duly.store}\n")
    script.chmod(0o755)
    port = start_server(duly, lambda port: ["lighttpd", "-D", "-f", duly.write("web.conf", f"""
        server.document-root = "{script.parent}"
        server.bind = "127.0.0.1"
        server.port = {port}
        server.modules = ("mod_cgi")
        cgi.assign = (".cgi" => "")""")])
    status, _, body = fetch(port, "/duly.cgi/tick/" + new_token(duly)["token"])
    assert (status, body.decode()) == (200, STARTING)
    duly.wait_for_lines("started")
    duly.close()
    assert not is_listening(port)
    duly.touch("go")
    wait_for_ticks_to_end(duly)
    wait_for(lambda: "Exit code 3" in Path(duly.store + ".d/tick.log").read_text())


@pytest.mark.parametrize("snippet", ["php_request", "php_tick"])
def test_a_page_with_a_snippet_does_not_wait_for_the_work(duly, snippet):
    duly.store = str(duly.folder / "the shop's $tore.db")
    configure(duly, service_interval=0)
    duly.apply(held=HELD | {"schedule": "every 1h starting now"})
    api = Api(duly) if snippet == "php_request" else None
    texts = {item["name"]: item["text"] for item in new_token(duly)["triggers"]["snippets"]}
    page = duly.write("www/index.php", f"<?php\n{texts[snippet]}echo 'Welcome';")
    port = start_php(duly, page.parent)
    wait_for(lambda: fetch(port, "/")[2] == b"Welcome" and duly.lines("started"))

    # The tick has not kept the web server's socket.
    duly.processes[-1].crash()
    wait_for(lambda: not is_listening(port))
    duly.touch("go")
    duly.wait_for_runs("held", "succeeded")
    wait_for_ticks_to_end(duly)
    if api:
        api.service.stop()


def test_visits_alone_finish_the_examples_export(duly):
    shop = shutil.copytree(ROOT / "examples/php", duly.folder / "shop")
    with contextlib.closing(sqlite3.connect(shop / "shop.db")) as database:
        database.executescript((shop / "shop.sql").read_text())
    duly.store = str(shop / "duly.db")
    duly("apply", shop / "jobs.yaml")
    configure(duly, app_interval="1s", tick_chunks=1)
    port = start_php(duly, shop / "public")
    wait_for(lambda: time.sleep(0.2) or b"is ready" in fetch(port, "/")[2])
    assert len(fetch(port, "/feed.csv")[2].splitlines()) == 2501
    [run] = duly.wait_for_runs("product-feed", "succeeded")
    assert run["chunks_done"] >= 2
    wait_for_ticks_to_end(duly)
