/* How runs get along: overlap, locks, groups, priority and hosts. */
#include "rig/story.h"

#define HOLDS_EACH_MINUTE "'schedule': '* * * * *', 'command': 'holds'"

static Rig *serve_for_minutes(const char *keys, int minutes)
{
    Rig *rig = story_begin();
    put(rig, "a", keys);
    serve(rig, "one");
    rig_pass(rig, MINUTES(minutes));
    return rig;
}

static void by_default_one_run_waits_and_more_are_skipped(void)
{
    g_autoptr(Rig) rig = serve_for_minutes(HOLDS_EACH_MINUTE, 3);
    assert_history(rig, "a", "12:01:00 running, 12:02:00 queued, 12:03:00 skipped");
    assert_waiting(rig, 2, "run 1 of the same job to end");
    assert_message(rig, 3, "Run 1 was still going, and the queue was full (max_queued: 1)");
    finish(rig, "a");
    assert_history(rig, "a", "12:01:00 succeeded, 12:02:00 running, 12:03:00 skipped");
}

static void max_queued_runs_wait_in_order(void)
{
    g_autoptr(Rig) rig = serve_for_minutes(HOLDS_EACH_MINUTE ", 'max_queued': 2", 4);
    finish(rig, "a");
    assert_history(rig, "a",
                   "12:01:00 succeeded, 12:02:00 running, 12:03:00 queued, 12:04:00 skipped");
}

static void overlap_skip_skips_due_times_but_lets_manual_runs_wait(void)
{
    g_autoptr(Rig) rig = serve_for_minutes(HOLDS_EACH_MINUTE ", 'overlap': 'skip'", 2);
    run_now(rig, "a");
    assert_history(rig, "a", "12:01:00 running, 12:02:00 skipped, 12:02:00 queued");
    assert_message(rig, 2, "Run 1 was still going (overlap: skip)");
}

static void overlap_replace_ends_the_old_run_before_the_new_one_starts(void)
{
    g_autoptr(Rig) rig = serve_for_minutes(HOLDS_EACH_MINUTE ", 'overlap': 'replace'", 2);
    assert_history(rig, "a", "12:01:00 cancelled, 12:02:00 running");
    assert_message(rig, 1, "Replaced by run 2");
    g_assert_cmpuint(rig->going_works->len, ==, 1);
}

static void a_tick_replaces_its_own_run_without_a_notice(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "leader", "'command': 'takes=1s'");
    put(rig, "a", "'command': 'holds', 'overlap': 'replace', 'after': 'leader'");
    run_now(rig, "a");
    run_now(rig, "leader");
    tick(rig, "one");
    rig_pass(rig, SECONDS(1));
    assert_history(rig, "a", "12:00:00 cancelled, 12:00:01 running");
}

static void a_run_that_is_replaced_as_its_chunk_ends_stays_replaced(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "leader", "'command': 'takes=1s'");
    put(rig, "a", "'command': 'takes=1s items=9000', 'overlap': 'replace', 'after': 'leader'");
    run_now(rig, "leader");
    run_now(rig, "a");
    serve(rig, "one");
    rig_pass(rig, SECONDS(1));
    assert_history(rig, "a", "12:00:00 cancelled, 12:00:01 running");
}

static void a_run_that_is_replaced_as_it_wakes_stays_replaced(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "leader", "'command': 'asks'");
    put(rig, "a",
        "'command': 'fails=1', 'overlap': 'replace', 'retry': {'attempts': 2, 'delay': '7d'},"
        "'after': {'job': 'leader', 'on': 'always'}");
    run_now(rig, "leader");
    run_now(rig, "a");
    tick(rig, "one");
    rig_pass(rig, 7 * DULY_DAY);
    tick(rig, "one");
    assert_history(rig, "a", "12:00:00 cancelled, 12:00:00 queued");
}

static void overlap_allow_runs_side_by_side(void)
{
    g_autoptr(Rig) rig = serve_for_minutes(HOLDS_EACH_MINUTE ", 'overlap': 'allow'", 2);
    assert_history(rig, "a", "12:01:00 running, 12:02:00 running");
}

static void at_most_a_thousand_runs_of_a_job_wait(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a", "'schedule': '* * * * * *', 'command': 'ok'");
    g_assert_null(operator_backfill(rig, "a", rig_now(rig) - SECONDS(999), rig_now(rig)));
    g_assert_cmpstr(operator_run(rig, "a", (ManualRun){0}), ==,
                    "that would make 1001 runs of \"a\" wait; the most is 1000");
}

