"""Files and names as people, Windows and spreadsheets save or type them."""

import json

import pytest

from test_imports import STOCK, counts, define, errors_of, only_sqlite, run_file, stock

CLEAN = [("a", "Nut", "1"), ("b", None, "2")]

TYPED = {
    "jobs.yaml": "jobs:\n  backup:\n    description: Größe\n    command: |\n      a\n      b\n",
    "crontab": "MAILTO=ops@example.org\n# Größe\n30 2 * * * backup --all\n",
    "a.timer": "[Timer]\nOnCalendar=daily\n",
    "a.service": "[Unit]\nDescription=Größe\n[Service]\nExecStart=/bin/backup \\\n  --all\n",
}

QUARTZ = """<?xml version="1.0" encoding="%s"?><job-scheduling-data><schedule><job><name>a</name>
<description>Größe</description><job-class>A</job-class></job></schedule></job-scheduling-data>"""

any_editor = pytest.mark.parametrize("encoding, line_end", [("utf-8-sig", "\r\n"),
                                                            ("utf-16", "\r\n"), ("utf-8", "\r")])


def refusal(duly, name, text):
    return duly.refuses("check", duly.write(name, text))


@any_editor
def test_definitions_read_the_same_from_any_editor(duly, encoding, line_end):
    for name, text in TYPED.items():
        duly.write(name, text)
    clean = duly.json("convert", *TYPED)
    for name, text in TYPED.items():
        (duly.folder / name).write_bytes(text.replace("\n", line_end).encode(encoding))
    assert duly.json("convert", *TYPED) == clean and len(clean["jobs"]) == 3


@any_editor
@only_sqlite
def test_sql_and_variables_read_the_same_from_any_editor(duly, database, encoding, line_end):
    database.execute(STOCK)
    for name, text in [("a.sql", "-- One\nINSERT INTO stock VALUES ('ä', 'a\nb', 1);\n"),
                       ("env", "# Where\nDULY_STORE=store.db\n")]:
        (duly.folder / name).write_bytes(text.replace("\n", line_end).encode(encoding))
    duly.apply({"connections": {"shop": database.url}},
               fill={"sql": {"connection": "shop", "file": "a.sql"}})
    duly.run("fill", env={"DULY_STORE": None, "DULY_ENV_FILE": "env"})
    assert stock(database) == [("ä", "a\nb", "1")]


@pytest.mark.parametrize("encoding", ["UTF-16", "ISO-8859-1"])
def test_xml_is_read_in_the_encoding_that_it_declares(duly, encoding):
    (duly.folder / "a.xml").write_bytes((QUARTZ % encoding).encode(encoding))
    assert duly.json("convert", "a.xml")["jobs"]["a"]["description"] == "Größe"


def test_json_may_escape_any_character(duly):
    job = {"description": "👩‍🔬 \\ud83d\\udc69 \"ä\"", "command": "true"}
    path = duly.write("jobs.json", json.dumps({"jobs": {"a": job}}, indent="\t"))
    assert duly.json("convert", path)["jobs"]["a"]["description"] == job["description"]


def test_what_comes_with_pasting_is_named(duly):
    warnings = duly("check", duly.write("a.cron", "@daily ls –l “a b” '“c”'\n")).stderr
    assert "1:11: warning: this is a typographic dash" in warnings
    assert "1:14: warning: this is a typographic quote" in warnings
    assert "2:9: this is a no-break space" in refusal(duly, "a.yaml", "defaults:\n  owner:\xa0x\n")
    assert "a.json:2:3: a comment starts with #" in refusal(duly, "a.json",
                                                            '{\n  // All\n  "jobs": {}\n}')


@only_sqlite
def test_a_row_of_totals_is_never_taken_for_data_unasked(duly, database):
    database.execute(STOCK)
    define(duly, database, unasked={}, skips={"totals": "skip"}, imports={"totals": "import"})
    text = "sku;name;qty\na;Nut;1\nSUMME: ;;1\nb;;2\n;Grand Total;3\nTotal;;3\n"
    run = run_file(duly, "unasked", text)
    assert errors_of(duly, run) == [
        f'line {line}: the row looks like a total; set "totals: skip", or "totals: import" if it '
        "is data" for line in (3, 5, 6)]
    assert stock(database) == CLEAN
    assert counts(duly.run("skips")) == {"read": 2, "unchanged": 2}
    assert counts(run_file(duly, "imports", "sku,qty\nTotal,3\n")) == {"read": 1, "created": 1}
    assert counts(run_file(duly, "skips", "sku,name,qty\nSum,Oil,3\n")) == {"read": 1, "created": 1}


