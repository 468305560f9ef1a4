/* Work that reports in from elsewhere, what is expected of jobs, and how long history stays. */
#include "engine/expectations.h"
#include "engine/pings.h"
#include "engine/retention.h"
#include "engine/rounds.h"
#include "rig/story.h"

#define HOURLY_PING "'schedule': '0 * * * *', 'ping': true"

static void ping(Rig *rig, PingSignal signal)
{
    g_autoptr(JobRecord) record = operator_find_job(rig, "a");
    Turn turn;
    operator_begin(rig, &turn);
    g_autoptr(Run) run = pings_hear(&turn, record, signal, NULL, NULL);
    g_assert_nonnull(run);
    operator_commit(rig, &turn);
    rig_pass(rig, 0);
}

static void silence_past_the_grace_is_a_failure(void)
{
    g_autoptr(Rig) rig = serve_job(HOURLY_PING);
    rig_pass(rig, MINUTES(69));
    assert_waiting(rig, 1, "a ping, until 2027-03-01 13:10:00 UTC");
    ping(rig, PING_SUCCESS);
    rig_pass(rig, MINUTES(62));
    assert_history(rig, "a", "13:00:00 succeeded, 14:00:00 failed");
    assert_message(rig, 2, "No ping came within its grace");
    assert_starts(rig, "");
}

static void work_that_has_started_is_waited_for_until_its_timeout(void)
{
    g_autoptr(Rig) rig = serve_job(HOURLY_PING ", 'timeout': '30m'");
    rig_pass(rig, HOURS(1));
    ping(rig, PING_START);
    rig_pass(rig, MINUTES(29));
    assert_history(rig, "a", "13:00:00 running");
    ping(rig, PING_FAILURE);
    rig_pass(rig, MINUTES(31));
    ping(rig, PING_START);
    rig_pass(rig, MINUTES(31));
    assert_history(rig, "a", "13:00:00 failed, 14:00:00 timed_out");
}

static void a_ping_from_a_clock_that_is_ahead_counts_for_the_coming_time(void)
{
    g_autoptr(Rig) rig = serve_job(HOURLY_PING);
    rig_pass(rig, MINUTES(20));
    ping(rig, PING_SUCCESS);
    rig_pass(rig, MINUTES(40) - SECONDS(5));
    ping(rig, PING_SUCCESS);
    rig_pass(rig, MINUTES(30));
    assert_history(rig, "a", "12:20:00 succeeded, 13:00:00 succeeded");
}

static void a_pings_interval_counts_from_the_last_ping(void)
{
    g_autoptr(Rig) rig = serve_job("'schedule': 'every 1h', 'ping': true");
    rig_pass(rig, MINUTES(25));
    ping(rig, PING_SUCCESS);
    rig_pass(rig, MINUTES(71));
    assert_history(rig, "a", "12:25:00 succeeded, 13:25:00 failed");
}

static void pings_cannot_be_backfilled(void)
{
    g_autoptr(Rig) rig = serve_job(HOURLY_PING);
    g_assert_cmpstr(operator_backfill(rig, "a", rig_now(rig) - HOURS(3), rig_now(rig)), ==,
                    "job \"a\" only listens for pings, so it has no work to make up for");
}

static const char *complaint(Rig *rig)
{
    g_autoptr(JobRecord) record = operator_find_job(rig, "a");
    Turn turn;
    operator_begin(rig, &turn);
    g_autoptr(Job) job = turn_parse_job(&turn, record, NULL);
    g_autofree char *sentence = expectations_complaint(&turn, record, job);
    operator_commit(rig, &turn);
    return g_intern_string(sentence);
}

#define TOLD ", 'notify': {'webhook': 'http://127.0.0.1:9/'}"

static int64_t notice_count(Rig *rig)
{
    return operator_query(rig, "SELECT count(*) FROM notice");
}

