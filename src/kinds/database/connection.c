#include "base/json.h"
#include "kinds/database/driver.h"

#include <sys/socket.h>
#include <unistd.h>

/* A request to cancel may overtake its statement, so it is repeated. A server that heeds none of
 * them is hung up on. */
#define CANCEL_REPEAT_US (500 * DULY_MILLISECOND)
#define CANCEL_PATIENCE_US (5 * DULY_SECOND)
#define CANCEL_POLL_US (5 * DULY_MILLISECOND)

#define TEXT_BLOCK_BYTES 16384

SqlDialect sql_dialect_of_url(const char *url)
{
    if (*url == '/')
        return SQL_SQLITE;
    return g_str_has_prefix(url, "postgres") ? SQL_POSTGRES : SQL_MYSQL;
}

void connection_init(Connection *connection, const ConnectionDriver *driver)
{
    *connection = (Connection){
        .driver = driver,
        .socket = -1,
        .column_names = g_ptr_array_new_with_free_func(g_free),
        .values = g_array_new(false, false, sizeof(SqlValue)),
        .texts = g_string_chunk_new(TEXT_BLOCK_BYTES),
    };
}

Connection *connection_open_declared(const DeclaredConnection *declared, GError **error)
{
    static Connection *(*const connect[])(const DeclaredConnection *, GError **) = {
        [SQL_SQLITE] = sqlite_connect,
        [SQL_POSTGRES] = postgres_connect,
        [SQL_MYSQL] = mysql_connect_declared,
    };
    return connect[sql_dialect_of_url(declared->url)](declared, error);
}

/* Servers too trust the account that connects, through its sockets, keys and password files. */
Connection *connection_open(Task *task, const char *name, GError **error)
{
    if (!task_may_use_files(task, error))
        return NULL;
    DeclaredConnection declared = task_connection(task, name);
    Connection *connection = connection_open_declared(&declared, error);
    if (connection)
        connection_attach(connection, task);
    else
        g_prefix_error(error, "Cannot open the connection \"%s\": ", name);
    return connection;
}

static void hang_up(Connection *connection)
{
    if (connection->socket >= 0)
        shutdown(connection->socket, SHUT_RDWR);
}

static void cancel(void *data)
{
    Connection *connection = data;
    g_atomic_int_set(&connection->is_cancelled, true);
    int64_t since_us = g_get_monotonic_time(), ask_at_us = since_us;
    while (connection->driver->cancel && g_atomic_int_get(&connection->is_busy)) {
        int64_t now_us = g_get_monotonic_time();
        if (now_us - since_us > CANCEL_PATIENCE_US) {
            hang_up(connection);
            return;
        }
        if (now_us >= ask_at_us) {
            connection->driver->cancel(connection);
            ask_at_us = g_get_monotonic_time() + CANCEL_REPEAT_US;
        }
        g_usleep(CANCEL_POLL_US);
    }
}

void connection_attach(Connection *connection, Task *task)
{
    if (connection->task)
        task_on_stop(connection->task, NULL, NULL);
    connection->task = task;
    if (task)
        task_on_stop(task, cancel, connection);
}

void connection_close(Connection *connection)
{
    if (!connection)
        return;
    bool was_busy = g_atomic_int_compare_and_exchange(&connection->is_busy, true, false);
    connection_attach(connection, NULL);
    if (was_busy && connection->driver->cancel) {
        connection->driver->cancel(connection);
        hang_up(connection);
    }
    connection->driver->close(connection);
    if (connection->socket >= 0)
        close(connection->socket);
    json_decref(connection->params);
    g_ptr_array_unref(connection->column_names);
    g_array_unref(connection->values);
    g_string_chunk_free(connection->texts);
    g_clear_error(&connection->failure);
    g_free(connection->load_target);
    g_free(connection->row);
    g_free(connection);
}

void connection_notice(Connection *connection, const char *level, const char *text)
{
    if (connection->task)
        task_print(connection->task, "%s: %s", level, text);
}

SqlDialect connection_dialect(const Connection *connection)
{
    return connection->driver->dialect;
}

SqlScanner connection_scanner(const Connection *connection, const char *sql)
{
    const ConnectionDriver *driver = connection->driver;
    bool escapes = driver->backslash_escapes && driver->backslash_escapes((Connection *)connection);
    return (SqlScanner){driver->dialect, escapes, sql, sql};
}

char *connection_quote(const Connection *connection, const char *name)
{
    const char *quote = connection->driver->name_quote;
    GString *quoted = g_string_new(quote);
    for (; *name; name++) {
        if (*name == *quote)
            g_string_append(quoted, quote);
        g_string_append_c(quoted, *name);
    }
    return g_string_free(g_string_append(quoted, quote), false);
}

