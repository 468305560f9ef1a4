"""Imports: what each mode does, what guards the table, and that a crash changes nothing."""

import contextlib
import csv
import functools
import gzip
import http.server
import io
import json
import shutil
import threading

import pytest

import databases
import postgres_server
from harness import ROOT

CONFORMANCE = ROOT.parent / "shared" / "conformance" / "csv"
STOCK = "CREATE TABLE stock (sku VARCHAR(8) PRIMARY KEY, name VARCHAR(20), qty INTEGER NOT NULL)"
only_sqlite = pytest.mark.parametrize("database", ["sqlite"], indirect=True)


def define(duly, database, chunk=500, **jobs):
    """Each job is given by its keys under `import`."""
    common = {"connection": "shop", "from": "in.csv", "table": "stock"}
    duly.apply({"connections": {"shop": database.url}},
               **{name: {"import": common | keys, "chunk": chunk} for name, keys in jobs.items()})


def fill(database, count):
    database.execute(STOCK)
    database.insert("stock", [(f"k{number}", "old", number) for number in range(count)])


def stock(database):
    return sorted(database.rows("SELECT * FROM stock"))


def counts(run):
    return {name: count for name, count in run["counts"].items() if count}


def run_file(duly, job, text, *arguments):
    duly.write("in.csv", text)
    return duly.run(job, *arguments, status=None)


def errors_of(duly, run):
    return duly.json("runs", run["id"])["errors"]


def latest(duly):
    return duly.runs()[-1]


def folder_of(duly, run_id):
    return duly.folder / "store.db.d" / "runs" / str(run_id)


def test_each_mode_counts_as_its_dry_run_does(duly, database):
    database.execute(STOCK)
    modes = ["add", "update", "upsert", "replace", "delete"]
    define(duly, database, **{mode: {"mode": mode, "threshold": "100%"} for mode in modes})
    same, old, gone = ("a", "same", "1"), ("b", "case", "2"), ("c", None, "3")
    changed, new = ("b", "CASE", "2"), ("d", "new", "4")
    expected = {
        "add": ({"created": 1, "rejected": 2}, [same, old, gone, new]),
        "update": ({"updated": 1, "unchanged": 1, "rejected": 1}, [same, changed, gone]),
        "upsert": ({"created": 1, "updated": 1, "unchanged": 1}, [same, changed, gone, new]),
        "replace": ({"created": 1, "updated": 1, "unchanged": 1, "deleted": 1},
                    [same, changed, new]),
        "delete": ({"deleted": 2, "unchanged": 1}, [gone]),
    }
    duly.write("in.csv", "sku,name,qty\na,same,1\nb,CASE,2\nd,new,4\n")
    errors = {}
    for mode, (wanted, rows) in expected.items():
        database.execute("DELETE FROM stock")
        database.insert("stock", [same, old, gone])
        dry = duly.run(mode, "--dry-run", status=None)
        assert stock(database) == [same, old, gone]
        live = duly.run(mode, status=None)
        assert counts(dry) == counts(live) == wanted | {"read": 3}, (mode, live["message"])
        assert stock(database) == rows
        assert live["state"] == ("finished_with_errors" if "rejected" in wanted else "succeeded")
        errors[mode] = errors_of(duly, live)
    assert errors["add"] == ['line 2: the key "a" is already in the table',
                             'line 3: the key "b" is already in the table']
    assert errors["update"] == ['line 4: the key "d" is not in the table']


