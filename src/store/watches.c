#include "store/watches.h"

static void expectation_free(void *data)
{
    g_free(((Expectation *)data)->job);
    g_free(data);
}

GPtrArray *store_expectations_due(Db *db, DulyTime until, int64_t limit)
{
    GPtrArray *due = g_ptr_array_new_with_free_func(expectation_free);
    db_query(db,
             "SELECT job, since, looked_at, look_at FROM expectation WHERE look_at <= $1"
             " ORDER BY look_at, job LIMIT $2",
             DB_ARGS(DB_INT(until), DB_INT(limit)));
    while (db_next_row(db)) {
        Expectation row = {g_strdup(db_text(db, 0)), db_integer(db, 1), db_integer(db, 2),
                           db_integer(db, 3)};
        g_ptr_array_add(due, g_memdup2(&row, sizeof row));
    }
    return due;
}

char **store_expectations_in_doubt(Db *db, DulyTime now)
{
    return db_query_texts(
        db,
        "SELECT job FROM expectation WHERE was_unmet = 1 UNION ALL"
        " SELECT job || '' FROM expectation WHERE look_at <= $1 AND was_unmet = 0 ORDER BY 1",
        DB_ARGS(DB_INT(now)));
}

DulyTime store_expectations_since(Db *db, const char *job)
{
    return db_query_integer(db, "SELECT since FROM expectation WHERE job = $1",
                            DB_ARGS(DB_TEXT(job)), 0);
}

void store_expectations_put(Db *db, const Expectation *expectation)
{
    db_execute(db,
               "UPDATE expectation SET since = $2, looked_at = $3, look_at = $4,"
               " was_unmet = $5 WHERE job = $1",
               DB_ARGS(DB_TEXT(expectation->job), DB_INT(expectation->since),
                       DB_INT(expectation->looked_at), DB_INT(expectation->look_at),
                       DB_INT(expectation->was_unmet)));
}

void store_expectations_add(Db *db, const char *job, DulyTime now)
{
    db_defer(db,
             "INSERT INTO expectation VALUES ($1, $2, 0, $2, 0)"
             " ON CONFLICT (job) DO UPDATE SET look_at = excluded.look_at, looked_at = 0",
             DB_ARGS(DB_TEXT(job), DB_INT(now)));
}

void store_expectations_remove(Db *db, const char *job)
{
    db_defer(db, "DELETE FROM expectation WHERE job IN (VALUES ($1))", DB_ARGS(DB_TEXT(job)));
}

void store_expectations_rewind(Db *db, DulyTime now)
{
    db_execute(db, "UPDATE expectation SET since = $1, looked_at = $1, look_at = $1",
               DB_ARGS(DB_INT(now)));
}

char *store_pings_token(Db *db, const char *job)
{
    return db_query_text(db, "SELECT token FROM ping WHERE job = $1", DB_ARGS(DB_TEXT(job)));
}

char *store_pings_job(Db *db, const char *token)
{
    return db_query_text(db, "SELECT job FROM ping WHERE token = $1", DB_ARGS(DB_TEXT(token)));
}

void store_pings_put(Db *db, const char *job, const char *token)
{
    db_defer(db, "DELETE FROM ping WHERE job IN (VALUES ($1))", DB_ARGS(DB_TEXT(job)));
    if (token)
        db_execute(db, "INSERT INTO ping VALUES ($1, $2)", DB_ARGS(DB_TEXT(job), DB_TEXT(token)));
}
