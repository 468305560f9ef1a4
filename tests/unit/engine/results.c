/* What follows from how a call ends: retries, chunks, reports, confirmation, followers and logs. */
#include "rig/story.h"

#include "store/logs.h"
#include "store/runs.h"

#include <string.h>

/* Run 1 is of the job "a". */
static Rig *serve_one_run(const char *keys)
{
    Rig *rig = story_begin();
    put(rig, "a", keys);
    serve(rig, "one");
    run_now(rig, "a");
    return rig;
}

static const Run *run_of_work(const Rig *rig, guint index)
{
    g_assert_cmpuint(index, <, rig->works->len);
    return ((const Work *)rig->works->pdata[index])->run;
}

static const char *counts_of(Rig *rig, int64_t run_id)
{
    g_autoptr(Run) run = find_run(rig, run_id);
    g_autoptr(json_t) counts = run_counts(run);
    g_autofree char *text = json_to_text(counts);
    return g_intern_string(text);
}

static void without_retry_a_failure_is_final(void)
{
    g_autoptr(Rig) rig = serve_one_run("'command': 'fails'");
    rig_pass(rig, HOURS(1));
    assert_history(rig, "a", "12:00:00 failed");
    assert_starts(rig, "a");
}

static void retries_back_off_up_to_the_cap(void)
{
    g_autoptr(Rig) rig = serve_one_run(
        "'command': 'fails', 'retry': {'attempts': 5, 'delay': '10s', 'max_delay': '30s'}");
    assert_waiting(rig, 1, "its next attempt, at 2027-03-01 12:00:10 UTC");
    rig_pass(rig, HOURS(1));
    static const int starts_s[] = {0, 10, 30, 60, 90};
    g_assert_cmpuint(rig->works->len, ==, G_N_ELEMENTS(starts_s));
    for (guint i = 0; i < rig->works->len; i++)
        g_assert_cmpint(run_of_work(rig, i)->attempt_started_at, ==,
                        today_at("12:00:00") + SECONDS(starts_s[i]));
    assert_history(rig, "a", "12:00:00 failed");
    g_assert_cmpint(operator_query(rig, "SELECT count(*) FROM attempt"), ==, 4);
}

static void a_retry_resumes_from_the_last_cursor_and_counts_no_chunk_twice(void)
{
    g_autoptr(Rig) rig = serve_one_run("'command': 'items=1200 takes=10s', 'retry': 2");
    rig_pass(rig, SECONDS(15));
    going_work(rig, "a")->state = RUN_FAILED;
    rig_pass(rig, MINUTES(2));
    g_assert_cmpstr(run_of_work(rig, 2)->cursor, ==, "500");
    g_assert_cmpint(run_of_work(rig, 2)->attempt, ==, 2);
    g_assert_cmpint(run_of_work(rig, 2)->chunk, ==, run_of_work(rig, 1)->chunk);
    assert_history(rig, "a", "12:00:00 succeeded");
    g_assert_cmpstr(counts_of(rig, 1), ==, "{\"items\":1200}");
}

static void a_crash_inside_a_chunk_fails_the_run_and_a_retry_by_hand_resumes(void)
{
    g_autoptr(Rig) rig = serve_one_run("'command': 'items=800 takes=10s'");
    rig_pass(rig, SECONDS(15));
    node_kill(going_work(rig, "a")->node);
    serve(rig, "one");
    assert_history(rig, "a", "12:00:00 failed");
    act(rig, ACT_RETRY, 1);
    g_assert_cmpstr(going_work(rig, "a")->run->cursor, ==, "500");
    finish(rig, "a");
    g_assert_cmpstr(operator_act(rig, ACT_RETRY, 1), ==,
                    "run 1 cannot be retried: its state is succeeded");
}

static void between_chunks_a_run_is_queued_and_keeps_its_locks(void)
{
    g_autoptr(Rig) rig =
        serve_one_run("'command': 'items=800', 'chunk': {'pause': '5m'}, 'locks': 'x'");
    put(rig, "b", "'command': 'ok', 'locks': 'x'");
    run_now(rig, "b");
    assert_history(rig, "a", "12:00:00 queued");
    rig_pass(rig, MINUTES(5));
    assert_starts(rig, "a a b");
}

static Rig *queue_two_runs(const char *keys)
{
    Rig *rig = story_begin();
    put(rig, "a", keys);
    put(rig, "b", keys);
    run_now(rig, "a");
    run_now(rig, "b");
    return rig;
}

