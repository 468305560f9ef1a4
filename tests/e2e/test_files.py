"""Job files and crontabs: applying, watching, dumping and converting them."""

import csv
import signal

import pytest

from harness import ROOT, wait_for

CONFORMANCE = ROOT.parent / "shared" / "conformance"
needs_samples = pytest.mark.skipif(not CONFORMANCE.is_dir(), reason="no conformance files")


def job_file(*names):
    return {"jobs": {name: {"schedule": "@yearly", "command": "true"} for name in names}}


def test_a_file_is_applied_whole_or_not_at_all(duly):
    duly.write("good.yaml", job_file("good"))
    duly.write("bad.yaml", "jobs:\n  a: {comand: x}\n  b: {command: x, timeout: 5}\n")
    errors = duly.refuses("apply", "good.yaml", "bad.yaml")
    assert "bad.yaml:2:" in errors and 'did you mean "command"' in errors
    assert "bad.yaml:3:" in errors and "unit" in errors
    assert duly.jobs() == {}


def test_a_dry_run_shows_the_difference(duly):
    duly.apply(job={"command": "old"})
    duly.write("jobs.yaml", {"jobs": {"job": {"command": "new"}}})
    shown = duly("apply", "jobs.yaml", "--dry-run").stdout
    assert "~ job job\n    - command: old\n    + command: new\n" in shown
    assert duly.jobs()["job"]["command"] == "old"


def test_pruning_takes_only_the_files_own_jobs(duly):
    duly("apply", duly.write("a.yaml", job_file("kept", "gone")))
    duly("apply", duly.write("b.yaml", job_file("b")))
    duly("disable", "kept")
    duly("apply", duly.write("a.yaml", job_file("kept")))
    assert set(duly.jobs()) == {"kept", "gone", "b"}
    duly("apply", "a.yaml", "--prune")
    assert {name: job["enabled"] for name, job in duly.jobs().items()} == {"kept": False, "b": True}


@pytest.mark.parametrize("stream", ["-", "/dev/stdin"])
def test_a_piped_crontab_replaces_only_the_last_piped_crontab(duly, stream):
    duly("apply", stream, input="jobs: {native: {command: 'true'}}")
    duly("apply", stream, input="@yearly echo one\n")
    duly("apply", stream, input="@yearly echo two\n")
    assert sorted(job["command"] for job in duly.jobs().values()) == ["echo two", "true"]
    assert duly.jobs()["native"]["dir"] == str(duly.folder)


def test_paths_lead_up_from_a_linked_folder_as_they_do_for_other_programs(duly):
    duly.write("site/jobs.yaml", {"jobs": {"job": {"command": "echo here > ran"}}})
    (duly.folder / "site/release").mkdir()
    link = duly.folder / "current"
    link.symlink_to("site/release")
    duly.serve("../jobs.yaml", "--store", "../store.db", cwd=link, env={"PWD": link})
    duly.run("job", "--store", "site/store.db")
    assert duly.lines("site/ran") == ["here"]
    assert not (duly.folder / "store.db.d").exists()


def test_defaults_reach_the_command(duly):
    duly.apply({"defaults": {"env": {"A": "shared", "B": "shared"}, "warn_exit_codes": [4]}},
               job={"command": "echo $A $B > seen; exit 4", "env": {"B": "own"}})
    assert duly.run("job", status=1)["state"] == "finished_with_errors"
    assert duly.lines("seen") == ["shared own"]


def test_a_dump_applies_as_it_is(duly):
    duly.apply({"groups": {"data": {"slots": 2}}, "calendars": {"off": ["2090-12-24..2090-12-26"]}},
               full={"schedule": ["@daily", "weekdays at 06:00"], "except": ["off"], "jitter": "5m",
                     "command": "echo 'a: b' #c\n\techo é", "env": {"A": "no", "B": "02:00"},
                     "group": "data", "retry": {"attempts": 3}, "enabled": False},
               follower={"after": "full", "command": ["echo", "", "~"]})
    duly("apply", duly.write("my.crontab", "MAILTO=a@example.org\n# Mails\n@daily cat%one%two\n"))
    dump = duly("dump").stdout
    duly("apply", duly.write("elsewhere/dump.yaml", dump), "--store", "second.db")
    assert duly("dump", "--store", "second.db").stdout == dump
    duly("apply", duly.write("dump.json", duly("dump", "--json").stdout), "--store", "third.db")
    assert duly("dump", "--store", "third.db").stdout == dump


def test_a_service_follows_its_file(duly):
    path = duly.write("jobs.yaml", job_file("first"))
    service = duly.serve("jobs.yaml")
    duly.write("jobs.yaml", job_file("first", "written"))
    wait_for(lambda: set(duly.jobs()) == {"first", "written"}, patience_s=30)
    duly.write("jobs.yaml.new", job_file("renamed")).rename(path)
    wait_for(lambda: set(duly.jobs()) == {"renamed"}, patience_s=30)

    for mishap, complaint in [(lambda: path.write_text("jobs: {a: {comand: x}}"), "jobs.yaml:1:"),
                              (lambda: path.write_text(""), "defines nothing"),
                              (path.unlink, "cannot be read")]:
        before = service.log.count(complaint)
        mishap()
        service.wait_for_log(complaint, before + 1)
        assert set(duly.jobs()) == {"renamed"}

    duly.write("jobs.yaml", job_file("back"))
    wait_for(lambda: set(duly.jobs()) == {"back"}, patience_s=30)
    duly("remove", "back")
    service.send_signal(signal.SIGHUP)
    wait_for(lambda: set(duly.jobs()) == {"back"}, patience_s=30)


