/* Processes that die, freeze or are cut off, and a store that goes away. */
#include "rig/story.h"

#include "engine/ending.h"

#define LEASED "'command': 'holds', 'lease': '10s'"

/* The first node runs run 1, of the job "a". */
static Node *start_run(Rig *rig, const char *keys)
{
    put(rig, "a", keys);
    Node *node = serve(rig, "one");
    run_now(rig, "a");
    return node;
}

static void a_run_of_ten_leases_starts_once_also_through_a_shutdown(void)
{
    g_autoptr(Rig) rig = story_begin();
    Node *one = start_run(rig, "'command': 'takes=100s', 'lease': '10s', 'retry': 3");
    serve(rig, "two");
    rig_pass(rig, SECONDS(30));
    drain(one);
    rig_pass(rig, SECONDS(70));
    assert_history(rig, "a", "12:00:00 succeeded");
    assert_starts(rig, "a");
    g_assert_true(one->dead);
}

static void a_service_on_the_same_host_sees_a_death_within_five_seconds(void)
{
    g_autoptr(Rig) rig = story_begin();
    Node *one = start_run(rig, "'command': 'holds'");
    serve(rig, "renamed", .host = "one");
    node_kill(one);
    rig_pass(rig, SECONDS(5));
    assert_history(rig, "a", "12:00:00 failed");
    assert_message(rig, 1, "The run stopped without finishing");
}

static void a_tick_ends_what_outlived_its_launcher_before_the_next_run_starts(void)
{
    g_autoptr(Rig) rig = story_begin();
    Node *one = start_run(rig, "'command': 'holds'");
    run_now(rig, "a");
    one->launcher_dies_too = true;
    node_kill(one);
    tick(rig, "one");
    rig_pass(rig, SECONDS(1));
    assert_history(rig, "a", "12:00:00 failed, 12:00:00 running");
    g_assert_cmpuint(rig->going_works->len, ==, 1);
}

static void another_host_waits_for_the_lease_and_then_frees_the_locks(void)
{
    g_autoptr(Rig) rig = story_begin();
    Node *one = start_run(rig, "'command': 'holds', 'locks': 'x'");
    put(rig, "b", "'command': 'ok', 'locks': 'x'");
    run_now(rig, "b");
    serve(rig, "two");
    node_kill(one);
    rig_pass(rig, MINUTES(5) - 1);
    assert_starts(rig, "a");
    rig_pass(rig, 1);
    assert_history(rig, NULL, "12:00:00 failed, 12:00:00 succeeded");
}

static void a_late_result_never_overwrites_another_attempt(void)
{
    g_autoptr(Rig) rig = story_begin();
    Node *one = start_run(rig, LEASED ", 'retry': {'attempts': 2, 'delay': '1s'}");
    serve(rig, "two");
    one->frozen_until_us = rig->monotonic_us + SECONDS(20);
    finish(rig, "a");
    rig_pass(rig, SECONDS(30));
    g_autoptr(Run) run = find_run(rig, 1);
    g_assert_cmpint(run->state, ==, RUN_RUNNING);
    g_assert_cmpstr(run->node, ==, "two");
    g_assert_cmpuint(engine_call_count(one->engine), ==, 0);
}

static void cut_all(Rig *rig, int64_t duration_us)
{
    for (guint i = 0; i < rig->live_nodes->len; i++)
        ((Node *)rig->live_nodes->pdata[i])->cut_until_us = rig->monotonic_us + duration_us;
}

static void an_outage_under_half_the_lease_ends_no_run(void)
{
    for (int64_t phase_us = 0; phase_us < SECONDS(1); phase_us += 90 * DULY_MILLISECOND) {
        g_autoptr(Rig) rig = story_begin();
        start_run(rig, "'command': 'takes=20s', 'lease': '10s'");
        serve(rig, "two");
        rig_pass(rig, phase_us);
        cut_all(rig, SECONDS(5) - 1);
        rig_pass(rig, SECONDS(20));
        assert_history(rig, "a", "12:00:00 succeeded");
    }
}

