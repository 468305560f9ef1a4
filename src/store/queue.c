#include "store/queue.h"

#include "store/run_columns.h"

#define LENGTHS_AT_ONCE 100

/* `id + 0` keeps a planner from walking the whole history for the sake of its order. */

/* The values of `column` among the runs in `stage`, in order: one index probe for each value,
 * however many runs share it. */
#define SELECT_DISTINCT(column, stage)                                                             \
    "WITH RECURSIVE found (name) AS ("                                                             \
    " SELECT min(" column ") FROM run WHERE stage = '" stage "' UNION ALL"                         \
    " SELECT (SELECT min(" column ") FROM run WHERE stage = '" stage "' AND " column " > name)"    \
    " FROM found WHERE name IS NOT NULL)"                                                          \
    " SELECT name FROM found WHERE name IS NOT NULL"

static const char LANES[] = SELECT_DISTINCT("lane", "ready");

void store_queue_foresee_lanes(Db *db)
{
    db_foresee(db, LANES, DB_NO_ARGS);
}

char **store_queue_lanes(Db *db)
{
    return db_query_texts(db, LANES, DB_NO_ARGS);
}

void candidate_free(Candidate *candidate)
{
    run_free(candidate->run);
    g_free(candidate->definition);
    g_free(candidate);
}

#define OTHER_LIVE_RUN                                                                             \
    "SELECT 1 FROM run other WHERE other.job = r.job AND other.finished_at = 0"                    \
    " AND other.target = r.target AND other.id <> r.id"
#define RUN_COLUMN_OF_R(column, member, type) ", r." #column
#define DEFINITION_ID "CASE WHEN r.definition_id > 0 THEN r.definition_id ELSE j.definition_id END"

void store_queue_candidates(Db *db, const char *lane, const char *job, int64_t limit,
                            GPtrArray *candidates)
{
    static const Column columns[] = {
        {offsetof(Candidate, definition_id), AS_INTEGER},
        {offsetof(Candidate, definition), AS_TEXT},
        {offsetof(Candidate, paused_until), AS_INTEGER},
        {offsetof(Candidate, anchor_at), AS_INTEGER},
        {offsetof(Candidate, anchor_reset), AS_FLAG},
        {offsetof(Candidate, last_end_at), AS_INTEGER},
        {offsetof(Candidate, last_success_at), AS_INTEGER},
        {offsetof(Candidate, is_behind), AS_FLAG},
        {offsetof(Candidate, has_asking_runs), AS_FLAG},
    };
    /* clang-format off */
    static const char sql[] =
        "SELECT r.state" RUN_CHANGING_COLUMNS(RUN_COLUMN_OF_R) RUN_FIXED_COLUMNS(RUN_COLUMN_OF_R)
        ", " DEFINITION_ID ", (SELECT body FROM definition WHERE id = " DEFINITION_ID "),"
        " j.paused_until, j.anchor_at, j.anchor_reset, j.last_end_at, j.last_success_at,"
        " (" OTHER_LIVE_RUN " AND other.stage <> 'asking' AND r.has_turn = 0"
        "  AND (other.has_turn = 1 OR (other.id < r.id AND other.stage NOT IN ('paused', 'closed')))"
        "  LIMIT 1),"
        " (" OTHER_LIVE_RUN " AND other.stage = 'asking' AND other.id < r.id LIMIT 1)"
        " FROM run r LEFT JOIN job j ON j.name = r.job"
        " WHERE r.stage = 'ready' AND r.lane = $1 AND ($2 = '' OR r.job = $2)"
        " ORDER BY r.priority DESC, r.position LIMIT $3";
    /* clang-format on */
    db_query(db, sql, DB_ARGS(DB_TEXT(lane), DB_TEXT(job ? job : ""), DB_INT(limit)));
    while (db_next_row(db)) {
        Candidate *candidate = g_new0(Candidate, 1);
        candidate->run = store_runs_read_row(db);
        columns_read(db, RUN_COLUMN_COUNT, columns, G_N_ELEMENTS(columns), candidate);
        g_ptr_array_add(candidates, candidate);
    }
}

static void claim_free(void *data)
{
    Claim *claim = data;
    g_free(claim->node);
    g_free(claim->group);
    g_free(claim->stop_reason);
    g_free(claim);
}

#define SELECT_CLAIMS                                                                              \
    "SELECT id, token, process_id, lease_us, suspected_at, node, pool, stop_reason"                \
    " FROM run WHERE stage = 'running'"

static GPtrArray *select_claims(Db *db, const char *sql, DbArguments arguments)
{
    GPtrArray *claims = g_ptr_array_new_with_free_func(claim_free);
    db_query(db, sql, arguments);
    while (db_next_row(db)) {
        Claim claim = {db_integer(db, 0),        db_integer(db, 1),       db_integer(db, 2),
                       db_integer(db, 3),        db_integer(db, 4),       g_strdup(db_text(db, 5)),
                       g_strdup(db_text(db, 6)), g_strdup(db_text(db, 7))};
        g_ptr_array_add(claims, g_memdup2(&claim, sizeof claim));
    }
    return claims;
}

