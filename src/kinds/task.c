#include "kinds/task_internal.h"

#include "base/duration.h"
#include "base/file.h"
#include "engine/ending.h"
#include "kinds/secrets.h"
#include "model/declarations.h"
#include "store/opening.h"
#include "store/uploads.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

/* A task waits while the loop is this far behind with its output. */
#define MAX_PENDING_BYTES ((size_t)256 * 1024)

const TasksOptions *task_node_options(const Task *task)
{
    return &task->tasks->options;
}

const TaskFacts *task_facts(const Task *task)
{
    return &task->facts;
}

const void *task_context(const Task *task)
{
    return task->context;
}

void task_refuse(Task *task)
{
    task->outcome.was_refused = true;
}

const char *task_text(const Task *task, const TextOrSecret *value)
{
    return secrets_text(task->call, *value);
}

const json_t *task_declared(const Task *task, DeclarationKind kind, const char *name)
{
    return declared_find(task->call->declared, kind, name);
}

DeclaredConnection task_connection(const Task *task, const char *name)
{
    return secrets_connection(task->call, name);
}

static Account *account_for_files(const Tasks *tasks, GError **error)
{
    g_autoptr(Account) account = account_for_job(NULL, &tasks->options.run_as, error);
    if (!account || !account->needs_switch)
        return g_steal_pointer(&account);
    error_set(error, DULY_ERROR_CONFLICT,
              "This job would use files as root, for a store that belongs to %s; run Duly as %s",
              account->name, account->name);
    return NULL;
}

bool tasks_may_use_files(const Tasks *tasks, GError **error)
{
    g_autoptr(Account) account = account_for_files(tasks, error);
    return account;
}

/* Even to read one and close it would drop all of this process's locks on the store. */
static bool is_part_of_store(const Tasks *tasks, const char *path)
{
    static const char *const suffixes[] = {"", "-shm", "-wal"};
    g_autofree char *store = realpath(tasks->options.store_location, NULL);
    for (size_t i = 0; store && i < G_N_ELEMENTS(suffixes); i++) {
        g_autofree char *part = g_strconcat(store, suffixes[i], NULL);
        if (file_is_same(path, part))
            return true;
    }
    return false;
}

static char *resolve(const Account *account, const Job *job, const char *path)
{
    if (*path == '/')
        return g_strdup(path);
    g_autofree char *relative = g_build_filename(job->dir ? job->dir : "~", path, NULL);
    const char *whole = *path == '~' ? path : relative;
    return *whole == '~' ? g_build_filename(account->home, whole + 1, NULL) : g_strdup(whole);
}

char *tasks_path(const Tasks *tasks, const Job *job, const char *path, GError **error)
{
    g_autoptr(Account) account = account_for_files(tasks, error);
    g_autofree char *whole = account ? resolve(account, job, path) : NULL;
    if (!whole || !is_part_of_store(tasks, whole))
        return g_steal_pointer(&whole);
    error_set(error, DULY_ERROR_INVALID, "%s is Duly's store, which no job may use as a file",
              whole);
    return NULL;
}

bool task_may_use_files(const Task *task, GError **error)
{
    return tasks_may_use_files(task->tasks, error);
}

char *task_path(const Task *task, const char *path, GError **error)
{
    return tasks_path(task->tasks, task->facts.job, path, error);
}

const char *task_folder_path(Task *task)
{
    if (!task->folder)
        task->folder =
            g_strdup_printf("%s/%" G_GINT64_FORMAT, task->tasks->options.runs_folder, task->run.id);
    return task->folder;
}

const char *task_folder(Task *task, GError **error)
{
    if (!task_may_use_files(task, error))
        return NULL;
    if (mkdir(task_folder_path(task), 0700) != 0 && errno != EEXIST) {
        error_set_errno(error, "Cannot create %s", task->folder);
        return NULL;
    }
    task->may_have_files = true;
    return task->folder;
}

Db *task_open_store(const Task *task, GError **error)
{
    return store_open(task->facts.store_location, NULL, error);
}

static bool copy_pieces(Task *task, Db *db, const Upload *upload, FILE *file, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    for (int64_t start = 0; start < upload->size; start += bytes->len) {
        if (!task_may_go_on(task, error))
            return false;
        store_uploads_read(db, upload->id, start, bytes);
        if (bytes->len == 0)
            return error_set(error, DULY_ERROR_UNAVAILABLE, "Part of the upload is missing");
        if (fwrite(bytes->data, 1, bytes->len, file) != bytes->len)
            return error_set_errno(error, "Cannot copy the upload");
    }
    return true;
}

