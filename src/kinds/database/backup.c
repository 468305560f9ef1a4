/* The `backup` kind. A SQLite file or Duly's store is copied by one task. A server's database goes
 * through steps: a task makes the file, a command fills it, for PostgreSQL another reads it back,
 * and a task publishes it. */
#include "base/file.h"
#include "kinds/commands.h"
#include "kinds/database/backup_folder.h"
#include "kinds/database/driver.h"
#include "kinds/database/dump.h"
#include "kinds/database/sqlite.h"
#include "kinds/secrets.h"
#include "kinds/tasks.h"
#include "store/copy.h"
#include "store/postgres.h"

#include <sys/stat.h>
#include <unistd.h>

static const char *const EXTENSIONS[] = {
    [SQL_SQLITE] = "db", [SQL_POSTGRES] = "dump", [SQL_MYSQL] = "sql"};

static char *folder_of(const Task *task, GError **error)
{
    return task_path(task, task_facts(task)->job->backup.folder, error);
}

/* The format of the copy. Duly's store becomes a SQLite file wherever it is. */
static SqlDialect dialect_of(const Call *call)
{
    const char *name = call->job->backup.connection;
    return name ? sql_dialect_of_url(secrets_connection(call, name).url) : SQL_SQLITE;
}

static bool prepare(Task *task, GError **error)
{
    const TaskFacts *facts = task_facts(task);
    g_autofree char *folder = folder_of(task, error);
    return folder && backup_folder_prepare(folder, facts->job, facts->run, error);
}

/* Once the file has its name the backup is made, so a failure to prune only marks the run. */
static bool publish(Task *task, SqlDialect dialect, GError **error)
{
    const TaskFacts *facts = task_facts(task);
    g_autofree char *folder = folder_of(task, error);
    if (!folder)
        return false;
    g_autofree char *partial = backup_partial_path(folder, facts->run);
    g_autofree char *name = backup_final_name(facts->run, g_get_real_time(), EXTENSIONS[dialect]);
    g_autofree char *path = g_build_filename(folder, name, NULL);
    if ((dialect == SQL_MYSQL && !dump_check_mysql(partial, error)) ||
        !file_flush(partial, error) || !task_may_go_on(task, error) ||
        !file_publish(partial, path, false, error))
        return false;

    struct stat status = {0};
    stat(path, &status);
    task_report(task, "message=Backed up %s to %s",
                facts->job->backup.connection ? facts->job->backup.connection : "Duly's store",
                path);
    task_report(task, "count.bytes=%" G_GINT64_FORMAT, (int64_t)status.st_size);
    int removed = 0;
    g_autoptr(GError) failure = NULL;
    if (!backup_folder_prune(folder, facts->job, name, &removed, &failure))
        task_report(task, "error=%s", failure->message);
    task_report(task, "count.removed=%d", removed);
    return true;
}

static bool publish_dump(Task *task, GError **error)
{
    const char *name = task_facts(task)->job->backup.connection;
    return publish(task, sql_dialect_of_url(task_connection(task, name).url), error);
}

static Connection *open_file(Task *task, const char *path, GError **error)
{
    Connection *connection = sqlite_connect(&(DeclaredConnection){.url = path}, error);
    if (connection)
        connection_attach(connection, task);
    return connection;
}

static bool copy_postgres_store(Task *task, const char *path, GError **error)
{
    g_autoptr(Db) store = task_open_store(task, error);
    DulyTime now;
    return store && db_begin(store, DB_READ, &now, error) &&
           store_back_up(store, path, true, error);
}

static bool copy(Task *task, const char *path, GError **error)
{
    const TaskFacts *facts = task_facts(task);
    const char *name = facts->job->backup.connection;
    if (!name && postgres_is_url(facts->store_location))
        return copy_postgres_store(task, path, error);
    g_autoptr(Connection) source =
        name ? connection_open(task, name, error) : open_file(task, facts->store_location, error);
    return source && sqlite_back_up(source, path, error);
}

/* The whole check needs the collations and functions of the program that made the database. */
static bool start_check(Task *task, Connection *connection, GError **error)
{
    g_autoptr(GError) failure = NULL;
    if (connection_query(connection, "PRAGMA integrity_check(1)", NULL, &failure))
        return true;
    if (failure->code != DULY_ERROR_INVALID)
        return error_set(error, failure->code, "%s", failure->message);
    sqlite_feign_collations(connection);
    task_print(task, "Only the copy's pages are checked, not its indexes: %s", failure->message);
    return connection_execute(connection, "PRAGMA ignore_check_constraints = ON", NULL, error) &&
           connection_query(connection, "PRAGMA quick_check(1)", NULL, error);
}