static void locks_are_taken_all_together_and_in_order_across_nodes(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "x", "'command': 'holds', 'locks': ['x'], 'hosts': 'one'");
    put(rig, "y", "'command': 'holds', 'locks': ['y'], 'hosts': 'one'");
    put(rig, "both", "'command': 'holds', 'locks': ['y', 'x'], 'hosts': 'two'");
    serve(rig, "one");
    serve(rig, "two");
    run_now(rig, "x");
    run_now(rig, "both");
    run_now(rig, "y");
    assert_starts(rig, "x");
    assert_waiting(rig, 2, "the lock \"x\", which run 1 of x holds");
    assert_waiting(rig, 3, "the lock \"y\", which run 2 of both is next in line for");
    finish(rig, "x");
    assert_starts(rig, "x both");
    finish(rig, "both");
    assert_starts(rig, "x both y");
}

static void busy_jobs_do_not_starve_one_that_needs_both_their_locks(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "x",
        "'schedule': '*/2 * * * * *', 'command': 'takes=3s', 'locks': 'x', 'priority': 9");
    put(rig, "y",
        "'schedule': '*/3 * * * * *', 'command': 'takes=4s', 'locks': 'y', 'priority': 9");
    put(rig, "both", "'command': 'ok', 'locks': ['x', 'y']");
    serve(rig, "one");
    rig_pass(rig, SECONDS(10));
    run_now(rig, "both");
    rig_pass(rig, SECONDS(4));
    assert_history(rig, "both", "12:00:10 succeeded");
}

static void a_dry_run_takes_no_lock(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a", "'command': 'holds', 'locks': 'x'");
    put(rig, "b", "'command': 'holds', 'locks': 'x', 'dry_run': true");
    run_now(rig, "a");
    g_assert_null(operator_run(rig, "b", (ManualRun){.dry_run = true}));
    serve(rig, "one");
    assert_starts(rig, "a b");
}

static void a_run_whose_node_is_gone_does_not_keep_its_place_for_a_lock(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a", "'command': 'holds', 'locks': 'x', 'hosts': 'one'");
    put(rig, "b", "'command': 'holds', 'locks': 'x', 'hosts': 'two'");
    serve(rig, "one");
    Node *two = serve(rig, "two");
    run_now(rig, "a");
    run_now(rig, "b");
    run_now(rig, "a");
    node_kill(two);
    finish(rig, "a");
    rig_pass(rig, MINUTES(3));
    assert_starts(rig, "a a");
    assert_waiting(rig, 2, "a live node that matches its hosts (two)");
}

static void a_full_group_holds_up_no_other_and_higher_priority_goes_first(void)
{
    g_autoptr(Rig) rig = story_begin();
    operator_set(rig, DECLARATIONS[DECLARED_GROUP].noun, "data", "{\"slots\": 1}");
    put(rig, "low", "'command': 'holds', 'group': 'data'");
    put(rig, "high", "'command': 'holds', 'group': 'data', 'priority': 5, 'hosts': 'o*'");
    put(rig, "first", "'command': 'holds', 'group': 'data'");
    put(rig, "other", "'command': 'holds'");
    serve(rig, "one");
    run_now(rig, "first");
    run_now(rig, "low");
    run_now(rig, "high");
    run_now(rig, "other");
    assert_waiting(rig, 2, "a free slot in the group \"data\" (1 on one)");
    finish(rig, "first");
    finish(rig, "high");
    assert_starts(rig, "first other high low");
}

static void processes_of_one_node_share_its_slots(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a", "'command': 'holds', 'overlap': 'allow'");
    serve(rig, "one", .slots = 1);
    serve(rig, "one", .slots = 1);
    run_now(rig, "a");
    run_now(rig, "a");
    assert_starts(rig, "a");
}

static void a_process_for_one_group_takes_no_other(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a", "'command': 'ok'");
    put(rig, "b", "'command': 'ok', 'group': 'data'");
    serve(rig, "one", .groups = "data");
    run_now(rig, "a");
    run_now(rig, "b");
    assert_starts(rig, "b");
    assert_waiting(rig, 1, "a process that serves the group \"default\"");
}

