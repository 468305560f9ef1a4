/* A job's coming due times, and how long and how late its last runs were. */
#include "engine/fire.h"
#include "service/operation.h"
#include "store/runs.h"

#define NEXT_TIMES 10

static json_t *view_seconds(int64_t duration_us)
{
    int64_t duration_ms = MAX(duration_us, 0) / DULY_MILLISECOND;
    return json_real((double)duration_ms / 1000);
}

/* A schedule that counts from the end of each run is taken to have runs of the usual length. */
static json_t *view_next(Turn *turn, const JobRecord *record, int64_t usual_us)
{
    json_t *times = json_array();
    g_autoptr(Job) job = turn_parse_job(turn, record, NULL);
    DulyTime paused_until = fire_paused_until(turn, record->paused_until);
    if (!job || record->error || !record->enabled || paused_until == DULY_NEVER)
        return times;
    Rhythm rhythm = job_record_rhythm(record);
    DulyTime due = MAX(MAX(turn->now, paused_until), record->settled_at);
    while (json_array_size(times) < NEXT_TIMES &&
           (due = timetable_next(job->timetable, &rhythm, due)) != DULY_NEVER) {
        json_array_append_new(times, json_time(due));
        rhythm.last_end = due + MAX(usual_us, 1);
    }
    return times;
}

/* A backfilled run is late on purpose. */
static json_t *view_point(const Run *run)
{
    return json_pack(
        "{sI ss so so so}", "id", (json_int_t)run->id, "state", RUN_STATE_NAMES[run->state],
        "started_at", json_time_precise(run->started_at), "duration_seconds",
        view_seconds(run->finished_at - run->started_at), "late_seconds",
        run->trigger == TRIGGER_BACKFILL ? json_null()
                                         : view_seconds(run->started_at - run->due_at));
}

static json_t *view_past(const Request *request, const JobRecord *record)
{
    RunFilter filter = {record->name, .to = DULY_NEVER, .limit = request_page_size(request)};
    g_autoptr(GPtrArray) runs = store_runs_list(request->turn->db, &filter);
    json_t *points = json_array();
    for (guint i = runs->len; i-- > 0;) {
        const Run *run = runs->pdata[i];
        if (run->started_at && run->finished_at && !run->dry_run && run->state != RUN_SKIPPED)
            json_array_append_new(points, view_point(run));
    }
    return points;
}

json_t *jobs_times(const Request *request, GError **error)
{
    g_autoptr(JobRecord) record = request_job(request, error);
    if (!record)
        return NULL;
    int64_t usual_us = store_runs_usual_duration_us(request->turn->db, record->name);
    return json_pack("{so so so}", "next", view_next(request->turn, record, usual_us), "past",
                     view_past(request, record), "usual_duration_seconds",
                     usual_us ? view_seconds(usual_us) : json_null());
}
