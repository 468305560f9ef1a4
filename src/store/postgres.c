#include "store/postgres.h"

#include "store/postgres_foresight.h"
#include "store/postgres_schema.h"
#include "store/postgres_sets.h"

/* A statement may take as long as the Db's patience, and at least this long. One that the server
 * had to cancel gets twice as long the next time, so that a slow query cannot fail for ever. */
#define SHORTEST_STATEMENT_US (2 * DULY_SECOND)
#define LONGEST_STATEMENT_US (2 * DULY_MINUTE)

/* A step to the next format may index all of history. */
#define UPGRADE_US DULY_HOUR

/* How much longer than that the server may be silent. */
#define ANSWER_US DULY_SECOND

/* A writer waits this long for the lock before it looks at who holds it. */
#define LOCK_SLICE_US (250 * DULY_MILLISECOND)

/* A transaction that leaves the server waiting this long is ended. */
#define WRITER_SILENCE "2s"
#define READER_SILENCE "60s"

#define LOCK_CLASS "1685417081" /* "duly" in ASCII */
#define LOCK_OBJECT "1"

#define SQLSTATE_LOCK_TIMEOUT "55P03"
#define SQLSTATE_CANCELLED "57014"

#define LOCAL(name, value) "set_config('" name "', " value ", true)"

/* Every query is written for an index and a nested loop. Live rows come and go faster than
 * statistics can follow, so the planner is not offered anything else. */
/* clang-format off */
static const char CONFIGURE[] = "SELECT "
    LOCAL("search_path", "'duly, pg_temp'") ", "
    LOCAL("statement_timeout", "$1::text") ", "
    LOCAL("lock_timeout", "$2::text") ", "
    LOCAL("idle_in_transaction_session_timeout", "$3") ", "
    LOCAL("enable_seqscan", "'off'") ", "
    LOCAL("enable_bitmapscan", "'off'") ", "
    LOCAL("enable_hashjoin", "'off'") ", "
    LOCAL("enable_mergejoin", "'off'") ", "
    LOCAL("jit", "'off'") ", "
    LOCAL("max_parallel_workers_per_gather", "'0'") ", "
    LOCAL("plan_cache_mode", "'force_generic_plan'") ", "
    "CASE current_setting('synchronous_commit') WHEN 'off' THEN "
    LOCAL("synchronous_commit", "'on'") " END";
/* clang-format on */

static const char LOCK[] = "SELECT pg_advisory_xact_lock(" LOCK_CLASS ", " LOCK_OBJECT ")";

#define SIZE_DIGITS(table) "length(pg_relation_size(to_regclass('" table "'))::text)"

/* clang-format off */
static const char READ_CLOCK[] =
    "SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint, "
    SIZE_DIGITS("run") " * 100 + " SIZE_DIGITS("job") ", " LOCAL("lock_timeout", "'0'");
/* clang-format on */

#define FROM_HOLDER                                                                                \
    " FROM pg_locks held JOIN pg_stat_activity USING (pid) WHERE locktype = 'advisory' AND "       \
    "granted"                                                                                      \
    " AND classid = " LOCK_CLASS " AND objid = " LOCK_OBJECT " AND objsubid = 2"                   \
    " AND held.database = datid AND datname = current_database()"

static const char NAME_HOLDER[] =
    "SELECT format('backend %s, \"%s\"', pid, application_name)" FROM_HOLDER;

/* The server's own timeout does not run in the middle of a pipeline, nor while it is writing. */
static const char END_SILENT_HOLDER[] =
    "SELECT pg_terminate_backend(pid)" FROM_HOLDER
    " AND wait_event IN ('ClientRead', 'ClientWrite')"
    " AND state_change < clock_timestamp() - interval '" WRITER_SILENCE "'";

typedef struct {
    Db db;
    Link link;
    Batches *batches;
    Foresight foresight;
    int64_t statement_us; /* raised by a statement that was cancelled, until a write succeeds */
    int64_t magnitude;    /* of the large tables, when the statements were planned */

    PGresult *rows;
    int row;
    GSList *bytes; /* decoded from the current row */
} Postgres;

static void forget_bytes(Postgres *self)
{
    g_clear_slist(&self->bytes, self->link.pq.PQfreemem);
}

static void forget_rows(Postgres *self)
{
    forget_bytes(self);
    if (self->rows)
        self->link.pq.PQclear(g_steal_pointer(&self->rows));
}

static void send_set(Db *db, const char *sql, const RowSet *rows)
{
    postgres_sets_send(&((Postgres *)db)->link, sql, rows);
}

static void send_row(Db *db, const char *sql, DbArguments arguments)
{
    link_send(&((Postgres *)db)->link, sql, arguments);
}

static const BatchDriver BATCH_DRIVER = {postgres_sets_name_source, send_set, send_row};

static void execute(Db *db, const char *sql, DbArguments arguments)
{
    Postgres *self = (Postgres *)db;
    foresight_drop_answers(&self->foresight);
    batches_send(self->batches);
    link_send(&self->link, sql, arguments);
    link_keep_up(&self->link);
}