@only_sqlite
def test_a_key_is_the_same_with_spaces_around_it(duly, database):
    database.execute(STOCK)
    database.insert("stock", CLEAN)
    define(duly, database, load={"mode": "replace"}, exact={"trim": False})
    run = run_file(duly, "load", 'sku,name,qty\na  ,Nut,1\n" b\xa0",,2\n')
    assert counts(run) == {"read": 2, "unchanged": 2}
    assert counts(duly.run("exact")) == {"read": 2, "created": 2}


@only_sqlite
def test_only_the_header_or_only_the_rows_may_end_in_a_delimiter(duly, database):
    database.execute(STOCK)
    define(duly, database, load={})
    for text, rejected in [("sku,qty,name,\na,1,Nut\nb,2,", 0),
                           ("sku,qty,name\na,1,Nut,\nb,2,,\n", 0),
                           ("sku,qty,name\na,1,Nut,\nb,2,,\nc,3,\n", 1),
                           ("sku,qty,name\na,1,Nut\nb,2,\nc,3,50,\n", 1)]:
        database.execute("DELETE FROM stock")
        assert run_file(duly, "load", text)["counts"]["rejected"] == rejected, text
        assert stock(database) == CLEAN
    run = run_file(duly, "load", "sku,qty,name\nc,3,50,\nd,4,50,Bolt\n")
    assert counts(run) == {"read": 2, "rejected": 2}


@only_sqlite
def test_what_a_spreadsheet_has_spoilt_is_named(duly, database):
    database.execute("CREATE TABLE stock (sku TEXT PRIMARY KEY, day DATE)")
    define(duly, database, load={})
    rounded, serial = errors_of(duly, run_file(duly, "load", "sku;day\n4,00638E+12;\na;46461\n"))
    assert "a spreadsheet has rounded" in rounded and "a spreadsheet's day number" in serial
    assert "line 2 has a NUL byte" in run_file(duly, "load", "sku;day\na\0;\n")["message"]


@pytest.mark.parametrize("name, advice", [
    ("sqlite:x.db", "without sqlite:"), ("sqlite:///x.db", "without sqlite:"),
    ("host=db password=hunter2", "by a URL"), ("~/x.db", "in full"), ("x.db\r", "line break")])
def test_another_tools_name_for_a_database_makes_no_file(duly, name, advice):
    duly("list")
    duly.write("jobs.yaml", {"connections": {"shop": name}})
    before = set(duly.folder.iterdir())
    assert advice in duly.refuses("list", "--store", name)
    assert advice in duly.refuses("migrate", "--to", name)
    duly.refuses("backup", name)
    duly.refuses("check", "jobs.yaml")
    assert set(duly.folder.iterdir()) == before


def test_a_password_in_a_url_is_only_shown_where_it_must_read_back(duly):
    duly.apply({"connections": {"shop": "postgresql://ann:hunter2@localhost/shop"}},
               fetch={"command": "curl https://ann:hunter2@localhost/x"},
               tidy={"sql": {"connection": "shop", "script": "VACUUM"}})
    for words in ["show fetch", "show fetch --json", "show tidy", "list --json", "why fetch",
                  "disable fetch --json"]:
        assert "hunter2" not in duly(*words.split()).stdout, words
    assert "https://ann:*******@localhost/x" in duly("show", "fetch").stdout
    duly("edit", "fetch", "--timeout", "5m")
    assert duly("dump").stdout.count("hunter2") == 2


def test_a_secret_from_a_windows_file_is_the_typed_one(duly):
    duly("secret", "set", "pin", input="\ufeff1234\r\n")
    duly.apply(use={"command": 'test "$PIN" = 1234', "env": {"PIN": {"secret": "pin"}}})
    assert duly.run("use")["state"] == "succeeded"
