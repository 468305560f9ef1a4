/* Changes to jobs and what operators do: all apply at once, and count from now. */
#include "rig/story.h"

#define EVERY_MINUTE "'schedule': '* * * * *', 'command': 'ok'"
#define INTERVAL "'schedule': 'every 10m', 'command': 'ok'"

static void an_edit_never_fires_a_time_that_is_past(void)
{
    g_autoptr(Rig) rig = serve_job("'schedule': '0 23 * * *', 'command': 'ok', 'grace': '1d'");
    rig_pass(rig, HOURS(2));
    put(rig, "a", "'schedule': '0 13 * * *', 'command': 'ok', 'grace': '1d'");
    assert_history(rig, "a", "");
    g_autoptr(JobRecord) record = operator_find_job(rig, "a");
    g_assert_cmpint(record->next_due_at, ==, at("2027-03-02T13:00:00Z"));
}

static void an_edit_loses_nothing_that_was_owed(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a", "'schedule': '1 12 * * *', 'command': 'fails'");
    rig_pass(rig, MINUTES(2));
    put(rig, "a", "'schedule': '0 23 * * *', 'command': 'ok'");
    serve(rig, "one");
    assert_history(rig, "a", "12:01:00 succeeded");
}

static void an_interval_keeps_its_rhythm_until_its_schedule_changes(void)
{
    g_autoptr(Rig) rig = serve_job(INTERVAL);
    rig_pass(rig, MINUTES(3));
    put(rig, "a", INTERVAL);
    g_autoptr(JobRecord) record = operator_find_job(rig, "a");
    g_assert_cmpint(record->version, ==, 1);
    put(rig, "a", INTERVAL ", 'priority': 1");
    drain(rig->nodes->pdata[0]);
    serve(rig, "one");
    rig_pass(rig, MINUTES(8));
    put(rig, "a", "'schedule': 'every 5m', 'command': 'ok'");
    rig_pass(rig, MINUTES(5));
    assert_history(rig, "a", "12:10:00 succeeded, 12:16:00 succeeded");
}

static void starting_now_waits_no_period(void)
{
    g_autoptr(Rig) rig = serve_job("'schedule': 'every 90s starting now', 'command': 'ok'");
    rig_pass(rig, SECONDS(90));
    assert_history(rig, "a", "12:00:00 succeeded, 12:01:30 succeeded");
}

static void a_run_keeps_the_definition_that_it_started_with(void)
{
    g_autoptr(Rig) rig = serve_job("'command': 'fails', 'retry': 2");
    run_now(rig, "a");
    run_now(rig, "a");
    put(rig, "a", "'command': 'ok'");
    rig_pass(rig, MINUTES(1));
    assert_history(rig, "a", "12:00:00 failed, 12:00:00 succeeded");
    assert_starts(rig, "a a a");
}

static void a_waiting_run_goes_by_an_edit_of_its_locks(void)
{
    g_autoptr(Rig) rig = serve_job("'command': 'holds', 'locks': 'x'");
    put(rig, "b", "'command': 'ok', 'locks': 'x'");
    run_now(rig, "a");
    run_now(rig, "b");
    put(rig, "b", "'command': 'ok', 'locks': 'y'");
    assert_starts(rig, "a b");
}

static void an_edit_that_takes_the_turn_from_a_run_passes_it_on(void)
{
    g_autoptr(Rig) rig = serve_job("'command': 'fails=1'");
    put(rig, "b", "'command': 'holds', 'locks': 'x'");
    run_now(rig, "a");
    run_now(rig, "b");
    put(rig, "a", "'command': 'ok', 'locks': 'x'");
    run_now(rig, "a");
    act(rig, ACT_RETRY, 1);
    put(rig, "a", "'command': 'ok'");
    assert_history(rig, "a", "12:00:00 succeeded, 12:00:00 succeeded");
}

static void removing_a_job_cancels_what_waits_and_lets_what_runs_finish(void)
{
    g_autoptr(Rig) rig = serve_job("'command': 'takes=1s items=800'");
    run_now(rig, "a");
    run_now(rig, "a");
    g_assert_null(operator_remove(rig, "a"));
    rig_pass(rig, SECONDS(2));
    assert_history(rig, "a", "12:00:00 succeeded, 12:00:00 cancelled");
}

