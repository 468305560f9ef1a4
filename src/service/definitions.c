/* What an editor needs: the table of keys, and all that can be said of a definition before it is
 * saved. Nothing here writes, so a check on each keystroke holds up no job. */
#include "base/text.h"
#include "formats/job_draft.h"
#include "formats/yaml_writer.h"
#include "model/job_outline.h"
#include "service/saving.h"
#include "service/views.h"

#include <string.h>

#define PREVIEWED_TIMES 10

/* Stands in for a name that is missing or wrong, so that the rest can be checked. */
#define UNNAMED "unnamed"

typedef struct {
    const Request *request;
    const JobRecord *record; /* of the job that would be changed, or NULL */
    const char *name;
    GPtrArray *problems;
} Checking;

json_t *definitions_keys(const Request *request G_GNUC_UNUSED, GError **error G_GNUC_UNUSED)
{
    return job_outline_keys();
}

static bool spoils_timetable(const Problem *problem)
{
    static const char *const keys[] = {"/timezone", "/dialect", "/schedule", "/start",
                                       "/end",      "/except",  "/jitter",   NULL};
    const char *end = *problem->key ? strchrnul(problem->key + 1, '/') : problem->key;
    g_autofree char *key = g_strndup(problem->key, end - problem->key);
    return problem->severity == PROBLEM_ERROR && text_index(key, keys) >= 0;
}

static json_t *check_timetable(const Checking *checking, const Job *job)
{
    GPtrArray *problems = checking->problems;
    const Turn *turn = checking->request->turn;
    for (guint i = 0; i < problems->len; i++)
        if (spoils_timetable(problems->pdata[i]))
            return json_null();
    guint known = problems->len;
    saving_check_future(turn, job, checking->record, problems);
    if (problems->len > known)
        run_set_text(&((Problem *)problems->pdata[known])->key, "/schedule");
    bool goes_on = checking->record && edit_keeps_schedule(checking->record, job);
    return preview_timetable(job->timetable, goes_on ? checking->record : NULL, turn->now,
                             PREVIEWED_TIMES);
}

static void check_leaders(const Checking *checking, const Job *job)
{
    for (size_t i = 0; i < job->after_count; i++) {
        const char *name = job->after[i].job;
        g_autoptr(JobRecord) leader = store_jobs_find(checking->request->turn->db, name);
        if (leader || g_str_equal(name, job->name))
            continue;
        Problem *problem =
            problems_add(checking->problems, PROBLEM_ERROR, "there is no job \"%s\"", name);
        run_set_text(&problem->key, "/after");
    }
}

/* A faulty definition is given back as it came, since its canonical form would lack the faults. */
static json_t *examine(const Checking *checking, const json_t *definition)
{
    JobContext context = catalog_job_context(checking->request->turn->catalog);
    g_autoptr(Job) job = job_parse_draft(checking->name, definition, &context, checking->problems);
    bool is_sound = problems_count(checking->problems, PROBLEM_ERROR) == 0;
    const json_t *shown = is_sound ? job->definition : definition;
    g_autofree char *yaml = yaml_from_json(shown);
    check_leaders(checking, job);
    return json_pack("{so so so so sb}", "form", job_draft_to_form(shown), "yaml", json_text(yaml),
                     "schedule", check_timetable(checking, job), "values", job_outline_values(job),
                     "can_dry_run", job->can_dry_run);
}

static json_t *with_verdict(json_t *view, const GPtrArray *problems, bool has_good_name)
{
    bool is_valid = has_good_name && problems_count(problems, PROBLEM_ERROR) == 0;
    json_object_update_new(
        view, json_pack("{sb so}", "valid", is_valid, "problems", saving_view_problems(problems)));
    return view;
}

/* The switch is left out, so that saving an edit does not undo what someone has set since. */
json_t *definitions_show(const Request *request, GError **error)
{
    g_autoptr(JobRecord) record = request_job(request, error);
    if (!record)
        return NULL;
    g_autoptr(GPtrArray) problems = problems_new();
    g_autoptr(json_t) definition = view_definition(record);
    json_object_del(definition, "enabled");
    json_t *view = examine(&(Checking){request, record, record->name, problems}, definition);
    json_object_update_new(view, json_pack("{sI so}", "version", (json_int_t)record->version,
                                           "source", json_text(record->source)));
    return with_verdict(view, problems, true);
}

static bool check_new_name(const Request *request, const char *name, GError **error)
{
    if (!name || !*name)
        return error_set(error, DULY_ERROR_INVALID, "a job needs a name");
    if (!job_name_check(name, error))
        return false;
    g_autoptr(JobRecord) existing = store_jobs_find(request->turn->db, name);
    return !existing || error_set(error, DULY_ERROR_EXISTS, "there is a job \"%s\" already", name);
}

/* With YAML that cannot be read, there is only the verdict. */
static json_t *examine_input(const Checking *checking, const json_t *form, const char *yaml)
{
    g_autoptr(json_t) definition = yaml ? job_draft_from_yaml(yaml, checking->problems)
                                        : job_draft_from_form(form, checking->problems);
    if (!definition)
        return json_object();
    json_t *view = examine(checking, definition);
    if (yaml)
        job_draft_place_problems(yaml, checking->problems);
    return view;
}

json_t *definitions_check(const Request *request, GError **error)
{
    const json_t *form = json_object_get(request->input, "form");
    const char *yaml = json_member_text(request->input, "yaml");
    if (json_is_object(form) == (yaml != NULL)) {
        error_set(error, DULY_ERROR_INVALID, "give either `form` or `yaml`");
        return NULL;
    }
    const char *changed = json_member_text(request->input, "job");
    g_autoptr(JobRecord) record = changed ? request_job(request, error) : NULL;
    if (changed && !record)
        return NULL;
    const char *name = record ? record->name : json_member_text(request->input, "name");
    g_autoptr(GError) refusal = NULL;
    bool has_good_name = record || check_new_name(request, name, &refusal);
    g_autoptr(GPtrArray) problems = problems_new();
    Checking checking = {request, record, has_good_name ? name : UNNAMED, problems};
    json_t *view = examine_input(&checking, form, yaml);
    json_object_set_new(view, "name_problem", json_text(refusal ? refusal->message : NULL));
    return with_verdict(view, problems, has_good_name);
}
