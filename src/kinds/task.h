/* A Call that is carried out inside this process, on a worker thread, so that the loop never waits
 * for it. A kind's function gets a Task, and reaches the run only through it.
 *
 *     static void start(const KindHost *host, Call *call)
 *     {
 *         tasks_start(host->tasks, call, run_script, NULL, NULL);
 *     }
 *     const Kind SQL_KIND = {"sql", start, kind_stop_task};
 */
#pragma once

#include "kinds/kind.h"

/* Does one call's work. With true the call has succeeded, and what it reported decides the rest:
 * "error=", "cursor=" and "confirm=" mean what they mean from a command. With false it has failed,
 * with the error's message; or, if it was told to stop, for that reason. */
typedef bool (*TaskFunction)(Task *task, GError **error);

/* Called on the loop's thread. */
typedef void (*TaskDone)(const void *context, Call *call, const Outcome *outcome);

/* Leads to one call of `done` or, if that is NULL, of call_end. */
void tasks_start(Tasks *tasks, Call *call, TaskFunction function, TaskDone done,
                 const void *context);

/* Says whether the call has a task. */
bool tasks_stop(Tasks *tasks, Call *call);

/* Kind.stop for a kind that is a task. */
void kind_stop_task(const KindHost *host, Call *call);

/* The rest is for the task's function. What it returns without a word on freeing is the task's, and
 * lasts until the function returns. */

typedef struct {
    const Job *job;
    const Run *run; /* as it was claimed: id, attempt, chunk, cursor, dry_run, confirmed, due_at */
    DulyTime last_success_at; /* or 0 */
    int64_t chunk_size;
    bool is_first;              /* of its attempt */
    const char *store_location; /* of Duly's own store: a path or a URL */
} TaskFacts;

const TaskFacts *task_facts(const Task *task);

/* What tasks_start was given. */
const void *task_context(const Task *task);

/* If the function then fails, its run is not tried again. */
void task_refuse(Task *task);

/* Secrets and declarations. A call whose job names one that is missing fails before it starts. */

/* The text, or the secret's value; NULL if the job gives neither. */
const char *task_text(const Task *task, const TextOrSecret *value);

typedef struct {
    const char *name;
    const char *url;      /* postgresql://, postgres://, mysql://, mariadb:// or an absolute path */
    const char *password; /* or NULL; it overrules one in the URL */
} DeclaredConnection;

/* `name` must have been read by read_connection_name. */
DeclaredConnection task_connection(const Task *task, const char *name);

/* The canonical value of something that the job names, such as a format. */
const json_t *task_declared(const Task *task, DeclarationKind kind, const char *name);

/* Files */

/* Fails where a command would have to switch user: a root node must not touch files as root for a
 * store that is another account's. To be asked before any local file is used, a SQLite connection
 * included. task_path and task_folder ask it themselves. */
bool task_may_use_files(const Task *task, GError **error);

/* The absolute form of a path that read_path took, to be freed. */
char *task_path(const Task *task, const char *path, GError **error);

/* The run's folder, which is made if need be and removed after the call if it is empty. A run that
 * leaves files in it stays on this node. */
const char *task_folder(Task *task, GError **error);

/* Copies a kept upload or, if `name` is NULL, the one that came with the run, to a new file at
 * `path`. DULY_ERROR_NOT_FOUND if there is none, and then no file is made. */
bool task_copy_upload(Task *task, const char *name, const char *path, GError **error);

/* A connection of the task's own to Duly's store, for db_close. */
Db *task_open_store(const Task *task, GError **error);

/* Output. Any thread may call these while the function runs. Secrets are masked. */

void task_write(Task *task, const char *data, size_t size);

/* Adds a line to the log. */
void task_print(Task *task, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* One line of a report, such as "count.created=120". */
void task_report(Task *task, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Stopping. A task is told to stop when its run is cancelled, at its job's `timeout`, and when its
 * lease has not been renewed in time, even if the loop is stuck. */

/* One atomic read, cheap enough for every row. */
bool task_is_stopped(const Task *task);

/* Whether that was for its lease, after which a job that always resumes needs its files again. */
bool task_is_interrupted(const Task *task);

/* False, with an error, once it has been told to stop. It reads the clock itself, so it is also the
 * fence: ask just before committing or publishing. */
bool task_may_go_on(Task *task, GError **error);

/* Has `cancel` called once, on a thread of its own, when the task is told to stop or if it already
 * has been. It may block briefly, and must not use the task. Setting another, or NULL, first waits
 * for a call in progress, so `data` may be freed afterwards. It must be NULL again by the time that
 * `data` is gone. */
typedef void (*TaskCancel)(void *data);
void task_on_stop(Task *task, TaskCancel cancel, void *data);

/* Between chunks */

/* Leaves `state`, such as an open connection, for the run's next chunk. `destroy` is called, on any
 * thread, unless this call succeeds with a cursor and the next chunk of the same attempt starts in
 * this process within TASK_KEPT_US. */
#define TASK_KEPT_US (5 * DULY_SECOND)
void task_keep(Task *task, void *state, GDestroyNotify destroy);

/* What the chunk just before this one left, which is now the caller's; or NULL. */
void *task_take_kept(Task *task);
