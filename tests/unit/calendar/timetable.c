#include "support.h"

#include <string.h>

#define BERLIN "Europe/Berlin"
#define SEED 3

/* Both lists are separated by semicolons. An exception is its own label. */
static Timetable *timetable_of(const char *zone, const char *schedules, const char *exceptions)
{
    Timetable *timetable = timetable_new(zone_named(zone));
    g_auto(GStrv) texts = g_strsplit(schedules, ";", -1);
    for (char **text = texts; *text; text++)
        timetable_add_schedule(timetable, parsed(*text, zone));
    g_auto(GStrv) excepted = g_strsplit(exceptions, ";", -1);
    for (char **text = excepted; *text; text++)
        g_assert_true(timetable_add_exception(timetable, *text, *text, NULL));
    return timetable;
}

static void check_next(const Timetable *timetable, Rhythm rhythm, const char *after,
                       const char *expected)
{
    g_assert_cmpint(timetable_next(timetable, &rhythm, at(after)), ==,
                    expected ? at(expected) : DULY_NEVER);
}

static void start_and_end_are_both_included(void)
{
    g_autoptr(Timetable) timetable = timetable_of("UTC", "@daily", "");
    timetable_set_bounds(timetable, at("2027-03-01T00:00:00Z"), at("2027-03-02T00:00:00Z"));
    check_next(timetable, (Rhythm){0}, "2027-01-01T00:00:00Z", "2027-03-01T00:00:00Z");
    check_next(timetable, (Rhythm){0}, "2027-03-01T00:00:00Z", "2027-03-02T00:00:00Z");
    check_next(timetable, (Rhythm){0}, "2027-03-02T00:00:00Z", NULL);
}

static void an_interval_counts_from_a_start_that_is_still_ahead(void)
{
    g_autoptr(Timetable) timetable = timetable_of("UTC", "every 7h", "");
    timetable_set_bounds(timetable, at("2027-03-01T09:00:00Z"), DULY_NEVER);
    Rhythm early = {at("2027-01-01T00:00:00Z")}, late = {at("2027-04-01T00:00:00Z")};
    check_next(timetable, early, "2027-01-01T00:00:00Z", "2027-03-01T09:00:00Z");
    check_next(timetable, early, "2027-03-01T09:00:00Z", "2027-03-01T16:00:00Z");
    check_next(timetable, late, "2027-04-01T00:00:00Z", "2027-04-01T07:00:00Z");
}

static void nothing_is_due_on_excepted_dates_or_in_excepted_windows(void)
{
    g_autoptr(Timetable) timetable =
        timetable_of(BERLIN, "@hourly", "2027-12-24..2027-12-26;22:00-06:00;27.12.2027");
    check_next(timetable, (Rhythm){0}, "2027-12-23T20:00:00+01", "2027-12-23T21:00:00+01");
    check_next(timetable, (Rhythm){0}, "2027-12-23T21:00:00+01", "2027-12-28T06:00:00+01");
    g_assert_cmpstr(timetable_exception_at(timetable, at("2027-12-26T12:00:00Z")), ==,
                    "2027-12-24..2027-12-26");
    g_assert_cmpstr(timetable_exception_at(timetable, at("2027-07-01T05:59:59+02")), ==,
                    "22:00-06:00");
    g_assert_null(timetable_exception_at(timetable, at("2027-07-01T06:00:00+02")));
}

static void a_wrong_exception_is_refused(void)
{
    static const char *const refused[] = {"",
                                          "holidays",
                                          "17:00",
                                          "17:00-17:00",
                                          "17:00-25:00",
                                          "24/12/2027",
                                          "2027-12-26..2027-12-25",
                                          "2027-12-24 12:00"};
    g_autoptr(Timetable) timetable = timetable_of("UTC", "@daily", "");
    for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_false(timetable_add_exception(timetable, refused[i], "label", &error));
        g_assert_error(error, DULY_ERROR, DULY_ERROR_INVALID);
    }
}

static void exceptions_that_cover_every_due_time_leave_none(void)
{
    static const char *const cases[][2] = {
        {"every second", "00:00-24:00"},       {"every 1s", "06:00-18:00;18:00-06:00"},
        {"* * 18-20 * * ?", "17:00-22:00"},    {"every 1s", "1970-01-01..2199-12-31"},
        {"10m after each run", "00:00-24:00"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Timetable) timetable = timetable_of("UTC", cases[i][0], cases[i][1]);
        check_next(timetable, (Rhythm){at("2027-01-01T00:00:00Z")}, "2027-01-01T00:00:00Z", NULL);
    }
}

