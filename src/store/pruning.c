#include "store/pruning.h"
#include "store/marks.h"

#include "store/run_columns.h"

#define IDS_PER_STATEMENT 50

static GArray *query_ids(Db *db, const char *sql, DbArguments arguments)
{
    GArray *ids = g_array_new(FALSE, FALSE, sizeof(int64_t));
    db_query(db, sql, arguments);
    while (db_next_row(db)) {
        int64_t id = db_integer(db, 0);
        g_array_append_val(ids, id);
    }
    return ids;
}

char **store_pruning_next_jobs(Db *db, PruningSieve *sieve, char **after, int64_t limit)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_autofree char *first = g_steal_pointer(after);
    g_autoptr(GString) last = g_string_new(NULL);
    db_query(db,
             "SELECT job, CASE WHEN total > $3 OR (first_id <= $4 AND (total > $5"
             " OR (SELECT 1 FROM job WHERE name = seen.job) IS NULL)) THEN 1"
             " ELSE (SELECT 1 FROM job_mark WHERE mark = '" MARK_KEEPS "' AND job = seen.job) END,"
             " total"
             " FROM (SELECT job, count(*) AS total, min(id) AS first_id FROM run"
             " WHERE stage = 'filed' AND job > $1 GROUP BY job ORDER BY job LIMIT $2) AS seen"
             " ORDER BY job",
             DB_ARGS(DB_TEXT(first), DB_INT(limit), DB_INT(sieve->most_runs),
                     DB_INT(sieve->aged_id), DB_INT(sieve->least_runs)));
    for (; db_next_row(db); limit--) {
        g_string_assign(last, db_text(db, 0));
        sieve->seen_runs += db_integer(db, 2);
        if (db_integer(db, 1))
            g_strv_builder_add(names, last->str);
    }
    *after = limit == 0 ? g_strdup(last->str) : NULL;
    return g_strv_builder_end(names);
}

/* The searches by job are worded so that only the index by job can serve them. */
int64_t store_pruning_id_behind(Db *db, const char *job, int64_t count)
{
    return db_query_integer(db,
                            "SELECT id FROM run WHERE stage = 'filed' AND job BETWEEN $1 AND $1"
                            " ORDER BY job DESC, id DESC LIMIT 1 OFFSET $2",
                            DB_ARGS(DB_TEXT(job), DB_INT(count)), 0);
}

/* Of several, since a backfill or a stretch puts a new run at an old time, and never the reverse.
 */
int64_t store_pruning_id_at(Db *db, DulyTime time)
{
    return db_query_integer(db,
                            "SELECT max(id) FROM (SELECT id FROM run WHERE due_at < $1"
                            " ORDER BY due_at DESC LIMIT 100) AS latest",
                            DB_ARGS(DB_INT(time)), 0);
}

GArray *store_pruning_find_runs(Db *db, const RunPruning *pruning)
{
    const Cutoff *ordinary = &pruning->ordinary, *failures = &pruning->failures;
    return query_ids(db,
                     "SELECT id FROM run WHERE stage = 'filed' AND (job, id) > ($1, $2)"
                     " AND (job, id) <= ($1, $3) AND job BETWEEN $1 AND $1"
                     " AND last_due_at <= $4 AND CASE"
                     " WHEN state IN ('failed', 'timed_out', 'finished_with_errors', 'missed')"
                     " THEN id <= $5 OR (id <= $6 AND finished_at < $7 AND last_due_at < $7)"
                     " ELSE id <= $8 OR (id <= $9 AND finished_at < $10 AND last_due_at < $10)"
                     " END ORDER BY job, id LIMIT $11",
                     DB_ARGS(DB_TEXT(pruning->job), DB_INT(pruning->after_id),
                             DB_INT(MAX(ordinary->surplus_id, ordinary->aged_id)),
                             DB_INT(pruning->now), DB_INT(failures->surplus_id),
                             DB_INT(failures->aged_id), DB_INT(failures->ended_before),
                             DB_INT(ordinary->surplus_id), DB_INT(ordinary->aged_id),
                             DB_INT(ordinary->ended_before), DB_INT(pruning->limit)));
}

