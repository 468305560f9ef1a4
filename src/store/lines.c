#include "store/lines.h"

#include "store/run_columns.h"

GPtrArray *store_lines_runs(Db *db, RunState state, int64_t limit)
{
    return store_runs_select(db,
                             SELECT_RUNS "WHERE id IN (SELECT id FROM run WHERE finished_at = 0"
                                         " AND state = $1 ORDER BY priority DESC, id + 0 LIMIT $2)"
                                         " ORDER BY priority DESC, id + 0",
                             DB_ARGS(DB_TEXT(RUN_STATE_NAMES[state]), DB_INT(limit)));
}

static void line_free(LockLine *line)
{
    g_free(line->name);
    g_free(line);
}

GPtrArray *store_lines_locks(Db *db, int64_t limit)
{
    static const Column columns[] = {{offsetof(LockLine, name), AS_TEXT},
                                     {offsetof(LockLine, length), AS_INTEGER}};
    static const RecordType lines = RECORD_TYPE(LockLine, columns, line_free);
    return columns_select(
        db, &lines,
        "SELECT name, count(*) FROM lock_line GROUP BY name ORDER BY 2 DESC, 1 LIMIT $1",
        DB_ARGS(DB_INT(limit)));
}

int64_t store_lines_count_locks(Db *db)
{
    return db_query_integer(db, "SELECT count(DISTINCT name) FROM lock_line", DB_NO_ARGS, 0);
}

GPtrArray *store_lines_of_lock(Db *db, const char *name, int64_t limit)
{
    return store_runs_select(db,
                             SELECT_RUNS "WHERE id IN (SELECT run_id FROM lock_line WHERE name = $1"
                                         " ORDER BY ticket LIMIT $2) ORDER BY lock_ticket",
                             DB_ARGS(DB_TEXT(name), DB_INT(limit)));
}
