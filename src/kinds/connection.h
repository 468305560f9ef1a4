/* A job's connection to SQLite, PostgreSQL or MySQL. Calls block, so it belongs on a worker thread,
 * and to one thread at a time. All text is UTF-8.
 *
 * Errors: DULY_ERROR_INVALID where the database refuses a statement or a value, DULY_ERROR_CONFLICT
 * for a broken constraint, DULY_ERROR_UNAVAILABLE for the rest. After any of them a transaction is
 * good only for rolling back, whole or to a savepoint. */
#pragma once

#include "kinds/task.h"

#define CONNECTION_CONNECT_SECONDS 10

/* How long a statement waits for another writer of a SQLite file. */
#define CONNECTION_BUSY_US (60 * DULY_SECOND)

typedef enum {
    SQL_SQLITE,
    SQL_POSTGRES,
    SQL_MYSQL,
} SqlDialect;

/* Values are text in both directions, apart from SQL_BYTES. The type says how to read the text. */
typedef enum {
    SQL_NULL,
    SQL_TEXT,      /* and every type that has no name here */
    SQL_INTEGER,   /* -12 */
    SQL_DECIMAL,   /* -12.50; PostgreSQL also has NaN and Infinity */
    SQL_FLOAT,     /* -12.5 or 1e+20, with the digits that give the same value back; likewise */
    SQL_BOOLEAN,   /* true or false; as a parameter also 1 or 0. Only PostgreSQL returns it */
    SQL_BYTES,     /* the bytes themselves */
    SQL_DATE,      /* 2027-03-01 */
    SQL_TIME,      /* 02:30:00 */
    SQL_TIMESTAMP, /* 2027-03-01 02:30:00, perhaps with a fraction and an offset */
    SQL_JSON,
    SQL_INSTANT, /* only the run's times have it; see connection_attach */
} SqlType;

/* A value of a row can be bound again, also from a copy of its type and text, and equals itself. */
typedef struct {
    SqlType type;
    const char *data; /* in a row it is followed by a NUL, and is "" for SQL_NULL */
    size_t size;
} SqlValue;

static inline SqlValue sql_value(SqlType type, const char *text)
{
    return text ? (SqlValue){type, text, strlen(text)} : (SqlValue){SQL_NULL, "", 0};
}

/* The value for `:name`. A list of them ends with one that has no name. */
typedef struct {
    const char *name;
    SqlValue value;
} SqlParameter;

typedef struct Connection Connection;

/* Opens the connection that the task's job names, attached to the task. */
Connection *connection_open(Task *task, const char *name, GError **error);

/* Attached to no task. The caller answers for what task_may_use_files would ask. */
Connection *connection_open_declared(const DeclaredConnection *declared, GError **error);

/* Rolls back what is not committed. Any thread may close a connection that is not attached. */
void connection_close(Connection *connection);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Connection, connection_close)

/* While it is attached, notices go to the task's log; a stop cancels the statement on the server
 * (through task_on_stop, which nothing else may then use) and fails all later ones; and statements
 * may use the facts of the run: :job, :run_id, :attempt, :due_at, :last_success_at, :dry_run and
 * :confirmed. Attach NULL before task_keep, and the new task after task_take_kept. */
void connection_attach(Connection *connection, Task *task);

/* More parameters for all later statements, from the object that read_sql_params made, or NULL. */
void connection_set_params(Connection *connection, const json_t *params);

SqlDialect connection_dialect(const Connection *connection);

/* One name, quoted; and a table's, in which a dot separates the schema. To be freed. */
char *connection_quote(const Connection *connection, const char *name);
char *connection_quote_table(const Connection *connection, const char *table);

/* A user's query without its final semicolon and the comments around it, fit to stand in brackets;
 * to be freed. Fails unless the text is exactly one statement. */
char *connection_single_statement(const Connection *connection, const char *sql, GError **error);

/* Statements. `sql` is one statement. `parameters` may be NULL, and need not outlive the call. */

/* Discards any rows. */
bool connection_execute(Connection *connection, const char *sql, const SqlParameter *parameters,
                        GError **error);

/* The first value of the first row as a number; 0 if it is NULL or there is no row. */
bool connection_query_integer(Connection *connection, const char *sql,
                              const SqlParameter *parameters, int64_t *result, GError **error);

/* Rows are streamed, one in memory at a time:
 *
 *     if (!connection_query(connection, sql, NULL, error))
 *         return false;
 *     for (const SqlValue *row; (row = connection_next_row(connection));)
 *         ...
 *     return connection_finish(connection, error);
 *
 * A row lasts until the next call. NULL is the end or a failure, which connection_finish tells
 * apart; it reads and discards the rows that are left. Closing instead abandons them at once. */
bool connection_query(Connection *connection, const char *sql, const SqlParameter *parameters,
                      GError **error);
const SqlValue *connection_next_row(Connection *connection);
bool connection_finish(Connection *connection, GError **error);

/* Of the latest statement, from connection_query until the next one, even if it has no rows. */
int connection_column_count(const Connection *connection);
const char *connection_column_name(const Connection *connection, int column);

/* The rows that the latest finished statement inserted, deleted or matched for an update. */
int64_t connection_affected_rows(const Connection *connection);

/* Transactions */

typedef enum {
    SQL_READ,     /* refuses writes, and sees one snapshot */
    SQL_WRITE,    /* on SQLite it takes the file's write lock at once */
    SQL_DEFERRED, /* on SQLite it takes that lock when it first writes, so never for temp tables */
} SqlAccess;

bool connection_begin(Connection *connection, SqlAccess access, GError **error);

/* Asks the task's fence first. After a failure nothing is left to roll back. */
bool connection_commit(Connection *connection, GError **error);
void connection_rollback(Connection *connection);
bool connection_in_transaction(Connection *connection);

/* Tables */

typedef struct {
    char *name;
    char *declared; /* the type as this database writes it, such as "numeric(10,2)" */
    SqlType type;   /* also SQL_BOOLEAN for SQLite's BOOLEAN and MySQL's tinyint(1) */
    bool is_nullable;
    bool has_default;  /* or is numbered automatically */
    bool is_generated; /* cannot be written */
    bool is_primary;   /* part of the primary key */
    char *collation;   /* or NULL; SQLite does not say */
} SqlColumn;

typedef struct {
    SqlColumn *columns;
    int column_count;
    bool is_transactional; /* false for MyISAM and its like */
} SqlTable;

/* DULY_ERROR_NOT_FOUND if there is no such table. */
SqlTable *connection_describe(Connection *connection, const char *table, GError **error);
void sql_table_free(SqlTable *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SqlTable, sql_table_free)

/* Inserts many rows in the fastest way that the database has; no other statement may come between.
 * `target` is SQL: a quoted table, perhaps with its columns in brackets. A row has `column_count`
 * values, and is not used after the call. A refused row may fail any later call, and a failure ends
 * the load. Use it inside a transaction. */
bool connection_load_begin(Connection *connection, const char *target, int column_count,
                           GError **error);
bool connection_load_row(Connection *connection, const SqlValue *row, GError **error);
bool connection_load_end(Connection *connection, GError **error);
