/* The `sql` kind. */
#include "base/text.h"
#include "formats/file_text.h"
#include "kinds/database/driver.h"
#include "kinds/database/rehearsal.h"

#include <sys/stat.h>

#define MAX_FILE_MIB 16
#define MAX_LISTED_ROWS 100 /* in the log */
#define MAX_NAMED_ROWS 3    /* in a check's message */
#define MAX_LISTED_VALUE_BYTES 4096

typedef struct {
    Task *task;
    const Job *job;
    Connection *connection;
    GArray *statements;
    bool only_reads;
    int64_t rows, listed_rows;
    int64_t changed, committed; /* rows: in all, and as of the last moment without a transaction */
    GString *first_rows;
} Script;

static void script_clear(Script *script)
{
    connection_close(script->connection);
    g_clear_pointer(&script->statements, g_array_unref);
    g_string_free(script->first_rows, true);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Script, script_clear)

static char *read_file(Task *task, const char *name, GError **error)
{
    g_autofree char *path = task_path(task, name, error), *text = NULL;
    struct stat status;
    gsize size = 0;
    if (!path || (stat(path, &status) != 0 && !error_set_errno(error, "Cannot read %s", path)))
        return NULL;
    if (!S_ISREG(status.st_mode) || status.st_size > MAX_FILE_MIB << 20) {
        error_set(error, DULY_ERROR_INVALID, "%s is not a file of up to %d MiB", path,
                  MAX_FILE_MIB);
        return NULL;
    }
    if (!g_file_get_contents(path, &text, &size, error))
        return NULL;
    g_autofree char *sql = file_text_decode(text, size, &(int){0}, error);
    if (!sql)
        g_prefix_error(error, "%s: ", path);
    else if (!g_utf8_validate(sql, -1, NULL))
        error_set(error, DULY_ERROR_INVALID, "%s is not UTF-8; save it as that", path);
    else
        return g_steal_pointer(&sql);
    return NULL;
}

static SqlScanner scanner_of(const Script *script, const SqlStatement *statement)
{
    return connection_scanner(script->connection, statement->sql);
}

static bool is_read(SqlScanner statement)
{
    return sql_starts_with(statement, "SELECT VALUES WITH") &&
           !sql_has_word(statement, "INSERT UPDATE DELETE INTO");
}

static bool fail_at(const Script *script, const SqlStatement *statement, GError **error)
{
    if (script->job->sql.in_transaction &&
        g_regex_match_simple("(from within|inside) a transaction", (*error)->message, G_REGEX_RAW,
                             0)) {
        g_autoptr(GError) cause = g_steal_pointer(error);
        error_set(error, DULY_ERROR_INVALID, "%s; give the job `transaction: false`",
                  cause->message);
    }
    const char *file = script->job->sql.file;
    g_prefix_error(error, "%s, line %d: ", file ? file : "The script", statement->line);
    return false;
}

/* Finds what it can before any statement has run. */
static bool prepare(Script *script, const char *text, GError **error)
{
    const char *name = script->job->sql.file ? script->job->sql.file : "The script";
    connection_set_params(script->connection, script->job->sql.params);
    script->statements = sql_split(connection_scanner(script->connection, text), error);
    if (!script->statements) {
        g_prefix_error(error, "%s, ", name);
        return false;
    }
    script->only_reads = true;
    for (guint i = 0; i < script->statements->len; i++) {
        const SqlStatement *statement = &g_array_index(script->statements, SqlStatement, i);
        g_autofree char *bound = connection_bind(script->connection, statement->sql, NULL, error);
        if (!bound)
            return fail_at(script, statement, error);
        script->only_reads &= is_read(scanner_of(script, statement));
    }
    return script->statements->len > 0 ||
           error_set(error, DULY_ERROR_INVALID, "%s has no statement", name);
}

/* A value is left out rather than cut, since half a secret would escape the mask. */
static void list_row(Script *script, const SqlValue *row)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (int i = 0; i < connection_column_count(script->connection); i++) {
        g_string_append_printf(line, "%s%s=", i ? ", " : "",
                               connection_column_name(script->connection, i));
        if (row[i].type == SQL_BYTES || row[i].size > MAX_LISTED_VALUE_BYTES)
            g_string_append_printf(line, "(%zu bytes)", row[i].size);
        else
            g_string_append(line, row[i].type == SQL_NULL ? "NULL" : row[i].data);
    }
    task_print(script->task, "%s", line->str);
    if (script->listed_rows < MAX_NAMED_ROWS)
        g_string_append_printf(script->first_rows, "%s%s", script->listed_rows ? "; " : ": ",
                               line->str);
    script->listed_rows++;
}

