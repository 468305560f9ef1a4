/* Listing and showing jobs. */
#include "base/text.h"
#include "service/views.h"
#include "store/job_search.h"
#include "store/runs.h"

/* Jobs that come near a search and do not match it. So many end a page, however short it is. */
#define PAGE_MAX_NEAR_MISSES 5000

#define SEARCH_MAX_BYTES 200
#define MAX_TAGS 200

/* With "recent": for each job, and the jobs on a page. */
#define RECENT_MAX_RUNS 20
#define RECENT_MAX_JOBS 100

typedef json_t *JobView(const Request *request, const JobRecord *record);

static bool contains(const char *text, const char *folded_part)
{
    g_autofree char *folded = text ? g_utf8_casefold(text, -1) : NULL;
    return folded && strstr(folded, folded_part);
}

/* Only what every role may see is searched. */
static bool has_text(const char *name, const json_t *definition, const char *text)
{
    g_autofree char *part = g_utf8_casefold(text, -1);
    const json_t *tags = json_object_get(definition, "tags");
    for (size_t i = 0; i < json_array_size(tags); i++)
        if (contains(json_string_value(json_array_get(tags, i)), part))
            return true;
    return contains(name, part) || contains(json_member_text(definition, "description"), part);
}

static bool matches(const JobSearch *search, const JobRecord *record)
{
    g_autoptr(json_t) definition = search->text ? view_definition(record) : NULL;
    return !search->text || has_text(record->name, definition, search->text);
}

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

typedef struct {
    json_t *items;
    size_t limit, near_misses;
    char *last_seen;
} JobPage;

static bool is_complete(const JobPage *page)
{
    return json_array_size(page->items) == page->limit || page->near_misses == PAGE_MAX_NEAR_MISSES;
}

/* Goes through the next candidates, and returns whether more follow those that it has seen. */
static bool extend(const Request *request, const JobSearch *search, JobView *view, JobPage *page)
{
    Db *db = request->turn->db;
    size_t wanted = page->limit + page->near_misses;
    g_auto(GStrv) names = store_job_search(db, search, page->last_seen, (int64_t)wanted + 1);
    size_t count = g_strv_length(names), seen = 0;
    g_autoptr(GHashTable) records = NULL;
    for (; seen < MIN(count, wanted) && !is_complete(page); seen++) {
        if (seen % JOBS_FOUND_AT_ONCE == 0) {
            g_clear_pointer(&records, g_hash_table_unref);
            records = store_jobs_find_many(db, (const char **)names + seen, count - seen);
        }
        const JobRecord *record = g_hash_table_lookup(records, names[seen]);
        if (record && matches(search, record))
            json_array_append_new(page->items, view(request, record));
        else
            page->near_misses++;
        run_set_text(&page->last_seen, names[seen]);
    }
    return seen < count;
}

static json_t *page_of_jobs(const Request *request, JobView *view, int64_t limit, GError **error)
{
    JobSearch search;
    if (!read_search(request, &search, error))
        return NULL;
    const char *after = json_member_text(request->input, "after");
    JobPage page = {json_array(), limit, .last_seen = g_strdup(after ? after : "")};
    bool has_more = true;
    while (has_more && !is_complete(&page))
        has_more = extend(request, &search, view, &page);
    g_autofree char *last_seen = page.last_seen;
    return json_pack("{so so}", "items", page.items, "next",
                     json_text(has_more ? last_seen : NULL));
}

static json_t *view_name(const Request *request G_GNUC_UNUSED, const JobRecord *record)
{
    return json_text(record->name);
}

json_t *request_job_names(const Request *request, int64_t limit, GError **error)
{
    return page_of_jobs(request, view_name, limit, error);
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
        return page_of_jobs(request, named_definition, request_page_size(request), error);
    g_autoptr(GPtrArray) records = request_jobs(request, error);
    if (!records)
        return NULL;
    json_t *items = json_array();
    for (guint i = 0; i < records->len; i++)
        json_array_append_new(items, named_definition(request, records->pdata[i]));
    return json_pack("{so sn}", "items", items, "next");
}
