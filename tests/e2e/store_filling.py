"""Uses the product until every table has rows, and leaves it as a crash would.

Stores of all formats are made by this and checked by test_kept_stores.py, so what a later format
adds goes under a condition on the format in both."""

import contextlib

import databases
from api import Api
from harness import until_exists, wait_for
from mail_server import MailServer

ACCOUNT = {"name": "ann@example.org", "password": "a test password"}
SECRET = "a test secret"
LOG = "Grüße 'quoted'\n\\ \x01\n"
PEOPLE = [(1, "one@example.org"), (2, "two@example.org")]
STOCK = {"connection": "shop", "table": "stock"}
REPORT = ' >> "$DULY_REPORT"'

SECTIONS = {"connections": {"shop": "shop.db"}, "groups": {"slow": {"slots": 2}},
            "calendars": {"holidays": ["2027-12-24..2027-12-26"]},
            "defaults": {"notify": "never"}}
JOBS = {
    "nightly": {"schedule": "every day at 02:30", "timezone": "Europe/Berlin", "grace": "forever",
                "command": "true", "description": "Zoë's", "tags": ["shop"]},
    "hourly": {"schedule": "@hourly", "grace": "forever", "command": "true", "expect": "30d"},
    "off": {"schedule": "@hourly", "enabled": False, "except": ["holidays"], "command": "true"},
    "paused": {"schedule": "@hourly", "command": "true"},
    "talks": {"command": f"cat log.txt; echo count.rows=7{REPORT}; echo error=row 3{REPORT}"},
    "sealed": {"command": 'echo "$TOKEN" > token', "env": {"TOKEN": {"secret": "partner"}}},
    "fails": {"command": "test -e mended", "notify": {"email": "ops@example.org"}},
    "retries": {"command": "test -e mended", "retry": {"attempts": 2, "delay": "10m"}},
    "asks": {"command": f'[ "$DULY_CONFIRMED" = 1 ] || echo confirm=Really{REPORT}'},
    "chunks": {"chunk": {"pause": "10m"}, "command":
               f'if [ -z "$DULY_CURSOR" ]; then echo cursor=17{REPORT}; '
               'else echo "$DULY_CURSOR" > cursor; fi'},
    "holds": {"command": until_exists("mended"), "locks": ["ledger"], "group": "slow"},
    "in-line": {"command": "true", "locks": ["ledger"]},
    "first": {"command": "true"},
    "follows": {"command": "true", "after": "first"},
    "offsite": {"ping": True},
    "prices": {"import": STOCK | {"from": {"upload": "prices"}}},
    "delivery": {"import": STOCK},
    "news": {"mail": {"connection": "shop", "query": "SELECT * FROM person", "key": "id",
                      "to": "{email}", "subject": "News", "body": "Hello"}},
    "remote": {"handler": {"name": "greet", "args": {"days": 3}}},
}


def make_shop(duly):
    """What the jobs need outside the store."""
    shop = databases.Sqlite(duly.folder, "shop.db")
    shop.execute("CREATE TABLE person (id integer PRIMARY KEY, email text);"
                 "CREATE TABLE stock (sku text PRIMARY KEY, price integer)")
    shop.insert("person", PEOPLE)
    return shop


def make_history(duly):
    duly.write("log.txt", LOG)
    for job in "talks", "first", "asks", "sealed":
        duly.run(job, status=None)
    with contextlib.closing(MailServer()) as smtp:
        smtp.use_for(duly)
        smtp.replies[PEOPLE[1][1]] = "450 Later"
        duly.run("news", status=1)
    duly.run("fails", status=1)


def open_accounts(api):
    api.duly("user", "add", ACCOUNT["name"], "--role", "admin")
    api.duly("user", "password", ACCOUNT["name"], input=ACCOUNT["password"])
    api("POST", "/login", ACCOUNT | {"password": "not the password"}, 401, role=None)
    return api("POST", "/login", ACCOUNT, role=None).headers["Set-Cookie"].partition(";")[0]


def leave_runs_waiting(duly):
    for job in "retries", "chunks", "holds":
        duly("run", job)
    duly.wait_for_runs("holds", "running")
    for job in "holds", "in-line":
        duly("run", job)
    wait_for(lambda: duly.runs("chunks")[0]["chunks_done"])
    wait_for(lambda: duly.runs("in-line")[0]["waiting_for"])
    wait_for(lambda: duly.runs("retries")[0]["exit_code"] and duly.states("retries") == ["queued"])


def leave_worker_busy(api):
    """Returns the path that finishes its call."""
    worker = api("POST", "/workers", {"name": "one", "handlers": [{"name": "greet"}]}, 201,
                 role="worker").body["worker"]
    api.duly("run", "remote")
    call, = wait_for(lambda: api("POST", f"/workers/{worker}/poll", {"running": []},
                                 role="worker").body["calls"])
    return f"/workers/{worker}/calls/{call['call']}/finish"


def fill(store):
    """Returns what a test cannot find out from the store."""
    duly = store.duly
    make_shop(duly)
    duly("config", "set", "timezone", "America/New_York")
    duly("secret", "set", "partner", input=SECRET)
    duly("upload", "add", "prices", duly.write("prices.csv", "sku,price\nkept,1\n"))
    duly.apply(SECTIONS, **JOBS)
    duly("edit", "nightly", "--set", "timeout=2h")
    duly("pause", "paused")
    make_history(duly)

    api = Api(duly)
    api.token("operator")
    known = {"session": open_accounts(api), "tokens": api.tokens,
             "ping": "/" + duly("ping", "offsite").stdout.strip().removeprefix(api.url)}
    leave_runs_waiting(duly)
    if store.format() >= 2:
        known["finish"] = leave_worker_busy(api)
    api.service.crash()

    duly("run", "delivery", "--file", duly.write("delivery.csv", "sku,price\nsent,2\n"))
    if store.dialect == "postgres":
        store.database.execute("""SELECT duly.put_job('from-sql', '{"command": "true"}')""")
    return known
