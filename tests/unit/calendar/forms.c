/* What each way of writing a schedule means. All times are Berlin's unless a test says otherwise.
 */
#include "support.h"

#include <string.h>

#define BERLIN "Europe/Berlin"

/* The job is made at `made`; `times` are its first due times, as "MM-DD hh:mm[:ss] ZONE". */
typedef struct {
    const char *text, *made, *times;
} Example;

static void append_local(GString *text, DulyTime time)
{
    LocalTime local = zone_local_time(zone_named(BERLIN), time);
    g_string_append(text, text->len ? ", " : "");
    if (local.year != 2027)
        g_string_append_printf(text, "%d-", local.year);
    g_string_append_printf(text, "%02d-%02d %02d:%02d", local.month, local.day, local.hour,
                           local.minute);
    if (local.second)
        g_string_append_printf(text, ":%02d", local.second);
    g_string_append_printf(text, " %s", local.abbreviation);
}

/* `times` may end with "never". */
static void check_examples(const Example *examples, size_t count)
{
    for (const Example *example = examples; example < examples + count; example++) {
        g_autoptr(Schedule) schedule = parsed(example->text, BERLIN);
        Rhythm rhythm = {at(example->made)};
        DulyTime due = rhythm.anchor - !!(schedule_traits(schedule) & SCHEDULE_STARTS_NOW);
        g_autoptr(GString) times = g_string_new(NULL);
        while (times->len < strlen(example->times) && due != DULY_NEVER) {
            due = schedule_next(schedule, &rhythm, due);
            if (due == DULY_NEVER)
                g_string_append(times, times->len ? ", never" : "never");
            else
                append_local(times, due);
        }
        if (strcmp(times->str, example->times) != 0)
            g_error("\"%s\" gave %s, not %s", example->text, times->str, example->times);
    }
}

/* On Sunday 28 March, 02:00 becomes 03:00. */
static void examples_across_the_spring_change(void)
{
    static const char saturday[] = "2027-03-27T12:00:00+01", eve[] = "2027-03-28T01:58:00+01";
    static const Example examples[] = {
        {"*/15 8-18 * * mon-fri", "2027-03-26T18:30:00+01", "03-26 18:45 CET, 03-29 08:00 CEST"},
        {"@daily", saturday, "03-28 00:00 CET, 03-29 00:00 CEST"},
        {"@reboot", saturday, "never"},
        {"0 0/5 * * * ?", eve, "03-28 03:00 CEST, 03-28 03:05 CEST"},
        {"0 15 10 ? * 6L 2027-2030", "2027-03-01T00:00:00Z", "03-26 10:15 CET, 04-30 10:15 CEST"},
        {"Mon..Fri *-*-* 06:00", "2027-03-26T00:00:00Z", "03-26 06:00 CET, 03-29 06:00 CEST"},
        {"*-*~01 23:00 UTC", "2027-02-02T00:00:00Z", "03-01 00:00 CET, 04-01 01:00 CEST"},
        {"weekly", "2027-03-20T00:00:00Z", "03-22 00:00 CET, 03-29 00:00 CEST"},
        {"every hour", "2027-03-28T00:30:00+01", "03-28 01:00 CET, 03-28 03:00 CEST"},
        {"every day at 02:00", saturday, "03-28 03:00 CEST, 03-29 02:00 CEST"},
        {"weekdays at 06:00", "2027-03-26T00:00:00Z", "03-26 06:00 CET, 03-29 06:00 CEST"},
        {"every monday at 9:00", "2027-03-20T00:00:00Z", "03-22 09:00 CET, 03-29 09:00 CEST"},
        {"monthly on the last day at 23:30", "2027-02-02T00:00:00Z",
         "02-28 23:30 CET, 03-31 23:30 CEST"},
        {"monthly on the first friday at 08:00", "2027-03-01T00:00:00Z",
         "03-05 08:00 CET, 04-02 08:00 CEST"},
        {"every 90s", eve, "03-28 01:59:30 CET, 03-28 03:01 CEST"},
        {"every 90s starting now", eve, "03-28 01:58 CET, 03-28 01:59:30 CET, 03-28 03:01 CEST"},
        {"every 6h from 01.03.2027 02:00", saturday,
         "03-27 14:00 CET, 03-27 20:00 CET, 03-28 03:00 CEST, 03-28 09:00 CEST"},
        {"every 15m between 22:00 and 06:00 on mon-fri", "2027-03-27T05:40:00+01",
         "03-27 05:45 CET, 03-27 06:00 CET, 03-29 22:00 CEST"},
        {"every 3h between 22:00 and 06:00", saturday,
         "03-27 22:00 CET, 03-28 01:00 CET, 03-28 05:00 CEST, 03-28 22:00 CEST"},
        {"every 10m between 02:10 and 02:40", saturday, "03-28 03:00 CEST, 03-29 02:10 CEST"},
        {"every 2 weeks from 2027-03-01 09:00", "2027-02-01T00:00:00Z",
         "03-01 09:00 CET, 03-15 09:00 CET, 03-29 09:00 CEST"},
        {"every 1d from 2027-03-28 02:30", saturday, "03-28 03:00 CEST, 03-29 02:30 CEST"},
        {"every 1d", saturday, "03-28 12:00 CEST"},
        {"every 24h", saturday, "03-28 13:00 CEST"},
        {"10m after each run", eve, "03-28 03:08 CEST, never"},
        {"1 day after each run", saturday, "03-28 12:00 CEST, never"},
        {"once at 2027-03-01 09:00", "2027-02-01T00:00:00Z", "03-01 09:00 CET, never"},
        {"once at 2027-03-28 02:30", saturday, "03-28 03:00 CEST, never"},
        {"hour=23 minute=0 second=-1", saturday, "03-27 23:00 CET, 03-28 23:00 CEST"},
        {"weekday=1 hour=6", "2027-03-20T00:00:00Z", "03-22 06:00 CET, 03-29 06:00 CEST"},
        {"year=2027 month=3 day=1", "2027-01-01T00:00:00Z", "03-01 00:00 CET, never"},
    };
    check_examples(examples, G_N_ELEMENTS(examples));
}

