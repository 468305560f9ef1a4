/* Many jobs that are due together. */
#include "engine/crowd.h"
#include "rig/story.h"

#define CROWD 70
#define AT_12_01 "'schedule': '1 12 * * *', "

static void put_crowd(Rig *rig, const char *keys)
{
    for (int i = 0; i < CROWD; i++) {
        g_autofree char *name = g_strdup_printf("job-%d", i);
        put(rig, name, keys);
    }
}

static int64_t count_runs(Rig *rig)
{
    return operator_query(rig, "SELECT count(*) FROM run");
}

static void a_crowd_starts_in_order_and_is_on_record_within_a_second(void)
{
    g_autoptr(Rig) rig = story_begin();
    put_crowd(rig, AT_12_01 "'command': 'takes=90ms'");
    serve(rig, "one", .slots = 4);
    rig_pass(rig, MINUTES(1) + CROWD_PATIENCE_US - 1);
    g_assert_cmpint(count_runs(rig), ==, 4 * (1 + 750 / 90));
    rig_pass(rig, 1);
    g_assert_cmpint(count_runs(rig), ==, CROWD);
    assert_waiting(rig, CROWD, "a free slot in the group \"default\" (4 on one)");
    rig_pass(rig, MINUTES(1));
    g_assert_cmpuint(rig->works->len, ==, CROWD);
    for (guint i = 0; i < CROWD; i++) {
        g_autofree char *name = g_strdup_printf("job-%u", i);
        g_assert_cmpstr(((Work *)rig->works->pdata[i])->run->job, ==, name);
    }
}

static void a_crowd_that_gets_no_slot_is_soon_queued(void)
{
    g_autoptr(Rig) rig = story_begin();
    put_crowd(rig, AT_12_01 "'command': 'holds'");
    serve(rig, "one", .slots = 4);
    rig_pass(rig, MINUTES(1) + CROWD_STANDSTILL_US);
    g_assert_cmpint(count_runs(rig), ==, CROWD);
}

static void a_crowd_holds_up_no_higher_priority_and_no_other_group(void)
{
    g_autoptr(Rig) rig = story_begin();
    put_crowd(rig, AT_12_01 "'command': 'holds'");
    put(rig, "urgent", AT_12_01 "'command': 'holds', 'priority': 1");
    put(rig, "apart", AT_12_01 "'command': 'holds', 'group': 'data'");
    serve(rig, "one", .slots = 2);
    rig_pass(rig, MINUTES(1));
    assert_starts(rig, "apart urgent job-0");
}

static void a_crowd_that_takes_no_slots_is_on_record_at_once(void)
{
    g_autoptr(Rig) rig = story_begin();
    put_crowd(rig, AT_12_01 "'command': 'ok'");
    operator_pause(rig, NULL, DULY_NEVER);
    serve(rig, "one", .slots = 4);
    rig_pass(rig, MINUTES(1));
    g_assert_cmpint(count_runs(rig), ==, CROWD);
    g_assert_cmpuint(rig->works->len, ==, 0);
}

static void an_edit_just_before_a_crowd_is_due_applies(void)
{
    g_autoptr(Rig) rig = story_begin();
    put_crowd(rig, AT_12_01 "'command': 'ok'");
    serve(rig, "one");
    rig_pass(rig, MINUTES(1) - CROWD_LEAD_US / 2);
    put(rig, "job-1", AT_12_01 "'command': 'fails'");
    operator_switch(rig, "job-2", false);
    rig_pass(rig, MINUTES(1));
    assert_history(rig, "job-1", "12:01:00 failed");
    g_assert_cmpint(count_runs(rig), ==, CROWD - 1);
}

static const char *count_query(void *context, Node *node G_GNUC_UNUSED, const char *sql)
{
    *(int *)context += strstr(sql, "FILTER (WHERE attempt = 0)") != NULL;
    return sql;
}

