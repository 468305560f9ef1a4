#include "store/postgres_link.h"

#include <poll.h>
#include <string.h>

/* What may be on its way before the answers are waited for. This bounds memory on both sides. */
#define MAX_AWAITED_COMMANDS 512
#define MAX_AWAITED_BYTES (1 << 20)

/* libpq holds small writes back, and a writer that the server does not hear from is ended. */
#define MAX_UNHEARD_US (250 * DULY_MILLISECOND)

/* TLS may hold bytes that poll cannot see. */
#define POLL_SLICE_MS 100

#define MAX_PARAMETERS 100
#define SQLSTATE_READ_ONLY "25006"

/* Bytes are the binary form of whichever type the statement gives them. */
static const Oid TYPE_OIDS[] = {[DB_TYPE_INTEGER] = 20, [DB_TYPE_TEXT] = 25, [DB_TYPE_BYTES] = 0};

bool link_init(Link *link, Db *db, const char *url, GError **error)
{
    *link = (Link){
        .db = db,
        .url = g_strdup(url),
        .prepared = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .awaited = g_ptr_array_new(),
    };
    if (libpq_load(&link->pq, error))
        link->name = dial_describe(&link->pq, url, error);
    return link->name;
}

static void forget_awaited(Link *link)
{
    g_ptr_array_set_size(link->awaited, 0);
    link->awaited_bytes = 0;
    link->answered_us = g_get_monotonic_time();
}

static void hang_up(Link *link)
{
    if (!link->connection)
        return;
    if (link->bell)
        bell_follow(link->bell, -1);
    link->pq.PQfinish(g_steal_pointer(&link->connection));
    g_hash_table_remove_all(link->prepared);
    forget_awaited(link);
}

void link_clear(Link *link)
{
    hang_up(link);
    g_clear_pointer(&link->dial, dial_free);
    g_clear_pointer(&link->bell, bell_free);
    g_hash_table_unref(link->prepared);
    g_ptr_array_unref(link->awaited);
    g_free(link->url);
    g_free(link->name);
}

/* libpq follows the cause with lines of advice. */
static void fail(Link *link, const char *cause)
{
    db_fail(link->db, DULY_ERROR_UNAVAILABLE, "%s: %.*s", link->name, (int)strcspn(cause, "\n"),
            cause);
}

static bool lose_connection(Link *link)
{
    fail(link, link->pq.PQerrorMessage(link->connection));
    hang_up(link);
    return false;
}

static bool give_up_waiting(Link *link)
{
    link->was_silent = true;
    db_fail(link->db, DULY_ERROR_UNAVAILABLE,
            "%s: no answer from the server in %" G_GINT64_FORMAT " s", link->name,
            link->timeout_us / DULY_SECOND);
    hang_up(link);
    return false;
}

typedef struct {
    Oid types[MAX_PARAMETERS];
    const char *values[MAX_PARAMETERS];
    int sizes[MAX_PARAMETERS], formats[MAX_PARAMETERS];
    int64_t integers[MAX_PARAMETERS];
    GSList *repaired;
} Parameters;

/* PostgreSQL refuses text that is not UTF-8, and would refuse it again at every retry. */
static const char *valid_text(Parameters *parameters, const char *text)
{
    if (!text || g_utf8_validate(text, -1, NULL))
        return text;
    parameters->repaired = g_slist_prepend(parameters->repaired, g_utf8_make_valid(text, -1));
    return parameters->repaired->data;
}

static void encode(Parameters *parameters, size_t index, const DbValue *value)
{
    const char *data = value->data;
    size_t size = value->integer;
    if (value->type == DB_TYPE_INTEGER) {
        parameters->integers[index] = GINT64_TO_BE(value->integer);
        data = (const char *)&parameters->integers[index];
        size = sizeof(int64_t);
    } else if (value->type == DB_TYPE_TEXT) {
        data = valid_text(parameters, data);
        size = data ? strlen(data) : 0;
    }
    parameters->types[index] = TYPE_OIDS[value->type];
    parameters->values[index] = data;
    parameters->sizes[index] = (int)size;
    parameters->formats[index] = 1; /* binary */
}

static bool send_prepared(Link *link, const char *sql, const Parameters *parameters, int count)
{
    char *name = g_hash_table_lookup(link->prepared, sql);
    if (!name) {
        name = g_strdup_printf("s%" G_GUINT64_FORMAT, ++link->prepared_count);
        g_hash_table_insert(link->prepared, (void *)sql, name);
        g_ptr_array_add(link->awaited, (void *)sql);
        if (!link->pq.PQsendPrepare(link->connection, name, sql, count, parameters->types))
            return false;
    }
    return link->pq.PQsendQueryPrepared(link->connection, name, count, parameters->values,
                                        parameters->sizes, parameters->formats, 0);
}