static const char ALL_CLAIMS[] = SELECT_CLAIMS " ORDER BY id";

void store_queue_foresee_claims(Db *db)
{
    db_foresee(db, ALL_CLAIMS, DB_NO_ARGS);
}

GPtrArray *store_queue_claims(Db *db)
{
    return select_claims(db, ALL_CLAIMS, DB_NO_ARGS);
}

GPtrArray *store_queue_claims_of_node(Db *db, const char *node)
{
    return select_claims(db, SELECT_CLAIMS " AND node = $1 ORDER BY id", DB_ARGS(DB_TEXT(node)));
}

int64_t store_queue_count_claims(Db *db, int64_t first_run_id)
{
    return db_query_integer(db, "SELECT count(*) FROM run WHERE stage = 'running' AND id >= $1",
                            DB_ARGS(DB_INT(first_run_id)), 0);
}

void store_queue_suspect(Db *db, int64_t run_id, DulyTime now)
{
    db_execute(db, "UPDATE run SET suspected_at = $2 WHERE id = $1",
               DB_ARGS(DB_INT(run_id), DB_INT(now)));
}

GPtrArray *store_queue_of_job(Db *db, const char *job)
{
    return store_runs_select(db, SELECT_RUNS "WHERE job = $1 AND finished_at = 0 ORDER BY id + 0",
                             DB_ARGS(DB_TEXT(job)));
}

GPtrArray *store_queue_waking(Db *db, DulyTime until, int64_t limit)
{
    return store_runs_select(
        db, SELECT_RUNS "WHERE wake_at > 0 AND wake_at <= $1 ORDER BY wake_at, id LIMIT $2",
        DB_ARGS(DB_INT(until), DB_INT(limit)));
}

#define QUEUE_LENGTH                                                                               \
    "SELECT count(*), count(*) FILTER (WHERE attempt = 0),"                                        \
    " count(*) FILTER (WHERE attempt = 0 AND origin IN ('schedule', 'after')), min(id + 0)"
#define FROM_QUEUED " FROM run WHERE finished_at = 0 AND stage <> 'asking'"

static QueueLength read_length(Db *db)
{
    return (QueueLength){db_integer(db, 0), db_integer(db, 1), db_integer(db, 2),
                         db_integer(db, 3)};
}

QueueLength store_queue_length(Db *db, const char *job, const char *target)
{
    QueueLength length = {0};
    db_query(db, QUEUE_LENGTH FROM_QUEUED " AND job = $1 AND target = $2",
             DB_ARGS(DB_TEXT(job), DB_TEXT(target)));
    while (db_next_row(db))
        length = read_length(db);
    return length;
}

GHashTable *store_queue_lengths(Db *db, const char *const *jobs, size_t count)
{
    static const char *cache;
    const char *sql = columns_sql(
        &cache, QUEUE_LENGTH ", job" FROM_QUEUED " AND job IN (%s) AND target = '' GROUP BY job", 1,
        LENGTHS_AT_ONCE);
    GHashTable *lengths = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (size_t first = 0; first < count; first += LENGTHS_AT_ONCE) {
        DbValue names[LENGTHS_AT_ONCE];
        for (size_t i = 0; i < LENGTHS_AT_ONCE; i++)
            names[i] = DB_TEXT(first + i < count ? jobs[first + i] : NULL);
        db_query(db, sql, (DbArguments){names, LENGTHS_AT_ONCE});
        while (db_next_row(db)) {
            QueueLength length = read_length(db);
            g_hash_table_insert(lengths, g_strdup(db_text(db, 4)),
                                g_memdup2(&length, sizeof length));
        }
    }
    return lengths;
}

QueueCounts store_queue_count(Db *db)
{
    QueueCounts counts = {0};
    db_query(db,
             "SELECT count(*) FILTER (WHERE stage NOT IN ('running', 'elsewhere', 'asking')),"
             " count(*) FILTER (WHERE stage IN ('running', 'elsewhere')), count(*) FILTER (WHERE "
             "stage = 'asking')"
             " FROM run WHERE finished_at = 0",
             DB_NO_ARGS);
    while (db_next_row(db))
        counts = (QueueCounts){db_integer(db, 0), db_integer(db, 1), db_integer(db, 2)};
    return counts;
}

static const char NEXT_EVENTS[] = "SELECT coalesce((SELECT min(next_due_at) FROM job), $1),"
                                  " coalesce((SELECT min(wake_at) FROM run WHERE wake_at > 0), $1),"
                                  " coalesce((SELECT min(look_at) FROM expectation), $1)";

