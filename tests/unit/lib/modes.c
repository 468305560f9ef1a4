#include "app.h"

#include <sqlite3.h>

#define COUNTED "handler: {name: count}"

static bool knows_offer(App *app)
{
    g_autoptr(json_t) nodes = app_call(app, "nodes.list", "{}");
    return json_array_size(nodes) > 0;
}

static bool is_absent(App *app)
{
    g_autoptr(json_t) nodes = app_call(app, "nodes.list", "{}");
    return json_array_size(nodes) > 0 &&
           json_array_size(json_object_get(json_array_get(nodes, 0), "processes")) == 0;
}

static bool poke_and_count(App *app, int calls)
{
    duly_poke(app->duly);
    return app->calls >= calls;
}

/* A stop answers the pokes before it, so afterwards all that they would start has run. */
static void poke_and_close(Duly *duly)
{
    duly_poke(duly);
    duly_close(duly);
}

static void in_request_mode_only_a_poke_starts_work(App *app)
{
    int64_t id = app_queue(app, "job", COUNTED);
    ASSERT_OK(app, duly_start(app->duly, &app->error));
    AWAIT(knows_offer(app) && is_absent(app));
    g_assert_true(app_run_is(app, id, "queued"));
    duly_poke(app->duly);
    AWAIT(app_run_is(app, id, "succeeded") && is_absent(app));
}

static void one_process_of_an_application_checks_in_each_interval(App *app)
{
    app_set(app, "app.interval", "1h");
    app_queue(app, "first", COUNTED);
    poke_and_close(app_open(app));
    g_assert_cmpint(app->calls, ==, 1);
    app_queue(app, "second", COUNTED);
    poke_and_close(app_open(app));
    g_assert_cmpint(app->calls, ==, 1);

    Duly *another_application = app_open(app);
    ASSERT_OK(app, duly_supply(another_application, "tenant", "north", &app->error));
    poke_and_close(another_application);
    g_assert_cmpint(app->calls, ==, 2);
}

