/* MySQL and MariaDB, through prepared statements. */
#include "base/library.h"
#include "kinds/database/driver.h"
#include "kinds/database/mysql_address.h"

#include <errmsg.h>
#include <fcntl.h>
#include <mysql.h>
#include <mysqld_error.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>

/* clang-format off */
#define MARIADB_FUNCTIONS(X)                                                                       \
    X(mariadb_get_infov) X(mysql_close) X(mysql_errno) X(mysql_error) X(mysql_fetch_fields)        \
    X(mysql_fetch_row) X(mysql_free_result) X(mysql_get_socket) X(mysql_init) X(mysql_next_result) \
    X(mysql_optionsv) X(mysql_query) X(mysql_real_connect) X(mysql_sqlstate)                       \
    X(mysql_stmt_affected_rows) X(mysql_stmt_bind_param) X(mysql_stmt_bind_result)                 \
    X(mysql_stmt_close) X(mysql_stmt_errno) X(mysql_stmt_error) X(mysql_stmt_execute)              \
    X(mysql_stmt_fetch) X(mysql_stmt_fetch_column) X(mysql_stmt_field_count) X(mysql_stmt_init)    \
    X(mysql_stmt_more_results) X(mysql_stmt_next_result) X(mysql_stmt_param_count)                 \
    X(mysql_stmt_prepare) X(mysql_stmt_result_metadata) X(mysql_stmt_sqlstate)                     \
    X(mysql_thread_id) X(mysql_use_result) X(mysql_warning_count) X(mysql_server_init)
/* clang-format on */

typedef struct {
    MARIADB_FUNCTIONS(LIBRARY_MEMBER)
} Mariadb;

#define BINARY_CHARSET 63
#define ANY_DECIMALS 31
#define KILL_SECONDS 2
#define KEEPALIVE_SECONDS 60

/* Room for any number or time; it grows for longer text. */
#define FIRST_CELL_BYTES 512

typedef struct {
    SqlType type;
    bool is_bits, is_single;
    unsigned long size;
    my_bool is_null;
} Cell;

typedef struct {
    Connection connection;
    Mariadb api;
    MysqlAddress *address;
    MYSQL *handle;
    unsigned long thread_id;
    MYSQL_STMT *statement;
    char *prepared_sql; /* kept, in case the next is the same */
    bool has_run;       /* the statement was executed without an error */
    MYSQL_BIND *binds;
    Cell *cells;
    unsigned cell_count;
} Mysql;

static bool fail_with(unsigned number, const char *state, const char *message, GError **error)
{
    DulyErrorCode code = DULY_ERROR_INVALID;
    if (g_str_has_prefix(state, "23"))
        code = DULY_ERROR_CONFLICT;
    else if ((number >= CR_MIN_ERROR && number <= CR_MAX_ERROR) || number == ER_LOCK_WAIT_TIMEOUT ||
             g_regex_match_simple("^(08|40|70)", state, 0, 0))
        code = DULY_ERROR_UNAVAILABLE;
    return error_set(error, code, "%s", message);
}

static bool fail(Mysql *self, MYSQL *handle, GError **error)
{
    return fail_with(self->api.mysql_errno(handle), self->api.mysql_sqlstate(handle),
                     self->api.mysql_error(handle), error);
}

static bool fail_statement(Mysql *self, GError **error)
{
    self->has_run = false;
    return fail_with(self->api.mysql_stmt_errno(self->statement),
                     self->api.mysql_stmt_sqlstate(self->statement),
                     self->api.mysql_stmt_error(self->statement), error);
}

static void forget_statement(Mysql *self)
{
    if (self->statement)
        self->api.mysql_stmt_close(g_steal_pointer(&self->statement));
    g_clear_pointer(&self->prepared_sql, g_free);
}

static void forget_cells(Mysql *self)
{
    for (unsigned i = 0; i < self->cell_count; i++)
        g_free(self->binds[i].buffer);
    g_clear_pointer(&self->binds, g_free);
    g_clear_pointer(&self->cells, g_free);
    self->cell_count = 0;
}