static void switching_off_skips_what_waits_and_switching_on_counts_from_now(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a", EVERY_MINUTE);
    rig_pass(rig, SECONDS(70));
    operator_switch(rig, "a", false);
    serve(rig, "one");
    put(rig, "a", EVERY_MINUTE ", 'priority': 1");
    rig_pass(rig, MINUTES(5));
    operator_switch(rig, "a", true);
    rig_pass(rig, MINUTES(1));
    assert_history(rig, "a", "12:01:00 skipped, 12:07:00 succeeded");
    assert_message(rig, 1, "The job was switched off");
}

static void a_pause_is_one_record_and_resuming_replays_nothing(void)
{
    g_autoptr(Rig) rig = serve_job(EVERY_MINUTE ", 'catch_up': 'all'");
    operator_pause(rig, "a", DULY_NEVER);
    rig_pass(rig, SECONDS(210));
    operator_pause(rig, "a", 0);
    rig_pass(rig, SECONDS(30));
    assert_history(rig, "a", "12:01:00 skipped x3, 12:04:00 succeeded");
    assert_message(rig, 1, "The job was paused");
}

static void a_due_time_at_the_end_of_a_pause_runs(void)
{
    g_autoptr(Rig) rig = serve_job(EVERY_MINUTE);
    operator_pause(rig, NULL, today_at("12:03:00"));
    rig_pass(rig, MINUTES(3));
    assert_history(rig, "a", "12:01:00 skipped x2, 12:03:00 succeeded");
}

static void a_pause_holds_queued_runs_but_not_one_by_hand(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a", EVERY_MINUTE ", 'catch_up': 'all'");
    rig_pass(rig, MINUTES(2));
    operator_pause(rig, "a", DULY_NEVER);
    run_now(rig, "a");
    serve(rig, "one");
    assert_history(rig, "a", "12:01:00 queued, 12:02:00 queued, 12:02:00 succeeded");
    assert_waiting(rig, 2, "the end of the pause");
    operator_pause(rig, "a", 0);
    rig_pass(rig, 0);
    assert_history(rig, "a", "12:01:00 succeeded, 12:02:00 succeeded, 12:02:00 succeeded");
}

static void skip_takes_out_the_next_due_time_also_across_an_edit(void)
{
    g_autoptr(Rig) rig = serve_job("'schedule': '*/2 * * * *', 'command': 'ok'");
    g_assert_null(operator_skip(rig, "a"));
    put(rig, "a", EVERY_MINUTE);
    rig_pass(rig, MINUTES(3));
    assert_history(rig, "a", "12:02:00 skipped, 12:01:00 succeeded, 12:03:00 succeeded");
    assert_starts(rig, "a a");
}

static void skip_passes_over_a_time_that_is_on_record(void)
{
    g_autoptr(Rig) rig = serve_job("'schedule': '*/2 * * * *', 'command': 'ok'");
    g_assert_null(operator_skip(rig, "a"));
    put(rig, "a", EVERY_MINUTE);
    rig_pass(rig, MINUTES(1));
    g_assert_null(operator_skip(rig, "a"));
    assert_history(rig, "a", "12:02:00 skipped, 12:01:00 succeeded, 12:03:00 skipped");
}

static void backfill_runs_in_order_the_times_that_have_not_run(void)
{
    g_autoptr(Rig) rig = serve_job(EVERY_MINUTE);
    g_assert_null(operator_skip(rig, "a"));
    rig_pass(rig, MINUTES(2));
    for (int i = 0; i < 2; i++)
        g_assert_null(operator_backfill(rig, "a", today_at("12:00:00"), today_at("13:00:00")));
    rig_pass(rig, 0);
    assert_history(rig, "a",
                   "12:01:00 skipped, 12:02:00 succeeded, 12:00:00 succeeded, 12:01:00 succeeded");
}

