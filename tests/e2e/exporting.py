"""What the tests of exports share."""

import csv
import io
import os

import pytest

on_sqlite = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


def define(duly, database, query="SELECT * FROM item", formats=None, job=None, **keys):
    """Applies the job "feed", and returns the folder that it writes to unless told otherwise."""
    (duly.folder / "out").mkdir(exist_ok=True)
    export = {"connection": "shop", "query": query, "to": "out/feed.csv"} | keys
    duly.apply({"connections": {"shop": database.url}, "formats": formats or {}},
               feed={"export": export} | (job or {}))
    return duly.folder / "out"


def fill(database, count):
    database.execute("CREATE TABLE item (id integer PRIMARY KEY, name varchar(50))")
    database.insert("item", [(number, f"item {number}") for number in range(count)])


def filled_csv(count):
    return ("id,name\r\n" + "".join(f"{n},item {n}\r\n" for n in range(count))).encode()


def read_csv(content):
    return list(csv.reader(io.StringIO(content.decode(), newline=""), strict=True))


def names_in(folder):
    return sorted(os.listdir(folder))


def failure(duly):
    run = duly.run("feed", status=1)
    assert run["state"] == "failed"
    return run["message"]