/* On Sunday 31 October, the month's last day, 03:00 becomes 02:00. */
static void examples_across_the_autumn_change(void)
{
    static const char saturday[] = "2027-10-30T12:00:00+02", eve[] = "2027-10-31T02:58:00+02";
    static const Example examples[] = {
        {"*/15 8-18 * * mon-fri", "2027-10-29T18:30:00+02", "10-29 18:45 CEST, 11-01 08:00 CET"},
        {"@daily", saturday, "10-31 00:00 CEST, 11-01 00:00 CET"},
        {"0 0/5 * * * ?", eve, "10-31 02:00 CET, 10-31 02:05 CET"},
        {"0 15 10 ? * 6L 2027-2030", "2027-10-01T00:00:00Z", "10-29 10:15 CEST, 11-26 10:15 CET"},
        {"Mon..Fri *-*-* 06:00", "2027-10-29T00:00:00Z", "10-29 06:00 CEST, 11-01 06:00 CET"},
        {"*-*~01 23:00 UTC", "2027-09-02T00:00:00Z", "10-01 01:00 CEST, 11-01 00:00 CET"},
        {"weekly", "2027-10-20T00:00:00Z", "10-25 00:00 CEST, 11-01 00:00 CET"},
        {"every hour", "2027-10-31T01:30:00+02",
         "10-31 02:00 CEST, 10-31 02:00 CET, 10-31 03:00 CET"},
        {"every day at 02:00", saturday, "10-31 02:00 CEST, 11-01 02:00 CET"},
        {"weekdays at 06:00", "2027-10-29T00:00:00Z", "10-29 06:00 CEST, 11-01 06:00 CET"},
        {"every monday at 9:00", "2027-10-20T00:00:00Z", "10-25 09:00 CEST, 11-01 09:00 CET"},
        {"monthly on the last day at 23:30", "2027-09-02T00:00:00Z",
         "09-30 23:30 CEST, 10-31 23:30 CET"},
        {"monthly on the first friday at 08:00", "2027-10-01T00:00:00Z",
         "10-01 08:00 CEST, 11-05 08:00 CET"},
        {"every 90s", eve, "10-31 02:59:30 CEST, 10-31 02:01 CET"},
        {"every 90s starting now", eve, "10-31 02:58 CEST, 10-31 02:59:30 CEST, 10-31 02:01 CET"},
        {"every 6h from 01.03.2027 02:00", saturday,
         "10-30 15:00 CEST, 10-30 21:00 CEST, 10-31 02:00 CET, 10-31 08:00 CET"},
        {"every 15m between 22:00 and 06:00 on mon-fri", "2027-10-30T05:40:00+02",
         "10-30 05:45 CEST, 10-30 06:00 CEST, 11-01 22:00 CET"},
        {"every 3h between 22:00 and 06:00", saturday,
         "10-30 22:00 CEST, 10-31 01:00 CEST, 10-31 03:00 CET, 10-31 06:00 CET, 10-31 22:00 CET"},
        {"every 2 weeks from 2027-03-01 09:00", "2027-10-20T00:00:00Z",
         "10-25 09:00 CEST, 11-08 09:00 CET"},
        {"every 1d from 2027-10-30 02:30", saturday, "10-31 02:30 CEST, 11-01 02:30 CET"},
        {"10m after each run", eve, "10-31 02:08 CET, never"},
        {"once at 2027-10-31 02:30", saturday, "10-31 02:30 CEST, never"},
        {"once at 2027-10-31T02:30+01:00", saturday, "10-31 02:30 CET, never"},
        {"hour=23 minute=0 second=-1", saturday, "10-30 23:00 CEST, 10-31 23:00 CET"},
        {"minute=30", "2027-10-31T02:00:00+02", "10-31 02:30 CEST, 10-31 02:30 CET"},
        {"weekday=1 hour=6", "2027-10-20T00:00:00Z", "10-25 06:00 CEST, 11-01 06:00 CET"},
    };
    check_examples(examples, G_N_ELEMENTS(examples));
}

