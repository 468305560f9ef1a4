#include "store/jobs.h"

#include "store/columns.h"

#define SCHEDULE_COLUMNS(X)                                                                        \
    X(paused_until, paused_until, AS_INTEGER)                                                      \
    X(anchor_at, anchor_at, AS_INTEGER)                                                            \
    X(anchor_reset, anchor_reset, AS_FLAG)                                                         \
    X(last_end_at, last_end_at, AS_INTEGER)                                                        \
    X(settled_at, settled_at, AS_INTEGER)                                                          \
    X(next_due_at, next_due_at, AS_INTEGER)                                                        \
    X(stretch_id, stretch_id, AS_INTEGER)                                                          \
    X(stretch_cause, stretch_cause, AS_INTEGER)                                                    \
    X(error, error, AS_TEXT)

#define DEFINITION_COLUMNS(X)                                                                      \
    X(name, name, AS_TEXT)                                                                         \
    X(version, version, AS_INTEGER)                                                                \
    X(definition_id, definition_id, AS_INTEGER)                                                    \
    X(source, source, AS_TEXT)                                                                     \
    X(creator, creator, AS_TEXT)                                                                   \
    X(at_boot, at_boot, AS_FLAG)                                                                   \
    X(refusal, refusal, AS_INTEGER)                                                                \
    X(created_at, created_at, AS_INTEGER)                                                          \
    X(updated_at, updated_at, AS_INTEGER)

#define LIVE_RUNS_COLUMN(X)                                                                        \
    X((SELECT 1 FROM run WHERE run.job = name AND finished_at = 0 LIMIT 1), has_live_runs, AS_FLAG)

#define READ_ONLY_COLUMNS(X)                                                                       \
    X(id, id, AS_INTEGER)                                                                          \
    X(last_run_id, last_run_id, AS_INTEGER)                                                        \
    X(last_success_at, last_success_at, AS_INTEGER)                                                \
    X(last_success_end_at, last_success_end_at, AS_INTEGER)                                        \
    X((SELECT body FROM definition WHERE definition.id = definition_id), definition, AS_TEXT)      \
    LIVE_RUNS_COLUMN(X)

/* What firing needs beside the schedule's. */
#define FIRING_COLUMNS(X)                                                                          \
    X(id, id, AS_INTEGER)                                                                          \
    X(name, name, AS_TEXT)                                                                         \
    X(definition_id, definition_id, AS_INTEGER)                                                    \
    X(refusal, refusal, AS_INTEGER)                                                                \
    X(last_success_at, last_success_at, AS_INTEGER)                                                \
    LIVE_RUNS_COLUMN(X)

#define SCHEDULE_SQL "enabled" SCHEDULE_COLUMNS(COLUMN_SQL)
#define WRITTEN_SQL SCHEDULE_SQL DEFINITION_COLUMNS(COLUMN_SQL)
#define SELECT_JOBS "SELECT " WRITTEN_SQL READ_ONLY_COLUMNS(COLUMN_SQL) " FROM job "

#define COLUMN(column, member, type) {offsetof(JobRecord, member), type},

static const Column COLUMNS[] = {COLUMN(enabled, enabled, AS_FLAG) SCHEDULE_COLUMNS(COLUMN)
                                     DEFINITION_COLUMNS(COLUMN) READ_ONLY_COLUMNS(COLUMN)};
enum {
    SCHEDULE_COUNT = 1 SCHEDULE_COLUMNS(COLUMN_COUNTED),
    WRITTEN_COUNT = SCHEDULE_COUNT DEFINITION_COLUMNS(COLUMN_COUNTED),
};

static const RecordType JOBS = RECORD_TYPE(JobRecord, COLUMNS, job_record_free);

void job_record_free(JobRecord *record)
{
    columns_free(&JOBS, record);
}

JobRecord *job_record_take(JobRecord *record)
{
    JobRecord *taken = g_memdup2(record, sizeof *record);
    *record = (JobRecord){0};
    return taken;
}

