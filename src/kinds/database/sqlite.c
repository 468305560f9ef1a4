#include "kinds/database/sqlite.h"

#include "kinds/database/driver.h"

#include <math.h>
#include <sqlite3.h>

#define STEPS_BETWEEN_LOOKS 2000 /* at whether it is cancelled */
#define LONGEST_BUSY_SLEEP_US (10 * DULY_MILLISECOND)
#define BACKUP_STEP_PAGES 1024

typedef struct {
    char text[G_ASCII_DTOSTR_BUF_SIZE];
} NumberText;

typedef struct {
    Connection connection;
    sqlite3 *handle;
    sqlite3_stmt *statement; /* kept, in case the next is the same */
    int step_result;         /* of a step whose row is not yet handed out, or 0 */
    NumberText *numbers;     /* one for each column */
    GStringChunk *blobs;     /* of the row, each with a NUL after it */
    int64_t changes_before, busy_since_us;
} Sqlite;

static bool fail(sqlite3 *handle, GError **error)
{
    int code = sqlite3_errcode(handle);
    bool is_refusal = code == SQLITE_ERROR || code == SQLITE_MISMATCH || code == SQLITE_TOOBIG;
    return error_set(error,
                     code == SQLITE_CONSTRAINT ? DULY_ERROR_CONFLICT
                     : is_refusal              ? DULY_ERROR_INVALID
                                               : DULY_ERROR_UNAVAILABLE,
                     "%s", sqlite3_errmsg(handle));
}

static int is_cancelled(void *context)
{
    return g_atomic_int_get(&((Connection *)context)->is_cancelled);
}

static int wait_while_busy(void *context, int tries)
{
    Sqlite *self = context;
    if (tries == 0)
        self->busy_since_us = g_get_monotonic_time();
    if (is_cancelled(self) || g_get_monotonic_time() - self->busy_since_us >= CONNECTION_BUSY_US)
        return false;
    g_usleep(MIN(200 * (tries + 1L), LONGEST_BUSY_SLEEP_US));
    return true;
}

static int bind_value(sqlite3_stmt *statement, int position, const SqlValue *value)
{
    if (value->type == SQL_NULL)
        return sqlite3_bind_null(statement, position);
    if (value->type == SQL_BYTES)
        return sqlite3_bind_blob64(statement, position, value->data, value->size, SQLITE_STATIC);
    int64_t integer = 0;
    if (sql_to_integer(value, &integer))
        return sqlite3_bind_int64(statement, position, integer);
    char *end = NULL;
    bool is_real = value->type == SQL_FLOAT || value->type == SQL_DECIMAL;
    double real = is_real ? g_ascii_strtod(value->data, &end) : 0;
    if (is_real && end != value->data && !*end)
        return sqlite3_bind_double(statement, position, real);
    return sqlite3_bind_text64(statement, position, value->data, value->size, SQLITE_STATIC,
                               SQLITE_UTF8);
}

static bool prepare(Sqlite *self, const char *sql, GError **error)
{
    /* A pragma may do its work while it is prepared. */
    if (self->statement && sqlite3_bind_parameter_count(self->statement) > 0 &&
        g_str_equal(sqlite3_sql(self->statement), sql))
        return true;
    g_clear_pointer(&self->statement, sqlite3_finalize);
    const char *rest = NULL;
    if (sqlite3_prepare_v2(self->handle, sql, -1, &self->statement, &rest) != SQLITE_OK)
        return fail(self->handle, error);
    SqlScanner scanner = connection_scanner(&self->connection, rest);
    return (self->statement && sql_scan(&scanner).kind == SQL_TOKEN_END) ||
           error_set(error, DULY_ERROR_INVALID, "expected exactly one statement");
}