static bool execute(Script *script, const SqlStatement *statement, GError **error)
{
    if (!connection_query(script->connection, statement->sql, NULL, error))
        return false;
    for (const SqlValue *row; (row = connection_next_row(script->connection)); script->rows++)
        if (script->listed_rows < MAX_LISTED_ROWS)
            list_row(script, row);
    if (!connection_finish(script->connection, error))
        return false;
    script->rows += script->connection->skipped_rows;
    script->changed += connection_affected_rows(script->connection);
    if (connection_in_transaction(script->connection))
        return true;
    if (sql_starts_with(scanner_of(script, statement), "ROLLBACK ABORT"))
        script->changed = script->committed;
    script->committed = script->changed;
    return true;
}

static bool is_begin(SqlScanner statement)
{
    SqlToken first = sql_scan(&statement);
    return sql_token_is(first, "BEGIN")
               ? !sql_starts_with(statement, "NOT")
               : sql_token_is(first, "START") && sql_starts_with(statement, "TRANSACTION");
}

/* These say how the transaction is to behave, and are ignored or refused inside it. */
static bool precedes_transaction(SqlScanner statement)
{
    if (statement.dialect == SQL_MYSQL)
        return sql_starts_with(statement, "SET") && sql_has_word(statement, "TRANSACTION");
    return sql_starts_with(statement, "PRAGMA") && sql_has_word(statement, "FOREIGN_KEYS");
}

/* After a script's own COMMIT, or one that MySQL makes by itself, a new transaction begins. */
static bool run_statement(Script *script, const SqlStatement *statement, GError **error)
{
    Connection *connection = script->connection;
    SqlScanner scanner = scanner_of(script, statement);
    bool is_inside = connection_in_transaction(connection);
    if (script->job->sql.in_transaction && is_inside && is_begin(scanner))
        return true;
    bool must_begin = script->job->sql.in_transaction && !is_inside && !is_begin(scanner) &&
                      !precedes_transaction(scanner);
    return (!must_begin ||
            connection_begin(connection, script->only_reads ? SQL_DEFERRED : SQL_WRITE, error)) &&
           task_may_go_on(script->task, error) && execute(script, statement, error);
}

static bool run_statements(Script *script, GError **error)
{
    bool is_check = script->job->sql.fails_if_rows;
    for (guint i = 0; i < script->statements->len; i++) {
        const SqlStatement *statement = &g_array_index(script->statements, SqlStatement, i);
        if (is_check && script->rows > 0 && !is_read(scanner_of(script, statement)))
            break;
        if (!run_statement(script, statement, error))
            return fail_at(script, statement, error);
    }
    if (script->rows > script->listed_rows)
        task_print(script->task, "... and %" G_GINT64_FORMAT " more",
                   script->rows - script->listed_rows);
    if (is_check || script->rows > 0)
        task_report(script->task, "count.%s=%" G_GINT64_FORMAT, is_check ? "found" : "rows",
                    script->rows);
    return !is_check || script->rows == 0 ||
           error_set(error, DULY_ERROR_CONFLICT, "The check found %" G_GINT64_FORMAT " row%s%s%s",
                     script->rows, text_plural(script->rows), script->first_rows->str,
                     script->listed_rows > MAX_NAMED_ROWS ? "; ..." : "");
}

static bool conclude(Script *script, GError **error)
{
    Connection *connection = script->connection;
    if (task_facts(script->task)->run->dry_run)
        return rehearsal_end(connection, script->statements, error);
    if (!connection_in_transaction(connection))
        return true;
    if (!script->job->sql.in_transaction)
        return error_set(error, DULY_ERROR_INVALID,
                         "The script began a transaction and did not commit it");
    if (connection_commit(connection, error))
        return true;
    g_prefix_error(error, "The commit failed: ");
    return false;
}

static bool run_script(Task *task, GError **error)
{
    const Job *job = task_facts(task)->job;
    g_auto(Script) script = {task, job, .first_rows = g_string_new(NULL)};
    g_autofree char *text =
        job->sql.file ? read_file(task, job->sql.file, error) : g_strdup(job->sql.script);
    script.connection = text ? connection_open(task, job->sql.connection, error) : NULL;
    if (!script.connection || !prepare(&script, text, error))
        return false;
    if (task_facts(task)->run->dry_run &&
        !rehearsal_check(script.connection, script.statements, error)) {
        g_prefix_error(error, "No dry run was made: ");
        return false;
    }
    bool succeeded = run_statements(&script, error) && conclude(&script, error);
    connection_rollback(script.connection);
    if (!script.only_reads)
        task_report(task, "count.changed=%" G_GINT64_FORMAT,
                    succeeded ? script.changed : script.committed);
    return succeeded;
}

static void start(const KindHost *host, Call *call)
{
    tasks_start(host->tasks, call, run_script, NULL, NULL);
}

const Kind SQL_KIND = {"sql", start, kind_stop_task};
