/* Listing and showing jobs. */
#include "service/views.h"

typedef json_t *JobView(const Request *request, const JobRecord *record);

static json_t *page_of_jobs(const Request *request, JobView *view)
{
    const char *after = json_member_text(request->input, "after");
    int64_t limit = request_page_size(request);
    /* One more, since the built-in job may be among them. */
    g_autoptr(GPtrArray) records =
        store_jobs_page(request->turn->db, after ? after : "", limit + 1);
    json_t *items = json_array();
    const JobRecord *record = NULL;
    for (guint i = 0; i < records->len && (int64_t)json_array_size(items) < limit; i++) {
        record = records->pdata[i];
        if (g_str_equal(record->name, HOUSEKEEPING_JOB))
            continue;
        g_autoptr(json_t) item = view(request, record);
        if (request_matches_tags(request, item))
            json_array_append(items, item);
    }
    return json_pack("{so so}", "items", items, "next",
                     json_text(record && records->len > limit ? record->name : NULL));
}

json_t *jobs_list(const Request *request, GError **error G_GNUC_UNUSED)
{
    return page_of_jobs(request, view_job);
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

static json_t *named_definition(const Request *request G_GNUC_UNUSED, const JobRecord *record)
{
    json_t *item = view_definition(record);
    json_object_set_new(item, "name", json_text(record->name));
    return item;
}

/* Definitions, each with its "name": those of "jobs" or, without any, a page of all. */
json_t *jobs_dump(const Request *request, GError **error)
{
    if (json_array_size(json_object_get(request->input, "jobs")) == 0)
        return page_of_jobs(request, named_definition);
    g_autoptr(GPtrArray) records = request_jobs(request, error);
    if (!records)
        return NULL;
    json_t *items = json_array();
    for (guint i = 0; i < records->len; i++)
        json_array_append_new(items, named_definition(request, records->pdata[i]));
    return json_pack("{so sn}", "items", items, "next");
}
