"""Files that are kept in the store."""

import contextlib
import sqlite3


def stored_bytes(duly):
    with contextlib.closing(sqlite3.connect(duly.store)) as store:
        return store.execute("SELECT total(length(data)) FROM upload_piece").fetchone()[0]


def sizes(duly, **options):
    return {upload["name"]: upload["size"] for upload in duly.json("upload", "list", **options)}


def test_an_upload_is_added_replaced_backed_up_and_removed(duly):
    duly("upload", "add", "prices", duly.write("big.csv", "x" * 3_000_000))
    duly("upload", "add", "empty", duly.write("empty.csv", ""))
    duly("backup", "copy.db")
    duly("upload", "add", "prices", "-", input="sku\n1\n")
    assert (sizes(duly), stored_bytes(duly)) == ({"empty": 0, "prices": 6}, 6)
    assert sizes(duly, env={"DULY_STORE": "copy.db"}) == {"empty": 0, "prices": 3_000_000}
    duly("upload", "remove", "prices")
    assert (sizes(duly), stored_bytes(duly)) == ({"empty": 0}, 0)


def test_a_refused_upload_leaves_nothing(duly):
    path = duly.write("stock.csv", "sku\n1\n")
    with open(duly.folder / "huge.csv", "w") as huge:
        huge.truncate((256 << 20) + 1)
    duly.apply(job={"command": "true"})
    assert "at most 256 MiB" in duly.refuses("upload", "add", "stock", "huge.csv")
    assert "cannot read missing.csv" in duly.refuses("upload", "add", "stock", "missing.csv")
    assert "Is a directory" in duly.refuses("upload", "add", "stock", ".")
    assert "a name is made of" in duly.refuses("upload", "add", "a/b", path)
    assert "is not an import" in duly.refuses("run", "job", "--file", path)
    assert (duly.runs(), sizes(duly), stored_bytes(duly)) == ([], {}, 0)