int64_t job_public_id(const char *name)
{
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, name, -1);
    hash[JOB_ID_HEX_DIGITS] = '\0';
    return g_ascii_strtoll(hash, NULL, 16);
}

static GPtrArray *select_jobs(Db *db, const char *sql, DbArguments arguments)
{
    return columns_select(db, &JOBS, sql, arguments);
}

JobRecord *store_jobs_find(Db *db, const char *name)
{
    return columns_select_one(db, &JOBS, SELECT_JOBS "WHERE name = $1", DB_ARGS(DB_TEXT(name)));
}

GHashTable *store_jobs_find_many(Db *db, const char *const *names, size_t count)
{
    static const char *cache;
    DbValue values[JOBS_FOUND_AT_ONCE];
    for (size_t i = 0; i < JOBS_FOUND_AT_ONCE; i++)
        values[i] = DB_TEXT(i < count ? names[i] : NULL);
    g_autoptr(GPtrArray) records = select_jobs(
        db, columns_sql(&cache, SELECT_JOBS "WHERE name IN (%s)", 1, JOBS_FOUND_AT_ONCE),
        (DbArguments){values, JOBS_FOUND_AT_ONCE});
    GHashTable *by_name =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)job_record_free);
    while (records->len > 0) {
        JobRecord *record = g_ptr_array_steal_index(records, records->len - 1);
        g_hash_table_insert(by_name, record->name, record);
    }
    return by_name;
}

GPtrArray *store_jobs_page(Db *db, const char *after_name, int64_t limit)
{
    return select_jobs(db, SELECT_JOBS "WHERE name > $1 ORDER BY name LIMIT $2",
                       DB_ARGS(DB_TEXT(after_name), DB_INT(limit)));
}

static const char MARKED[] = SELECT_JOBS "WHERE name IN (SELECT job FROM job_mark WHERE mark = $1"
                                         " AND job > $2 ORDER BY job LIMIT $3) ORDER BY name";

void store_jobs_foresee_marked(Db *db, const char *mark, const char *after_name, int64_t limit)
{
    db_foresee(db, MARKED, DB_ARGS(DB_TEXT(mark), DB_TEXT(after_name), DB_INT(limit)));
}

GPtrArray *store_jobs_marked(Db *db, const char *mark, const char *after_name, int64_t limit)
{
    return select_jobs(db, MARKED, DB_ARGS(DB_TEXT(mark), DB_TEXT(after_name), DB_INT(limit)));
}

#define DUE_JOBS "WHERE next_due_at <= $1 ORDER BY next_due_at, id LIMIT $2"

GPtrArray *store_jobs_due(Db *db, DulyTime until, int64_t limit)
{
    return select_jobs(db, SELECT_JOBS DUE_JOBS, DB_ARGS(DB_INT(until), DB_INT(limit)));
}

GPtrArray *store_jobs_due_in_brief(Db *db, DulyTime until, int64_t limit)
{
    static const Column columns[] = {COLUMN(enabled, enabled, AS_FLAG) SCHEDULE_COLUMNS(COLUMN)
                                         FIRING_COLUMNS(COLUMN)};
    static const RecordType type = RECORD_TYPE(JobRecord, columns, job_record_free);
    return columns_select(db, &type,
                          "SELECT " SCHEDULE_SQL FIRING_COLUMNS(COLUMN_SQL) " FROM job " DUE_JOBS,
                          DB_ARGS(DB_INT(until), DB_INT(limit)));
}

#define DUE_AT "WHERE next_due_at = $1 AND id > $2 ORDER BY next_due_at, id LIMIT $3"

GPtrArray *store_jobs_due_at(Db *db, DulyTime due_at, int64_t after_id, int64_t limit)
{
    return select_jobs(db, SELECT_JOBS DUE_AT,
                       DB_ARGS(DB_INT(due_at), DB_INT(after_id), DB_INT(limit)));
}

