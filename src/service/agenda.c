/* Every due time of the coming hours. */
#include "service/forecast.h"

#define MAX_TIMES_PER_JOB 1500

/* Past this, each further job has only its first time listed. */
#define MAX_TIMES 200000

/* Those that are due soonest. */
#define MAX_JOBS 10000

static int by_name(const void *a, const void *b)
{
    return strcmp((*(JobRecord *const *)a)->name, (*(JobRecord *const *)b)->name);
}

static int by_due_time(const void *a, const void *b)
{
    DulyTime one = (*(JobRecord *const *)a)->next_due_at,
             other = (*(JobRecord *const *)b)->next_due_at;
    return one == other ? by_name(a, b) : (one > other) - (one < other);
}

typedef struct {
    GPtrArray *records;
    GHashTable *names;
    DulyTime until;
} DueJobs;

static void take_if_due(Turn *turn G_GNUC_UNUSED, JobRecord *record, void *context)
{
    DueJobs *due = context;
    if (record->next_due_at > due->until || g_hash_table_contains(due->names, record->name))
        return;
    g_hash_table_add(due->names, record->name);
    g_ptr_array_add(due->records, job_record_take(record));
}

/* Soonest first, with at least one past the limit if there is one. */
static GPtrArray *find_due_jobs(const Request *request, DulyTime until)
{
    if (json_array_size(json_object_get(request->input, "tags")) == 0)
        return store_jobs_due(request->turn->db, until, MAX_JOBS + 1);
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    DueJobs due = {g_ptr_array_new_with_free_func((GDestroyNotify)job_record_free), names, until};
    request_for_each_tagged_job(request, take_if_due, &due);
    g_ptr_array_sort(due.records, by_due_time);
    return due.records;
}

/* Returns when the first job that was left out is next due, or 0. */
static DulyTime plan_due_jobs(const Request *request, Forecast *forecast)
{
    g_autoptr(GPtrArray) records = find_due_jobs(request, forecast->to);
    DulyTime more_from =
        records->len > MAX_JOBS ? ((JobRecord *)records->pdata[MAX_JOBS])->next_due_at : 0;
    g_ptr_array_set_size(records, (int)MIN(records->len, MAX_JOBS));
    g_ptr_array_sort(records, by_name);
    for (guint i = 0; i < records->len; i++)
        forecast_foresee(forecast, records->pdata[i]);
    for (guint i = 0; i < records->len; i++) {
        const JobRecord *record = records->pdata[i];
        g_autoptr(Job) job = turn_parse_job(request->turn, record, NULL);
        int64_t room = MAX_TIMES - (int64_t)forecast->runs->len;
        if (job && !g_str_equal(job->name, HOUSEKEEPING_JOB))
            forecast_add(forecast, record, job, CLAMP(room, 1, MAX_TIMES_PER_JOB));
    }
    return more_from;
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
    DulyTime more_from = plan_due_jobs(request, forecast);
    forecast_find_collisions(forecast);
    json_t *views = json_array();
    for (guint i = 0; i < forecast->jobs->len; i++) {
        const PlannedJob *planned = &g_array_index(forecast->jobs, PlannedJob, i);
        if (planned->count > 0)
            json_array_append_new(views, view_planned_job(forecast, planned));
    }
    return json_pack("{so so so so}", "from", json_time(forecast->from), "to",
                     json_time(forecast->to), "jobs", views, "more_jobs_from",
                     json_time(more_from));
}
