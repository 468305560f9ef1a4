#include "formats/conversion_support.h"

#define TAG(name, content) "<" name ">" content "</" name ">"
#define DATA(key, value) TAG("job-data-map", TAG("entry", TAG("key", key) TAG("value", value)))
#define TRIGGER(kind, name, content)                                                               \
    TAG("trigger", TAG(kind, TAG("name", name) "<job-name>j</job-name>" content)) "\n"
#define CRON(name, expression, content)                                                            \
    TRIGGER("cron", name, content TAG("cron-expression", expression))
#define SIMPLE(count, interval_ms, content)                                                        \
    TRIGGER("simple", "t", content TAG("repeat-count", count) TAG("repeat-interval", interval_ms))
#define START TAG("start-time", "2027-03-01T09:00:00")

static JobSet *convert_document(const char *text)
{
    return convert_source((JobSource){"quartz_data.xml", "/srv"}, text);
}

/* With the job "j" on line 2, and the triggers from line 3 on. */
static JobSet *convert(const char *triggers)
{
    g_autofree char *text = g_strconcat(
        "<job-scheduling-data><schedule>\n",
        TAG("job", TAG("name", "j") TAG("job-class", " shop.Feed ") DATA("to", "a &amp; b")), "\n",
        triggers, "</schedule></job-scheduling-data>", NULL);
    return convert_document(text);
}

static void every_sample_converts(void)
{
    if (!have_samples())
        return;
    g_autoptr(GPtrArray) rows = read_table(CONFORMANCE "/quartz-xml/SOURCES.tsv");
    for (guint i = 0; i < rows->len; i++) {
        g_autoptr(JobSet) set =
            convert_file(CONFORMANCE "/quartz-xml", *(char **)rows->pdata[i], false);
        assert_problem_count(set, PROBLEM_ERROR, 0);
        g_assert_cmpuint(set->jobs->len, >, 0);
    }
}

static void a_jobs_class_and_data_become_its_handler(void)
{
    g_autoptr(JobSet) set = convert("");
    g_assert_cmpstr(job_at(set, 0)->name, ==, "j");
    assert_key(set, 0, "handler", "{'name':'shop.Feed','args':{'to':'a & b'}}");
    assert_key(set, 0, "overlap", "allow");
    assert_key(set, 0, "schedule", NULL);
}

