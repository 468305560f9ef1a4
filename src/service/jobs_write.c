/* Creating, changing and removing single jobs. */
#include "formats/job_draft.h"
#include "service/saving.h"
#include "service/views.h"

/* The input's "definition", or what its "yaml" says. */
static json_t *request_definition(const Request *request, GError **error)
{
    json_t *given = json_object_get(request->input, "definition");
    const char *yaml = json_member_text(request->input, "yaml");
    if (json_is_object(given) == (yaml != NULL)) {
        error_set(error, DULY_ERROR_INVALID,
                  yaml ? "give `definition` or `yaml`, not both" : "`definition` is missing");
        return NULL;
    }
    if (!yaml)
        return json_incref(given);
    g_autoptr(GPtrArray) problems = problems_new();
    json_t *definition = job_draft_from_yaml(yaml, problems);
    saving_refuse_errors(problems, error);
    return definition;
}

/* Returns the job, with the "problems" that did not stop it. */
static json_t *save(const Request *request, const char *name, const json_t *definition,
                    JobRecord *record, GError **error)
{
    Edit edit = {request->turn};
    g_autofree char *source = record ? g_strdup(record->source) : NULL;
    JobOrigin origin = {source, request->identity->name,
                        .starts_enabled = !json_member_is_true(request->input, "start_off")};
    g_autoptr(GPtrArray) problems = problems_new();
    saving_put(&edit, name, definition, record, &origin, problems);
    if (!saving_refuse_errors(problems, error) || !edit_finish(&edit, error))
        return NULL;
    g_autoptr(JobRecord) saved = turn_find_job(request->turn, name, error);
    if (!saved)
        return NULL;
    json_t *view = view_job(request, saved);
    json_object_set_new(view, "problems", saving_view_problems(problems));
    return view;
}

static json_t *create(const Request *request, const json_t *definition, GError **error)
{
    const char *name = json_member_text(request->input, "name");
    if (!job_name_check(name ? name : "", error))
        return NULL;
    g_autoptr(JobRecord) existing = store_jobs_find(request->turn->db, name);
    if (!existing)
        return save(request, name, definition, NULL, error);
    error_set(error, DULY_ERROR_EXISTS, "there is a job \"%s\" already; `duly edit %s` changes it",
              name, name);
    return NULL;
}

json_t *jobs_create(const Request *request, GError **error)
{
    g_autoptr(json_t) definition = request_definition(request, error);
    return definition ? create(request, definition, error) : NULL;
}

json_t *jobs_copy(const Request *request, GError **error)
{
    g_autoptr(JobRecord) record = request_job(request, error);
    if (!record)
        return NULL;
    g_autoptr(json_t) definition = view_definition(record);
    json_object_set_new(definition, "enabled", json_false());
    return create(request, definition, error);
}

/* With "version", nobody may have changed the job since that one. */
static bool check_version(const Request *request, const JobRecord *record, GError **error)
{
    int64_t version = json_member_integer(request->input, "version");
    return !version || version == record->version ||
           error_set(error, DULY_ERROR_STALE, "job \"%s\" was changed by someone else meanwhile",
                     record->name);
}

json_t *jobs_update(const Request *request, GError **error)
{
    g_autoptr(JobRecord) record = request_job(request, error);
    if (!record || !check_version(request, record, error))
        return NULL;
    g_autoptr(json_t) definition = request_definition(request, error);
    return definition ? save(request, record->name, definition, record, error) : NULL;
}

json_t *jobs_remove(const Request *request, GError **error)
{
    g_autoptr(GPtrArray) records = request_jobs(request, error);
    if (!records)
        return NULL;
    Edit edit = {request->turn};
    g_autoptr(json_t) removed = json_array();
    for (guint i = 0; i < records->len; i++) {
        JobRecord *record = records->pdata[i];
        if (g_str_equal(record->name, HOUSEKEEPING_JOB)) {
            error_set(error, DULY_ERROR_INVALID,
                      HOUSEKEEPING_JOB " is built in; it can be disabled, but not removed");
            return NULL;
        }
        if (!check_version(request, record, error))
            return NULL;
        edit_remove_job(&edit, record);
        json_array_append_new(removed, json_pack("{so so}", "name", json_text(record->name),
                                                 "source", json_text(record->source)));
    }
    return edit_finish(&edit, error) ? g_steal_pointer(&removed) : NULL;
}