def test_a_rejected_row_never_causes_a_delete(duly, database):
    fill(database, 5)
    define(duly, database, load={"mode": "replace", "threshold": "100%"})
    run = run_file(duly, "load", f"sku,name,qty\nk0,new,x\nk1,{'ä' * 21},1\nk2,new,\n"
                                 f"k3,{'ä' * 20},3\nk3,twice,4\n")
    assert counts(run) == {"read": 5, "updated": 1, "deleted": 1, "rejected": 4}
    assert [error.split(" (")[0] for error in errors_of(duly, run)] == [
        'line 2: qty: "x" is not a number', f'line 3: name: "{"ä" * 21}" is too long',
        "line 4: qty: the value is empty", 'line 6: the key "k3" is repeated from line 5']
    assert stock(database) == [("k0", "old", "0"), ("k1", "old", "1"), ("k2", "old", "2"),
                               ("k3", "ä" * 20, "3")]
    for unreadable in [",no key,1", " \u00a0,blank,1", "k1,short", "far-too-long,x,1",
                       'k1,"a"b,1']:
        run = run_file(duly, "load", f"sku,name,qty\n{unreadable}\nk0,old,0\n")
        assert counts(run) == {"read": 2, "unchanged": 1, "rejected": 1}
        assert "nothing is deleted" in run["message"]


def test_values_reach_every_type_and_then_count_as_unchanged(duly, database):
    stamp = database.pick(sqlite="DATETIME", postgres="TIMESTAMP", mysql="DATETIME")
    database.execute(f"CREATE TABLE stock (shop INTEGER, sku VARCHAR(8), price DECIMAL(8,2), "
                     f"weight DOUBLE PRECISION, sold BOOLEAN, since DATE, seen {stamp}, "
                     f"opens TIME, extra JSON, note TEXT, PRIMARY KEY (shop, sku))")
    define(duly, database, load={})
    text = ("Shop;SKU;price;weight;sold;since;seen;opens;extra;note\n"
            '01;007;1.234,56;0,5;yes;01.02.2027;1.2.2027 8:05;9:30;"{""a"": 1}";"a\\b\t:x ?"\n'
            "1;7;;;;;;;;\n")
    assert counts(run_file(duly, "load", text)) == {"read": 2, "created": 2}
    assert database.rows("SELECT * FROM stock ORDER BY sku") == [
        ("1", "007", "1234.56", "0.5", database.pick(sqlite="1", postgres="t", mysql="1"),
         "2027-02-01", "2027-02-01 08:05:00", "09:30:00", '{"a": 1}', "a\\b\t:x ?"),
        ("1", "7", *[None] * 8)]
    assert counts(duly.run("load")) == {"read": 2, "unchanged": 2}


@pytest.mark.parametrize("database", ["sqlite", "mysql"], indirect=True)
def test_keys_are_the_same_where_the_table_says_so(duly, database):
    collation = database.pick(sqlite="NOCASE", mysql="utf8mb4_general_ci")
    database.execute(f"CREATE TABLE stock (sku VARCHAR(8) COLLATE {collation} PRIMARY KEY, "
                     "name TEXT NOT NULL, qty INTEGER); INSERT INTO stock VALUES ('a', 'A', 1)")
    define(duly, database, load={"mode": "replace"})
    run = run_file(duly, "load", "sku,qty\nA,2\na,3\nb,4\n")
    assert errors_of(duly, run) == ['line 3: the key "a" is repeated from line 2',
                                    'line 4: the key "b" is new, and the file has no name for it']
    assert stock(database) == [("a", "A", "2")]


@pytest.mark.parametrize("database", ["postgres", "mysql"], indirect=True)
def test_a_first_load_rejects_repeats_and_unknown_labels(duly, database):
    labels = "ENUM ('new', 'it''s used')"
    database.execute(database.pick(
        postgres=f"CREATE TYPE grade AS {labels}; CREATE TABLE stock "
                 "(id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY DEFERRABLE "
                 "INITIALLY DEFERRED, grade grade)",
        mysql=f"CREATE TABLE stock (id integer AUTO_INCREMENT PRIMARY KEY, grade {labels})"))
    define(duly, database, load={})
    for repeat, rejected in [("", 1), ("01,new\n", 2)]:
        database.execute("DELETE FROM stock")
        run = run_file(duly, "load", "id,grade\n1,it's used\n2,broken\n3,new\n" + repeat)
        assert counts(run) == {"read": 2 + rejected, "created": 2, "rejected": rejected}
        assert stock(database) == [("1", "it's used"), ("3", "new")]