static void defer(Db *db, const char *sql, DbArguments arguments)
{
    Postgres *self = (Postgres *)db;
    foresight_drop_answers(&self->foresight);
    batches_add(self->batches, sql, arguments);
    link_keep_up(&self->link);
}

static void start_query(Db *db, const char *sql, DbArguments arguments)
{
    Postgres *self = (Postgres *)db;
    forget_rows(self);
    batches_send(self->batches);
    self->rows = foresight_ask(&self->foresight, sql, arguments);
    self->row = -1;
}

static void foresee(Db *db, const char *sql, DbArguments arguments)
{
    foresight_add(&((Postgres *)db)->foresight, sql, arguments);
}

static bool next_row(Db *db)
{
    Postgres *self = (Postgres *)db;
    forget_bytes(self);
    if (++self->row < self->link.pq.PQntuples(self->rows))
        return true;
    forget_rows(self);
    return false;
}

static const char *column_text(Db *db, int column)
{
    const Postgres *self = (Postgres *)db;
    const Libpq *pq = &self->link.pq;
    return pq->PQgetisnull(self->rows, self->row, column)
               ? NULL
               : pq->PQgetvalue(self->rows, self->row, column);
}

/* As in SQLite, NULL and false read as 0, and true as 1. */
static int64_t column_integer(Db *db, int column)
{
    const Postgres *self = (Postgres *)db;
    const char *text = self->link.pq.PQgetvalue(self->rows, self->row, column);
    return *text == 't' ? 1 : g_ascii_strtoll(text, NULL, 10);
}

static const void *column_bytes(Db *db, int column, size_t *size)
{
    Postgres *self = (Postgres *)db;
    const char *text = column_text(db, column);
    *size = 0;
    if (!text)
        return NULL;
    self->bytes = g_slist_prepend(self->bytes,
                                  self->link.pq.PQunescapeBytea((const unsigned char *)text, size));
    return self->bytes->data;
}

/* Only advice, so a failure to get it is none of the caller's. */
static char *ask_aside(Db *db, const char *sql)
{
    GError *failure = g_steal_pointer(&db->failure);
    Foresight *foresight = &((Postgres *)db)->foresight, for_later = *foresight;
    g_queue_init(&foresight->queries);
    g_auto(GStrv) answers = db_query_texts(db, sql, DB_NO_ARGS);
    *foresight = for_later;
    g_clear_error(&db->failure);
    db->failure = failure;
    return g_strdup(answers[0]);
}

static char *name_holder(Db *db)
{
    return ask_aside(db, NAME_HOLDER);
}

static int64_t statement_limit_us(const Postgres *self)
{
    return CLAMP(MAX(self->db.patience_us, self->statement_us), SHORTEST_STATEMENT_US,
                 LONGEST_STATEMENT_US);
}

/* The server keeps a plan that suited an empty table until the table is next analysed. */
static void replan_after_growth(Postgres *self, int64_t magnitude)
{
    if (self->magnitude != magnitude && self->link.is_direct)
        link_send_once(&self->link, "DISCARD PLANS");
    self->magnitude = magnitude;
}

/* One round trip. */
static DulyTime try_to_begin(Postgres *self, DbAccess access, int64_t lock_wait_us)
{
    Link *link = &self->link;
    link->sqlstate[0] = '\0';
    link->was_silent = false;
    if (!link->connection && !link_connect(link))
        return 0;
    link_send(link,
              access == DB_WRITE ? "BEGIN ISOLATION LEVEL READ COMMITTED"
                                 : "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
              DB_NO_ARGS);
    link_send(link, CONFIGURE,
              DB_ARGS(DB_INT(statement_limit_us(self) / DULY_MILLISECOND),
                      DB_INT(MAX(lock_wait_us / DULY_MILLISECOND, 1)),
                      DB_TEXT(access == DB_WRITE ? WRITER_SILENCE : READER_SILENCE)));
    if (access == DB_WRITE)
        link_send(link, LOCK, DB_NO_ARGS);
    DulyTime now = 0;
    db_query(&self->db, READ_CLOCK, DB_NO_ARGS);
    while (db_next_row(&self->db)) {
        now = db_integer(&self->db, 0);
        replan_after_growth(self, db_integer(&self->db, 1));
    }
    return now;
}

/* The server may have closed an idle connection long ago, which is no reason to fail now. */
static DulyTime begin_afresh_if_stale(Postgres *self, DbAccess access, int64_t lock_wait_us)
{
    bool was_connected = self->link.connection;
    DulyTime now = try_to_begin(self, access, lock_wait_us);
    if (!was_connected || self->link.connection || self->link.was_silent)
        return now;
    g_clear_error(&self->db.failure);
    return try_to_begin(self, access, lock_wait_us);
}

