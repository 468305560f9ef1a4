"""Every command, and every kind of job, as a whole process."""

import json
import os
import re
import shlex
import subprocess
import time
from pathlib import Path

from harness import output_of
from wide import estate
from wide.ledger import Figure, require

SOURCES = Path(__file__).resolve().parents[2] / "src"
PRODUCTS = 100
SHOP = f"""DROP TABLE IF EXISTS product; CREATE TABLE product (id INTEGER PRIMARY KEY, name TEXT);
    INSERT INTO product SELECT value, 'Article ' || value FROM generate_series(1, {PRODUCTS})"""


class Commands:
    def __init__(self, site):
        self.site = site
        self.store = site.store

    def time(self, line, surface, rows=1, name=None, statuses=(0,), **variables):
        """Returns what the command prints, if that is JSON."""
        peak, errors = self.store.folder / "peak", self.store.folder / "errors"
        began = time.perf_counter()
        with open(errors, "w") as error_file, subprocess.Popen(
                ["/usr/bin/time", "-qf%M", "-o", peak, *self.store.command, *shlex.split(line)],
                cwd=self.store.folder, env=os.environ | variables, stderr=error_file,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE if "--json" in line else subprocess.DEVNULL) as process:
            output = process.stdout and process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        if os.waitstatus_to_exitcode(status) not in statuses:
            raise RuntimeError(f"duly {line}: {errors.read_text()[-2000:]}")
        self.site.ledger.note(name or f"duly {line}", Figure(
            1e3 * (time.perf_counter() - began), 1e3 * (usage.ru_utime + usage.ru_stime),
            int(peak.read_text()) / 1024, surface, rows))
        return output and json.loads(output)

    def read(self, line, rows=1, **options):
        return self.time(line, "a process", rows, **options)

    def write(self, line, rows=1, **options):
        return self.time(line, "a process that commits", rows, **options)

    def on_run(self, verb, run, surface="a process that commits"):
        self.time(f"{verb} {run}", surface, name=f"duly {verb} RUN")

    def look(self):
        for line in ("show job-77", "why job-77", "why job-77 --at '3 days ago'", "runs 1001",
                     "next '30 2 * * mon' --zone Europe/Berlin", "nodes", "handlers", "config",
                     "connection", "connection test shop", "format", "group", "calendar", "secret",
                     "upload", "user", "token", "notify", "schema", "man",
                     "complete -- show job-77"):
            self.read(line)
        for line in ("runs", "runs job-77", "runs --status failed,timed_out", "runs --node rare",
                     "runs --from '20 days ago' --to '19 days ago'", "audit", "audit --job job-77",
                     "audit --actor nobody", "audit --to '9 days ago'", "queue",
                     "list --tag rare", "dump --tag rare", "agenda --tag rare"):
            self.read(line, 50)
        self.read("show job-7x", statuses=[2])
        self.read("status", 50, statuses=[0, 1])
        self.read("doctor", 50, statuses=[0, 1])
        self.read("list --tag team-7", self.site.jobs * 0.7 / 40)
        self.read("agenda --hours 1", self.site.jobs / 80)

    def steer(self):
        for line in ("add extra '30 2 * * *' -- true", "edit extra --timeout 1h",
                     "copy extra extra-2", "enable extra-2", "disable extra-2", "pause extra",
                     "resume extra", "skip extra", "backfill extra --from '3 days ago'",
                     "remove extra extra-2", "ping probe-ping --renew", "pause", "resume",
                     "config set chunk.size 400", "config unset chunk.size", "secret set key value",
                     "secret remove key", "upload add prices in.csv", "upload remove prices",
                     "user add bob@example.org --role viewer", "login bob@example.org",
                     "user remove bob@example.org", "token create extra --role viewer",
                     "token revoke extra", "notify discard", "notify test --email a@example.org"):
            self.write(line)
        for verb in "pause", "resume", "disable", "enable":
            self.write(f"{verb} --tag rare", 10)

    def handle_runs(self):
        def ask():
            return self.write("run probe-asking --wait --json", statuses=range(4))["id"]

        queued = self.write("run probe-command --json")
        for verb in "cancel", "retry", "cancel":
            self.on_run(verb, queued["id"])
        self.on_run("reject", ask())
        run = ask()
        for verb in "logs", "files":
            self.on_run(verb, run, "a process")
        for verb in "confirm", "cancel":
            self.on_run(verb, run)

    def apply_files(self):
        count = min(self.site.jobs // 10, 10000)
        jobs = estate.definitions(0, count, "extra")
        for name, file in ("more", jobs), ("none", {}):
            (self.store.folder / f"{name}.json").write_text(json.dumps({"jobs": file}))
        (self.store.folder / "crontab").write_text(
            "".join(f"{number % 60} 3 * * * true {number}\n" for number in range(count)))
        for line in "check more.json", "convert crontab", "apply more.json --dry-run":
            self.read(line, count)
        self.write("apply more.json", count)
        self.read("apply more.json", count, name="duly apply more.json, unchanged")
        os.replace(self.store.folder / "none.json", self.store.folder / "more.json")
        self.write("apply more.json --prune", count)

    def run_kinds(self):
        for kind in "command", "http", "sql", "import", "export", "backup", "mail":
            self.time(f"run probe-{kind} --wait", "a process that runs a job", PRODUCTS,
                      f"kind {kind}")
        self.write("tick --group probe")
        self.read("cgi", PATH_INFO="/tick.gif", REQUEST_METHOD="GET", name="duly cgi")

    def go_through_everything(self, migrates):
        jobs, runs = self.site.jobs, self.site.runs
        self.read("list", jobs)
        self.read("dump", jobs)
        self.read("agenda", jobs / 3)
        self.read("runs --csv --status failed", runs / 1000)
        self.write("run duly.housekeeping --wait", jobs, name="kind housekeeping")
        for zone in "Europe/London", "UTC":
            self.write(f"config set timezone {zone}", jobs / 2, name="duly config set timezone")
        for line in ["backup copy.db"] + ["migrate --to copy.db"] * migrates:
            self.write(line, jobs + runs)
            for path in self.store.folder.glob("copy.db*"):
                if path.is_file():
                    path.unlink()


def add_probes(store, web_address):
    """Jobs that run only when asked, in a group that no other job has."""
    subprocess.run(["sqlite3", store.folder / "shop.db", SHOP], check=True)
    (store.folder / "in.csv").write_text(
        "id,name\n" + "".join(f"{row},Item {row}\n" for row in range(1, PRODUCTS + 1)))
    shop, query = {"connection": "shop"}, "SELECT id, name FROM product"
    jobs = {
        "command": {"command": ["true"]},
        "asking": {"command": "echo Counted; echo 3 >$DULY_RUN_DIR/count;"
                              " echo confirm=Sure? >>$DULY_REPORT"},
        "http": {"http": f"http://{web_address}/"},
        "sql": {"sql": shop | {"script": "UPDATE product SET name = upper(name)"}},
        "import": {"import": shop | {"from": "in.csv", "table": "product"}},
        "export": {"export": shop | {"query": query, "to": "out.csv"}},
        "backup": {"backup": shop | {"to": "backups", "keep": 1}},
        "mail": {"mail": shop | {"query": query, "attach": "products.csv", "to": "a@example.org",
                                 "subject": "Products", "body": "Attached."}},
        "handler": {"handler": {"name": "probe", "args": {"days": 3}}},
        "ping": {"ping": True},
    }
    store.apply({f"probe-{name}": job | {"group": "probe"} for name, job in jobs.items()},
                **estate.DECLARATIONS)


def require_all(site):
    names = [name.split()[:2] for name in site.ledger.figures]
    overview = output_of([site.store.command[0], "--help"])
    require([name[1] for name in names if name[0] == "duly"],
            re.findall(r"^  (\w+) ", overview, re.MULTILINE), "commands")
    kinds = re.findall(r"&(\w+)_KIND\b", (SOURCES / "kinds/kinds.c").read_text())
    require([name[1] for name in names if name[0] == "kind"], list(map(str.lower, kinds)), "kinds")
