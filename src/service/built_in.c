#include "service/built_in.h"

#include "engine/edit.h"

/* Each node has its own run folders. Counting from the last run leaves no missed times after a
 * stop. */
static json_t *housekeeping_definition(void)
{
    return json_pack("{ss ss sb ss ss ss}", "description", "Removes what has been kept long enough",
                     "schedule", "1h after each run", "housekeeping", true, "group",
                     HOUSEKEEPING_JOB, "run_on", "all", "timezone", "UTC");
}

static bool is_installed(Db *db)
{
    g_autoptr(JobRecord) record = store_jobs_find(db, HOUSEKEEPING_JOB);
    return record;
}

static bool install(const Scheduler *scheduler, GError **error)
{
    g_auto(Turn) turn = {0};
    if (!turn_begin(&turn, scheduler, DB_WRITE, error))
        return false;
    g_autoptr(json_t) definition = housekeeping_definition();
    g_autoptr(GPtrArray) problems = problems_new();
    JobContext context = catalog_job_context(turn.catalog);
    g_autoptr(Job) job = job_parse(HOUSEKEEPING_JOB, definition, &context, problems);
    Edit edit = {&turn};
    if (!is_installed(turn.db))
        edit_put_job(&edit, NULL, job, &(JobOrigin){.starts_enabled = true});
    return edit_finish(&edit, error) && turn_commit(&turn, error);
}

bool built_in_install(const Scheduler *scheduler, GError **error)
{
    DulyTime now;
    if (!db_begin(scheduler->db, DB_READ, &now, error))
        return false;
    bool is_there = is_installed(scheduler->db);
    return db_commit(scheduler->db, false, error) && (is_there || install(scheduler, error));
}