static void cancel_ends_a_run_for_good(void)
{
    g_autoptr(Rig) rig = serve_job("'command': 'holds', 'retry': 3");
    run_now(rig, "a");
    run_now(rig, "a");
    act(rig, ACT_CANCEL, 2);
    act(rig, ACT_CANCEL, 1);
    rig_pass(rig, MINUTES(5));
    assert_history(rig, "a", "12:00:00 cancelled, 12:00:00 cancelled");
    assert_starts(rig, "a");
}

static void resetting_an_interval_runs_now_and_counts_from_now(void)
{
    g_autoptr(Rig) rig = serve_job(INTERVAL);
    rig_pass(rig, MINUTES(4));
    g_assert_null(operator_run(rig, "a", (ManualRun){.reset_interval = true}));
    rig_pass(rig, MINUTES(10));
    assert_history(rig, "a", "12:04:00 succeeded, 12:14:00 succeeded");
}

#define AFTER_EACH_RUN "'schedule': '10m after each run', 'command': 'takes=15m'"

static void after_each_run_counts_from_the_end(void)
{
    g_autoptr(Rig) rig = serve_job(AFTER_EACH_RUN);
    rig_pass(rig, MINUTES(35));
    assert_history(rig, "a", "12:10:00 succeeded, 12:35:00 running");
}

static void after_each_run_goes_on_when_a_dry_run_made_it_skip(void)
{
    g_autoptr(Rig) rig = serve_job(AFTER_EACH_RUN ", 'overlap': 'skip', 'dry_run': true");
    g_assert_null(operator_run(rig, "a", (ManualRun){.dry_run = true}));
    rig_pass(rig, MINUTES(20));
    assert_history(rig, "a", "12:00:00 succeeded, 12:10:00 skipped, 12:20:00 running");
}

static void reboot_jobs_run_once_in_each_boot_of_each_node(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a", "'schedule': '@reboot', 'command': 'ok'");
    tick(rig, "one");
    static const char *const boots[][2] = {{"one", "1"}, {"one", "1"}, {"two", "1"}, {"one", "2"}};
    for (size_t i = 0; i < G_N_ELEMENTS(boots); i++) {
        rig_pass(rig, MINUTES(1));
        drain(start_process(rig, &(EngineOptions){{.node = (char *)boots[i][0]}, boots[i][1]}));
    }
    assert_history(
        rig, "a",
        "12:01:00 succeeded for one, 12:03:00 succeeded for two, 12:04:00 succeeded for one");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(an_edit_never_fires_a_time_that_is_past);
    ADD_TEST(an_edit_loses_nothing_that_was_owed);
    ADD_TEST(an_interval_keeps_its_rhythm_until_its_schedule_changes);
    ADD_TEST(starting_now_waits_no_period);
    ADD_TEST(a_run_keeps_the_definition_that_it_started_with);
    ADD_TEST(a_waiting_run_goes_by_an_edit_of_its_locks);
    ADD_TEST(an_edit_that_takes_the_turn_from_a_run_passes_it_on);
    ADD_TEST(removing_a_job_cancels_what_waits_and_lets_what_runs_finish);
    ADD_TEST(switching_off_skips_what_waits_and_switching_on_counts_from_now);
    ADD_TEST(a_pause_is_one_record_and_resuming_replays_nothing);
    ADD_TEST(a_due_time_at_the_end_of_a_pause_runs);
    ADD_TEST(a_pause_holds_queued_runs_but_not_one_by_hand);
    ADD_TEST(skip_takes_out_the_next_due_time_also_across_an_edit);
    ADD_TEST(skip_passes_over_a_time_that_is_on_record);
    ADD_TEST(backfill_runs_in_order_the_times_that_have_not_run);
    ADD_TEST(cancel_ends_a_run_for_good);
    ADD_TEST(resetting_an_interval_runs_now_and_counts_from_now);
    ADD_TEST(after_each_run_counts_from_the_end);
    ADD_TEST(after_each_run_goes_on_when_a_dry_run_made_it_skip);
    ADD_TEST(reboot_jobs_run_once_in_each_boot_of_each_node);
    return g_test_run();
}
