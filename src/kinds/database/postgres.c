#include "base/thread.h"
#include "kinds/database/driver.h"
#include "store/postgres_dial.h"

#include <fcntl.h>

#define COPY_BUFFER_BYTES 65536

/* From pg_type, where they never change. */
enum {
    OID_BOOL = 16,
    OID_BYTEA = 17,
    OID_TIMESTAMPTZ = 1184,
};

static const struct {
    Oid oid;
    SqlType type;
} TYPES[] = {
    {OID_BOOL, SQL_BOOLEAN}, {OID_BYTEA, SQL_BYTES}, {20, SQL_INTEGER},
    {21, SQL_INTEGER},       {23, SQL_INTEGER},      {26, SQL_INTEGER},
    {114, SQL_JSON},         {700, SQL_FLOAT},       {701, SQL_FLOAT},
    {1082, SQL_DATE},        {1083, SQL_TIME},       {1114, SQL_TIMESTAMP},
    {1700, SQL_DECIMAL},     {3802, SQL_JSON},       {OID_TIMESTAMPTZ, SQL_TIMESTAMP},
};

/* Shared with the threads that send it. */
typedef struct {
    Libpq pq;
    PGcancel *request;
} Canceller;

typedef struct {
    Connection connection;
    Libpq pq;
    PGconn *handle;
    Canceller *canceller;
    PGresult *result;
    bool is_unread; /* `result` has not been through fetch */
    SqlType *types;
    GStringChunk *decoded; /* the row's bytes */
    GString *copy_buffer;
} Postgres;

static const char *field(Postgres *self, const PGresult *result, int code)
{
    const char *text = self->pq.PQresultErrorField(result, code);
    return text ? text : "";
}

static char *message_of(Postgres *self, const PGresult *result)
{
    const char *primary = field(self, result, PG_DIAG_MESSAGE_PRIMARY);
    const char *detail = field(self, result, PG_DIAG_MESSAGE_DETAIL);
    const char *hint = field(self, result, PG_DIAG_MESSAGE_HINT);
    g_autofree char *text =
        g_strconcat(*primary ? primary : self->pq.PQerrorMessage(self->handle), *detail ? ". " : "",
                    detail, *hint ? (*detail ? " " : ". ") : "", hint, NULL);
    g_autoptr(GRegex) breaks = g_regex_new("\\s*\\n\\s*", G_REGEX_RAW, 0, NULL);
    return g_regex_replace_literal(breaks, g_strchomp(text), -1, 0, " ", 0, NULL);
}

static bool fail(Postgres *self, GError **error)
{
    const char *state = field(self, self->result, PG_DIAG_SQLSTATE);
    DulyErrorCode code = DULY_ERROR_UNAVAILABLE;
    if (g_str_has_prefix(state, "23"))
        code = DULY_ERROR_CONFLICT;
    else if (g_regex_match_simple("^(0A|2|3|42|44|P0)", state, 0, 0))
        code = DULY_ERROR_INVALID;
    g_autofree char *message = message_of(self, self->result);
    return error_set(error, code, "%s", message);
}

static void on_notice(void *context, const PGresult *notice)
{
    g_autofree char *message = message_of(context, notice);
    connection_notice(context, field(context, notice, PG_DIAG_SEVERITY), message);
}

static ExecStatusType take_result(Postgres *self)
{
    self->pq.PQclear(self->result);
    self->result = self->pq.PQgetResult(self->handle);
    return self->pq.PQresultStatus(self->result);
}

/* Gets past a COPY to or from the client in a user's statement. */
static ExecStatusType take_first_result(Postgres *self)
{
    ExecStatusType status = take_result(self);
    if (status == PGRES_COPY_IN)
        self->pq.PQputCopyEnd(self->handle, "a script has no input to copy; use an import job");
    char *line = NULL;
    while (status == PGRES_COPY_OUT && self->pq.PQgetCopyData(self->handle, &line, false) > 0)
        self->pq.PQfreemem(line);
    return status == PGRES_COPY_IN || status == PGRES_COPY_OUT ? take_result(self) : status;
}