def test_confirming_applies_the_counted_file_and_asks_again_for_more(duly, database):
    fill(database, 10)
    define(duly, database, load={"mode": "replace"})
    rows = [f"k{number},new,{number}\n" for number in range(10)]
    assert counts(run_file(duly, "load", "sku,name,qty\n" + "".join(rows[:9])))["deleted"] == 1

    dry = run_file(duly, "load", "sku,name,qty\nk0,newer,0\n", "--dry-run")
    assert (dry["counts"]["deleted"], dry["message"]) == (
        8, "Would ask to confirm: would delete 8 of 9 rows")
    run = duly.run("load", status=None)
    assert (run["state"], run["message"]) == ("needs_confirmation", "would delete 8 of 9 rows")
    for asking in dry, run:
        listed = json.loads(duly("files", asking["id"], "deletions.json").stdout)
        assert (listed["columns"], listed["counts"]["updated"]) == (["sku", "name", "qty"], 1)
        assert listed["rows"] == [row.strip().split(",") for row in rows[1:9]]
        assert 'Would delete the key "k8"' in duly("logs", asking["id"]).stdout
    duly.write("in.csv", "sku,name,qty\nother,file,1\n")
    database.insert("stock", [("late", "row", 1)])
    duly("confirm", run["id"])
    duly("tick")
    assert (latest(duly)["message"], len(stock(database))) == ("would delete 9 of 10 rows", 10)
    duly("confirm", run["id"])
    duly("tick")
    assert counts(latest(duly)) == {"read": 1, "updated": 1, "deleted": 9}
    assert stock(database) == [("k0", "newer", "0")]
    assert [path.name for path in folder_of(duly, run["id"]).iterdir()] == ["result.json"]


def test_a_broken_constraint_changes_nothing_and_a_retry_reads_the_mended_file(duly, database):
    database.execute("CREATE TABLE stock (sku VARCHAR(8) PRIMARY KEY, qty INTEGER CHECK (qty > 0));"
                     "INSERT INTO stock VALUES ('a', 1), ('b', 1)")
    define(duly, database, load={"mode": "replace", "threshold": 1})
    run = run_file(duly, "load", "sku,qty\na,2\nc,-1\nd,x\n")
    assert (run["state"], stock(database)) == ("failed", [("a", "1"), ("b", "1")])
    duly.write("in.csv", "sku,qty\na,2\nc,1\n")
    duly("retry", run["id"])
    duly("tick")
    assert (latest(duly)["state"], stock(database)) == ("succeeded", [("a", "2"), ("c", "1")])


@only_sqlite
def test_a_file_that_cannot_be_trusted_fails_with_its_cause(duly, database):
    database.execute("CREATE TABLE stock (sku TEXT PRIMARY KEY, price REAL, day DATE);"
                     "INSERT INTO stock VALUES ('kept', NULL, NULL)")
    define(duly, database, chunk=1, load={"mode": "replace", "threshold": "100%"})
    good = b"sku;price;day\na;1;\n"
    for content, cause in [
        (b"", "the file is empty"),
        (b'[\n{"sku": "a"}\n]\n', "the file is a JSON array"),
        (good + b"b;2", "line 3: the file seems to be cut off"),
        (good + b'b;2;"2027\n', "line 3: a quoted field starts in this row and is never closed"),
        (good + b'"b;2;\n"c";3;\n', "line 3: a quoted field starts in this row and is not closed"),
        (b'{"sku": "a"}\n{"sku": "b', "line 2: the file seems to be cut off"),
        (good + b"\xe4;2;\n", "line 3 is not UTF-8 text; name the file's encoding"),
        (good + b"b;1.234;\n", 'line 3: price: "1.234" is ambiguous: its mark may start decimals '
                               'or group thousands; set "decimal: point" or "decimal: comma"'),
        (good + b"b;1.234;\nc;1,5;\nd;1.5;\n", 'line 3: price: "1.234" is ambiguous'),
        (good + b"b;2;01/02/2024\n", 'line 3: day: "01/02/2024" is ambiguous'),
        (good + b"b" * (1 << 21), "line 3 is longer than"),
        (b"article;price\na;1\n", 'the file has no column "sku" (it has "article")'),
        (b"sku;preis\na;1\n", 'no column "price" (it has "preis"); only the key would be'),
        (b"sku;price;PRICE\na;1;2\n", 'line 1: the header has "price" twice'),
    ]:
        (duly.folder / "in.csv").write_bytes(content)
        run = duly.run("load", status=1)
        assert run["state"] == "failed" and cause in run["message"]
    assert stock(database) == [("kept", None, None)]