/* `format` has "IN (%s)". The last id fills up the last list. */
static void execute_for_ids(Db *db, const char **cache, const char *format, Ids ids)
{
    const char *sql = columns_sql(cache, format, 1, IDS_PER_STATEMENT);
    for (size_t first = 0; first < ids.count; first += IDS_PER_STATEMENT) {
        DbValue values[IDS_PER_STATEMENT];
        for (size_t i = 0; i < IDS_PER_STATEMENT; i++)
            values[i] = DB_INT(ids.values[MIN(first + i, ids.count - 1)]);
        db_execute(db, sql, (DbArguments){values, IDS_PER_STATEMENT});
    }
}

#define OF_ENDED_RUNS                                                                              \
    " WHERE run_id IN (%s) AND (SELECT finished_at FROM run WHERE id = run_id) > 0"

void store_pruning_remove_runs(Db *db, Ids ids)
{
    static const char *const formats[] = {
        "DELETE FROM run_upload" OF_ENDED_RUNS,
        "DELETE FROM mailed" OF_ENDED_RUNS,
        "DELETE FROM attempt" OF_ENDED_RUNS,
        "DELETE FROM run_error" OF_ENDED_RUNS,
        "DELETE FROM run WHERE id IN (%s) AND finished_at > 0",
    };
    static const char *caches[G_N_ELEMENTS(formats)];
    store_pruning_remove_logs(db, ids);
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        execute_for_ids(db, &caches[i], formats[i], ids);
}

#define BLOCK_IDS G_STRINGIFY(RUN_BLOCK_IDS)
#define BLOCK_IS_EMPTY                                                                             \
    " (SELECT id FROM run WHERE id >= run_block.id * " BLOCK_IDS                                   \
    " AND id < (run_block.id + 1) * " BLOCK_IDS " ORDER BY id LIMIT 1) IS NULL"

GArray *store_pruning_find_blocks(Db *db)
{
    return query_ids(db, "SELECT id FROM run_block WHERE" BLOCK_IS_EMPTY, DB_NO_ARGS);
}

void store_pruning_remove_blocks(Db *db, Ids ids)
{
    static const char *cache;
    execute_for_ids(db, &cache, "DELETE FROM run_block WHERE id IN (%s) AND" BLOCK_IS_EMPTY, ids);
}

GArray *store_pruning_find_logs(Db *db, int64_t after_id, int64_t last_id, int64_t limit)
{
    return query_ids(db,
                     "SELECT DISTINCT run_id FROM log WHERE run_id > $1 AND run_id <= $2"
                     " ORDER BY run_id LIMIT $3",
                     DB_ARGS(DB_INT(after_id), DB_INT(last_id), DB_INT(limit)));
}

void store_pruning_remove_logs(Db *db, Ids run_ids)
{
    static const char *cache;
    execute_for_ids(db, &cache, "DELETE FROM log" OF_ENDED_RUNS, run_ids);
}

GArray *store_pruning_find_old_definitions(Db *db)
{
    return query_ids(db,
                     "SELECT id FROM definition EXCEPT SELECT definition_id FROM job"
                     " EXCEPT SELECT before_id FROM audit WHERE before_id > 0",
                     DB_NO_ARGS);
}

int64_t store_pruning_strike_used(Db *db, GHashTable *definition_ids, int64_t after_id,
                                  int64_t limit)
{
    int64_t last_id = 0;
    db_query(db,
             "SELECT definition_id, max(id) FROM (SELECT id, definition_id FROM run WHERE id > $1"
             " ORDER BY id LIMIT $2) AS page GROUP BY definition_id",
             DB_ARGS(DB_INT(after_id), DB_INT(limit)));
    while (db_next_row(db)) {
        g_hash_table_remove(definition_ids, &(int64_t){db_integer(db, 0)});
        int64_t id = db_integer(db, 1);
        last_id = MAX(last_id, id);
    }
    return last_id;
}

void store_pruning_remove_definitions(Db *db, Ids ids)
{
    static const char *cache;
    execute_for_ids(db, &cache, "DELETE FROM definition WHERE id IN (%s)", ids);
}

void store_pruning_remove_nodes(Db *db, DulyTime seen_before)
{
    db_execute(db, "DELETE FROM node WHERE seen_at < $1 AND name NOT IN (SELECT node FROM process)",
               DB_ARGS(DB_INT(seen_before)));
}