static void a_hundred_jobs_due_together_all_get_one_of_four_slots(void)
{
    g_autoptr(Rig) rig = story_begin();
    for (int i = 0; i < 100; i++) {
        g_autofree char *name = g_strdup_printf("job-%d", i);
        put(rig, name, "'schedule': '1 12 * * *', 'command': 'takes=1m'");
    }
    serve(rig, "one", .slots = 4);
    rig_pass(rig, MINUTES(25));
    g_assert_cmpuint(rig->going_works->len, ==, 4);
    rig_pass(rig, MINUTES(1));
    g_assert_cmpint(operator_query(rig, "SELECT count(*) FROM run WHERE state = 'succeeded'"), ==,
                    100);
}

static void run_on_all_makes_a_run_for_each_matching_live_node(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a",
        HOLDS_EACH_MINUTE ", 'run_on': 'all', 'overlap': 'skip', 'hosts': ['web*', 'big']");
    serve(rig, "web1");
    serve(rig, "db", .tags = "old big");
    serve(rig, "mail");
    drain(serve(rig, "web2"));
    rig_pass(rig, MINUTES(1));
    g_assert_cmpstr(going_work(rig, "a")->run->node, ==, "web1");
    finish(rig, "a");
    rig_pass(rig, MINUTES(1));
    assert_history(rig, "a",
                   "12:01:00 succeeded for web1, 12:01:00 running for db, "
                   "12:02:00 running for web1, 12:02:00 skipped for db");
}

static void a_run_for_a_node_that_an_edit_leaves_out_is_skipped(void)
{
    g_autoptr(Rig) rig = serve_for_minutes(HOLDS_EACH_MINUTE ", 'run_on': 'all'", 2);
    put(rig, "a", HOLDS_EACH_MINUTE ", 'run_on': 'all', 'hosts': 'two'");
    finish(rig, "a");
    assert_history(rig, "a", "12:01:00 succeeded for one, 12:02:00 skipped for one");
    assert_message(rig, 2, "Its node is no longer one of the job's hosts");
}

static void a_second_host_may_not_take_a_node_name(void)
{
    g_autoptr(Rig) rig = story_begin();
    serve(rig, "web", .host = "one");
    g_assert_no_error(serve(rig, "web", .host = "one")->error);
    const Node *intruder = serve(rig, "web", .host = "two");
    g_assert_error(intruder->error, DULY_ERROR, DULY_ERROR_CONFLICT);
}

static void a_tick_takes_service_jobs_only_with_use_service_off(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a", "'command': 'ok', 'executor': 'service'");
    run_now(rig, "a");
    tick(rig, "one");
    assert_waiting(rig, 1, "a service (executor: service), and none is running");
    operator_set(rig, SECTION_CONFIG, "use_service", "off");
    tick(rig, "one");
    assert_starts(rig, "a");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(by_default_one_run_waits_and_more_are_skipped);
    ADD_TEST(max_queued_runs_wait_in_order);
    ADD_TEST(overlap_skip_skips_due_times_but_lets_manual_runs_wait);
    ADD_TEST(overlap_replace_ends_the_old_run_before_the_new_one_starts);
    ADD_TEST(a_tick_replaces_its_own_run_without_a_notice);
    ADD_TEST(a_run_that_is_replaced_as_its_chunk_ends_stays_replaced);
    ADD_TEST(a_run_that_is_replaced_as_it_wakes_stays_replaced);
    ADD_TEST(overlap_allow_runs_side_by_side);
    ADD_TEST(at_most_a_thousand_runs_of_a_job_wait);
    ADD_TEST(locks_are_taken_all_together_and_in_order_across_nodes);
    ADD_TEST(busy_jobs_do_not_starve_one_that_needs_both_their_locks);
    ADD_TEST(a_dry_run_takes_no_lock);
    ADD_TEST(a_run_whose_node_is_gone_does_not_keep_its_place_for_a_lock);
    ADD_TEST(a_full_group_holds_up_no_other_and_higher_priority_goes_first);
    ADD_TEST(processes_of_one_node_share_its_slots);
    ADD_TEST(a_process_for_one_group_takes_no_other);
    ADD_TEST(a_hundred_jobs_due_together_all_get_one_of_four_slots);
    ADD_TEST(run_on_all_makes_a_run_for_each_matching_live_node);
    ADD_TEST(a_run_for_a_node_that_an_edit_leaves_out_is_skipped);
    ADD_TEST(a_second_host_may_not_take_a_node_name);
    ADD_TEST(a_tick_takes_service_jobs_only_with_use_service_off);
    return g_test_run();
}
