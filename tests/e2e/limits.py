"""For each row of docs/limits.md: the constant that holds its figure and, if it limits an input,
what a user is told who goes past it. Each such probe is given the page's figure."""

import json
import re

from harness import ROOT

UNITS = {"KiB": 2 ** 10, "MiB": 2 ** 20, "GiB": 2 ** 30}
YEAR_US = 366 * 86400 * 10 ** 6


def documented():
    """Each limit's figure and what happens past it, by its name without links."""
    text = re.sub(r"\[(.*?)\]\(.*?\)", r"\1", (ROOT / "docs/limits.md").read_text())
    rows = re.findall(r"^\|.*?\| (.+?) \| ([\d,]+) ?(\w*) \| (.+) \|$", text, re.MULTILINE)
    assert len(rows) == text.count("\n|") - 2
    return {what: (int(number.replace(",", "")) * UNITS.get(unit, 1), past)
            for what, number, unit, past in rows}


def constant(place):
    """The value of "FILE NAME" under src/, in bytes if its name says MiB, in years if a time."""
    file, name = place.split()
    text = re.search(rf"^#define {name} (.+?)(/\*.*)?$", (ROOT / "src" / file).read_text(), re.M)[1]
    value = eval(re.sub(r"\((size_t|int64_t)\)|INT64_C", "", text), {"DULY_DAY": 86400 * 10 ** 6})
    return value << 20 if name.endswith("_MIB") else value // YEAR_US if "_US" in name else value


def numbered(pattern, count):
    return [pattern % number for number in range(count)]


def hollow(duly, name, size):
    with open(duly.folder / name, "wb") as file:
        file.truncate(size)
    return name


def file(name, make):
    """make(limit) is the text of a file of jobs."""
    return lambda duly, limit: duly.refuses("check", duly.write(name, make(limit)))


def job(make):
    """make(limit) is a job's keys, besides a command if it has no other kind."""
    def definition(limit):
        keys = make(limit)
        return keys if keys.keys() & {"http", "export"} else {"command": "true"} | keys
    return file("jobs.json", lambda limit: {"connections": {"db": "data.db"},
                                            "jobs": {"a": definition(limit)}})


def request(**keys):
    return {"http": {"url": "http://localhost/"} | keys}


def many_jobs(duly, limit):
    texts = {"a.yaml": "jobs:\n" + " a: {}\n" * (limit + 1), "a.cron": "@daily a\n" * (limit + 1),
             "a.json": '{\n "jobs": {\n' + '  "a": {},\n' * (limit + 1) + "}}"}
    messages = {duly.refuses("check", duly.write(name, text)).partition(": ")[2]
                for name, text in texts.items()}
    assert len(messages) == 1
    return messages.pop()


def aliases(item, count, uses):
    shared = f"x-shared: &shared [{', '.join([item] * count)}]\n"
    return shared + "".join(numbered("x-%d: &own [*shared]\n", uses))


def quartz(content):
    return f"<job-scheduling-data><schedule>{content}</schedule></job-scheduling-data>"


