"""Notices, as a real mail server and a real web server receive them."""

import getpass
import json
import ssl
from contextlib import closing

import pytest

from harness import is_alive, until_exists, wait_for
from http_mock import Site, make_certificate
from mail_server import MailServer, parse, text_of

OPS = {"email": "ops@example.org"}


@pytest.fixture
def site():
    with Site() as site:
        yield site


def fake_sendmail(duly, script='echo "$@" >"$0.arguments"; cat >"$0.message"'):
    path = duly.write("sendmail", f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)
    duly.env["DULY_SENDMAIL"] = path


def problems(duly):
    return duly.json("status", status=None)["problems"]


@pytest.mark.parametrize("store", ["duly", "duly_on_postgres"])
def test_a_failure_is_told_once_and_so_is_its_recovery(request, store, smtp):
    duly = request.getfixturevalue(store)
    smtp.use_for(duly)
    duly("config", "set", "public_url", "https://duly.example.org/ops/")
    duly.apply(load={"owner": "dba@example.org", "command": """test -e mended && exit
        seq 100; printf 'count.rows=7\nerror=row 3 is bad\nmessage=No luck\n' >$DULY_REPORT
        exit 3"""})
    first = duly.run("load", status=1)
    duly.run("load", status=1)
    duly.touch("mended")
    duly.run("load")

    assert smtp.subjects == ["[Duly] load failed", "[Duly] load has recovered"]
    assert smtp.recipients == ["dba@example.org"] * 2
    failure, recovery = map(text_of, smtp.messages)
    for part in ("No luck", "Exit code  3", "rows 7", "1 error", "row 3 is bad", "output:\n61\n",
                 "\n100\n", f"https://duly.example.org/ops/runs/{first['id']}"):
        assert part in failure
    assert "Failures   2" in recovery
    assert duly.json("notify")["waiting"] == 0


def test_a_run_that_takes_longer_than_expected_is_told_while_it_runs(duly, smtp):
    smtp.use_for(duly)
    duly.apply(a={"command": until_exists("go"), "expect": {"duration": "1s"}, "notify": OPS})
    duly.serve()
    duly("run", "a")
    smtp.wait_for(1)
    duly.touch("go")
    smtp.wait_for(2)
    assert smtp.subjects == ["[Duly] a is taking too long", "[Duly] a has recovered"]


def test_mail_is_well_formed_whatever_a_job_says(duly, smtp):
    smtp.use_for(duly)
    duly("config", "set", "mail.from", "Büro <duly@example.org>")
    duly("config", "set", "mail.subject", "{job}: {output}")
    duly("config", "set", "mail.body", r"{result}\n{output}")
    output = "Grüße\r\nBcc: thief@example.org\n\n.\n--=_mixed \n" + "ü" * 1500 + "\n"
    duly.write("output", output)
    duly.apply(odd={"command": r"cat output; printf '\377\0'; exit 1",
                    "notify": {"email": '"Ünal, Zoë" <zoe@example.org>'}})
    duly.run("odd", status=1, errors="replace")

    [message] = smtp.messages
    assert smtp.recipients == ["zoe@example.org"] and "Bcc" not in message
    assert message["To"].addresses[0].display_name == "Ünal, Zoë"
    assert message["From"].addresses[0].display_name == "Büro"
    assert message["Subject"].startswith("odd: Grüße  Bcc: thief@example.org")
    assert text_of(message) == "failed\n" + output.replace("\r", "") + "\ufffd\ufffd\n"
    assert "there is no {jbo}" in duly.refuses("config", "set", "mail.subject", "{jbo}")


def test_a_crontab_mails_all_of_its_output_and_only_when_there_is_some(duly):
    fake_sendmail(duly)
    duly("apply", duly.write("my.crontab", "MAILTO=ops\n@yearly seq 30000\n@yearly false\n"))
    names = {duly.json("show", name)["command"]: name for name in duly.jobs()}
    duly.run(names["false"], status=1)
    assert not duly.lines("sendmail.arguments")
    duly.run(names["seq 30000"])
    assert duly.lines("sendmail.arguments") == ["-i -- ops"]
    message = parse((duly.folder / "sendmail.message").read_bytes())
    assert text_of(message).split("\n") == [*map(str, range(1, 30001)), ""]


def test_mailto_hears_once_of_a_command_that_cannot_start(duly, smtp):
    smtp.use_for(duly)
    duly("apply", duly.write("my.crontab", "MAILTO=a@example.org\nSHELL=/no/sh\n@yearly true\n"))
    [name] = duly.jobs()
    duly.run(name, status=1)
    duly.run(name, status=1)
    assert smtp.recipients == ["a@example.org"]
    assert "/no/sh" in text_of(smtp.messages[0])


def test_with_no_way_to_send_nothing_piles_up_and_the_job_is_named(duly):
    duly.apply(a={"command": "false"}, quiet={"command": "false", "notify": "never"})
    duly.run("a", status=1)
    assert duly.json("notify") == {"mail": None, "waiting": 0, "held": 0, "recipients": [],
                                   "unheard_jobs": ["a"], "unheard_count": 1}
    assert "would reach nobody" in duly.refuses("notify", "test", "a", status=1)
    fake_sendmail(duly)
    assert duly.json("notify")["unheard_jobs"] == []
    assert duly("notify", "test", "a").stdout == f"Sent to {getpass.getuser()}\n"
    assert duly.json("audit", "--job", "a")[0]["action"] == "notify.test"
    fake_sendmail(duly, "echo queue is full >&2; exit 75")
    assert "exited with 75: queue is full" in duly("notify", "test", status=1).stdout


