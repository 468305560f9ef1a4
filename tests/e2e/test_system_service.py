"""What duly.service relies on. scripts/check-install tries the installed whole."""

import re

from harness import ROOT, wait_for


def test_the_file_of_variables_names_the_store_unless_the_caller_does(duly):
    (duly.folder / "environment").write_text(
        "\ufeff# The store\r\n\r\nDULY_STORE=first.db\r\n DULY_STORE='the machine.db' # here\r\n")
    duly.env["DULY_ENV_FILE"] = "environment"
    duly("list")
    assert [path.name for path in duly.folder.glob("*.db")] == ["store.db"]
    duly("list", env={"DULY_STORE": None})
    assert {path.name for path in duly.folder.glob("*.db")} == {"store.db", "the machine.db"}


def test_a_bad_file_of_variables_is_refused_without_showing_it(duly):
    duly.env["DULY_ENV_FILE"] = "environment"
    assert "environment" in duly.refuses("list", status=1)
    for line in ["DULY_STORE = hunter2", "export A=hunter2", "A='hunter2", "hunter2"]:
        (duly.folder / "environment").write_text(f"\n{line}\n")
        message = duly.refuses("list")
        assert "environment:2: expected NAME=VALUE" in message and "hunter2" not in message


def test_a_bad_edit_before_a_reboot_stops_no_job(duly):
    file = duly.folder / "jobs.yaml"
    file.write_text("jobs: {backup: {command: touch ran}}")
    duly("apply", file)
    duly("run", "backup")
    file.write_text("jobs: {backup: {comand: touch ran}}")
    service = duly.start("serve", "--listen", "off", "--start-anyway", file)
    service.wait_for_log("the jobs stay as they were")
    wait_for((duly.folder / "ran").exists)
    file.write_text((ROOT / "packaging/jobs.yaml.in").read_text())
    service.wait_for_log("Applied")
    assert duly.json("list") == []
    service.stop()


def test_the_changelogs_start_with_this_version(duly):
    version = duly("--version").stdout.split()[1]
    for name in ["CHANGELOG.md", "packaging/debian/changelog"]:
        assert re.search(r"\d+\.\d+\.\d+", (ROOT / name).read_text())[0] == version
