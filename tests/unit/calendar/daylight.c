/* Clock changes, with literal times. */
#include "support.h"

static void check(const char *text, const char *zone, const char *after, const char *expected)
{
    g_autoptr(Schedule) schedule = parsed(text, zone);
    g_auto(GStrv) parts = g_strsplit(expected, " ", -1);
    g_autofree char *times = next_times(schedule, NULL, at(after), (int)g_strv_length(parts));
    g_assert_cmpstr(times, ==, expected);
}

static void a_local_time_that_does_not_exist_fires_after_the_gap(void)
{
    check("30 2 * * *", "Europe/Amsterdam", "2023-03-25T12:00:00+01",
          "2023-03-26T01:00:00Z 2023-03-27T00:30:00Z");
    check("30 2-23/4 * * *", "Australia/Sydney", "2019-10-06T00:00:00+10",
          "2019-10-05T16:00:00Z 2019-10-05T19:30:00Z");
    check("*/30 2 * * *", "Europe/Berlin", "2027-03-27T12:00:00Z", "2027-03-29T00:00:00Z");
}

static void a_local_time_that_happens_twice_fires_in_the_first_pass(void)
{
    check("30 1 * * *", "America/New_York", "2026-11-01T00:00:00Z",
          "2026-11-01T05:30:00Z 2026-11-02T06:30:00Z");
    check("30 1 * * *", "America/New_York", "2026-11-01T06:10:00Z", "2026-11-02T06:30:00Z");
}

static void a_wildcard_runs_through_both_passes(void)
{
    g_autoptr(Timetable) timetable = timetable_new(zone_named("America/New_York"));
    timetable_add_schedule(timetable, parsed("*/30 * * * *", "America/New_York"));
    DueSpan day =
        timetable_span(timetable, NULL, at("2026-10-31T23:59:59-04"), at("2026-11-01T23:59:59-05"));
    g_assert_cmpint(day.count, ==, 50);
}

static void unusual_zones_follow_the_same_rule(void)
{
    check("30 1 * * *", "Europe/Dublin", "2027-03-27T12:00:00Z",
          "2027-03-28T01:00:00Z 2027-03-29T00:30:00Z");
    check("@daily", "America/Santiago", "2027-09-04T12:00:00Z",
          "2027-09-05T04:00:00Z 2027-09-06T03:00:00Z");
    check("15 2 * * *", "Australia/Lord_Howe", "2027-10-02T00:00:00Z",
          "2027-10-02T15:30:00Z 2027-10-03T15:15:00Z");
    check("@hourly", "Asia/Kolkata", "2027-01-01T00:00:00Z", "2027-01-01T00:30:00Z");
    check("0 12 * * *", "Pacific/Apia", "2011-12-29T23:00:00Z",
          "2011-12-30T10:00:00Z 2011-12-30T22:00:00Z");
}

static void due_times_that_a_change_touches_are_marked(void)
{
    static const struct {
        const char *text, *due;
        ScheduleShift shift;
    } cases[] = {
        {"30 2 * * *", "2027-03-28T01:00:00Z", SHIFT_MOVED},
        {"once at 2027-03-28 02:30", "2027-03-28T01:00:00Z", SHIFT_MOVED},
        {"every 1d from 2027-03-01 02:30", "2027-03-28T01:00:00Z", SHIFT_MOVED},
        {"0 3 * * *", "2027-03-28T01:00:00Z", SHIFT_NONE},
        {"0 * * * *", "2027-03-28T01:00:00Z", SHIFT_NONE},
        {"30 2 * * *", "2027-03-29T00:30:00Z", SHIFT_NONE},
        {"30 2 * * *", "2027-10-31T00:30:00Z", SHIFT_FIRST_PASS},
        {"0 * * * *", "2027-10-31T01:00:00Z", SHIFT_SECOND_PASS},
        {"0 * * * *", "2027-10-31T02:00:00Z", SHIFT_NONE},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Schedule) schedule = parsed(cases[i].text, "Europe/Berlin");
        g_assert_cmpint(schedule_shift(schedule, NULL, at(cases[i].due)), ==, cases[i].shift);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(a_local_time_that_does_not_exist_fires_after_the_gap);
    ADD_TEST(a_local_time_that_happens_twice_fires_in_the_first_pass);
    ADD_TEST(a_wildcard_runs_through_both_passes);
    ADD_TEST(unusual_zones_follow_the_same_rule);
    ADD_TEST(due_times_that_a_change_touches_are_marked);
    return g_test_run();
}