static bool start(Connection *connection, const char *sql, const SqlValue *values, size_t count,
                  GError **error)
{
    Sqlite *self = (Sqlite *)connection;
    self->changes_before = sqlite3_total_changes64(self->handle);
    if (!prepare(self, sql, error))
        return false;
    /* SQLite would take the others for NULL. */
    if ((size_t)sqlite3_bind_parameter_count(self->statement) != count)
        return error_set(error, DULY_ERROR_INVALID,
                         "write parameters as :name, not with ?, @ or $");
    for (size_t i = 0; i < count; i++)
        if (bind_value(self->statement, (int)i + 1, &values[i]) != SQLITE_OK)
            return fail(self->handle, error);
    self->step_result = sqlite3_step(self->statement);
    if (self->step_result != SQLITE_ROW && self->step_result != SQLITE_DONE)
        return fail(self->handle, error);
    int columns = sqlite3_column_count(self->statement);
    for (int i = 0; i < columns; i++)
        connection_add_column(connection, sqlite3_column_name(self->statement, i));
    self->numbers = g_renew(NumberText, self->numbers, columns);
    return true;
}

/* Writes `number` divided by ten to the power of `decimals`. */
static SqlValue spell_scaled(SqlType type, int64_t number, int decimals, NumberText *buffer)
{
    char *end = &buffer->text[sizeof buffer->text - 1], *at = end;
    *end = '\0';
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    for (int written = 0; rest || written <= decimals; rest /= 10) {
        *--at = (char)('0' + rest % 10);
        if (++written == decimals)
            *--at = '.';
    }
    if (number < 0)
        *--at = '-';
    return (SqlValue){type, at, end - at};
}

/* SQLite's own text has 15 digits, which may name another number, and is slow to make. */
static SqlValue spell_real(double real, NumberText *buffer)
{
    static const double scales[] = {1e1, 1e2, 1e3, 1e4};
    for (size_t i = 0; i < G_N_ELEMENTS(scales) && fabs(real) < 1e11; i++) {
        int64_t scaled = (int64_t)(real * scales[i] + (real < 0 ? -0.5 : 0.5));
        if ((double)scaled / scales[i] == real)
            return spell_scaled(SQL_FLOAT, scaled, (int)i + 1, buffer);
    }
    if (isinf(real))
        return sql_value(SQL_FLOAT, real < 0 ? "-Infinity" : "Infinity");
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (g_ascii_strtod(g_ascii_formatd(buffer->text, sizeof buffer->text, formats[i], real),
                           NULL) == real)
            break;
    return sql_value(SQL_FLOAT, buffer->text);
}

/* The connection has no mutex, so a column's value may be read directly. */
static SqlValue read_value(sqlite3_value *value, NumberText *buffer, GStringChunk *blobs)
{
    int type = sqlite3_value_type(value);
    if (type == SQLITE_INTEGER)
        return spell_scaled(SQL_INTEGER, sqlite3_value_int64(value), 0, buffer);
    if (type == SQLITE_FLOAT)
        return spell_real(sqlite3_value_double(value), buffer);
    if (type == SQLITE_NULL)
        return sql_value(SQL_NULL, NULL);
    if (type == SQLITE_TEXT) {
        const char *text = (const char *)sqlite3_value_text(value);
        return (SqlValue){SQL_TEXT, text ? text : "", sqlite3_value_bytes(value)};
    }
    /* Asked for as text, the bytes in a UTF-16 database would be converted. */
    const char *bytes = sqlite3_value_blob(value);
    int size = sqlite3_value_bytes(value);
    return (SqlValue){SQL_BYTES, bytes ? g_string_chunk_insert_len(blobs, bytes, size) : "", size};
}

static bool fetch(Connection *connection, GError **error)
{
    Sqlite *self = (Sqlite *)connection;
    int result = self->step_result ? self->step_result : sqlite3_step(self->statement);
    self->step_result = 0;
    if (result != SQLITE_ROW)
        return result != SQLITE_DONE && fail(self->handle, error);
    g_string_chunk_clear(self->blobs);
    for (guint i = 0; i < connection->column_names->len; i++)
        connection->row[i] = read_value(sqlite3_column_value(self->statement, (int)i),
                                        &self->numbers[i], self->blobs);
    return true;
}

static bool finish(Connection *connection, GError **error G_GNUC_UNUSED)
{
    Sqlite *self = (Sqlite *)connection;
    sqlite3_reset(self->statement);
    /* sqlite3_changes64 stays as it was over statements of other kinds. */
    if (sqlite3_total_changes64(self->handle) != self->changes_before)
        connection->affected_rows = sqlite3_changes64(self->handle);
    return true;
}