static bool copy_upload(Task *task, Db *db, const char *name, const char *path, GError **error)
{
    Upload upload =
        name ? store_uploads_find(db, name) : store_uploads_of_run(db, task->facts.run->id);
    if (!upload.id && name)
        return error_set(error, DULY_ERROR_NOT_FOUND,
                         "There is no upload \"%s\"; add it with `duly upload add %s FILE`", name,
                         name);
    if (!upload.id)
        return error_set(error, DULY_ERROR_NOT_FOUND, "No file came with the run");
    if (!upload.is_stored)
        return error_set(error, DULY_ERROR_CONFLICT,
                         "The file that came with the run is no longer kept");
    FILE *file = fopen(path, "we");
    if (!file)
        return error_set_errno(error, "Cannot create %s", path);
    bool copied = copy_pieces(task, db, &upload, file, error);
    if (fclose(file) != 0 && copied)
        return error_set_errno(error, "Cannot write %s", path);
    return copied;
}

/* In one transaction, so that an upload that is replaced meanwhile is still read whole. */
bool task_copy_upload(Task *task, const char *name, const char *path, GError **error)
{
    g_autoptr(Db) db = task_may_use_files(task, error) ? task_open_store(task, error) : NULL;
    DulyTime now;
    if (!db || !db_begin(db, DB_READ, &now, error))
        return false;
    g_autoptr(GError) failure = NULL;
    bool copied = copy_upload(task, db, name, path, &failure);
    if (!db_commit(db, false, error))
        return false;
    if (!copied)
        g_propagate_error(error, g_steal_pointer(&failure));
    return copied;
}

/* Takes the lock. A task that has been told to stop never waits, and may lose output instead. */
static bool reserve(Task *task, size_t size)
{
    Tasks *tasks = task->tasks;
    g_mutex_lock(&tasks->lock);
    if (!task->output) {
        task->output = g_string_new(NULL);
        task->reports = g_ptr_array_new_with_free_func(g_free);
    }
    while (task->pending_bytes >= MAX_PENDING_BYTES && !task->stop)
        g_cond_wait(&tasks->output_taken, &tasks->lock);
    if (task->pending_bytes >= 2 * MAX_PENDING_BYTES && task->stop)
        return false;
    if (task->pending_bytes == 0)
        tasks_wake_loop(tasks);
    task->pending_bytes += size;
    return true;
}

void task_write(Task *task, const char *data, size_t size)
{
    if (reserve(task, size))
        g_string_append_len(task->output, data, (gssize)size);
    g_mutex_unlock(&task->tasks->lock);
}

void task_print(Task *task, const char *format, ...)
{
    g_autoptr(GString) line = g_string_new(NULL);
    va_list arguments;
    va_start(arguments, format);
    g_string_append_vprintf(line, format, arguments);
    va_end(arguments);
    if (!g_str_has_suffix(line->str, "\n"))
        g_string_append_c(line, '\n');
    task_write(task, line->str, line->len);
}

/* No line is ever lost, since a lost cursor would pass for work that is complete. */
void task_report(Task *task, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    reserve(task, strlen(line));
    if (g_str_has_prefix(line, "cursor="))
        task->has_cursor = line[strlen("cursor=")];
    task->has_question |= g_str_has_prefix(line, "confirm=");
    g_ptr_array_add(task->reports, line);
    g_mutex_unlock(&task->tasks->lock);
}

bool task_is_stopped(const Task *task)
{
    return g_atomic_int_get(&task->stop) != STOP_NONE;
}

bool task_is_interrupted(const Task *task)
{
    return g_atomic_int_get(&task->stop) == STOP_LEASE;
}

bool task_may_go_on(Task *task, GError **error)
{
    g_mutex_lock(&task->tasks->lock);
    task_check_clock(task, g_get_monotonic_time());
    StopCause cause = task->stop;
    g_mutex_unlock(&task->tasks->lock);
    if (cause == STOP_TIMEOUT)
        return error_set(error, DULY_ERROR_CONFLICT, "Timed out after %s",
                         duration_format(task->facts.job->timeout_us).text);
    return cause == STOP_NONE || error_set(error, DULY_ERROR_CONFLICT, "%s",
                                           cause == STOP_LEASE ? MESSAGE_ABANDONED : "Stopped");
}

void task_on_stop(Task *task, TaskCancel cancel, void *data)
{
    GMutex *lock = &task->tasks->lock;
    g_mutex_lock(lock);
    if (task->canceller) {
        g_mutex_unlock(lock);
        g_thread_join(task->canceller);
        g_mutex_lock(lock);
    }
    task->canceller = NULL;
    task->cancel = cancel;
    task->cancel_data = data;
    task_cancel_if_stopped(task);
    g_mutex_unlock(lock);
}

void task_keep(Task *task, void *state, GDestroyNotify destroy)
{
    const Run *run = task->facts.run;
    Kept kept = {state, destroy, run->id, run->attempt, run->chunk + 1};
    kept_free(task->left);
    task->left = g_memdup2(&kept, sizeof kept);
}

void *task_take_kept(Task *task)
{
    return task->inherited ? g_steal_pointer(&task->inherited->state) : NULL;
}
