#include "store/postgres_dial.h"

#include "base/thread.h"

#include <string.h>
#include <unistd.h>

struct Dial {
    Libpq pq;
    char *url;
    PGconn *connection;
    GAsyncQueue *done;
    GThread *thread; /* the owner's */
};

static const char *option_value(const PQconninfoOption *options, const char *keyword)
{
    for (; options->keyword; options++)
        if (g_str_equal(options->keyword, keyword) && options->val)
            return options->val;
    return "";
}

/* libpq takes the first @ before any / for the end of the password. Where that is the wrong one,
 * parts of the password become the user, host or database, which its messages quote. */
static bool has_stray_at_sign(const char *url)
{
    return g_regex_match_simple("^[a-z]+://([^/@]*@[^?]*@|[^/@]*/[^?]*@|[^/@:]*(:\\d+)?\\?[^/]*@)",
                                url, 0, 0);
}

char *dial_describe(const Libpq *pq, const char *url, GError **error)
{
    /* libpq's own account of a mistake quotes the URL. */
    PQconninfoOption *options = has_stray_at_sign(url) ? NULL : pq->PQconninfoParse(url, NULL);
    if (!options) {
        error_set(error, DULY_ERROR_INVALID,
                  "the URL is not postgresql://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE"
                  " with options that libpq knows; in a password, write %%40 for @, %%2F for / and "
                  "%%25 for %%");
        return NULL;
    }
    const char *user = option_value(options, "user"), *port = option_value(options, "port");
    char *name = g_strconcat("postgresql://", user, *user ? "@" : "", option_value(options, "host"),
                             *port ? ":" : "", port, "/", option_value(options, "dbname"), NULL);
    pq->PQconninfoFree(options);
    return name;
}

static void clear(void *data)
{
    Dial *dial = data;
    dial->pq.PQfinish(dial->connection);
    g_async_queue_unref(dial->done);
    g_free(dial->url);
}

void dial_free(Dial *dial)
{
    g_clear_pointer(&dial->thread, g_thread_unref);
    g_atomic_rc_box_release_full(dial, clear);
}

/* What stands before the URL is a default, which the URL may override. */
static void *connect_and_report(void *data)
{
    static const char *const keywords[] = {"fallback_application_name", "connect_timeout",
                                           "target_session_attrs",      "dbname",
                                           "client_encoding",           NULL};
    Dial *dial = data;
    g_autofree char *application = g_strdup_printf("duly %d on %s", getpid(), g_get_host_name());
    const char *values[] = {application, "5", "primary", dial->url, "UTF8", NULL};
    dial->connection = dial->pq.PQconnectdbParams(keywords, values, true);
    g_async_queue_push(dial->done, dial);
    g_atomic_rc_box_release_full(dial, clear);
    return NULL;
}

Dial *dial_start(const Libpq *pq, const char *url)
{
    Dial *dial = g_atomic_rc_box_new(Dial);
    *dial = (Dial){*pq, g_strdup(url), NULL, g_async_queue_new()};
    dial->thread =
        thread_start("duly-connect", connect_and_report, g_atomic_rc_box_acquire(dial), NULL);
    if (!dial->thread)
        connect_and_report(dial);
    return dial;
}

/* The thread is joined, so that a fork right afterwards finds none of ours. */
PGconn *dial_wait(Dial *dial, int64_t timeout_us)
{
    if (!g_async_queue_timeout_pop(dial->done, timeout_us))
        return NULL;
    g_clear_pointer(&dial->thread, g_thread_join);
    return g_steal_pointer(&dial->connection);
}