static void runs_get_one_chunk_each_in_turn(void)
{
    g_autoptr(Rig) rig = queue_two_runs("'command': 'items=30', 'chunk': {'size': 10}");
    tick(rig, "one", .process.slots = 1);
    assert_starts(rig, "a b a b a b");
}

static void with_one_chunk_a_tick_two_jobs_of_800_items_finish_in_two_ticks(void)
{
    g_autoptr(Rig) rig = queue_two_runs("'command': 'items=800'");
    g_assert_true(tick(rig, "one", .max_chunks = 1)->dead);
    assert_history(rig, NULL, "12:00:00 queued, 12:00:00 queued");
    tick(rig, "one", .max_chunks = 1);
    assert_history(rig, NULL, "12:00:00 succeeded, 12:00:00 succeeded");
    assert_starts(rig, "a b a b");
}

static void a_tick_stops_at_its_limit_of_runs(void)
{
    g_autoptr(Rig) rig = queue_two_runs("'command': 'items=800'");
    g_assert_true(tick(rig, "one", .max_runs = 1)->dead);
    assert_starts(rig, "a a");
    assert_waiting(rig, 2, "the next tick");
}

static void a_report_shows_while_the_run_is_going(void)
{
    g_autoptr(Rig) rig = serve_one_run("'command': 'holds'");
    Call *call = going_work(rig, "a")->call;
    call_report(call, "progress=500/800");
    call_report(call, "count.created=100");
    call_report(call, "count.created = 120");
    call_report(call, "message=half = way");
    call_report(call, "error=row 7: no price");
    rig_pass(rig, SECONDS(1));
    g_autoptr(Run) run = find_run(rig, 1);
    g_assert_cmpint(run->progress_done, ==, 500);
    g_assert_cmpint(run->progress_total, ==, 800);
    g_assert_cmpint(run->error_count, ==, 1);
    g_assert_cmpstr(run->message, ==, "half = way");
    g_assert_cmpstr(counts_of(rig, 1), ==, "{\"created\":120}");
    finish(rig, "a");
    assert_history(rig, "a", "12:00:00 finished_with_errors");
}

static void a_misspelt_cursor_does_not_pass_for_success(void)
{
    g_autoptr(Rig) rig = serve_one_run("'command': 'curser=5'");
    assert_history(rig, "a", "12:00:00 finished_with_errors");
    g_auto(Turn) turn = {0};
    operator_begin(rig, &turn);
    g_auto(GStrv) errors = store_errors_list(turn.db, 1);
    g_assert_cmpstr(errors[0], ==, "Report line not understood: curser=5");
}

static void a_run_that_asks_holds_no_slot_or_lock_and_goes_on_once_confirmed(void)
{
    g_autoptr(Rig) rig = queue_two_runs("'command': 'asks', 'locks': 'x'");
    serve(rig, "one", .slots = 1);
    assert_history(rig, NULL, "12:00:00 needs_confirmation, 12:00:00 needs_confirmation");
    assert_waiting(rig, 1, "`duly confirm 1` or `duly reject 1`");
    act(rig, ACT_CONFIRM, 1);
    act(rig, ACT_REJECT, 2);
    g_assert_true(run_of_work(rig, 2)->confirmed);
    assert_history(rig, NULL, "12:00:00 succeeded, 12:00:00 cancelled");
    assert_message(rig, 2, "Rejected by hand: would delete all");
}

static void a_newer_run_supersedes_one_that_asks(void)
{
    g_autoptr(Rig) rig = serve_one_run("'command': 'asks'");
    run_now(rig, "a");
    assert_history(rig, "a", "12:00:00 cancelled, 12:00:00 needs_confirmation");
    assert_message(rig, 1, "Superseded by run 2: would delete all");
}

static void a_question_lapses_after_seven_days(void)
{
    g_autoptr(Rig) rig = serve_one_run("'command': 'asks'");
    drain(rig->nodes->pdata[0]);
    rig_pass(rig, 7 * DULY_DAY - SECONDS(1));
    serve(rig, "one");
    assert_history(rig, "a", "12:00:00 needs_confirmation");
    rig_pass(rig, SECONDS(1));
    assert_history(rig, "a", "12:00:00 cancelled");
    assert_message(rig, 1, "Not confirmed within 7d: would delete all");
}

static void after_follows_the_outcome_but_never_a_dry_run(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a", "'command': 'fails=1', 'dry_run': true");
    put(rig, "good", "'command': 'ok', 'after': 'a'");
    put(rig, "bad", "'command': 'ok', 'after': {'job': 'a', 'on': 'failure'}");
    put(rig, "any", "'command': 'ok', 'after': ['a', {'job': 'a', 'on': 'always'}]");
    serve(rig, "one");
    run_now(rig, "a");
    act(rig, ACT_RETRY, 1);
    g_assert_null(operator_run(rig, "a", (ManualRun){.dry_run = true}));
    rig_pass(rig, 0);
    assert_starts(rig, "a any bad a any good a");
}