static void triggers_become_schedules_and_bounds(void)
{
    static const char *const cases[][3] = {
        {CRON("t", "0 0 9 ? * 2", ), "0 0 9 ? * 2", NULL},
        {CRON("t", "0 0 9 ? * 2", TAG("end-time", "2028-01-01T00:00:00.0+01:00")), "0 0 9 ? * 2",
         "2027-12-31T23:00:00Z"},
        {SIMPLE("-1", "90000", ), "every 90s starting now", NULL},
        {SIMPLE("-1", "86400000", START), "every 24h from 2027-03-01 09:00:00", NULL},
        {SIMPLE("5", "600000", START), "every 10m from 2027-03-01 09:00:00", "2027-03-01 09:50:00"},
        {SIMPLE("5", "600000", START TAG("end-time", "2027-03-01T09:30:00")),
         "every 10m from 2027-03-01 09:00:00", "2027-03-01 09:29:59"},
        {SIMPLE("0", "0", START), "once at 2027-03-01 09:00:00", NULL},
        {TRIGGER("calendar-interval", "t",
                 START TAG("repeat-interval", "2") TAG("repeat-interval-unit", "MONTH")),
         "every 2 months from 2027-03-01 09:00:00", NULL},
        {TRIGGER("calendar-interval", "t",
                 TAG("repeat-interval", "1") TAG("repeat-interval-unit", "DAY")),
         "every 1 day starting now", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(JobSet) set = convert(cases[i][0]);
        assert_key(set, 0, "schedule", cases[i][1]);
        assert_key(set, 0, "end", cases[i][2]);
        g_assert_cmpuint(set->problems->len, ==, 0);
    }
}

#define MISFIRE(name) TAG("misfire-instruction", "MISFIRE_INSTRUCTION_" name)

static void zone_priority_and_misfires_become_keys(void)
{
    static const char *const cases[][3] = {
        {CRON("t", "0 0 9 * * ?", TAG("time-zone", "Europe/Berlin")), "timezone", "Europe/Berlin"},
        {CRON("t", "0 0 9 * * ?", TAG("time-zone", "GMT+08:00")), "timezone", "Etc/GMT-8"},
        {CRON("t", "0 0 9 * * ?", TAG("priority", "7")), "priority", "2"},
        {CRON("t", "0 0 9 * * ?", ), "grace", "forever"},
        {CRON("t", "0 0 9 * * ?", MISFIRE("DO_NOTHING")), "grace", "1m"},
        {CRON("t", "0 0 9 * * ?", MISFIRE("IGNORE_MISFIRE_POLICY")), "catch_up", "all"},
        {SIMPLE("-1", "1000", MISFIRE("SMART_POLICY")), "grace", "1m"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(JobSet) set = convert(cases[i][0]);
        assert_key(set, 0, cases[i][1], cases[i][2]);
    }
}

static void triggers_share_a_job_unless_they_differ_in_more_than_schedule(void)
{
    g_autoptr(JobSet) set = convert(CRON("early", "0 0 6 * * ?", ) CRON(
        "other one", "0 0 9 * * ?", DATA("to", "c")) CRON("late", "0 0 22 * * ?", ));
    g_assert_cmpuint(set->jobs->len, ==, 2);
    g_assert_cmpstr(job_at(set, 0)->name, ==, "j.early");
    assert_key(set, 0, "schedule", "['0 0 6 * * ?','0 0 22 * * ?']");
    g_assert_cmpstr(job_at(set, 1)->name, ==, "j.other-one");
    assert_key(set, 1, "handler", "{'name':'shop.Feed','args':{'to':'c'}}");
}

static void what_is_not_carried_over_is_listed_with_its_line(void)
{
    static const char *const cases[][3] = {
        {CRON("t", "0 0 9 * * ?", TAG("calendar-name", "off")), "<calendar-name>", "0 0 9 * * ?"},
        {SIMPLE("-1", "1500", ), "whole seconds", "every 2s starting now"},
        {SIMPLE("3", "1000", ), "<start-time>", NULL},
        {SIMPLE("0", "0", ), "@reboot", "@reboot"},
        {SIMPLE("-1", "1000", TAG("start-time-seconds-in-future", "9")), "delay", "every 1s"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(JobSet) set = convert(cases[i][0]);
        assert_problem(set, PROBLEM_WARNING, 3, cases[i][1]);
        assert_key(set, 0, "schedule", cases[i][2]);
    }
}

static void a_broken_file_gets_one_error_that_names_the_line(void)
{
    static const char *const cases[][2] = {
        {CRON("t", "0 0 25 * * ?", ), "25"},
        {CRON("t", "0 0 9 * * ?", TAG("job-group", "other")), "no job \"other.j\""},
        {CRON("t", "0 0 9 * * ?", TAG("time-zone", "Mars/Olympus")), "Mars/Olympus"},
        {CRON("t", "0 0 9 * * ?", MISFIRE("PANIC")), "misfire"},
        {SIMPLE("often", "1000", ), "whole number"},
        {SIMPLE("-1", "0", ), "whole number"},
        {TRIGGER("cron", "t", ), "<cron-expression>"},
        {TAG("job", TAG("name", "j") TAG("job-class", "B")), "already"},
        {"<trigger></cron>\n", "not valid XML"},
        {TAG("job", "&unknown;"), "not valid XML"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(JobSet) set = convert(cases[i][0]);
        assert_problem(set, PROBLEM_ERROR, 3, cases[i][1]);
        g_assert_cmpuint(set->problems->len, ==, 1);
    }
}

static void a_document_that_could_declare_entities_is_refused(void)
{
    g_autoptr(JobSet) set = convert_document("<?xml version='1.0'?>\n"
                                             "<!DOCTYPE a [<!ENTITY b SYSTEM 'meson.build'>]>\n"
                                             "<job-scheduling-data>&b;</job-scheduling-data>");
    assert_problem(set, PROBLEM_ERROR, 2, "DOCTYPE");
    g_assert_cmpuint(set->problems->len, ==, 1);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(every_sample_converts);
    ADD_TEST(a_jobs_class_and_data_become_its_handler);
    ADD_TEST(triggers_become_schedules_and_bounds);
    ADD_TEST(zone_priority_and_misfires_become_keys);
    ADD_TEST(triggers_share_a_job_unless_they_differ_in_more_than_schedule);
    ADD_TEST(what_is_not_carried_over_is_listed_with_its_line);
    ADD_TEST(a_broken_file_gets_one_error_that_names_the_line);
    ADD_TEST(a_document_that_could_declare_entities_is_refused);
    return g_test_run();
}