@only_sqlite
def test_files_as_suppliers_send_them_equal_the_clean_one(duly, database):
    database.execute("CREATE TABLE stock (sku TEXT, item_name TEXT, price REAL, day DATE)")
    add = {"mode": "add"}
    define(duly, database, chunk=1, plain=add, wide=add | {"encoding": "utf-16"},
           told=add | {"encoding": "windows-1252", "decimal": "comma", "dates": "mdy"})
    clean = 'sku,item_name,price,day\n007,"Größe\n5"" ",1234,2027-02-01\n8,,2.5,2027-02-13\n'
    for job, content in [
        ("plain", clean.encode()),
        ("plain", 'sku, item_name, price, day\n007, "Größe\n5"" ", 1234, 1 Feb 2027\n'
                  "8, , 2.5, 2027-02-13\n".encode()),
        ("plain", clean.replace("\n8", "\n\ufeffsku,item_name,price,day\n8").encode()),
        ("wide", clean.encode("utf-16")),
        ("plain", '\ufeffStock, "all";;;\r\n\r\n SKU ;Item Name;PRICE;Day\r\n;;;\r\n007;'
                  '"Größe\n5"" ";1.234;01.02.2027\r\n\r\n8;;2,5;13.2.2027\r\n;;;'.encode()),
        ("plain", 'day\tsku\tprice\titem-name\tother\r01/02/2027\t007\t"1,234"\t"Größe\n5"" "\t'
                  'x"y\r13/02/2027\t8\t 2.50 \t\t'.encode()),
        ("told", 'sku;item_name;price;day\n007;"Größe\n5"" ";1.234;02/01/2027\n'
                 "8;;2,500;Feb 13, 2027\n".encode("cp1252")),
        ("plain", '{"sku": "007", "item_name": "Größe\\n5\\" ", "price": 1.234e3, "day": '
                  '"2027-02-01"}\n\n{"day": "13.02.2027", "SKU": 8, "price": 2.500}'.encode()),
    ]:
        database.execute("DELETE FROM stock")
        (duly.folder / "in.csv").write_bytes(content)
        duly.run(job)
        assert stock(database) == [("007", 'Größe\n5" ', "1234.0", "2027-02-01"),
                                   ("8", None, "2.5", "2027-02-13")], content


@only_sqlite
def test_json_lines_keep_every_digit_and_reject_a_bad_line(duly, database):
    database.execute("CREATE TABLE stock (sku TEXT PRIMARY KEY, extra JSON)")
    define(duly, database, load={})
    run = run_file(duly, "load", '{"sku": NaN}\n{"sku": "a\\u0000"}\n'
                                 '{"sku": 12345678901234567890.10, "extra": {"a": [1.10]}}\n')
    assert errors_of(duly, run) == ["line 1: the line is not one JSON object",
                                    'line 2: sku: "a" has a NUL character (TEXT, key)']
    assert stock(database) == [("12345678901234567890.10", '{"a": [1.10]}')]


def test_a_mistaken_key_is_refused_when_the_job_is_saved(duly):
    keys = {"connection": "shop", "table": "stock", "mode": "merge", "threshold": "101%",
            "encoding": "utf-8//IGNORE", "delimiter": "ab", "treshold": 1}
    content = {"connections": {"shop": "a.db"}, "jobs": {"a": {"import": keys}}}
    message = duly.refuses("check", duly.write("jobs.yaml", content))
    for advice in ["upsert, add", "a percentage", "iconv -l", "punctuation", '"threshold"?']:
        assert advice in message