static void results_wait_out_an_outage_and_due_times_follow_grace(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "b", "'schedule': '* * * * *', 'command': 'ok'");
    start_run(rig, "'command': 'takes=30s'");
    cut_all(rig, SECONDS(140));
    rig_pass(rig, SECONDS(141));
    assert_history(rig, NULL, "12:00:00 succeeded, 12:01:00 missed, 12:02:00 succeeded");
    g_autoptr(Run) run = find_run(rig, 1);
    g_assert_cmpint(run->finished_at, ==, today_at("12:00:30"));
}

static void after_a_long_outage_owners_get_time_to_store_their_results(void)
{
    g_autoptr(Rig) rig = story_begin();
    Node *one = start_run(rig, "'command': 'takes=1s', 'lease': '10s'");
    serve(rig, "two");
    cut_all(rig, MINUTES(1));
    one->cut_until_us += SECONDS(5);
    rig_pass(rig, MINUTES(2));
    assert_history(rig, "a", "12:00:00 succeeded");
}

static void a_step_ahead_does_not_make_a_newcomer_give_up_work_that_is_going(void)
{
    g_autoptr(Rig) rig = story_begin();
    start_run(rig, LEASED ", 'retry': {'attempts': 2, 'delay': '0'}");
    cut_all(rig, MINUTES(1));
    rig_step_clocks(rig, HOURS(1));
    serve(rig, "two");
    rig_pass(rig, SECONDS(7));
    assert_starts(rig, "a");
    rig_pass(rig, SECONDS(3));
    assert_starts(rig, "a a");
}

static void a_step_back_does_not_put_off_recovery_by_a_newcomer(void)
{
    g_autoptr(Rig) rig = story_begin();
    node_kill(start_run(rig, LEASED));
    rig_step_clocks(rig, -MINUTES(30));
    serve(rig, "two");
    rig_pass(rig, SECONDS(10));
    assert_history(rig, "a", "12:00:00 failed");
}

/* Something that befalls a node when it has passed so many points of its link. */
typedef struct {
    int points_left;
    bool kills, has_struck;
} Mishap;

static bool strike(void *context, Node *node, LinkPoint point G_GNUC_UNUSED)
{
    Mishap *mishap = context;
    if (mishap->points_left-- != 0)
        return true;
    mishap->has_struck = true;
    if (mishap->kills)
        node_kill(node);
    return false;
}

static void a_death_at_any_point_neither_loses_nor_doubles_a_due_time(void)
{
    for (int point = 0;; point++) {
        g_autoptr(Rig) rig = story_begin();
        put(rig, "a", "'schedule': '1 12 * * *', 'command': 'ok'");
        rig_pass(rig, MINUTES(1));
        Mishap mishap = {point, .kills = true};
        rig->hooks = (RigHooks){strike, .context = &mishap};
        tick(rig, "one");
        if (!mishap.has_struck)
            return;
        tick(rig, "one");
        g_assert_cmpuint(rig->works->len, <=, 1);
        if (g_strcmp0(message_of(rig, 1), MESSAGE_ABANDONED) == 0)
            assert_history(rig, "a", "12:01:00 failed");
        else
            assert_history(rig, "a", "12:01:00 succeeded");
    }
}

static void a_link_that_breaks_at_any_point_costs_nothing(void)
{
    for (int point = 0;; point++) {
        g_autoptr(Rig) rig = story_begin();
        put(rig, "a", "'schedule': '1 12 * * *', 'command': 'items=800'");
        rig_pass(rig, MINUTES(1));
        Mishap mishap = {point};
        rig->hooks = (RigHooks){strike, .context = &mishap};
        tick(rig, "one", .max_chunks = 2);
        rig_pass(rig, SECONDS(1));
        if (!mishap.has_struck)
            return;
        assert_history(rig, "a", "12:01:00 succeeded");
        assert_starts(rig, "a a");
    }
}

static bool stall_once(void *context, Node *node, LinkPoint point)
{
    LinkPoint *where = context;
    if (point == *where) {
        node->rig->hooks.holds = NULL;
        rig_pass(node->rig, SECONDS(9));
    }
    return true;
}

