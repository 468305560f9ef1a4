/* The `import` kind. Its first call copies the source, each call prepares a chunk, and the last one
 * applies them all. Counts and rejected rows are reported only at the end, so any call can be
 * repeated, and the whole run can start again, without counting a row twice. */
#include "kinds/import/steps.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define LOCK_POLL_US (50 * DULY_MILLISECOND)

/* What one chunk leaves for the next. Preparing needs no connection once there is a plan. */
typedef struct {
    Records *records;
    Plan *plan;
} Reader;

static void reader_free(void *data)
{
    Reader *reader = data;
    g_clear_pointer(&reader->records, records_close);
    g_clear_pointer(&reader->plan, plan_free);
    g_free(reader);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reader, reader_free)

static bool connect_to_target(Import *import, GError **error)
{
    const char *name = import_spec(task_facts(import->task)->job).connection;
    if (!import->connection)
        import->connection = connection_open(import->task, name, error);
    return import->connection;
}

static Reader *reader_new(Import *import, GError **error)
{
    const Job *job = task_facts(import->task)->job;
    g_autofree char *path = work_path(import->folder, WORK_SOURCE);
    g_autoptr(Reader) reader = g_new0(Reader, 1);
    if (!(reader->records = records_open(path, error)) || !connect_to_target(import, error))
        return NULL;
    g_autoptr(SqlTable) table =
        connection_describe(import->connection, import_spec(job).table, error);
    if (table && !table->is_transactional)
        error_set(error, DULY_ERROR_INVALID,
                  "table \"%s\" has no transactions, so a failure would leave it half changed; "
                  "convert it to InnoDB",
                  import_spec(job).table);
    else if (table)
        reader->plan =
            plan_new(job, g_steal_pointer(&table), import->connection, reader->records, error);
    return reader->plan ? g_steal_pointer(&reader) : NULL;
}

static void start_progress(Import *import)
{
    const Plan *plan = import->plan;
    import->progress = (Progress){plan->start, .plan = plan_fingerprint(plan),
                                  .decimal = plan->spec.decimal ? plan->spec.decimal : WAY_EITHER,
                                  .dates = plan->spec.dates ? plan->spec.dates : WAY_EITHER};
    g_autoptr(GString) names = g_string_new(NULL);
    for (int i = 0; i < plan->column_count; i++)
        g_string_append_printf(names, "%s%s%s", i ? ", " : "", plan->columns[i].column->name,
                               i < plan->key_count ? " (key)" : "");
    task_print(import->task, "Importing into %s: %s", plan->spec.table, names->str);
    if (plan->unused->len)
        task_print(import->task, "Not imported from the file: %s", plan->unused->str);
}

static void remove_big_files(const char *folder)
{
    work_remove(folder, WORK_SOURCE);
    work_remove(folder, WORK_PREPARED);
    work_remove(folder, WORK_DOWNLOAD);
}

static void report_cursor(Task *task, const Progress *progress)
{
    g_autofree char *cursor = progress_to_text(progress);
    task_report(task, "cursor=%s", cursor);
}

static void report_question(Task *task, const Progress *counted)
{
    task_report(task, "confirm=would delete %" PRId64 " of %" PRId64 " rows", counted->deleted,
                counted->table_rows);
}

static char *summarize(const Progress *counted)
{
    return g_strdup_printf("%" PRId64 " created, %" PRId64 " updated, %" PRId64
                           " unchanged, %" PRId64 " deleted, %" PRId64 " rejected",
                           counted->created, counted->updated, counted->unchanged, counted->deleted,
                           counted->rejected);
}

static bool report_rejected(const Import *import, GError **error)
{
    g_autoptr(FILE) rejected = work_read(import->folder, WORK_REJECTED, error);
    if (!rejected)
        return false;
    g_autofree char *line = NULL;
    size_t room = 0;
    for (int i = 0; i < CALL_MAX_ERRORS && getline(&line, &room, rejected) > 0; i++)
        task_report(import->task, "error=%s", g_strchomp(line));
    task_print(import->task, "All rejected rows are listed in %s/" WORK_REJECTED, import->folder);
    return true;
}

/* WORK_RESULT stays, since the store may yet fail to record this call. */
static bool conclude(const Import *import, GError **error)
{
    Task *task = import->task;
    const Progress *result = &import->progress;
    ImportSpec spec = import_spec(task_facts(task)->job);
    if (result->rejected == 0)
        work_remove(import->folder, WORK_REJECTED);
    else if (!report_rejected(import, error))
        return false;
    task_report(task, "count.read=%" PRId64, result->read);
    task_report(task, "count.created=%" PRId64, result->created);
    task_report(task, "count.updated=%" PRId64, result->updated);
    task_report(task, "count.unchanged=%" PRId64, result->unchanged);
    task_report(task, "count.deleted=%" PRId64, result->deleted);
    task_report(task, "count.rejected=%" PRId64, result->rejected);
    task_report(task, "progress=%" PRId64 "/%" PRId64, result->read, result->read);
    bool holds_back =
        result->unreadable && (spec.mode == IMPORT_REPLACE || spec.mode == IMPORT_DELETE);
    g_autofree char *summary = summarize(result);
    task_report(task, "message=%s%s", summary,
                holds_back ? "; nothing is deleted while a row's key cannot be read" : "");
    if (task_facts(task)->run->dry_run &&
        import_exceeds_threshold(&spec, result->deleted, result->table_rows))
        report_question(task, result);
    remove_big_files(import->folder);
    return true;
}

/* The number goes into the cursor, which is stored with the question. So a confirmation can never
 * be taken for that of a larger number. */