@pytest.mark.skipif(not CONFORMANCE.exists(), reason="needs ../shared")
@only_sqlite
def test_the_conformance_files_import_to_their_values(duly, database):
    expected = {path.stem: json.loads(path.read_text()) for path in CONFORMANCE.glob("*.json")}
    assert expected
    define(duly, database, **{name: {"table": name, "mode": "add",
                                     "from": f"{CONFORMANCE}/{name}.csv"}
                              for name in expected})
    for name, rows in expected.items():
        database.execute(f"CREATE TABLE {name} ({', '.join(f'{key} TEXT' for key in rows[0])})")
        duly.run(name)
        assert database.rows(f"SELECT * FROM {name}") == [tuple(row.values()) for row in rows]


@only_sqlite
def test_a_file_comes_from_a_url_or_an_upload(duly, database):
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            body = b"sku,qty\nurl,1\n"
            self.send_response(200)
            self.send_header("Content-Length", len(body) + (self.path == "/cut"))
            self.end_headers()
            self.wfile.write(body)

    database.execute(STOCK)
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=functools.partial(server.serve_forever, 0.01), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        define(duly, database, whole={"from": url + "/whole"}, cut={"from": url + "/cut"},
               kept={"from": {"upload": "list"}}, manual={"from": None})
        assert (duly.run("cut", status=1)["state"], stock(database)) == ("failed", [])
        duly.run("whole")
        server.shutdown()
    duly("upload", "add", "list", duly.write("kept.csv", "sku,qty\nkept,2\n"))
    duly.run("kept")
    assert "duly run manual --file" in duly.run("manual", status=1)["message"]
    duly.run("whole", "--file", duly.write("own.csv", "sku,qty\nown,3\n"))
    assert stock(database) == [("kept", None, "2"), ("own", None, "3"), ("url", None, "1")]


@only_sqlite
def test_imports_start_off_and_lock_their_table(duly, database):
    database.execute(STOCK)
    duly.write("in.csv", "sku,qty\na,1\n")
    keys = {"connection": "shop", "from": "in.csv", "table": "stock"}
    duly.apply({"connections": {"shop": database.url, "alias": database.url}},
               first={"import": keys, "chunk": {"size": 1, "pause": "1h"}},
               second={"import": keys | {"table": "main.Stock", "connection": "alias"},
                       "enabled": True},
               third={"import": keys})
    assert [duly.jobs()[name]["enabled"] for name in ("first", "second")] == [False, True]
    for job in ("first", "second"):
        duly("run", job)
        duly("tick", "--group", "data", "--budget", "1s")
    assert "import:stock" in duly("why", "second").stdout
    assert duly.run("third", "--dry-run")["counts"]["created"] == 1


@only_sqlite
def test_a_packed_file_is_called_what_it_is(duly, database):
    database.execute(STOCK)
    define(duly, database, job={})
    (duly.folder / "in.csv").write_bytes(gzip.compress(b"sku,qty\na,1\n"))
    assert "a workbook or an archive" in duly.run("job", status=1)["message"]


def awkward_rows():
    """1,003 rows, of which every 50th has a bad number and every 77th repeats a key."""
    names = ['say "hi"', "two\r\nlines", "a,b;c", " padded ", "Größe €😀", "back\\slash", "\\N"]
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["sku", "name", "qty"])
    for number in range(1, 1004):
        writer.writerow([f"k{1 if number % 77 == 0 else number}", names[number % len(names)],
                         "many" if number % 50 == 0 else number])
    return text.getvalue()


def kill_at(duly, call, path):
    """Lets a tick work until it is about to make that system call on that file."""
    tracer = ["strace", "-f", "-o", "/dev/null", "-P", path, "-e", f"trace={call}",
              "-e", f"inject={call}:signal=KILL"]
    duly("tick", wrapper=tracer, status=-9)