static void send_statement(Link *link, const char *sql, DbArguments arguments, bool prepare)
{
    g_assert(arguments.count <= MAX_PARAMETERS);
    if (!link->connection)
        fail(link, "not connected");
    if (link->db->failure)
        return;
    Parameters parameters;
    parameters.repaired = NULL;
    for (size_t i = 0; i < arguments.count; i++) {
        encode(&parameters, i, &arguments.values[i]);
        link->awaited_bytes += parameters.sizes[i];
    }
    int count = (int)arguments.count;
    bool sent = prepare ? send_prepared(link, sql, &parameters, count)
                        : link->pq.PQsendQueryParams(link->connection, sql, count, parameters.types,
                                                     parameters.values, parameters.sizes,
                                                     parameters.formats, 0);
    g_ptr_array_add(link->awaited, NULL);
    g_slist_free_full(parameters.repaired, g_free);
    if (!sent)
        lose_connection(link);
}

void link_send(Link *link, const char *sql, DbArguments arguments)
{
    send_statement(link, sql, arguments, link->is_direct);
}

void link_send_once(Link *link, const char *sql)
{
    send_statement(link, sql, DB_NO_ARGS, false);
}

void link_flush(Link *link)
{
    if (link->connection && link->pq.PQflush(link->connection) < 0)
        lose_connection(link);
}

/* Sends and receives until PQgetResult would not block. */
static bool await_result(Link *link)
{
    const Libpq *pq = &link->pq;
    int64_t heard_us = 0;
    while (pq->PQisBusy(link->connection)) {
        int unsent = pq->PQflush(link->connection);
        if (unsent < 0)
            return lose_connection(link);
        if (!pq->PQisBusy(link->connection))
            break;
        struct pollfd socket = {pq->PQsocket(link->connection), POLLIN | (unsent ? POLLOUT : 0)};
        if (poll(&socket, 1, POLL_SLICE_MS) > 0 || !heard_us)
            heard_us = g_get_monotonic_time();
        else if (g_get_monotonic_time() - heard_us > link->timeout_us - POLL_SLICE_MS * 1000)
            return give_up_waiting(link);
        if (!pq->PQconsumeInput(link->connection) && pq->PQisBusy(link->connection))
            return lose_connection(link);
    }
    return true;
}

static void note_error(Link *link, const PGresult *result)
{
    if (link->db->failure)
        return;
    const char *sqlstate = link->pq.PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *message = link->pq.PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    g_strlcpy(link->sqlstate, sqlstate ? sqlstate : "", sizeof link->sqlstate);
    fail(link, message ? message : link->pq.PQerrorMessage(link->connection));
}

/* The rows of the last `count` queries, oldest first. */
typedef struct {
    PGresult **rows;
    size_t count;
} Answers;

static void keep_answer(const Libpq *pq, Answers answers, PGresult *rows)
{
    pq->PQclear(answers.rows[0]);
    for (size_t i = 1; i < answers.count; i++)
        answers.rows[i - 1] = answers.rows[i];
    answers.rows[answers.count - 1] = rows;
}

/* Takes the answer to command number `index`. Returns false at the pipeline's end. */
static bool take_result(Link *link, guint *index, Answers answers)
{
    const Libpq *pq = &link->pq;
    PGresult *result = pq->PQgetResult(link->connection);
    if (!result) {
        ++*index;
        return pq->PQstatus(link->connection) == CONNECTION_OK || lose_connection(link);
    }
    ExecStatusType status = pq->PQresultStatus(result);
    if (status == PGRES_TUPLES_OK) {
        keep_answer(pq, answers, result);
        return true;
    }
    if (status != PGRES_COMMAND_OK && status != PGRES_PIPELINE_SYNC) {
        note_error(link, result);
        if (*index < link->awaited->len)
            g_hash_table_remove(link->prepared, link->awaited->pdata[*index]);
    }
    pq->PQclear(result);
    return status != PGRES_PIPELINE_SYNC;
}

static bool take_notices(Link *link)
{
    bool from_others = false;
    for (PGnotify *notice; (notice = link->pq.PQnotifies(link->connection));) {
        from_others |= notice->be_pid != link->pq.PQbackendPID(link->connection);
        link->pq.PQfreemem(notice);
    }
    return from_others;
}