static void a_run_after_each_run_waits_for_an_exception_to_end(void)
{
    g_autoptr(Timetable) timetable = timetable_of("UTC", "10m after each run", "17:00-22:00");
    Rhythm rhythm = {at("2027-01-01T00:00:00Z"), at("2027-03-01T12:00:00.5Z")};
    check_next(timetable, rhythm, "2027-03-01T12:00:00Z", "2027-03-01T12:10:01Z");
    check_next(timetable, rhythm, "2027-03-01T12:10:01Z", NULL);
    rhythm.last_end = at("2027-03-01T16:55:00Z");
    check_next(timetable, rhythm, "2027-03-01T18:00:00Z", "2027-03-01T22:00:00Z");
}

static void jitter_is_a_steady_delay_that_depends_on_the_name(void)
{
    DulyTime midnight = at("2027-03-01T00:00:00Z");
    uint64_t delays = 0;
    for (int i = 0; i < 200; i++) {
        g_autoptr(Timetable) timetable = timetable_of("UTC", "@daily", "");
        g_autofree char *name = g_strdup_printf("job-%d", i);
        timetable_set_jitter(timetable, 9 * DULY_SECOND, name);
        DulyTime due = timetable_next(timetable, NULL, midnight - 1);
        g_assert_cmpint(timetable_next(timetable, NULL, due), ==, due + DULY_DAY);
        delays |= UINT64_C(1) << (due - midnight) / DULY_SECOND;
    }
    g_assert_cmphex(delays, ==, 0x3ff);
}

static void a_late_run_of_an_interval_starts_only_inside_its_hours(void)
{
    static const char *const cases[][3] = {
        {"2027-03-05T16:00:00Z", "2027-03-05T16:40:00.5Z", "2027-03-05T16:40:00.5Z"},
        {"2027-03-05T16:00:00Z", "2027-03-05T17:00:01Z", "2027-03-08T10:00:00Z"},
        {"2027-03-05T17:00:00Z", "2027-03-05T17:00:59Z", "2027-03-05T17:00:59Z"},
        {"2027-03-05T17:00:00Z", "2027-03-05T17:01:00Z", "2027-03-08T10:00:00Z"},
        {"2027-03-05T16:30:00Z", "2027-03-06T03:00:00Z", "2027-03-06T03:00:00Z"},
        {"2027-03-05T16:30:00Z", "2027-03-06T08:30:00Z", "2027-03-06T10:00:00Z"},
    };
    g_autoptr(Timetable) timetable =
        timetable_of("UTC", "every 1h between 9:00 and 17:00 on mon-fri;30 16 * * *", "8:00-10:00");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_cmpint(timetable_next_opening(timetable, NULL, at(cases[i][0]), at(cases[i][1])),
                        ==, at(cases[i][2]));
}

static void a_timetable_is_said_in_plain_english(void)
{
    g_autoptr(Timetable) idle = timetable_of(BERLIN, "", "");
    g_autofree char *only_when_asked = timetable_describe(idle);
    g_assert_cmpstr(only_when_asked, ==, "Only when asked");
    g_autoptr(Timetable) busy = timetable_of(BERLIN, "30 2 * * *;every 90s", "22:00-01:00");
    timetable_set_bounds(busy, 0, at("2027-03-01T08:00:00Z"));
    g_autofree char *description = timetable_describe(busy);
    g_assert_cmpstr(description, ==,
                    "At 02:30 every day; every 90 seconds, until 1 March 2027 at 09:00, except "
                    "22:00-01:00");
}

static void seventy_years_of_seconds_are_counted(void)
{
    static const char *const every_second[] = {"* * * * * ?",
                                               "*:*:*",
                                               "every second",
                                               "every 1s",
                                               "second=*",
                                               "every 1s between 00:00 and 24:00",
                                               "0/2 * * * * ?;every 2s from 1970-01-01T00:00:01Z"};
    DulyTime after = at("2027-01-01T00:00:00Z"), until = at("2097-01-01T00:00:00Z");
    for (size_t i = 0; i < G_N_ELEMENTS(every_second); i++) {
        g_autoptr(Timetable) timetable = timetable_of(BERLIN, every_second[i], "");
        DueSpan span = timetable_span(timetable, &(Rhythm){after}, after, until);
        g_assert_cmpint(span.count, ==, (until - after) / DULY_SECOND);
        g_assert_cmpint(span.first, ==, after + DULY_SECOND);
        g_assert_cmpint(span.last, ==, until);
    }
}