static void examples_across_a_months_end(void)
{
    static const char january[] = "2027-01-30T12:00:00+01", eve[] = "2027-02-28T23:58:00+01";
    static const Example examples[] = {
        {"0 0/5 * * * ?", eve, "03-01 00:00 CET"},
        {"every hour", eve, "03-01 00:00 CET"},
        {"every 90s", eve, "02-28 23:59:30 CET, 03-01 00:01 CET"},
        {"10m after each run", eve, "03-01 00:08 CET, never"},
        {"every 6h from 01.03.2027 02:00", january, "03-01 02:00 CET, 03-01 08:00 CET"},
        {"0 15 10 ? * 6L 2027-2030", "2030-12-01T00:00:00Z", "2030-12-27 10:15 CET, never"},
        {"every 1 month from 2027-01-31 10:00", january,
         "01-31 10:00 CET, 02-28 10:00 CET, 03-31 10:00 CEST, 04-30 10:00 CEST"},
        {"every 1 month", january, "02-28 12:00 CET, 03-30 12:00 CEST"},
        {"monthly on the 31st", january, "01-31 00:00 CET, 02-28 00:00 CET, 03-31 00:00 CEST"},
        {"0 0 31 * *", january, "01-31 00:00 CET, 03-31 00:00 CEST"},
        {"every 1 year from 2028-02-29", "2031-01-01T00:00:00Z",
         "2031-02-28 00:00 CET, 2032-02-29 00:00 CET"},
        {"every 2 days at 9", january, "01-31 09:00 CET, 02-02 09:00 CET"},
        {"every other monday at noon", january, "02-01 12:00 CET, 02-15 12:00 CET"},
        {"every 2 weeks on mon,thu from 2027-02-02 07:00", january,
         "02-04 07:00 CET, 02-15 07:00 CET, 02-18 07:00 CET"},
        {"every 3 months on the last day", january, "01-31 00:00 CET, 04-30 00:00 CEST"},
        {"every 7h on mon", january,
         "02-01 00:00 CET, 02-01 07:00 CET, 02-01 14:00 CET, 02-01 21:00 CET, 02-08 00:00 CET"},
        {"every 7h from 2027-01-31 23:00 on mon", january, "02-01 06:00 CET, 02-01 13:00 CET"},
        {"every 8h from 02:00", january, "01-30 18:00 CET, 01-31 02:00 CET"},
        {"0 0 0 31W * ?", january, "03-31 00:00 CEST, 05-31 00:00 CEST, 07-30 00:00 CEST"},
        {"0 0 0 L-30W * ?", january, "03-01 00:00 CET, 05-03 00:00 CEST"},
        {"0 0 0 1,L * ?", january, "01-31 00:00 CET, 02-01 00:00 CET, 02-28 00:00 CET"},
        {"*-*~1,26", january, "01-31 00:00 CET, 02-03 00:00 CET, 02-28 00:00 CET"},
    };
    check_examples(examples, G_N_ELEMENTS(examples));
}

