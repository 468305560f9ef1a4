#include "service/saving.h"

static bool has_time_to_come(const Job *job, DulyTime now, bool within_bounds)
{
    const Timetable *timetable = job->timetable;
    Rhythm rhythm = {.anchor = time_whole_second(now)};
    size_t count = timetable_schedule_count(timetable);
    if (count == 0 || timetable_traits(timetable) & SCHEDULE_AT_BOOT)
        return true;
    if (within_bounds)
        return timetable_next(timetable, &rhythm, now) != DULY_NEVER;
    for (size_t i = 0; i < count; i++)
        if (schedule_next(timetable_schedule(timetable, i), &rhythm, now) != DULY_NEVER)
            return true;
    return false;
}

/* A schedule that was saved while it had times to come stays valid when they have passed. */
static bool check_future(const Turn *turn, const Job *job, const JobRecord *record,
                         GPtrArray *problems)
{
    if (has_time_to_come(job, turn->now, true))
        return true;
    g_autoptr(json_t) old = record ? json_loads(record->definition, 0, NULL) : NULL;
    if (json_equal(json_object_get(old, "schedule"), json_object_get(job->definition, "schedule")))
        return true;
    bool is_over = !has_time_to_come(job, turn->now, false);
    Problem *problem =
        is_over ? problems_add(problems, PROBLEM_ERROR,
                               "the schedule can never fire: all its times are in the past")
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
    if (!job || !check_future(edit->turn, job, record, problems))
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