#define PICK(random, choices) ((choices)[g_rand_int_range(random, 0, G_N_ELEMENTS(choices))])

static Timetable *random_timetable(GRand *random, DulyTime around)
{
    static const char *const zones[] = {BERLIN, BERLIN, "Europe/Dublin", "America/Nuuk"};
    static const char *const schedules[] = {"*/13 */3 * * * ?",
                                            "* 30 2 * * ?",
                                            "0,30 0-3 * * *",
                                            "*/5 * * * sun",
                                            "0/10:0/7:5..9 UTC",
                                            "every 59s",
                                            "every 7m starting now",
                                            "every 3607s",
                                            "every 1d",
                                            "every 2 days at 2:30",
                                            "every 45s between 23:00 and 02:30 on sat",
                                            "every 5h on sun",
                                            "at 2:15 and 2:45:10 and 23",
                                            "10m after each run",
                                            "once at 2027-03-28 02:30",
                                            "@reboot",
                                            "minute=0"};
    static const char *const exceptions[] = {"", "", "02:10-02:50", "23:30-03:00;12:00-12:00:30",
                                             "2027-03-28;2027-10-30 22:00..2027-10-31 02:30"};
    const char *zone = PICK(random, zones);
    Timetable *timetable = timetable_of(zone, "", PICK(random, exceptions));
    for (int count = g_rand_int_range(random, 1, 4); count > 0; count--)
        timetable_add_schedule(timetable, parsed(PICK(random, schedules), zone));
    if (g_rand_boolean(random))
        timetable_set_jitter(timetable, g_rand_int_range(random, 0, 7200) * DULY_SECOND, "job");
    if (g_rand_int_range(random, 0, 4) == 0)
        timetable_set_bounds(timetable, around - DULY_DAY, around + DULY_HOUR);
    return timetable;
}

static void a_span_agrees_with_asking_for_each_next_time(void)
{
    static const char *const changes[] = {"2027-03-28T01:00:00Z", "2027-10-31T01:00:00Z"};
    static const int reaches_s[] = {100, 4 * 3600, 3 * 86400};
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    for (int round = g_test_thorough() ? 30000 : 1500; round > 0; round--) {
        DulyTime around = at(PICK(random, changes));
        g_autoptr(Timetable) timetable = random_timetable(random, around);
        int reach_s = PICK(random, reaches_s);
        Rhythm rhythm = {around - g_rand_int_range(random, 0, 2 * reach_s) * DULY_SECOND};
        DulyTime after = around - g_rand_int_range(random, 0, reach_s * 10) * (DULY_SECOND / 10);
        DulyTime until = around + g_rand_int_range(random, 0, reach_s * 10) * (DULY_SECOND / 10);
        DueSpan expected = {0}, span = timetable_span(timetable, &rhythm, after, until);
        for (DulyTime due = after; (due = timetable_next(timetable, &rhythm, due)) <= until;) {
            expected = (DueSpan){expected.count + 1, expected.count ? expected.first : due, due};
            g_assert_null(timetable_exception_at(timetable, due));
        }
        g_assert_cmpint(span.count, ==, expected.count);
        g_assert_cmpint(span.first, ==, expected.first);
        g_assert_cmpint(span.last, ==, expected.last);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(start_and_end_are_both_included);
    ADD_TEST(an_interval_counts_from_a_start_that_is_still_ahead);
    ADD_TEST(nothing_is_due_on_excepted_dates_or_in_excepted_windows);
    ADD_TEST(a_wrong_exception_is_refused);
    ADD_TEST(exceptions_that_cover_every_due_time_leave_none);
    ADD_TEST(a_run_after_each_run_waits_for_an_exception_to_end);
    ADD_TEST(jitter_is_a_steady_delay_that_depends_on_the_name);
    ADD_TEST(a_late_run_of_an_interval_starts_only_inside_its_hours);
    ADD_TEST(a_timetable_is_said_in_plain_english);
    ADD_TEST(seventy_years_of_seconds_are_counted);
    ADD_TEST(a_span_agrees_with_asking_for_each_next_time);
    return g_test_run();
}