static void other_spellings_mean_the_same(void)
{
    static const char *const pairs[][2] = {
        {"daily at 2:30", "30 2 * * *"},
        {"  DAILY\tAT 2.30 AM\r\n", "30 2 * * *"},
        {"Every Monday at 9am", "0 9 * * 1"},
        {"Mon 9:00 PM", "0 21 * * 1"},
        {"at 12am on sundays", "0 0 * * 0"},
        {"every day at 12 p.m.", "0 12 * * *"},
        {"noon on weekdays", "0 12 * * 1-5"},
        {"every night at midnight", "@daily"},
        {"mon,wed,fri at 06:00", "0 6 * * 1,3,5"},
        {"tues and thurs at 7.30pm", "30 19 * * 2,4"},
        {"every monday through friday at 8", "0 8 * * 1-5"},
        {"every day at 8:00 and 20:00", "0 8,20 * * *"},
        {"weekends", "0 0 * * 6,0"},
        {"every minute", "* * * * *"},
        {"every second", "* * * * * *"},
        {"hourly at 15 and 45 past", "15,45 * * * *"},
        {"every hour at :15 on weekdays", "15 * * * 1-5"},
        {"once a week", "0 0 * * mon"},
        {"every month", "@monthly"},
        {"every year", "@yearly"},
        {"on the 1st and 15th at 9", "0 9 1,15 * *"},
        {"last weekday of every month", "0 0 LW * *"},
        {"every second tuesday of the month", "0 0 * * 2#2"},
        {"quarterly on the last day", "0 0 L 3,6,9,12 *"},
        {"yearly on march 1", "0 0 1 3 *"},
        {"at 9 in march", "0 9 * 3 *"},
        {"every day at 9 Asia/Tokyo", "09:00 Asia/Tokyo"},
        {"every 2 hours", "every 120m"},
        {"@every 1h30m", "every 1.5 hours"},
        {"every 15 minutes from 9am to 5pm", "every 15m between 09:00 and 17:00"},
        {"once at 9am on 01.03.2027", "2027-03-01 09:00"},
        {"month=3", "0 0 1 3 *"},
        {"weekday=0", "@weekly"},
        {"month=-1, day=-1, hour=4, minute=-1", "0 4 * * *"},
        {"day=13 weekday=5", "Fri *-*-13"},
        {"5/15 * * * *", "5,20,35,50 * * * *"},
        {"0 22-2 ? * fri-mon", "0 0,1,2,22,23 * * 0,1,5,6"},
        {"0 0 * JANUARY Friday", "0 0 * 1 5"},
        {"0 0 15W * *", "0 0 0 15W * ?"},
        {"0 0 * * 5L", "0 0 0 ? * 6L"},
        {"30 0 9 * * mon", "30 0 9 ? * 2"},
        {"0 0 0 ? * MON-FRI/2", "0 0 * * 1,3,5"},
    };
    Rhythm rhythm = {at("2027-01-01T00:00:07Z")};
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        g_autoptr(Schedule) typed = parsed(pairs[i][0], BERLIN);
        g_autoptr(Schedule) plain = parsed(pairs[i][1], BERLIN);
        g_autofree char *times = next_times(typed, &rhythm, rhythm.anchor, 40);
        g_autofree char *expected = next_times(plain, &rhythm, rhythm.anchor, 40);
        g_assert_cmpstr(times, ==, expected);
    }
}

