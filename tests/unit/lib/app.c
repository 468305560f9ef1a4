#include "app.h"

#include <ftw.h>
#include <stdio.h>

static bool count(DulyRun *run G_GNUC_UNUSED, void *context)
{
    ((App *)context)->calls++;
    return true;
}

static bool wait_to_end(DulyRun *run, void *context)
{
    App *app = context;
    app->calls++;
    AWAIT(app->may_end || duly_run_is_cancelled(run));
    return app->may_end;
}

Duly *app_open(App *app)
{
    Duly *duly = duly_open(app->store, &app->error);
    ASSERT_OK(app, duly);
    ASSERT_OK(app, duly_handle(duly, "count", "Counts its calls", count, app, &app->error));
    ASSERT_OK(app, duly_handle(duly, "wait", NULL, wait_to_end, app, &app->error));
    return duly;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED,
                        int type G_GNUC_UNUSED, struct FTW *place G_GNUC_UNUSED)
{
    return remove(path);
}

static void run_test(const void *test)
{
    App app = {g_dir_make_tmp("duly-lib-XXXXXX", NULL)};
    app.store = g_build_filename(app.folder, "duly.db", NULL);
    app.duly = app_open(&app);
    ((void (*)(App *))test)(&app);
    duly_close(app.duly);
    nftw(app.folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    g_free(app.store);
    g_free(app.folder);
}

void app_add_test(const char *path, void (*test)(App *app))
{
    g_test_add_data_func(path, test, run_test);
}

json_t *app_call(App *app, const char *operation, const char *input, ...)
{
    va_list arguments;
    va_start(arguments, input);
    g_autofree char *text = g_strdelimit(g_strdup_vprintf(input, arguments), "'", '"');
    va_end(arguments);
    char *answer = duly_call(app->duly, operation, text, &app->error);
    ASSERT_OK(app, answer);
    json_t *result = json_loads(answer, JSON_DECODE_ANY, NULL);
    duly_free(answer);
    return result;
}

void app_set(App *app, const char *key, const char *value)
{
    json_decref(app_call(app, "config.set", "{'key': '%s', 'value': '%s'}", key, value));
}

void app_start_timer(App *app)
{
    app_set(app, "app.mode", "timer");
    app_set(app, "app.interval", "exact");
    ASSERT_OK(app, duly_start(app->duly, &app->error));
}

void app_put(App *app, const char *name, const char *definition)
{
    g_autofree char *text = g_strdup_printf("jobs:\n  %s: {%s}\n", name, definition);
    ASSERT_OK(app, duly_put_jobs(app->duly, name, text, 0, &app->error));
}

int64_t app_queue(App *app, const char *name, const char *definition)
{
    app_put(app, name, definition);
    int64_t id = duly_trigger(app->duly, name, 0, &app->error);
    ASSERT_OK(app, id > 0);
    return id;
}

json_t *app_run(App *app, int64_t id)
{
    return app_call(app, "runs.show", "{'run': %" G_GINT64_FORMAT "}", id);
}

const char *text_in(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

bool app_run_is(App *app, int64_t id, const char *state)
{
    g_autoptr(json_t) run = app_run(app, id);
    return g_str_equal(text_in(run, "state"), state);
}

void app_assert_run(App *app, int64_t id, const char *state, const char *message)
{
    g_autoptr(json_t) run = app_run(app, id);
    g_assert_cmpstr(text_in(run, "message"), ==, message);
    g_assert_cmpstr(text_in(run, "state"), ==, state);
}

char *app_log(App *app, int64_t id)
{
    g_autoptr(json_t) log = app_call(app, "runs.log", "{'run': %" G_GINT64_FORMAT "}", id);
    const json_t *pieces = json_object_get(log, "pieces");
    GString *text = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(pieces); i++) {
        size_t size;
        g_autofree guchar *bytes =
            g_base64_decode(text_in(json_array_get(pieces, i), "data"), &size);
        g_string_append_len(text, (char *)bytes, (gssize)size);
    }
    return g_string_free(text, FALSE);
}

int count_entries(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    int total = 0;
    while (g_dir_read_name(entries))
        total++;
    return total;
}