static void set_last_check(App *app, int64_t checked_at_s)
{
    g_autofree char *folder = g_strconcat(app->store, ".d", NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    const char *name = g_dir_read_name(entries);
    while (!g_str_has_prefix(name, "checking-"))
        name = g_dir_read_name(entries);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    int64_t checked_at_us = checked_at_s * G_USEC_PER_SEC;
    g_assert_true(g_file_set_contents(path, (char *)&checked_at_us, sizeof checked_at_us, NULL));
}

static void checks_keep_to_the_clocks_multiples_of_the_interval(App *app)
{
    int64_t now_s = g_get_real_time() / G_USEC_PER_SEC, interval_s = 20000;
    while (now_s % interval_s > 100)
        interval_s++;
    int64_t round_s = now_s - now_s % interval_s;
    g_autofree char *interval = g_strdup_printf("%" G_GINT64_FORMAT "s", interval_s);
    app_set(app, "app.interval", interval);
    poke_and_close(app_open(app));
    app_queue(app, "job", COUNTED);

    set_last_check(app, round_s - interval_s / 2);
    poke_and_close(app_open(app));
    g_assert_cmpint(app->calls, ==, 0);
    set_last_check(app, round_s - interval_s + 900);
    poke_and_close(app_open(app));
    g_assert_cmpint(app->calls, ==, 1);
}

static void a_shorter_interval_applies_at_once(App *app)
{
    app_set(app, "app.interval", "1h");
    app_queue(app, "first", COUNTED);
    AWAIT(poke_and_count(app, 1) && is_absent(app));
    app_queue(app, "second", COUNTED);
    app_set(app, "app.interval", "1s");
    AWAIT(poke_and_count(app, 2));
}

static void a_long_run_holds_up_no_later_check(App *app)
{
    app_set(app, "app.interval", "1s");
    app_queue(app, "long", "handler: {name: wait}");
    AWAIT(poke_and_count(app, 1));
    app_put(app, "often", COUNTED ", schedule: every 1s");
    AWAIT(poke_and_count(app, 2));
    app->may_end = true;
}

static void an_interval_of_0_turns_both_modes_off(App *app)
{
    app_set(app, "app.interval", "0");
    app_queue(app, "job", COUNTED);
    poke_and_close(app_open(app));
    app_set(app, "app.mode", "timer");
    duly_poke(app->duly);
    AWAIT(is_absent(app));
    g_assert_true(duly_stop(app->duly, -1, NULL));
    g_assert_cmpint(app->calls, ==, 0);
    g_assert_cmpint(duly_tick(app->duly, NULL), ==, 1);
}

static void the_mode_changes_while_a_run_is_going(App *app)
{
    ASSERT_OK(app, duly_start(app->duly, &app->error));
    AWAIT(is_absent(app));
    int64_t id = app_queue(app, "long", "handler: {name: wait}");
    app_set(app, "app.mode", "timer");
    AWAIT(app->calls == 1);
    app_set(app, "app.mode", "request");
    int64_t later = app_queue(app, "later", COUNTED);
    app->may_end = true;
    AWAIT(app_run_is(app, id, "succeeded") && is_absent(app));
    g_assert_true(app_run_is(app, later, "queued"));
}

static void after_a_stop_pokes_do_nothing(App *app)
{
    app_queue(app, "job", COUNTED);
    g_assert_true(duly_stop(app->duly, 0, NULL));
    duly_poke(app->duly);
    g_assert_true(duly_stop(app->duly, -1, NULL));
    g_assert_cmpint(app->calls, ==, 0);
    ASSERT_OK(app, duly_start(app->duly, &app->error));
    AWAIT(poke_and_count(app, 1));
}

static void note_trouble(const char *message, void *state)
{
    *(atomic_int *)state = message ? 1 : 2;
}

static void a_poke_does_not_wait_for_a_store_that_is_locked(App *app)
{
    static atomic_int trouble;
    ASSERT_OK(app, duly_on_trouble(app->duly, note_trouble, &trouble, &app->error));
    app_queue(app, "job", COUNTED);
    sqlite3 *other;
    sqlite3_open(app->store, &other);
    g_assert_cmpint(sqlite3_exec(other, "BEGIN IMMEDIATE", NULL, NULL, NULL), ==, SQLITE_OK);
    AWAIT(poke_and_count(app, 1) || trouble == 1);
    g_assert_cmpint(app->calls, ==, 0);
    sqlite3_close(other);
    AWAIT(app->calls == 1 && trouble == 2);
}

static void *use_everything(void *context)
{
    App *app = context;
    for (int i = 0; i < 12; i++) {
        duly_poke(app->duly);
        g_assert_cmpint(duly_trigger(app->duly, "job", 0, NULL), >, 0);
        g_assert_true(duly_supply(app->duly, "tenant", i % 2 ? "north" : "south", NULL));
        if (i % 4 == 0)
            duly_start(app->duly, NULL);
        if (i % 4 == 1)
            duly_tick(app->duly, NULL);
        if (i % 4 == 3)
            g_assert_true(duly_stop(app->duly, -1, NULL));
    }
    return NULL;
}

static void threads_may_call_anything_at_once(App *app)
{
    ASSERT_OK(app, duly_supply(app->duly, "tenant", "east", &app->error));
    app_put(app, "job", COUNTED ", overlap: allow");
    app_start_timer(app);
    GThread *threads[4];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        threads[i] = g_thread_new(NULL, use_everything, app);
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        g_thread_join(threads[i]);
    g_assert_cmpint(duly_tick(app->duly, NULL), >=, 0);
    g_assert_cmpint(app->calls, ==, 4 * 12);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    APP_TEST(in_request_mode_only_a_poke_starts_work);
    APP_TEST(one_process_of_an_application_checks_in_each_interval);
    APP_TEST(checks_keep_to_the_clocks_multiples_of_the_interval);
    APP_TEST(a_shorter_interval_applies_at_once);
    APP_TEST(a_long_run_holds_up_no_later_check);
    APP_TEST(an_interval_of_0_turns_both_modes_off);
    APP_TEST(the_mode_changes_while_a_run_is_going);
    APP_TEST(after_a_stop_pokes_do_nothing);
    APP_TEST(a_poke_does_not_wait_for_a_store_that_is_locked);
    APP_TEST(threads_may_call_anything_at_once);
    return g_test_run();
}