@pytest.mark.parametrize("dialect", databases.DIALECTS)
def test_killed_at_every_step_it_equals_an_uninterrupted_run(duly, dialect):
    results = []
    duly.write("in.csv", awkward_rows())
    database = databases.new_database(dialect, duly.folder)
    define(duly, database, chunk=100, load={"mode": "add"})
    for is_killed in (False, True):
        database.execute("DROP TABLE IF EXISTS stock")
        fill(database, 3)
        folder = folder_of(duly, run_id := duly.json("run", "load")["id"])
        if is_killed:
            kill_at(duly, "write", folder / "source")
            for chunk in range(11):
                kill_at(duly, "fdatasync" if chunk % 2 else "write", folder / "prepared")
                duly("tick", "--chunks", 1)
                duly.write("in.csv", "sku,qty\nchanged,1\n")
            kill_at(duly, "fdatasync", folder / "rejected.txt")
            kill_at(duly, "fsync", folder)
            assert (folder / "result.json").exists() and len(stock(database)) == 3
            kill_at(duly, "/^unlink", folder / "source")
            assert len(stock(database)) > 3
            kill_at(duly, "/^unlink", folder / "prepared")
        duly("tick")
        run = duly.json("runs", run_id)
        results.append((run["state"], run["counts"], run["errors"], stock(database),
                        (folder / "rejected.txt").read_text()))
    assert results[0] == results[1]
    assert run["attempt"] == 17
    assert counts(run) == {"read": 1003, "created": 968, "rejected": 35}
    assert ("k8", "two\r\nlines", "8") in results[0][3]


def test_the_supplier_example_guards_its_table(duly):
    shutil.copytree(ROOT / "examples" / "supplier", duly.folder, dirs_exist_ok=True)
    shop = databases.Sqlite(duly.folder)
    shop.url = str(duly.folder / "shop.db")
    shop.execute((duly.folder / "shop.sql").read_text())
    duly("apply", "jobs.yaml")
    assert counts(duly.run("price-list")) == {"read": 5, "created": 5}
    rows = shop.rows("SELECT * FROM article ORDER BY sku")
    assert (rows[0], rows[4]) == (("00417", "Schraube M4", "0.08", "12000", None),
                                  ("03999", "Werkbank", "1249.5", "3", "2027-04-01"))
    duly.write("preisliste.csv", "\n".join(duly.lines("preisliste.csv")[:5]))
    assert duly.run("price-list", status=None)["message"] == "would delete 3 of 5 rows"
    assert shop.rows("SELECT * FROM article ORDER BY sku") == rows


@contextlib.contextmanager
def server_setting(database, name, value):
    database.execute(f"SET GLOBAL {name} = {value}")
    try:
        yield
    finally:
        database.execute(f"SET GLOBAL {name} = DEFAULT")


@databases.only("mysql")
def test_a_lax_server_bends_no_value_to_fit(duly, database):
    database.execute("CREATE TABLE stock (sku VARCHAR(8) PRIMARY KEY, size SET('s', 'm'))")
    define(duly, database, load={})
    with server_setting(database, "sql_mode", "''"):
        assert run_file(duly, "load", "sku,size\na,xl\n")["state"] != "succeeded"
    assert stock(database) == []


@databases.only("mysql")
def test_a_server_that_wants_a_primary_key_on_every_table_gets_one(duly, database):
    fill(database, 2)
    define(duly, database, load={"mode": "replace"})
    with server_setting(database, "innodb_force_primary_key", "ON"):
        run = run_file(duly, "load", "sku,name,qty\nk0,new,1\nk0,again,2\nk1,spared,many\n")
    assert counts(run) == {"read": 3, "updated": 1, "rejected": 2}, run["message"]


@databases.only("postgres")
def test_an_import_works_through_a_pooler_in_transaction_mode(duly, database):
    fill(database, 2)
    database.url = postgres_server.pooler().url(database.name)
    define(duly, database, load={})
    run = run_file(duly, "load", "sku,name,qty\nk0,new,1\nk0,again,2\nk2,more,3\n")
    assert counts(run) == {"read": 3, "created": 1, "updated": 1, "rejected": 1}, run["message"]