static bool apply(Import *import, GError **error)
{
    Progress prepared = import->progress;
    bool must_ask = false;
    if (!import_apply(import, &must_ask, error))
        return false;
    if (!must_ask)
        return conclude(import, error);
    g_autofree char *summary = summarize(&import->progress);
    task_print(import->task, "Nothing is changed yet. Once confirmed: %s", summary);
    prepared.asked = import->progress.deleted;
    report_cursor(import->task, &prepared);
    report_question(import->task, &import->progress);
    return true;
}

static bool prepare(Import *import, GError **error)
{
    if (!import_prepare(import, error))
        return false;
    g_autofree char *path = work_path(import->folder, WORK_SOURCE);
    struct stat source;
    /* The last hundredth stands for applying. */
    if (stat(path, &source) == 0)
        task_report(import->task, "progress=%" PRId64 "%%",
                    99 * import->progress.place.offset / MAX(source.st_size, 1));
    report_cursor(import->task, &import->progress);
    return true;
}

static bool take_step(Import *import, bool is_new, GError **error)
{
    g_autoptr(Reader) reader = task_take_kept(import->task);
    if (is_new || import->progress.is_prepared)
        g_clear_pointer(&reader, reader_free);
    if (!reader && !(reader = reader_new(import, error)))
        return false;
    import->records = reader->records;
    import->plan = reader->plan;
    if (is_new)
        start_progress(import);
    if (import->progress.plan != plan_fingerprint(import->plan))
        return error_set(error, DULY_ERROR_INVALID, "the table's columns changed during the run");
    if (import->progress.is_prepared)
        return apply(import, error);
    task_keep(import->task, g_steal_pointer(&reader), reader_free);
    return prepare(import, error);
}

/* Sets the progress to the result of an earlier call, if that one got as far as its commit. */
static bool recover_result(Import *import, bool *is_applied, GError **error)
{
    if (!work_has(import->folder, WORK_RESULT))
        return true;
    g_autofree char *path = work_path(import->folder, WORK_RESULT), *text = NULL;
    Progress result;
    if (!g_file_get_contents(path, &text, NULL, error) || !progress_from_text(text, &result, error))
        return false;
    *is_applied = result.receipt == 0;
    if (result.receipt &&
        !(connect_to_target(import, error) &&
          receipt_check(import->connection, import->task, result.receipt, is_applied, error)))
        return false;
    if (*is_applied)
        import->progress = result;
    else
        unlink(path);
    return true;
}

/* Once there is a result, only a broken constraint proves that nothing was committed. */
static bool is_the_files_fault(const Import *import, const GError *error)
{
    return !task_is_stopped(import->task) &&
           (g_error_matches(error, DULY_ERROR, DULY_ERROR_CONFLICT) ||
            (g_error_matches(error, DULY_ERROR, DULY_ERROR_INVALID) &&
             !work_has(import->folder, WORK_RESULT)));
}

static bool start_afresh(Import *import, GError **error)
{
    remove_big_files(import->folder);
    work_remove(import->folder, WORK_RESULT);
    work_remove(import->folder, WORK_REJECTED);
    return import_fetch(import->task, import->folder, error) && take_step(import, true, error);
}

/* WORK_DISCARDED holds the number of the chunk whose cursor it makes void. */
static bool is_discarded(const Import *import, const char *mark)
{
    g_autofree char *path = work_path(import->folder, WORK_DISCARDED), *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) && g_str_equal(text, mark);
}

static bool resume(Import *import, const char *cursor, GError **error)
{
    bool is_applied = false;
    if (!progress_from_text(cursor, &import->progress, error) ||
        !recover_result(import, &is_applied, error))
        return false;
    if (is_applied)
        return conclude(import, error);
    if (work_has(import->folder, WORK_SOURCE))
        return take_step(import, false, error);
    if (!import->progress.is_prepared)
        return start_afresh(import, error);
    return error_set(error, DULY_ERROR_UNAVAILABLE,
                     "the run's files are gone, so it is unknown whether they were applied; "
                     "look at the table, and start a new run");
}

/* After a failure that the file caused, a retry should see the mended file, not this copy. */
static bool advance(Import *import, GError **error)
{
    const Run *run = task_facts(import->task)->run;
    g_autofree char *mark = g_strdup_printf("%" PRId64, run->chunk);
    if (!run->cursor)
        work_remove(import->folder, WORK_DISCARDED);
    bool is_new = !run->cursor || is_discarded(import, mark);
    g_autoptr(GError) failure = NULL;
    if (is_new ? start_afresh(import, &failure) : resume(import, run->cursor, &failure))
        return true;
    if (is_new || (is_the_files_fault(import, failure) &&
                   work_put(import->folder, WORK_DISCARDED, mark, NULL))) {
        remove_big_files(import->folder);
        work_remove(import->folder, WORK_REJECTED);
    }
    g_propagate_error(error, g_steal_pointer(&failure));
    return false;
}

/* A process that was frozen past its lease may still be in the folder. */
static bool lock_folder(Task *task, int folder, GError **error)
{
    while (flock(folder, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK && !task_is_stopped(task))
        g_usleep(LOCK_POLL_US);
    return task_may_go_on(task, error);
}

static bool run_import(Task *task, GError **error)
{
    Import import = {task, task_folder(task, error)};
    if (!import.folder)
        return false;
    int folder = open(import.folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return error_set_errno(error, "cannot open %s", import.folder);
    bool is_done = lock_folder(task, folder, error) && advance(&import, error);
    g_clear_pointer(&import.connection, connection_close);
    close(folder);
    return is_done;
}

static void start(const KindHost *host, Call *call)
{
    tasks_start(host->tasks, call, run_import, NULL, NULL);
}

const Kind IMPORT_KIND = {"import", start, kind_stop_task};
