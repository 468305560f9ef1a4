#include "app.h"

#define MANY 600

static void offer(App *app, DulyHandler handler)
{
    ASSERT_OK(app, duly_handle(app->duly, "it", NULL, handler, app, &app->error));
}

static void tick(App *app, int ended)
{
    g_assert_cmpint(duly_tick(app->duly, &app->error), ==, ended);
}

static bool tell_all(DulyRun *run, void *app G_GNUC_UNUSED)
{
    g_assert_null(duly_run_arg(run, "absent"));
    g_assert_null(duly_run_user(run));
    g_assert_null(duly_run_password(run));
    g_assert_cmpint(time(NULL) + 1 - duly_run_due_at(run), <, 120);
    duly_run_log(run, "%s %d %d %s dry=%d first=%d", duly_run_job(run), (int)duly_run_id(run),
                 (int)duly_run_attempt(run), duly_run_idempotency_key(run), duly_run_is_dry(run),
                 duly_run_last_success_at(run) == DULY_NO_TIME);
    duly_run_log(run, "%s|%s|%s", duly_run_args(run), duly_run_arg(run, "to"),
                 duly_run_arg(run, "days"));
    duly_run_message(run, "%d%% done", 100);
    return true;
}

static void a_handler_is_told_about_its_run(App *app)
{
    offer(app, tell_all);
    int64_t id =
        app_queue(app, "job", "handler: {name: it, args: {days: 3, to: ann}}, dry_run: true");
    tick(app, 1);
    app_assert_run(app, id, "succeeded", "100% done");
    g_autofree char *log = app_log(app, id);
    g_assert_cmpstr(log, ==, "job 1 1 1-1 dry=0 first=1\n{\"days\":3,\"to\":\"ann\"}|ann|3\n");

    id = duly_trigger(app->duly, "job", DULY_DRY_RUN, NULL);
    tick(app, 1);
    g_autofree char *dry_log = app_log(app, id);
    g_assert_true(g_str_has_prefix(dry_log, "job 2 1 2-1 dry=1 first=0\n"));
}

static bool do_chunk(DulyRun *run, void *context)
{
    ((App *)context)->calls++;
    if (!duly_run_is_confirmed(run))
        return duly_run_ask(run, "would change %d rows", 30);
    const char *cursor = duly_run_cursor(run);
    int64_t done = (cursor ? g_ascii_strtoll(cursor, NULL, 10) : 0) + duly_run_limit(run);
    duly_run_count(run, "rows", duly_run_limit(run));
    duly_run_progress(run, done, 30);
    if (done == 20)
        duly_run_error(run, "row 17: no price");
    g_autofree char *next = g_strdup_printf("%d", (int)done);
    return done == 30 || duly_run_continue(run, next);
}

static void a_handler_asks_and_then_works_in_chunks_within_the_limits_of_a_tick(App *app)
{
    offer(app, do_chunk);
    app_set(app, "tick.chunks", "2");
    int64_t id = app_queue(app, "job", "handler: {name: it}, chunk: {size: 10}");
    tick(app, 0);
    app_assert_run(app, id, "needs_confirmation", "would change 30 rows");
    json_decref(app_call(app, "runs.confirm", "{'run': %d}", (int)id));
    tick(app, 0);
    g_assert_cmpint(app->calls, ==, 3);
    tick(app, 1);
    g_autoptr(json_t) run = app_run(app, id);
    g_assert_cmpstr(text_in(run, "state"), ==, "finished_with_errors");
    g_assert_cmpint(json_integer_value(json_object_get(json_object_get(run, "counts"), "rows")), ==,
                    30);
}

static bool log_in(DulyRun *run, void *context)
{
    ((App *)context)->calls++;
    g_assert_cmpstr(duly_run_password(run), ==, "correct horse");
    duly_run_log(run, "%s", duly_run_password(run));
    if (g_str_equal(duly_run_user(run), "dev"))
        return duly_run_refuse(run, "%s is a developer", duly_run_user(run));
    return duly_run_fail(run, "attempt %d", (int)duly_run_attempt(run));
}

