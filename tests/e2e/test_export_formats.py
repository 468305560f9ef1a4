"""What an export's file holds, as other programs' parsers read it."""

import gzip
import json
import random
from xml.etree import ElementTree

import pytest

from exporting import define, failure, fill, filled_csv, on_sqlite, read_csv

PIECES = ['"', "'", ",", ";", "\n", "\r", "\t", " ", "\\", "<", ">", "&", "]]", "]", "{", "=", "a",
          "é", "€", "😀", "\x7f", "\u2028"]


def exported(duly, database, query, to="feed.csv", **keys):
    out = define(duly, database, query, to=f"out/{to}", **keys)
    duly.run("feed")
    return (out / to).read_bytes()


def random_texts(database):
    dice = random.Random(1)
    texts = ["".join(dice.choices(PIECES, k=dice.randrange(8))) for _ in range(500)]
    database.execute("CREATE TABLE item (id integer, t text)")
    database.insert("item", enumerate(texts))
    return texts


def test_types_keep_their_meaning_in_each_format(duly, database):
    database.execute(f"""CREATE TABLE item (id integer, price decimal(8,2), code varchar(9),
                         empty varchar(9), nothing_at_all integer, day date,
                         image {database.pick(sqlite="blob", postgres="bytea", mysql="blob")});
        INSERT INTO item VALUES (-5, -0.25, '007', '', NULL, '2027-03-01',
            {database.pick(sqlite="x'00ff2c'", postgres="decode('00ff2c', 'hex')",
                           mysql="x'00ff2c'")})""")
    assert exported(duly, database, "SELECT * FROM item;") == (
        b'id,price,code,empty,nothing_at_all,day,image\r\n-5,-0.25,007,"",,2027-03-01,00ff2c\r\n')
    assert exported(duly, database, "SELECT * FROM item -- all", "feed.jsonl", key="ID") == (
        b'{"id":-5,"price":-0.25,"code":"007","empty":"","nothing_at_all":null,'
        b'"day":"2027-03-01","image":"00ff2c"}\n')
    assert exported(duly, database, "SELECT * FROM item", "feed.xml").splitlines()[1:] == [
        b"<rows>", b"<row><id>-5</id><price>-0.25</price><code>007</code><empty></empty>"
        b"<day>2027-03-01</day><image>00ff2c</image></row>", b"</rows>"]


@pytest.mark.parametrize("database", ["postgres"], indirect=True)
def test_json_stays_json_and_what_json_lacks_becomes_text(duly, database):
    query = "SELECT true AS b, 'NaN'::float AS f, E'{\"a\":\\n[1]}'::json AS j"
    assert exported(duly, database, query, "feed.jsonl") == b'{"b":true,"f":"NaN","j":{"a": [1]}}\n'


@on_sqlite
def test_any_text_comes_back_from_the_built_in_formats(duly, database):
    texts = random_texts(database)
    query = "SELECT t FROM item"
    assert read_csv(exported(duly, database, query, formulas="keep"))[1:] == [[t] for t in texts]
    lines = exported(duly, database, query, "feed.jsonl").split(b"\n")[:-1]
    assert [json.loads(line)["t"] for line in lines] == texts
    rows = ElementTree.fromstring(exported(duly, database, query, "feed.xml"))
    assert [row.findtext("t") for row in rows] == texts


@on_sqlite
def test_any_text_comes_back_from_each_place_in_a_template(duly, database):
    texts = random_texts(database)

    def through(**templates):
        return exported(duly, database, "SELECT * FROM item", "feed", format="own", key="id",
                        formulas="keep", formats={"own": templates}, job={"chunk": 200})

    rows = ElementTree.fromstring(through(
        escape="xml", header="<all>", footer="</all>",
        row="<r a=\"{t}\" b='{t}'><c>{t}</c><d><![CDATA[{t}]]></d></r>"))
    assert [(r.get("a"), r.get("b"), r.findtext("c"), r.findtext("d")) for r in rows] == [
        (t, t, t, t.replace("\r\n", "\n").replace("\r", "\n")) for t in texts]
    assert json.loads(through(
        escape="json", header='{"job": {job}, "all": [', separator=",", footer='], "n": {rows}}',
        row='{"a": {t}, "b": {"c": "\\"{t}"}}')) == {
        "job": "feed", "all": [{"a": t, "b": {"c": '"' + t}} for t in texts], "n": 500}
    assert read_csv(through(escape="csv", row='{t},"{t} EUR"\n')) == [
        [t, t + " EUR"] for t in texts]
    assert through(escape="tsv", row="{id}\t{t}\n").decode() == "".join(
        f"{n}\t{t.translate({9: 32, 10: 32, 13: 32})}\n" for n, t in enumerate(texts))


