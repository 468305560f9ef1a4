"""The `mail` kind, against a real mail server."""

import csv
import io
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from databases import only
from harness import seconds, wait_for
from mail_server import text_of

EXAMPLES = Path(__file__).parents[2] / "examples"
LETTER = {"connection": "db", "query": "SELECT * FROM person", "key": "id", "rate": "1000/s",
          "to": "{name} <{email}>", "subject": "For {name}", "body": "Dear {name}"}


def people(count):
    return [(n, f"Person {n}", f"p{n}@example.org") for n in range(1, count + 1)]


def addresses(count):
    return [address for _, _, address in people(count)]


def set_up(duly, smtp, database, rows, job=None, **mail):
    smtp.use_for(duly)
    database.execute("CREATE TABLE person (id integer PRIMARY KEY, name text, email text)")
    database.insert("person", rows)
    duly.apply({"connections": {"db": database.url}},
               news={"mail": LETTER | mail, "chunk": {"size": 3}, "notify": "never"} | (job or {}))


def test_each_row_gets_its_message_and_its_text_stays_text(duly, smtp, database):
    odd = "Zoë <b>&, \"x\" <thief@example.org>"
    rows = [*people(6), (7, odd, "zoe@example.org"), (8, "A\nBcc: b@example.org", "a@example.org"),
            (9, "Nobody", None), (10, "Word", "root")]
    set_up(duly, smtp, database, rows, html="<p>{name}</p>", reply_to="help@example.org")

    dry = duly.run("news", "--dry-run", status=1)
    assert dry["message"] == "Would send 7 messages" and not smtp.connections
    assert "Subject: For Person 1\n\nDear Person 1\n" in duly("logs", dry["id"]).stdout

    run = duly.run("news", status=1)
    assert run["state"] == "finished_with_errors" and run["message"] == "Sent 7 messages"
    assert run["counts"] == {"sent": 7, "bad_addresses": 3}
    assert smtp.recipients == [*addresses(6), "zoe@example.org"]
    last = smtp.messages[-1]
    assert [address.display_name for address in last["To"].addresses] == [odd]
    assert (last["Subject"], text_of(last)) == (f"For {odd}", f"Dear {odd}\n")
    assert last["Reply-To"] == "help@example.org"
    assert "<p>Zoë &lt;b&gt;&amp;" in last.get_body(("html",)).get_content()
    assert len({message["Message-ID"] for message in smtp.messages}) == 7


@only("sqlite")
@pytest.mark.parametrize("store", ["duly", "duly_on_postgres"])
def test_after_a_crash_nobody_gets_it_twice(request, store, smtp, database):
    duly = request.getfixturevalue(store)
    set_up(duly, smtp, database, people(8))
    smtp.stalls = lambda address: address == "p5@example.org"
    service = duly.serve()
    duly("run", "news")
    smtp.wait_for(5)
    service.crash()
    duly.serve()
    [run] = duly.wait_for_runs("news", "finished_with_errors")
    assert smtp.recipients == addresses(8)
    assert run["counts"] == {"sent": 7, "unknown": 1}
    assert duly.json("runs", run["id"])["errors"] == [
        "id 5: it is not known whether p5@example.org got it, so it is not sent again"]


@only("sqlite")
def test_a_retry_sends_only_what_surely_did_not_go(duly, smtp, database):
    set_up(duly, smtp, database, people(8))
    smtp.replies = {"p2@example.org": "550 No such user", "p5@example.org": "421 Closing"}
    run = duly.run("news", status=1)
    assert run["state"] == "failed" and "421 Closing" in run["message"]
    smtp.replies = {}
    for state in ("finished_with_errors", "succeeded"):
        duly("retry", run["id"])
        wait_for(lambda: duly("tick") and duly.states("news") == [state])
    assert sorted(smtp.recipients) == addresses(8)
    assert duly.runs("news")[0]["counts"] == {"sent": 8}
    duly.run("news")
    assert len(smtp.recipients) == 16


