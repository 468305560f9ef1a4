#include "store/runs.h"

#include "store/run_columns.h"

#define USUAL_DURATION_SAMPLE "15"

#define COLUMN(column, member, type) {offsetof(Run, member), type},
static const Column COLUMNS[] = {COLUMN(state, state, AS_NAME(RUN_STATE_NAMES))
                                     RUN_CHANGING_COLUMNS(COLUMN) RUN_FIXED_COLUMNS(COLUMN)};
static const RecordType RUNS = RECORD_TYPE(Run, COLUMNS, run_free);

Run *store_runs_read_row(Db *db)
{
    Run *run = g_new0(Run, 1);
    columns_read(db, 0, COLUMNS, RUN_COLUMN_COUNT, run);
    return run;
}

GPtrArray *store_runs_select(Db *db, const char *sql, DbArguments arguments)
{
    return columns_select(db, &RUNS, sql, arguments);
}

/* Widens the bounds of the blocks of some runs, so that they hold the runs' due times. */
#define WIDEN_BLOCKS(runs)                                                                         \
    "INSERT INTO run_block SELECT id / " G_STRINGIFY(                                              \
        RUN_BLOCK_IDS) ", min(due_at), max(last_due_at)"                                           \
                       " FROM " runs " GROUP BY 1 ON CONFLICT (id) DO UPDATE SET"                  \
                       " first_due_at = CASE WHEN excluded.first_due_at < run_block.first_due_at"  \
                       " THEN excluded.first_due_at ELSE run_block.first_due_at END,"              \
                       " last_due_at = CASE WHEN excluded.last_due_at > run_block.last_due_at"     \
                       " THEN excluded.last_due_at ELSE run_block.last_due_at END"

static void widen_block(Db *db, int64_t run_id)
{
    db_execute(db, WIDEN_BLOCKS("run WHERE id = $1"), DB_ARGS(DB_INT(run_id)));
}

/* The id is $1, and the first `count` columns follow. */
static DbArguments bind_row(const Run *run, size_t count, DbValue *values)
{
    values[0] = DB_INT(run->id);
    columns_bind(COLUMNS, count, run, values + 1);
    return (DbArguments){values, count + 1};
}

void store_runs_insert(Db *db, const Run *run)
{
    static const char *cache;
    const char *sql = columns_sql(&cache,
                                  "INSERT INTO run (id, " RUN_CHANGING_SQL RUN_GIVEN_COLUMNS(
                                      COLUMN_SQL) ") VALUES (%s) ON CONFLICT DO NOTHING",
                                  1, RUN_COLUMN_COUNT);
    DbValue values[COLUMNS_MAX];
    db_defer(db, sql, bind_row(run, RUN_COLUMN_COUNT - 1, values));
    if (run->stage == STAGE_FILED)
        widen_block(db, run->id);
}

void store_runs_save(Db *db, const Run *run)
{
    static const char *cache;
    const char *sql =
        columns_sql(&cache, "UPDATE run SET (" RUN_CHANGING_SQL ") = (%s) WHERE id = $1", 2,
                    RUN_CHANGING_COUNT + 1);
    DbValue values[COLUMNS_MAX];
    db_defer(db, sql, bind_row(run, RUN_CHANGING_COUNT, values));
    if (run->stage == STAGE_FILED)
        widen_block(db, run->id);
}

static const char BY_ID[] = SELECT_RUNS "WHERE id = $1";

void store_runs_foresee_find(Db *db, int64_t id)
{
    db_foresee(db, BY_ID, DB_ARGS(DB_INT(id)));
}

Run *store_runs_find(Db *db, int64_t id)
{
    return columns_select_one(db, &RUNS, BY_ID, DB_ARGS(DB_INT(id)));
}

void store_runs_extend_stretch(Db *db, int64_t id, int64_t added, DulyTime last_due_at)
{
    db_execute(db, "UPDATE run SET due_count = due_count + $2, last_due_at = $3 WHERE id = $1",
               DB_ARGS(DB_INT(id), DB_INT(added), DB_INT(last_due_at)));
    widen_block(db, id);
}

GPtrArray *store_runs_stretches_past(Db *db, DulyTime time)
{
    return store_runs_select(db,
                             SELECT_RUNS "WHERE last_due_at > $1 AND tie <> 0 AND attempt = 0"
                                         " AND origin = 'schedule'"
                                         " AND state IN ('missed', 'skipped')",
                             DB_ARGS(DB_INT(time)));
}