static void a_failure_is_retried_and_a_refusal_is_not(App *app)
{
    offer(app, log_in);
    json_decref(app_call(app, "secrets.set", "{'name': 'key', 'value': 'correct horse'}"));
    app_start_timer(app);
#define AS(user)                                                                                   \
    "handler: {name: it}, retry: {attempts: 2, delay: 1s}, as: {user: " user                       \
    ", password: {secret: key}}"
    int64_t refused = app_queue(app, "refused", AS("dev")),
            failed = app_queue(app, "failed", AS("ann"));
    AWAIT(app_run_is(app, failed, "failed"));
    app_assert_run(app, failed, "failed", "attempt 2");
    app_assert_run(app, refused, "failed", "Refused: dev is a developer");
    g_assert_cmpint(app->calls, ==, 3);
    g_autofree char *log = app_log(app, refused);
    g_assert_cmpstr(log, ==, "***\n");
}

static void a_password_that_is_written_out_is_masked_too(App *app)
{
    offer(app, log_in);
    int64_t id =
        app_queue(app, "job", "handler: {name: it}, as: {user: ann, password: correct horse}");
    tick(app, 1);
    g_autofree char *log = app_log(app, id);
    g_assert_cmpstr(log, ==, "***\n");
}

static bool lose_cursor(DulyRun *run, void *app G_GNUC_UNUSED)
{
    duly_run_continue(run, "\xff");
    return true;
}

static void a_cursor_that_cannot_be_kept_fails_the_run(App *app)
{
    offer(app, lose_cursor);
    int64_t id = app_queue(app, "job", "handler: {name: it}");
    tick(app, 1);
    app_assert_run(app, id, "failed", "The handler's cursor is not UTF-8 of 1 to 65536 bytes");
}

static void a_handler_sees_a_cancellation_a_timeout_and_a_stop(App *app)
{
    app_start_timer(app);
    int64_t cancelled = app_queue(app, "cancelled", "handler: {name: wait}");
    int64_t stopped = app_queue(app, "stopped", "handler: {name: wait}");
    int64_t slow = app_queue(app, "slow", "handler: {name: wait}, timeout: 1s");
    AWAIT(app->calls == 3);
    json_decref(app_call(app, "runs.cancel", "{'run': %d}", (int)cancelled));
    AWAIT(app_run_is(app, cancelled, "cancelled") && app_run_is(app, slow, "timed_out"));
    g_assert_true(duly_stop(app->duly, 10, NULL));
    app_assert_run(app, stopped, "cancelled", "Cancelled because the application is stopping");
}

static bool use_duly(DulyRun *run G_GNUC_UNUSED, void *context)
{
    App *app = context;
    DulyError error;
    g_assert_false(duly_stop(app->duly, -1, &error));
    g_assert_cmpint(error.code, ==, DULY_CONFLICT);
    duly_poke(app->duly);
    return duly_trigger(app->duly, "next", 0, NULL) > 0;
}

static void a_handler_may_trigger_a_run_but_not_wait_for_itself(App *app)
{
    offer(app, use_duly);
    app_put(app, "next", "handler: {name: count}");
    app_start_timer(app);
    app_queue(app, "job", "handler: {name: it}");
    AWAIT(app->calls == 1);
}

static void put_many(App *app, const char *handler, int count)
{
    g_autoptr(GString) text = g_string_new("jobs:\n");
    for (int i = 0; i < count; i++)
        g_string_append_printf(text,
                               "  %s-%d: {handler: {name: %s}, schedule: every 1h starting now}\n",
                               handler, i, handler);
    ASSERT_OK(app, duly_put_jobs(app->duly, handler, text->str, 0, &app->error));
}

static void handlers_that_block_hold_up_no_other(App *app)
{
    put_many(app, "wait", 40);
    put_many(app, "count", MANY);
    app_start_timer(app);
    AWAIT(app->calls == 40 + MANY);
    app->may_end = true;
    g_assert_true(duly_stop(app->duly, -1, NULL));
    g_autoptr(json_t) runs = app_call(app, "runs.list", "{'status': ['succeeded'], 'limit': 1000}");
    g_assert_cmpint(json_array_size(json_object_get(runs, "items")), ==, 40 + MANY);
}

