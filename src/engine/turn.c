#include "engine/turn.h"

#include "engine/inbox.h"
#include "engine/reschedule.h"
#include "store/runs.h"

/* With the jobs that are parsed from it, a page stays in the processor's cache. */
#define JOBS_PAGE 200

static bool begin(Turn *turn, const Scheduler *scheduler, DbAccess access, GError **error)
{
    DulyTime now;
    *turn = (Turn){0};
    store_head_foresee(scheduler->db);
    if (!db_begin(scheduler->db, access, &now, error))
        return false;
    *turn = (Turn){
        .db = scheduler->db,
        .catalog = scheduler->catalog,
        .neighbours = scheduler->neighbours,
        .has_sendmail_for = scheduler->has_sendmail_for,
        .now = now,
        .head = store_head_read(scheduler->db),
        .watched_since = DULY_NEVER,
    };
    if (turn->db->failure) {
        turn_commit(turn, error);
        return false;
    }
    if (turn->catalog->generation != turn->head.generation)
        catalog_load(turn->catalog, turn->db, turn->head.generation);
    if (access == DB_WRITE)
        reschedule_after_step_back(turn);
    return true;
}

static bool take_requests(const Scheduler *scheduler, GError **error)
{
    Turn turn;
    if (!begin(&turn, scheduler, DB_WRITE, error))
        return false;
    inbox_take(&turn);
    return turn_commit(&turn, error);
}

/* Requests from SQL come first, in turns of their own, which no failure of the caller's undoes. A
 * reader who cannot take them sees the store without them. */
bool turn_begin(Turn *turn, const Scheduler *scheduler, DbAccess access, GError **error)
{
    int64_t deadline_us = time_add(g_get_monotonic_time(), scheduler->db->patience_us);
    for (bool may_take = true; begin(turn, scheduler, access, error);) {
        if (!turn->head.has_requests || !may_take)
            return true;
        if (!turn_commit(turn, error))
            return false;
        bool taken = take_requests(scheduler, access == DB_WRITE ? error : NULL);
        if (!taken && access == DB_WRITE)
            return false;
        may_take = taken && g_get_monotonic_time() < deadline_us;
    }
    return false;
}

/* After a failure, what was learnt in the turn may be incomplete or may never have happened. */
static void end(Turn *turn, bool committed)
{
    if (!committed)
        catalog_forget(turn->catalog);
    g_clear_pointer(&turn->takers, g_ptr_array_unref);
    g_clear_pointer(&turn->jobs_behind, g_strfreev);
    turn->db = NULL;
}

bool turn_commit(Turn *turn, GError **error)
{
    if (turn->db->wrote) {
        turn->head.clock_at = MAX(turn->head.clock_at, turn->now);
        store_head_write(turn->db, &turn->head);
    }
    bool committed = db_commit(turn->db, turn->notify && turn->db->wrote, error);
    end(turn, committed);
    return committed;
}

void turn_clear(Turn *turn)
{
    if (!turn->db)
        return;
    db_rollback(turn->db);
    end(turn, false);
}

int64_t turn_take_ticket(Turn *turn)
{
    return ++turn->head.last_ticket;
}

void turn_reload_catalog(Turn *turn)
{
    catalog_load(turn->catalog, turn->db, ++turn->head.generation);
}

JobRecord *turn_find_job(Turn *turn, const char *name, GError **error)
{
    JobRecord *record = store_jobs_find(turn->db, name);
    if (!record)
        error_set(error, DULY_ERROR_NOT_FOUND, "there is no job \"%s\"", name);
    return record;
}

Run *turn_find_run(Turn *turn, int64_t id, GError **error)
{
    Run *run = store_runs_find(turn->db, id);
    if (!run)
        error_set(error, DULY_ERROR_NOT_FOUND, "there is no run %" G_GINT64_FORMAT, id);
    return run;
}

void turn_for_each_job(Turn *turn, const char *mark, JobVisitor visit, void *context)
{
    g_autofree char *after = g_strdup("");
    for (guint count = JOBS_PAGE; count == JOBS_PAGE;) {
        g_autoptr(GPtrArray) page = mark ? store_jobs_marked(turn->db, mark, after, JOBS_PAGE)
                                         : store_jobs_page(turn->db, after, JOBS_PAGE);
        count = page->len;
        if (count > 0)
            run_set_text(&after, ((JobRecord *)page->pdata[count - 1])->name);
        for (guint i = 0; i < count; i++)
            visit(turn, page->pdata[i], context);
        if (count == JOBS_PAGE)
            catalog_forget_jobs(turn->catalog);
    }
}

static Job *parse_stored(Turn *turn, const char *name, int64_t definition_id, GError **error)
{
    g_autofree char *definition = catalog_has_job(turn->catalog, definition_id)
                                      ? NULL
                                      : store_definitions_find(turn->db, definition_id);
    return catalog_job(turn->catalog, name, definition_id, definition, error);
}

Job *turn_parse_job(Turn *turn, const JobRecord *record, GError **error)
{
    if (record->refusal) {
        error_set(error, DULY_ERROR_INVALID, "%s", record->error);
        return NULL;
    }
    return record->definition ? catalog_job(turn->catalog, record->name, record->definition_id,
                                            record->definition, error)
                              : parse_stored(turn, record->name, record->definition_id, error);
}

Job *turn_parse_job_of_run(Turn *turn, const Run *run, GError **error)
{
    if (run->definition_id)
        return parse_stored(turn, run->job, run->definition_id, error);
    g_autoptr(JobRecord) record = turn_find_job(turn, run->job, error);
    return record ? turn_parse_job(turn, record, error) : NULL;
}

Rhythm job_record_rhythm(const JobRecord *record)
{
    return (Rhythm){.anchor = record->anchor_at,
                    .last_end = record->last_end_at,
                    .is_reset = record->anchor_reset};
}

char *turn_public_url(Turn *turn)
{
    if (*turn->catalog->settings.public_url)
        return g_strdup(turn->catalog->settings.public_url);
    g_autoptr(json_t) listener = store_settings_list(turn->db, SECTION_LISTENER);
    const char *url = json_member_text(listener, "url");
    return g_strdup(url ? url : "http://" DEFAULT_LISTEN_ADDRESS);
}
