/* Every due time of the coming hours. */
#include "service/forecast.h"

#define MAX_TIMES_PER_JOB 1500

/* Past this, each further job has only its first time listed. */
#define MAX_TIMES 200000

static int by_name(const void *a, const void *b)
{
    return strcmp((*(JobRecord *const *)a)->name, (*(JobRecord *const *)b)->name);
}

static void plan_due_jobs(const Request *request, Forecast *forecast)
{
    g_autoptr(GPtrArray) records = store_jobs_due(request->turn->db, forecast->to, INT64_MAX);
    g_ptr_array_sort(records, by_name);
    for (guint i = 0; i < records->len; i++) {
        const JobRecord *record = records->pdata[i];
        g_autoptr(Job) job = turn_parse_job(request->turn, record, NULL);
        int64_t room = MAX_TIMES - (int64_t)forecast->runs->len;
        if (job && !g_str_equal(job->name, HOUSEKEEPING_JOB) &&
            request_matches_tags(request, job->definition))
            forecast_add(forecast, record, job, CLAMP(room, 1, MAX_TIMES_PER_JOB));
    }
}

static json_t *view_planned_job(const Forecast *forecast, const PlannedJob *planned)
{
    json_t *times = json_array();
    for (guint i = 0; i < planned->count; i++) {
        const PlannedRun *run = forecast_run(forecast, planned, i);
        json_array_append_new(times,
                              json_pack("{so sb so}", "due_at", json_time(run->start), "peak",
                                        run->is_peak, "collision", forecast_view_collision(run)));
    }
    return json_pack("{ss so so so}", "name", planned->job->name, "usual_duration_seconds",
                     forecast_view_usual_duration(planned), "times", times, "more_from",
                     json_time(planned->more_from));
}

json_t *agenda_show(const Request *request, GError **error)
{
    g_autoptr(Forecast) forecast = forecast_new(request, 0, error);
    if (!forecast)
        return NULL;
    plan_due_jobs(request, forecast);
    forecast_find_collisions(forecast);
    json_t *views = json_array();
    for (guint i = 0; i < forecast->jobs->len; i++) {
        const PlannedJob *planned = &g_array_index(forecast->jobs, PlannedJob, i);
        if (planned->count > 0)
            json_array_append_new(views, view_planned_job(forecast, planned));
    }
    return json_pack("{so so so}", "from", json_time(forecast->from), "to", json_time(forecast->to),
                     "jobs", views);
}