static bool in_transaction(Connection *connection)
{
    return !sqlite3_get_autocommit(((Sqlite *)connection)->handle);
}

static void close_handle(Connection *connection)
{
    Sqlite *self = (Sqlite *)connection;
    sqlite3_finalize(self->statement);
    sqlite3_close(self->handle);
    g_free(self->numbers);
    g_string_chunk_free(self->blobs);
}

/* A misspelt name in double quotes would be read as text; one in backticks is an error. */
static const ConnectionDriver DRIVER = {
    SQL_SQLITE,
    "`",
    {[SQL_READ] = "BEGIN", [SQL_WRITE] = "BEGIN IMMEDIATE", [SQL_DEFERRED] = "BEGIN"},
    start,
    fetch,
    finish,
    in_transaction,
    .close = close_handle,
};

Connection *sqlite_connect(const DeclaredConnection *declared, GError **error)
{
    Sqlite *self = g_new0(Sqlite, 1);
    g_autoptr(Connection) connection = &self->connection;
    connection_init(connection, &DRIVER);
    self->blobs = g_string_chunk_new(1);
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX | SQLITE_OPEN_PRIVATECACHE;
    if (sqlite3_open_v2(declared->url, &self->handle, flags, NULL) != SQLITE_OK) {
        int cause = sqlite3_system_errno(self->handle);
        error_set(error, DULY_ERROR_UNAVAILABLE, "%s: %s", declared->url,
                  cause ? g_strerror(cause) : sqlite3_errmsg(self->handle));
        return NULL;
    }
    sqlite3_busy_handler(self->handle, wait_while_busy, self);
    sqlite3_progress_handler(self->handle, STEPS_BETWEEN_LOOKS, is_cancelled, self);
    return g_steal_pointer(&connection);
}

static bool copy_pages(Sqlite *source, Sqlite *target, GError **error)
{
    sqlite3_backup *backup = sqlite3_backup_init(target->handle, "main", source->handle, "main");
    if (!backup)
        return fail(target->handle, error);
    int result = SQLITE_OK;
    while (result == SQLITE_OK)
        result = is_cancelled(source) ? SQLITE_INTERRUPT
                                      : sqlite3_backup_step(backup, BACKUP_STEP_PAGES);
    sqlite3_backup_finish(backup);
    return result == SQLITE_DONE ||
           error_set(error, DULY_ERROR_UNAVAILABLE, "%s", sqlite3_errstr(result));
}

/* Without a read transaction around it, the copy would start again after every foreign write. */
bool sqlite_back_up(Connection *connection, const char *path, GError **error)
{
    g_autoptr(Connection) copy = sqlite_connect(&(DeclaredConnection){.url = path}, error);
    bool copied =
        copy && connection_execute(copy, "PRAGMA journal_mode = OFF", NULL, error) &&
        connection_begin(connection, SQL_READ, error) &&
        connection_execute(connection, "SELECT count(*) FROM sqlite_schema", NULL, error) &&
        copy_pages((Sqlite *)connection, (Sqlite *)copy, error);
    connection_rollback(connection);
    g_clear_pointer(&copy, connection_close);

    /* The pages say WAL if the source's did, which only a new connection sees. */
    copy = copied ? sqlite_connect(&(DeclaredConnection){.url = path}, error) : NULL;
    return copy && connection_execute(copy, "PRAGMA journal_mode = DELETE", NULL, error);
}

static int compare_bytes(void *context G_GNUC_UNUSED, int size, const void *text, int other_size,
                         const void *other)
{
    int order = memcmp(text, other, MIN(size, other_size));
    return order ? order : size - other_size;
}

static void feign_collation(void *context G_GNUC_UNUSED, sqlite3 *handle, int encoding,
                            const char *name)
{
    sqlite3_create_collation(handle, name, encoding, NULL, compare_bytes);
}

void sqlite_feign_collations(Connection *connection)
{
    sqlite3_collation_needed(((Sqlite *)connection)->handle, NULL, feign_collation);
}
