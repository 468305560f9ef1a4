/* What becomes of due times: on time, late, and under a clock that steps. */
#include "rig/story.h"

#define EVERY_MINUTE "'schedule': '* * * * *', 'command': 'ok'"
#define HOURLY "'schedule': '0 * * * *', 'command': 'ok'"

static void each_due_time_makes_one_run_however_many_processes_look(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a", EVERY_MINUTE);
    serve(rig, "one");
    serve(rig, "two");
    for (int minute = 0; minute < 2; minute++) {
        node_start(rig, &(EngineOptions){.process = {.node = "one", .role = ROLE_TICK}});
        rig_pass(rig, MINUTES(1));
        tick(rig, "three");
    }
    assert_history(rig, "a", "12:01:00 succeeded, 12:02:00 succeeded");
    assert_starts(rig, "a a");
}

static void a_process_that_wakes_early_fires_nothing(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a", EVERY_MINUTE);
    Node *node = serve(rig, "one");
    rig_pass(rig, MINUTES(1) - 5 * DULY_MILLISECOND);
    node_step(node);
    assert_starts(rig, "");
    rig_pass(rig, 5 * DULY_MILLISECOND);
    assert_starts(rig, "a");
}

static void a_node_whose_clock_is_ahead_fires_nothing_early(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a", EVERY_MINUTE);
    serve(rig, "one")->clock.offset_us += HOURS(3);
    rig_pass(rig, SECONDS(59));
    assert_starts(rig, "");
    rig_pass(rig, SECONDS(1));
    assert_history(rig, "a", "12:01:00 succeeded");
}

static void a_due_time_nine_minutes_late_fires_once(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a", HOURLY);
    rig_pass(rig, MINUTES(69));
    serve(rig, "one");
    rig_pass(rig, MINUTES(5));
    assert_history(rig, "a", "13:00:00 succeeded");
}

static void a_due_time_eleven_minutes_late_is_missed_and_the_next_fires_as_usual(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a", HOURLY);
    rig_pass(rig, MINUTES(71));
    serve(rig, "one");
    rig_pass(rig, MINUTES(49));
    assert_history(rig, "a", "13:00:00 missed, 14:00:00 succeeded");
    assert_message(rig, 1, "No scheduler got to it within its grace of 10m");
}

static void grace_never_expires_a_queued_run(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a", "'schedule': '1 12 * * *', 'command': 'ok', 'hosts': 'two'");
    serve(rig, "one");
    rig_pass(rig, MINUTES(30));
    serve(rig, "two");
    assert_history(rig, "a", "12:01:00 succeeded");
}

static void catch_up_fires_the_latest_all_or_none(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "latest", EVERY_MINUTE);
    put(rig, "all", EVERY_MINUTE ", 'catch_up': 'all', 'grace': '2m'");
    put(rig, "none", EVERY_MINUTE ", 'catch_up': 'none'");
    rig_pass(rig, SECONDS(4 * 60 + 30));
    serve(rig, "one");
    assert_history(rig, "latest", "12:01:00 missed x3, 12:04:00 succeeded");
    assert_history(rig, "all", "12:01:00 missed x2, 12:03:00 succeeded, 12:04:00 succeeded");
    rig_pass(rig, SECONDS(30));
    assert_history(rig, "none", "12:01:00 missed x4, 12:05:00 succeeded");
}

static void a_tick_each_minute_is_on_time_for_catch_up_none(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a", EVERY_MINUTE ", 'catch_up': 'none'");
    rig_pass(rig, SECONDS(100));
    tick(rig, "one");
    assert_history(rig, "a", "12:01:00 succeeded");
}

static void a_year_of_downtime_is_one_record_with_a_count(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a", "'schedule': '* * * * * *', 'command': 'ok'");
    rig_pass(rig, 365 * DULY_DAY);
    serve(rig, "one");
    assert_history(rig, "a", "12:00:01 missed x31535999, 12:00:00 succeeded");
}

static void catching_up_on_a_year_stops_at_the_limit(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a", "'schedule': 'every 1m', 'command': 'holds', 'catch_up': 'all'");
    rig_pass(rig, 365 * DULY_DAY);
    serve(rig, "one");
    g_autoptr(GPtrArray) runs = operator_list_runs(rig, "a");
    g_assert_cmpuint(runs->len, ==, 1 + 1000);
    g_assert_cmpint(((Run *)runs->pdata[0])->due_count, ==, 365 * 24 * 60 - 1000);
    assert_message(rig, 1, "More than 1000 due times were owed");
    assert_starts(rig, "a");
}

static void a_late_interval_starts_only_inside_its_hours(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a", "'schedule': 'every 30m between 12:00 and 12:45', 'command': 'ok'");
    rig_pass(rig, HOURS(2));
    serve(rig, "one");
    assert_history(rig, "a", "12:30:00 queued");
    assert_waiting(rig, 1, "the job's hours to open, at 2027-03-02 12:00:00 UTC");
}