static bool check_no_nul(const SqlValue *value, GError **error)
{
    return value->type == SQL_BYTES || !memchr(value->data, '\0', value->size) ||
           error_set(error, DULY_ERROR_INVALID, "PostgreSQL's text cannot contain a NUL character");
}

/* Most values go without a type, and take the one that their place in the statement calls for. */
static bool send_statement(Postgres *self, const char *sql, const SqlValue *values, size_t count,
                           GError **error)
{
    g_autofree Oid *oids = g_new0(Oid, count);
    g_autofree const char **texts = g_new0(const char *, count);
    g_autofree int *sizes = g_new0(int, count), *are_binary = g_new0(int, count);
    g_autoptr(GPtrArray) instants = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; i < count; i++) {
        if (!check_no_nul(&values[i], error))
            return false;
        texts[i] = values[i].type == SQL_NULL ? NULL : values[i].data;
        sizes[i] = (int)values[i].size;
        are_binary[i] = values[i].type == SQL_BYTES;
        oids[i] = are_binary[i] ? OID_BYTEA : values[i].type == SQL_BOOLEAN ? OID_BOOL : 0;
        if (values[i].type == SQL_INSTANT) {
            oids[i] = OID_TIMESTAMPTZ;
            g_ptr_array_add(instants, g_strconcat(values[i].data, "+00", NULL));
            texts[i] = instants->pdata[instants->len - 1];
        }
    }
    return self->pq.PQsendQueryParams(self->handle, sql, (int)count, oids, texts, sizes, are_binary,
                                      0) ||
           fail(self, error);
}

static SqlType type_of(Oid oid)
{
    for (size_t i = 0; i < G_N_ELEMENTS(TYPES); i++)
        if (TYPES[i].oid == oid)
            return TYPES[i].type;
    return SQL_TEXT;
}

static bool start(Connection *connection, const char *sql, const SqlValue *values, size_t count,
                  GError **error)
{
    Postgres *self = (Postgres *)connection;
    if (!send_statement(self, sql, values, count, error))
        return false;
    self->pq.PQsetSingleRowMode(self->handle);
    if (take_first_result(self) == PGRES_FATAL_ERROR)
        return fail(self, error);
    /* The server answers so, and without an error, in a transaction that has failed. */
    if (g_str_equal(sql, "COMMIT") && g_str_equal(self->pq.PQcmdStatus(self->result), "ROLLBACK"))
        return error_set(error, DULY_ERROR_UNAVAILABLE, "the transaction was rolled back");
    int columns = self->pq.PQnfields(self->result);
    self->types = g_renew(SqlType, self->types, columns);
    for (int i = 0; i < columns; i++) {
        connection_add_column(connection, self->pq.PQfname(self->result, i));
        self->types[i] = type_of(self->pq.PQftype(self->result, i));
    }
    self->is_unread = true;
    return true;
}

static SqlValue read_value(Postgres *self, int column)
{
    SqlValue value = {self->types[column], self->pq.PQgetvalue(self->result, 0, column),
                      self->pq.PQgetlength(self->result, 0, column)};
    if (value.size == 0 && self->pq.PQgetisnull(self->result, 0, column))
        return sql_value(SQL_NULL, NULL);
    if (value.type == SQL_BOOLEAN)
        return sql_value(SQL_BOOLEAN, *value.data == 't' ? "true" : "false");
    if (value.type == SQL_BYTES) {
        unsigned char *bytes = self->pq.PQunescapeBytea((const guchar *)value.data, &value.size);
        value.data = g_string_chunk_insert_len(self->decoded, (char *)bytes, (gssize)value.size);
        self->pq.PQfreemem(bytes);
    }
    return value;
}

static bool fetch(Connection *connection, GError **error)
{
    Postgres *self = (Postgres *)connection;
    ExecStatusType status =
        self->is_unread ? self->pq.PQresultStatus(self->result) : take_result(self);
    self->is_unread = false;
    if (status != PGRES_SINGLE_TUPLE)
        return status == PGRES_FATAL_ERROR && fail(self, error);
    g_string_chunk_clear(self->decoded);
    for (guint i = 0; i < connection->column_names->len; i++)
        connection->row[i] = read_value(self, (int)i);
    return true;
}