GPtrArray *store_jobs_named_at(Db *db, DulyTime due_at, int64_t after_id, int64_t limit)
{
    static const Column columns[] = {COLUMN(id, id, AS_INTEGER) COLUMN(name, name, AS_TEXT)
                                         COLUMN(definition_id, definition_id, AS_INTEGER)};
    static const RecordType type = RECORD_TYPE(JobRecord, columns, job_record_free);
    return columns_select(db, &type, "SELECT id, name, definition_id FROM job " DUE_AT,
                          DB_ARGS(DB_INT(due_at), DB_INT(after_id), DB_INT(limit)));
}

int64_t store_jobs_count_due(Db *db, DulyTime until, int64_t at_most)
{
    return db_query_integer(db,
                            "SELECT count(*) FROM (SELECT 1 FROM job WHERE next_due_at <= $1"
                            " ORDER BY next_due_at LIMIT $2) AS due",
                            DB_ARGS(DB_INT(until), DB_INT(at_most)), 0);
}

GPtrArray *store_jobs_at_boot(Db *db)
{
    return select_jobs(db, SELECT_JOBS "WHERE at_boot = 1 ORDER BY id", DB_NO_ARGS);
}

GPtrArray *store_jobs_broken(Db *db)
{
    return select_jobs(db, SELECT_JOBS "WHERE error IS NOT NULL ORDER BY id", DB_NO_ARGS);
}

#define BUILT_IN "name = '" HOUSEKEEPING_JOB "'"
#define COUNT_JOBS "(SELECT count(*) FROM job"
#define PAUSED " WHERE paused_until > 0 AND paused_until > $1"

int64_t store_jobs_count_paused(Db *db, DulyTime now)
{
    return db_query_integer(db, "SELECT " COUNT_JOBS PAUSED " AND enabled = 1 AND " OF_USERS ")",
                            DB_ARGS(DB_INT(now)), 0);
}

/* Taking away the exceptions lets each of the large counts read one index and no job. */
JobCounts store_jobs_count(Db *db, DulyTime now, DulyTime overdue_before)
{
    JobCounts counts = {.paused = store_jobs_count_paused(db, now)};
    db_query(db,
             "SELECT " COUNT_JOBS ") - " COUNT_JOBS " WHERE " BUILT_IN ")," COUNT_JOBS
             " WHERE enabled = 0 AND " OF_USERS ")," COUNT_JOBS
             " WHERE next_due_at < $2) - " COUNT_JOBS PAUSED
             " AND next_due_at + 0 < $2 AND " OF_USERS ") - " COUNT_JOBS
             " WHERE next_due_at + 0 < $2 AND " BUILT_IN "),"
             " (SELECT next_due_at FROM job WHERE " OF_USERS " ORDER BY next_due_at LIMIT 1)",
             DB_ARGS(DB_INT(now), DB_INT(overdue_before)));
    while (db_next_row(db))
        counts = (JobCounts){db_integer(db, 0), db_integer(db, 0) - db_integer(db, 1),
                             counts.paused, db_integer(db, 2), db_integer(db, 3)};
    return counts;
}

bool store_jobs_any_overdue(Db *db, DulyTime now, DulyTime overdue_before)
{
    return db_query_integer(
        db, "SELECT 1 FROM job WHERE next_due_at < $2 AND paused_until <= $1 LIMIT 1",
        DB_ARGS(DB_INT(now), DB_INT(overdue_before)), 0);
}

/* The id is $1, and the first `count` columns follow. */
static DbArguments bind_row(const JobRecord *record, size_t count, DbValue *values)
{
    values[0] = DB_INT(record->id);
    columns_bind(COLUMNS, count, record, values + 1);
    return (DbArguments){values, count + 1};
}

#define REPLACED(column, member, type) ", " #column " = excluded." #column

