/* The `export` kind. Each call adds a page of rows to the draft and flushes it before it reports
 * its cursor; the last one publishes the draft. */
#include "base/text.h"
#include "kinds/export/checkpoint.h"
#include "kinds/export/emptiness.h"
#include "kinds/export/layout.h"
#include "kinds/export/pages.h"
#include "kinds/export/target.h"
#include "kinds/export/template_facts.h"

#include <string.h>
#include <unistd.h>

#define WRITE_BYTES ((size_t)128 * 1024)
#define ROWS_PER_PROGRESS 100000
#define MAX_RESTARTS 10

typedef struct {
    Task *task;
    const Job *job;
    const Run *run;
    TemplateFacts facts;

    Checkpoint at;
    int64_t counted_rows, counted_replaced; /* by earlier calls */

    Target *target;
    char *draft_path;
    Draft *draft;
    Pages *pages;
    Layout *layout;
    GString *text; /* not yet in the draft */
} Chunk;

static void chunk_clear(Chunk *chunk)
{
    g_clear_pointer(&chunk->layout, layout_free);
    g_clear_pointer(&chunk->pages, pages_close);
    g_clear_pointer(&chunk->draft, draft_close);
    g_clear_pointer(&chunk->target, target_free);
    json_decref(chunk->at.position);
    g_free(chunk->draft_path);
    template_facts_clear(&chunk->facts);
    g_string_free(chunk->text, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Chunk, chunk_clear)

/* A run is free to move while its folder is empty, so that a node's death strands none. Once a move
 * has cost it its draft it leaves a file there, or two nodes could take turns at starting over. */
static bool stay_on_node(Chunk *chunk, bool stays, GError **error)
{
    if (chunk->at.restarts == 0)
        return true;
    const char *folder = task_folder(chunk->task, error);
    if (!folder)
        return false;
    g_autofree char *path = g_build_filename(folder, "export-in-progress", NULL);
    if (stays)
        return g_file_set_contents(path, "", 0, error);
    unlink(path);
    return true;
}

static bool start_over(Chunk *chunk, GError **error)
{
    task_print(chunk->task, "The unfinished file is gone or out of reach; starting over");
    json_decref(chunk->at.position);
    chunk->at = (Checkpoint){.restarts = chunk->at.restarts + 1};
    if (chunk->at.restarts > MAX_RESTARTS)
        return error_set(error, DULY_ERROR_INVALID,
                         "Something keeps removing the unfinished file from %s",
                         chunk->target->folder);
    return stay_on_node(chunk, true, error);
}

static bool open_draft(Chunk *chunk, GError **error)
{
    bool gzip = chunk->job->exporting.gzip;
    if (chunk->at.position) {
        g_autofree char *path = target_draft_path(chunk->target, chunk->at.draft);
        chunk->draft = draft_resume(path, gzip, &chunk->at.mark);
        if (chunk->draft) {
            chunk->draft_path = g_steal_pointer(&path);
            return true;
        }
        if (!start_over(chunk, error))
            return false;
    }
    if (!task_may_go_on(chunk->task, error))
        return false;
    target_sweep(chunk->target);
    chunk->at.draft = g_random_int();
    chunk->draft_path = target_draft_path(chunk->target, chunk->at.draft);
    chunk->draft = draft_create(chunk->draft_path, gzip, error);
    return chunk->draft;
}

/* A run keeps its job's definition, but not the declarations that it names, nor the tables. */
static int64_t shape_of(const Chunk *chunk, const json_t *format)
{
    g_autofree char *columns = g_strjoinv("\n", (char **)pages_columns(chunk->pages));
    g_autofree char *templates = format ? json_to_text(format) : NULL;
    const char *url = task_connection(chunk->task, chunk->job->exporting.connection).url;
    g_autofree char *all = g_strjoin("\n", url, columns, templates, NULL);
    return (uint32_t)text_stable_hash(all, strlen(all));
}

static bool begin_page(Chunk *chunk, GError **error)
{
    const ExportSettings *settings = &chunk->job->exporting;
    chunk->pages = pages_open(chunk->task, error);
    if (!chunk->pages || !pages_begin(chunk->pages, chunk->at.position, error))
        return false;
    const json_t *format = settings->format_name
                               ? task_declared(chunk->task, DECLARED_FORMAT, settings->format_name)
                               : NULL;
    int64_t shape = shape_of(chunk, format);
    if (chunk->at.position && shape != chunk->at.shape)
        return error_set(
            error, DULY_ERROR_INVALID,
            "The query's columns, the format or the connection changed during the run");
    chunk->at.shape = shape;
    chunk->layout = layout_new(settings, format, pages_columns(chunk->pages), error);
    if (chunk->layout && !chunk->at.position)
        layout_header(chunk->layout, chunk->text, chunk->facts.values);
    return chunk->layout;
}

static void report_progress(const Chunk *chunk)
{
    task_report(chunk->task, "progress=%" G_GINT64_FORMAT, chunk->at.rows);
}

static bool write_page(Chunk *chunk, GError **error)
{
    Checkpoint *at = &chunk->at;
    for (const SqlValue *row; (row = pages_next_row(chunk->pages));) {
        layout_row(chunk->layout, chunk->text, row, at->rows++ == 0);
        if (at->rows % ROWS_PER_PROGRESS == 0)
            report_progress(chunk);
        if (chunk->text->len >= WRITE_BYTES &&
            !(task_may_go_on(chunk->task, error) && draft_write(chunk->draft, chunk->text, error)))
            return false;
    }
    g_clear_pointer(&at->position, json_decref);
    if (!pages_end(chunk->pages, &at->position, error))
        return false;
    if (!at->position) {
        template_facts_set_rows(&chunk->facts, at->rows);
        layout_footer(chunk->layout, chunk->text, chunk->facts.values);
    }
    at->replaced += layout_replaced(chunk->layout);
    return draft_flush(chunk->draft, chunk->text, !at->position, &at->mark, error);
}

/* The engine adds up the counts of all calls, so starting over takes some back. */
static void report_counts(const Chunk *chunk)
{
    const Checkpoint *at = &chunk->at;
    report_progress(chunk);
    task_report(chunk->task, "count.rows=%" G_GINT64_FORMAT, at->rows - chunk->counted_rows);
    if (at->replaced != chunk->counted_replaced)
        task_report(chunk->task, "count.replaced_characters=%" G_GINT64_FORMAT,
                    at->replaced - chunk->counted_replaced);
}

static bool would_empty_feed(const Chunk *chunk, bool *would, GError **error)
{
    if (chunk->at.rows > 0 || chunk->run->confirmed)
        return true;
    g_autoptr(GString) text = g_string_new(NULL);
    layout_header(chunk->layout, text, chunk->facts.values);
    layout_footer(chunk->layout, text, chunk->facts.values);
    return target_has_rows(chunk->target, text, would, error);
}

static bool conclude(Chunk *chunk, GError **error)
{
    const Checkpoint *at = &chunk->at;
    bool is_dry = chunk->run->dry_run, asks = false;
    g_clear_pointer(&chunk->pages, pages_close);
    if (!would_empty_feed(chunk, &asks, error))
        return false;
    if (asks) {
        task_report(chunk->task, "confirm=the query gave no rows, which would empty %s",
                    chunk->target->shown);
        return true;
    }
    if (!is_dry && !target_publish(chunk->target, chunk->draft, chunk->draft_path, error))
        return false;
    report_counts(chunk);
    task_report(chunk->task, "count.bytes=%" G_GINT64_FORMAT, at->mark.size);
    task_report(chunk->task, "progress=%" G_GINT64_FORMAT "/%" G_GINT64_FORMAT, at->rows, at->rows);
    task_report(chunk->task, "message=%s %" G_GINT64_FORMAT " row%s to %s",
                is_dry ? "Would write" : "Wrote", at->rows, text_plural(at->rows),
                chunk->target->shown);
    return true;
}

static bool go_on_later(Chunk *chunk, GError **error)
{
    if (!task_may_go_on(chunk->task, error))
        return false;
    g_autofree char *cursor = checkpoint_to_cursor(&chunk->at);
    report_counts(chunk);
    task_report(chunk->task, "cursor=%s", cursor);
    pages_keep(g_steal_pointer(&chunk->pages));
    return true;
}

static bool do_chunk(Chunk *chunk, GError **error)
{
    if (!checkpoint_read(&chunk->at, chunk->run->cursor, error))
        return false;
    chunk->counted_rows = chunk->at.rows;
    chunk->counted_replaced = chunk->at.replaced;
    chunk->target = target_new(chunk->task, chunk->facts.values, error);
    if (!chunk->target || !open_draft(chunk, error) || !begin_page(chunk, error) ||
        !write_page(chunk, error))
        return false;
    return chunk->at.position ? go_on_later(chunk, error) : conclude(chunk, error);
}

/* Whether another attempt will follow this failure, and can use the draft. */
static bool will_resume(const Chunk *chunk, const GError *failure)
{
    bool has_retry = chunk->run->failures + 1 < chunk->job->retry.attempts;
    return chunk->run->cursor &&
           (task_is_interrupted(chunk->task) || (has_retry && !task_is_stopped(chunk->task) &&
                                                 failure->code == DULY_ERROR_UNAVAILABLE));
}

static bool run_export(Task *task, GError **error)
{
    const TaskFacts *facts = task_facts(task);
    g_auto(Chunk) chunk = {task, facts->job, facts->run,
                           template_facts_gather(facts->job, facts->run),
                           .text = g_string_sized_new(WRITE_BYTES)};
    GError *failure = NULL;
    bool done = do_chunk(&chunk, &failure);
    if (done ? !chunk.at.position : !will_resume(&chunk, failure)) {
        if (chunk.draft_path)
            unlink(chunk.draft_path);
        stay_on_node(&chunk, false, NULL);
    }
    if (!done)
        g_propagate_error(error, failure);
    return done;
}

static void start(const KindHost *host, Call *call)
{
    tasks_start(host->tasks, call, run_export, NULL, NULL);
}

const Kind EXPORT_KIND = {"export", start, kind_stop_task};
