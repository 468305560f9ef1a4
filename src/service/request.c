/* Reading an operation's input. */
#include "service/operation.h"

#include "base/text.h"
#include "calendar/moment.h"
#include "store/marks.h"

const Zone *request_zone(const Request *request)
{
    const Catalog *catalog = request->turn->catalog;
    const Zone *zone = zones_get(catalog->zones, catalog->settings.timezone, NULL);
    return zone ? zone : zones_get(catalog->zones, "UTC", NULL);
}

const Zone *request_chosen_zone(const Request *request, const Zone *usual, GError **error)
{
    const char *name = json_member_text(request->input, "zone");
    return name ? zones_get(request->turn->catalog->zones, name, error) : usual;
}

const Zone *request_job_zone(const Request *request, const JobRecord *record)
{
    g_autoptr(Job) job = record ? turn_parse_job(request->turn, record, NULL) : NULL;
    if (!job)
        return request_zone(request);
    const char *name = zone_name(timetable_zone(job->timetable));
    return zones_get(request->turn->catalog->zones, name, NULL);
}

static void suggest_job(Turn *turn, const char *name, GError **error)
{
    g_autoptr(GPtrArray) records = store_jobs_page(turn->db, "", PAGE_MAX_ITEMS);
    g_autofree const char **names = g_new0(const char *, records->len + 1);
    for (guint i = 0; i < records->len; i++)
        names[i] = ((const JobRecord *)records->pdata[i])->name;
    const char *nearest = text_nearest(name, names);
    /* A crontab's jobs have a hash after the name of their program. */
    g_autofree char *stem = g_strconcat(name, "-", NULL);
    for (guint i = 0; !nearest && i < records->len; i++)
        nearest = g_str_has_prefix(names[i], stem) ? names[i] : NULL;
    if (nearest)
        error_set(error, DULY_ERROR_NOT_FOUND, "there is no job \"%s\"; did you mean \"%s\"?", name,
                  nearest);
    else
        error_set(error, DULY_ERROR_NOT_FOUND, "there is no job \"%s\"", name);
}

static JobRecord *find_job(Turn *turn, const char *name, GError **error)
{
    JobRecord *record = store_jobs_find(turn->db, name ? name : "");
    if (!record)
        suggest_job(turn, name ? name : "", error);
    return record;
}

JobRecord *request_job(const Request *request, GError **error)
{
    return find_job(request->turn, json_member_text(request->input, "job"), error);
}

Run *request_run(const Request *request, GError **error)
{
    return turn_find_run(request->turn, json_member_integer(request->input, "run"), error);
}

void request_for_each_tagged_job(const Request *request, JobVisitor visit, void *context)
{
    const json_t *tags = json_object_get(request->input, "tags");
    for (size_t i = 0; i < json_array_size(tags); i++) {
        g_autofree char *mark =
            g_strconcat(MARK_TAG, json_string_value(json_array_get(tags, i)), NULL);
        turn_for_each_job(request->turn, mark, visit, context);
    }
}

typedef struct {
    GPtrArray *records;
    GHashTable *names;
    bool has_tagged;
} Selection;

static void select_job(Turn *turn G_GNUC_UNUSED, JobRecord *record, void *context)
{
    Selection *selection = context;
    selection->has_tagged = true;
    if (g_hash_table_contains(selection->names, record->name))
        return;
    g_hash_table_add(selection->names, record->name);
    g_ptr_array_add(selection->records, job_record_take(record));
}

static bool add_tagged_jobs(const Request *request, GPtrArray *records, GHashTable *named,
                            GError **error)
{
    Selection selection = {records, named};
    request_for_each_tagged_job(request, select_job, &selection);
    const json_t *first = json_array_get(json_object_get(request->input, "tags"), 0);
    return selection.has_tagged || error_set(error, DULY_ERROR_NOT_FOUND,
                                             "no job has the tag \"%s\"", json_string_value(first));
}

GPtrArray *request_jobs(const Request *request, GError **error)
{
    g_autoptr(GPtrArray) records = g_ptr_array_new_with_free_func((GDestroyNotify)job_record_free);
    g_autoptr(GHashTable) named = g_hash_table_new(g_str_hash, g_str_equal);
    const json_t *names = json_object_get(request->input, "jobs");
    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = json_string_value(json_array_get(names, i));
        if (name && !g_hash_table_add(named, (char *)name))
            continue;
        JobRecord *record = find_job(request->turn, name, error);
        if (!record)
            return NULL;
        g_ptr_array_add(records, record);
    }
    if (json_array_size(json_object_get(request->input, "tags")) > 0 &&
        !add_tagged_jobs(request, records, named, error))
        return NULL;
    return g_steal_pointer(&records);
}

bool request_time(const Request *request, const char *key, const Zone *zone, bool is_end,
                  DulyTime *time, GError **error)
{
    const char *text = json_member_text(request->input, key);
    if (!text || moment_parse_relative(text, zone, is_end ? MOMENT_DAY_END : MOMENT_DAY_START,
                                       request->turn->now, time, error))
        return true;
    g_prefix_error(error, "`%s`: ", key);
    return false;
}

int64_t request_page_size(const Request *request)
{
    int64_t limit = json_member_integer(request->input, "limit");
    return limit > 0 ? MIN(limit, PAGE_MAX_ITEMS) : PAGE_MAX_ITEMS;
}

const char *request_name(const Request *request, GError **error)
{
    const char *name = json_member_text(request->input, "name");
    return job_name_check(name ? name : "", error) ? name : NULL;
}

char *request_public_url(const Request *request)
{
    return turn_public_url(request->turn);
}
