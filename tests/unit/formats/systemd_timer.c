#include "formats/conversion_support.h"

#include <glib/gstdio.h>
#include <stdlib.h>

static JobSet *convert_named(const char *timer_name, const char *timer, const char *service_name,
                             const char *service)
{
    g_autofree char *folder = g_dir_make_tmp("duly-XXXXXX", NULL);
    g_autofree char *path = g_build_filename(folder, service_name, NULL);
    g_assert_true(g_file_set_contents_full(path, service, -1, 0, 0600, NULL));
    JobSet *set = convert_source((JobSource){timer_name, folder}, timer);
    g_remove(path);
    g_rmdir(folder);
    return set;
}

/* The settings start on line 2 of their files. */
static JobSet *convert(const char *timer_settings, const char *service_settings)
{
    g_autofree char *timer = g_strconcat("[Timer]\n", timer_settings, NULL);
    g_autofree char *service = g_strconcat("[Service]\n", service_settings, NULL);
    return convert_named("units/a.timer", timer, "a.service", service);
}

static JobSet *convert_service(const char *settings)
{
    return convert("OnCalendar=daily", settings);
}

/* Runs the job's shell line, made from this file's own harmless commands. */
static void assert_output(const JobSet *set, const char *expected, bool succeeds)
{
    g_autoptr(json_t) job = json_loads(job_at(set, 0)->definition, 0, NULL);
    g_auto(GStrv) env = g_environ_setenv(NULL, "PATH", "/usr/bin:/bin", true);
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach(json_object_get(job, "env"), name, value)
        env = g_environ_setenv(env, name, json_string_value(value), true);
    const char *argv[] = {"/bin/sh", "-c", json_member_text(job, "command"), NULL};
    g_autofree char *output = NULL;
    int status = 0;
    g_assert_true(
        g_spawn_sync(NULL, (char **)argv, env, 0, NULL, NULL, &output, NULL, &status, NULL));
    g_assert_cmpstr(output, ==, expected);
    g_assert_cmpint(status == 0, ==, succeeds);
}

static void assert_fires_at(const JobSet *set, const char *after, const char *times)
{
    g_autoptr(Zones) zones = zones_new(NULL);
    g_autoptr(GPtrArray) problems = problems_new();
    g_autoptr(json_t) definition = json_loads(job_at(set, 0)->definition, 0, NULL);
    json_object_del(definition, "jitter");
    g_autoptr(Job) job = job_parse("a", definition, &(JobContext){zones, "UTC"}, problems);
    g_auto(GStrv) expected = g_strsplit(times, " ", -1);
    g_assert_cmpint(at(after), <, at(*expected));
    for (char **time = expected; *time; time++)
        assert_text(time_format(timetable_next(job->timetable, &(Rhythm){0}, at(*time) - 1)),
                    *time);
}

static void every_sample_converts_or_names_its_broken_line(void)
{
    if (!have_samples())
        return;
    g_autoptr(GPtrArray) rows = read_table(CONFORMANCE "/timers/expected.tsv");
    for (guint i = 0; i < rows->len; i++) {
        char **row = rows->pdata[i];
        g_autoptr(JobSet) set = convert_file(CONFORMANCE "/timers", row[0], false);
        if (g_str_equal(row[5], "ERROR"))
            assert_problem(set, PROBLEM_ERROR, (int)strtol(row[1], NULL, 10), "");
        else
            assert_fires_at(set, row[4], row[5]);
    }
    g_autoptr(JobSet) set = convert_file(CONFORMANCE "/timers", "snapper-cleanup.timer", false);
    assert_key(set, 0, "schedule", "['@reboot','every 1h']");
}

static void a_calendar_keeps_its_meaning_without_a_dialect(void)
{
    if (!have_samples())
        return;
    g_autoptr(Zones) zones = zones_new(NULL);
    Zone *zone = zones_get(zones, "UTC", NULL);
    g_autoptr(GPtrArray) rows = read_table(CONFORMANCE "/systemd.tsv");
    for (guint i = 0; i < rows->len; i++) {
        char **row = rows->pdata[i];
        g_autoptr(Schedule) meant =
            schedule_parse(row[1], DIALECT_SYSTEMD, zone, zones, NULL, NULL);
        g_autoptr(Schedule) read = schedule_parse(row[1], DIALECT_ANY, zone, zones, NULL, NULL);
        if (!meant)
            continue;
        g_assert_nonnull(read);
        g_assert_cmpint(schedule_next(read, &(Rhythm){0}, at(row[3])), ==,
                        schedule_next(meant, &(Rhythm){0}, at(row[3])));
    }
}