def test_a_notice_outlasts_an_outage_and_a_crash(duly, smtp):
    smtp.use_for(duly)
    smtp.reply = "451 Try later"
    duly.apply(a={"command": "false", "notify": OPS})
    service = duly.serve()
    duly("run", "a")
    [problem] = wait_for(lambda: problems(duly))
    assert "1 notice cannot be sent to ops@example.org" in problem and "451 Try later" in problem
    service.crash()
    smtp.reply = "250 OK"
    wait_for(lambda: duly("tick") and smtp.envelopes)
    assert smtp.subjects == ["[Duly] a failed"] and problems(duly) == []


def test_a_server_that_hangs_holds_up_neither_jobs_nor_the_stop(duly, smtp):
    smtp.use_for(duly)
    smtp.stalls = lambda address: True
    duly.apply(a={"command": "false", "notify": OPS}, b={"command": "true"})
    service = duly.serve()
    duly("run", "a")
    smtp.wait_for(1)
    duly.run("b")
    assert duly.json("notify")["recipients"][0]["error"] is None
    service.stop()
    smtp.stalls = lambda address: False
    duly.serve()
    first, second = smtp.wait_for(2)
    assert first["Message-ID"] == second["Message-ID"]


def test_a_sendmail_that_hangs_is_ended_with_what_it_started(duly):
    fake_sendmail(duly, 'sleep 600 & echo $! >"$0.pid"; wait')
    duly.apply(a={"command": "false"})
    service = duly.serve()
    duly("run", "a")
    [pid] = duly.wait_for_lines("sendmail.pid")
    service.stop()
    wait_for(lambda: not is_alive(int(pid)))
    assert "sendmail did not finish" in problems(duly)[0]


def test_two_services_send_each_notice_once(duly, smtp):
    smtp.use_for(duly)
    jobs = {f"job-{n}": {"command": "false", "schedule": "every 1s",
                         "notify": {"email": f"ops{n % 5}@example.org"}} for n in range(20)}
    services = [duly.serve("--node", name) for name in "ab"]
    duly.apply(**jobs)
    smtp.wait_for(20)
    for service in services:
        service.stop()
    assert sorted(smtp.subjects) == sorted(f"[Duly] {name} failed" for name in jobs)


@pytest.mark.filterwarnings("ignore:Requiring AUTH", "ignore:Session.login_data")
@pytest.mark.parametrize("way", ["smtps", "starttls"])
def test_a_login_goes_over_checked_tls(duly, way):
    certificate = make_certificate(duly.folder / "server.pem")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate)
    options = {"tls" if way == "smtps" else "starttls": context}
    with closing(MailServer(login=("me@example.org", "pässword"), **options)) as server:
        url = "smtps://{}@{}" if way == "smtps" else "smtp://{}@{}?starttls=required"
        duly("config", "set", "mail.url", url.format("me%40example.org", server.address))
        test = ("notify", "test", "--email", "ops@example.org")
        assert "duly secret set mail.password" in duly(*test, status=1).stdout
        duly("secret", "set", "mail.password", input="wrong")
        assert "certificate" in duly(*test, status=1).stdout
        duly.env["SSL_CERT_FILE"] = certificate
        assert "535" in duly(*test, status=1).stdout
        duly("secret", "set", "mail.password", input="pässword")
        duly(*test)
        assert server.subjects == ["[Duly] A test notice"]


def test_required_tls_is_never_done_without(duly, smtp):
    duly("config", "set", "mail.url", f"smtp://{smtp.address}?starttls=required")
    assert "STARTTLS" in duly("notify", "test", "--email", "a@example.org", status=1).stdout
    assert not smtp.envelopes


def test_webhooks_get_json_or_slack_s_shape_and_no_secret(duly, site, smtp):
    smtp.use_for(duly)
    duly("secret", "set", "token", input="marker-4711")
    duly("secret", "set", "chat", input=f"{site.url}/chat")
    duly.apply(a={"command": 'echo "$TOKEN <!channel> & "; echo \'```\'; exit 2',
                  "env": {"TOKEN": {"secret": "token"}},
                  "notify": OPS | {"webhook": f"{site.url}/hook", "slack": {"secret": "chat"}}})
    run = duly.run("a", status=1)

    [hook], [chat] = site.to("/hook"), site.to("/chat")
    assert hook.headers["Content-Type"] == "application/json"
    expected = {"event": "failure", "job": "a", "result": "failed", "run": run["id"],
                "exit_code": 2, "output": "*** <!channel> & \n```\n"}
    assert expected.items() <= json.loads(hook.body).items()
    text = json.loads(chat.body)["text"]
    assert text.startswith("*a failed*\n") and "*** &lt;!channel&gt; &amp;" in text
    assert text.count("```") == 2
    assert "*** <!channel>" in text_of(smtp.messages[0])


def test_a_failing_webhook_is_shown_without_its_path(duly, site):
    site.routes["/private"] = lambda request: request.reply("no /private here", 404)
    duly.apply(a={"command": "false", "notify": {"webhook": f"{site.url}/private"}})
    duly.run("a", status=1)
    assert problems(duly) == [
        "1 notice cannot be sent to the webhook at 127.0.0.1: it answered with HTTP status 404"]
    assert "HTTP status 404" in duly("notify").stdout
    assert duly("notify", "discard").stdout == "Discarded 1 notice\n" and problems(duly) == []
    duly("notify", "test", "--webhook", f"{site.url}/other")
    assert json.loads(site.to("/other")[0].body)["event"] == "test"
    assert "http or https" in duly.refuses("notify", "test", "--slack", "file:///etc/passwd")