/* For the statements that cannot be prepared, such as EXECUTE. */
static bool run_as_text(Mysql *self, const char *sql, GError **error)
{
    int status = self->api.mysql_query(self->handle, sql);
    for (; status == 0; status = self->api.mysql_next_result(self->handle)) {
        MYSQL_RES *result = self->api.mysql_use_result(self->handle);
        while (result && self->api.mysql_fetch_row(result))
            self->connection.skipped_rows++;
        self->api.mysql_free_result(result);
    }
    return !self->api.mysql_errno(self->handle) || fail(self, self->handle, error);
}

typedef union {
    int64_t integer;
    double real;
} Number;

static MYSQL_BIND bind_of(const SqlValue *value, Number *number)
{
    if (sql_to_integer(value, &number->integer))
        return (MYSQL_BIND){.buffer_type = MYSQL_TYPE_LONGLONG, .buffer = number};
    if (value->type == SQL_FLOAT) {
        number->real = g_ascii_strtod(value->data, NULL);
        return (MYSQL_BIND){.buffer_type = MYSQL_TYPE_DOUBLE, .buffer = number};
    }
    MYSQL_BIND bind = {.buffer = (char *)value->data, .buffer_length = value->size};
    if (value->type == SQL_INTEGER || value->type == SQL_DECIMAL)
        bind.buffer_type = MYSQL_TYPE_NEWDECIMAL;
    else if (value->type == SQL_NULL)
        bind.buffer_type = MYSQL_TYPE_NULL;
    else
        bind.buffer_type = value->type == SQL_BYTES ? MYSQL_TYPE_BLOB : MYSQL_TYPE_STRING;
    return bind;
}

static bool execute(Mysql *self, const SqlValue *values, size_t count, GError **error)
{
    if (self->api.mysql_stmt_param_count(self->statement) != count)
        return error_set(error, DULY_ERROR_INVALID, "write parameters as :name, not as ?");
    g_autofree MYSQL_BIND *binds = g_new(MYSQL_BIND, count);
    g_autofree Number *numbers = g_new(Number, count);
    for (size_t i = 0; i < count; i++)
        binds[i] = bind_of(&values[i], &numbers[i]);
    self->has_run = !(count && self->api.mysql_stmt_bind_param(self->statement, binds)) &&
                    self->api.mysql_stmt_execute(self->statement) == 0;
    return self->has_run || fail_statement(self, error);
}

static SqlType type_of(const MYSQL_FIELD *field)
{
    static const SqlType types[MAX_NO_FIELD_TYPES] = {
        [MYSQL_TYPE_TINY] = SQL_INTEGER,       [MYSQL_TYPE_SHORT] = SQL_INTEGER,
        [MYSQL_TYPE_INT24] = SQL_INTEGER,      [MYSQL_TYPE_LONG] = SQL_INTEGER,
        [MYSQL_TYPE_LONGLONG] = SQL_INTEGER,   [MYSQL_TYPE_YEAR] = SQL_INTEGER,
        [MYSQL_TYPE_BIT] = SQL_INTEGER,        [MYSQL_TYPE_NEWDECIMAL] = SQL_DECIMAL,
        [MYSQL_TYPE_FLOAT] = SQL_FLOAT,        [MYSQL_TYPE_DOUBLE] = SQL_FLOAT,
        [MYSQL_TYPE_DATE] = SQL_DATE,          [MYSQL_TYPE_TIME] = SQL_TIME,
        [MYSQL_TYPE_DATETIME] = SQL_TIMESTAMP, [MYSQL_TYPE_TIMESTAMP] = SQL_TIMESTAMP,
        [MYSQL_TYPE_JSON] = SQL_JSON,
    };
    /* Leading zeros make it a code, not a number. */
    if (field->flags & ZEROFILL_FLAG && field->type != MYSQL_TYPE_YEAR &&
        types[field->type] != SQL_TIMESTAMP)
        return SQL_TEXT;
    if (types[field->type])
        return types[field->type];
    return field->charsetnr == BINARY_CHARSET ? SQL_BYTES : SQL_TEXT;
}

/* The library's text for a plain FLOAT has six digits, which turns 12345.67 into 12345.7. */
static bool is_single(const MYSQL_FIELD *field)
{
    return field->type == MYSQL_TYPE_FLOAT && field->decimals >= ANY_DECIMALS &&
           type_of(field) == SQL_FLOAT;
}

