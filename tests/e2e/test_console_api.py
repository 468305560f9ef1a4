"""How the console is served, and the operations behind its overview and its list of jobs."""

import gzip
import re
import urllib.parse

from api import Api
from harness import until_exists, wait_for


def fetch(api, path, **headers):
    with api.open("GET", "/" + path, role=None, headers=headers) as response:
        return response.status, response.headers, response.read()


def test_every_screen_has_the_page_and_its_files_are_cached(api, duly):
    duly("config", "set", "public_url", "https://ops.example.org/duly")
    pages = {fetch(api, path)[2] for path in
             ["/", "/login", "/runs/7", "/jobs/a.b/edit", "/duly", "/duly/", "/duly/settings/mail"]}
    assert len(pages) == 1
    files = re.findall(r'(?:href|src)="(.+?)"', pages.pop().decode())
    assert len(files) == 3
    packed_bytes = 0
    for path in files:
        assert path.startswith("/duly/assets/")
        _, headers, plain = fetch(api, path, **{"Accept-Encoding": "gzip;q=0"})
        assert "immutable" in headers["Cache-Control"] and not headers["Content-Encoding"]
        packed = fetch(api, path, **{"Accept-Encoding": "br, gzip"})[2]
        assert gzip.decompress(packed) == plain
        packed_bytes += len(packed)
        assert fetch(api, path, **{"If-None-Match": headers["ETag"]})[::2] == (304, b"")
    assert packed_bytes < 149_000
    for path in ["/assets/none.js", "/elsewhere", "/api/v1/none"]:
        assert fetch(api, path)[0] == 404


def test_only_one_plain_origin_may_frame_it(api, duly):
    def ancestors():
        return fetch(api, "/")[1]["Content-Security-Policy"].partition("frame-ancestors ")[2]

    for wrong in ["*", "https://*.example.org", "https://a.example.org; script-src *",
                  "https://a.example.org/admin", "a.example.org"]:
        assert "one origin" in duly.refuses("config", "set", "console.frame_origin", wrong)
    assert ancestors() == "'none'"
    duly("config", "set", "console.frame_origin", "https://a.example.org/")
    assert ancestors() == "https://a.example.org"


def test_serve_logs_a_link_that_logs_in(duly):
    api = Api(duly, "--login")
    code = re.search(f"Open the console: {api.url}/login#(\\S+)", api.service.log)[1]
    assert api("POST", "/links/check", {"code": code}, role=None).body["makes_admin"]


def test_jobs_are_found_by_text_tag_and_state(any_api):
    api, duly = any_api, any_api.duly
    duly.apply(
        Feed={"command": "true", "tags": ["shop", "out"], "description": 'Die ÜBERSICHT, 5% "neu"'},
        hidden={"command": "echo hunter2 shop", "enabled": False},
        mended={"command": "test -e mended", "tags": ["shopping"]},
        nested={"handler": {"name": "h", "args": {"tags": ["private"]}}},
        stock={"command": "false", "tags": ["shop", "out"]})
    for job in ["stock", "stock", "mended"]:
        duly.run(job, status=1)
    duly.touch("mended")
    duly.run("mended")
    duly("pause", "nested")

    def found(**query):
        """One at a time, so that jobs that do not match fall between the pages."""
        names, after = [], {}
        while True:
            path = "/jobs?" + urllib.parse.urlencode(query | after | {"limit": 1})
            page = api("GET", path, role="viewer").body
            names += [job["name"] for job in page["items"]]
            if not page["next"]:
                return names
            after = {"after": page["next"]}

    for text in ["fEE", "übersicht", '5% "n', "%"]:
        assert found(search=text) == ["Feed"], text
    assert found(search="shop") == ["Feed", "mended", "stock"]
    assert found(search="hunter2") == found(search="f_ed") == found(tags="private") == []
    assert found(search="!") == found(search="shop\nout") == []
    assert found(search="IDD", state="off") == ["hidden"]
    assert found(search="e", state="on") == ["Feed", "mended"]
    assert found(tags="shop") == ["Feed", "stock"]
    assert found(tags="out,shopping", search="e") == ["Feed", "mended"]
    assert {state: found(state=state) for state in ["on", "off", "paused", "failing"]} == {
        "on": ["Feed", "mended", "stock"], "off": ["hidden"], "paused": ["nested"],
        "failing": ["stock"]}
    assert "on, off" in api("GET", "/jobs?state=odd", status=400).body["detail"]
    assert "200 bytes" in api("GET", "/jobs?search=" + "x" * 201, status=400).body["detail"]
    assert api("GET", "/tags", role="viewer").body == ["out", "shop", "shopping"]
    [job] = api("GET", "/jobs?search=mended&recent=20").body["items"]
    assert [run["state"] for run in job["recent"]] == ["succeeded", "failed"]
    duly("edit", "Feed", "--description", "Новости!")
    assert (found(search="übersicht"), found(search="нОВОСТИ!")) == ([], ["Feed"])
    duly("remove", "Feed")
    assert found(search="новости") == []


def test_the_overview_has_what_needs_a_person(any_api):
    api, duly = any_api, any_api.duly
    duly.apply(asks={"command": 'echo confirm=sure >> "$DULY_REPORT"'},
               fails={"command": "false", "schedule": "once at 2099-01-02 00:00"},
               off={"command": "false", "schedule": "daily", "enabled": False},
               silent={"command": "true", "expect": {"success": "1s"}},
               slow={"command": until_exists("go"), "schedule": "once at 2099-01-01 00:00"})
    for job in ["asks", "fails", "off", "slow", "slow"]:
        api("POST", f"/jobs/{job}/runs", status=201)
    wanted = {"asking": ["asks"], "failing": ["fails"], "overdue": ["silent"], "running": ["slow"],
              "queued": ["slow"], "upcoming": ["slow", "fails"], "finished": ["off", "fails"]}

    def shown():
        overview = api("GET", "/overview", role="viewer").body
        return {key: [item.get("job") or item["name"] for item in overview[key]]
                for key in wanted}

    wait_for(lambda: shown() == wanted)
    assert api("GET", "/overview").body["jobs"]["failing"] == 1


def test_a_service_that_does_not_check_works_when_asked(api, duly):
    duly("config", "set", "service.interval", "0")
    duly.apply(job={"command": "true"})
    api("POST", "/jobs/job/runs", status=201)
    assert duly.states("job") == ["queued"]
    api("POST", "/scheduler/check", role="operator")
    duly.wait_for_runs("job", "succeeded")
