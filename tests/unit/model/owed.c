#include "model/owed.h"
#include "testing.h"

#define NOON at("2027-03-01T12:00:00Z")

/* What a job that is due each minute owes some seconds after noon, which is settled. */
static Owed owed_after(const char *catch_up, const char *grace, int64_t seconds,
                       DulyTime watched_since)
{
    g_autoptr(Zones) zones = zones_new(NULL);
    g_autoptr(GPtrArray) problems = problems_new();
    g_autoptr(json_t) definition = json_pack("{ss ss ss ss}", "schedule", "* * * * *", "command",
                                             "true", "catch_up", catch_up, "grace", grace);
    g_autoptr(Job) job = job_parse("a", definition, &(JobContext){zones, "UTC"}, problems);
    OwedPeriod period = {NOON, NOON + seconds * DULY_SECOND, watched_since};
    return job_owed(job, &(Rhythm){NOON}, &period);
}

static void a_due_time_as_late_as_its_grace_still_fires(void)
{
    g_assert_cmpint(owed_after("latest", "10s", 70, NOON).fire.count, ==, 1);
    Owed owed = owed_after("latest", "10s", 71, NOON);
    g_assert_cmpint(owed.fire.count, ==, 0);
    g_assert_cmpint(owed.cause, ==, MISSED_TOO_LATE);
}

static void catch_up_none_fires_only_what_came_due_while_a_service_watched(void)
{
    g_assert_cmpint(owed_after("none", "10m", 90, NOON).fire.count, ==, 1);
    Owed owed = owed_after("none", "10m", 90, NOON + 80 * DULY_SECOND);
    g_assert_cmpint(owed.fire.count, ==, 0);
    g_assert_cmpint(owed.cause, ==, MISSED_NO_CATCH_UP);
}

static void catch_up_all_fires_the_latest_that_may_wait(void)
{
    g_assert_cmpint(owed_after("all", "forever", JOB_MAX_WAITING * 60, NOON).missed.count, ==, 0);
    Owed owed = owed_after("all", "forever", (JOB_MAX_WAITING + 1) * 60, NOON);
    g_assert_cmpint(owed.fire.count, ==, JOB_MAX_WAITING);
    g_assert_cmpint(owed.missed.last, ==, NOON + DULY_MINUTE);
    g_assert_cmpint(owed.cause, ==, MISSED_TOO_MANY);
}

static void every_due_time_is_either_missed_or_fired_and_the_missed_come_first(void)
{
    static const char *const policies[] = {"latest", "all", "none"};
    static const char *const graces[] = {"1s", "90s", "1h", "forever"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int i = 0; i < 600; i++) {
        int seconds = g_rand_int_range(random, 0, 1 << g_rand_int_range(random, 6, 19));
        Owed owed = owed_after(policies[i % 3], graces[i % 4], seconds, i % 5 ? NOON : DULY_NEVER);
        g_assert_cmpint(owed.missed.count + owed.fire.count, ==, seconds / 60);
        if (owed.fire.count > 0)
            g_assert_cmpint(owed.fire.first, ==, NOON + (owed.missed.count + 1) * DULY_MINUTE);
    }
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(a_due_time_as_late_as_its_grace_still_fires);
    ADD_TEST(catch_up_none_fires_only_what_came_due_while_a_service_watched);
    ADD_TEST(catch_up_all_fires_the_latest_that_may_wait);
    ADD_TEST(every_due_time_is_either_missed_or_fired_and_the_missed_come_first);
    return g_test_run();
}
