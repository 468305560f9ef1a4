"""${app.NAME}, where there is no application. tests/unit/lib/values.c has one."""


def test_a_misplaced_value_is_shown_in_its_file(duly):
    message = duly.refuses("check", duly.write("jobs.yaml", """\
jobs:
  warm:
    http: ${app.base}.example.org/warm
  served:
    command: echo ${app.shop}
    executor: service
"""))
    assert "jobs.yaml:3:11" in message and "must follow it" in message
    assert "jobs.yaml:6:15" in message and "the service cannot run" in message


def test_a_crontab_means_no_value(duly):
    duly("apply", duly.write("own.crontab", "0 3 * * * echo '${app.home}'\n"))
    [name] = duly.jobs()
    assert duly("logs", duly.run(name)["id"]).stdout == "${app.home}\n"