/* The library turns every other value into text. Buffers have a byte to spare for the NUL. */
static bool bind_cells(Mysql *self, GError **error)
{
    forget_cells(self);
    MYSQL_RES *metadata = self->api.mysql_stmt_result_metadata(self->statement);
    if (!metadata)
        return true;
    self->cell_count = self->api.mysql_stmt_field_count(self->statement);
    self->binds = g_new(MYSQL_BIND, self->cell_count);
    self->cells = g_new(Cell, self->cell_count);
    const MYSQL_FIELD *fields = self->api.mysql_fetch_fields(metadata);
    for (unsigned i = 0; i < self->cell_count; i++) {
        connection_add_column(&self->connection, fields[i].name);
        self->cells[i] =
            (Cell){type_of(&fields[i]), fields[i].type == MYSQL_TYPE_BIT, is_single(&fields[i])};
        enum enum_field_types wanted =
            self->cells[i].is_single ? MYSQL_TYPE_FLOAT : MYSQL_TYPE_STRING;
        self->binds[i] = (MYSQL_BIND){.buffer_type = wanted,
                                      .buffer = g_malloc(FIRST_CELL_BYTES + 1),
                                      .buffer_length = FIRST_CELL_BYTES,
                                      .length = &self->cells[i].size,
                                      .is_null = &self->cells[i].is_null};
    }
    self->api.mysql_free_result(metadata);
    return !self->api.mysql_stmt_bind_result(self->statement, self->binds) ||
           fail_statement(self, error);
}

static bool start(Connection *connection, const char *sql, const SqlValue *values, size_t count,
                  GError **error)
{
    Mysql *self = (Mysql *)connection;
    self->has_run = false;
    if (count == 0 || g_strcmp0(sql, self->prepared_sql) != 0) {
        forget_statement(self);
        self->statement = self->api.mysql_stmt_init(self->handle);
        if (self->api.mysql_stmt_prepare(self->statement, sql, strlen(sql)) != 0)
            return count == 0 && self->api.mysql_stmt_errno(self->statement) == ER_UNSUPPORTED_PS
                       ? run_as_text(self, sql, error)
                       : fail_statement(self, error);
        self->prepared_sql = g_strdup(sql);
    }
    return execute(self, values, count, error) && bind_cells(self, error);
}

static bool fetch_again_whole(Mysql *self, unsigned column)
{
    MYSQL_BIND *bind = &self->binds[column];
    bind->buffer_length = self->cells[column].size;
    bind->buffer = g_realloc(bind->buffer, bind->buffer_length + 1);
    return !self->api.mysql_stmt_fetch_column(self->statement, bind, column, 0);
}

static SqlValue spell_single(char *buffer)
{
    static const char *const formats[] = {"%.6g", "%.7g", "%.8g", "%.9g"};
    float single = 0;
    memcpy(&single, buffer, sizeof single);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if ((float)g_ascii_strtod(g_ascii_formatd(buffer, FIRST_CELL_BYTES, formats[i], single),
                                  NULL) == single &&
            !strstr(buffer, "e+"))
            break;
    return sql_value(SQL_FLOAT, buffer);
}

static SqlValue read_value(const Cell *cell, char *buffer)
{
    if (cell->is_null)
        return sql_value(SQL_NULL, NULL);
    if (cell->is_single)
        return spell_single(buffer);
    if (cell->is_bits) {
        uint64_t bits = 0;
        for (unsigned long i = 0; i < cell->size; i++)
            bits = bits << 8 | (guchar)buffer[i];
        g_snprintf(buffer, FIRST_CELL_BYTES, "%" G_GUINT64_FORMAT, bits);
        return sql_value(SQL_INTEGER, buffer);
    }
    buffer[cell->size] = '\0';
    return (SqlValue){cell->type, buffer, cell->size};
}