static void a_timer_and_its_service_make_one_job(void)
{
    g_autoptr(JobSet) set = convert_named(
        "backup.timer",
        "[Unit]\nDescription=Nightly\n[Timer]\nOnCalendar = Mon..Fri 02:00\nPersistent=yes\n"
        "RandomizedDelaySec=1h 30min\n[Install]\nWantedBy=timers.target\n",
        "backup.service",
        "\ufeff[Unit]\r\nDescription=Saves\r\n[Service]\r\nType=oneshot\r\nUser=db\r\n"
        "TimeoutStartSec=90\r\n; a comment\r\nExecStart=/bin/save \\\r\n# why\r\n  --all\r\n");
    g_assert_cmpuint(set->problems->len, ==, 0);
    g_assert_cmpstr(job_at(set, 0)->name, ==, "backup");
    g_assert_cmpstr(
        job_at(set, 0)->definition, ==,
        "{\"description\":\"Saves\",\"schedule\":\"Mon..Fri 02:00\",\"jitter\":\"1h30m\","
        "\"grace\":\"forever\",\"command\":[\"/bin/save\",\"--all\"],\"user\":\"db\","
        "\"dir\":\"/\",\"timeout\":\"1m30s\",\"overlap\":\"queue\"}");
}

static void triggers_become_schedules(void)
{
    static const char *const cases[][2] = {
        {"OnBootSec=0\nOnStartupSec=0", "@reboot"},
        {"OnUnitActiveSec=1d", "every 24h"},
        {"OnUnitActiveSec=1min30s", "every 90s"},
        {"OnUnitActiveSec=1M", "every 43830m"},
        {"OnUnitInactiveSec=0.5 hours", "30m after each run"},
        {"OnBootSec=5\nOnCalendar=daily\nOnActiveSec=\nOnCalendar=weekly", "weekly"},
        {"OnCalendar=daily\nOnUnitActiveSec=600", "['daily','every 10m']"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(JobSet) set = convert(cases[i][0], "ExecStart=a");
        assert_key(set, 0, "schedule", cases[i][1]);
        g_assert_cmpuint(set->problems->len, ==, 0);
    }
}

static void one_plain_command_needs_no_shell(void)
{
    g_autoptr(JobSet) set = convert_service("ExecStart=old\nExecStart=\nExecStart=echo \"a b\" "
                                            "--c='d e' >f \\; \\x41\\s 5%% $$G a$H \"\"");
    assert_key(set, 0, "command", "['echo','a b','--c=d e','>f',';','A ','5%','$G','a$H','']");
}

static void commands_run_in_order_until_one_fails(void)
{
    g_autoptr(JobSet) set = convert_service("ExecStartPost=echo never\n"
                                            "ExecStart=echo 2 ; echo '$(3); `4`'\n"
                                            "ExecStart=-false\nExecStart=echo 5\nExecStart=false\n"
                                            "ExecStartPre=echo 1\n");
    assert_output(set, "1\n2\n$(3); `4`\n5\n", false);
}

static void variables_expand_as_in_systemd(void)
{
    g_autoptr(JobSet) set = convert_service("Environment=\"TWO=a b\" STAR=*\n"
                                            "ExecStart=printf [%%s] $TWO x${TWO}y $STAR $NONE\n"
                                            "ExecStart=:printf [%%s] ${TWO}\n");
    assert_output(set, "[a][b][xa by][*][${TWO}]", true);
}

static void an_environment_file_is_read_by_each_run(void)
{
    g_autofree char *path = NULL;
    g_close(g_file_open_tmp("duly env XXXXXX", &path, NULL), NULL);
    g_autofree char *service = g_strdup_printf("Environment=A=old\nEnvironmentFile=-/no/such\n"
                                               "EnvironmentFile=%s\nExecStart=printenv A\n",
                                               path);
    g_autoptr(JobSet) set = convert_service(service);
    g_assert_true(g_file_set_contents(path, "A=\"new one\"\n", -1, NULL));
    assert_output(set, "new one\n", true);
    g_remove(path);
    assert_problem(set, PROBLEM_WARNING, 4, "the shell will read");
}

static void an_instance_fills_in_its_template(void)
{
    g_autoptr(JobSet) set = convert_named("scrub@srv-data.timer", "[Timer]\nOnCalendar=monthly",
                                          "scrub@.service", "[Service]\nExecStart=%p %i %I %f %n");
    g_assert_cmpstr(job_at(set, 0)->name, ==, "scrub-srv-data");
    assert_key(set, 0, "command",
               "['scrub','srv-data','srv/data','/srv/data','scrub@srv-data.service']");
}

static void conditions_restarts_and_exit_codes_become_keys(void)
{
    g_autoptr(JobSet) set = convert_service(
        "ExecStart=a\nExecCondition=b c\nRestart=on-failure\nRestartSec=2min\nRuntimeMaxSec=1h\n"
        "SuccessExitStatus=24 SIGTERM\nWorkingDirectory=~\n"
        "[Unit]\nStartLimitBurst=3\nConditionPathExists=!/etc/off\n");
    assert_key(set, 0, "precondition",
               "{'command':'test ! -e /etc/off && b c','otherwise':'skip'}");
    assert_key(set, 0, "retry", "{'attempts':3,'delay':'2m','max_delay':'2m'}");
    assert_key(set, 0, "timeout", "1h");
    assert_key(set, 0, "warn_exit_codes", "[24]");
    assert_key(set, 0, "dir", "~");
    assert_problem(set, PROBLEM_WARNING, 7, "SIGTERM");
}

static void what_is_not_carried_over_is_listed_with_its_file_and_line(void)
{
    g_autoptr(JobSet) set = convert("OnBootSec=5min\nWakeSystem=true", "ExecStart=a\n\nNice=19");
    assert_problem(set, PROBLEM_WARNING, 2, "delay");
    g_assert_cmpstr(assert_problem(set, PROBLEM_WARNING, 3, "WakeSystem=")->file, ==,
                    "units/a.timer");
    const Problem *nice = assert_problem(set, PROBLEM_WARNING, 4, "Nice=");
    g_assert_cmpstr(nice->file, ==, "units/a.service");
    g_assert_cmpstr(nice->source_line, ==, "Nice=19");
    g_assert_cmpuint(set->jobs->len, ==, 1);
}

static void a_broken_unit_makes_no_job_and_names_the_line(void)
{
    static const struct {
        const char *timer, *service;
        int line;
        const char *words;
    } cases[] = {
        {"OnCalendar=daily # why", "ExecStart=a", 2, "line of its own"},
        {"OnCalendar=Fri..Mon", "ExecStart=a", 2, ""},
        {"OnUnitActiveSec=5 fortnights", "ExecStart=a", 2, "time span"},
        {"OnCalendar=daily\nPersistent=maybe", "ExecStart=a", 3, "yes or no"},
        {"OnCalendar=daily\nUnit=b.service", "ExecStart=a", 3, "cannot read b.service"},
        {"OnCalendar=daily\nUnit=../a.service", "ExecStart=a", 3, "NAME.service"},
        {"OnCalendar=daily", "ExecStart=a 'b", 2, "not closed"},
        {"OnCalendar=daily", "ExecStart=./a", 2, "absolute path"},
        {"OnCalendar=daily", "ExecStart=date +%F", 2, "%F"},
        {"OnCalendar=daily", "ExecStart=a \xfc", 2, "UTF-8"},
        {"OnCalendar=daily", "User=a", 0, "ExecStart="},
        {"Persistent=true", "ExecStart=a", 0, "OnCalendar="},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(JobSet) set = convert(cases[i].timer, cases[i].service);
        assert_problem(set, PROBLEM_ERROR, cases[i].line, cases[i].words);
        g_assert_cmpuint(set->jobs->len, ==, 0);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(every_sample_converts_or_names_its_broken_line);
    ADD_TEST(a_calendar_keeps_its_meaning_without_a_dialect);
    ADD_TEST(a_timer_and_its_service_make_one_job);
    ADD_TEST(triggers_become_schedules);
    ADD_TEST(one_plain_command_needs_no_shell);
    ADD_TEST(commands_run_in_order_until_one_fails);
    ADD_TEST(variables_expand_as_in_systemd);
    ADD_TEST(an_environment_file_is_read_by_each_run);
    ADD_TEST(an_instance_fills_in_its_template);
    ADD_TEST(conditions_restarts_and_exit_codes_become_keys);
    ADD_TEST(what_is_not_carried_over_is_listed_with_its_file_and_line);
    ADD_TEST(a_broken_unit_makes_no_job_and_names_the_line);
    return g_test_run();
}