static void a_job_without_a_success_for_too_long_is_overdue_until_it_has_one(void)
{
    g_autoptr(Rig) rig = serve_job("'command': 'ok', 'expect': '2h'" TOLD);
    rig_pass(rig, HOURS(1));
    run_now(rig, "a");
    rig_pass(rig, HOURS(2) - SECONDS(1));
    g_assert_null(complaint(rig));
    g_assert_cmpint(notice_count(rig), ==, 0);
    rig_pass(rig, SECONDS(2));
    g_assert_cmpstr(complaint(rig), ==, "No success for more than 2h");
    g_assert_cmpint(notice_count(rig), ==, 1);
    run_now(rig, "a");
    g_assert_null(complaint(rig));
}

static void nothing_is_expected_during_a_pause(void)
{
    g_autoptr(Rig) rig = serve_job("'command': 'ok', 'expect': '2h'" TOLD);
    operator_pause(rig, "a", DULY_NEVER);
    rig_pass(rig, HOURS(5));
    operator_pause(rig, "a", 0);
    rig_pass(rig, HOURS(1));
    g_assert_cmpint(notice_count(rig), ==, 0);
    rig_pass(rig, HOURS(1));
    g_assert_cmpint(notice_count(rig), ==, 1);
}

static void a_run_that_takes_too_long_is_told_of_while_it_goes_on(void)
{
    g_autoptr(Rig) rig = serve_job("'command': 'holds', 'expect': {'duration': '10m'}" TOLD);
    rig_pass(rig, MINUTES(7));
    run_now(rig, "a");
    rig_pass(rig, MINUTES(10) - SECONDS(1));
    g_assert_cmpint(notice_count(rig), ==, 0);
    rig_pass(rig, SECONDS(2));
    g_assert_cmpstr(complaint(rig), ==, "Run 1 has taken more than 10m");
    g_assert_cmpint(notice_count(rig), ==, 1);
    assert_history(rig, "a", "12:07:00 running");
}

static bool go_on(Retention *retention G_GNUC_UNUSED, int64_t pause_us G_GNUC_UNUSED,
                  GError **error G_GNUC_UNUSED)
{
    return true;
}

static int64_t prune(Rig *rig)
{
    Retention retention = {rig->desk, go_on};
    g_assert_true(retention_prune(&retention, 0, NULL));
    return retention.removed_runs;
}

static guint run_count(Rig *rig, const char *job)
{
    g_autoptr(GPtrArray) runs = operator_list_runs(rig, job);
    return runs->len;
}

static void history_levels_off_around_a_run_that_is_stuck(void)
{
    g_autoptr(Rig) rig = serve_job("'command': 'holds'");
    operator_set(rig, SECTION_CONFIG, "keep.runs_per_job", "50");
    run_now(rig, "a");
    put(rig, "b", "'schedule': '* * * * * *', 'command': 'ok'");
    put(rig, "c", "'schedule': '* * * * * *', 'command': 'fails'");
    for (int round = 0; round < 2; round++) {
        rig_pass(rig, SECONDS(600));
        prune(rig);
        g_assert_cmpuint(run_count(rig, "b"), ==, 50);
        g_assert_cmpuint(run_count(rig, "c"), ==, 50 * FAILURES_KEPT_FACTOR);
    }
    assert_history(rig, "a", "12:00:00 running");
    g_assert_cmpuint(rig->works->len, ==, 1 + 2 * 1200);
}

static void old_runs_go_but_failures_stay_longer_and_the_last_ones_always(void)
{
    g_autoptr(Rig) rig = serve_job("'schedule': '* * * * *', 'command': 'ok', 'keep': '20m'");
    put(rig, "b", "'schedule': '* * * * *', 'command': 'fails', 'keep': '20m'");
    put(rig, "c", "'schedule': '* * * * *', 'command': 'ok'");
    rig_pass(rig, MINUTES(100) + SECONDS(30));
    prune(rig);
    g_assert_cmpuint(run_count(rig, "a"), ==, 20);
    g_assert_cmpuint(run_count(rig, "b"), ==, 80);
    g_assert_cmpuint(run_count(rig, "c"), ==, 100);
    operator_switch(rig, "a", false);
    rig_pass(rig, MINUTES(30));
    prune(rig);
    g_assert_cmpuint(run_count(rig, "a"), ==, LAST_RUNS_KEPT);
}