static bool fetch(Connection *connection, GError **error)
{
    Mysql *self = (Mysql *)connection;
    if (!self->has_run || self->cell_count == 0)
        return false;
    int status = self->api.mysql_stmt_fetch(self->statement);
    if (status != 0 && status != MYSQL_DATA_TRUNCATED)
        return status != MYSQL_NO_DATA && fail_statement(self, error);
    bool has_grown = false;
    for (unsigned i = 0; i < self->cell_count; i++) {
        const Cell *cell = &self->cells[i];
        bool is_cut = !cell->is_null && cell->size > self->binds[i].buffer_length;
        if (is_cut && !fetch_again_whole(self, i))
            return fail_statement(self, error);
        connection->row[i] = read_value(cell, self->binds[i].buffer);
        has_grown |= is_cut;
    }
    /* Binding makes the library forget the row and its lengths, so it comes last. */
    return !has_grown || !self->api.mysql_stmt_bind_result(self->statement, self->binds) ||
           fail_statement(self, error);
}

static void pass_on_warnings(Mysql *self)
{
    if (self->api.mysql_warning_count(self->handle) == 0 ||
        self->api.mysql_query(self->handle, "SHOW WARNINGS") != 0)
        return;
    MYSQL_RES *warnings = self->api.mysql_use_result(self->handle);
    for (MYSQL_ROW row; warnings && (row = self->api.mysql_fetch_row(warnings));)
        connection_notice(&self->connection, row[0], row[2]);
    self->api.mysql_free_result(warnings);
}

/* A procedure may return more results, and fail after any of them. */
static bool skip_further_results(Mysql *self, GError **error)
{
    MYSQL_STMT *statement = self->statement;
    while (self->api.mysql_stmt_more_results(statement)) {
        g_clear_pointer(&self->prepared_sql, g_free);
        if (self->api.mysql_stmt_next_result(statement) > 0)
            return fail_statement(self, error);
        unsigned columns = self->api.mysql_stmt_field_count(statement);
        if (columns == 0)
            continue;
        g_autofree MYSQL_BIND *nowhere = g_new(MYSQL_BIND, columns);
        for (unsigned i = 0; i < columns; i++)
            nowhere[i] = (MYSQL_BIND){.buffer_type = MYSQL_TYPE_STRING};
        if (self->api.mysql_stmt_bind_result(statement, nowhere))
            return fail_statement(self, error);
        int status = 0;
        while ((status = self->api.mysql_stmt_fetch(statement)) == 0 ||
               status == MYSQL_DATA_TRUNCATED)
            self->connection.skipped_rows++;
        if (status != MYSQL_NO_DATA)
            return fail_statement(self, error);
    }
    return true;
}

static bool finish(Connection *connection, GError **error)
{
    Mysql *self = (Mysql *)connection;
    if (!self->has_run)
        return true;
    if (!skip_further_results(self, error))
        return false;
    if (self->api.mysql_stmt_field_count(self->statement) == 0)
        connection->affected_rows =
            MAX((int64_t)self->api.mysql_stmt_affected_rows(self->statement), 0);
    pass_on_warnings(self);
    return true;
}

static unsigned server_status(Connection *connection)
{
    Mysql *self = (Mysql *)connection;
    unsigned status = 0;
    self->api.mariadb_get_infov(self->handle, MARIADB_CONNECTION_SERVER_STATUS, &status);
    return status;
}

static bool in_transaction(Connection *connection)
{
    return server_status(connection) & SERVER_STATUS_IN_TRANS;
}

static bool backslash_escapes(Connection *connection)
{
    return !(server_status(connection) & SERVER_STATUS_NO_BACKSLASH_ESCAPES);
}

static void set_tls(const Mariadb *api, MYSQL *handle, const MysqlAddress *address)
{
    const my_bool yes = true;
    api->mysql_optionsv(handle, MYSQL_OPT_SSL_ENFORCE, &yes);
    api->mysql_optionsv(handle, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &yes);
    api->mysql_optionsv(handle, MYSQL_OPT_SSL_CA, address->ssl_ca);
    api->mysql_optionsv(handle, MYSQL_OPT_SSL_CERT, address->ssl_cert);
    api->mysql_optionsv(handle, MYSQL_OPT_SSL_KEY, address->ssl_key);
}

