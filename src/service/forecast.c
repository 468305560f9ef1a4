#include "service/forecast.h"

#include "base/duration.h"
#include "engine/fire.h"
#include "store/runs.h"

#define DEFAULT_SPAN_US (24 * DULY_HOUR)
#define MAX_SPAN_US (31 * DULY_DAY)

/* The calendar that says which hours are peak hours. */
#define PEAK_CALENDAR "peak"

/* What a job that has never run is taken to need. */
#define LEAST_DURATION_US DULY_SECOND

/* Short runs that merely start together are in nobody's way. */
#define LEAST_CROWDING_US DULY_MINUTE

/* Peak hours are whole minutes. The day after the forecast is for the runs that reach into it. */
static void find_peaks(Forecast *forecast, const Zone *zone)
{
    const json_t *entries =
        declared_find(forecast->turn->catalog->declared, DECLARED_CALENDAR, PEAK_CALENDAR);
    g_autoptr(Timetable) peak = timetable_new((Zone *)zone);
    for (size_t i = 0; i < json_array_size(entries); i++)
        timetable_add_exception(peak, json_string_value(json_array_get(entries, i)), NULL, NULL);
    Period *last = NULL;
    for (DulyTime time = forecast->from - forecast->from % DULY_MINUTE;
         entries && time < forecast->to + DULY_DAY; time += DULY_MINUTE) {
        if (!timetable_exception_at(peak, time))
            continue;
        if (!last || last->to != time) {
            g_array_append_vals(forecast->peaks, &(Period){time}, 1);
            last = &g_array_index(forecast->peaks, Period, forecast->peaks->len - 1);
        }
        last->to = time + DULY_MINUTE;
    }
}

static bool touches_peak(const Forecast *forecast, const PlannedRun *run)
{
    guint low = 0, high = forecast->peaks->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (g_array_index(forecast->peaks, Period, middle).to <= run->start)
            low = middle + 1;
        else
            high = middle;
    }
    return low < forecast->peaks->len &&
           g_array_index(forecast->peaks, Period, low).from < run->end;
}

static bool read_span(const Request *request, int64_t *span_us, GError **error)
{
    const char *text = json_member_text(request->input, "span");
    if (text && !duration_parse(text, span_us, error))
        return false;
    return (*span_us >= DULY_MINUTE && *span_us <= MAX_SPAN_US) ||
           error_set(error, DULY_ERROR_INVALID, "an agenda covers from a minute to 31 days");
}

Forecast *forecast_new(const Request *request, double past_share, GError **error)
{
    int64_t span_us = DEFAULT_SPAN_US;
    if (!read_span(request, &span_us, error))
        return NULL;
    DulyTime from = request->turn->now - (int64_t)(past_share * (double)span_us);
    if (!request_time(request, "from", request_zone(request), false, &from, error))
        return NULL;
    Forecast forecast = {request->turn,
                         from,
                         from + span_us,
                         g_array_new(FALSE, FALSE, sizeof(PlannedJob)),
                         g_array_new(FALSE, FALSE, sizeof(PlannedRun)),
                         g_array_new(FALSE, FALSE, sizeof(Period))};
    find_peaks(&forecast, request_zone(request));
    return g_memdup2(&forecast, sizeof forecast);
}

void forecast_free(Forecast *forecast)
{
    for (guint i = 0; i < forecast->jobs->len; i++)
        job_unref(g_array_index(forecast->jobs, PlannedJob, i).job);
    g_array_unref(forecast->jobs);
    g_array_unref(forecast->runs);
    g_array_unref(forecast->peaks);
    g_clear_pointer(&forecast->resources, g_hash_table_unref);
    g_free(forecast);
}

void forecast_foresee(const Forecast *forecast, const JobRecord *record)
{
    store_runs_foresee_usual_duration(forecast->turn->db, record->name);
}

const PlannedJob *forecast_add(Forecast *forecast, const JobRecord *record, Job *job,
                               guint most_runs)
{
    PlannedJob planned = {job_ref(job), store_runs_usual_duration_us(forecast->turn->db, job->name),
                          forecast->runs->len};
    Rhythm rhythm = job_record_rhythm(record);
    DulyTime after = MAX(forecast->from, fire_paused_until(forecast->turn, record->paused_until));
    DulyTime due = record->next_due_at > forecast->to
                       ? DULY_NEVER
                       : timetable_next(job->timetable, &rhythm, MAX(after, record->settled_at));
    for (; due <= forecast->to && planned.count < most_runs; planned.count++) {
        PlannedRun run = {due, due + (planned.usual_us ? planned.usual_us : LEAST_DURATION_US),
                          forecast->jobs->len};
        run.is_peak = touches_peak(forecast, &run);
        g_array_append_val(forecast->runs, run);
        rhythm.last_end = run.end;
        due = timetable_next(job->timetable, &rhythm, due);
    }
    planned.more_from = due <= forecast->to ? due : 0;
    g_array_append_val(forecast->jobs, planned);
    return &g_array_index(forecast->jobs, PlannedJob, forecast->jobs->len - 1);
}