static void a_stretch_of_paused_times_is_as_old_as_its_last(void)
{
    g_autoptr(Rig) rig = serve_job("'schedule': '* * * * *', 'command': 'ok', 'keep': '20m'");
    operator_pause(rig, "a", DULY_NEVER);
    rig_pass(rig, MINUTES(1));
    for (int i = 0; i < LAST_RUNS_KEPT; i++)
        run_now(rig, "a");
    rig_pass(rig, MINUTES(30));
    g_assert_cmpint(prune(rig), ==, 0);
    operator_switch(rig, "a", false);
    rig_pass(rig, MINUTES(21));
    g_assert_cmpint(prune(rig), ==, 1);
}

static void a_definition_stays_while_a_run_has_it(void)
{
    g_autoptr(Rig) rig = serve_job("'command': 'fails'");
    run_now(rig, "a");
    put(rig, "a", "'command': 'never run'");
    put(rig, "a", "'command': 'ok'");
    prune(rig);
    g_assert_cmpint(operator_query(rig, "SELECT count(*) FROM definition"), ==, 2);
    act(rig, ACT_RETRY, 1);
    assert_starts(rig, "a a");
}

static void what_belongs_to_runs_goes_with_them(void)
{
    g_autoptr(Rig) rig = serve_job("'schedule': '* * * * * *', 'command': 'fails=1',"
                                   " 'retry': {'attempts': 2, 'delay': '1s'}, 'overlap': 'allow'");
    operator_set(rig, SECTION_CONFIG, "keep.runs_per_job", "7");
    rig_pass(rig, SECONDS(1100));
    operator_switch(rig, "a", false);
    rig_pass(rig, MINUTES(1));
    g_assert_cmpint(operator_query(rig, "SELECT count(*) FROM run_block"), ==, 2);
    g_assert_cmpint(prune(rig), ==, 1100 - 7);
    g_assert_cmpint(operator_query(rig, "SELECT count(*) FROM attempt"), ==, 7);
    g_assert_cmpint(operator_query(rig, "SELECT count(*) FROM run_block"), ==, 1);
    g_assert_cmpuint(run_count(rig, "a"), ==, 7);
    g_assert_cmpint(operator_query(rig, "SELECT CAST(value AS INTEGER) FROM setting"
                                        " WHERE name = 'kept_runs'"),
                    ==, 7);
}

static void pretend_runs(Rig *rig, int64_t count)
{
    g_auto(Turn) turn = {0};
    g_assert_true(turn_begin(&turn, &rig->desk, DB_WRITE, NULL));
    turn.head.last_run_id += count;
    store_head_write(turn.db, &turn.head);
    g_assert_true(turn_commit(&turn, NULL));
    rig_pass(rig, MINUTES(1));
}

static void housekeeping_comes_early_after_many_runs_unless_it_is_paused(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, HOUSEKEEPING_JOB, "'command': 'ok', 'run_on': 'all'");
    serve(rig, "one");
    serve(rig, "two");
    pretend_runs(rig, ROUND_LEAST_RUNS - 1);
    g_assert_cmpuint(rig->works->len, ==, 0);
    pretend_runs(rig, 1);
    g_assert_cmpuint(rig->works->len, ==, 2);
    pretend_runs(rig, ROUND_LEAST_RUNS / 2);
    operator_pause(rig, HOUSEKEEPING_JOB, DULY_NEVER);
    pretend_runs(rig, ROUND_LEAST_RUNS);
    g_assert_cmpuint(run_count(rig, HOUSEKEEPING_JOB), ==, 2);
}