static void a_long_wait_for_the_store_does_not_use_up_a_new_lease(void)
{
    LinkPoint points[] = {LINK_BEGIN, LINK_ANSWER};
    for (size_t i = 0; i < G_N_ELEMENTS(points); i++) {
        g_autoptr(Rig) rig = story_begin();
        put(rig, "a", "'command': 'takes=20s', 'lease': '10s'");
        run_now(rig, "a");
        rig->hooks = (RigHooks){stall_once, .context = &points[i]};
        serve(rig, "one");
        rig_pass(rig, SECONDS(30));
        assert_history(rig, "a", "12:00:00 succeeded");
    }
}

static void aborting_cancels_what_runs_and_starts_nothing_more(void)
{
    g_autoptr(Rig) rig = story_begin();
    Node *one = start_run(rig, "'command': 'holds'");
    run_now(rig, "a");
    engine_abort(one->engine, "The service was stopped");
    rig_pass(rig, 0);
    assert_history(rig, "a", "12:00:00 cancelled, 12:00:00 queued");
    assert_message(rig, 1, "The service was stopped");
}

/* The first node is in the second of three chunks of run 1. */
static Node *start_export(Rig *rig)
{
    operator_set(rig, "connection", "shop", "{\"url\": \"/shop.db\"}");
    Node *node = start_run(rig, "'lease': '10s', 'chunk': 1, 'export': {'connection': 'shop', "
                                "'query': 'takes=1m items=3', 'to': '/feed.csv'}");
    rig_pass(rig, SECONDS(70));
    return node;
}

static void assert_resumed_once(Rig *rig)
{
    const Run *run = going_work(rig, "a")->run;
    g_assert_cmpint(run->attempt, ==, 2);
    g_assert_cmpint(run->failures, ==, 0);
    g_assert_cmpstr(run->cursor, ==, "1");
    g_assert_cmpstr(run->group, ==, "data");
}

static void an_export_resumes_on_another_host_without_retry(void)
{
    g_autoptr(Rig) rig = story_begin();
    node_kill(start_export(rig));
    serve(rig, "two");
    rig_pass(rig, SECONDS(20));
    assert_resumed_once(rig);
}

static void an_export_resumes_after_its_own_node_ended_it_for_its_lease(void)
{
    g_autoptr(Rig) rig = story_begin();
    Node *node = start_export(rig);
    node->cut_until_us = rig->monotonic_us + SECONDS(15);
    rig_pass(rig, SECONDS(30));
    assert_resumed_once(rig);
}

static void an_export_that_keeps_bringing_its_node_down_fails_in_the_end(void)
{
    g_autoptr(Rig) rig = story_begin();
    Node *node = start_export(rig);
    for (int i = 0; i <= MAX_RESUMPTIONS; i++) {
        assert_history(rig, "a", "12:00:00 running");
        node_kill(node);
        node = serve(rig, "one");
        rig_pass(rig, SECONDS(1));
    }
    assert_history(rig, "a", "12:00:00 failed");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(a_run_of_ten_leases_starts_once_also_through_a_shutdown);
    ADD_TEST(a_service_on_the_same_host_sees_a_death_within_five_seconds);
    ADD_TEST(a_tick_ends_what_outlived_its_launcher_before_the_next_run_starts);
    ADD_TEST(another_host_waits_for_the_lease_and_then_frees_the_locks);
    ADD_TEST(a_late_result_never_overwrites_another_attempt);
    ADD_TEST(an_outage_under_half_the_lease_ends_no_run);
    ADD_TEST(results_wait_out_an_outage_and_due_times_follow_grace);
    ADD_TEST(after_a_long_outage_owners_get_time_to_store_their_results);
    ADD_TEST(a_step_ahead_does_not_make_a_newcomer_give_up_work_that_is_going);
    ADD_TEST(a_step_back_does_not_put_off_recovery_by_a_newcomer);
    ADD_TEST(a_death_at_any_point_neither_loses_nor_doubles_a_due_time);
    ADD_TEST(a_link_that_breaks_at_any_point_costs_nothing);
    ADD_TEST(a_long_wait_for_the_store_does_not_use_up_a_new_lease);
    ADD_TEST(aborting_cancels_what_runs_and_starts_nothing_more);
    ADD_TEST(an_export_resumes_on_another_host_without_retry);
    ADD_TEST(an_export_resumes_after_its_own_node_ended_it_for_its_lease);
    ADD_TEST(an_export_that_keeps_bringing_its_node_down_fails_in_the_end);
    return g_test_run();
}