static void schedules_are_said_in_plain_english(void)
{
    static const char *const pairs[][2] = {
        {"30 2 * * *", "At 02:30 every day"},
        {"*/15 8-18 * * mon-fri", "Every 15 minutes from 08:00 to 18:45 on Monday to Friday"},
        {"17 * * * *", "Every hour at minute 17"},
        {"15 1-23/2 * * *", "Every 2 hours from 01:15 to 23:15"},
        {"*/7 * * * *", "Every hour at minutes 0 to 56 in steps of 7"},
        {"0 22-6 * * fri-mon", "Every hour from 22:00 to 06:00 on Friday to Monday"},
        {"* 30 2 * * ?", "Every second from 02:30 to 02:30:59"},
        {"0 0 13 * fri", "At 00:00 on the 13th of every month, and also every Friday"},
        {"0 0 */2 * 1", "At 00:00 on the odd days of every month if it is a Monday"},
        {"0 15 10 ? * 6L 2027-2030", "At 10:15 on the last Friday of every month in 2027 to 2030"},
        {"0 0 9 ? 11 THU#4", "At 09:00 on the fourth Thursday of November"},
        {"0 0 0 L-1 * ?", "At 00:00 on the 2nd last day of every month"},
        {"0 0 0 15W * ?", "At 00:00 on the weekday nearest the 15th of every month"},
        {"0 0 0 LW * ?", "At 00:00 on the last weekday of every month"},
        {"*-*~01 23:00 UTC", "At 23:00 on the last day of every month (UTC)"},
        {"@reboot", "When the host starts"},
        {"mon,wed at 8 and 20:30", "At 08:00 and 20:30 every Monday and Wednesday"},
        {"every 90s starting now", "Every 90 seconds, starting at once"},
        {"every 6h from 01.03.2027 02:00", "Every 6 hours, starting on 1 March 2027 at 02:00"},
        {"every 15m between 22:00 and 06:00 on mon-fri",
         "Every 15 minutes between 22:00 and 06:00 on Monday to Friday"},
        {"every other monday at noon", "Every 2 weeks on Monday at 12:00"},
        {"10m after each run", "10 minutes after each run ends"},
        {"once at 2027-03-01 09:00", "Once, on 1 March 2027 at 09:00"},
        {"weekday=1 hour=6", "At 06:00 every Monday"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++) {
        g_autoptr(Schedule) schedule = parsed(pairs[i][0], BERLIN);
        g_autofree char *description = schedule_describe(schedule);
        g_assert_cmpstr(description, ==, pairs[i][1]);
    }
}

static void traits_say_what_a_schedule_depends_on(void)
{
    static const struct {
        const char *text;
        unsigned traits;
    } cases[] = {
        {"every hour", 0},
        {"0 0 0 1 1 ? 2005", 0},
        {"0 0 29 2 *", 0},
        {"0 0 31 4 *", SCHEDULE_IMPOSSIBLE},
        {"0 0 1 * mon", SCHEDULE_EITHER_DAY},
        {"@reboot", SCHEDULE_AT_BOOT},
        {"once at 2027-03-01", SCHEDULE_PATIENT},
        {"every 1h from 2027-03-01", SCHEDULE_PATIENT | SCHEDULE_INTERVAL},
        {"every 1h between 9:00 and 17:00", SCHEDULE_PATIENT},
        {"every 1h", SCHEDULE_PATIENT | SCHEDULE_INTERVAL | SCHEDULE_ANCHORED},
        {"every 1h starting now",
         SCHEDULE_PATIENT | SCHEDULE_INTERVAL | SCHEDULE_ANCHORED | SCHEDULE_STARTS_NOW},
        {"1h after each run",
         SCHEDULE_PATIENT | SCHEDULE_INTERVAL | SCHEDULE_ANCHORED | SCHEDULE_FOLLOWS_RUNS},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Schedule) schedule = parsed(cases[i].text, BERLIN);
        g_assert_cmphex(schedule_traits(schedule), ==, cases[i].traits);
    }
}

static void a_reset_interval_counts_from_the_reset(void)
{
    static const char *const cases[][2] = {
        {"every 6h from 01.03.2027 02:00", "2027-05-01T16:20:00Z"},
        {"every 90s starting now", "2027-05-01T10:21:30Z"},
        {"every 2 weeks from 2027-03-01 09:00", "2027-05-15T10:20:00Z"},
        {"every 1h between 9:00 and 17:00", "2027-05-01T11:00:00Z"},
    };
    Rhythm rhythm = {.anchor = at("2027-05-01T10:20:00Z"), .is_reset = true};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Schedule) schedule = parsed(cases[i][0], BERLIN);
        assert_text(time_format(schedule_next(schedule, &rhythm, rhythm.anchor - 1)), cases[i][1]);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(examples_across_the_spring_change);
    ADD_TEST(examples_across_the_autumn_change);
    ADD_TEST(examples_across_a_months_end);
    ADD_TEST(other_spellings_mean_the_same);
    ADD_TEST(schedules_are_said_in_plain_english);
    ADD_TEST(traits_say_what_a_schedule_depends_on);
    ADD_TEST(a_reset_interval_counts_from_the_reset);
    return g_test_run();
}