def quartz_data(limit):
    entries = "".join(numbered(f"<entry><key>k%d</key><value>{'v' * 2 ** 16}</value></entry>", 15))
    trigger = ("<trigger><cron><name>t%d</name><job-name>a</job-name><cron-expression>0 0 0 * * ?"
               "</cron-expression></cron></trigger>")
    return quartz(f"<job><name>a</name><job-class>A</job-class><job-data-map>{entries}"
                  "</job-data-map></job>" + "".join(numbered(trigger, limit // 2 ** 19)))


def zone_file(duly, limit):
    (duly.folder / "zones").mkdir()
    hollow(duly, "zones/Vast", limit + 1)
    return duly.refuses("next", "daily", "--zone", "Vast", env={"TZDIR": duly.folder / "zones"})


def password(duly, limit):
    duly("user", "add", "a@example.org", "--role", "viewer")
    return duly.refuses("user", "password", "a@example.org", input="a" * (limit + 1))


def run(prepare, **keys):
    """prepare(duly, limit) makes the job's files; "LIMIT" in its keys is the figure."""
    def probe(duly, limit):
        prepare(duly, limit)
        definition = json.loads(json.dumps(keys).replace("LIMIT", str(limit)))
        duly.write("data.db", "")
        duly.apply({"connections": {"db": "data.db"}}, a=definition,
                   make={"sql": {"connection": "db", "script": "CREATE TABLE t (a TEXT UNIQUE)"}})
        if "import" in keys:
            duly.run("make")
        ended = duly.run("a", status=1)
        return " ".join([ended["message"], *duly.json("runs", ended["id"])["errors"]])
    return probe


def imported(prepare):
    return run(prepare, **{"import": {"connection": "db", "from": "in", "table": "t", "key": "a"}})


def post(path, make, **options):
    def probe(api, limit):
        answer = api("POST", path, make(limit), status=None, **options)
        return f"{answer.status} {answer.body}"
    probe.needs_service = True
    return probe


def head(make):
    def probe(api, limit):
        with api.connect(f"POST /api/v1/jobs HTTP/1.1\r\n{make(limit)}\r\n\r\n".encode()) as link:
            return link.recv(4096).decode().removeprefix("HTTP/1.1 ")
    probe.needs_service = True
    return probe


def worker(make):
    return post("/workers", lambda limit: {"name": "w", "handlers": [{"name": "h"}]} | make(limit))


def worker_lines(api, limit):
    api.duly.apply(call={"handler": "h"})
    api.duly("run", "call")
    path = "/workers/" + str(api("POST", "/workers", {"name": "w", "handlers": [{"name": "h"}]},
                                 201).body["worker"])
    [call] = api("POST", f"{path}/poll", {"running": []}).body["calls"]
    report = post(f"{path}/calls/{call['call']}/report", lambda n: {"log": [""] * (n + 1)})
    return report(api, limit)


worker_lines.needs_service = True

LIMITS = {
    "Size of a file": (
        "formats/job_set.h JOB_SET_MAX_BYTES",
        lambda duly, n: duly.refuses("apply", hollow(duly, "jobs.yaml", n + 1))),
    "Jobs in a file": ("formats/job_set.h JOB_SET_MAX_JOBS", many_jobs),
    "Nesting in a job or another section": (
        "formats/yaml_reader.h YAML_MAX_DEPTH", file("a.yaml", lambda n: "[" * 10 ** 6)),
    "Values in a job or another section, with its aliases expanded": (
        "formats/yaml_reader.h YAML_MAX_VALUES",
        file("a.yaml", lambda n: "x-0: &a0 1\n" + "".join(
            f"x-{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]\n" for i in range(20)))),
    "Values under all anchors together": (
        "formats/yaml_reader.h YAML_MAX_ANCHORED_VALUES",
        file("a.yaml", lambda n: aliases("1", 10000, n // 10000))),
    "What aliases and defaults add, beyond 32 times the file's size": (
        "formats/yaml_reader.h YAML_SHARING_BYTES",
        file("a.yaml", lambda n: aliases("a" * 2 ** 16, 1, n // 2 ** 14))),
    "Errors listed for a file": ("formats/job_set.h JOB_SET_MAX_PROBLEMS",),
    "A crontab's line": (
        "formats/crontab.h CRONTAB_MAX_LINE_BYTES", file("a.cron", lambda n: "@daily " + "a" * n)),
    "A crontab's variables": (
        "model/job.h JOB_MAX_ITEMS",
        file("a.cron", lambda n: "".join(numbered("A%d=\n", 100 * n)))),
    "Those variables, counted once for each job": (
        "formats/crontab.h CRONTAB_MAX_COPIED_BYTES",
        file("a.cron", lambda n: f"A={'a' * 2 ** 16}\n" + "@daily a\n" * (n // 2 ** 10))),
    "A systemd timer or service": (
        "formats/systemd_unit.h SYSTEMD_UNIT_MAX_BYTES", file("a.timer", lambda n: "#" * (n + 1))),
    "Tags in a Quartz file": (
        "formats/quartz_element.c XML_MAX_TAGS", file("a.xml", lambda n: quartz("<a/>" * n))),
    "Attributes of a tag": (
        "formats/quartz_element.c XML_MAX_ATTRIBUTES",
        file("a.xml", lambda n: "<a" + "".join(numbered(' a%d=""', 1000 * n)) + "/>")),
    "Nesting of elements": (
        "formats/quartz_element.c XML_MAX_DEPTH", file("a.xml", lambda n: "<a>" * (n + 2))),
    "Quartz job data, counted once for each trigger": (
        "formats/quartz_xml.h QUARTZ_MAX_COPIED_BYTES", file("a.xml", quartz_data)),
    "The name of a job, group or calendar": (
        "model/job.h JOB_NAME_MAX_LENGTH",
        file("a.json", lambda n: {"jobs": {"a" * (n + 1): {"command": "true"}}})),
    "A tag, lock, host, owner, user, handler or variable's name": (
        "model/job.h JOB_MAX_LABEL", job(lambda n: {"tags": ["a" * (n + 1)]})),
    "A command, argument, variable's value or description": (
        "model/job.h JOB_MAX_TEXT", job(lambda n: {"command": "a" * (n + 1)})),
    "`stdin`, a SQL script or a request's body": (
        "model/job.h JOB_MAX_INPUT", job(lambda n: {"stdin": "a" * (n + 1)})),
    "`hosts`, in all": (
        "model/job.h JOB_MAX_HOSTS", job(lambda n: {"hosts": numbered("host-%04d", n // 9)})),
    "Variables, and items in a list that is not named here": (
        "model/job.h JOB_MAX_ITEMS", job(lambda n: {"locks": numbered("a%d", n + 1)})),
    "Attempts": ("model/job.h JOB_MAX_ATTEMPTS", job(lambda n: {"retry": {"attempts": n + 1}})),
    "A duration or an interval": (
        "base/duration.h DURATION_MAX_US", job(lambda n: {"timeout": f"{n * 366 + 1}d"})),
    "A group's slots": (
        "model/declarations.h GROUP_MAX_SLOTS", file("a.json", lambda n: {"groups": {"a": n + 1}})),
    "A request's URL": (
        "model/job_http.c MOST_URL_BYTES", job(lambda n: request(url="http://a/" + "a" * n))),
    "A request's headers": (
        "model/job_http.c MOST_HEADERS",
        job(lambda n: request(headers=dict.fromkeys(numbered("X-%d", n + 1), "a")))),
    "Columns in an export's key": (
        "model/export.h EXPORT_MAX_KEY_COLUMNS",
        job(lambda n: {"export": {"connection": "db", "query": "SELECT 1", "to": "a.csv",
                                  "key": numbered("a%d", n + 1)}})),
    "Application's values in one text": (
        "model/app_text.c MAX_VALUES_IN_TEXT", job(lambda n: {"stdin": "${app.a}" * (n + 1)})),
    "The names of a job's values, in all": (
        "model/job.h JOB_MAX_APP_VALUES",
        job(lambda n: {"stdin": "".join(numbered("${app.name%05d}", n // 9))})),
    "A job's schedules": (
        "model/job.h JOB_MAX_SCHEDULES", job(lambda n: {"schedule": ["daily"] * (n + 1)})),
    "A schedule's text": (
        "calendar/schedule.h SCHEDULE_MAX_LENGTH",
        job(lambda n: {"schedule": "1," * n + "1 * * * *"})),
    "A job's excepted dates and ranges, with its calendars": (
        "calendar/exceptions.h EXCEPTIONS_MAX_DATES",
        file("a.json", lambda n: {"calendars": {"a": ["2030-01-01"] * (n + 1)}})),
    "A job's excepted daily windows": (
        "calendar/exceptions.h EXCEPTIONS_MAX_WINDOWS",
        job(lambda n: {"except": [f"01:{i:02}-01:{i + 1:02}" for i in range(n + 1)]})),
    "A zone file": ("calendar/tzif.h TZIF_MAX_BYTES", zone_file),
    "Runs of one job that wait": ("model/job.h JOB_MAX_WAITING",),
    "Arguments and environment together, if the kernel allows as much": (
        "launcher/launch.h LAUNCH_MAX_REQUEST_BYTES",),
    "Output kept from a run's start": ("store/logs.h LOG_HEAD_BYTES",),
    "Output kept from a run's end": ("store/logs.h LOG_TAIL_BYTES",),
    "A report's line, and so a cursor": ("launcher/launch.h LAUNCH_MAX_REPORT_LINE_BYTES",),
    "A reported message, error or question": ("engine/call.h CALL_MAX_TEXT",),
    "Errors kept for a run": ("engine/call.h CALL_MAX_ERRORS",),
    "Named counts": ("engine/call.h CALL_MAX_COUNTS",),
    "An imported file": (
        "kinds/import/steps.h IMPORT_MAX_SOURCE_BYTES",
        imported(lambda duly, n: hollow(duly, "in", n + 1))),
    "An imported row, and so a field": (
        "kinds/import/lines.h IMPORT_MAX_ROW",
        imported(lambda duly, n: duly.write("in", "a\n" + "a" * 10 * n))),
    "Fields in a row": (
        "kinds/import/records.h IMPORT_MAX_FIELDS",
        imported(lambda duly, n: duly.write("in", "a\n" + "a," * 100 * n + "\n"))),
    "A SQL file": (
        "kinds/database/script.c MAX_FILE_MIB",
        run(lambda duly, n: hollow(duly, "a.sql", n + 1),
            sql={"connection": "db", "file": "a.sql"})),
    "A value of an export's key": (
        "kinds/export/pages.h PAGES_MAX_KEY_BYTES",
        run(lambda duly, n: None, chunk=1,
            export={"connection": "db", "to": "a.csv", "key": "k",
                    "query": "SELECT hex(zeroblob(LIMIT)) AS k UNION SELECT 'z'"})),
    "A mail's attachment": (
        "kinds/mail/mail.c MAX_ATTACHMENT_MIB",
        run(lambda duly, n: duly("config", "set", "mail.url", "smtp://127.0.0.1:1"),
            mail={"connection": "db", "to": "a@example.org", "subject": "a", "body": "a",
                  "attach": "a.csv", "query": "SELECT hex(zeroblob(LIMIT / 2))"})),
    "A request's `max_size`, for its reply": (
        "model/job_http.c MOST_BYTES", job(lambda n: request(max_size=f"{n + 1}B"))),
    "An upload": (
        "store/uploads.h UPLOAD_MAX_BYTES",
        lambda duly, n: duly.refuses("upload", "add", "a", hollow(duly, "a", n + 1))),
    "A secret": (
        "kinds/keyring.h SECRET_MAX_BYTES",
        lambda duly, n: duly.refuses("secret", "set", "a", input="a" * (n + 1))),
    "Request line and headers": (
        "http/bounds.h HTTP_MAX_HEAD_BYTES", head(lambda n: "A: " + "a" * n)),
    "A body": ("service/api.h API_MAX_BODY_MIB", head(lambda n: f"Content-Length: {n + 1}")),
    "The body of a login": (
        "http/bounds.h HTTP_MAX_PUBLIC_BODY_BYTES",
        post("/login", lambda n: {"email": "a" * n}, role=None)),
    "Nesting of JSON": ("http/bounds.h HTTP_MAX_NESTING", post("/jobs", lambda n: b"[" * 10 ** 6)),
    "One job as YAML": (
        "formats/job_draft.h JOB_DRAFT_MAX_BYTES",
        post("/jobs", lambda n: {"name": "a", "yaml": "#" * (n + 1)})),
    "A pasted crontab": (
        "service/crontabs.c MAX_BYTES",
        post("/crontabs/explain", lambda n: {"text": "#" * (n + 1)})),
    "Lines of a pasted crontab": (
        "service/crontabs.c MAX_LINES",
        post("/crontabs/explain", lambda n: {"text": "\n" * (n + 1)})),
    "Items on a page": ("service/operation.h PAGE_MAX_ITEMS",),
    "An answer that `--server` takes": ("service/remote.c MAX_ANSWER_BYTES",),
    "Requests in memory together": ("http/bounds.h HTTP_MAX_HELD_BYTES",),
    "Connections, or half of `ulimit -n`": ("http/bounds.h HTTP_MAX_CONNECTIONS",),
    "Streams, or half of the connections": ("http/bounds.h HTTP_MAX_STREAMS",),
    "Workers on a store": ("service/workers.c WORKERS_MAX",),
    "Polls that a service holds, or half of its connections": ("http/bounds.h HTTP_MAX_POLLS",),
    "A worker's handlers": (
        "store/offers.h OFFER_MAX_HANDLERS",
        worker(lambda n: {"handlers": [{"name": name} for name in numbered("a%d", n + 1)]})),
    "A worker's slots": ("service/workers.c WORKER_MAX_SLOTS", worker(lambda n: {"slots": n + 1})),
    "A worker's tags, and its groups": (
        "service/workers.c WORKER_MAX_LABELS", worker(lambda n: {"tags": numbered("a%d", n + 1)})),
    "A handler's description": (
        "store/offers.h OFFER_MAX_DESCRIPTION",
        worker(lambda n: {"handlers": [{"name": "a", "description": "a" * (n + 1)}]})),
    "Lines of log and report in a request": ("service/worker_calls.c MAX_LINES", worker_lines),
    "A password": ("service/passwords.h PASSWORD_MAX_BYTES", password),
    "Tokens": ("service/tokens.c TOKENS_MAX",),
    "Handlers that a token is limited to": (
        "service/tokens.c TOKEN_MAX_HANDLERS",
        post("/tokens",
             lambda n: {"name": "t", "role": "worker", "handlers": numbered("a%d", n + 1)})),
    "Notices that wait for one recipient": ("engine/outbox.h OUTBOX_MAX_WAITING",),
}