static bool check_integrity(Task *task, const char *path, GError **error)
{
    g_autoptr(Connection) connection = open_file(task, path, error);
    bool is_sound = connection && start_check(task, connection, error);
    const SqlValue *verdict = is_sound ? connection_next_row(connection) : NULL;
    if (verdict && !g_str_equal(verdict->data, "ok"))
        is_sound = error_set(error, DULY_ERROR_UNAVAILABLE, "%s", verdict->data);
    if (is_sound && connection_finish(connection, error))
        return true;
    g_prefix_error(error, "The copy fails its check, so the database may be damaged: ");
    return false;
}

static bool back_up_to_sqlite(Task *task, GError **error)
{
    g_autofree char *folder = folder_of(task, error);
    g_autofree char *partial = folder ? backup_partial_path(folder, task_facts(task)->run) : NULL;
    return partial && prepare(task, error) && copy(task, partial, error) &&
           check_integrity(task, partial, error) && publish(task, SQL_SQLITE, error);
}

/* The rest is on the loop's thread. */

static char *partial_of(const KindHost *host, const Call *call, GError **error)
{
    g_autofree char *folder = tasks_path(host->tasks, call->job, call->job->backup.folder, error);
    return folder ? backup_partial_path(folder, call->run) : NULL;
}

static void end(const void *host, Call *call, const Outcome *outcome)
{
    g_autofree char *partial = partial_of(host, call, NULL);
    if (partial)
        unlink(partial);
    /* The last step's times are not the run's. */
    call_end(call, &(Outcome){outcome->state, outcome->message, outcome->overrules_report,
                              .exit_code = -1, .left_files = outcome->left_files});
}

/* Ends the call unless the next step may follow. */
static bool goes_on(const KindHost *host, Call *call, const Outcome *outcome)
{
    if (outcome->state == RUN_SUCCEEDED && !call->stopping)
        return true;
    end(host, call, outcome->state == RUN_SUCCEEDED ? &(Outcome){RUN_CANCELLED} : outcome);
    return false;
}

static void on_checked(const void *context, Call *call, const Outcome *outcome,
                       const char *last_line G_GNUC_UNUSED)
{
    const KindHost *host = context;
    if (goes_on(host, call, outcome))
        tasks_start(host->tasks, call, publish_dump, end, host);
}

static void fail(const KindHost *host, Call *call, const GError *error)
{
    end(host, call, &(Outcome){RUN_FAILED, error->message, true});
}

/* Restoring to nowhere reads all the data, where --list would read only the table of contents. */
static void on_dumped(const void *context, Call *call, const Outcome *outcome,
                      const char *last_line)
{
    const KindHost *host = context;
    if (dialect_of(call) != SQL_POSTGRES) {
        on_checked(host, call, outcome, last_line);
        return;
    }
    if (!goes_on(host, call, outcome))
        return;
    g_autoptr(GError) error = NULL;
    g_autofree char *partial = partial_of(host, call, &error);
    Command check = {.argv = (const char *[]){"pg_restore", "--file=/dev/null", partial, NULL}};
    if (partial)
        commands_start(host->commands, call, &check, false, on_checked, host);
    else
        fail(host, call, error);
}

static void on_prepared(const void *context, Call *call, const Outcome *outcome)
{
    const KindHost *host = context;
    if (!goes_on(host, call, outcome))
        return;
    g_autoptr(GError) error = NULL;
    g_autofree char *partial = partial_of(host, call, &error);
    DeclaredConnection declared = secrets_connection(call, call->job->backup.connection);
    g_autoptr(Dump) dump = partial ? dump_new(&declared, call->job, partial, &error) : NULL;
    if (!dump) {
        fail(host, call, error);
        return;
    }
    Command command = {.argv = (const char **)dump->argv->pdata,
                       .env = (const char *const *)dump->env->pdata};
    commands_start(host->commands, call, &command, false, on_dumped, host);
}

static void start(const KindHost *host, Call *call)
{
    if (dialect_of(call) == SQL_SQLITE)
        tasks_start(host->tasks, call, back_up_to_sqlite, end, host);
    else
        tasks_start(host->tasks, call, prepare, on_prepared, host);
}

const Kind BACKUP_KIND = {"backup", start, kind_stop_task};
