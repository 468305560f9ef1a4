/* A page of jobs with their past and coming runs. Its cost does not grow with the store. */
#include "service/bars.h"
#include "service/finder.h"
#include "store/queue.h"
#include "store/spans.h"

#define PAST_SHARE 0.25

#define DEFAULT_ROWS 40
#define MAX_ROWS 100

/* For one page, since jobs that have nothing to show get no row. */
#define MAX_EXAMINED_JOBS 300

/* The jobs, besides those of the page, among which collisions are looked for: the next due. */
#define MAX_OTHER_JOBS 300

/* Each is shared out evenly: the first among the rows, twice; the second among the other jobs. */
#define MAX_ROW_RUNS 30000
#define MAX_OTHER_RUNS 60000

/* Runs that start less than this share of the span apart are drawn as one. */
#define RESOLUTION 200

#define MAX_FINDINGS 20

typedef struct {
    JobRecord *record;
    guint planned; /* its place in the forecast */
} Row;

typedef struct {
    const Request *request;
    Forecast *forecast;
    RunIds past_ids;
    GArray *rows;
    GHashTable *planned_names;
    const char *next;
    bool has_all_jobs;
} Timeline;

static void row_clear(void *row)
{
    job_record_free(((Row *)row)->record);
}

static void timeline_clear(Timeline *timeline)
{
    g_array_unref(timeline->rows);
    g_hash_table_unref(timeline->planned_names);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Timeline, timeline_clear)

static const PlannedJob *planned_job(const Forecast *forecast, guint index)
{
    return &g_array_index(forecast->jobs, PlannedJob, index);
}

/* A record of missed or skipped times stands where they were due. */
static Bar bar_of_span(const RunSpan *span)
{
    return (Bar){span->started_at ? span->started_at : span->due_at,
                 span->started_at ? span->finished_at : span->last_due_at, span->due_count,
                 RUN_STATE_NAMES[span->state], span->id};
}

/* Returns the time before which runs were left out, or 0. */
static DulyTime add_past_bars(const Timeline *timeline, const char *job, guint most, GArray *bars)
{
    const Forecast *forecast = timeline->forecast;
    g_autoptr(GArray) spans =
        store_spans_of_job(forecast->turn->db, job, timeline->past_ids, forecast->to, most + 1);
    for (guint i = 0; i < spans->len; i++) {
        Bar bar = bar_of_span(&g_array_index(spans, RunSpan, i));
        if (bar.to < forecast->from || bar.from > forecast->to)
            continue;
        if (i == most)
            return bar.to;
        g_array_append_val(bars, bar);
    }
    return 0;
}

static void add_live_bars(const Forecast *forecast, const JobRecord *record, GArray *bars)
{
    g_autoptr(GPtrArray) runs =
        record->has_live_runs ? store_queue_of_job(forecast->turn->db, record->name) : NULL;
    for (guint i = 0; runs && i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        Bar bar = {run->started_at ? run->started_at : run->due_at, forecast->turn->now, 1,
                   RUN_STATE_NAMES[run->state], run->id};
        if (!run->dry_run && bar.to >= forecast->from && bar.from <= forecast->to)
            g_array_append_val(bars, bar);
    }
}

static bool has_anything_to_show(const Timeline *timeline, const JobRecord *record)
{
    const Forecast *forecast = timeline->forecast;
    if (record->next_due_at <= forecast->to && forecast->to > forecast->turn->now)
        return true;
    g_autoptr(GArray) bars = g_array_new(FALSE, FALSE, sizeof(Bar));
    add_live_bars(forecast, record, bars);
    return add_past_bars(timeline, record->name, 1, bars) || bars->len > 0;
}

static void choose_rows(Timeline *timeline, const json_t *page)
{
    int64_t limit = json_member_integer(timeline->request->input, "limit");
    limit = limit > 0 ? MIN(limit, MAX_ROWS) : DEFAULT_ROWS;
    g_auto(Finder) finder = finder_of_page(timeline->forecast->turn, page);
    while (finder.next < finder.names->len && timeline->rows->len < limit) {
        g_autoptr(JobRecord) record = finder_next(&finder);
        if (record && has_anything_to_show(timeline, record))
            g_array_append_vals(timeline->rows, &(Row){g_steal_pointer(&record)}, 1);
    }
    timeline->next = finder.next < finder.names->len ? finder.names->pdata[finder.next - 1]
                                                     : json_member_text(page, "next");
}

static bool plan_record(Timeline *timeline, const JobRecord *record, guint most_runs)
{
    g_autoptr(Job) job = turn_parse_job(timeline->forecast->turn, record, NULL);
    if (!job)
        return false;
    forecast_add(timeline->forecast, record, job, most_runs);
    g_hash_table_add(timeline->planned_names, job->name);
    return true;
}

#define NOT_PLANNED G_MAXUINT

static void plan_rows(Timeline *timeline)
{
    for (guint i = 0; i < timeline->rows->len; i++)
        forecast_foresee(timeline->forecast, g_array_index(timeline->rows, Row, i).record);
    for (guint i = 0; i < timeline->rows->len; i++) {
        Row *row = &g_array_index(timeline->rows, Row, i);
        bool is_planned = plan_record(timeline, row->record, MAX_ROW_RUNS / timeline->rows->len);
        row->planned = is_planned ? timeline->forecast->jobs->len - 1 : NOT_PLANNED;
    }
}

