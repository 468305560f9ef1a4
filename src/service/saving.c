#include "service/saving.h"

bool saving_check_future(const Turn *turn, const Job *job, const JobRecord *record,
                         GPtrArray *problems)
{
    if (edit_has_time_to_come(job, turn->now, true) || edit_keeps_schedule(record, job))
        return true;
    bool is_over = !edit_has_time_to_come(job, turn->now, false);
    Problem *problem = is_over ? problems_add(problems, PROBLEM_ERROR, MESSAGE_SCHEDULE_IS_OVER)
                               : problems_add(problems, PROBLEM_WARNING,
                                              "its `end` or `except` leaves the job no due time");
    problem->job = g_strdup(job->name);
    return !is_over;
}

JobChange saving_put(Edit *edit, const char *name, const json_t *definition, JobRecord *record,
                     const JobOrigin *origin, GPtrArray *problems)
{
    JobContext context = catalog_job_context(edit->turn->catalog);
    g_autoptr(Job) job = job_parse(name, definition, &context, problems);
    if (!job || !saving_check_future(edit->turn, job, record, problems))
        return JOB_UNCHANGED;
    return edit_put_job(edit, record, job, origin);
}

json_t *saving_view_problems(const GPtrArray *problems)
{
    json_t *views = json_array();
    for (guint i = 0; i < problems->len; i++)
        json_array_append_new(views, problem_to_json(problems->pdata[i]));
    return views;
}

bool saving_refuse_errors(const GPtrArray *problems, GError **error)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < problems->len; i++) {
        const Problem *problem = problems->pdata[i];
        g_autofree char *line = problem_format(problem);
        if (problem->severity == PROBLEM_ERROR)
            g_string_append_printf(text, "%s%s", text->len ? "\n" : "", line);
    }
    return text->len == 0 || error_set(error, DULY_ERROR_INVALID, "%s", text->str);
}
