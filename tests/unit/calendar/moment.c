#include "calendar/moment.h"

#include "support.h"

#include <string.h>

#define NOW "2027-03-28T10:00:00Z"

static DulyTime read_in_berlin(const char *text, MomentDefault day_part)
{
    g_autoptr(GError) error = NULL;
    DulyTime time = 0;
    moment_parse_relative(text, zone_named("Europe/Berlin"), day_part, at(NOW), &time, &error);
    g_assert_no_error(error);
    return time;
}

static void dates_and_times_are_read_as_people_type_them(void)
{
    static const char *const cases[][2] = {
        {"2027-03-01", "2027-02-28T23:00:00Z"},
        {" 2027-03-01 09:00 ", "2027-03-01T08:00:00Z"},
        {"1.3.2027 9:00", "2027-03-01T08:00:00Z"},
        {"2027-03-01 at 9pm", "2027-03-01T20:00:00Z"},
        {"2027-03-01 24:00", "2027-03-01T23:00:00Z"},
        {"2027-03-01T09:00:00.25Z", "2027-03-01T09:00:00.25Z"},
        {"2027-03-01T09:00-05:30", "2027-03-01T14:30:00Z"},
        {"2027-03-01 09:00:00 +0200", "2027-03-01T07:00:00Z"},
        {"2027-03-01 09:00 UTC", "2027-03-01T09:00:00Z"},
        {"20270301T090015Z", "2027-03-01T09:00:15Z"},
        {"2027-03-28 02:30", "2027-03-28T01:00:00Z"},
        {"2027-10-31 02:30", "2027-10-31T00:30:00Z"},
        {"now", NOW},
        {"Today", "2027-03-27T23:00:00Z"},
        {"yesterday 12:00", "2027-03-27T11:00:00Z"},
        {"tomorrow at 6", "2027-03-29T04:00:00Z"},
        {"14:30", "2027-03-28T12:30:00Z"},
        {"2h ago", "2027-03-28T08:00:00Z"},
        {"in 90 minutes", "2027-03-28T11:30:00Z"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
        g_assert_cmpint(read_in_berlin(cases[i][0], MOMENT_DAY_START), ==, at(cases[i][1]));
}

static void a_date_alone_may_stand_for_the_days_end(void)
{
    g_assert_cmpint(read_in_berlin("28.03.2027", MOMENT_DAY_END), ==,
                    at("2027-03-28T22:00:00Z") - 1);
    g_assert_cmpint(read_in_berlin("today", MOMENT_DAY_END), ==, at("2027-03-28T22:00:00Z") - 1);
    g_assert_cmpint(read_in_berlin("28.03.2027 12:00", MOMENT_DAY_END), ==, at(NOW));
}

static void a_wrong_or_ambiguous_date_is_refused(void)
{
    static const char *const cases[][2] = {
        {"03/01/2027", "ambiguous"},
        {"01.03.27", "year 27 is out of range (1970-2199)"},
        {"2027-13-01", "month 13 is out of range (1-12)"},
        {"2027-02-29", "day 29 is out of range (1-28) in February 2027"},
        {"2027-03-01 24:30", "hour 24 is out of range (0-23)"},
        {"2027-03-01 09:00 sharp", "unexpected \"sharp\""},
        {"tomorrow", "expected a date"},
        {"", "empty"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        DulyTime time;
        g_assert_false(
            moment_parse(cases[i][0], zone_named("UTC"), MOMENT_DAY_START, &time, &error));
        g_assert_nonnull(strstr(error->message, cases[i][1]));
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(dates_and_times_are_read_as_people_type_them);
    ADD_TEST(a_date_alone_may_stand_for_the_days_end);
    ADD_TEST(a_wrong_or_ambiguous_date_is_refused);
    return g_test_run();
}