/* Outside a transaction, a deferred constraint fails after the statement's own result. */
static bool finish(Connection *connection, GError **error)
{
    Postgres *self = (Postgres *)connection;
    const char *tag = self->result ? self->pq.PQcmdStatus(self->result) : "";
    if (sql_token_is((SqlToken){SQL_TOKEN_WORD, tag, strcspn(tag, " ")},
                     "INSERT UPDATE DELETE MERGE"))
        connection->affected_rows = g_ascii_strtoll(self->pq.PQcmdTuples(self->result), NULL, 10);
    bool succeeded = true;
    do {
        ExecStatusType status = take_first_result(self);
        if (self->result && status == PGRES_FATAL_ERROR && succeeded)
            succeeded = fail(self, error);
    } while (self->result);
    return succeeded;
}

static bool in_transaction(Connection *connection)
{
    Postgres *self = (Postgres *)connection;
    PGTransactionStatusType status = self->pq.PQtransactionStatus(self->handle);
    return status == PQTRANS_INTRANS || status == PQTRANS_INERROR;
}

static bool backslash_escapes(Connection *connection)
{
    Postgres *self = (Postgres *)connection;
    return g_strcmp0(self->pq.PQparameterStatus(self->handle, "standard_conforming_strings"),
                     "off") == 0;
}

static void clear_canceller(void *data)
{
    Canceller *canceller = data;
    canceller->pq.PQfreeCancel(canceller->request);
}

static void *send_cancel(void *data)
{
    Canceller *canceller = data;
    char ignored[256];
    canceller->pq.PQcancel(canceller->request, ignored, sizeof ignored);
    g_atomic_rc_box_release_full(canceller, clear_canceller);
    return NULL;
}

/* PQcancel waits for a frozen server without limit, so nothing waits for PQcancel. */
static void cancel(Connection *connection)
{
    Canceller *canceller = g_atomic_rc_box_acquire(((Postgres *)connection)->canceller);
    GThread *thread = thread_start("duly-cancel", send_cancel, canceller, NULL);
    if (thread)
        g_thread_unref(thread);
    else
        g_atomic_rc_box_release_full(canceller, clear_canceller);
}

static void close_handle(Connection *connection)
{
    Postgres *self = (Postgres *)connection;
    self->pq.PQclear(self->result);
    self->pq.PQfinish(self->handle);
    if (self->canceller)
        g_atomic_rc_box_release_full(self->canceller, clear_canceller);
    g_string_chunk_free(self->decoded);
    g_string_free(self->copy_buffer, true);
    g_free(self->types);
}

/* Ends a COPY, whose first error is `failure` if that is not NULL. */
static bool end_copy(Postgres *self, GError *failure, GError **error)
{
    self->connection.failure = failure;
    return connection_finish(&self->connection, error);
}

static bool load_begin(Connection *connection, const char *target, GError **error)
{
    Postgres *self = (Postgres *)connection;
    if (!connection_enter(connection, error))
        return false;
    g_string_truncate(self->copy_buffer, 0);
    g_autofree char *sql = g_strdup_printf("COPY %s FROM STDIN", target);
    GError *failure = NULL;
    if (send_statement(self, sql, NULL, 0, &failure) && take_result(self) != PGRES_COPY_IN)
        fail(self, &failure);
    return !failure || end_copy(self, failure, error);
}