void store_runs_remove(Db *db, int64_t id)
{
    db_execute(db, "DELETE FROM run WHERE id = $1", DB_ARGS(DB_INT(id)));
}

void store_runs_release_skipped(Db *db, const char *job, DulyTime due_at)
{
    db_execute(db,
               "UPDATE run SET tie = id WHERE due_at = $2 AND job = $1 AND tie = 0"
               " AND state = 'skipped'",
               DB_ARGS(DB_TEXT(job), DB_INT(due_at)));
}

bool store_runs_is_used(Db *db, const char *job, DulyTime due_at)
{
    return db_query_integer(db, "SELECT 1 FROM run WHERE due_at = $2 AND job = $1 AND tie = 0",
                            DB_ARGS(DB_TEXT(job), DB_INT(due_at)), 0);
}

void store_runs_file(Db *db, int64_t limit)
{
    db_execute(db,
               WIDEN_BLOCKS("(SELECT id, due_at, last_due_at FROM run WHERE stage = 'ended'"
                            " ORDER BY id LIMIT $1) AS batch WHERE true"),
               DB_ARGS(DB_INT(limit)));
    db_execute(db,
               "UPDATE run SET stage = 'filed' WHERE id IN"
               " (SELECT id FROM run WHERE stage = 'ended' ORDER BY id LIMIT $1)",
               DB_ARGS(DB_INT(limit)));
}

int64_t store_runs_count_unfiled(Db *db, int64_t at_most)
{
    return db_query_integer(
        db, "SELECT count(*) FROM (SELECT 1 FROM run WHERE stage = 'ended' LIMIT $1) AS unfiled",
        DB_ARGS(DB_INT(at_most)), 0);
}

/* With a bare `state`, SQLite would go through the good runs of all jobs, by their index. */
static const char DURATIONS[] =
    "SELECT finished_at - started_at FROM (SELECT started_at, finished_at FROM run"
    " WHERE stage = 'filed' AND job BETWEEN $1 AND $1 AND dry_run = 0"
    " AND state || '' IN ('succeeded', 'finished_with_errors')"
    " ORDER BY job DESC, id DESC LIMIT " USUAL_DURATION_SAMPLE ") AS recent ORDER BY 1";

void store_runs_foresee_usual_duration(Db *db, const char *job)
{
    db_foresee(db, DURATIONS, DB_ARGS(DB_TEXT(job)));
}

int64_t store_runs_usual_duration_us(Db *db, const char *job)
{
    g_autoptr(GArray) durations = g_array_new(FALSE, FALSE, sizeof(int64_t));
    db_query(db, DURATIONS, DB_ARGS(DB_TEXT(job)));
    while (db_next_row(db)) {
        int64_t duration_us = db_integer(db, 0);
        g_array_append_val(durations, duration_us);
    }
    return durations->len ? g_array_index(durations, int64_t, durations->len / 2) : 0;
}

void store_attempts_add(Db *db, const Run *run, RunState state, DulyTime finished_at)
{
    db_execute(db,
               "INSERT INTO attempt VALUES ($1, $2, $3, $4, $5, $6, $7, $8) ON CONFLICT DO NOTHING",
               DB_ARGS(DB_INT(run->id), DB_INT(run->attempt), DB_TEXT(RUN_STATE_NAMES[state]),
                       DB_TEXT(run->node), DB_INT(run->attempt_started_at), DB_INT(finished_at),
                       DB_INT(run->exit_code), DB_TEXT(run->message)));
}

#define ATTEMPT_COLUMNS(X)                                                                         \
    X(number, attempt, AS_INTEGER)                                                                 \
    X(state, state, AS_NAME(RUN_STATE_NAMES))                                                      \
    X(node, node, AS_TEXT)                                                                         \
    X(started_at, started_at, AS_INTEGER)                                                          \
    X(finished_at, finished_at, AS_INTEGER)                                                        \
    X(exit_code, exit_code, AS_INTEGER)                                                            \
    X(message, message, AS_TEXT)

GPtrArray *store_attempts_list(Db *db, int64_t run_id)
{
    static const Column columns[] = {COLUMN(run_id, id, AS_INTEGER) ATTEMPT_COLUMNS(COLUMN)};
    static const RecordType attempts = RECORD_TYPE(Run, columns, run_free);
    return columns_select(db, &attempts,
                          "SELECT run_id" ATTEMPT_COLUMNS(
                              COLUMN_SQL) " FROM attempt WHERE run_id = $1 ORDER BY number",
                          DB_ARGS(DB_INT(run_id)));
}