static bool dial(Mysql *self, MYSQL *handle, unsigned seconds, GError **error)
{
    const Mariadb *api = &self->api;
    const MysqlAddress *address = self->address;
    const unsigned off = 0, tcp = MYSQL_PROTOCOL_TCP;
    api->mysql_optionsv(handle, MYSQL_OPT_CONNECT_TIMEOUT, &seconds);
    api->mysql_optionsv(handle, MYSQL_SET_CHARSET_NAME, "utf8mb4");
    /* Otherwise a server may ask for any file that this process can read. */
    api->mysql_optionsv(handle, MYSQL_OPT_LOCAL_INFILE, &off);
    /* Otherwise "localhost" means the socket, whatever the port. */
    if (address->port && !address->socket)
        api->mysql_optionsv(handle, MYSQL_OPT_PROTOCOL, &tcp);
    if (address->uses_tls)
        set_tls(api, handle, address);
    return api->mysql_real_connect(handle, address->host, address->user, address->password,
                                   address->database, address->port, address->socket,
                                   CLIENT_FOUND_ROWS | CLIENT_MULTI_RESULTS) ||
           error_set(error, DULY_ERROR_UNAVAILABLE, "%s", api->mysql_error(handle));
}

/* The whole session is ended: after KILL QUERY some statements, such as SLEEP, report success. */
static void cancel(Connection *connection)
{
    Mysql *self = (Mysql *)connection;
    MYSQL *handle = self->api.mysql_init(NULL);
    const unsigned seconds = KILL_SECONDS;
    self->api.mysql_optionsv(handle, MYSQL_OPT_READ_TIMEOUT, &seconds);
    g_autofree char *sql = g_strdup_printf("KILL CONNECTION %lu", self->thread_id);
    if (dial(self, handle, seconds, NULL))
        self->api.mysql_query(handle, sql);
    self->api.mysql_close(handle);
}

static void close_handle(Connection *connection)
{
    Mysql *self = (Mysql *)connection;
    forget_statement(self);
    forget_cells(self);
    self->api.mysql_close(self->handle);
    mysql_address_free(self->address);
}

static const ConnectionDriver DRIVER = {
    SQL_MYSQL,
    "`",
    {[SQL_READ] = "START TRANSACTION READ ONLY, WITH CONSISTENT SNAPSHOT",
     [SQL_WRITE] = "START TRANSACTION",
     [SQL_DEFERRED] = "START TRANSACTION"},
    start,
    fetch,
    finish,
    in_transaction,
    backslash_escapes,
    cancel,
    close_handle,
};

/* The library has the whole process ignore SIGPIPE, which is the host's to decide. */
static void *start_library(void *api)
{
    struct sigaction before;
    sigaction(SIGPIPE, NULL, &before);
    ((const Mariadb *)api)->mysql_server_init(0, NULL, NULL);
    sigaction(SIGPIPE, &before, NULL);
    return NULL;
}

/* The library leaves it open across exec, and would notice a vanished server after two hours. */
static void adopt_socket(Connection *connection, int socket)
{
    fcntl(socket, F_SETFD, FD_CLOEXEC);
    setsockopt(socket, IPPROTO_TCP, TCP_KEEPIDLE, &(int){KEEPALIVE_SECONDS}, sizeof(int));
    connection->socket = fcntl(socket, F_DUPFD_CLOEXEC, 0);
}

Connection *mysql_connect_declared(const DeclaredConnection *declared, GError **error)
{
    static const char *const names[] = {MARIADB_FUNCTIONS(LIBRARY_NAME) NULL};
    Mariadb api;
    if (!library_load("libmariadb.so.3", names, &api, error))
        return NULL;
    static GOnce once = G_ONCE_INIT;
    g_once(&once, start_library, &api);
    Mysql *self = g_new(Mysql, 1);
    *self = (Mysql){.api = api, .handle = api.mysql_init(NULL)};
    g_autoptr(Connection) connection = &self->connection;
    connection_init(connection, &DRIVER);
    self->address = mysql_address_parse(declared, error);
    if (!self->address || !dial(self, self->handle, CONNECTION_CONNECT_SECONDS, error))
        return NULL;
    self->thread_id = api.mysql_thread_id(self->handle);
    adopt_socket(connection, api.mysql_get_socket(self->handle));
    return run_as_text(self, "SET autocommit = 1", error) ? g_steal_pointer(&connection) : NULL;
}
