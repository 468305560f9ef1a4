/* What each database provides for kinds/connection.h, and what the code around the drivers
 * shares. */
#pragma once

#include "kinds/database/scanner.h"

/* Values that reach a driver are followed by a NUL, and last until the statement has finished. */
typedef struct {
    SqlDialect dialect;
    const char *name_quote;
    const char *begin[3]; /* by SqlAccess */

    /* Starts one statement, and names its columns with connection_add_column. */
    bool (*start)(Connection *connection, const char *sql, const SqlValue *values, size_t count,
                  GError **error);
    /* Fills Connection.row. False at the end, or with an error. */
    bool (*fetch)(Connection *connection, GError **error);
    /* Follows every start, even a failed one, once fetch has nothing more. Sets affected_rows. */
    bool (*finish)(Connection *connection, GError **error);
    bool (*in_transaction)(Connection *connection);
    bool (*backslash_escapes)(Connection *connection);

    /* Asks the server to end the statement. Called from another thread. NULL for a driver that
     * watches Connection.is_cancelled itself. */
    void (*cancel)(Connection *connection);
    void (*close)(Connection *connection);

    /* NULL where rows are loaded by INSERTs of many rows each. */
    bool (*load_begin)(Connection *connection, const char *target, GError **error);
    bool (*load_row)(Connection *connection, const SqlValue *row, GError **error);
    bool (*load_end)(Connection *connection, GError **error);
} ConnectionDriver;

/* The first member of each driver's own struct. */
struct Connection {
    const ConnectionDriver *driver;
    int socket; /* a duplicate of the driver's, or -1 */
    SqlValue *row;
    int64_t affected_rows;
    int64_t skipped_rows;       /* of the statement's further results, which fetch does not give */
    gint is_cancelled, is_busy; /* atomic */

    /* Not for drivers. */
    Task *task;
    json_t *params;
    GPtrArray *column_names;
    GArray *values;      /* SqlValue, of the statement that is being bound or run */
    GStringChunk *texts; /* what they point to */
    size_t text_bytes;
    GError *failure; /* of a fetch */
    bool has_rows, is_read_only;
    char *load_target;
    int load_width;
};

/* For a driver, before it connects. */
void connection_init(Connection *connection, const ConnectionDriver *driver);
void connection_add_column(Connection *connection, const char *name);
void connection_notice(Connection *connection, const char *level, const char *text);

/* For a failure they return NULL. */
Connection *sqlite_connect(const DeclaredConnection *declared, GError **error);
Connection *postgres_connect(const DeclaredConnection *declared, GError **error);
Connection *mysql_connect_declared(const DeclaredConnection *declared, GError **error);

SqlDialect sql_dialect_of_url(const char *url);
SqlScanner connection_scanner(const Connection *connection, const char *sql);

/* Empties Connection.values, and appends a copy to it. */
void connection_clear_values(Connection *connection);
void connection_add_value(Connection *connection, SqlValue value);

/* `sql` with the driver's placeholders, to be freed; their values are in Connection.values. */
char *connection_bind(Connection *connection, const char *sql, const SqlParameter *parameters,
                      GError **error);

/* Like connection_query, for SQL that has the driver's placeholders. */
bool connection_start(Connection *connection, const char *sql, GError **error);

/* Marks the start of work that a stop must cancel, or fails because one has come. */
bool connection_enter(Connection *connection, GError **error);

/* Whether a SQL_BOOLEAN, or a number that stands for one, is true. */
static inline bool sql_is_true(const SqlValue *value)
{
    return *value->data == 't' || *value->data == '1';
}

/* The number in a SQL_INTEGER or SQL_BOOLEAN, unless it has none that fits. */
bool sql_to_integer(const SqlValue *value, int64_t *number);