/* Something of which only `room` runs can have a share at a time. */
typedef struct {
    char *name;
    int64_t room;
    GPtrArray *users; /* the PlannedRun that last took each place */
} Resource;

static void resource_free(void *data)
{
    Resource *resource = data;
    g_free(resource->name);
    g_ptr_array_unref(resource->users);
    g_free(resource);
}

static Resource *find_resource(Forecast *forecast, const char *kind, const char *name, int64_t room)
{
    g_autofree char *key = g_strconcat(kind, name, NULL);
    Resource *resource = g_hash_table_lookup(forecast->resources, key);
    if (resource)
        return resource;
    resource = g_new(Resource, 1);
    *resource = (Resource){g_steal_pointer(&key), room, g_ptr_array_new()};
    g_hash_table_insert(forecast->resources, resource->name, resource);
    return resource;
}

/* The Resources that each of a job's runs takes, the most telling first. */
static GPtrArray *needs_of(Forecast *forecast, const PlannedJob *planned)
{
    const Job *job = planned->job;
    GPtrArray *needs = g_ptr_array_new();
    if (job->overlap != OVERLAP_ALLOW)
        g_ptr_array_add(needs, find_resource(forecast, "the job ", job->name, 1));
    for (const char **lock = job->locks; *lock; lock++)
        g_ptr_array_add(needs, find_resource(forecast, "the lock ", *lock, 1));
    int64_t slots = catalog_group_slots(forecast->turn->catalog, job->group, 0);
    if (slots > 0)
        g_ptr_array_add(needs, find_resource(forecast, "the group ", job->group, slots));
    if (planned->usual_us >= LEAST_CROWDING_US)
        g_ptr_array_add(needs, find_resource(forecast, "the same time", "", 1));
    return needs;
}

static void mark(const Forecast *forecast, PlannedRun *run, const PlannedRun *other,
                 const char *over)
{
    if (run->rival)
        return;
    run->rival = g_array_index(forecast->jobs, PlannedJob, other->job).job->name;
    run->over = over;
}

/* Takes a place, or collides with the run that frees one first. */
static void use(const Forecast *forecast, const Resource *resource, PlannedRun *run)
{
    GPtrArray *users = resource->users;
    guint first = 0;
    for (guint i = 1; i < users->len; i++)
        if (((PlannedRun *)users->pdata[i])->end < ((PlannedRun *)users->pdata[first])->end)
            first = i;
    PlannedRun *other = users->len ? users->pdata[first] : NULL;
    if (!other || (other->end > run->start && users->len < resource->room)) {
        g_ptr_array_add(users, run);
        return;
    }
    if (other->end > run->start) {
        mark(forecast, run, other, resource->name);
        mark(forecast, other, run, resource->name);
    }
    if (run->end > other->end)
        users->pdata[first] = run;
}

static int by_start(const void *a, const void *b)
{
    const PlannedRun *first = *(PlannedRun *const *)a, *second = *(PlannedRun *const *)b;
    return (first->start > second->start) - (first->start < second->start);
}

void forecast_find_collisions(Forecast *forecast)
{
    forecast->resources = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, resource_free);
    g_autoptr(GPtrArray) needs = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < forecast->jobs->len; i++)
        g_ptr_array_add(needs, needs_of(forecast, &g_array_index(forecast->jobs, PlannedJob, i)));
    g_autoptr(GPtrArray) runs = g_ptr_array_sized_new(forecast->runs->len);
    for (guint i = 0; i < forecast->runs->len; i++)
        g_ptr_array_add(runs, &g_array_index(forecast->runs, PlannedRun, i));
    g_ptr_array_sort(runs, by_start);
    for (guint i = 0; i < runs->len; i++) {
        PlannedRun *run = runs->pdata[i];
        const GPtrArray *resources = needs->pdata[run->job];
        for (guint j = 0; j < resources->len; j++)
            use(forecast, resources->pdata[j], run);
    }
}

json_t *forecast_view_collision(const PlannedRun *run)
{
    return run->rival ? json_pack("{ss so}", "job", run->rival, "over", json_text(run->over))
                      : json_null();
}

json_t *forecast_view_usual_duration(const PlannedJob *job)
{
    return job->usual_us ? json_real((double)job->usual_us / DULY_SECOND) : json_null();
}