void store_queue_foresee_next_events(Db *db)
{
    db_foresee(db, NEXT_EVENTS, DB_ARGS(DB_INT(DULY_NEVER)));
}

NextEvents store_queue_next_events(Db *db)
{
    NextEvents next = {DULY_NEVER, DULY_NEVER, DULY_NEVER};
    db_query(db, NEXT_EVENTS, DB_ARGS(DB_INT(DULY_NEVER)));
    while (db_next_row(db))
        next = (NextEvents){db_integer(db, 0), db_integer(db, 1), db_integer(db, 2)};
    return next;
}

char **store_queue_jobs_behind(Db *db, int64_t limit)
{
    return db_query_texts(db, SELECT_DISTINCT("job", "behind_run") " LIMIT $1",
                          DB_ARGS(DB_INT(limit)));
}

void store_queue_pass_turn(Db *db, const Run *run)
{
    db_execute(db,
               "UPDATE run SET stage = 'ready' WHERE id = (SELECT id FROM run WHERE job = $1"
               " AND stage = 'behind_run' AND finished_at = 0 AND target = $2"
               " ORDER BY id + 0 LIMIT 1)",
               DB_ARGS(DB_TEXT(run->job), DB_TEXT(run->target)));
}

#define REOPEN "UPDATE run SET stage = 'ready', wake_at = 0 WHERE finished_at = 0 AND stage = $1"

void store_queue_reopen(Db *db, RunStage stage, const char *job)
{
    if (job)
        db_execute(db, REOPEN " AND job = $2",
                   DB_ARGS(DB_TEXT(RUN_STAGE_NAMES[stage]), DB_TEXT(job)));
    else
        db_execute(db, REOPEN, DB_ARGS(DB_TEXT(RUN_STAGE_NAMES[stage])));
}

void store_queue_rewind(Db *db, int64_t step_us)
{
    db_execute(db, "UPDATE worker_call SET started_at = started_at - $1", DB_ARGS(DB_INT(step_us)));
    db_execute(db, "UPDATE run SET wake_at = wake_at - $1 WHERE wake_at > 0 AND wake_at > $1",
               DB_ARGS(DB_INT(step_us)));
}

void store_queue_save_progress(Db *db, const Run *run)
{
    db_defer(db,
             "UPDATE run SET message = $2, progress_done = $3, progress_total = $4,"
             " chunk_counts = $5, error_count = $6, log_size = $7 WHERE id = $1",
             DB_ARGS(DB_INT(run->id), DB_TEXT(run->message), DB_INT(run->progress_done),
                     DB_INT(run->progress_total), DB_TEXT(run->chunk_counts),
                     DB_INT(run->error_count), DB_INT(run->log_size)));
}

void store_locks_join(Db *db, const char *name, int64_t ticket, int64_t run_id)
{
    db_execute(db, "INSERT INTO lock_line VALUES ($1, $2, $3)",
               DB_ARGS(DB_TEXT(name), DB_INT(ticket), DB_INT(run_id)));
}

void store_locks_leave(Db *db, int64_t run_id)
{
    db_execute(db,
               "UPDATE run SET stage = 'ready' WHERE stage = 'behind_lock' AND id IN (SELECT"
               " (SELECT run_id FROM lock_line WHERE name = mine.name AND ticket > mine.ticket"
               "  ORDER BY ticket LIMIT 1) FROM lock_line mine WHERE mine.run_id = $1)",
               DB_ARGS(DB_INT(run_id)));
    db_execute(db, "DELETE FROM lock_line WHERE run_id = $1", DB_ARGS(DB_INT(run_id)));
}

GPtrArray *store_locks_ready_runs(Db *db)
{
    return store_runs_select(
        db,
        SELECT_RUNS "WHERE id IN (SELECT run_id FROM lock_line) AND stage = 'ready' ORDER BY id",
        DB_NO_ARGS);
}

char *store_locks_blocker(Db *db, int64_t run_id, int64_t *first_run_id)
{
    char *name = NULL;
    db_query(db,
             "SELECT name, (SELECT run_id FROM lock_line WHERE name = mine.name"
             " ORDER BY ticket LIMIT 1) FROM lock_line mine WHERE run_id = $1 ORDER BY name",
             DB_ARGS(DB_INT(run_id)));
    while (db_next_row(db)) {
        if (!name && db_integer(db, 1) != run_id) {
            name = g_strdup(db_text(db, 0));
            *first_run_id = db_integer(db, 1);
        }
    }
    return name;
}

int64_t store_queue_started_id(Db *db, const char *job)
{
    return db_query_integer(
        db, "SELECT max(id + 0) FROM run WHERE job = $1 AND finished_at = 0 AND attempt > 0",
        DB_ARGS(DB_TEXT(job)), 0);
}