static void a_small_step_back_repeats_nothing(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a", EVERY_MINUTE);
    serve(rig, "one");
    rig_pass(rig, MINUTES(2));
    rig_step_clocks(rig, -MINUTES(10));
    rig_pass(rig, MINUTES(11));
    assert_history(rig, "a", "12:01:00 succeeded, 12:02:00 succeeded, 12:03:00 succeeded");
}

static void an_edit_after_a_small_step_back_does_not_fire_what_was_missed(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a", EVERY_MINUTE);
    rig_pass(rig, MINUTES(5));
    serve(rig, "one");
    rig_step_clocks(rig, -MINUTES(4));
    put(rig, "a", EVERY_MINUTE ", 'priority': 1");
    rig_pass(rig, MINUTES(5));
    assert_history(rig, "a", "12:01:00 missed x4, 12:05:00 succeeded, 12:06:00 succeeded");
}

static void a_jump_ahead_follows_grace_at_once(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a", "'schedule': '0 13 * * *', 'command': 'ok'");
    serve(rig, "one");
    rig_step_clocks(rig, HOURS(8));
    rig_pass(rig, 0);
    assert_history(rig, "a", "13:00:00 missed");
}

static void after_a_boot_in_2098_the_corrected_day_runs(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a", HOURLY);
    put(rig, "b", "'schedule': 'every 1h', 'command': 'ok'");
    int64_t step_us = at("2098-01-01T00:30:00Z") - rig_now(rig);
    rig_step_clocks(rig, step_us);
    serve(rig, "one");
    rig_step_clocks(rig, -step_us);
    rig_pass(rig, HOURS(1));
    assert_history(rig, "a", "13:00:00 succeeded");
    assert_history(rig, "b", "00:00:00 succeeded, 13:00:00 succeeded");
}

static void after_a_large_step_back_due_times_on_record_are_passed_over(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a", HOURLY);
    put(rig, "b", HOURLY ", 'run_on': 'all'");
    Node *node = serve(rig, "one");
    rig_pass(rig, HOURS(1));
    drain(node);
    rig_step_clocks(rig, -MINUTES(90));
    serve(rig, "two");
    rig_pass(rig, MINUTES(150));
    assert_history(rig, "a", "13:00:00 succeeded, 12:00:00 succeeded, 14:00:00 succeeded");
    assert_history(
        rig, "b",
        "13:00:00 succeeded for one, 12:00:00 succeeded for two, 14:00:00 succeeded for two");
}

static void a_large_step_back_loses_nothing_that_is_owed_by_both_clocks(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a", HOURLY);
    rig_pass(rig, HOURS(5));
    put(rig, "other", "'command': 'ok'");
    rig_step_clocks(rig, -MINUTES(150));
    serve(rig, "one");
    assert_history(rig, "a", "13:00:00 missed x2");
}

static void a_large_step_back_cuts_a_stretch_by_the_schedule_that_made_it(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a", HOURLY);
    rig_pass(rig, MINUTES(330));
    put(rig, "a", "'schedule': '@yearly', 'command': 'ok'");
    rig_step_clocks(rig, -HOURS(3));
    serve(rig, "one");
    assert_history(rig, "a", "13:00:00 missed x2");
}

static void a_wait_after_each_run_survives_a_due_time_that_is_on_record(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a", "'schedule': '1h after each run', 'command': 'ok'");
    serve(rig, "one");
    rig_pass(rig, HOURS(2));
    rig_step_clocks(rig, -HOURS(2));
    rig_pass(rig, HOURS(3));
    assert_history(rig, "a", "13:00:00 succeeded, 14:00:00 succeeded, 15:00:00 succeeded");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(each_due_time_makes_one_run_however_many_processes_look);
    ADD_TEST(a_process_that_wakes_early_fires_nothing);
    ADD_TEST(a_node_whose_clock_is_ahead_fires_nothing_early);
    ADD_TEST(a_due_time_nine_minutes_late_fires_once);
    ADD_TEST(a_due_time_eleven_minutes_late_is_missed_and_the_next_fires_as_usual);
    ADD_TEST(grace_never_expires_a_queued_run);
    ADD_TEST(catch_up_fires_the_latest_all_or_none);
    ADD_TEST(a_tick_each_minute_is_on_time_for_catch_up_none);
    ADD_TEST(a_year_of_downtime_is_one_record_with_a_count);
    ADD_TEST(catching_up_on_a_year_stops_at_the_limit);
    ADD_TEST(a_late_interval_starts_only_inside_its_hours);
    ADD_TEST(a_small_step_back_repeats_nothing);
    ADD_TEST(an_edit_after_a_small_step_back_does_not_fire_what_was_missed);
    ADD_TEST(a_jump_ahead_follows_grace_at_once);
    ADD_TEST(after_a_boot_in_2098_the_corrected_day_runs);
    ADD_TEST(after_a_large_step_back_due_times_on_record_are_passed_over);
    ADD_TEST(a_large_step_back_loses_nothing_that_is_owed_by_both_clocks);
    ADD_TEST(a_large_step_back_cuts_a_stretch_by_the_schedule_that_made_it);
    ADD_TEST(a_wait_after_each_run_survives_a_due_time_that_is_on_record);
    return g_test_run();
}