char *connection_quote_table(const Connection *connection, const char *table)
{
    g_auto(GStrv) parts = g_strsplit(table, ".", 2);
    for (char **part = parts; *part; part++) {
        g_autofree char *bare = *part;
        *part = connection_quote(connection, bare);
    }
    return g_strjoinv(".", parts);
}

char *connection_single_statement(const Connection *connection, const char *sql, GError **error)
{
    g_autoptr(GArray) statements = sql_split(connection_scanner(connection, sql), error);
    if (statements && statements->len == 1)
        return g_strdup(g_array_index(statements, SqlStatement, 0).sql);
    if (statements)
        error_set(error, DULY_ERROR_INVALID, "the query must be one statement, not %u",
                  statements->len);
    return NULL;
}

bool connection_enter(Connection *connection, GError **error)
{
    /* In this order, either the canceller sees the work or the work sees the canceller. */
    g_atomic_int_set(&connection->is_busy, true);
    if (!g_atomic_int_get(&connection->is_cancelled))
        return true;
    g_atomic_int_set(&connection->is_busy, false);
    return error_set(error, DULY_ERROR_UNAVAILABLE, "the run was told to stop");
}

void connection_add_column(Connection *connection, const char *name)
{
    g_ptr_array_add(connection->column_names, g_strdup(name));
    connection->row = g_renew(SqlValue, connection->row, connection->column_names->len);
}

bool connection_start(Connection *connection, const char *sql, GError **error)
{
    if (!connection_enter(connection, error))
        return false;
    g_ptr_array_set_size(connection->column_names, 0);
    connection->affected_rows = connection->skipped_rows = 0;
    connection->has_rows =
        connection->driver->start(connection, sql, (const SqlValue *)connection->values->data,
                                  connection->values->len, &connection->failure);
    return connection->has_rows || connection_finish(connection, error);
}

bool connection_query(Connection *connection, const char *sql, const SqlParameter *parameters,
                      GError **error)
{
    g_autofree char *bound = connection_bind(connection, sql, parameters, error);
    return bound && connection_start(connection, bound, error);
}

const SqlValue *connection_next_row(Connection *connection)
{
    connection->has_rows =
        connection->has_rows && connection->driver->fetch(connection, &connection->failure);
    return connection->has_rows ? connection->row : NULL;
}

bool connection_finish(Connection *connection, GError **error)
{
    while (connection_next_row(connection))
        continue;
    connection->driver->finish(connection, connection->failure ? NULL : &connection->failure);
    g_atomic_int_set(&connection->is_busy, false);
    if (!connection->failure)
        return true;
    g_propagate_error(error, g_steal_pointer(&connection->failure));
    return false;
}

bool connection_execute(Connection *connection, const char *sql, const SqlParameter *parameters,
                        GError **error)
{
    return connection_query(connection, sql, parameters, error) &&
           connection_finish(connection, error);
}

bool connection_query_integer(Connection *connection, const char *sql,
                              const SqlParameter *parameters, int64_t *result, GError **error)
{
    if (!connection_query(connection, sql, parameters, error))
        return false;
    const SqlValue *row = connection_next_row(connection);
    if (!row || !sql_to_integer(row, result))
        *result = row ? g_ascii_strtoll(row->data, NULL, 10) : 0;
    return connection_finish(connection, error);
}

int connection_column_count(const Connection *connection)
{
    return (int)connection->column_names->len;
}

const char *connection_column_name(const Connection *connection, int column)
{
    return connection->column_names->pdata[column];
}

int64_t connection_affected_rows(const Connection *connection)
{
    return connection->affected_rows;
}

bool connection_in_transaction(Connection *connection)
{
    return connection->driver->in_transaction(connection);
}

/* SQLite has no read-only transaction, only a switch for the whole connection. */
static bool set_read_only(Connection *connection, bool is_read_only, GError **error)
{
    if (connection_dialect(connection) != SQL_SQLITE || connection->is_read_only == is_read_only)
        return true;
    connection->is_read_only = is_read_only;
    const char *pragma = is_read_only ? "PRAGMA query_only = 1" : "PRAGMA query_only = 0";
    return connection_execute(connection, pragma, NULL, error);
}

bool connection_begin(Connection *connection, SqlAccess access, GError **error)
{
    return set_read_only(connection, access == SQL_READ, error) &&
           connection_execute(connection, connection->driver->begin[access], NULL, error);
}

bool connection_commit(Connection *connection, GError **error)
{
    if ((!connection->task || task_may_go_on(connection->task, error)) &&
        connection_execute(connection, "COMMIT", NULL, error))
        return set_read_only(connection, false, error);
    connection_rollback(connection);
    return false;
}

/* Where this fails the connection is lost or cancelled, and closing it rolls back. */
void connection_rollback(Connection *connection)
{
    if (connection_in_transaction(connection))
        connection_execute(connection, "ROLLBACK", NULL, NULL);
    set_read_only(connection, false, NULL);
}