void link_wait_for_rows(Link *link, PGresult **rows, size_t count)
{
    for (size_t i = 0; i < count; i++)
        rows[i] = NULL;
    if (!link->connection || (!link->pq.PQpipelineSync(link->connection) && !lose_connection(link)))
        return;
    guint index = 0;
    while (await_result(link) && take_result(link, &index, (Answers){rows, count}))
        continue;
    forget_awaited(link);
    if (link->connection && take_notices(link) && link->bell)
        bell_ring(link->bell);
    if (!link->db->failure)
        return;
    for (size_t i = 0; i < count; i++)
        link->pq.PQclear(g_steal_pointer(&rows[i]));
    /* The server has become a standby; the URL may lead to the new primary. */
    if (g_str_equal(link->sqlstate, SQLSTATE_READ_ONLY))
        hang_up(link);
}

bool link_settle(Link *link)
{
    PGresult *rows;
    link_wait_for_rows(link, &rows, 1);
    link->pq.PQclear(rows);
    return !link->db->failure;
}

void link_keep_up(Link *link)
{
    if (link->awaited->len >= MAX_AWAITED_COMMANDS || link->awaited_bytes >= MAX_AWAITED_BYTES ||
        g_get_monotonic_time() - link->answered_us > MAX_UNHEARD_US)
        link_settle(link);
}

void link_roll_back(Link *link)
{
    GError *failure = g_steal_pointer(&link->db->failure);
    if (link->awaited->len > 0)
        link_settle(link);
    g_clear_error(&link->db->failure);
    if (link->connection && link->pq.PQtransactionStatus(link->connection) != PQTRANS_IDLE) {
        link_send_once(link, "ROLLBACK");
        if (!link_settle(link))
            hang_up(link);
    }
    g_clear_error(&link->db->failure);
    link->db->failure = failure;
}

static void listen_if_possible(Link *link)
{
    if (!link->bell || !link->connection || !link->is_direct)
        return;
    link_send_once(link, "LISTEN " LINK_CHANNEL);
    if (link_settle(link))
        bell_follow(link->bell, link->pq.PQsocket(link->connection));
}

static void ignore_notice(void *context G_GNUC_UNUSED, const char *message G_GNUC_UNUSED)
{
}

static void check_encoding(Link *link)
{
    const char *encoding = link->pq.PQparameterStatus(link->connection, "server_encoding");
    if (encoding && !g_str_equal(encoding, "UTF8") && !g_str_equal(encoding, "SQL_ASCII"))
        db_fail(link->db, DULY_ERROR_INVALID,
                "%s: the database's encoding is %s; create one with ENCODING 'UTF8'", link->name,
                encoding);
}

/* A pooler greets its client with a process id of its own making. */
static void detect_pooler(Link *link)
{
    link_send_once(link, "SELECT pg_backend_pid()");
    PGresult *result;
    link_wait_for_rows(link, &result, 1);
    link->is_direct = result && g_ascii_strtoll(link->pq.PQgetvalue(result, 0, 0), NULL, 10) ==
                                    link->pq.PQbackendPID(link->connection);
    link->pq.PQclear(result);
}

bool link_connect(Link *link)
{
    const Libpq *pq = &link->pq;
    if (!link->dial)
        link->dial = dial_start(pq, link->url);
    link->connection = dial_wait(link->dial, link->timeout_us);
    if (!link->connection)
        return give_up_waiting(link);
    g_clear_pointer(&link->dial, dial_free);
    if (pq->PQstatus(link->connection) != CONNECTION_OK ||
        pq->PQsetnonblocking(link->connection, true) != 0 ||
        !pq->PQenterPipelineMode(link->connection))
        return lose_connection(link);
    pq->PQsetNoticeProcessor(link->connection, ignore_notice, NULL);
    check_encoding(link);
    detect_pooler(link);
    listen_if_possible(link);
    if (link->db->failure)
        hang_up(link);
    return link->connection;
}

/* If listening fails now, the bell polls until the next connection listens. */
int link_watch(Link *link, GError **error)
{
    if (link->bell)
        return bell_descriptor(link->bell);
    link->bell = bell_new(error);
    if (!link->bell)
        return -1;
    bell_follow(link->bell, -1);
    listen_if_possible(link);
    g_clear_error(&link->db->failure);
    return bell_descriptor(link->bell);
}

void link_drain(Link *link)
{
    bell_silence(link->bell);
    if (!link->connection)
        return;
    if (link->pq.PQconsumeInput(link->connection))
        take_notices(link);
    else
        hang_up(link);
}