@only("sqlite")
def test_the_rate_holds_across_chunks(duly, smtp, database):
    set_up(duly, smtp, database, people(5), {"chunk": {"size": 2, "pause": "0"}}, rate="300/min")
    run = duly.run("news")
    assert seconds(run["finished_at"]) - seconds(run["started_at"]) >= 4 * 0.2
    assert smtp.connections == 3


@only("sqlite")
def test_a_cancel_does_not_wait_for_the_rate(duly, smtp, database):
    set_up(duly, smtp, database, people(5), rate="1/h")
    duly.serve()
    duly("run", "news")
    smtp.wait_for(1)
    duly("cancel", 1)
    [run] = duly.wait_for_runs("news", "cancelled")
    assert run["counts"] == {"sent": 1}


@only("sqlite")
def test_a_wrong_column_fails_before_anything_is_sent(duly, smtp, database):
    set_up(duly, smtp, database, people(2), body="Dear {nmae}")
    assert '`body` names the column "nmae"' in duly.run("news", status=1)["message"]
    assert not smtp.connections


@pytest.mark.parametrize("change, complaint", [
    ({"key": None}, 'add "key"'),
    ({"to": "email"}, 'as in "{email}"'),
    ({"to": {"email": None}}, "put quotes around"),
    ({"rate": "10"}, "such as 10/s"),
    ({"connection": None}, 'needs a "connection"'),
    ({"attach": "a.pdf", "to": "a@example.org"}, "ends in .csv"),
    ({"attach": "a.csv", "to": "a@example.org"}, "there is no {name}"),
])
def test_mistakes_are_refused_when_the_job_is_defined(duly, change, complaint):
    file = {"connections": {"db": "/data.db"}, "jobs": {"news": {"mail": LETTER | change}}}
    assert complaint in duly.refuses("check", duly.write("jobs.yaml", file))


def test_a_message_without_a_query_needs_a_way_to_send(duly, smtp):
    duly.apply(hello={"notify": "never", "mail": {
        "to": ["a@example.org", "b@example.org"], "subject": "{job}", "body": "Hello"}})
    assert "mail.url is not set" in duly.run("hello", status=1)["message"]
    smtp.use_for(duly)
    duly.run("hello")
    assert (smtp.recipients, smtp.subjects) == (["a@example.org", "b@example.org"], ["hello"] * 2)


def test_the_example_works(duly, smtp):
    smtp.use_for(duly)
    with closing(sqlite3.connect(duly.folder / "customers.db")) as connection:
        connection.executescript((EXAMPLES / "mail.sql").read_text())
    duly("apply", shutil.copy(EXAMPLES / "mail.yaml", duly.folder))
    duly.run("reminders")
    day = duly.run("open-invoices")["due_at"][:10]

    assert smtp.recipients == ["zoe@example.org", "mill@example.org", "office@example.org"]
    reminder, _, report = smtp.messages
    assert reminder["From"] == "Accounts <accounts@example.org>"
    assert "Dear Café Zoë" in text_of(reminder) and "120.50 EUR" in text_of(reminder)
    assert report["Subject"] == "2 open invoices"
    [file] = report.iter_attachments()
    assert file.get_filename() == f"open-invoices-{day}.csv"
    assert list(csv.reader(io.StringIO(file.get_payload(decode=True).decode("utf-8-sig")))) == [
        ["number", "name", "amount"], ["1001", "Café Zoë", "120.50"],
        ["1003", "Mill, Forge & Co.", "310.00"]]


@only("sqlite")
def test_a_server_that_takes_few_messages_at_a_time_gets_each_once(duly, smtp, database):
    set_up(duly, smtp, database, people(5), job={"chunk": 10})
    duly("config", "set", "mail.url", f"smtp://{smtp.address}/jobs.example.org")
    smtp.most_per_connection = 2
    duly.run("news")
    assert smtp.recipients == addresses(5) and smtp.connections == 3
    assert set(smtp.greetings) == {"jobs.example.org"}

    smtp.most_per_connection = 0
    assert "421 Too many" in duly.run("news", status=1)["message"]
    assert smtp.connections == 4
