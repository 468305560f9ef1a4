/* Listing and showing jobs. */
#include "base/text.h"
#include "service/finder.h"
#include "service/views.h"
#include "store/job_search.h"
#include "store/runs.h"

#define SEARCH_MAX_BYTES 200
#define MAX_TAGS 200

/* With "recent": for each job, and the jobs on a page. */
#define RECENT_MAX_RUNS 20
#define RECENT_MAX_JOBS 100

typedef json_t *JobView(const Request *request, const JobRecord *record);

static bool read_search(const Request *request, JobSearch *search, GError **error)
{
    const char *state = json_member_text(request->input, "state");
    int standing = state ? text_index(state, JOB_STANDING_NAMES) : STANDING_ANY;
    *search = (JobSearch){standing, request->turn->now, json_member_text(request->input, "search"),
                          json_object_get(request->input, "tags")};
    if (standing < 0)
        return error_set(error, DULY_ERROR_INVALID, "`state` is on, off, paused or failing");
    if (json_array_size(search->tags) > MAX_TAGS)
        return error_set(error, DULY_ERROR_INVALID, "a search has at most %d tags", MAX_TAGS);
    return strlen(search->text ? search->text : "") <= SEARCH_MAX_BYTES ||
           error_set(error, DULY_ERROR_INVALID, "a search has at most %d bytes", SEARCH_MAX_BYTES);
}

json_t *request_job_names(const Request *request, int64_t limit, GError **error)
{
    JobSearch search;
    if (!read_search(request, &search, error))
        return NULL;
    const char *after = json_member_text(request->input, "after");
    g_auto(GStrv) names =
        store_job_search(request->turn->db, &search, after ? after : "", limit + 1);
    json_t *items = json_array();
    int64_t count = 0;
    for (; count < limit && names[count]; count++)
        json_array_append_new(items, json_text(names[count]));
    return json_pack("{so so}", "items", items, "next",
                     json_text(count > 0 && names[count] ? names[count - 1] : NULL));
}

static json_t *named_definition(const Request *request G_GNUC_UNUSED, const JobRecord *record)
{
    json_t *item = view_definition(record);
    json_object_set_new(item, "name", json_text(record->name));
    return item;
}

static GPtrArray *find_jobs(Turn *turn, const json_t *page)
{
    g_auto(Finder) finder = finder_of_page(turn, page);
    GPtrArray *records = g_ptr_array_new_with_free_func((GDestroyNotify)job_record_free);
    while (finder.next < finder.names->len) {
        JobRecord *record = finder_next(&finder);
        if (record)
            g_ptr_array_add(records, record);
    }
    return records;
}

static json_t *page_of_jobs(const Request *request, JobView *view, int64_t limit, GError **error)
{
    json_t *page = request_job_names(request, limit, error);
    if (!page)
        return NULL;
    g_autoptr(GPtrArray) records = find_jobs(request->turn, page);
    for (guint i = 0; view != named_definition && i < records->len; i++)
        view_foresee_job(request, records->pdata[i]);
    json_t *items = json_array();
    for (guint i = 0; i < records->len; i++)
        json_array_append_new(items, view(request, records->pdata[i]));
    json_object_set_new(page, "items", items);
    return page;
}

static json_t *view_job_with_recent_runs(const Request *request, const JobRecord *record)
{
    RunFilter filter = {.job = record->name,
                        .to = DULY_NEVER,
                        .limit =
                            MIN(json_member_integer(request->input, "recent"), RECENT_MAX_RUNS)};
    g_autoptr(GPtrArray) runs = store_runs_list(request->turn->db, &filter);
    json_t *view = view_job(request, record), *recent = json_array();
    for (guint i = 0; i < runs->len; i++) {
        const Run *run = runs->pdata[i];
        bool has_worked = run->started_at && run->finished_at;
        json_array_append_new(
            recent,
            json_pack(
                "{sI ss sb so so}", "id", (json_int_t)run->id, "state", RUN_STATE_NAMES[run->state],
                "dry_run", run->dry_run, "due_at", json_time(run->due_at), "duration_ms",
                has_worked ? json_integer((run->finished_at - run->started_at) / DULY_MILLISECOND)
                           : json_null()));
    }
    json_object_set_new(view, "recent", recent);
    return view;
}

json_t *jobs_list(const Request *request, GError **error)
{
    int64_t limit = request_page_size(request);
    if (json_member_integer(request->input, "recent") > 0)
        return page_of_jobs(request, view_job_with_recent_runs, MIN(limit, RECENT_MAX_JOBS), error);
    return page_of_jobs(request, view_job, limit, error);
}

json_t *jobs_tags(const Request *request, GError **error G_GNUC_UNUSED)
{
    g_auto(GStrv) tags = store_job_search_tags(request->turn->db, MAX_TAGS);
    json_t *list = json_array();
    for (char **tag = tags; *tag; tag++)
        json_array_append_new(list, json_text(*tag));
    return list;
}

json_t *jobs_show(const Request *request, GError **error)
{
    g_autoptr(JobRecord) record = request_job(request, error);
    if (!record)
        return NULL;
    g_autoptr(Job) job = turn_parse_job(request->turn, record, NULL);
    json_t *view = view_job(request, record);
    json_object_update_new(
        view, json_pack("{sb sb sb}", "can_dry_run", job && job->can_dry_run, "has_interval",
                        job && timetable_traits(job->timetable) & SCHEDULE_INTERVAL, "paused_alone",
                        record->paused_until > request->turn->now));
    return view;
}

/* Definitions, each with its "name": those of "jobs" or, without any, a page of all. */
json_t *jobs_dump(const Request *request, GError **error)
{
    if (json_array_size(json_object_get(request->input, "jobs")) == 0)
        return page_of_jobs(request, named_definition, request_page_size(request), error);
    g_autoptr(GPtrArray) records = request_jobs(request, error);
    if (!records)
        return NULL;
    json_t *items = json_array();
    for (guint i = 0; i < records->len; i++)
        json_array_append_new(items, named_definition(request, records->pdata[i]));
    return json_pack("{so sn}", "items", items, "next");
}