void store_jobs_put(Db *db, JobRecord *record)
{
    static const char *cache;
    const char *sql = columns_sql(
        &cache,
        "INSERT INTO job (id, " WRITTEN_SQL ") VALUES (%s)"
        " ON CONFLICT (id) DO UPDATE SET enabled = excluded.enabled" SCHEDULE_COLUMNS(REPLACED)
            DEFINITION_COLUMNS(REPLACED),
        1, WRITTEN_COUNT + 1);
    /* An id from the database would have to be waited for. */
    if (record->id == 0)
        record->id = record->definition_id;
    db_defer(db, "INSERT INTO definition VALUES ($1, $2) ON CONFLICT DO NOTHING",
             DB_ARGS(DB_INT(record->definition_id), DB_TEXT(record->definition)));
    DbValue values[COLUMNS_MAX];
    db_defer(db, sql, bind_row(record, WRITTEN_COUNT, values));
}

void store_jobs_save_schedule(Db *db, const JobRecord *record)
{
    static const char *cache;
    const char *sql = columns_sql(&cache, "UPDATE job SET (" SCHEDULE_SQL ") = (%s) WHERE id = $1",
                                  2, SCHEDULE_COUNT + 1);
    DbValue values[COLUMNS_MAX];
    db_defer(db, sql, bind_row(record, SCHEDULE_COUNT, values));
}

void store_jobs_note_run(Db *db, const char *name, int64_t run_id, DulyTime success_at,
                         DulyTime success_end_at)
{
    db_defer(db,
             "UPDATE job SET last_run_id = $2, last_success_at ="
             " CASE WHEN last_success_at < $3 THEN $3 ELSE last_success_at END,"
             " last_fell_short = CASE WHEN $4 > 0 THEN 0 ELSE 1 END,"
             " last_success_end_at = CASE WHEN $4 > 0 THEN $4 ELSE last_success_end_at END WHERE "
             "name = $1",
             DB_ARGS(DB_TEXT(name), DB_INT(run_id), DB_INT(success_at), DB_INT(success_end_at)));
}

void store_jobs_remove(Db *db, const char *name)
{
    db_defer(db, "DELETE FROM job WHERE name IN (VALUES ($1))", DB_ARGS(DB_TEXT(name)));
}

char *store_definitions_find(Db *db, int64_t id)
{
    return db_query_text(db, "SELECT body FROM definition WHERE id = $1", DB_ARGS(DB_INT(id)));
}

static void follower_free(void *data)
{
    Follower *follower = data;
    g_free(follower->job);
    g_free(follower->leader);
    g_free(follower);
}

static GPtrArray *select_followers(Db *db, const char *sql)
{
    GPtrArray *followers = g_ptr_array_new_with_free_func(follower_free);
    db_query(db, sql, DB_NO_ARGS);
    while (db_next_row(db)) {
        Follower follower = {g_strdup(db_text(db, 0)), g_strdup(db_text(db, 1)), db_integer(db, 2)};
        g_ptr_array_add(followers, g_memdup2(&follower, sizeof follower));
    }
    return followers;
}

GPtrArray *store_followers_list(Db *db)
{
    return select_followers(db, "SELECT job, leader, outcome FROM follower ORDER BY job");
}

GPtrArray *store_followers_without_leader(Db *db)
{
    return select_followers(db,
                            "SELECT job, leader, outcome FROM follower"
                            " WHERE (SELECT 1 FROM job WHERE name = leader) IS NULL ORDER BY job");
}

void store_followers_add(Db *db, const char *job, const char *leader, int64_t outcome)
{
    db_execute(db, "INSERT INTO follower VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
               DB_ARGS(DB_TEXT(job), DB_TEXT(leader), DB_INT(outcome)));
}

void store_followers_remove(Db *db, const char *job)
{
    db_defer(db, "DELETE FROM follower WHERE job IN (VALUES ($1))", DB_ARGS(DB_TEXT(job)));
}

bool store_followers_reach(Db *db, const char *job, const char *leader)
{
    return db_query_integer(db,
                            "WITH RECURSIVE above (name) AS ("
                            " SELECT leader FROM follower WHERE job = $1 UNION"
                            " SELECT leader FROM above JOIN follower ON job = name)"
                            " SELECT 1 FROM above WHERE name = $2 LIMIT 1",
                            DB_ARGS(DB_TEXT(job), DB_TEXT(leader)), 0);
}