static void jobs_that_are_still_going_share_one_look_at_their_queues(void)
{
    g_autoptr(Rig) rig = story_begin();
    put_crowd(rig, "'schedule': '* * * * *', 'command': 'holds', 'overlap': 'skip'");
    put(rig, "owes", "'schedule': '* * * * *', 'command': 'holds', 'overlap': 'queue'");
    serve(rig, "one", .slots = 100);
    rig_pass(rig, SECONDS(90));
    int queries = 0;
    rig->hooks = (RigHooks){.rewrite = count_query, .context = &queries};
    rig_pass(rig, MINUTES(2));
    rig->hooks = (RigHooks){0};
    g_assert_cmpint(queries, <, CROWD / 4);
    assert_history(rig, "job-7", "12:01:00 running, 12:02:00 skipped, 12:03:00 skipped");
    assert_history(rig, "owes", "12:01:00 running, 12:02:00 queued, 12:03:00 skipped");
}

static void a_busy_node_recovers_the_runs_of_another_in_time(void)
{
    g_autoptr(Rig) rig = story_begin();
    put_crowd(rig, "'schedule': '* * * * * *', 'command': 'takes=990ms', 'hosts': ['one']");
    put(rig, "a", "'command': 'holds', 'hosts': ['two'], 'lease': '10s'");
    serve(rig, "one", .slots = CROWD);
    Node *two = serve(rig, "two");
    run_now(rig, "a");
    node_kill(two);
    rig_pass(rig, SECONDS(9));
    assert_history(rig, "a", "12:00:00 running");
    rig_pass(rig, SECONDS(1) + SECONDS(1) / 5);
    assert_history(rig, "a", "12:00:00 failed");
    g_assert_cmpuint(rig->works->len, ==, 1 + 10 * CROWD);
}

static void a_run_that_has_just_come_due_passes_none_that_waits(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "first", "'command': 'takes=1m'");
    put(rig, "waits", "'command': 'holds'");
    put(rig, "due", AT_12_01 "'command': 'holds'");
    serve(rig, "one", .slots = 1);
    run_now(rig, "first");
    run_now(rig, "waits");
    rig_pass(rig, MINUTES(1));
    assert_starts(rig, "first waits");
}

static void of_jobs_due_together_the_higher_priority_gets_the_slot(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "low", AT_12_01 "'command': 'holds'");
    put(rig, "high", AT_12_01 "'command': 'holds', 'priority': 1");
    serve(rig, "one", .slots = 1);
    rig_pass(rig, MINUTES(1));
    assert_starts(rig, "high");
}

static void a_due_time_that_is_on_record_starts_nothing_and_takes_no_slot(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a", AT_12_01 "'command': 'holds'");
    put(rig, "b", AT_12_01 "'command': 'holds'");
    g_autoptr(JobRecord) before = operator_find_job(rig, "a");
    g_assert_null(operator_skip(rig, "a"));
    Turn turn;
    operator_begin(rig, &turn);
    store_jobs_save_schedule(turn.db, before);
    operator_commit(rig, &turn);
    serve(rig, "one", .slots = 1);
    rig_pass(rig, MINUTES(1));
    assert_starts(rig, "b");
}

static void results_that_come_together_each_pass_the_turn_on(void)
{
    g_autoptr(Rig) rig = story_begin();
    put_crowd(rig, "'schedule': '1,2 12 * * *', 'command': 'takes=90s'");
    serve(rig, "one");
    rig_pass(rig, MINUTES(5));
    g_assert_cmpint(operator_query(rig, "SELECT count(*) FROM run WHERE state = 'succeeded'"), ==,
                    2 * CROWD);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(a_crowd_starts_in_order_and_is_on_record_within_a_second);
    ADD_TEST(a_crowd_that_gets_no_slot_is_soon_queued);
    ADD_TEST(a_crowd_holds_up_no_higher_priority_and_no_other_group);
    ADD_TEST(a_crowd_that_takes_no_slots_is_on_record_at_once);
    ADD_TEST(an_edit_just_before_a_crowd_is_due_applies);
    ADD_TEST(a_run_that_has_just_come_due_passes_none_that_waits);
    ADD_TEST(of_jobs_due_together_the_higher_priority_gets_the_slot);
    ADD_TEST(a_due_time_that_is_on_record_starts_nothing_and_takes_no_slot);
    ADD_TEST(results_that_come_together_each_pass_the_turn_on);
    ADD_TEST(jobs_that_are_still_going_share_one_look_at_their_queues);
    ADD_TEST(a_busy_node_recovers_the_runs_of_another_in_time);
    return g_test_run();
}
