"""A store as a large site might have it: jobs of every kind, drawn from a fixed seed.

Nothing takes its handler and HTTP jobs, so their runs stay queued.
"""

import random

from history import add_history

JOBS_PER_FILE = 100000
ZONES = ["Europe/Berlin", "America/New_York", "Asia/Kolkata", "Australia/Lord_Howe", "UTC"]
DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
WORDS = "orders invoices prices stock visits parcels refunds reviews vouchers wishlists".split()
DECLARATIONS = {"groups": {"heavy": {"slots": 8}}, "connections": {"shop": "shop.db"},
                "calendars": {"holidays": ["2031-12-24..2031-12-26"], "peak": ["17:00-22:00"]}}

# Each is a share of the jobs, and what makes its keys from a random source and the job's number.
SCHEDULES = [
    (15, lambda r: f"{r.randrange(60)} {r.randrange(24)} * * *"),
    (25, lambda r: f"{r.randrange(60)} {r.randrange(24)} {r.randint(1, 28)} * *"),
    (20, lambda r: f"{r.choice(DAYS)} at {r.randrange(24):02}:{r.randrange(60):02}"),
    (10, lambda r: f"{r.randrange(60)} {r.randrange(60)} {r.randrange(24)} L * ?"),
    (10, lambda r: f"*-*-{r.randint(1, 28):02} {r.randrange(24):02}:{r.randrange(60):02}:00"),
    (15, lambda r: f"every {r.randint(6, 200)}h"),
    (5, lambda r: None),
]
WORK = [
    (45, lambda r, n: {"command": ["true", f"--customer={n}"]}),
    (20, lambda r, n: {"command": f"true {r.choice(WORDS)} {n}", "env": {"CUSTOMER": str(n)}}),
    (20, lambda r, n: {"handler": {"name": r.choice(WORDS), "args": {"customer": n}}}),
    (8, lambda r, n: {"http": {"url": f"http://shop.invalid/customers/{n}", "method": "POST"},
                      "hosts": ["no-such-node"]}),
    (5, lambda r, n: {"sql": {"connection": "shop", "script": f"SELECT {n}"}}),
    (2, lambda r, n: {"export": {"connection": "shop", "query": "SELECT 1", "to": f"out/{n}.csv"}}),
]
EXTRAS = [
    (0.6, lambda r, n: {"description": f"Sends the {r.choice(WORDS)} of customer {n}"}),
    (0.7, lambda r, n: {"tags": [f"team-{r.randrange(40)}", r.choice(WORDS)][:r.randint(1, 2)]}),
    (0.5, lambda r, n: {"timezone": r.choice(ZONES)}),
    (0.3, lambda r, n: {"timeout": f"{r.randint(1, 90)}m"}),
    (0.3, lambda r, n: {"owner": f"owner-{r.randrange(300)}@example.org"}),
    (0.1, lambda r, n: {"retry": {"attempts": 3, "delay": "1h"}}),
    (0.1, lambda r, n: {"group": "heavy"}),
    (0.05, lambda r, n: {"enabled": False}),
    (0.05, lambda r, n: {"except": ["holidays"]}),
    (0.05, lambda r, n: {"jitter": "10m"}),
    (0.03, lambda r, n: {"locks": [f"account-{r.randrange(1000)}"]}),
    (0.02, lambda r, n: {"expect": "40d"}),
    (0.02, lambda r, n: {"hosts": [r.choice(["*", "db-*"])]}),
    (0.01, lambda r, n: {"keep": "1w"}),
    (0.002, lambda r, n: {"after": f"job-{n - 1}"} if n % JOBS_PER_FILE else {}),
]


def draw(source, table):
    return source.choices([make for _, make in table], [share for share, _ in table])[0]


def definition(source, number):
    job = {"schedule": draw(source, SCHEDULES)(source)}
    for share, make in EXTRAS:
        if source.random() < share:
            job |= make(source, number)
    return job | draw(source, WORK)(source, number)


def definitions(first, count, prefix="job"):
    source = random.Random(first)
    return {f"{prefix}-{number}": definition(source, number)
            for number in range(first, first + count)}


def build(store, jobs, runs):
    """Ten jobs have the tag `rare`, and ten that are paused the tag `resting`."""
    store.run("config", "set", "timezone", "UTC")
    tenth = jobs // 10
    for first in range(0, jobs, JOBS_PER_FILE):
        part = definitions(first, min(JOBS_PER_FILE, jobs - first))
        for number in range(first, first + len(part)):
            if number % tenth < 2:
                part[f"job-{number}"]["tags"] = ["resting" if number % tenth else "rare"]
        store.apply(part, **DECLARATIONS)
    add_history(store, jobs, runs)
    store.run("pause", "--tag", "resting")