static void plan_other_jobs(Timeline *timeline)
{
    const Forecast *forecast = timeline->forecast;
    DulyTime until = forecast->to > forecast->turn->now ? forecast->to : 0;
    g_autoptr(GPtrArray) records = store_jobs_due(forecast->turn->db, until, MAX_OTHER_JOBS + 1);
    timeline->has_all_jobs = records->len <= MAX_OTHER_JOBS;
    for (guint i = 0; i < MIN(records->len, MAX_OTHER_JOBS); i++)
        forecast_foresee(forecast, records->pdata[i]);
    for (guint i = 0; i < MIN(records->len, MAX_OTHER_JOBS); i++) {
        const JobRecord *record = records->pdata[i];
        if (!g_hash_table_contains(timeline->planned_names, record->name) &&
            !g_str_equal(record->name, HOUSEKEEPING_JOB))
            plan_record(timeline, record, MAX_OTHER_RUNS / records->len);
    }
}

static json_t *view_row(const Timeline *timeline, const Row *row)
{
    const Forecast *forecast = timeline->forecast;
    const PlannedJob *planned =
        row->planned == NOT_PLANNED ? &(PlannedJob){0} : planned_job(forecast, row->planned);
    g_autoptr(GArray) bars = g_array_new(FALSE, FALSE, sizeof(Bar));
    DulyTime more_before =
        add_past_bars(timeline, row->record->name, MAX_ROW_RUNS / timeline->rows->len, bars);
    add_live_bars(forecast, row->record, bars);
    for (guint i = 0; i < planned->count; i++) {
        const PlannedRun *run = forecast_run(forecast, planned, i);
        g_array_append_vals(bars, &(Bar){run->start, run->end, 1, "planned", 0, run}, 1);
    }
    return json_pack("{so so so so so}", "name", json_text(row->record->name),
                     "usual_duration_seconds", forecast_view_usual_duration(planned), "bars",
                     bars_view(bars, (forecast->to - forecast->from) / RESOLUTION), "more_before",
                     json_time(more_before), "more_from", json_time(planned->more_from));
}

/* The first of a job's runs that collides, and how many do; or NULL. */
static json_t *view_finding(const Forecast *forecast, const PlannedJob *planned)
{
    const PlannedRun *first = NULL;
    int count = 0;
    for (guint i = planned->count; i-- > 0;) {
        const PlannedRun *run = forecast_run(forecast, planned, i);
        first = run->rival ? run : first;
        count += run->rival != NULL;
    }
    return first ? json_pack("{ss so ss so si}", "job", planned->job->name, "at",
                             json_time(first->start), "with", first->rival, "over",
                             json_text(first->over), "count", count)
                 : NULL;
}

static json_t *view_collisions(const Timeline *timeline)
{
    const Forecast *forecast = timeline->forecast;
    json_t *findings = json_array();
    int job_count = 0;
    for (guint i = 0; i < forecast->jobs->len; i++) {
        g_autoptr(json_t) finding = view_finding(forecast, planned_job(forecast, i));
        if (finding && ++job_count <= MAX_FINDINGS)
            json_array_append(findings, finding);
    }
    return json_pack("{so si si sb}", "items", findings, "jobs", job_count, "jobs_examined",
                     (int)forecast->jobs->len, "all_examined", timeline->has_all_jobs);
}

static json_t *view_peaks(const Forecast *forecast)
{
    json_t *views = json_array();
    for (guint i = 0; i < forecast->peaks->len; i++) {
        const Period *peak = &g_array_index(forecast->peaks, Period, i);
        if (peak->from < forecast->to)
            json_array_append_new(views, json_pack("{so so}", "from", json_time(peak->from), "to",
                                                   json_time(peak->to)));
    }
    return views;
}

json_t *timeline_show(const Request *request, GError **error)
{
    g_autoptr(Forecast) forecast = forecast_new(request, PAST_SHARE, error);
    g_autoptr(json_t) names =
        forecast ? request_job_names(request, MAX_EXAMINED_JOBS, error) : NULL;
    if (!names)
        return NULL;
    /* A run that was due up to a day before the period may have lasted into it. */
    g_auto(Timeline) timeline = {
        request, forecast,
        store_spans_ids(request->turn->db, forecast->from - DULY_DAY, forecast->to),
        g_array_new(FALSE, FALSE, sizeof(Row)), g_hash_table_new(g_str_hash, g_str_equal)};
    g_array_set_clear_func(timeline.rows, row_clear);
    choose_rows(&timeline, names);
    plan_rows(&timeline);
    plan_other_jobs(&timeline);
    forecast_find_collisions(forecast);
    json_t *items = json_array();
    for (guint i = 0; i < timeline.rows->len; i++)
        json_array_append_new(items, view_row(&timeline, &g_array_index(timeline.rows, Row, i)));
    return json_pack("{so so so so so so so}", "from", json_time(forecast->from), "to",
                     json_time(forecast->to), "now", json_time(request->turn->now), "peak",
                     view_peaks(forecast), "collisions", view_collisions(&timeline), "items", items,
                     "next", json_text(timeline.next));
}
