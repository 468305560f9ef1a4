/* An application on a fresh store, which uses nothing but the public header. */
#pragma once

#include <duly.h>
#include <glib.h>
#include <jansson.h>
#include <stdatomic.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

typedef struct {
    char *folder, *store;
    Duly *duly;
    DulyError error;
    atomic_int calls;    /* of the handlers "count" and "wait" */
    atomic_bool may_end; /* lets "wait" succeed; it fails if it is cancelled first */
} App;

/* The test gets an App that offers those two handlers, and is not started. */
void app_add_test(const char *path, void (*test)(App *app));
#define APP_TEST(test) app_add_test("/" #test, test)

/* Another instance on the same store, with the same handlers. */
Duly *app_open(App *app);

#define ASSERT_OK(app, call)                                                                       \
    do {                                                                                           \
        if (!(call))                                                                               \
            g_error("%s: %s", #call, (app)->error.message);                                        \
    } while (0)

#define ASSERT_FAILS(app, call, expected_code, part)                                               \
    do {                                                                                           \
        g_assert_false(call);                                                                      \
        g_assert_cmpint((app)->error.code, ==, expected_code);                                     \
        if (!strstr((app)->error.message, part))                                                   \
            g_error("\"%s\" lacks \"%s\"", (app)->error.message, part);                            \
    } while (0)

#define AWAIT(condition)                                                                           \
    for (int64_t deadline_us = g_get_monotonic_time() + 60 * G_TIME_SPAN_SECOND; !(condition);     \
         g_usleep(2000))                                                                           \
    g_assert_cmpint(g_get_monotonic_time(), <, deadline_us)

/* `input` is a format, in which ' stands for ". */
json_t *app_call(App *app, const char *operation, const char *input, ...) G_GNUC_PRINTF(3, 4);
void app_set(App *app, const char *key, const char *value);
void app_start_timer(App *app);

/* Puts the job, given as a YAML mapping; and also queues a run of it. */
void app_put(App *app, const char *name, const char *definition);
int64_t app_queue(App *app, const char *name, const char *definition);

json_t *app_run(App *app, int64_t id);
bool app_run_is(App *app, int64_t id, const char *state);
void app_assert_run(App *app, int64_t id, const char *state, const char *message);
char *app_log(App *app, int64_t id);

const char *text_in(const json_t *object, const char *key);
int count_entries(const char *folder);