static void jobs_are_put_whole_or_not_at_all(App *app)
{
    DulyError *error = &app->error;
    const char *both = "jobs:\n  a: {handler: {name: count}}\n  b: {handler: {name: count}}\n";
    const char *broken =
        "jobs:\n  c: {handler: {name: count}}\n  d: {handler: {name: count}, shedule: x}\n";
    const char *one = "{\"jobs\": {\"a\": {\"handler\": {\"name\": \"count\"}}}}";
    ASSERT_OK(app, duly_put_jobs(app->duly, "shop", both, 0, error));
    ASSERT_FAILS(app, duly_put_jobs(app->duly, "shop", broken, DULY_PRUNE, error), DULY_INVALID,
                 "shop:3:");
    ASSERT_FAILS(app, duly_trigger(app->duly, "c", 0, error) > 0, DULY_NOT_FOUND, "\"c\"");
    ASSERT_OK(app, duly_put_jobs(app->duly, "shop", one, DULY_PRUNE | DULY_DRY_RUN, error));
    ASSERT_OK(app, duly_trigger(app->duly, "b", 0, error) > 0);
    ASSERT_OK(app, duly_put_jobs(app->duly, "shop", one, DULY_PRUNE, error));
    ASSERT_FAILS(app, duly_trigger(app->duly, "b", 0, error) > 0, DULY_NOT_FOUND, "\"b\"");
    g_autoptr(json_t) audit = app_call(app, "audit.list", "{}");
    g_assert_cmpstr(text_in(json_array_get(json_object_get(audit, "items"), 0), "via"), ==,
                    "library");
}

static void bad_usage_is_named(App *app)
{
    DulyError *error = &app->error;
    Duly *duly = app->duly;
    ASSERT_FAILS(app, duly_open(app->folder, error), DULY_INVALID, "is a folder");
    ASSERT_FAILS(app, duly_handle(duly, "count", NULL, tell_all, NULL, error), DULY_INVALID,
                 "given twice");
    ASSERT_FAILS(app, duly_handle(duly, "a\tb", NULL, tell_all, NULL, error), DULY_INVALID,
                 "one line");
    ASSERT_FAILS(app, duly_set_option(duly, "slots", "0", error), DULY_INVALID, "from 1");
    ASSERT_FAILS(app, duly_set_option(duly, "tags", "a,b!", error), DULY_INVALID, "b!");
    ASSERT_FAILS(app, duly_set_option(duly, "nod", "a", error), DULY_INVALID, "node");
    ASSERT_FAILS(app, duly_call(duly, "jobs.list", "[", error), DULY_INVALID, "JSON");
    ASSERT_FAILS(app, duly_call(duly, "jobs.lost", NULL, error), DULY_NOT_FOUND, "jobs.lost");
    ASSERT_FAILS(app, duly_trigger(duly, "a", DULY_PRUNE, error) > 0, DULY_INVALID, "flags");
    ASSERT_OK(app, duly_start(duly, error));
    ASSERT_FAILS(app, duly_handle(duly, "late", NULL, tell_all, NULL, error), DULY_CONFLICT,
                 "before duly_start");
    ASSERT_FAILS(app, duly_supply(duly, "late", "x", error), DULY_CONFLICT, "before duly_start");
    ASSERT_OK(app, duly_stop(duly, 0, error));
    ASSERT_OK(app, duly_handle(duly, "late", NULL, tell_all, NULL, error));
}

static void options_choose_the_jobs_that_it_takes(App *app)
{
    ASSERT_OK(app, duly_set_option(app->duly, "node", "web1", &app->error));
    ASSERT_OK(app, duly_set_option(app->duly, "tags", "front, eu", &app->error));
    ASSERT_OK(app, duly_set_option(app->duly, "groups", "default", &app->error));
    int64_t ours = app_queue(app, "ours", "handler: {name: count}, hosts: [eu]");
    app_queue(app, "elsewhere", "handler: {name: count}, hosts: [us]");
    app_queue(app, "heavy", "handler: {name: count}, group: data");
    app_queue(app, "unknown", "handler: {name: other}");
    tick(app, 1);
    g_autoptr(json_t) run = app_run(app, ours);
    g_assert_cmpstr(text_in(run, "node"), ==, "web1");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    APP_TEST(a_handler_is_told_about_its_run);
    APP_TEST(a_handler_asks_and_then_works_in_chunks_within_the_limits_of_a_tick);
    APP_TEST(a_failure_is_retried_and_a_refusal_is_not);
    APP_TEST(a_password_that_is_written_out_is_masked_too);
    APP_TEST(a_cursor_that_cannot_be_kept_fails_the_run);
    APP_TEST(a_handler_sees_a_cancellation_a_timeout_and_a_stop);
    APP_TEST(a_handler_may_trigger_a_run_but_not_wait_for_itself);
    APP_TEST(handlers_that_block_hold_up_no_other);
    APP_TEST(jobs_are_put_whole_or_not_at_all);
    APP_TEST(bad_usage_is_named);
    APP_TEST(options_choose_the_jobs_that_it_takes);
    return g_test_run();
}
