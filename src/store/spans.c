#include "store/spans.h"

#include "store/run_columns.h"

RunIds store_spans_ids(Db *db, DulyTime from, DulyTime to)
{
    RunIds ids = {0};
    db_query(db,
             "SELECT min(id), max(id) + 1 FROM run_block"
             " WHERE last_due_at >= $1 AND first_due_at <= $2",
             DB_ARGS(DB_INT(from), DB_INT(to)));
    while (db_next_row(db))
        ids = (RunIds){db_integer(db, 0) * RUN_BLOCK_IDS, db_integer(db, 1) * RUN_BLOCK_IDS};
    return ids;
}

GArray *store_spans_of_job(Db *db, const char *job, RunIds ids, DulyTime until, int64_t limit)
{
    static const Column columns[] = {
        {offsetof(RunSpan, id), AS_INTEGER},
        {offsetof(RunSpan, state), AS_NAME(RUN_STATE_NAMES)},
        {offsetof(RunSpan, due_at), AS_INTEGER},
        {offsetof(RunSpan, last_due_at), AS_INTEGER},
        {offsetof(RunSpan, started_at), AS_INTEGER},
        {offsetof(RunSpan, finished_at), AS_INTEGER},
        {offsetof(RunSpan, due_count), AS_INTEGER},
    };
    GArray *spans = g_array_new(FALSE, FALSE, sizeof(RunSpan));
    /* Worded so that only the index by job can serve it. */
    db_query(
        db,
        "SELECT id, state, due_at, last_due_at, started_at, finished_at, due_count FROM run"
        " WHERE stage = 'filed' AND (job, id) >= ($1, $2) AND (job, id) < ($1, $3)"
        " AND due_at + 0 <= $4 AND dry_run = 0 ORDER BY job DESC, id DESC LIMIT $5",
        DB_ARGS(DB_TEXT(job), DB_INT(ids.first), DB_INT(ids.end), DB_INT(until), DB_INT(limit)));
    while (db_next_row(db)) {
        RunSpan span = {0};
        columns_read(db, 0, columns, G_N_ELEMENTS(columns), &span);
        g_array_append_val(spans, span);
    }
    return spans;
}