static void append_copy_value(GString *buffer, const SqlValue *value)
{
    static const char escapes[256] = {['\\'] = '\\', ['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r'};
    if (value->type == SQL_NULL) {
        g_string_append(buffer, "\\N");
        return;
    }
    if (value->type == SQL_BYTES)
        g_string_append(buffer, "\\\\x");
    size_t length = buffer->len;
    char *at = g_string_set_size(buffer, length + 2 * value->size)->str + length;
    for (size_t i = 0; i < value->size; i++) {
        guchar byte = value->data[i];
        if (value->type == SQL_BYTES) {
            *at++ = "0123456789abcdef"[byte >> 4];
            *at++ = "0123456789abcdef"[byte & 15];
        } else if (escapes[byte]) {
            *at++ = '\\';
            *at++ = escapes[byte];
        } else {
            *at++ = (char)byte;
        }
    }
    g_string_truncate(buffer, at - buffer->str);
}

static bool send_copy_buffer(Postgres *self, GError **error)
{
    GString *buffer = self->copy_buffer;
    GError *failure = NULL;
    if (connection_enter(&self->connection, &failure) &&
        self->pq.PQputCopyData(self->handle, buffer->str, (int)buffer->len) != 1)
        fail(self, &failure);
    g_string_truncate(buffer, 0);
    return !failure || end_copy(self, failure, error);
}

static bool load_row(Connection *connection, const SqlValue *row, GError **error)
{
    Postgres *self = (Postgres *)connection;
    for (int i = 0; i < connection->load_width; i++) {
        append_copy_value(self->copy_buffer, &row[i]);
        g_string_append_c(self->copy_buffer, i + 1 < connection->load_width ? '\t' : '\n');
    }
    return self->copy_buffer->len < COPY_BUFFER_BYTES || send_copy_buffer(self, error);
}

static bool load_end(Connection *connection, GError **error)
{
    Postgres *self = (Postgres *)connection;
    if (!send_copy_buffer(self, error))
        return false;
    GError *failure = NULL;
    if (self->pq.PQputCopyEnd(self->handle, NULL) != 1)
        fail(self, &failure);
    return end_copy(self, failure, error);
}

static const ConnectionDriver DRIVER = {
    SQL_POSTGRES,
    "\"",
    {[SQL_READ] = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
     [SQL_WRITE] = "BEGIN",
     [SQL_DEFERRED] = "BEGIN"},
    start,
    fetch,
    finish,
    in_transaction,
    backslash_escapes,
    cancel,
    close_handle,
    load_begin,
    load_row,
    load_end,
};

/* What stands before the URL is a default, and what stands after it overrules it. */
static bool dial(Postgres *self, const DeclaredConnection *declared, GError **error)
{
    static const char *const keywords[] = {"fallback_application_name",
                                           "connect_timeout",
                                           "keepalives_idle",
                                           "dbname",
                                           "password",
                                           "client_encoding",
                                           NULL};
    const char *values[] = {"duly job",
                            G_STRINGIFY(CONNECTION_CONNECT_SECONDS),
                            "60",
                            declared->url,
                            declared->password,
                            "UTF8",
                            NULL};
    g_autofree char *description = dial_describe(&self->pq, declared->url, error);
    if (!description)
        return false;
    self->handle = self->pq.PQconnectdbParams(keywords, values, true);
    return self->pq.PQstatus(self->handle) == CONNECTION_OK || fail(self, error);
}

/* The last has the server end a statement whose client has died. */
static const char SESSION_SETTINGS[] =
    "SELECT set_config('DateStyle', 'ISO', false), set_config('extra_float_digits', '3', false),"
    " CASE WHEN current_setting('client_connection_check_interval', true) = '0'"
    "  AND version() ~ 'linux' THEN set_config('client_connection_check_interval', '1s', false) "
    "END";

Connection *postgres_connect(const DeclaredConnection *declared, GError **error)
{
    Libpq pq;
    if (!libpq_load(&pq, error))
        return NULL;
    Postgres *self = g_new(Postgres, 1);
    *self = (Postgres){.pq = pq, .decoded = g_string_chunk_new(1), .copy_buffer = g_string_new("")};
    g_autoptr(Connection) connection = &self->connection;
    connection_init(connection, &DRIVER);
    if (!dial(self, declared, error))
        return NULL;
    connection->socket = fcntl(pq.PQsocket(self->handle), F_DUPFD_CLOEXEC, 0);
    self->canceller = g_atomic_rc_box_new(Canceller);
    *self->canceller = (Canceller){pq, pq.PQgetCancel(self->handle)};
    pq.PQsetNoticeReceiver(self->handle, on_notice, self);
    return connection_execute(connection, SESSION_SETTINGS, NULL, error)
               ? g_steal_pointer(&connection)
               : NULL;
}
