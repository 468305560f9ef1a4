#include "kinds/mail/post.h"

#include "kinds/secrets.h"
#include "kinds/tasks.h"
#include "store/mailed.h"
#include "store/runs.h"

#define SEND_US (2 * DULY_MINUTE)
#define LOOK_US (50 * DULY_MILLISECOND)

/* A stop waits this long for the message that is on its way, whose fate would else be unknown. */
#define STOP_GRACE_US (3 * DULY_SECOND)

/* A server that puts off this many in a row means all of them. */
#define MAX_DEFERRED 10

#define FORGOTTEN_RUNS 3
#define ID_DIGITS 32

struct Post {
    Task *task;
    const Run *run;
    Db *db;
    Mailer *mailer;
    int64_t next_us, stop_seen_us;
    int64_t sent, not_sent, unknown;
    int deferred; /* in a row */
};

/* A run that has succeeded is never repeated, so its record can go. */
static void forget_earlier_runs(const Post *post)
{
    RunFilter filter = {post->run->job, .states = 1U << RUN_SUCCEEDED, .to = DULY_NEVER,
                        .limit = FORGOTTEN_RUNS};
    g_autoptr(GPtrArray) runs = store_runs_list(post->db, &filter);
    for (guint i = 0; i < runs->len; i++)
        store_mailed_forget(post->db, ((const Run *)runs->pdata[i])->id);
}

static bool load_settings(Post *post, Catalog *catalog, GError **error)
{
    DulyTime now;
    bool is_first = task_facts(post->task)->is_first;
    if (!db_begin(post->db, is_first ? DB_WRITE : DB_READ, &now, error))
        return false;
    catalog_load(catalog, post->db, store_head_read(post->db).generation);
    if (is_first)
        forget_earlier_runs(post);
    return db_commit(post->db, false, error);
}

static bool make_mailer(Post *post, GError **error)
{
    Catalog *catalog = catalog_new(zones_new(NULL));
    g_autoptr(Keyring) keyring = keyring_copy(task_node_options(post->task)->keyring);
    StoredSecrets secrets = {keyring, catalog};
    SecretSource source = secrets_source(&secrets);
    if (load_settings(post, catalog, error))
        post->mailer = mailer_new(&catalog->settings.mail, &source, error);
    catalog_free(catalog);
    return post->mailer;
}

Post *post_open(Task *task, GError **error)
{
    g_autoptr(Post) post = g_new0(Post, 1);
    *post = (Post){task, task_facts(task)->run, task_open_store(task, error)};
    return post->db && make_mailer(post, error) ? g_steal_pointer(&post) : NULL;
}

void post_close(Post *post)
{
    g_clear_pointer(&post->mailer, mailer_free);
    g_clear_pointer(&post->db, db_close);
    g_free(post);
}

int64_t post_sent_count(const Post *post)
{
    return post->sent;
}

static bool look_up(const Post *post, const char *id, Mailed *mailed, GError **error)
{
    DulyTime now;
    if (!db_begin(post->db, DB_READ, &now, error))
        return false;
    *mailed = store_mailed_find(post->db, post->run->id, id);
    return db_commit(post->db, false, error);
}

/* It looks again under the write lock, since an attempt that was given up may still be going. */
static bool intend(const Post *post, const char *id, Mailed *before, GError **error)
{
    DulyTime now;
    if (!db_begin(post->db, DB_WRITE, &now, error))
        return false;
    *before = store_mailed_find(post->db, post->run->id, id);
    if (*before == MAILED_NOT)
        store_mailed_put(post->db, post->run->id, id, MAILED_PERHAPS);
    return db_commit(post->db, false, error);
}

static bool record(const Post *post, const char *id, Mailed mailed, GError **error)
{
    DulyTime now;
    if (!db_begin(post->db, DB_WRITE, &now, error))
        return false;
    store_mailed_put(post->db, post->run->id, id, mailed);
    return db_commit(post->db, false, error);
}

static bool await_turn(Post *post, GError **error)
{
    for (int64_t left_us; (left_us = post->next_us - g_get_monotonic_time()) > 0;) {
        if (!task_may_go_on(post->task, error))
            return false;
        g_usleep(MIN(left_us, LOOK_US));
    }
    post->next_us = g_get_monotonic_time() + task_facts(post->task)->job->mailing.interval_us;
    return task_may_go_on(post->task, error);
}

static bool is_stopped(const void *context)
{
    Post *post = (Post *)context;
    if (!post->stop_seen_us && task_is_stopped(post->task))
        post->stop_seen_us = g_get_monotonic_time();
    return post->stop_seen_us && g_get_monotonic_time() - post->stop_seen_us >= STOP_GRACE_US;
}

static void count(const Post *post, const char *name, int64_t *counter)
{
    task_report(post->task, "count.%s=%" G_GINT64_FORMAT, name, ++*counter);
}

static void count_earlier(Post *post, const char *name, const Message *message, Mailed mailed)
{
    if (mailed == MAILED_SURELY) {
        count(post, "sent", &post->sent);
        return;
    }
    count(post, "unknown", &post->unknown);
    task_report(post->task, "error=%s: it is not known whether %s got it, so it is not sent again",
                name, message->to->mailbox);
}

/* Takes `failure`. */
static bool count_fate(Post *post, const char *name, const Message *message, Fate fate,
                       GError *failure, GError **error)
{
    post->deferred = fate == FATE_DEFERRED ? post->deferred + 1 : 0;
    if (fate == FATE_SENT || fate == FATE_UNKNOWN)
        count_earlier(post, name, message, fate == FATE_SENT ? MAILED_SURELY : MAILED_PERHAPS);
    if (fate == FATE_DOWN || fate == FATE_UNKNOWN || post->deferred >= MAX_DEFERRED) {
        g_propagate_error(error, failure);
        return false;
    }
    if (failure) {
        count(post, "not_sent", &post->not_sent);
        task_report(post->task, "error=%s: not sent to %s: %s", name, message->to->mailbox,
                    failure->message);
        g_error_free(failure);
    }
    return true;
}

static bool deliver(Post *post, const char *id, const char *name, Message message, GError **error)
{
    g_autofree char *identity = g_strdup_printf("%" G_GINT64_FORMAT "-%" G_GINT64_FORMAT "-%s",
                                                post->run->created_at, post->run->id, id);
    message.identity = identity;
    message.date = g_get_real_time();
    g_autoptr(GError) failure = NULL;
    Fate fate =
        mailer_send(post->mailer, &message, &(Patience){SEND_US, is_stopped, post}, &failure);
    if (fate != FATE_UNKNOWN &&
        !record(post, id, fate == FATE_SENT ? MAILED_SURELY : MAILED_NOT, error))
        return false;
    return count_fate(post, name, &message, fate, g_steal_pointer(&failure), error);
}

bool post_send(Post *post, const char *name, const Message *message, GError **error)
{
    g_autofree char *id = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, -1);
    id[ID_DIGITS] = '\0';
    Mailed before;
    if (!look_up(post, id, &before, error) ||
        (before == MAILED_NOT && !(await_turn(post, error) && intend(post, id, &before, error))))
        return false;
    if (before == MAILED_NOT)
        return deliver(post, id, name, *message, error);
    count_earlier(post, name, message, before);
    return true;
}
