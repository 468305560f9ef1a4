#include "cli/journal.h"

#include "base/duration.h"
#include "cli/terminal.h"
#include "service/views.h"
#include "store/jobs.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

#define MAX_PENDING_BYTES ((size_t)8 * 1024 * 1024)
#define MAX_UNUSABLE_NAMED 100

/* Lines that follow each other closely share a write, and the waking of the writer. */
#define GATHERING_US (5 * DULY_MILLISECOND)

/* At the end, a reader that takes nothing for this long is given up on. */
#define LAST_WORDS_PATIENCE_MS 2000

struct Journal {
    bool json, quiet;
    GThread *writer; /* started by the first line */
    GMutex mutex;
    GCond has_news;
    GString *pending;
    size_t dropped;
    gboolean is_closing;
    json_t *unusable; /* the errors last told of, by job */
    guint unusable_count;
};

/* A pipe that can be written takes PIPE_BUF bytes without blocking. */
static void write_out(Journal *journal, const GString *text)
{
    for (size_t at = 0; at < text->len;) {
        struct pollfd output = {STDERR_FILENO, POLLOUT, 0};
        if (poll(&output, 1, LAST_WORDS_PATIENCE_MS) == 0) {
            if (g_atomic_int_get(&journal->is_closing))
                return;
            continue;
        }
        size_t size = MIN(text->len - at, PIPE_BUF);
        const char *line_end = memrchr(text->str + at, '\n', size);
        ssize_t written = write(STDERR_FILENO, text->str + at,
                                line_end ? (size_t)(line_end + 1 - text->str) - at : size);
        if (written < 0 && errno != EINTR && errno != EAGAIN)
            return;
        at += MAX(written, 0);
    }
}

static void await_more_lines(Journal *journal)
{
    int64_t until_us = g_get_monotonic_time() + GATHERING_US;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&journal->mutex);
    while (!journal->is_closing && g_cond_wait_until(&journal->has_news, &journal->mutex, until_us))
        continue;
}

static void *keep_writing(void *context)
{
    Journal *journal = context;
    for (;;) {
        g_mutex_lock(&journal->mutex);
        while (!journal->pending && !journal->is_closing)
            g_cond_wait(&journal->has_news, &journal->mutex);
        g_autoptr(GString) text = g_steal_pointer(&journal->pending);
        g_mutex_unlock(&journal->mutex);
        if (!text)
            return NULL;
        write_out(journal, text);
        await_more_lines(journal);
    }
}

Journal *journal_new(bool json, bool quiet)
{
    Journal *journal = g_new0(Journal, 1);
    journal->json = json;
    journal->quiet = quiet;
    g_mutex_init(&journal->mutex);
    g_cond_init(&journal->has_news);
    return journal;
}

void journal_free(Journal *journal)
{
    g_mutex_lock(&journal->mutex);
    g_atomic_int_set(&journal->is_closing, TRUE);
    g_cond_signal(&journal->has_news);
    g_mutex_unlock(&journal->mutex);
    g_clear_pointer(&journal->writer, g_thread_join);
    g_mutex_clear(&journal->mutex);
    g_cond_clear(&journal->has_news);
    json_decref(journal->unusable);
    g_free(journal);
}

static char *format_line(const Journal *journal, bool is_trouble, const char *text, const Run *run)
{
    TimeText now = time_format_precise(g_get_real_time());
    if (!journal->json)
        return g_strdup_printf("%.23sZ %s\n", now.text, text);
    g_autoptr(json_t) line =
        json_pack("{ss ss so so*}", "time", now.text, "level", is_trouble ? "warning" : "info",
                  "message", json_text(text), "run", run ? view_run(run) : NULL);
    g_autofree char *encoded = json_to_text(line);
    return g_strconcat(encoded, "\n", NULL);
}

static void add_line(Journal *journal, bool is_trouble, const char *text, const Run *run)
{
    if (journal->quiet && !is_trouble)
        return;
    g_autofree char *line = format_line(journal, is_trouble, text, run);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&journal->mutex);
    if (!journal->writer)
        journal->writer = g_thread_new("journal", keep_writing, journal);
    if (!journal->pending) {
        journal->pending = g_string_new(NULL);
        g_cond_signal(&journal->has_news);
    }
    if (journal->pending->len > MAX_PENDING_BYTES) {
        journal->dropped++;
        return;
    }
    if (journal->dropped) {
        g_autofree char *complaint = g_strdup_printf(
            "%zu lines of this log were dropped, since nothing read them", journal->dropped);
        g_autofree char *notice = format_line(journal, true, complaint, NULL);
        g_string_append(journal->pending, notice);
        journal->dropped = 0;
    }
    g_string_append(journal->pending, line);
}

void journal_say(Journal *journal, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    add_line(journal, false, text, NULL);
}

void journal_warn(Journal *journal, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    add_line(journal, true, text, NULL);
}

static void describe_event(GString *text, const Run *run)
{
    if (run->state == RUN_RUNNING) {
        g_string_append_printf(text, "started, due %s", time_format(run->due_at).text);
        if (run->attempt > 1)
            g_string_append_printf(text, ", attempt %" G_GINT64_FORMAT, run->attempt);
        if (run->chunk > 0)
            g_string_append_printf(text, ", chunk %" G_GINT64_FORMAT, run->chunk + 1);
    } else if (run->state == RUN_QUEUED && run->attempt_started_at) {
        g_string_append_printf(text, "ended chunk %" G_GINT64_FORMAT, run->chunk);
    } else if (run->state == RUN_QUEUED) {
        g_string_append_printf(text, "failed attempt %" G_GINT64_FORMAT ", and will be retried",
                               run->attempt);
    } else {
        g_string_append(text, RUN_STATE_NAMES[run->state]);
        if (run->started_at && run->finished_at)
            g_string_append_printf(text, " after %s",
                                   duration_format_rough(run->finished_at - run->started_at).text);
        if (run->due_count > 1)
            g_string_append_printf(text, ", %" G_GINT64_FORMAT " due times", run->due_count);
    }
}

void journal_run(Journal *journal, const Run *run)
{
    g_autoptr(GString) text = g_string_new(NULL);
    g_string_printf(text, "%s: run %" G_GINT64_FORMAT " ", run->job, run->id);
    describe_event(text, run);
    if (run->message && run->state != RUN_RUNNING) {
        g_autofree char *message = terminal_clean(run->message);
        g_string_append_printf(text, ": %s", message);
    }
    add_line(journal, run_state_is_failure(run->state) || run->state == RUN_MISSED, text->str, run);
}

void journal_unusable(Journal *journal, const GPtrArray *records)
{
    g_autoptr(json_t) told = g_steal_pointer(&journal->unusable);
    journal->unusable = json_object();
    for (guint i = 0; i < MIN(records->len, MAX_UNUSABLE_NAMED); i++) {
        const JobRecord *record = records->pdata[i];
        g_autofree char *name = terminal_clean(record->name), *why = terminal_clean(record->error);
        if (g_strcmp0(json_member_text(told, name), why) != 0)
            journal_warn(journal, "%s cannot be used, and does not run: %s", name, why);
        json_object_set_new(journal->unusable, name, json_text(why));
    }
    if (records->len > MAX_UNUSABLE_NAMED && records->len != journal->unusable_count)
        journal_warn(journal, "%u jobs in all cannot be used", records->len);
    if (records->len == 0 && journal->unusable_count > 0)
        journal_warn(journal, "Every job can be used again");
    journal->unusable_count = records->len;
}
