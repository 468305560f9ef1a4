#include "app.h"

#define MARCH_FIRST_2027 INT64_C(1803859200)

static void a_schedule_gives_its_next_times_and_its_words(void)
{
    DulySchedule *schedule = duly_schedule_parse("30 2 * * *", "Europe/Berlin", NULL, NULL);
    g_assert_cmpstr(duly_schedule_describe(schedule), ==, "At 02:30 every day");
    int64_t first = duly_schedule_next(schedule, MARCH_FIRST_2027);
    g_assert_cmpint(first, ==, MARCH_FIRST_2027 + 5400);
    g_assert_cmpint(duly_schedule_next(schedule, first), ==, first + 86400);
    g_assert_cmpint(duly_schedule_next(schedule, INT64_MAX), ==, DULY_NO_TIME);
    g_assert_cmpint(duly_schedule_next(schedule, INT64_MIN), ==, 5400);
    duly_schedule_free(schedule);
}

static void an_interval_counts_from_the_time_that_is_given(void)
{
    DulySchedule *schedule = duly_schedule_parse("every 90s", NULL, NULL, NULL);
    g_assert_cmpint(duly_schedule_next(schedule, MARCH_FIRST_2027 + 7), ==, MARCH_FIRST_2027 + 97);
    duly_schedule_free(schedule);
}

static void a_mistake_is_named(void)
{
    App app;
    ASSERT_FAILS(&app, duly_schedule_parse("0 25 * * *", "UTC", NULL, &app.error), DULY_INVALID,
                 "25");
    ASSERT_FAILS(&app, duly_schedule_parse("@daily", "Mars/Base", NULL, &app.error), DULY_INVALID,
                 "Mars/Base");
    ASSERT_FAILS(&app, duly_schedule_parse("@daily", NULL, "vixie", &app.error), DULY_INVALID,
                 "quartz");
    g_assert_null(duly_schedule_parse("", NULL, NULL, NULL));
}

static void *walk_a_year(void *schedule)
{
    int count = 0;
    for (int64_t at = MARCH_FIRST_2027;
         (at = duly_schedule_next(schedule, at)) < MARCH_FIRST_2027 + 366 * 86400;)
        count++;
    return GINT_TO_POINTER(count);
}

static void threads_may_share_a_schedule(void)
{
    DulySchedule *schedule = duly_schedule_parse("30 2 * * *", "Europe/Berlin", "cron", NULL);
    GThread *other = g_thread_new(NULL, walk_a_year, schedule);
    g_assert_cmpint(GPOINTER_TO_INT(walk_a_year(schedule)), ==, 366);
    g_assert_cmpint(GPOINTER_TO_INT(g_thread_join(other)), ==, 366);
    duly_schedule_free(schedule);
}

#define TEST(test) g_test_add_func("/" #test, test)

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    TEST(a_schedule_gives_its_next_times_and_its_words);
    TEST(an_interval_counts_from_the_time_that_is_given);
    TEST(a_mistake_is_named);
    TEST(threads_may_share_a_schedule);
    return g_test_run();
}