@on_sqlite
def test_a_placeholder_can_be_raw_or_part_of_a_url(duly, database):
    own = {"escape": "xml", "row": "<a href='/p/{T|url}'>{t|raw} \\{t}</a>"}
    assert exported(duly, database, "SELECT '<b>é &/' AS t", "feed", format="own",
                    formats={"own": own}).decode() == (
        "<a href='/p/%3Cb%3E%C3%A9%20%26%2F'><b>é &/ {t}</a>")


@on_sqlite
def test_formulas_stay_text_and_numbers_stay_numbers(duly, database):
    risky = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1", "\r\n-A1", '=HYPERLINK("x","y")']
    harmless = ["-5", "-5,20", "+49", "-", "a=b", "'quoted"]
    database.execute("CREATE TABLE item (t text)")
    database.insert("item", [[text] for text in risky + harmless])
    query = 'SELECT t AS "=t", -5 AS n, -1e-7 AS f FROM item'
    guarded = ["'" + text for text in risky] + harmless
    assert read_csv(exported(duly, database, query)) == [
        ["'=t", "n", "f"], *([text, "-5", "-1e-07"] for text in guarded)]
    assert read_csv(exported(duly, database, query, formulas="keep"))[1][0] == "=1+1"
    own = {"own": {"escape": "csv", "row": '{t},"{t}","x{t}"\n'}}
    assert read_csv(exported(duly, database, "SELECT t FROM item", format="own", formats=own)) == [
        [safe, safe, "x" + text] for safe, text in zip(guarded, risky + harmless)]


@on_sqlite
def test_what_a_format_cannot_hold_is_replaced_and_counted(duly, database):
    query = "SELECT CAST(x'61ff0b00eda080efbfbf62c3' AS text) AS t"
    lost = "\ufffd"
    text = f"a{lost}\x0b\0{lost * 3}\uffffb{lost}"
    assert json.loads(exported(duly, database, query, "feed.jsonl"))["t"] == text
    assert exported(duly, database, query, header=False).decode() == f'"{text}"\r\n'
    rows = ElementTree.fromstring(exported(duly, database, query, "feed.xml"))
    assert rows.findtext("row/t") == f"a{lost * 7}b{lost}"
    assert [run["counts"]["replaced_characters"] for run in duly.runs()] == [5, 5, 8]


@on_sqlite
def test_odd_column_names_fit_each_format(duly, database):
    query = 'SELECT 1 AS "unit price", count(*), 3 AS "2nd", 4 AS "größe", 5 AS "a"",<b"'
    names = ["unit price", "count(*)", "2nd", "größe", 'a",<b']
    assert read_csv(exported(duly, database, query))[0] == names
    assert list(json.loads(exported(duly, database, query, "feed.jsonl"))) == names
    row, = ElementTree.fromstring(exported(duly, database, query, "feed.xml"))
    assert [element.tag for element in row] == [
        "unit_x0020_price", "count_x0028__x002A__x0029_", "_x0032_nd", "größe",
        "a_x0022__x002C__x003C_b"]
    define(duly, database, "SELECT 1 AS a, 2 AS a")
    assert 'two columns named "a"' in failure(duly)


@on_sqlite
def test_csv_has_options_and_never_a_blank_line(duly, database):
    assert exported(duly, database, "SELECT 'a;b' AS x, 'c,d' AS y", delimiter=";", bom=True) == (
        b'\xef\xbb\xbfx;y\r\n"a;b";c,d\r\n')
    assert exported(duly, database, "SELECT 1, 2", delimiter="tab", header=False) == b"1\t2\r\n"
    assert exported(duly, database, "SELECT NULL AS x") == b'x\r\n""\r\n'


@on_sqlite
def test_a_value_may_be_larger_than_every_buffer(duly, database):
    database.execute("CREATE TABLE item AS SELECT randomblob(300000) AS b")
    packed = exported(duly, database, "SELECT * FROM item", "feed.csv.gz", header=False)
    assert gzip.decompress(packed).decode() == database.value("SELECT lower(hex(b)) FROM item") + (
        "\r\n")


