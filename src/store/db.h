/* A connection to either database, as the queries see it.
 *
 * Write transactions run one at a time, across all processes, and each sees all that came before.
 * The first failure in a transaction sticks: later statements do nothing, queries give no rows, and
 * db_commit reports it. So callers check once, and a driver may send writes without waiting. */
#pragma once

#include "base/clock.h"
#include "base/error.h"

typedef enum {
    DB_TYPE_INTEGER,
    DB_TYPE_TEXT,
    DB_TYPE_BYTES
} DbType;

typedef struct {
    DbType type;
    int64_t integer;  /* or the number of bytes */
    const void *data; /* NULL text is SQL's NULL */
} DbValue;

typedef struct {
    const DbValue *values;
    size_t count;
} DbArguments;

#define DB_INT(value) ((DbValue){DB_TYPE_INTEGER, (value), NULL})
#define DB_TEXT(text) ((DbValue){DB_TYPE_TEXT, 0, (text)})
#define DB_BYTES(data, size) ((DbValue){DB_TYPE_BYTES, (size), (data)})
#define DB_ARGS(...)                                                                               \
    ((DbArguments){(DbValue[]){__VA_ARGS__}, sizeof((DbValue[]){__VA_ARGS__}) / sizeof(DbValue)})
#define DB_NO_ARGS ((DbArguments){NULL, 0})

/* Of two values of one type. Bytes never count as equal. */
static inline bool db_values_are_equal(const DbValue *one, const DbValue *other)
{
    if (one->type == DB_TYPE_INTEGER)
        return one->integer == other->integer;
    return one->type == DB_TYPE_TEXT && g_strcmp0(one->data, other->data) == 0;
}

typedef enum {
    DB_READ,
    DB_WRITE
} DbAccess;

typedef struct Db Db;

/* What a database must provide. A driver reports failure through db_fail. */
typedef struct {
    /* Starts a transaction and reads the store's clock, after any wait for other writers. */
    DulyTime (*begin)(Db *db, DbAccess access);
    /* `notify` wakes the processes that watch the store, once the commit is visible. */
    void (*commit)(Db *db, bool notify);
    void (*rollback)(Db *db);

    void (*execute)(Db *db, const char *sql, DbArguments arguments);
    void (*defer)(Db *db, const char *sql, DbArguments arguments);
    void (*query)(Db *db, const char *sql, DbArguments arguments);
    bool (*next_row)(Db *db);
    int64_t (*integer)(Db *db, int column);
    const char *(*text)(Db *db, int column);
    const void *(*bytes)(Db *db, int column, size_t *size);

    /* Runs statements written in SQLite's dialect of DDL. */
    void (*define)(Db *db, const char *script);
    bool (*has_table)(Db *db, const char *name);

    /* A descriptor, the same for the connection's life, that becomes readable on a notice; and the
     * call that takes the notices from it. */
    int (*watch)(Db *db, GError **error);
    void (*drain)(Db *db);

    /* Gives back memory that only speeds up a busy store. */
    void (*rest)(Db *db);
    void (*close)(Db *db);

    /* Outside a transaction: who holds the write lock, to be freed; or NULL if that is unknown. */
    char *(*name_holder)(Db *db);

    /* Either may be NULL. The first adds what only this database has, after each migration. The
     * second makes generated ids go on from those of rows that were copied in. */
    void (*finish_schema)(Db *db);
    void (*adopt_ids)(Db *db);

    /* For a quiet moment outside a transaction: does what would otherwise hold up a later commit.
     * May be NULL. */
    void (*tidy)(Db *db);

    /* Within a transaction: writes what it sees into an empty SQLite file, page by page. May be
     * NULL. */
    void (*copy_pages)(Db *db, const char *path);

    /* May be NULL. */
    void (*foresee)(Db *db, const char *sql, DbArguments arguments);

    bool can_skip_flush; /* see Db.skips_flush */
} DbDriver;

#define DB_DEFAULT_PATIENCE_US (30 * DULY_SECOND)

/* The first member of each driver's own struct. */
struct Db {
    const DbDriver *driver;
    GError *failure;
    bool wrote; /* in this transaction */
    bool is_read_only;

    /* How long db_begin waits for another writer before it fails with DULY_ERROR_BUSY. */
    int64_t patience_us;

    /* A transaction that begins while this is set may be lost, whole, if the host loses power. */
    bool skips_flush;
};

void db_fail(Db *db, DulyErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Fails with DULY_ERROR_BUSY, naming the process that holds `store`. */
void db_fail_busy(Db *db, const char *store);

/* On failure there is no transaction to end. */
bool db_begin(Db *db, DbAccess access, DulyTime *now, GError **error);

/* A failure leaves it open whether the commit took effect; the next transaction shows. */
bool db_commit(Db *db, bool notify, GError **error);
void db_rollback(Db *db);

/* `sql` has parameters $1, $2 ..., and lives as long as the connection: its address is the key of
 * its prepared statement. */
void db_execute(Db *db, const char *sql, DbArguments arguments);

/* db_execute for a statement that may come thousands of times in a row. It is an UPDATE that ends
 * in "WHERE column = $1", or has its parameters only in one "VALUES ($1, ...)". $1 tells which rows
 * it writes. It takes effect before the next statement that is not deferred, but in any order with
 * those that write other tables, so it reads no table but its own. */
void db_defer(Db *db, const char *sql, DbArguments arguments);

/* Starts a query, whose rows must all be taken with db_next_row before any other statement. Its
 * arguments must live until then. Text and bytes are borrowed until the next row. */
void db_query(Db *db, const char *sql, DbArguments arguments);
bool db_next_row(Db *db);
int64_t db_integer(Db *db, int column);
const char *db_text(Db *db, int column);
const void *db_bytes(Db *db, int column, size_t *size);

/* A hint that this query, which takes no bytes, will be asked after those that are foreseen
 * already. It may then share the round trip of an earlier one, or of db_begin. No answer changes by
 * that: db_execute, db_defer and the transaction's end drop what was fetched ahead. A query that
 * writes does not, so none may come between. */
void db_foresee(Db *db, const char *sql, DbArguments arguments);

/* The first column of the only row, or `fallback` if there is no row. */
int64_t db_query_integer(Db *db, const char *sql, DbArguments arguments, int64_t fallback);

/* Likewise, or NULL. */
char *db_query_text(Db *db, const char *sql, DbArguments arguments);

/* The first column of every row, NULL-terminated. */
char **db_query_texts(Db *db, const char *sql, DbArguments arguments);

void db_close(Db *db);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Db, db_close)