static void housekeeping_comes_less_often_where_much_is_kept(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, HOUSEKEEPING_JOB, "'command': 'ok'");
    serve(rig, "one");
    Retention retention = {rig->desk, go_on,
                           .seen_runs = 3L * ROUND_LEAST_RUNS * ROUND_SHARE_OF_KEPT};
    g_assert_true(retention_prune(&retention, 0, NULL));
    pretend_runs(rig, 3L * ROUND_LEAST_RUNS - 1);
    assert_starts(rig, "");
    pretend_runs(rig, 1);
    assert_starts(rig, HOUSEKEEPING_JOB);
}

static bool prunes_as_run(Rig *rig, int64_t run_id)
{
    Retention retention = {rig->desk, go_on};
    g_assert_true(retention_prune(&retention, run_id, NULL));
    return !retention.left_to_another;
}

static void one_run_at_a_time_prunes_the_store(void)
{
    g_autoptr(Rig) rig = serve_job("'command': 'holds'");
    run_now(rig, "a");
    g_assert_true(prunes_as_run(rig, 1));
    g_assert_false(prunes_as_run(rig, 2));
    finish(rig, "a");
    g_assert_true(prunes_as_run(rig, 2));
}

static void batches_keep_clear_of_the_start_of_a_second(void)
{
    static const int64_t cases_ms[][3] = {{500, 10, 10}, {979, 10, 10}, {985, 10, 265},
                                          {0, 10, 250},  {245, 10, 10}, {300, 2000, 2000}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases_ms); i++)
        g_assert_cmpint(
            retention_pause_us(SECONDS(7) + cases_ms[i][0] * 1000, cases_ms[i][1] * 1000), ==,
            cases_ms[i][2] * 1000);
}

static DulyTime waits_until(Rig *rig)
{
    DulyTime until;
    g_assert_true(retention_check_clock(&(Retention){rig->desk, go_on}, &until, NULL));
    return until;
}

static void nothing_is_removed_for_a_day_after_the_clock_has_jumped(void)
{
    g_autoptr(Rig) rig = story_begin();
    g_assert_cmpint(waits_until(rig), ==, 0);
    rig_pass(rig, HOURS(24));
    g_assert_cmpint(waits_until(rig), ==, 0);
    rig_step_clocks(rig, HOURS(24 * 365));
    DulyTime day_later = rig_now(rig) + DULY_DAY;
    g_assert_cmpint(waits_until(rig), ==, day_later);
    rig_pass(rig, HOURS(23));
    g_assert_cmpint(waits_until(rig), ==, day_later);
    rig_pass(rig, HOURS(30));
    g_assert_cmpint(waits_until(rig), ==, 0);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(silence_past_the_grace_is_a_failure);
    ADD_TEST(work_that_has_started_is_waited_for_until_its_timeout);
    ADD_TEST(a_ping_from_a_clock_that_is_ahead_counts_for_the_coming_time);
    ADD_TEST(a_pings_interval_counts_from_the_last_ping);
    ADD_TEST(pings_cannot_be_backfilled);
    ADD_TEST(a_job_without_a_success_for_too_long_is_overdue_until_it_has_one);
    ADD_TEST(nothing_is_expected_during_a_pause);
    ADD_TEST(a_run_that_takes_too_long_is_told_of_while_it_goes_on);
    ADD_TEST(history_levels_off_around_a_run_that_is_stuck);
    ADD_TEST(old_runs_go_but_failures_stay_longer_and_the_last_ones_always);
    ADD_TEST(a_stretch_of_paused_times_is_as_old_as_its_last);
    ADD_TEST(a_definition_stays_while_a_run_has_it);
    ADD_TEST(what_belongs_to_runs_goes_with_them);
    ADD_TEST(housekeeping_comes_early_after_many_runs_unless_it_is_paused);
    ADD_TEST(housekeeping_comes_less_often_where_much_is_kept);
    ADD_TEST(one_run_at_a_time_prunes_the_store);
    ADD_TEST(batches_keep_clear_of_the_start_of_a_second);
    ADD_TEST(nothing_is_removed_for_a_day_after_the_clock_has_jumped);
    return g_test_run();
}