def test_single_precision_keeps_its_digits(duly, database):
    database.execute("CREATE TABLE item (id integer, f float4)")
    numbers = [12345.67, 1234567, 0.1, -2000000, 0, None]
    database.insert("item", enumerate(numbers))
    lines = exported(duly, database, "SELECT * FROM item", "feed.jsonl", key="id").splitlines()
    assert [json.loads(line)["f"] for line in lines] == numbers


def test_a_row_may_have_several_long_values(duly, database):
    database.execute("CREATE TABLE item (id integer, a text, b text, c text)")
    rows = [(n, "a" * 600 * n, "b" * 700 * n, "end") for n in (1, 2, 3)]
    database.insert("item", rows)
    lines = exported(duly, database, "SELECT * FROM item", "feed.jsonl", key="id").splitlines()
    assert [tuple(json.loads(line).values()) for line in lines] == rows


@on_sqlite
def test_gzip_follows_the_name_unless_it_is_set(duly, database):
    fill(database, 3)
    query = "SELECT * FROM item"
    assert gzip.decompress(exported(duly, database, query, gzip=True)) == filled_csv(3)
    assert exported(duly, database, query, "feed.csv.gz", gzip=False) == filled_csv(3)


@on_sqlite
def test_a_format_must_fit_the_query_even_without_rows(duly, database):
    define(duly, database, "SELECT 1 AS sku, 2 AS name WHERE 0", format="own",
           formats={"own": {"escape": "none", "row": "{sku}{price}"}})
    assert failure(duly) == (
        'The format names the column "price", but the query has only sku and name')


def test_mistakes_are_refused_when_they_are_saved(duly):
    formats = [
        ({"row": "{a}"}, '"escape" is missing'),
        ({"escape": "xml", "row": "<a>{{ sku }}</a>"}, "single braces and no spaces, as in {sku}"),
        ({"escape": "xml", "row": "<a>$sku</a>"}, "row: it names no column"),
        ({"escape": "xml", "row": "<a b={sku}/>"}, "{sku} cannot be escaped"),
        ({"escape": "xml", "row": "<a>{sku|upper}</a>"}, "comes raw or url"),
        ({"escape": "xml", "row": "{a}", "header": "{rows}"}, "header: there is no {rows} here"),
        ({"escape": "json", "row": '"{a}'}, "it ends inside quotes"),
        ({"escape": "csv", "row": "{a},{b} EUR\n"}, "{b} is only a part of its field"),
        ({"escape": "tsv", "row": "{a}"}, "it must end with a line break"),
    ]
    exports = [
        ({"to": "feed.txt"}, '"format" is missing'),
        ({"format": "json"}, "expected csv, jsonl, xml or a name"),
        ({"format": "merchant"}, 'there is no format named "merchant"'),
        ({"to": "feed.xml", "delimiter": ";"}, "applies only with format: csv"),
        ({"delimiter": "."}, 'expected ",", ";", "|" or tab'),
        ({"to": "{today}.csv"}, "there is no {today} here, only date"),
        ({"to": "out/"}, "this is a folder"),
        ({"to": "https://127.0.0.1/feed.csv"}, "an export goes to a path, or by ftp"),
        ({"to": "ftp://me:hush@127.0.0.1/feed.csv"}, "a password in a URL would show"),
        ({"to": {"url": "ftp://127.0.0.1/feed.csv", "key_file": "k"}}, "applies only to sftp"),
        ({"to": {"url": "sftp://127.0.0.1/feed.csv", "host_key": "ab:cd"}}, "ssh-keygen -l"),
    ]
    usual = {"connection": "shop", "query": "SELECT 1", "to": "feed.csv"}
    said = duly.refuses("check", duly.write("jobs.yaml", json.dumps({
        "connections": {"shop": "shop.db"},
        "formats": {f"f{n}": value for n, (value, _) in enumerate(formats)},
        "jobs": {f"j{n}": {"export": usual | keys} for n, (keys, _) in enumerate(exports)},
    }, indent=1)))
    assert [message for _, message in formats + exports if message not in said] == [], said


@on_sqlite
def test_bytes_in_a_utf16_database_stay_as_they_are(duly, database):
    database.url = str(duly.folder / "wide.db")
    database.execute("PRAGMA encoding = 'UTF-16le'; CREATE TABLE item (name, image);"
                     "INSERT INTO item VALUES ('é', x'00d8ff0041'), ('', x'')")
    out = define(duly, database)
    duly.run("feed")
    assert read_csv((out / "feed.csv").read_bytes())[1:] == [["é", "00d8ff0041"], ["", ""]]