def test_a_service_does_not_start_on_a_bad_file(duly):
    assert "my.crontab:2:" in duly.refuses("serve", duly.write("my.crontab", "\n61 * * * * true\n"))


def test_a_moved_crontab_line_keeps_its_history(duly):
    service = duly.serve(duly.write("my.crontab", "@yearly echo one\n@yearly echo two\n"))
    names = {job["command"]: name for name, job in duly.jobs().items()}
    run = duly.run(names["echo one"])
    duly.write("my.crontab", "@yearly echo new\n@yearly echo two\n\n@yearly\techo one\n")
    service.wait_for_log("1 added, 2 unchanged")
    assert duly.jobs()[names["echo one"]]["last_run"] == run


def test_a_crontab_keeps_its_meaning_however_it_is_saved(duly):
    text = (f"SHELL=/bin/bash\nWORD = 'a b'\nOUT={duly.folder}/out\nCRON_TZ=Asia/Tokyo\n# Greets\n"
            '0 9 1 1 * { echo "$WORD" 100\\% ${BASH:+bash}; cat; } > $OUT%one%two\n')
    assert "%" in duly("apply", duly.write("my.crontab", text)).stderr
    (name, job), = duly.jobs().items()
    assert (job["description"], job["next_due_at"][4:]) == ("Greets", "-01-01T00:00:00Z")
    duly.run(name)
    assert duly.lines("out") == ["a b 100% bash", "one", "two"]
    for variant in text.replace("\n", "\r\n"), text.rstrip(), "\ufeff" + text:
        assert duly("apply", duly.write("my.crontab", variant)).stdout == "1 unchanged\n"


def test_check_points_out_what_was_probably_not_meant(duly):
    duly.write("my.crontab", "@daily tar cf $(date +%F).tar .\n0 0 1 * mon true\n"
                             "@daily pg_dump shop | gzip > shop.gz\n@daily true\n")
    verdict = duly.json("check", "my.crontab")
    assert verdict["valid"] and {problem["line"] for problem in verdict["problems"]} == {1, 2, 3}


def test_a_crontab_in_cron_d_has_a_user_column(duly):
    line = "@daily nobody true\n"
    for arguments, user in [([duly.write("cron.d/job", line)], "nobody"),
                            ([duly.write("my.crontab", line), "--system"], "nobody"),
                            (["my.crontab"], None)]:
        job, = duly.json("convert", *arguments)["jobs"].values()
        assert job.get("user") == user


def test_what_all_converted_jobs_share_becomes_defaults(duly):
    duly.write("my.crontab", "SHELL=/bin/bash\nMAILTO=ops\n@daily true\nA=1\n@hourly false\n")
    text = duly("convert", "my.crontab").stdout
    assert text.startswith("defaults:") and text.count("shell:") == text.count("notify:") == 1
    duly.write("converted.yaml", text)
    assert duly.json("convert", "converted.yaml") == duly.json("convert", "my.crontab")


def rows(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def escaped(text):
    return text.replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n")


@needs_samples
def test_real_crontabs_convert(duly):
    expected = rows(CONFORMANCE / "crontabs" / "expected.tsv")
    for name in sorted({row["file"] for row in expected}):
        flags = ["--system"] if name.startswith("system-") else []
        jobs = duly.json("convert", CONFORMANCE / "crontabs" / name, *flags)["jobs"].values()
        assert [(job.get("user", "-"), escaped(job["command"]), escaped(job.get("stdin", "-")))
                for job in jobs] == [(row["user"], row["command"], row["stdin"])
                                     for row in expected if row["file"] == name]


@needs_samples
def test_real_timers_and_quartz_files_convert_or_name_the_broken_line(duly):
    broken = {row["file"]: row["line"] for row in rows(CONFORMANCE / "timers" / "expected.tsv")
              if row["expected"] == "ERROR"}
    for path in [*CONFORMANCE.glob("timers/*.timer"), *CONFORMANCE.glob("quartz-xml/*.xml")]:
        if path.name in broken:
            assert f"{path.name}:{broken[path.name]}:" in duly.refuses("convert", path)
        else:
            assert duly.json("check", "-", input=duly("convert", path).stdout)["jobs"] > 0


@needs_samples
def test_a_sample_of_the_schedule_tables_holds(duly):
    for path in CONFORMANCE.glob("*.tsv"):
        table = rows(path)
        for row in table[::len(table) // 8 + 1]:
            question = ["--dialect", row["dialect"], "--zone", row["zone"], "--after", row["after"],
                        "--", row["expression"]]
            if row["expected"] == "ERROR":
                duly.refuses("next", *question)
            else:
                times = duly.json("next", *question)["times"]
                assert (" ".join(times) or "NEVER") == row["expected"], row
