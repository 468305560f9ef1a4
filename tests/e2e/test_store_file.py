"""The SQLite file of a store: its name, its rights and its locks."""

import os

import pytest

from exporting import names_in, on_sqlite
from harness import Duly

# Root may write whatever the mode says, until it gives that up.
BOUND_BY_MODES = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


def test_a_name_with_the_marks_of_a_uri_is_a_name(tmp_path):
    name = "a?mode=ro#%41.db"
    Duly(tmp_path, name).apply(job={"command": "true"})
    assert names_in(tmp_path) == [name, name + ".d", "jobs.yaml"]
    assert list(Duly(tmp_path, str(tmp_path / name)).jobs()) == ["job"]


@pytest.mark.parametrize("file_mode, folder_mode", [(0o400, 0o700), (0o600, 0o500)])
def test_a_read_only_store_can_be_read_and_is_left_as_it_is(duly, file_mode, folder_mode):
    duly.apply(job={"command": "echo kept"})
    run = duly.run("job")
    archive = duly.folder / "archive"
    archive.mkdir()
    (duly.folder / "store.db").rename(archive / "old.db")
    (archive / "old.db").chmod(file_mode)
    archive.chmod(folder_mode)

    reader = Duly(duly.folder, str(archive / "old.db"))
    reader.wrapper = BOUND_BY_MODES
    assert list(reader.jobs()) == ["job"]
    assert reader("logs", run["id"]).stdout == "kept\n"
    for command in ["run", "job"], ["serve", "--listen", "off"]:
        assert "is read-only" in reader.refuses(*command, status=1)
    reader("backup", "copy.db")
    assert Duly(duly.folder, "copy.db").states("job") == ["succeeded"]
    assert names_in(archive) == ["old.db"]


def test_a_reader_sees_what_a_service_has_not_yet_checkpointed(duly):
    duly.serve()
    duly.apply(job={"command": "true"})
    (duly.folder / "store.db").chmod(0o400)
    assert "job" in duly("list", wrapper=BOUND_BY_MODES).stdout


@on_sqlite
def test_no_job_opens_the_store_as_a_file_which_would_drop_its_locks(duly, database):
    database.execute("CREATE TABLE t (id integer PRIMARY KEY)")
    (duly.folder / "link.csv").symlink_to("store.db")
    duly.apply({"connections": {"db": database.url}},
               rows={"import": {"connection": "db", "table": "t", "from": "link.csv"}},
               script={"sql": {"connection": "db", "file": "store.db-shm"}})
    for job in "rows", "script":
        assert "is Duly's store" in duly.run(job, status=1)["message"]