static void cycles_and_missing_leaders_are_refused(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a", "'command': 'ok'");
    put(rig, "b", "'command': 'ok', 'after': 'a'");
    g_assert_cmpstr(operator_put(rig, "a", "{'command': 'ok', 'after': 'b'}"), ==,
                    "`after` would make a cycle: \"a\" after \"b\", \"b\" after \"a\"");
    g_assert_cmpstr(operator_remove(rig, "a"), ==,
                    "job \"b\" runs after \"a\", and there would be no such job");
}

static void a_job_without_a_dry_run_refuses_one(void)
{
    g_autoptr(Rig) rig = story_begin();
    put(rig, "a", "'command': 'ok'");
    g_assert_true(g_str_has_prefix(operator_run(rig, "a", (ManualRun){.dry_run = true}),
                                   "job \"a\" has no dry run"));
}

static void the_last_success_is_the_start_of_the_last_live_run_that_succeeded(void)
{
    g_autoptr(Rig) rig = serve_one_run("'command': 'takes=1m', 'dry_run': true");
    g_assert_null(operator_run(rig, "a", (ManualRun){.dry_run = true}));
    rig_pass(rig, MINUTES(3));
    run_now(rig, "a");
    g_assert_cmpint(going_work(rig, "a")->call->last_success_at, ==, today_at("12:00:00"));
}

static void a_log_keeps_its_head_and_its_tail(void)
{
    enum {
        BLOCK_BYTES = 128 * 1024,
        BLOCK_COUNT = 40
    };
    g_autoptr(Rig) rig = serve_one_run("'command': 'holds'");
    g_autofree char *block = g_malloc(BLOCK_BYTES);
    for (int i = 0; i < BLOCK_COUNT; i++) {
        memset(block, i, BLOCK_BYTES);
        call_print(going_work(rig, "a")->call, 0, block, BLOCK_BYTES);
        rig_pass(rig, i < BLOCK_COUNT / 2 ? SECONDS(1) : 0);
    }
    finish(rig, "a");
    g_auto(Turn) turn = {0};
    operator_begin(rig, &turn);
    g_autoptr(GPtrArray) pieces = store_logs_read(turn.db, 1, 0);
    int64_t place = 0;
    for (guint i = 0; i < pieces->len; i++) {
        const LogPiece *piece = pieces->pdata[i];
        if (place == LOG_HEAD_BYTES)
            place = BLOCK_BYTES * BLOCK_COUNT - LOG_TAIL_BYTES;
        g_assert_cmpint(piece->start, ==, place);
        g_assert_cmpint(piece->bytes->data[0], ==, place / BLOCK_BYTES);
        place += piece->bytes->len;
    }
    g_assert_cmpint(place, ==, BLOCK_BYTES * BLOCK_COUNT);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    ADD_TEST(without_retry_a_failure_is_final);
    ADD_TEST(retries_back_off_up_to_the_cap);
    ADD_TEST(a_retry_resumes_from_the_last_cursor_and_counts_no_chunk_twice);
    ADD_TEST(a_crash_inside_a_chunk_fails_the_run_and_a_retry_by_hand_resumes);
    ADD_TEST(between_chunks_a_run_is_queued_and_keeps_its_locks);
    ADD_TEST(runs_get_one_chunk_each_in_turn);
    ADD_TEST(with_one_chunk_a_tick_two_jobs_of_800_items_finish_in_two_ticks);
    ADD_TEST(a_tick_stops_at_its_limit_of_runs);
    ADD_TEST(a_report_shows_while_the_run_is_going);
    ADD_TEST(a_misspelt_cursor_does_not_pass_for_success);
    ADD_TEST(a_run_that_asks_holds_no_slot_or_lock_and_goes_on_once_confirmed);
    ADD_TEST(a_newer_run_supersedes_one_that_asks);
    ADD_TEST(a_question_lapses_after_seven_days);
    ADD_TEST(after_follows_the_outcome_but_never_a_dry_run);
    ADD_TEST(cycles_and_missing_leaders_are_refused);
    ADD_TEST(a_job_without_a_dry_run_refuses_one);
    ADD_TEST(the_last_success_is_the_start_of_the_last_live_run_that_succeeded);
    ADD_TEST(a_log_keeps_its_head_and_its_tail);
    return g_test_run();
}
