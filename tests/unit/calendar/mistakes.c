/* Schedules that are wrong, or that another program would quietly read as something else. */
#include "support.h"

#include <string.h>

#define SEED 17

static void a_mistake_is_named_and_pointed_at(void)
{
    static const char *const cases[][3] = {
        {"0 25 * * *", "25", "hour 25 is out of range (0-23)"},
        {"", "", "the schedule is empty"},
        {"* * * *", "* * * *", "a cron schedule has 5 fields"},
        {"0 0 * * mom", "mom", "expected a weekday (0-7 or Sun-Sat)"},
        {"*/0 * * * *", "0", "minute step 0 is out of range (1-59)"},
        {"0 2 * * * /usr/bin/backup", "/usr/bin/backup", "after the weekday field"},
        {"0 0 9 * * 1", "1", "it is Monday in cron and Sunday in Quartz"},
        {"10 59 4RR * * ?", "RR", "in the hour field"},
        {"99 24 15 ? * *", "99", "second 99 is out of range (0-59)"},
        {"0 0 12 * * * 2027", "*", "exactly one of the day and weekday fields"},
        {"0 0 12 * * ? 2027 1", "1", "after the year field"},
        {"@dayly", "@dayly", "expected @hourly"},
        {"*-*-* 25:00", "25", "hour 25 is out of range (0-23)"},
        {"*:*/5", "*/", "as 0/n"},
        {"*:*:1.5", ".5", "only whole seconds"},
        {"12:00 europe/berlin", "europe/berlin", "did you mean \"Europe/Berlin\"?"},
        {"evry day", "evry", "did you mean \"every\"?"},
        {"daily at 25:00", "25", "hour 25 is out of range (0-23)"},
        {"daily at 13pm", "13", "(1-12)"},
        {"daily at 9 sharp", "sharp", "unexpected"},
        {"every 5", "5", "needs a unit"},
        {"every 500ms", "500ms", "from 1s to 100 years"},
        {"10m", "10m", "needs \"every\" before it"},
        {"every 2h at 9:00", "at 9:00", "does not go with an interval"},
        {"every 15m between 9 and 5", "between 9 and 5", "ambiguous"},
        {"every second tuesday", "every second tuesday", "ambiguous"},
        {"mon at 9 and fri at 10", "and fri", "a list of schedules"},
        {"monthly on friday", "on friday", "which day of the month"},
        {"once at 03/01/2027 09:00", "03/01/2027", "a date with slashes is ambiguous"},
        {"once at 2027-02-30", "2027-02-30", "day 30 is out of range (1-28)"},
        {"hour=25", "25", "hour 25 is out of range (0-23)"},
        {"hour=1 hour=2", "hour=", "given twice"},
        {"hour=-1", "hour=-1", "at least one field"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        TextSpan culprit;
        g_assert_null(schedule_parse(cases[i][0], DIALECT_ANY, zone_named("UTC"), system_zones(),
                                     &culprit, &error));
        g_assert_error(error, DULY_ERROR, DULY_ERROR_INVALID);
        g_autofree char *blamed = g_strndup(cases[i][0] + culprit.offset, culprit.length);
        if (strcmp(blamed, cases[i][1]) != 0 || !strstr(error->message, cases[i][2]))
            g_error("\"%s\" blames \"%s\": %s", cases[i][0], blamed, error->message);
    }
}

static void check_times(const char *text, Dialect dialect, const char *after, const char *expected)
{
    g_autoptr(Schedule) schedule =
        schedule_parse(text, dialect, zone_named("UTC"), system_zones(), NULL, NULL);
    g_autofree char *times = next_times(schedule, NULL, at(after), 2);
    g_assert_cmpstr(times, ==, expected);
}

static void an_accepted_expression_means_what_it_says(void)
{
    check_times("0 0 */2 * 1", DIALECT_ANY, "2027-01-01T00:00:00Z",
                "2027-01-11T00:00:00Z 2027-01-25T00:00:00Z");
    check_times("0 9 29 2 *", DIALECT_ANY, "2095-01-01T00:00:00Z",
                "2096-02-29T09:00:00Z 2104-02-29T09:00:00Z");
    check_times("0 0 * * FRI-MON", DIALECT_ANY, "2027-01-03T00:00:00Z",
                "2027-01-04T00:00:00Z 2027-01-08T00:00:00Z");
    check_times("0 0 31 4 *", DIALECT_ANY, "2027-01-01T00:00:00Z", "NEVER");
}

static void the_dialect_settles_a_numeric_weekday(void)
{
    check_times("0 0 9 * * 1", DIALECT_CRON, "2027-01-01T00:00:00Z",
                "2027-01-04T09:00:00Z 2027-01-11T09:00:00Z");
    check_times("0 0 9 ? * 1", DIALECT_QUARTZ, "2027-01-01T00:00:00Z",
                "2027-01-03T09:00:00Z 2027-01-10T09:00:00Z");
}

static void a_schedule_past_the_length_limit_is_refused(void)
{
    g_autoptr(GString) text = g_string_new("0 0 * * 1");
    while (text->len <= SCHEDULE_MAX_LENGTH)
        g_string_append(text, ",1");
    g_autoptr(GError) error = NULL;
    g_assert_null(
        schedule_parse(text->str, DIALECT_ANY, zone_named("UTC"), system_zones(), NULL, &error));
    g_assert_cmpstr(error->message, ==, "the schedule is longer than 1024 bytes");
}

static char *garbled_schedule(GRand *random)
{
    static const char *const seeds[] = {"*/15 8-18 1,L * mon-fri",
                                        "0 15 10 ? * 6#3 2027-2030",
                                        "Mon..Fri *-*~1..7/2 06:0/5 UTC",
                                        "monthly on the first friday at 8am",
                                        "every 15m between 22:00 and 06:00 on mon-fri",
                                        "every 2 months on the 31st from 2027-03-01T09:00+01:00",
                                        "10m after each run",
                                        "once at 01.03.2027 09:00",
                                        "hour=23 minute=0 second=-1",
                                        "@every 5m",
                                        "@1800000000"};
    static const char *const pieces[] = {" ",
                                         "*",
                                         "?",
                                         "/",
                                         "-",
                                         ",",
                                         ".",
                                         ":",
                                         "#",
                                         "L",
                                         "W",
                                         "0",
                                         "1",
                                         "31",
                                         "60",
                                         "99999999999",
                                         "é",
                                         " and ",
                                         " on ",
                                         " at ",
                                         " last ",
                                         " every ",
                                         " of the month",
                                         " year ",
                                         "=",
                                         "~",
                                         "@"};
    GString *text = g_string_new(seeds[g_rand_int_range(random, 0, G_N_ELEMENTS(seeds))]);
    for (int edits = g_rand_int_range(random, 1, 4); edits > 0; edits--) {
        int place = g_rand_int_range(random, 0, (int)text->len + 1);
        int removed = g_rand_int_range(random, 0, 6);
        g_string_erase(text, place, MIN(removed, (int)text->len - place));
        if (g_rand_boolean(random))
            g_string_insert(text, place, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
    }
    return g_string_free(text, FALSE);
}

static void garbled_text_gets_an_error_or_a_sound_schedule(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(SEED);
    g_autoptr(Zones) zones = zones_new("tests/unit/calendar");
    Rhythm rhythm = {at("2027-03-01T00:00:00Z")};
    for (int i = g_test_thorough() ? 2000000 : 30000; i > 0; i--) {
        g_autofree char *text = garbled_schedule(random);
        g_autoptr(GError) error = NULL;
        TextSpan culprit = {SIZE_MAX, 0};
        g_autoptr(Schedule) schedule =
            schedule_parse(text, DIALECT_ANY, zone_named("Europe/Berlin"), zones, &culprit, &error);
        if (schedule) {
            g_assert_no_error(error);
            g_autofree char *description = schedule_describe(schedule);
            g_assert_cmpuint(strlen(description), >, 5);
            g_assert_cmpint(schedule_next(schedule, &rhythm, rhythm.anchor), >, rhythm.anchor);
        } else {
            g_assert_true(g_utf8_validate(error->message, -1, NULL));
            g_assert_cmpuint(culprit.offset + culprit.length, <=, strlen(text));
        }
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(a_mistake_is_named_and_pointed_at);
    ADD_TEST(an_accepted_expression_means_what_it_says);
    ADD_TEST(the_dialect_settles_a_numeric_weekday);
    ADD_TEST(a_schedule_past_the_length_limit_is_refused);
    ADD_TEST(garbled_text_gets_an_error_or_a_sound_schedule);
    return g_test_run();
}