static DulyTime begin(Db *db, DbAccess access)
{
    Postgres *self = (Postgres *)db;
    Link *link = &self->link;
    link->timeout_us = statement_limit_us(self) + ANSWER_US;
    int64_t deadline_us = time_add(g_get_monotonic_time(), db->patience_us);
    do {
        int64_t left_us = deadline_us - g_get_monotonic_time();
        DulyTime now = begin_afresh_if_stale(self, access, MIN(left_us, LOCK_SLICE_US));
        if (!db->failure || !g_str_equal(link->sqlstate, SQLSTATE_LOCK_TIMEOUT))
            return now;
        g_clear_error(&db->failure);
        link_roll_back(link);
        g_free(ask_aside(db, END_SILENT_HOLDER));
    } while (g_get_monotonic_time() < deadline_us);
    db_fail_busy(db, link->name);
    return 0;
}

static void commit(Db *db, bool notify)
{
    Postgres *self = (Postgres *)db;
    foresight_clear(&self->foresight);
    batches_send(self->batches);
    if (notify)
        link_send(&self->link, "NOTIFY " LINK_CHANNEL, DB_NO_ARGS);
    link_send(&self->link, "COMMIT", DB_NO_ARGS);
    if (link_settle(&self->link) && db->wrote)
        self->statement_us = 0;
}

static void rollback(Db *db)
{
    Postgres *self = (Postgres *)db;
    if (g_str_equal(self->link.sqlstate, SQLSTATE_CANCELLED))
        self->statement_us = 2 * statement_limit_us(self);
    self->link.sqlstate[0] = '\0';
    forget_rows(self);
    foresight_clear(&self->foresight);
    batches_drop(self->batches);
    link_roll_back(&self->link);
}

/* A pipeline takes one statement at a time, and a block makes one of many. */
static void run_script(Db *db, const char *script)
{
    Link *link = &((Postgres *)db)->link;
    foresight_clear(&((Postgres *)db)->foresight);
    batches_send(((Postgres *)db)->batches);
    g_autofree char *block = g_strconcat("DO $script$ BEGIN ", script, " END $script$", NULL);
    link_send_once(link, block);
    link_settle(link);
}

/* Only the work gets longer. A wait for a table, as behind pg_dump, holds up every node. */
static void define(Db *db, const char *script)
{
    static const char limits[] =
        "SELECT " LOCAL("statement_timeout", "$1::text") ", " LOCAL("lock_timeout", "$2::text");
    Postgres *self = (Postgres *)db;
    self->link.timeout_us = UPGRADE_US + ANSWER_US;
    link_send(&self->link, limits,
              DB_ARGS(DB_INT(UPGRADE_US / DULY_MILLISECOND),
                      DB_INT(statement_limit_us(self) / DULY_MILLISECOND)));
    g_autofree char *translated = postgres_schema_translate(script);
    run_script(db, translated);
}

static void finish_schema(Db *db)
{
    run_script(db, POSTGRES_STORAGE);
    run_script(db, POSTGRES_VIEWS);
    run_script(db, POSTGRES_FUNCTIONS);
}

static void adopt_ids(Db *db)
{
    run_script(db, POSTGRES_ADOPT_IDS);
}

static bool has_table(Db *db, const char *name)
{
    return db_query_integer(db,
                            "SELECT 1 FROM pg_tables WHERE schemaname = 'duly' AND tablename = $1",
                            DB_ARGS(DB_TEXT(name)), 0);
}

static int watch(Db *db, GError **error)
{
    return link_watch(&((Postgres *)db)->link, error);
}

static void drain(Db *db)
{
    link_drain(&((Postgres *)db)->link);
}

static void rest(Db *db)
{
    forget_rows((Postgres *)db);
    batches_rest(((Postgres *)db)->batches);
}

static void close_connection(Db *db)
{
    Postgres *self = (Postgres *)db;
    forget_rows(self);
    foresight_clear(&self->foresight);
    link_clear(&self->link);
    batches_free(self->batches);
    g_free(self);
}

static const DbDriver DRIVER = {
    .begin = begin,
    .commit = commit,
    .rollback = rollback,
    .execute = execute,
    .query = start_query,
    .next_row = next_row,
    .integer = column_integer,
    .text = column_text,
    .bytes = column_bytes,
    .define = define,
    .has_table = has_table,
    .watch = watch,
    .drain = drain,
    .rest = rest,
    .close = close_connection,
    .name_holder = name_holder,
    .finish_schema = finish_schema,
    .adopt_ids = adopt_ids,
    .defer = defer,
    .foresee = foresee,
};

bool postgres_is_url(const char *location)
{
    return g_str_has_prefix(location, "postgresql://") || g_str_has_prefix(location, "postgres://");
}

Db *postgres_open(const char *url, GError **error)
{
    Postgres *self = g_new0(Postgres, 1);
    self->db = (Db){.driver = &DRIVER, .patience_us = DB_DEFAULT_PATIENCE_US};
    self->batches = batches_new(&self->db, &BATCH_DRIVER);
    self->foresight.link = &self->link;
    g_autoptr(Db) db = &self->db;
    if (!link_init(&self->link, db, url, error))
        return NULL;
    self->link.timeout_us = db->patience_us;
    if (link_connect(&self->link))
        return g_steal_pointer(&db);
    g_propagate_error(error, g_steal_pointer(&db->failure));
    return NULL;
}

const char *postgres_name(const Db *db)
{
    return ((const Postgres *)db)->link.name;
}
