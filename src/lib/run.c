/* A call, as its handler sees it. */
#include "kinds/facts.h"
#include "kinds/task.h"
#include "lib/instance.h"

#define MAX_CURSOR_BYTES 65536 /* about as much as a command can report */

/* What changes behind a DulyRun, even one that is const. */
typedef struct {
    GMutex lock;
    GHashTable *texts; /* lent to the handler */
    char *cause;
    bool is_refusal;
} Notes;

struct DulyRun {
    Task *task;
    const TaskFacts *facts;
    Notes *notes;
};

static _Thread_local bool is_handler_thread;

bool run_is_on_this_thread(void)
{
    return is_handler_thread;
}

bool run_handle(const Application *application, Task *task, GError **error)
{
    Notes notes = {0};
    DulyRun run = {task, task_facts(task), &notes};
    const Handler *handler =
        g_hash_table_lookup(((const Duly *)application)->handlers, run.facts->job->handler);
    if (!handler)
        return error_set(error, DULY_ERROR_NOT_FOUND, "The application has no handler \"%s\"",
                         run.facts->job->handler);
    is_handler_thread = true;
    /* A failure that was declared stands, whatever is returned. */
    bool succeeded = handler->function(&run, handler->context) && !notes.cause;
    if (notes.is_refusal)
        task_refuse(task);
    if (!succeeded)
        error_set(error, DULY_ERROR_CONFLICT, "%s",
                  notes.cause ? notes.cause : "The handler failed, and gave no reason");
    g_clear_pointer(&notes.texts, g_hash_table_unref);
    g_free(notes.cause);
    return succeeded;
}

/* Takes `text`, and keeps it until the handler returns. Asking again costs no more memory. */
static const char *lend(const DulyRun *run, char *text)
{
    Notes *notes = run->notes;
    g_mutex_lock(&notes->lock);
    if (!notes->texts)
        notes->texts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    char *kept = g_hash_table_lookup(notes->texts, text);
    if (kept)
        g_free(text);
    else
        g_hash_table_add(notes->texts, kept = text);
    g_mutex_unlock(&notes->lock);
    return kept;
}

const char *duly_run_job(const DulyRun *run)
{
    return run->facts->run->job;
}

int64_t duly_run_id(const DulyRun *run)
{
    return run->facts->run->id;
}

int64_t duly_run_attempt(const DulyRun *run)
{
    return run->facts->run->attempt;
}

int64_t duly_run_due_at(const DulyRun *run)
{
    return run->facts->run->due_at / DULY_SECOND;
}

int64_t duly_run_last_success_at(const DulyRun *run)
{
    return run->facts->last_success_at ? run->facts->last_success_at / DULY_SECOND : DULY_NO_TIME;
}

const char *duly_run_idempotency_key(const DulyRun *run)
{
    return lend(run, facts_idempotency_key(run->facts->run));
}

const char *duly_run_args(const DulyRun *run)
{
    const json_t *args = run->facts->job->handler_args;
    return args ? lend(run, json_to_text(args)) : "{}";
}

const char *duly_run_arg(const DulyRun *run, const char *name)
{
    const json_t *value = json_object_get(run->facts->job->handler_args, name);
    return !value || json_is_string(value) ? json_string_value(value)
                                           : lend(run, json_to_text(value));
}

const char *duly_run_user(const DulyRun *run)
{
    return run->facts->job->as.user;
}

const char *duly_run_password(const DulyRun *run)
{
    return task_text(run->task, &run->facts->job->as.password);
}

const char *duly_run_cursor(const DulyRun *run)
{
    return run->facts->run->cursor;
}

int64_t duly_run_limit(const DulyRun *run)
{
    return run->facts->chunk_size;
}

bool duly_run_is_dry(const DulyRun *run)
{
    return run->facts->run->dry_run;
}

bool duly_run_is_confirmed(const DulyRun *run)
{
    return run->facts->run->confirmed;
}

/* It reads the clock itself, so that a process which was frozen learns of it at once. */
bool duly_run_is_cancelled(const DulyRun *run)
{
    return task_is_stopped(run->task) || !task_may_go_on(run->task, NULL);
}

/* Declares `text`, made from the function's `format` and what follows it. */
#define FORMAT_TEXT(format)                                                                        \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    g_autofree char *text = g_strdup_vprintf(format, arguments);                                   \
    va_end(arguments)

void duly_run_log(DulyRun *run, const char *format, ...)
{
    FORMAT_TEXT(format);
    task_print(run->task, "%s", text);
}

void duly_run_progress(DulyRun *run, int64_t done, int64_t total)
{
    task_report(run->task, "progress=%" G_GINT64_FORMAT "/%" G_GINT64_FORMAT, done, total);
}

void duly_run_count(DulyRun *run, const char *name, int64_t count)
{
    task_report(run->task, "count.%s=%" G_GINT64_FORMAT, name, count);
}

void duly_run_message(DulyRun *run, const char *format, ...)
{
    FORMAT_TEXT(format);
    task_report(run->task, "message=%s", text);
}

void duly_run_error(DulyRun *run, const char *format, ...)
{
    FORMAT_TEXT(format);
    task_report(run->task, "error=%s", text);
}

/* A cursor that is lost would pass for work that is complete. */
bool duly_run_continue(DulyRun *run, const char *cursor)
{
    if (!*cursor || strlen(cursor) > MAX_CURSOR_BYTES || !g_utf8_validate(cursor, -1, NULL))
        return duly_run_fail(run, "The handler's cursor is not UTF-8 of 1 to %d bytes",
                             MAX_CURSOR_BYTES);
    task_report(run->task, "cursor=%s", cursor);
    return true;
}

bool duly_run_ask(DulyRun *run, const char *format, ...)
{
    FORMAT_TEXT(format);
    task_report(run->task, "confirm=%s", text);
    return true;
}

static bool fail(DulyRun *run, const char *cause, bool is_refusal)
{
    g_mutex_lock(&run->notes->lock);
    run_set_text(&run->notes->cause, cause);
    run->notes->is_refusal = is_refusal;
    g_mutex_unlock(&run->notes->lock);
    return false;
}

bool duly_run_fail(DulyRun *run, const char *format, ...)
{
    FORMAT_TEXT(format);
    return fail(run, text, false);
}

bool duly_run_refuse(DulyRun *run, const char *format, ...)
{
    FORMAT_TEXT(format);
    g_autofree char *cause = g_strconcat("Refused: ", text, NULL);
    return fail(run, cause, true);
}
