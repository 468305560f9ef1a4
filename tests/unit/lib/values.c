#include "app.h"

#include <string.h>

static void supply(App *app, const char *name, const char *value)
{
    ASSERT_OK(app, duly_supply(app->duly, name, value, &app->error));
}

static void a_job_waits_for_an_application_that_has_its_values(App *app)
{
    int64_t id = app_queue(app, "job", "command: 'printf [%s] ${app.shop}'");
    g_assert_cmpint(duly_tick(app->duly, &app->error), ==, 0);
    g_autoptr(json_t) why = app_call(app, "jobs.why", "{'job': 'job'}");
    g_autofree char *told = json_dumps(why, 0);
    g_assert_nonnull(strstr(told, "${app.shop}"));

    supply(app, "shop", "Ann's  $(shop)");
    g_assert_cmpint(duly_tick(app->duly, &app->error), ==, 1);
    g_autofree char *log = app_log(app, id);
    g_assert_cmpstr(log, ==, "[Ann's  $(shop)]");
}

static bool move_on(DulyRun *run, void *app)
{
    duly_run_log(run, "%s", duly_run_arg(run, "shop"));
    supply(app, "shop", "south");
    return duly_run_cursor(run) ? true : duly_run_continue(run, "1");
}

static void each_call_gets_the_values_as_they_are_then(App *app)
{
    supply(app, "shop", "north");
    ASSERT_OK(app, duly_handle(app->duly, "it", NULL, move_on, app, &app->error));
    int64_t id = app_queue(app, "job", "handler: {name: it, args: {shop: '${app.shop}'}}");
    g_assert_cmpint(duly_tick(app->duly, &app->error), ==, 1);
    g_autofree char *log = app_log(app, id);
    g_assert_cmpstr(log, ==, "north\nsouth\n");
}

static void a_value_that_does_not_fit_fails_the_run(App *app)
{
    supply(app, "shop", "..");
    int64_t id = app_queue(app, "job", "http: 'http://127.0.0.1:1/${app.shop}/warm'");
    g_assert_cmpint(duly_tick(app->duly, &app->error), ==, 1);
    app_assert_run(app, id, "failed",
                   "Cannot use the application's values: ${app.shop} would lead to another path");
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    APP_TEST(a_job_waits_for_an_application_that_has_its_values);
    APP_TEST(each_call_gets_the_values_as_they_are_then);
    APP_TEST(a_value_that_does_not_fit_fails_the_run);
    return g_test_run();
}
